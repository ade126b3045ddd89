package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"ww/internal/cli"
	"ww/internal/diag"
	"ww/internal/load"
	"ww/internal/output"
	"ww/internal/testrun"
)

const (
	defaultTimeout = 60 * time.Second
	randomSeed     = "random"
)

var errCompileOnly = cli.Usagef("-c runs nothing: give filters and --list to the binary")

type testFlags struct {
	buildFlags
	modeFlags
	noSanitize                                             bool
	run                                                    testrun.Options
	selection                                              testrun.Selection
	verbose, list, compileOnly, json, cover                bool
	shuffle, shard, output, junit, coverProfile, coverPage string
	// testRun is the value of -test.run.
	testRun string
	// hasBegun says that the reports have been told of the run.
	hasBegun bool
	// hasProfile says that this run's coverage has been written.
	hasProfile bool
}

func testCommand() *cobra.Command {
	var f testFlags
	command := &cobra.Command{
		Use:   "test [flags] [PACKAGES | FILE.ww] [X.o X.a X.so] [GLOB...]",
		Short: "Run tests, each in a process of its own",
		Long: `Test runs the @test functions of packages, by default the one in the current
directory. The first argument is a package, a pattern or a file, and so is any
later one that names one or looks like a path. The rest are filters: a test
runs if any matches its ID or its name.

` + argumentsHelp,
		RunE: func(command *cobra.Command, args []string) error {
			if err := cmp.Or(f.interpret(), f.interpretModes(command.Flags())); err != nil {
				return err
			}
			args = f.takeCFiles(args)
			find := func(loader *load.Loader) ([]load.Target, error) { return f.findTargets(loader, args) }
			f.sanitize = !f.noSanitize
			err := f.sessionWith(true, find, f.test)
			_, isUsage := errors.AsType[cli.UsageError](err)
			if err != nil && !isUsage && !f.hasBegun {
				testrun.ReportUnplanned(err, f.toolReporters(testrun.Style{}, 1)...)
			}
			if err != nil && !isUsage && !f.hasProfile {
				f.emptyProfile()
			}
			return err
		},
	}
	f.add(command.Flags())
	f.addWatch(command)
	return command
}

func (f *testFlags) add(flags *pflag.FlagSet) {
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show every test and its output")
	flags.BoolVar(&f.list, "list", false, "print the IDs of the tests that would run")
	flags.DurationVar(&f.run.Timeout, "timeout", defaultTimeout, "stop a test after this `TIME`; 0 means never")
	flags.BoolVar(&f.run.FailFast, "failfast", false, "start no test after one has failed")
	flags.IntVar(&f.selection.Count, "count", 1, "run each test `N` times")
	flags.StringVar(&f.shuffle, "shuffle", "", "run each package's tests in the order that `SEED` gives")
	flags.Lookup("shuffle").NoOptDefVal = randomSeed
	flags.StringVar(&f.shard, "shard", "", "run share `I/N` of the tests, where I is from 1 to N")
	flags.StringSliceVar(&f.run.Enable, "enable", nil, "let test.require accept these `KEYWORDS`")
	flags.BoolVar(&f.run.NoFork, "no-fork", false, "run a package's tests in one process, for a debugger")
	flags.BoolVar(&f.run.NoLeakCheck, "no-leak-check", false, "let tests leak memory")
	flags.BoolVar(&f.run.NoSkips, "no-skips", false, "count a skip as a failure")
	flags.BoolVar(&f.json, "json", false, "print only events in the format of go test -json")
	flags.StringVar(&f.testRun, "test.run", "", "run only the test `^ID$`, as gotestsum --rerun-fails asks")
	flags.StringVar(&f.junit, "junit", "", "also write a JUnit XML report to `FILE`")
	flags.BoolVar(&f.cover, "cover", false, "show what share of each package's lines its tests ran")
	flags.StringVar(&f.coverProfile, "coverprofile", "", "as --cover, and write the counts to `FILE`, in LCOV's format")
	flags.StringVar(&f.coverPage, "cover-html", "", "as --cover, and write the source with its lines marked to `FILE`")
	f.addModes(flags)
	flags.BoolVarP(&f.compileOnly, "compile", "c", false, "write the test binary NAME.test, and do not run it")
	flags.StringVarP(&f.output, "output", "o", "", "with -c, write the binary to `FILE`")
	flags.BoolVar(&f.noSanitize, "no-sanitize", false, "do not check each access to memory")
	f.addExec(flags)
	f.addAll(flags)
}

