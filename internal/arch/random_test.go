package arch_test

import (
	"flag"
	"os"
	"slices"
	"testing"

	"ww/internal/arch"
	"ww/internal/arch/native"
	"ww/internal/backend"
	"ww/internal/ir"
	"ww/internal/ir/irgen"
	"ww/internal/opt"
	"ww/internal/target"
	"ww/internal/types"
	"ww/test/harness/emulate"
)

var firstSeed = flag.Uint64("seed", 0, "the first random module")

func seeds(n uint64) func(yield func(uint64) bool) {
	if os.Getenv("WWTEST_LONG") != "" {
		n *= 25
	}
	return func(yield func(uint64) bool) {
		for seed := *firstSeed; seed < *firstSeed+n && yield(seed); seed++ {
		}
	}
}

// levels returns those of amd64 that can run here.
func levels() []*target.Target {
	own, _ := target.Default().ForCPU("native")
	return slices.DeleteFunc(target.Default().Levels(), func(t *target.Target) bool { return t.Level > own.Level })
}

func arm64(t *testing.T) *target.Target {
	platform := emulate.Target("arm64")
	emulate.Require(t, platform)
	return platform
}

// agree requires that a module run as the interpreter says, with its functions as they
// are and as the optimiser leaves them: on amd64's oldest level and its newest, and on arm64.
func agree(t *testing.T, dir string, name any, build func() (*ir.Module, []*ir.Func)) {
	t.Helper()
	all := levels()
	agreeAt(t, dir, name, build, all[0], all[len(all)-1], arm64(t))
}

func agreeAt(t *testing.T, dir string, name any, build func() (*ir.Module, []*ir.Func), levels ...*target.Target) {
	t.Helper()
	requireOutcome(t, dir, name, interpret(t, name, build), build, levels...)
}

func interpret(t *testing.T, name any, build func() (*ir.Module, []*ir.Func)) irgen.Outcome {
	t.Helper()
	outcome, err := irgen.Interpret(build())
	if err != nil {
		t.Fatalf("%v: %v", name, err)
	}
	return outcome
}

func requireOutcome(t *testing.T, dir string, name any, want irgen.Outcome, build func() (*ir.Module, []*ir.Func), levels ...*target.Target) {
	t.Helper()
	for _, level := range levels {
		for _, optimized := range []bool{false, true} {
			m, funcs := build()
			builder := backend.New(arch.Of(level).Backend, m, backend.Options{Optimize: true, Verify: true})
			switch {
			case optimized:
				opt.Run(m, level, ir.NewStored(funcs), opt.Options{}, builder.Func)
			case slices.ContainsFunc(funcs, needsLegalizing):
				opt.Run(m, level, ir.NewStored(funcs), opt.Options{Disable: opt.Passes()}, builder.Func)
			default:
				for _, f := range funcs {
					f.Level = level.Level
					builder.Func(f)
				}
			}
			if got, err := native.Run(level, dir, builder.Finish()); err != nil || got != want {
				t.Fatalf("%v, %v level %d, optimised %v: got %v, %v; want %v", name, level, level.Level, optimized, got, err, want)
			}
		}
	}
}

func needsLegalizing(f *ir.Func) bool {
	return slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.Op == ir.Saturate || in.Op == ir.PopCount })
}

func levelFor(seed uint64) *target.Target { return levels()[seed%uint64(len(levels()))] }

func TestRandomSweeps(t *testing.T) {
	dir := t.TempDir()
	for seed := range seeds(400) {
		agreeAt(t, dir, seed, func() (*ir.Module, []*ir.Func) { return irgen.Sweeps(seed) }, levelFor(seed))
	}
}

func TestRandomModules(t *testing.T) {
	dir := t.TempDir()
	for seed := range seeds(80) {
		agreeAt(t, dir, seed, func() (*ir.Module, []*ir.Func) { return irgen.Generate(seed) }, levelFor(seed))
	}
}

func TestRandomSweepsOnARM64(t *testing.T) {
	dir := t.TempDir()
	for seed := range seeds(400) {
		agreeAt(t, dir, seed, func() (*ir.Module, []*ir.Func) { return irgen.Sweeps(seed) }, arm64(t))
	}
}

// vaArgOf reads scalars as a target's convention says.
func vaArgOf(platform *target.Target) irgen.VaArg {
	universe := types.NewUniverse(platform.ValistSize)
	kinds := map[ir.Type]types.Kind{ir.I32: types.I32, ir.I64: types.I64, ir.F32: types.F32, ir.F64: types.F64}
	return func(b *ir.Builder, valist ir.Value, t ir.Type) ir.Value {
		room := b.SlotAddr(b.Func.NewSlot(8, 8))
		arch.Of(platform).Convention.VaArg(b, valist, room, universe.Basic(kinds[t]))
		return b.Load(t, ir.Full, room, 0)
	}
}

func TestRandomModulesOnARM64(t *testing.T) {
	dir, platform := t.TempDir(), arm64(t)
	for seed := range seeds(30) {
		want := interpret(t, seed, func() (*ir.Module, []*ir.Func) { return irgen.Generate(seed) })
		build := func() (*ir.Module, []*ir.Func) { return irgen.GenerateWith(seed, vaArgOf(platform)) }
		requireOutcome(t, dir, seed, want, build, platform)

		m, funcs := build()
		templates := backend.New(arch.Of(platform).Backend, m, backend.Options{})
		for _, f := range funcs {
			templates.Func(f)
		}
		if got, err := native.Run(platform, dir, templates.Finish()); err != nil || got != want {
			t.Fatalf("seed %d, at -O0: got %v, %v, want %v", seed, got, err, want)
		}
	}
}
