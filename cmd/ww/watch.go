package main

// With --watch, ww starts itself for each round, with the same command line and one
// more flag. So every round is an ordinary command, and run still becomes its program.

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ww/internal/cc"
	"ww/internal/cli"
	"ww/internal/load"
	"ww/internal/watch"
)

const roundFlag = "watch-round"

type watchFlags struct {
	watch, isRound bool
	command        *cobra.Command
}

func (f *watchFlags) addWatch(command *cobra.Command) {
	f.command = command
	flags := command.Flags()
	flags.BoolVar(&f.watch, "watch", false, "do it again whenever a source file changes, until interrupted")
	flags.BoolVar(&f.isRound, roundFlag, false, "be one round of --watch")
	flags.Lookup(roundFlag).Hidden = true
}

func (f *watchFlags) isWatching() bool { return f.watch && !f.isRound }

// watchTargets runs the command in rounds, until ww is interrupted.
func (f *buildFlags) watchTargets(testing bool, find func(*load.Loader) ([]load.Target, error)) error {
	e, err := newEnvironment(f.platform)
	if err != nil {
		return err
	}
	name := f.command.Name()
	survey := func(inputs *watch.Inputs) error {
		config := e.loadConfig(testing)
		config.Observer = inputs
		loader := load.New(config)
		targets, err := find(loader)
		if _, isUsage := errors.AsType[cli.UsageError](err); isUsage {
			return err // the round reports any other, which an edit may mend
		}
		if err != nil {
			inputs.Fault(err.Error())
		}
		var packages []*load.Package
		for _, t := range targets {
			program := loader.Program(t.Package)
			packages = append(packages, program...)
			for _, p := range program {
				for _, d := range p.Diagnostics {
					inputs.Fault(d.Message)
				}
			}
			if name == "check" || name == "test" {
				units := loader.Tests(t.Package)
				packages = append(packages, units.WhiteBox, units.BlackBox)
			}
		}
		if name != "check" {
			e.surveyCarried(load.Closure(packages...), f.c.Sysroot, inputs)
		}
		for _, word := range f.c.Words {
			if path, err := filepath.Abs(word); err == nil && !strings.HasPrefix(word, "-") {
				inputs.Read(path)
			}
		}
		return nil
	}
	ctx, stop := untilInterrupted()
	defer stop()
	afterName := 2 + slices.Index(os.Args[1:], name)
	return watch.Run(ctx, watch.Job{
		Survey:          survey,
		Path:            "/proc/self/exe",
		Args:            slices.Insert(slices.Clone(os.Args), afterName, "--"+roundFlag),
		Dir:             e.dir,
		IsInterruptible: name == "run" || name == "test",
		Log:             os.Stderr,
	})
}

// surveyCarried notes the headers of the C that the packages carry. The loader notes the files themselves.
func (e *environment) surveyCarried(packages []*load.Package, sysroot string, inputs *watch.Inputs) {
	compiler := cc.New(cc.For(e.target, sysroot), e.cache, e.tool)
	read := func(path string) {
		inputs.Read(filepath.Clean(path))
		// After a symbolic link, .. leads elsewhere than the text says.
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			inputs.Read(resolved)
		}
	}
	for _, p := range packages {
		for _, c := range p.Carried() {
			if c.Problem == nil && c.IsSource() && !p.IsFetched() {
				compiler.Observe(c, read)
			}
		}
	}
}
