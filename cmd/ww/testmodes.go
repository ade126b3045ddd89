package main

// This file has what is particular to ww test --bench and --fuzz.

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"ww/internal/build"
	"ww/internal/check"
	"ww/internal/cli"
	"ww/internal/testrun"
)

// hangTime is the time limit for one input while fuzzing, unless another is given.
const hangTime = 5 * time.Second

var errNotRepeated = errors.New("the input that failed passes when it is run alone: the function depends on more than its input")

type modeFlags struct {
	fuzz   string
	search testrun.Search
}

func (f *testFlags) addModes(flags *pflag.FlagSet) {
	flags.BoolVar(&f.run.Bench, "bench", false, "time the @bench functions, built as a program is")
	flags.DurationVar(&f.run.BenchTime, "benchtime", time.Second, "with --bench, time each for this `TIME`")
	flags.StringVar(&f.fuzz, "fuzz", "", "look for an input that fails the @fuzz function `NAME`")
	flags.DurationVar(&f.search.Duration, "fuzztime", 30*time.Second, "with --fuzz, give up after this `TIME`; 0 means never")
	flags.Uint64Var(&f.search.Seed, "fuzzseed", 0, "with --fuzz, make the choices that `SEED` gives")
}

func (f *testFlags) interpretModes(flags *pflag.FlagSet) error {
	isFuzzing := flags.Changed("fuzz")
	switch {
	case flags.Changed("benchtime") && (!f.run.Bench || f.run.BenchTime <= 0):
		return cli.Usagef("--benchtime needs --bench, and a time above 0")
	case (flags.Changed("fuzztime") || flags.Changed("fuzzseed")) && !isFuzzing, f.search.Duration < 0:
		return cli.Usagef("--fuzztime and --fuzzseed need --fuzz, and a time that is not negative")
	case f.run.Bench && (f.cover || isFuzzing):
		return cli.Usagef("--bench times code as it is shipped, so it takes neither --cover nor --fuzz")
	case isFuzzing && (f.fuzz == "" || strings.Contains(f.fuzz, "/") || f.compileOnly || f.list || f.noSanitize || f.cover || f.testRun != ""):
		return cli.Usagef("--fuzz takes a function's name, and none of -c, --list, --no-sanitize, --cover and -test.run")
	case f.run.Bench:
		f.selection.Role, f.noSanitize, f.run.Jobs = check.Bench, true, 1
	case isFuzzing:
		f.selection.Role, f.selection.Only = check.Fuzz, f.fuzz
		if !flags.Changed("timeout") {
			f.run.Timeout = hangTime
		}
		if !flags.Changed("fuzzseed") {
			f.search.Seed = uint64(rand.Uint32())
		}
	}
	return nil
}

// searchFor fuzzes the one test of a plan.
func (f *testFlags) searchFor(ctx context.Context, s *session, runner *testrun.Runner) (found bool, err error) {
	var chosen []*testrun.Suite
	for _, suite := range runner.Plan.Suites {
		for range suite.Selected {
			chosen = append(chosen, suite)
		}
	}
	switch {
	case len(chosen) == 0:
		// A mistake in the source may be why.
		for _, suite := range runner.Plan.Suites {
			if err := suite.Check(s.builder); err != nil {
				return false, err
			}
		}
		return false, fmt.Errorf("there is no @fuzz function %s", f.fuzz)
	case len(chosen) > 1:
		return false, fmt.Errorf("there are %d @fuzz functions called %s: give the ID of one", len(chosen), f.fuzz)
	}
	opts := f.options(s)
	opts.Trace = true
	return runner.Fuzz(ctx, chosen[0], build.New(opts), f.search)
}
