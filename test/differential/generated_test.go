// Package differential compares the toolchain with independent oracles.
package differential

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ww/internal/build"
	"ww/internal/load"
	"ww/lib"
	"ww/test/gen"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed to try")
	seedCount = flag.Uint64("seeds", 0, "how many seeds to try; 0 means a few seconds' worth, or more with WWTEST_LONG=1")
	saveDir   = flag.String("save", "", "reduce each program that fails, and write it and its expected output to this `directory`")
)

const (
	maxFailures = 5
	runTimeout  = 20 * time.Second
	// longFactor is how many times more seeds a long run tries.
	longFactor = 10
	// programsPerToolchain bounds the memory of builders, which forget nothing.
	programsPerToolchain = 50
)

func TestRandomPrograms(t *testing.T) { trySeeds(t, gen.Statements, 100) }

func TestRandomKernels(t *testing.T) { trySeeds(t, gen.Kernels, 100) }

func TestRandomSweeps(t *testing.T) { trySeeds(t, gen.Sweeps, 40) }

func TestRandomConstants(t *testing.T) { trySeeds(t, gen.Constants, 30) }

func trySeeds(t *testing.T, family gen.Family, count uint64) {
	if *seedCount != 0 {
		count = *seedCount
	} else if os.Getenv("WWTEST_LONG") == "1" {
		count *= longFactor
	}
	tools, failures := &toolchain{t: t}, 0
	for seed := *firstSeed; seed < *firstSeed+count && failures < maxFailures; seed++ {
		p, _ := family(seed, nil)
		found := tools.try(p)
		if found == nil {
			continue
		}
		failures++
		if *saveDir != "" {
			p = gen.Reduce(family, seed, func(p gen.Program) bool {
				other := tools.tryAt(found.level, p)
				return other != nil && other.kind == found.kind
			})
			found = tools.tryAt(found.level, p)
			save(t, filepath.Join(*saveDir, fmt.Sprint(t.Name(), seed)), p)
		}
		t.Errorf("%v\nto reduce it: go test ./test/differential -run %s -seed %d -seeds 1 -save DIRECTORY", found, t.Name(), seed)
	}
}

// save writes a program as a module, with the output that it should have.
func save(t *testing.T, dir string, p gen.Program) {
	files := map[string]string{"ww.mod": "module random\n", "main.ww": p.Source, "library/library.ww": p.Library, "main.out": p.Output}
	for name, text := range files {
		if path := filepath.Join(dir, name); text != "" {
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

type level int

const (
	baseline level = iota
	optimised
	numLevels
)

func (l level) String() string { return [...]string{"at -O0", "optimised"}[l] }

// A disagreement is how a program failed to do what the generator expects.
type disagreement struct {
	level        level
	kind, detail string
}

func (d *disagreement) String() string { return fmt.Sprintf("%s, %s: %s", d.level, d.kind, d.detail) }

// A toolchain builds programs in this process, and the runtime only now and then.
type toolchain struct {
	t        *testing.T
	dir      string
	programs int
	loader   *load.Loader
	builders [numLevels]*build.Builder
}

func (tc *toolchain) try(p gen.Program) *disagreement {
	if d := tc.tryAt(baseline, p); d != nil {
		return d
	}
	return tc.tryAt(optimised, p)
}

func (tc *toolchain) renew() {
	if tc.dir == "" {
		tc.dir = tc.t.TempDir()
	}
	tc.loader = load.New(load.Config{Dir: tc.dir, Library: lib.Sources()})
	for l := range numLevels {
		tc.builders[l] = build.New(build.Options{Workers: 1, Optimize: l == optimised, Verify: true})
	}
}

func (tc *toolchain) build(l level, p gen.Program) ([]byte, error) {
	if tc.programs%(programsPerToolchain*int(numLevels)) == 0 {
		tc.renew()
	}
	tc.programs++
	path := filepath.Join(tc.dir, fmt.Sprint(tc.programs))
	save(tc.t, path, p)
	defer os.RemoveAll(path)
	targets, err := tc.loader.Targets(path)
	if err != nil {
		tc.t.Fatal(err)
	}
	return tc.builders[l].Link(tc.loader.Program(targets[0].Package))
}

func (tc *toolchain) tryAt(l level, p gen.Program) *disagreement {
	executable, err := tc.build(l, p)
	if mistakes, ok := err.(build.Mistakes); ok {
		return &disagreement{l, "refused with " + strings.Fields(mistakes.List[0].Message)[0], err.Error()}
	} else if err != nil {
		return &disagreement{l, "compiler bug", err.Error()}
	}
	output, messages, status := tc.run(executable)
	switch aborted := status.Signaled() && status.Signal() == syscall.SIGABRT; {
	case aborted != p.Aborts || !aborted && status.ExitStatus() != 0:
		return &disagreement{l, "wrong ending", fmt.Sprintf("wait status %#x, abort expected: %t\n%s", int(status), p.Aborts, messages)}
	case output != p.Output:
		return &disagreement{l, "wrong output", firstDifference(output, p.Output)}
	}
	return nil
}

func (tc *toolchain) run(executable []byte) (output, messages string, status syscall.WaitStatus) {
	image, err := build.NewImage("random", executable)
	if err != nil {
		tc.t.Fatal(err)
	}
	defer image.Close()
	ctx, cancel := context.WithTimeout(tc.t.Context(), runTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, image.Path())
	cmd.Dir, cmd.Stdout, cmd.Stderr = tc.dir, &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // a miscompiled loop must not outlive the test
	if err := cmd.Run(); cmd.ProcessState == nil {
		tc.t.Fatal(err)
	}
	return stdout.String(), stderr.String(), cmd.ProcessState.Sys().(syscall.WaitStatus)
}

func firstDifference(got, want string) string {
	lines := func(text string) []string { return slices.Concat(strings.Split(text, "\n"), []string{"no more"}) }
	gotLines, wantLines := lines(got), lines(want)
	i := 0
	for i < min(len(gotLines), len(wantLines))-1 && gotLines[i] == wantLines[i] {
		i++
	}
	return fmt.Sprintf("line %d is %q, not %q", i+1, gotLines[i], wantLines[i])
}