// interpret checks the flags, and works out what follows from them.
func (f *testFlags) interpret() error {
	f.c.InPlace = !f.compileOnly
	f.run.Jobs, f.verbose = f.jobs, f.verbose || f.run.NoFork // whose output belongs to no one test
	f.cover = f.cover || f.coverProfile != "" || f.coverPage != ""
	switch {
	case f.cover && (f.compileOnly || f.list):
		return cli.Usagef("--cover reports on a run, and -c and --list run nothing")
	case f.output != "" && !f.compileOnly:
		return cli.Usagef("-o needs -c")
	case f.compileOnly && (f.list || f.testRun != ""):
		return errCompileOnly
	case (f.compileOnly || f.list) && (f.json || f.junit != ""):
		return cli.Usagef("--json and --junit report on a run, and -c and --list run nothing")
	case f.selection.Count < 1 || f.selection.Count > 1e9:
		return cli.Usagef("--count is from 1 to 1000000000")
	case f.run.Timeout < 0:
		return cli.Usagef("--timeout cannot be negative")
	}
	return cmp.Or(f.parseShard(), f.parseShuffle(), f.parseTestRun())
}

func (f *testFlags) parseShard() error {
	if f.shard == "" {
		return nil
	}
	index, count, _ := strings.Cut(f.shard, "/")
	shard, shardErr := strconv.ParseUint(index, 10, 64)
	shards, shardsErr := strconv.ParseUint(count, 10, 64)
	if shardErr != nil || shardsErr != nil || shard < 1 || shard > shards {
		return cli.Usagef("--shard takes I/N, where I is from 1 to N")
	}
	f.selection.Shard, f.selection.Shards = shard, shards
	return nil
}

func (f *testFlags) parseShuffle() (err error) {
	f.selection.Shuffle = f.shuffle != ""
	if f.shuffle == randomSeed {
		f.selection.Seed = uint64(rand.Uint32())
	} else if f.selection.Shuffle {
		f.selection.Seed, err = strconv.ParseUint(f.shuffle, 10, 64)
		if err != nil {
			return cli.Usagef("the seed of --shuffle is a whole number")
		}
	}
	return nil
}

func (f *testFlags) test(s *session) error {
	plan := testrun.NewPlan(s.loader, s.targets, f.selection)
	switch {
	case plan.StrayFilter() != "":
		return fmt.Errorf("%s is neither a directory nor the rows of a test", diag.Printable(plan.StrayFilter()))
	case f.selection.Only != "" && f.fuzz == "" && plan.IsEmpty():
		return fmt.Errorf("there is no test %s to run again", f.selection.Only)
	case f.list:
		return s.eachSuite(plan, s.listSuite)
	case f.compileOnly:
		written := map[string]string{}
		return s.eachSuite(plan, func(suite *testrun.Suite) error { return s.writeSuite(suite, f.output, written) })
	}
	launcher, err := f.launcher(s.target)
	if err != nil {
		return err
	}
	// The library's tests run in their own directories, like any others.
	if slices.ContainsFunc(s.targets, func(t load.Target) bool { return strings.HasPrefix(t.Dir, s.libraryDir) }) {
		if err := s.unpackLibrary(); err != nil {
			return fmt.Errorf("cannot unpack the library: %w", err)
		}
	}
	if err := f.checkReports(); err != nil {
		return err
	}
	if f.cover {
		plan.Cover()
	}
	ctx, stop := untilInterrupted()
	defer stop()
	runner := &testrun.Runner{Options: f.run, Plan: plan, Loader: s.loader, Builder: s.builder, Launcher: launcher}
	var found bool
	if f.fuzz != "" {
		if found, err = f.searchFor(ctx, s, runner); err != nil {
			return err
		}
	}
	f.hasBegun = true
	verdict, err := runner.Run(ctx, f.reporters(s, runner)...)
	if err == nil && f.coverProfile != "" {
		err = plan.WriteProfile(f.coverProfile)
	}
	if err == nil && f.coverPage != "" {
		err = plan.WritePage(f.coverPage)
	}
	f.hasProfile = err == nil
	if err == nil && found && verdict == testrun.Passed {
		return errNotRepeated
	}
	if err != nil || verdict == testrun.Passed {
		return err
	}
	return f.failure(verdict)
}

