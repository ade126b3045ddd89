// Package isel is the optimising code generator for AArch64, around package codegen.
// A selector chooses instructions, in select.go and the files that it calls on. Once
// those have registers, an emitter encodes them, in emit.go.
package isel

import (
	"ww/internal/arch/arm64/abi"
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend"
	"ww/internal/backend/codegen"
	"ww/internal/backend/mc"
	"ww/internal/backend/regalloc"
	"ww/internal/debuginfo"
	"ww/internal/ir"
	"ww/internal/obj"
)

// Like IP0 and IP1, these are not given to values. They serve within one
// instruction, or one list of moves, in which the second is regalloc.Scratch.
const spare, scratch = asm.V0 + 30, asm.V0 + 31

const (
	floatRegs   = abi.Vectors &^ (1<<spare | 1<<scratch)
	callerSaved = (abi.General | floatRegs) &^ abi.CalleeSaved
)

func machine() *codegen.Machine {
	m := &codegen.Machine{SavesPairs: true, UsesStackPointer: true, HasDearConstants: true, Unwinding: asm.Unwinding()}
	m.Regs[regalloc.Int], m.Regs[regalloc.Float] = abi.General, floatRegs
	m.Preserved = abi.CalleeSaved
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
	g.selector.run(f)
	g.emitter.run()
	return g.emitter.b.FinishFunction()
}

func (g *generator) Frame() debuginfo.Frame { return g.emitter.Frame() }
