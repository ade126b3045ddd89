// Package differential compares the toolchain with independent oracles.
package differential

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"ww/internal/ir/irgen/swarm"
	"ww/internal/opt"
	"ww/internal/target"
	"ww/test/gen"
	"ww/test/harness/emulate"
)

var (
	firstSeed  = flag.Uint64("seed", 0, "the first seed to try")
	seedCount  = flag.Uint64("seeds", 0, "how many seeds to try; 0 means a few seconds' worth, or more with WWTEST_LONG=1")
	targetName = flag.String("target", target.Default().String(), "build for this `OS/ARCH`, under qemu if it is another machine's")
	everyCPU   = flag.Bool("every-cpu", false, "build each program for every level of processor, not for one in turn")
	saveDir    = flag.String("save", "", "reduce each program that fails, and write it and its expected output to this `directory`")
)

const (
	maxFailures = 5
	// longFactor is how many times more seeds a long run tries.
	longFactor = 10
	// gcPercent spends memory, of which little is live, to halve the time of a run.
	gcPercent = 800
)

func TestRandomPrograms(t *testing.T) { trySeeds(t, gen.Statements, 100) }

func TestRandomKernels(t *testing.T) { trySeeds(t, gen.Kernels, 100) }

func TestRandomSweeps(t *testing.T) { trySeeds(t, gen.Sweeps, 40) }

func TestRandomWalks(t *testing.T) { trySeeds(t, gen.Walks, 500) }

func TestRandomConstants(t *testing.T) { trySeeds(t, gen.Constants, 30) }

// TestEmulatedPrograms is a sample of what the others do with -target linux/arm64.
func TestEmulatedPrograms(t *testing.T) {
	tools := newToolchainFor(t, emulate.Target("arm64"))
	tools.trySeeds("TestRandomPrograms", gen.Statements, 8)
	tools.trySeeds("TestRandomKernels", gen.Kernels, 4)
	tools.trySeeds("TestRandomSweeps", gen.Sweeps, 4)
	tools.trySeeds("TestRandomWalks", gen.Walks, 8)
	tools.trySeeds("TestRandomConstants", gen.Constants, 2)
}

func trySeeds(t *testing.T, family gen.Family, count uint64) {
	platform, err := target.Named(*targetName)
	if err != nil {
		t.Fatal(err)
	}
	newToolchainFor(t, platform).trySeeds(t.Name(), family, count)
}

// trySeeds takes the name of the test that runs the family alone.
func (tc *toolchain) trySeeds(name string, family gen.Family, count uint64) {
	if *seedCount != 0 {
		count = *seedCount
	} else if os.Getenv("WWTEST_LONG") == "1" {
		count *= longFactor
	}
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	failures := 0
	for seed := *firstSeed; seed < *firstSeed+count && failures < maxFailures; seed++ {
		p, _ := family(seed, nil)
		tc.disabled = swarm.Disabled(seed, opt.Passes())
		tc.levels = levelsFor(seed)
		found := tc.try(p)
		if found == nil {
			continue
		}
		failures++
		if *saveDir != "" {
			p = gen.Reduce(family, seed, func(p gen.Program) bool {
				other := tc.try(p)
				return other != nil && other.level == found.level && other.kind == found.kind
			})
			found = tc.try(p)
			save(tc.t, filepath.Join(*saveDir, fmt.Sprint(name, seed)), p)
		}
		tc.t.Errorf("%v\npasses disabled: %v\nto reduce it: go test ./test/differential -target %s -run %s -seed %d -seeds 1 -save DIRECTORY",
			found, tc.disabled, tc.platform, name, seed)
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

// levelsFor has some programs built for one level of processor, and some checked
// for mistakes with memory, of which they have none.
func levelsFor(seed uint64) []level {
	if *everyCPU {
		return []level{baseline, optimised, forOldest, forMiddle, forNewest}
	}
	switch seed % 8 {
	case 1:
		return []level{baseline, forOldest}
	case 2, 7:
		return []level{baseline, forNewest}
	case 5:
		return []level{baseline, forMiddle}
	case 0:
		return []level{baseline, optimised, checkedBaseline}
	case 3, 6:
		return []level{baseline, optimised, checkedOptimised}
	}
	return []level{baseline, optimised}
}
