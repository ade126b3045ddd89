// Package baseline is the templates of AArch64, for the code generator of -O0: see
// package template. "total += items[i]" becomes:
//
//	ldr   x0, [sp, #i]
//	ldr   x1, [sp, #length]
//	cmp   x0, x1
//	b.hs  failure
//	ldr   x1, [sp, #data]
//	ldr   x0, [x1, x0, lsl #3]
//	ldr   x1, [sp, #total]
//	add   x0, x1, x0
//	str   x0, [sp, #total]
//
// IP0 serves within one template, and IP1 within one of package asm's macros.
package baseline

import (
	"ww/internal/arch/arm64/abi"
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend"
	"ww/internal/backend/frame"
	"ww/internal/backend/mc"
	"ww/internal/backend/template"
	"ww/internal/ir"
	"ww/internal/obj"
)

const scratch = asm.IP0

// A generator implements template.Machine.
type generator struct {
	template.Generator[asm.Reg]
	syms     *mc.Symbols
	layouts  abi.Layouts
	out      *asm.Buffer
	failures []failure
	// switched is the register that has the value of the switch in hand.
	switched asm.Reg
}

// New returns a generator for the module whose symbols are given.
func New(syms *mc.Symbols, listing *mc.Listing) backend.Generator {
	g := &generator{syms: syms, out: asm.NewBuffer(listing)}
	rules := template.Rules[asm.Reg]{Scratch: scratch, Rules: frame.Rules{
		StackAlign:   abi.StackAlign,
		SaveAreaSize: floatsTop,
		MaxScale:     1 << 30,
		StackArgs:    func(m *ir.Module, sig ir.SigID) int64 { return g.layouts.Of(m, sig).StackSize },
	}}
	rules.Classes[template.Integers] = abi.General &^ abi.CalleeSaved
	rules.Classes[template.Floats] = abi.Vectors &^ abi.CalleeSaved
	g.Init(g, rules, &g.out.Buffer)
	return g
}

func (g *generator) Func(f *ir.Func) obj.Piece {
	g.out.Reset()
	g.failures = g.failures[:0]
	g.Begin(f)
	g.prologue()
	g.Blocks()
	for _, failed := range g.failures {
		g.fail(failed)
	}
	return g.out.FinishFunction()
}

func (g *generator) Inst(v ir.Value, in *ir.Inst) {
	switch in.Op {
	case ir.Nop:
	case ir.Store:
		g.store(in)
	case ir.Copy:
		g.copy(g.address(in.Args[0], 0), g.address(in.Args[1], 0), in.Size())
	case ir.Zero:
		g.zero(g.address(in.Args[0], 0), in.Size())
	case ir.Check:
		g.check(v, in)
	case ir.Call, ir.CallIndirect:
		g.call(in)
	case ir.VaStart:
		g.vaStart(in)
	default:
		g.Define(v, g.compute(in).Reg)
	}
}
