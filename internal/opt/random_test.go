package opt

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"ww/internal/ir"
	"ww/internal/ir/irgen"
)

var seeds = flag.Uint64("seeds", 150, "how many random modules to try")

// optimize returns the functions that Run emits.
func optimize(m *ir.Module, funcs []*ir.Func, opts Options) (emitted []*ir.Func, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure := cause.(*Failure)
			err = fmt.Errorf("%s: %w\n%s", m.Syms[failure.Sym].Name, failure, failure.Stack)
		}
	}()
	opts.Verify = true
	Run(m, ir.NewStored(funcs), opts, func(f *ir.Func) {
		kept := new(ir.Func)
		kept.CopyFrom(f)
		emitted = append(emitted, kept)
	})
	return emitted, nil
}

// agrees optimises a random module, and returns an error unless it then behaves as before.
func agrees(seed uint64, opts Options) error {
	m, funcs := irgen.Generate(seed)
	want, err := irgen.Interpret(m, funcs)
	if err != nil {
		return err
	}
	if funcs, err = optimize(m, funcs, opts); err != nil {
		return err
	}
	got, err := irgen.Interpret(m, funcs)
	if err == nil && got != want {
		err = fmt.Errorf("got %+v, want %+v", got, want)
	}
	return err
}

func seedCount() uint64 {
	if os.Getenv("WWTEST_LONG") != "" {
		return 30 * *seeds
	}
	return *seeds
}

func TestRandomModulesBehaveAsBefore(t *testing.T) {
	for seed := range seedCount() {
		if err := agrees(seed, Options{}); err != nil {
			var needed []string
			for _, name := range Passes() {
				if agrees(seed, Options{Disable: []string{name}}) == nil {
					needed = append(needed, name)
				}
			}
			t.Fatalf("seed %d, which is right without any one of %v: %v", seed, needed, err)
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
