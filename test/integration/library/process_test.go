// Package library tests what shows only from outside a WW process: how it
// starts, flushes and dies. It also runs the examples.
package library

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"ww/test/harness/program"
)

const scenes = "testdata/scenes.ww"

func must[T any](value T, err error) func(t *testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// backtrace matches the lines after a crash's message, which depend on inlining.
var backtrace = regexp.MustCompile(`(?m)^\t(in |inlined at |\.\.\.).*\n`)

// expect runs a command, and checks how it ends and what it writes to whichever
// of its outputs have not been sent elsewhere.
func expect(t *testing.T, cmd *exec.Cmd, wantOutput, wantEnding string) {
	t.Helper()
	var output strings.Builder
	if cmd.Stdout == nil {
		cmd.Stdout = &output
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &output
	}
	if cmd.Dir == "" {
		cmd.Dir = t.TempDir() // for a core dump
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	wrote := backtrace.ReplaceAllString(output.String(), "")
	if got := ending(cmd); wrote != wantOutput || got != wantEnding {
		t.Errorf("%q wrote %q, then %s; want %q, then %s", cmd.Args[1:], wrote, got, wantOutput, wantEnding)
	}
}

func ending(cmd *exec.Cmd) string {
	return strings.TrimSuffix(cmd.ProcessState.String(), " (core dumped)")
}

const (
	success    = "exit status 0"
	failure    = "exit status 1"
	aborted    = "signal: aborted"
	segfaulted = "signal: segmentation fault"
	abortLine  = "scenes.ww:43:18: abort: stopped\n"
)

func TestOutputIsFlushedOnceWhateverTheEnd(t *testing.T) {
	program.AtBothLevels(t, scenes, func(t *testing.T, executable string) {
		for _, c := range []struct{ scene, output, ending string }{
			{"return", "", success},
			{"exit", "", "exit status 3"},
			{"fini", "second\nfirst\n", "exit status 4"},
			{"fatal", "gave up 2\n", failure},
			{"fatalf", "gave up\n", failure},
			{"abort", abortLine, aborted},
			{"overflow", "stack overflow\n", segfaulted},
			{"null", "wild pointer: null pointer access at 0x8\n", segfaulted},
			{"wild", "wild pointer: invalid memory access at 0x123456780000\n", segfaulted},
			{"noncanonical", "wild pointer: invalid address\n", segfaulted},
			{"fork", "", success},
			{"run", "child\n", success},
		} {
			expect(t, exec.Command(executable, c.scene), "before "+c.output, c.ending)
		}
	})
}

func TestStartUp(t *testing.T) {
	program.AtBothLevels(t, scenes, func(t *testing.T, executable string) {
		expect(t, exec.Command(executable, "executable"), "before "+executable, success)
		for _, count := range []int{2, 1000} {
			args := strings.Split(strings.Repeat("é b||", count), "|")
			cmd := exec.Command(executable, append([]string{"arguments"}, args...)...)
			cmd.Env = []string{"SCENE_VALUE_TOO=no", "SCENE_VALUE=a=b"}
			expect(t, cmd, "before "+strings.Join(args, "|")+" a=b", success)
		}
	})
}

func TestAllocationFailureLeaksNothing(t *testing.T) {
	program.AtBothLevels(t, scenes, func(t *testing.T, executable string) {
		expect(t, exec.Command(executable, "memory"), "before true true\ntrue 50331648\n", success)
	})
}

func TestFailedFinalFlush(t *testing.T) {
	const complaint = "cannot write standard output: no space left on device\n"
	program.AtBothLevels(t, scenes, func(t *testing.T, executable string) {
		full := must(os.OpenFile("/dev/full", os.O_WRONLY, 0))(t)
		defer full.Close()
		for scene, ending := range map[string]string{"return": failure, "exit": "exit status 3"} {
			cmd := exec.Command(executable, scene)
			cmd.Stdout = full
			expect(t, cmd, complaint, ending)
		}
	})
}

func TestBrokenPipe(t *testing.T) {
	program.AtBothLevels(t, scenes, func(t *testing.T, executable string) {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer writer.Close()
		// This is `head -1`.
		line := make(chan string)
		go func() {
			first, _ := bufio.NewReader(reader).ReadString('\n')
			reader.Close()
			line <- first
		}()
		cmd := exec.Command(executable, "endless")
		cmd.Stdout = writer
		expect(t, cmd, "", "signal: broken pipe")
		if first := <-line; first != "before y\n" {
			t.Errorf("the first line is %q", first)
		}

		cmd = exec.Command(executable, "abort")
		cmd.Stdout = writer
		expect(t, cmd, "cannot write standard output: broken pipe\n"+abortLine, aborted)
	})
}

func TestOnlyATerminalIsBufferedByLine(t *testing.T) {
	program.AtBothLevels(t, scenes, func(t *testing.T, executable string) {
		expect(t, exec.Command(executable, "order"), "one\nthree\nfour\nbefore two\nprompt ", success)

		screen, terminal := openTerminal(t)
		cmd := exec.Command(executable, "order")
		cmd.Stdout, cmd.Stderr = terminal, terminal
		expect(t, cmd, "", success)
		terminal.Close()
		shown, _ := io.ReadAll(screen) // a closed terminal ends in an error
		if want := "one\r\nbefore two\r\nthree\r\nprompt four\r\n"; string(shown) != want {
			t.Errorf("the terminal shows %q, not %q", shown, want)
		}
	})
}

func openTerminal(t *testing.T) (screen, terminal *os.File) {
	screen = must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))(t)
	t.Cleanup(func() { screen.Close() })
	if err := unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number := must(unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN))(t)
	return screen, must(os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0))(t)
}
