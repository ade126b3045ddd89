package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"ww/internal/build"
	"ww/internal/cli"
	"ww/internal/link/inputs"
	"ww/internal/load"
	"ww/internal/opt"
	"ww/internal/output"
	"ww/internal/target"
)

// buildFlags are those of every command that compiles.
type buildFlags struct {
	watchFlags
	platform                       cli.TargetFlag
	level, jobs                    int
	strip, verify, listing, timing bool
	sanitize, shared, locals       bool
	passes                         opt.Options
	lock                           load.Lock // for a fetched program, whose own cannot be written
	cpu, profile, exec             string
	c                              inputs.Request
}

// addCommon adds the flags that mean something even when no code is generated.
func (f *buildFlags) addCommon(flags *pflag.FlagSet) {
	flags.SortFlags = false
	f.platform.Add(flags)
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "do `N` things at once (default: one for each processor)")
	flags.StringVar(&f.profile, "cpuprofile", "", "write a Go CPU profile of ww itself to `FILE`")
}

func (f *buildFlags) addAll(flags *pflag.FlagSet) {
	cli.AddLevel(flags, &f.level)
	cli.AddLinking(flags, &f.strip, &f.c)
	flags.BoolVarP(&f.locals, "locals", "g", false, "tell debuggers where the local variables of optimised code are")
	flags.StringVar(&f.cpu, "cpu", "", "make code for just one `LEVEL` of amd64 processor: "+target.CPUs)
	flags.BoolVar(&f.sanitize, "sanitize", false, "check each access to memory, and report leaks")
	f.addCommon(flags)
	flags.BoolVarP(&f.listing, "assembly", "S", false, "print the assembly of the named packages")
	flags.BoolVar(&f.verify, "verify", false, "check the IR after each pass, and each register allocation")
	flags.StringSliceVar(&f.passes.DumpAfter, "dump", nil, "print the IR after these `PASSES`, or 'build' or 'all'")
	flags.StringVar(&f.passes.DumpFunc, "dump-func", "", "dump only this `SYMBOL`, in whichever package it is")
	flags.BoolVar(&f.timing, "time-passes", false, "print the time spent in each pass")
	flags.StringSliceVar(&f.passes.Disable, "disable", nil, "leave out these `PASSES`")
	flags.StringVar(&f.passes.Bisect, "bisect", "", "optimise only functions whose names hash to end in these `BITS`")
}

// addExec adds the flag of the commands that run what they build.
func (f *buildFlags) addExec(flags *pflag.FlagSet) {
	flags.StringVar(&f.exec, "exec", "", "run the program by giving it to `COMMAND` (default: qemu, for another machine's)")
}

func (f *buildFlags) launcher(t *target.Target) (build.Launcher, error) {
	return build.NewLauncher(t, f.exec, f.c.Sysroot)
}

// takeCFiles notes the arguments that are for the linker, which can be left only after "--", and returns the others.
func (f *buildFlags) takeCFiles(arguments []string) (others []string) {
	for _, argument := range arguments {
		if cli.IsCFile(argument) {
			f.c.AddFile(argument)
		} else {
			others = append(others, argument)
		}
	}
	return others
}

func (f *buildFlags) validate() error {
	switch {
	case f.jobs < 0:
		return cli.Usagef("-j cannot be negative")
	case strings.Trim(f.passes.Bisect, "01") != "":
		return cli.Usagef("--bisect takes binary digits, such as 0110")
	case f.level == 0 && (f.passes.DumpFunc != "" || f.passes.DumpAfter != nil):
		return cli.Usagef("-O0 runs no passes, so there is nothing to dump")
	}
	return cmp.Or(
		cli.CheckLevel(f.level), cli.CheckLinking(&f.c),
		checkPasses("--disable", f.passes.Disable), checkPasses("--dump", f.passes.DumpAfter, "build", "all"),
	)
}

func checkPasses(flag string, names []string, others ...string) error {
	for _, name := range names {
		if known := append(others, opt.Passes()...); !slices.Contains(known, name) {
			return cli.Usagef("%s: there is no pass %q; choose from %s", flag, name, strings.Join(known, ", "))
		}
	}
	return nil
}