// failure returns the error for a run that did not pass. gotestsum ends green once the
// tests that it saw fail have passed, unless it has seen a line on standard error.
func (f *testFlags) failure(verdict testrun.Verdict) error {
	switch {
	case f.selection.Suite != "" && f.selection.Only == "":
		return fmt.Errorf("%s has failed again", f.selection.Suite)
	case f.json && verdict == testrun.Incomplete:
		return errors.New("the run is incomplete, so running only its failed tests again is not enough")
	}
	return cli.ErrReported
}

// emptyProfile keeps an earlier run's coverage from standing for a run that has none.
func (f *testFlags) emptyProfile() {
	if f.coverProfile != "" {
		_ = output.Write(f.coverProfile, output.Coverage, nil) // why there is none matters more
	}
	if f.coverPage != "" {
		_ = testrun.WritePageOf(f.coverPage, nil)
	}
}

// checkReports refuses a report's file before the tests run, rather than after.
func (f *testFlags) checkReports() (err error) {
	if f.junit != "" {
		err = output.Check(f.junit, output.JUnit)
	}
	if err == nil && f.coverProfile != "" {
		err = output.Check(f.coverProfile, output.Coverage)
	}
	if err == nil && f.coverPage != "" {
		err = output.Check(f.coverPage, output.CoveragePage)
	}
	return err
}

// untilInterrupted leaves alone the signals that ww was started to ignore, as by nohup.
func untilInterrupted() (context.Context, context.CancelFunc) {
	signals := slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGHUP}, signal.Ignored)
	return signal.NotifyContext(context.Background(), append(signals, syscall.SIGTERM)...)
}

// toolReporters returns those that the flags ask for, of the reports that are not for people.
func (f *testFlags) toolReporters(style testrun.Style, suites int) (reporters []testrun.Reporter) {
	if f.junit != "" {
		reporters = append(reporters, testrun.NewJUnitReport(f.junit))
	}
	if f.json {
		reporters = append(reporters, testrun.NewJSONReport(os.Stdout, style, suites))
	}
	return reporters
}

func (f *testFlags) reporters(s *session, runner *testrun.Runner) []testrun.Reporter {
	names := s.loader.Namespace()
	style := testrun.Style{Verbose: f.verbose}
	style.Rerun = func(suite *testrun.Suite, t testrun.Test) string {
		return f.rerun(s, s.argumentFor(suite.Target), filterFor(names, t))
	}
	if f.selection.Shuffle {
		style.Seed = &f.selection.Seed
	}
	reporters := f.toolReporters(style, len(runner.Plan.Suites))
	if f.json {
		return reporters
	}
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err == nil && cli.IsTerminal(os.Stdout) {
		runner.Progress = testrun.NewProgress(os.Stdout, cmp.Or(width, 80), runner.Plan)
	}
	style.Colour = cli.WantsColour(os.Stdout)
	return append(reporters, testrun.NewTextReport(os.Stdout, s.showFailure, style, runner.Progress))
}

// eachSuite goes on after a suite fails.
func (s *session) eachSuite(plan *testrun.Plan, do func(*testrun.Suite) error) (result error) {
	for _, suite := range plan.Suites {
		fmt.Fprint(os.Stderr, suite.Notices)
		err := do(suite)
		if cli.IsBug(err) {
			return err
		}
		if err != nil {
			s.showFailure(err)
			result = cli.ErrReported
		}
	}
	return result
}

// showFailure shows why one package of several failed. A bug waits for the end of the command.
func (s *session) showFailure(err error) {
	if !cli.IsBug(err) {
		cli.Show("ww", s.explain(err))
	}
}

func (s *session) listSuite(suite *testrun.Suite) error {
	if err := suite.Check(s.builder); err != nil {
		return err
	}
	for _, index := range suite.Selected {
		fmt.Println(suite.Tests[index].ID)
	}
	return nil
}

// writeSuite writes a test binary, and notes in written whose it is.
func (s *session) writeSuite(suite *testrun.Suite, path string, written map[string]string) error {
	if len(suite.Tests) == 0 {
		err := suite.Check(s.builder)
		if err == nil {
			fmt.Printf("?   \t%s\t[no tests]\n", suite.Path())
		}
		return err
	}
	path = cmp.Or(path, suite.Units.WhiteBox.Name+".test")
	if other, ok := written[path]; ok {
		return errors.New("the tests of " + other + " and " + suite.Path() + " would both be " + path + ": build them one at a time, with -o")
	}
	executable, err := suite.Link(s.loader, s.builder)
	if err != nil {
		return err
	}
	written[path] = suite.Path()
	return output.Write(path, output.Executable, executable)
}
