// Package isel is the optimising code generator for x86-64, around package codegen.
// A selector chooses instructions, in select.go and the files that it calls on. Once
// those have registers, an emitter encodes them, in emit.go.
package isel

import (
	"ww/internal/arch/amd64/abi"
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend"
	"ww/internal/backend/codegen"
	"ww/internal/backend/mc"
	"ww/internal/backend/regalloc"
	"ww/internal/debuginfo"
	"ww/internal/ir"
	"ww/internal/obj"
)

// scratch is not given to values. It serves within one instruction, or one list of moves.
const scratch = asm.X15

const (
	generalRegs = regalloc.RegSet(0xFFFF &^ (1<<asm.RSP | 1<<asm.RBP))
	floatRegs   = regalloc.RegSet(0xFFFF<<asm.X0) &^ (1 << scratch)
	callerSaved = regalloc.RegSet(abi.CallerSaved) & (generalRegs | floatRegs)
)

func machine() *codegen.Machine {
	m := &codegen.Machine{Probing: 1 << asm.R11, Borrowed: 1 << asm.RAX, RepeatsDispatch: true, Unwinding: asm.Unwinding()}
	m.Regs[regalloc.Int], m.Regs[regalloc.Float] = generalRegs, floatRegs
	m.Preserved = regalloc.RegSet(abi.CalleeSaved) & generalRegs
	return m
}

type generator struct {
	selector selector
	emitter  emitter
}

// New returns a generator for the module whose symbols are given.
func New(syms *mc.Symbols, listing *mc.Listing, verify bool) backend.Generator {
	g := &generator{}
	s, e := &g.selector, &g.emitter
	s.Init(machine(), s, verify)
	e.code, e.syms, e.b = &s.code, syms, asm.NewBuffer(listing)
	e.Init(&s.Selector, e, &e.b.Buffer)
	return g
}

func (g *generator) Func(f *ir.Func) obj.Piece {
	g.generate(f)
	return g.emitter.b.FinishFunction()
}

func (g *generator) generate(f *ir.Func) {
	g.selector.run(f)
	g.emitter.run()
}

func (g *generator) Frame() debuginfo.Frame { return g.emitter.Frame() }
