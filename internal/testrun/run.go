package testrun

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"ww/internal/build"
	"ww/internal/compile"
	"ww/internal/load"
)

// Options are the settings of a run, other than which tests are in it.
type Options struct {
	// Jobs is how many tests run at once; 0 means one a processor.
	Jobs int
	// Timeout is for each test; 0 means none.
	Timeout time.Duration
	// Enable lists the keywords that test.require accepts.
	Enable                                 []string
	FailFast, NoFork, NoLeakCheck, NoSkips bool
	// Bench has each benchmark timed for BenchTime, where it would run once.
	Bench     bool
	BenchTime time.Duration
}

// A Runner carries out a plan.
type Runner struct {
	Options
	Plan     *Plan
	Loader   *load.Loader
	Builder  *build.Builder
	Launcher build.Launcher
	// Progress may be nil.
	Progress *Progress

	interrupted context.Context
	hasFailed   atomic.Bool
}

// A Reporter is told of a run in the plan's order, by one goroutine.
type Reporter interface {
	Begin(*Suite)
	Result(*Suite, Result)
	End(*Suite, Summary)
	// Finish comes last. It returns the first error in writing the report.
	Finish(Counts) error
}

// A Summary is what came of a suite.
type Summary struct {
	Counts
	Elapsed time.Duration
	// Output is what the binary printed outside its tests.
	Output string
	// BuildError kept the binary from being made. RunError is a fault in running it.
	BuildError, RunError error
	// Left names the selected tests and rows that never ran, in a suite that built.
	Left        []string
	Interrupted bool
}

// Counts are the totals of a run. Each repeat of a test counts.
type Counts struct {
	Discovered, Passed, Failed, Skipped, TimedOut, NotRun, Errors int
}

func (c Counts) String() string {
	return fmt.Sprintf("discovered %d, passed %d, failed %d, skipped %d, timed out %d, not run %d, errors %d",
		c.Discovered, c.Passed, c.Failed, c.Skipped, c.TimedOut, c.NotRun, c.Errors)
}

func (c *Counts) add(d Counts) {
	*c = Counts{
		c.Discovered + d.Discovered, c.Passed + d.Passed, c.Failed + d.Failed, c.Skipped + d.Skipped,
		c.TimedOut + d.TimedOut, c.NotRun + d.NotRun, c.Errors + d.Errors,
	}
}

// count moves a test out of NotRun. One with a runner error stays there.
func (c *Counts) count(outcome Outcome) {
	switch outcome {
	case Pass:
		c.Passed++
	case Fail:
		c.Failed++
	case Skip:
		c.Skipped++
	case Timeout:
		c.TimedOut++
	case Error:
		c.Errors++
		return
	}
	c.NotRun--
}

func (s Summary) isFailure() bool { return s.Failed+s.TimedOut+s.Errors > 0 || s.Interrupted }

func (s Summary) hasMatchedNoRow() bool {
	return s.Elapsed > 0 && s.NotRun == s.Discovered && s.verdict() == Passed
}

// A Verdict is how a run went. Each is worse than the one before.
type Verdict uint8

const (
	Passed Verdict = iota
	Failed
	// Incomplete means that a selected test never ran, or that a binary failed outside its tests.
	Incomplete
)

func (s Summary) verdict() Verdict {
	switch {
	case s.RunError != nil || len(s.Left) > 0:
		return Incomplete
	case s.isFailure():
		return Failed
	}
	return Passed
}

// resultsAhead is how far a suite may run ahead of the report.
const resultsAhead = 1024

// A job is a suite on its way to the report.
type job struct {
	*Suite
	results chan Result
	summary Summary // complete once results is closed
}

// Run runs the plan until it is done or the context is.
// The error is one in writing a report, or a *compile.Bug.
func (r *Runner) Run(ctx context.Context, reporters ...Reporter) (verdict Verdict, err error) {
	r.interrupted = ctx
	jobs := make([]*job, len(r.Plan.Suites))
	for i, s := range r.Plan.Suites {
		discovered := len(s.Tests) + len(s.Selected)*(r.Plan.Count-1)
		jobs[i] = &job{s, make(chan Result, resultsAhead), Summary{Counts: Counts{Discovered: discovered, NotRun: discovered}}}
	}
	go r.launch(jobs)

	var total Counts
	for _, j := range jobs {
		j.report(reporters)
		total.add(j.summary.Counts)
		verdict = max(verdict, j.summary.verdict())
		if bug, isBug := errors.AsType[*compile.Bug](j.summary.BuildError); isBug && err == nil {
			err = bug
		}
	}
	for _, reporter := range reporters {
		err = errors.Join(err, reporter.Finish(total))
	}
	return verdict, err
}

