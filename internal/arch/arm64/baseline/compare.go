package baseline

import (
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/frame"
	"ww/internal/ir"
)

// test sets the flags, and returns the condition that holds if a bool is true.
func (g *generator) test(v ir.Value) asm.Cond {
	if g.Kind(v) == frame.Folded {
		return g.compare(g.F.Inst(v))
	}
	g.out.Op(asm.CMP, g.operand(v), asm.Imm(0))
	return asm.NotEqual
}

// compare is test for a Cmp.
func (g *generator) compare(in *ir.Inst) asm.Cond {
	a, b := in.Args[0], in.Args[1]
	if g.F.TypeOf(a).IsFloat() {
		g.out.Op(asm.FCMP, g.operand(a), g.operand(b))
		return asm.FloatCondOf(in.Cond())
	}
	g.out.Op(asm.CMP, g.operand(a), g.source(asm.CMP, b))
	return asm.CondOf(in.Cond())
}

// A failure is the code that reports a failed Check. It comes after the function.
type failure struct {
	label       asm.Label
	check       ir.Value
	left, right asm.Operand // where the Check had its operands
}

func (g *generator) check(v ir.Value, in *ir.Inst) {
	failed := failure{g.out.NewLabel(), v, g.operand(in.Args[0]), g.source(asm.CMP, in.Args[1])}
	g.out.Op(asm.CMP, failed.left, failed.right)
	g.out.JumpIf(asm.CondOf(in.Cond()).Negated(), failed.label)
	g.failures = append(g.failures, failed)
}

func (g *generator) fail(failed failure) {
	out, fault := g.out, g.F.Module.Faults[g.F.Inst(failed.check).Fault()]
	out.Bind(failed.label)
	out.SetPos(g.F.Pos[failed.check])
	out.PassTwo(failed.left.Shape, failed.left, failed.right)
	out.LoadAddress(g.syms, asm.R0+2, fault.File, 0)
	out.MoveNumber(asm.R0+3, fault.Site)
	out.Op(asm.BL, asm.ToSym(g.syms.Named(ir.FaultHandler)))
	out.Trap() // keeps the return address inside the function
}
