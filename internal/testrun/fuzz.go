package testrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"ww/internal/build"
)

// The exit statuses of a search that has saved an input, and of one that a signal has stopped.
const foundStatus, interruptedStatus = 3, 4

// A Search is what ww test --fuzz does before it runs the test on the saved inputs.
type Search struct {
	// Duration is 0 for no limit.
	Duration time.Duration
	Seed     uint64
}

// Fuzz looks for an input that fails the plan's one test, and reports whether it has saved one.
// The builder must trace. Progress goes to standard error.
func (r *Runner) Fuzz(ctx context.Context, s *Suite, tracing *build.Builder, search Search) (found bool, err error) {
	executable, err := s.Link(r.Loader, tracing)
	if err != nil {
		return false, err
	}
	index := strconv.Itoa(s.Selected[0])
	args := append(r.flags(s, r.Jobs), "--fuzz-index", index, "--fuzztime", nanoseconds(search.Duration), fmt.Sprint("--shuffle=", search.Seed))
	image, err := build.NewImage(args[0], executable)
	if err != nil {
		return false, err
	}
	defer image.Close()
	command := r.command(ctx, s, image, args)
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	err = command.Run()
	switch exit, hasExited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil, hasExited && exit.ExitCode() == interruptedStatus:
		return false, errors.New("fuzzing was interrupted")
	case hasExited && exit.ExitCode() == foundStatus:
		return true, nil
	case err != nil:
		return false, fmt.Errorf("fuzzing did not finish: %w", err)
	}
	return false, nil
}
