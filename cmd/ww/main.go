// Command ww builds, runs, checks and tests WW programs.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"ww/internal/build"
	"ww/internal/compile"
)

// The exit statuses.
const (
	exitSuccess = iota
	exitFailure // the user's code is wrong, or a test failed
	exitUsage
	exitBug
)

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("failed")

// A usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	postponeCollection()
	os.Exit(run(os.Args[1:]))
}

// postponeCollection lets the heap grow to 64 MB before the first collection,
// which most builds never reach.
func postponeCollection() {
	const defaultPercent, postponedPercent = 100, 1600 // of the runtime's least goal, 4 MB
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(postponedPercent)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, defaultPercent)
	}
}

func run(args []string) int {
	root := &cobra.Command{
		Use:           "ww",
		Short:         "ww builds, runs, checks and tests WW programs.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.AddCommand(buildCommand(), runCommand(), checkCommand(), testCommand(), envCommand(), cleanCommand(), versionCommand())
	root.AddCommand(fmtCommand(), docCommand(), lspCommand(), initCommand())
	root.SetHelpCommand(helpCommand())
	root.SetArgs(args)

	// Until a command starts, an error can only be about the command line.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	command, err := execute(root)
	if err != nil && !started && !isBug(err) {
		err = usageError{err}
	}
	return report(command, err)
}

func execute(root *cobra.Command) (command *cobra.Command, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &compile.Bug{Stage: "the driver", Cause: fmt.Sprint(cause), Stack: debug.Stack()}
		}
	}()
	return root.ExecuteC()
}

// report shows an error, and returns the exit status that it calls for.
func report(command *cobra.Command, err error) int {
	if err == nil {
		return exitSuccess
	}
	if bug, ok := errors.AsType[*compile.Bug](err); ok {
		fmt.Fprint(os.Stderr, build.DescribeBug(bug), "This is a bug in ww, not in your program. Please report it, with the source and the output of 'ww version'.\n")
		return exitBug
	}
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(os.Stderr, "ww: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
		return exitUsage
	}
	show(err)
	return exitFailure
}

func isBug(err error) bool {
	_, ok := errors.AsType[*compile.Bug](err)
	return ok
}

// show prints an error that is the user's to mend.
func show(err error) {
	if mistakes, ok := errors.AsType[build.Mistakes](err); ok {
		fmt.Fprint(os.Stderr, mistakes.Text(wantsColour(os.Stderr)))
	} else if !errors.Is(err, errReported) {
		fmt.Fprintf(os.Stderr, "ww: %v\n", err)
	}
}
