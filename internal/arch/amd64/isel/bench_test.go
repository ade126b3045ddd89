package isel

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"ww/internal/arch/amd64/reloc"
	"ww/internal/backend/mc"
	"ww/internal/ir"
)

// longFunction returns so many statements "if (a < b) c += f(d)" over a few variables.
func longFunction(statements int) *ir.Func {
	const variables = 40
	m, f, random := ir.NewModule(), new(ir.Func), rand.New(rand.NewPCG(1, 2))
	sig := m.InternSig(ir.Sig{Args: []ir.Arg{{Type: ir.I64}}, Results: []ir.Type{ir.I64}})
	sym := m.AddSym(ir.Symbol{Name: "f", Linkage: ir.Global})
	b := ir.Builder{Mode: ir.Simplifying}
	p := b.Begin(f, m, sym, sig)[0]
	for i := range int32(variables) {
		b.Set(b.NewVar(ir.I64), b.Load(ir.I64, ir.Full, p, 8*i))
	}
	pick := func() ir.Var { return ir.Var(random.IntN(variables)) }
	for range statements {
		then, end, c := b.NewBlock(), b.NewBlock(), pick()
		b.Branch(b.Cmp(ir.Lt, b.Get(pick()), b.Get(pick())), then, end)
		b.Start(then)
		b.Set(c, b.Binary(ir.Add, b.Get(c), b.Call(sym, sig, []ir.Value{b.Get(pick())})[0]))
		b.Jump(end)
		b.Start(end)
	}
	b.Return([]ir.Value{b.Get(pick())})
	b.End()
	return f
}

// The time for each statement should not grow with their number.
func BenchmarkLongFunction(b *testing.B) {
	for _, statements := range []int{200, 2000, 20000} {
		b.Run(fmt.Sprint(statements), func(b *testing.B) {
			f := longFunction(statements)
			g := New(mc.NewSymbols(f.Module, reloc.Machine()), nil, false)
			for b.Loop() {
				g.Func(f)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*statements), "ns/statement")
		})
	}
}

func TestWarmGeneratorAllocatesNothing(t *testing.T) {
	f := longFunction(50)
	g := New(mc.NewSymbols(f.Module, reloc.Machine()), nil, false).(*generator)
	generate := func() { g.generate(f) }
	generate()
	if n := testing.AllocsPerRun(3, generate); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
