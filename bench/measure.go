package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// A command is a process to run.
type command struct {
	dir  string
	args []string
	// cache, if not empty, is where ww keeps its cache.
	cache string
}

// A cost is what a process and its children used.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64 // of the largest process
}

// run returns what the command printed. It must succeed.
func (c command) run() (output string, spent cost, err error) {
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stderr = c.dir, os.Stderr
	if c.cache != "" {
		cmd.Env = append(cmd.Environ(), "WWCACHE="+c.cache)
	}
	start := time.Now()
	printed, err := cmd.Output()
	if err != nil {
		return "", cost{}, fmt.Errorf("%s: %w", strings.Join(c.args, " "), err)
	}
	state := cmd.ProcessState
	return string(printed), cost{time.Since(start), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

// A step is something to measure.
type step func() (cost, error)

func (c command) measure() (cost, error) {
	_, spent, err := c.run()
	return spent, err
}

// after returns the step with some preparation, which is not measured.
func (s step) after(prepare func() error) step {
	return func() (cost, error) {
		if err := prepare(); err != nil {
			return cost{}, err
		}
		return s()
	}
}

// printing returns the step of running a command that must print the text.
func printing(want string, args ...string) step {
	return func() (cost, error) {
		got, spent, err := command{args: args}.run()
		if err == nil && got != want {
			err = fmt.Errorf("%s printed %q, not %q", strings.Join(args, " "), got, want)
		}
		return spent, err
	}
}

// alternate takes the steps in turn, for some rounds. It returns the least times
// of each, and its greatest peak of memory.
func alternate(rounds int, steps ...step) ([]cost, error) {
	costs := make([]cost, len(steps))
	for round := range rounds {
		for i, step := range steps {
			c, err := step()
			if err != nil {
				return nil, err
			}
			if round > 0 {
				c = cost{min(c.wall, costs[i].wall), min(c.cpu, costs[i].cpu), max(c.peakBytes, costs[i].peakBytes)}
			}
			costs[i] = c
		}
	}
	return costs, nil
}

func ratio(ours, theirs time.Duration) float64 { return ours.Seconds() / theirs.Seconds() }
