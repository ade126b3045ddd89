// Package harness runs the project's test suites and accounts for every case.
//
// The whole corpus is listed before anything starts. Each case then gets a worker:
// a process with its own directory, timeout and process group. A worker appends
// two records to a file, one as it starts and one with its verdict. Only a pass
// record that bears the case's ID and this run's nonce, from a worker that then
// exits with status 0, makes a pass. So neither what a test prints nor its own
// exit status can be mistaken for a verdict.
package harness

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// An Outcome is how a case ended.
type Outcome string

const (
	Pass    Outcome = "pass"
	Fail    Outcome = "fail"
	Skip    Outcome = "skip"
	Timeout Outcome = "timeout"
	// Error says that the harness could not get a verdict.
	Error Outcome = "error"
	// notRun is for a case that was filtered out, or that an interrupt came before.
	notRun Outcome = "not run"
)

// A Case is one test.
type Case struct {
	// ID is unique in its suite. The manifest counts the cases of each Group.
	ID, Group string
	// Build, if not nil, makes what the worker needs. Cases may share it.
	Build   *Build
	Worker  []string
	Timeout time.Duration
	// Err says why the case cannot be run.
	Err error
}

// A Build is commands that are run once, before any worker.
type Build struct {
	// Dir is where they run; by default, in a temporary directory.
	Dir      string
	Env      []string
	Commands [][]string
	// Outputs are removed first, so that an old one is never tested.
	Outputs []string
	err     error
}

// A Corpus is the cases of a suite.
type Corpus struct {
	Suite string
	Cases []Case
	// Err says why Cases may be incomplete.
	Err error
	// Repeats says that the cases are another suite's, and are counted there.
	Repeats bool
	// Sample, if not empty, limits the run to the cases in these groups.
	Sample []string
}

// A Plan says what to run, and how.
type Plan struct {
	Target   string
	Corpora  []Corpus
	Manifest *Manifest
	// LeftOut names the suites that the target does not run.
	LeftOut []string
	// Only, if not empty, limits the run to cases whose IDs contain one of its
	// strings. The manifest's counts are then not checked.
	Only []string
	Jobs int
	// Env is added to each worker's environment.
	Env []string
	// CI makes a missing tool a failure.
	CI bool
	// Grace is the time between TERM and KILL.
	Grace time.Duration
	// Log gets each case that does not pass as it ends, and with Verbose the others.
	Log     io.Writer
	Verbose bool
}

// A runner is a plan under way.
type runner struct {
	*Plan
	nonce, scratch string
	logging        sync.Mutex
}

// Run carries out a plan. When ctx is cancelled it stops the workers, and the report is red.
func Run(ctx context.Context, plan *Plan) (*Report, error) {
	scratch, err := os.MkdirTemp("", "ww-test-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	r := &runner{Plan: plan, nonce: rand.Text(), scratch: scratch}
	report, cases := r.list()

	var builds []*Build
	for _, c := range cases {
		if c != nil && c.Build != nil && !slices.Contains(builds, c.Build) {
			builds = append(builds, c.Build)
		}
	}
	r.each(ctx, len(builds), func(i int) { builds[i].err = r.build(ctx, builds[i]) })
	r.each(ctx, len(cases), func(i int) {
		if cases[i] != nil {
			r.supervise(ctx, cases[i], &report.Results[i])
			r.log(&report.Results[i])
		}
	})
	if ctx.Err() != nil {
		report.Problems = append(report.Problems, "the run was interrupted")
	}
	report.tally()
	return report, nil
}

// each calls f with the numbers below n, several at a time.
func (r *runner) each(ctx context.Context, n int, f func(int)) {
	var pool errgroup.Group
	pool.SetLimit(max(r.Jobs, 1))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		pool.Go(func() error { f(i); return nil })
	}
	pool.Wait()
}

// list returns a report with a result for every case, and beside each result
// the case if it is to be run, else nil.
func (r *runner) list() (report *Report, cases []*Case) {
	report = &Report{Target: r.Target, LeftOut: r.LeftOut}
	selected := 0
	for _, corpus := range r.Corpora {
		report.Exclusions = append(report.Exclusions, r.Manifest.exclusionsOf(corpus.Suite)...)
		report.Problems = append(report.Problems, corpus.Problems()...)
		if len(r.Only) == 0 {
			report.Problems = append(report.Problems, r.Manifest.Differences(corpus)...)
		}
		for i := range corpus.Cases {
			c := &corpus.Cases[i]
			result := Result{Suite: corpus.Suite, ID: c.ID, Outcome: notRun}
			if !r.selects(corpus, c) {
				report.Results, cases = append(report.Results, result), append(cases, nil)
				continue
			}
			if reason, excluded := r.Manifest.excludes(corpus.Suite, c.ID); excluded {
				result.Outcome, result.Reason, result.Declared, c = Skip, reason, true, nil
			}
			report.Results, cases = append(report.Results, result), append(cases, c)
			selected++
		}
	}
	if len(r.Only) > 0 && selected == 0 {
		report.Problems = append(report.Problems, fmt.Sprintf("no case matches %q", r.Only))
	}
	return report, cases
}

func (r *runner) selects(corpus Corpus, c *Case) bool {
	if len(r.Only) > 0 {
		return slices.ContainsFunc(r.Only, func(part string) bool { return strings.Contains(c.ID, part) })
	}
	return len(corpus.Sample) == 0 || slices.Contains(corpus.Sample, c.Group)
}

// Problems returns what is wrong with the list of cases itself.
func (c Corpus) Problems() (problems []string) {
	if c.Err != nil {
		problems = append(problems, fmt.Sprintf("%s: %v", c.Suite, c.Err))
	}
	seen, groups := map[string]bool{}, map[string]bool{}
	for _, one := range c.Cases {
		if seen[one.ID] {
			problems = append(problems, fmt.Sprintf("%s: two cases have the ID %s", c.Suite, one.ID))
		}
		seen[one.ID], groups[one.Group] = true, true
	}
	for _, group := range c.Sample {
		if !groups[group] {
			problems = append(problems, fmt.Sprintf("%s: the sampled group %s is empty", c.Suite, group))
		}
	}
	return problems
}

func (r *runner) log(result *Result) {
	if result.Outcome == notRun || result.Outcome == Pass && !r.Verbose {
		return
	}
	r.logging.Lock()
	defer r.logging.Unlock()
	io.WriteString(r.Log, result.String())
}
