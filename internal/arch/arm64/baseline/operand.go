package baseline

import (
	"ww/internal/arch/arm64/abi"
	"ww/internal/arch/arm64/asm"
	"ww/internal/ir"
)

// operand returns a register that holds a value.
func (g *generator) operand(v ir.Value) asm.Operand {
	return asm.ShapeOf(g.F.TypeOf(v)).Of(g.InRegister(v))
}

// source is operand for the last one of an instruction, which may hold a number itself.
func (g *generator) source(op asm.Op, v ir.Value) asm.Operand {
	if in := g.F.Inst(v); in.Op == ir.Const && op.TakesNumber(asm.ShapeOf(in.Type), in.Int()) {
		return asm.Imm(in.Int())
	}
	return g.operand(v)
}

// result returns the register for a template's last instruction.
func (g *generator) result(t ir.Type) asm.Operand { return asm.ShapeOf(t).Of(g.Result(t)) }

// holding returns as much of a register, of either class, as a value of some type fills.
func holding(r asm.Reg, t ir.Type) asm.Operand {
	if r.IsVector() {
		return asm.Scalar(t.Size()).Of(r)
	}
	return asm.General(t.Size()).Of(r)
}

// inFrame returns the memory at a place in the frame.
func (g *generator) inFrame(at int32) asm.Operand { return abi.InFrame(int64(at), g.Depth) }

func (g *generator) Move(t ir.Type, to, from asm.Reg) { g.out.Move(asm.General(t.Size()), to, from) }

func (g *generator) LoadHome(t ir.Type, to asm.Reg, home int32) {
	g.out.Access(asm.LDR, holding(to, t), g.inFrame(home))
}

func (g *generator) StoreHome(t ir.Type, home int32, from asm.Reg) {
	g.out.Access(asm.STR, holding(from, t), g.inFrame(home))
}

func (g *generator) Remake(r asm.Reg, in *ir.Inst) {
	switch {
	case r.IsVector():
		g.out.MoveFloat(r, in.Bits())
	case in.Op == ir.Const:
		g.out.MoveNumber(r, in.Bits())
	case in.Op == ir.SymAddr:
		g.out.LoadAddress(g.syms, r, in.Sym(), in.Offset())
	default:
		g.out.AddressOf(r, g.inFrame(g.Plan.Slots[in.Slot()]).Plus(int64(in.Offset())))
	}
}
