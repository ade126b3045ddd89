package baseline

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/frame"
	"ww/internal/ir"
)

// operand returns a value as a register or as its home.
func (g *generator) operand(v ir.Value) asm.Operand {
	if _, found := g.Find(v); found || g.Kind(v) == frame.Remade {
		return asm.R(g.InRegister(v))
	}
	g.Use(v)
	return g.inFrame(g.Plan.Values[v].Home)
}

// source is operand for an integer instruction that also takes a number.
func (g *generator) source(v ir.Value) asm.Operand {
	if n, ok := g.number(v); ok {
		return asm.Imm(n)
	}
	return g.operand(v)
}

func (g *generator) Move(t ir.Type, to, from asm.Reg) {
	op := asm.MOV
	switch {
	case to.IsSSE() && from.IsSSE():
		op = asm.MOVAPS
	case to.IsSSE() || from.IsSSE():
		op = asm.MOVQ
	}
	g.out.Op2(op, asm.SizeOf(t), asm.R(to), asm.R(from))
}

func (g *generator) LoadHome(t ir.Type, to asm.Reg, home int32) {
	g.out.LoadFrame(asm.SizeOf(t), to, g.Depth+home)
}

func (g *generator) StoreHome(t ir.Type, home int32, from asm.Reg) {
	g.out.StoreFrame(asm.SizeOf(t), g.Depth+home, from)
}

func (g *generator) Remake(r asm.Reg, in *ir.Inst) {
	switch {
	case r.IsSSE():
		g.Remake(scratch, in)
		g.Move(ir.I64, r, scratch)
	case in.Op == ir.Const:
		g.loadNumber(r, in.Bits())
	case in.Op == ir.SymAddr:
		g.out.LoadAddress(g.syms, r, in.Sym(), in.Offset())
	default:
		g.out.Op2(asm.LEA, asm.Q, asm.R(r), g.inFrame(g.Plan.Slots[in.Slot()]))
		if in.Offset() != 0 {
			g.out.Op2(asm.LEA, asm.Q, asm.R(r), asm.Mem(r, in.Offset()))
		}
	}
}

func (g *generator) loadNumber(r asm.Reg, n uint64) {
	size := asm.Q
	if n>>32 == 0 {
		size = asm.L
	}
	g.out.Op2(asm.MOV, size, asm.R(r), asm.Imm(int64(n)))
}
