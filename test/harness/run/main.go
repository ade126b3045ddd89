// Run is the program behind make's test targets. Start it in the project's root:
//
//	run [flags] TARGET [PART-OF-ID...]
//	run manifest
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"ww/test/harness"
)

const manifestPath = "test/manifest"

// errRed ends a run whose report has said what is wrong.
var errRed = errors.New("red")

func main() {
	err := run()
	if err != nil && err != errRed {
		fmt.Fprintln(os.Stderr, "harness:", err)
	}
	if err != nil {
		os.Exit(1)
	}
}

func run() error {
	if len(os.Args) > 1 && os.Args[1] == harness.WorkerFlag {
		return harness.Work(os.Args[2:])
	}
	var tree harness.Tree
	plan := &harness.Plan{CI: os.Getenv("CI") == "true", Grace: time.Second, Log: os.Stdout}
	flag.StringVar(&tree.WW, "ww", "out/bin/ww", "the compiler under test")
	flag.DurationVar(&tree.FuzzTime, "fuzztime", 10*time.Minute, "how long to fuzz each target")
	flag.IntVar(&plan.Jobs, "j", runtime.GOMAXPROCS(0), "how many cases to run at once")
	flag.BoolVar(&plan.Verbose, "v", false, "print passing cases too")
	flag.Parse()
	plan.Target = flag.Arg(0)
	tree.Long = plan.Target == "test-all"

	var errs [4]error
	var self string
	self, errs[0] = os.Executable()
	tree.Root, errs[1] = os.Getwd()
	tree.WW, errs[2] = filepath.Abs(tree.WW)
	plan.Manifest, errs[3] = harness.ReadManifest(manifestPath)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	tree.Self = []string{self}
	if plan.Target == "manifest" {
		return rewriteManifest(tree, plan.Manifest)
	}
	return test(tree, plan)
}

func rewriteManifest(tree harness.Tree, m *harness.Manifest) error {
	corpora, err := tree.Corpora(harness.SuiteNames())
	if err != nil {
		return err
	}
	return os.WriteFile(manifestPath, m.Rewrite(corpora), 0o666)
}

func test(tree harness.Tree, plan *harness.Plan) (err error) {
	suites := harness.SuitesOf(plan.Target)
	if len(suites) == 0 {
		return fmt.Errorf("no such target: %q", plan.Target)
	}
	// An earlier run's results must not outlive this one's failure to start.
	results := filepath.Join("out", "test", plan.Target+".json")
	if err := os.RemoveAll(results); err != nil {
		return err
	}
	if plan.Corpora, err = tree.Corpora(suites); err != nil {
		return err
	}
	plan.Only = flag.Args()[1:]
	plan.LeftOut = slices.DeleteFunc(harness.SuiteNames(), func(s string) bool { return slices.Contains(suites, s) })
	plan.Env = []string{"WWTEST_WW=" + tree.WW}
	if tree.Long {
		plan.Env = append(plan.Env, "WWTEST_LONG=1")
	}
	switch plan.Target {
	case "test-fast":
		plan.Corpora[slices.Index(suites, "compiler")].Sample = harness.SmokeSet()
	case "test":
		plan.Corpora[slices.Index(suites, harness.EmulatedSuite)].Sample = harness.EmulatedSample()
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	report, err := harness.Run(ctx, plan)
	if err != nil {
		return err
	}
	if err := report.Save(results); err != nil {
		return err
	}
	fmt.Print(report.Summary())
	if report.Red() {
		return errRed
	}
	return nil
}