// A session is one command's loaded packages, and the means to build them.
type session struct {
	*environment
	loader  *load.Loader
	builder *build.Builder
	targets []load.Target
}

// session loads what the arguments name, and calls do.
func (f *buildFlags) session(arguments []string, do func(*session) error) error {
	find := func(loader *load.Loader) ([]load.Target, error) { return targetsOf(loader, arguments) }
	return f.sessionWith(false, find, do)
}

// targetsOf loads what the arguments name, or else the working directory.
func targetsOf(loader *load.Loader, arguments []string) ([]load.Target, error) {
	if len(arguments) == 0 {
		return loader.Targets(".")
	}
	return loader.Targets(arguments...)
}

// sessionWith finds the targets and calls do, under any measurements that the flags ask for.
// With --watch it leaves that to other processes, and returns when interrupted.
func (f *buildFlags) sessionWith(testing bool, find func(*load.Loader) ([]load.Target, error), do func(*session) error) (err error) {
	if err := f.validate(); err != nil {
		return err
	}
	if f.isWatching() {
		return f.watchTargets(testing, find)
	}
	if f.profile != "" {
		stop, startErr := startProfile(f.profile)
		if startErr != nil {
			return startErr
		}
		defer func() { err = cmp.Or(err, stop()) }()
	}
	if f.timing {
		times := passTimes{total: map[string]time.Duration{}}
		f.passes.Time = times.add
		defer times.print()
	}
	e, err := newEnvironment(f.platform)
	if err != nil {
		return err
	}
	if e.target, err = e.target.ForCPU(f.cpu); err != nil {
		return cli.Usagef("%v", err)
	}
	config := e.loadConfig(testing)
	config.Sanitize = f.sanitize
	config.Lock = f.lock
	s := &session{environment: e, loader: load.New(config)}
	if s.targets, err = find(s.loader); err != nil {
		return err
	}
	s.builder = build.New(f.options(s))
	return e.explain(do(s))
}

func (f *buildFlags) options(s *session) build.Options {
	opts := build.Options{
		Target:   s.target,
		Cache:    s.cache,
		Tool:     s.tool,
		Workers:  f.jobs,
		Optimize: f.level > 0,
		Sanitize: f.sanitize,
		Shared:   f.shared,
		Strip:    f.strip,
		Locals:   f.locals,
		Verify:   f.verify,
		Passes:   f.passes,
		C:        f.c,
		Log:      os.Stderr,
	}
	opts.Passes.Dump = os.Stdout
	if f.listing {
		opts.Listing = os.Stdout
	}
	switch {
	case f.passes.DumpFunc != "":
		opts.Studied = func(*load.Package) bool { return true }
		if f.passes.DumpAfter == nil {
			opts.Passes.DumpAfter = []string{"all"}
		}
	case f.listing || f.passes.DumpAfter != nil:
		opts.Studied = func(p *load.Package) bool {
			return slices.ContainsFunc(s.targets, func(t load.Target) bool { return t.Package == p || t.Package == p.Replaces })
		}
	}
	return opts
}

// startProfile starts measuring, and returns a function that writes the profile.
func startProfile(path string) (stop func() error, err error) {
	if err := output.Check(path, output.Profile); err != nil {
		return nil, err
	}
	var profile bytes.Buffer
	stop = func() error {
		pprof.StopCPUProfile()
		return output.Write(path, output.Profile, profile.Bytes())
	}
	return stop, pprof.StartCPUProfile(&profile)
}

// passTimes adds up the time of each pass, over all workers.
type passTimes struct {
	mu    sync.Mutex
	total map[string]time.Duration
}

func (t *passTimes) add(pass string, elapsed time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total[pass] += elapsed
}

func (t *passTimes) print() {
	slowestFirst := func(a, b string) int { return cmp.Compare(t.total[b], t.total[a]) }
	for _, pass := range slices.SortedFunc(maps.Keys(t.total), slowestFirst) {
		fmt.Fprintf(os.Stderr, "%-16s %9.3f ms\n", pass, t.total[pass].Seconds()*1000)
	}
}
