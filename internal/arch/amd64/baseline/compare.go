package baseline

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/frame"
	"ww/internal/ir"
)

// test sets the flags, and returns the condition that holds if a bool is true.
func (g *generator) test(v ir.Value) asm.Cond {
	if g.Kind(v) == frame.Folded {
		return g.compare(g.F.Inst(v))
	}
	g.out.Op2(asm.CMP, asm.L, g.operand(v), asm.Imm(0))
	return asm.NotEqual
}

// compare is test for a Cmp.
func (g *generator) compare(in *ir.Inst) asm.Cond {
	a, b := in.Args[0], in.Args[1]
	if g.F.TypeOf(a).IsFloat() {
		return g.compareFloats(a, b, in.Cond())
	}
	g.compareIntegers(a, b)
	return asm.CondOf(in.Cond())
}

// compareIntegers returns where it found the two values.
func (g *generator) compareIntegers(a, b ir.Value) (left, right asm.Operand) {
	right = g.source(b)
	if right.Kind() == asm.Memory {
		left = asm.R(g.InRegister(a))
	} else {
		left = g.operand(a)
	}
	g.out.Op2(asm.CMP, g.sizeOf(a), left, right)
	return left, right
}

// compareFloats takes care over NaN, which compares as Below, Equal and Parity at once.
func (g *generator) compareFloats(a, b ir.Value, cond ir.Cond) asm.Cond {
	if cond == ir.Lt || cond == ir.Le {
		a, b, cond = b, a, cond.Swapped()
	}
	left := asm.R(g.InRegister(a))
	g.out.Op2(asm.UCOMISS.ForFloat(g.sizeOf(a)), asm.Unsized, left, g.operand(b))
	switch cond {
	case ir.Gt:
		return asm.Above
	case ir.Ge:
		return asm.AboveEqual
	}
	differs := asm.R(g.Allocate(integers))
	g.out.Set(asm.NotEqual, differs)
	g.out.Set(asm.Parity, asm.R(scratch))
	g.out.Op2(asm.OR, asm.B, differs, asm.R(scratch))
	return asm.CondOf(cond)
}

// A failure is the code that reports a failed Check. It comes after the function.
type failure struct {
	label       asm.Label
	check       ir.Value
	left, right asm.Operand // where the Check had its operands
}

func (g *generator) check(v ir.Value, in *ir.Inst) {
	failed := g.out.NewLabel()
	left, right := g.compareIntegers(in.Args[0], in.Args[1])
	g.out.JumpIf(asm.CondOf(in.Cond()).Negated(), failed)
	g.failures = append(g.failures, failure{failed, v, left, right})
}

func (g *generator) fail(failed *failure) {
	out, in := g.out, g.F.Inst(failed.check)
	fault, size, right := g.F.Module.Faults[in.Fault()], g.sizeOf(in.Args[0]), failed.right
	out.Bind(failed.label)
	out.SetPos(g.F.Pos[failed.check])
	if right == asm.R(asm.RDI) {
		g.Move(g.F.TypeOf(in.Args[0]), scratch, asm.RDI)
		right = asm.R(scratch)
	}
	out.Op2(asm.MOV, size, asm.R(asm.RDI), failed.left)
	out.Op2(asm.MOV, size, asm.R(asm.RSI), right)
	out.LoadAddress(g.syms, asm.RDX, fault.File, 0)
	g.loadNumber(asm.RCX, fault.Site)
	out.Call(g.syms.Named(ir.FaultHandler))
	out.Op0(asm.UD2) // keeps the return address inside the function
}
