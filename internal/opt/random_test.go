package opt

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"ww/internal/ir"
	"ww/internal/ir/irgen"
	"ww/internal/target"
)

var seeds = flag.Uint64("seeds", 150, "how many random modules to try")

// optimize returns the functions that Run emits.
func optimize(m *ir.Module, funcs []*ir.Func, opts Options) ([]*ir.Func, error) {
	return optimizeFor(target.Default(), m, funcs, opts)
}

func optimizeFor(t *target.Target, m *ir.Module, funcs []*ir.Func, opts Options) (emitted []*ir.Func, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure := cause.(*Failure)
			err = fmt.Errorf("%s: %w\n%s", m.Syms[failure.Sym].Name, failure, failure.Stack)
		}
	}()
	opts.Verify = true
	Run(m, t, ir.NewStored(funcs), opts, func(f *ir.Func) {
		kept := new(ir.Func)
		kept.CopyFrom(f)
		emitted = append(emitted, kept)
	})
	return emitted, nil
}

func agrees(seed uint64, opts Options) error {
	m, funcs := irgen.Generate(seed)
	return behavesAsBefore(levelFor(seed), m, funcs, opts)
}

func levelFor(seed uint64) *target.Target {
	return target.Default().Levels()[seed%uint64(len(target.Default().Levels()))]
}

// behavesAsBefore optimises a module, and returns an error if that changes what it does.
func behavesAsBefore(t *target.Target, m *ir.Module, funcs []*ir.Func, opts Options) error {
	want, err := irgen.Interpret(m, funcs)
	if err != nil {
		return err
	}
	if funcs, err = optimizeFor(t, m, funcs, opts); err != nil {
		return err
	}
	got, err := irgen.Interpret(m, funcs)
	if err == nil && got != want {
		err = fmt.Errorf("got %+v, want %+v", got, want)
	}
	return err
}

func TestStorageKeepsNothingOfAnEarlierModule(t *testing.T) {
	const modules = 20
	optimized := func(seed uint64, opts Options) string {
		m, funcs := irgen.Generate(seed)
		var text strings.Builder
		Run(m, levelFor(seed), ir.NewStored(funcs), opts, func(f *ir.Func) { text.WriteString(f.String()) })
		return text.String()
	}
	used := Options{Storage: new(Storage)}
	for seed := range uint64(modules) {
		if got, want := optimized(seed, used), optimized(seed, Options{}); got != want {
			t.Fatalf("seed %d gives this in used storage:\n%s\nand this in new:\n%s", seed, got, want)
		}
	}
}

func seedCount() uint64 {
	if os.Getenv("WWTEST_LONG") != "" {
		return 30 * *seeds
	}
	return *seeds
}

// trySeeds stops at the first seed that fails, and names the passes that it needs to fail.
func trySeeds(t *testing.T, count uint64, try func(seed uint64, opts Options) error) {
	for seed := range count {
		if try(seed, Options{}) == nil {
			continue
		}
		var opts Options
		var needed []string
		for _, name := range Passes() {
			if fewer := append(opts.Disable, name); try(seed, Options{Disable: fewer}) != nil {
				opts.Disable = fewer
			} else {
				needed = append(needed, name)
			}
		}
		opts.DumpAfter, opts.Dump = []string{"all"}, t.Output()
		t.Fatalf("seed %d, with only %v: %v", seed, needed, try(seed, opts))
	}
}

func TestRandomModulesBehaveAsBefore(t *testing.T) { trySeeds(t, seedCount(), agrees) }

func TestRandomSweepsBehaveAsBefore(t *testing.T) {
	trySeeds(t, 4*seedCount(), func(seed uint64, opts Options) error {
		m, funcs := irgen.Sweeps(seed)
		return behavesAsBefore(levelFor(seed), m, funcs, opts)
	})
}

func TestSweepsMakeEveryKindOfVector(t *testing.T) {
	older := map[string]bool{}
	for _, level := range target.Default().Levels() {
		missing := vectorKinds(&level.Vectors)
		maps.DeleteFunc(missing, func(kind string, _ bool) bool { return older[kind] })
		maps.Copy(older, missing)
		for seed := uint64(0); seed < 20_000 && len(missing) > 0; seed++ {
			m, funcs := irgen.Sweeps(seed)
			Run(m, level, ir.NewStored(funcs), Options{}, func(f *ir.Func) { strikeKinds(f, missing) })
		}
		if len(missing) > 0 {
			t.Errorf("at level %d, no sweep makes %v", level.Level, slices.Sorted(maps.Keys(missing)))
		}
	}
}

// vectorKinds names each operation that a target has, with the lanes of its result.
func vectorKinds(vectors *target.Vectors) map[string]bool {
	kinds := map[string]bool{}
	for op := range ir.NumOps {
		// Lanes mean nothing to an operation that floats and integers share.
		last := ir.F64x2
		if vectors.Has(op, ir.I8x16) && vectors.Has(op, ir.I64x2) {
			last = ir.I64x2
		}
		for lanes := ir.I8x16; lanes <= last; lanes++ {
			if vectors.Has(op, lanes) || vectors.Has(op, lanes.Wide()) {
				kinds[fmt.Sprint(op, lanes)] = true
			}
		}
	}
	return kinds
}

func strikeKinds(f *ir.Func, kinds map[string]bool) {
	var cfg ir.CFG
	cfg.Compute(f)
	for _, id := range cfg.Order {
		for _, v := range f.Blocks[id].Insts {
			if lanes := f.TypeOf(v); lanes.IsVector() {
				delete(kinds, fmt.Sprint(f.Insts[v].Op, lanes.Half()))
			}
		}
	}
}

func TestAnyPassesMayBeLeftOut(t *testing.T) {
	for seed := range seedCount() {
		var opts Options
		for i, name := range Passes() {
			if (seed+1)*0x9e3779b97f4a7c15>>(20+2*i)&3 == 0 {
				opts.Disable = append(opts.Disable, name)
			}
		}
		if err := agrees(seed, opts); err != nil {
			t.Fatalf("seed %d without %v: %v", seed, opts.Disable, err)
		}
	}
}