// ReportUnplanned reports a run that failed before it had a plan, as one suite
// with an error, so that no report of an earlier run stands for it.
func ReportUnplanned(cause error, reporters ...Reporter) {
	s := &Suite{path: "(setup)"}
	summary := Summary{Counts: Counts{Errors: 1}, RunError: cause}
	for _, reporter := range reporters {
		reporter.Begin(s)
		reporter.End(s, summary)
		_ = reporter.Finish(summary.Counts) // the cause matters more
	}
}

func (j *job) report(reporters []Reporter) {
	for _, reporter := range reporters {
		reporter.Begin(j.Suite)
	}
	for result := range j.results {
		for _, reporter := range reporters {
			reporter.Result(j.Suite, result)
		}
	}
	for _, reporter := range reporters {
		reporter.End(j.Suite, j.summary)
	}
}

// launch builds each suite while earlier ones run. A suite takes as many of the
// places for tests as it can use, so small ones run side by side.
func (r *Runner) launch(jobs []*job) {
	limit := r.Jobs
	if limit == 0 {
		limit = runtime.GOMAXPROCS(0)
	}
	places := semaphore.NewWeighted(int64(limit))
	for _, j := range jobs {
		var executable []byte
		if !r.isStopping() {
			executable, j.summary.BuildError = r.prepare(j.Suite)
		}
		wanted := min(len(j.Selected)*r.Plan.Count, limit)
		if executable == nil || places.Acquire(r.interrupted, int64(wanted)) != nil {
			r.finish(j, nil)
			continue
		}
		run := func() {
			defer places.Release(int64(wanted))
			r.finish(j, r.runSuite(j, executable, wanted))
		}
		if r.Bench {
			run() // a build beside it would slow what is timed
		} else {
			go run()
		}
	}
}

func (r *Runner) isStopping() bool {
	return r.interrupted.Err() != nil || r.FailFast && r.hasFailed.Load()
}

// prepare returns the suite's binary, or only checks it if there is nothing to run.
func (r *Runner) prepare(s *Suite) (executable []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &compile.Bug{Stage: "the driver", Cause: fmt.Sprint(cause), Stack: debug.Stack()}
		}
	}()
	if len(s.Selected) == 0 {
		return nil, s.Check(r.Builder)
	}
	return s.Link(r.Loader, r.Builder)
}

// Link returns the suite's binary.
func (s *Suite) Link(loader *load.Loader, builder *build.Builder) ([]byte, error) {
	if s.testless != "" {
		return nil, s.Check(builder)
	}
	return builder.Link(s.program(loader))
}

// Check returns why the suite cannot run, without building it.
func (s *Suite) Check(builder *build.Builder) error {
	if err := builder.Check(s.Units.WhiteBox, s.Units.BlackBox); err != nil {
		return err
	}
	if s.testless != "" {
		return fmt.Errorf("%s has no @test function", s.testless)
	}
	return nil
}

// runSuite returns how many results each test has had, by ID.
func (r *Runner) runSuite(j *job, executable []byte, jobs int) map[string]int {
	seen := map[string]int{}
	if r.isStopping() {
		return seen
	}
	book := newLedger(j.Suite, r.Plan.Count, func(result Result) {
		seen[result.ID]++
		results := []Result{result}
		if t := result.table; t.size > 0 {
			j.summary.add(Counts{Discovered: t.size - 1, NotRun: t.size - 1})
			if left := t.chosen - len(t.rows); left > 0 {
				j.summary.Left = append(j.summary.Left, fmt.Sprintf("%d of the rows of %s", left, result.ID))
			}
			results = t.rows
		}
		for _, result := range results {
			j.summary.count(result.Outcome)
			if result.Outcome.isFailure() {
				r.hasFailed.Store(true)
			}
			j.results <- result
		}
	})
	if r.Progress != nil {
		book.onStart, book.onEnd = r.Progress.start, r.Progress.end
	}
	start := time.Now()
	j.summary.Output, j.summary.RunError = r.execute(r.interrupted, j.Suite, executable, jobs, book)
	j.summary.Elapsed = time.Since(start)
	return seen
}

func (r *Runner) finish(j *job, seen map[string]int) {
	s := &j.summary
	for _, index := range j.Selected {
		if id := j.Tests[index].ID; seen[id] < r.Plan.Count && s.BuildError == nil {
			s.Left = append(s.Left, id)
		}
	}
	s.Interrupted = r.interrupted.Err() != nil && (len(s.Left) > 0 || len(j.Selected) == 0)
	if r.Plan.Only != "" && s.hasMatchedNoRow() {
		s.RunError = fmt.Errorf("there is no test %s to run again", r.Plan.Only)
	}
	if s.BuildError != nil || s.RunError != nil {
		s.Errors = max(s.Errors, 1)
		r.hasFailed.Store(true)
	}
	close(j.results)
}
