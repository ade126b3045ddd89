package baseline

import (
	"fmt"

	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/frame"
	"ww/internal/backend/template"
	"ww/internal/ir"
)

// opcodes holds the instruction at the heart of each operation's template.
var opcodes = [ir.NumOps]asm.Op{
	ir.Add: asm.ADD, ir.Sub: asm.SUB, ir.Mul: asm.MUL, ir.And: asm.AND, ir.Or: asm.ORR, ir.Xor: asm.EOR,
	ir.SDiv: asm.SDIV, ir.UDiv: asm.UDIV, ir.SRem: asm.SDIV, ir.URem: asm.UDIV,
	ir.Shl: asm.LSL, ir.UShr: asm.LSR, ir.SShr: asm.ASR, ir.RotL: asm.ROR, ir.RotR: asm.ROR,
	ir.Neg: asm.NEG, ir.Not: asm.MVN, ir.ByteSwap: asm.REV, ir.LeadingZeros: asm.CLZ,
	ir.FAdd: asm.FADD, ir.FSub: asm.FSUB, ir.FMul: asm.FMUL, ir.FDiv: asm.FDIV,
	ir.FNeg: asm.FNEG, ir.FAbs: asm.FABS, ir.FSqrt: asm.FSQRT, ir.FExt: asm.FCVT, ir.FTrunc: asm.FCVT, ir.IToF: asm.SCVTF,
	ir.SExt8: asm.SXTB, ir.SExt16: asm.SXTH, ir.ZExt8: asm.UXTB, ir.ZExt16: asm.UXTH, ir.SExt32: asm.SXTW, ir.ZExt32: asm.UXTW,
}

// compute appends the template of an instruction that has a value, and returns
// the register that it leaves the value in.
func (g *generator) compute(in *ir.Inst) (r asm.Operand) {
	op, t, a, b := opcodes[in.Op], in.Type, in.Args[0], in.Args[1]
	switch in.Op {
	case ir.Load:
		r = g.read(in)
	case ir.Result:
		r.Reg = g.layouts.Of(g.F.Module, g.F.Inst(a).Sig()).Results[in.Index()]
	case ir.ThreadAddr:
		r = g.result(t)
		g.out.LoadThreadAddress(g.syms, r.Reg, in.Sym())
	case ir.Add:
		r = g.binary(op, t, g.operand(a), g.addend(b))
	case ir.Sub, ir.And, ir.Or, ir.Xor, ir.Shl, ir.UShr, ir.SShr, ir.RotR:
		r = g.binary(op, t, g.operand(a), g.source(op, b))
	case ir.Mul, ir.UDiv, ir.URem:
		r = g.scale(in)
	case ir.SRem:
		r = g.remainder(op, t, g.operand(a), g.operand(b))
	case ir.SDiv, ir.FAdd, ir.FSub, ir.FMul, ir.FDiv:
		r = g.binary(op, t, g.operand(a), g.operand(b))
	case ir.SMulHigh:
		r = g.multiplyHigh(asm.SMULH, asm.SMULL, t, g.operand(a), g.operand(b))
	case ir.UMulHigh:
		r = g.multiplyHigh(asm.UMULH, asm.UMULL, t, g.operand(a), g.operand(b))
	case ir.RotL:
		r = g.binary(op, t, g.operand(a), g.intoScratch(asm.NEG, g.operand(b)))
	case ir.TrailingZeros:
		r = g.unary(asm.CLZ, t, g.intoScratch(asm.RBIT, g.operand(a)))
	case ir.Neg, ir.Not, ir.ByteSwap, ir.LeadingZeros, ir.FNeg, ir.FAbs, ir.FSqrt, ir.FExt, ir.FTrunc, ir.IToF,
		ir.SExt8, ir.SExt16, ir.ZExt8, ir.ZExt16, ir.SExt32, ir.ZExt32:
		r = g.unary(op, t, g.operand(a))
	case ir.Cmp:
		r = g.unary(asm.CSET, t, g.compare(in).Operand())
	case ir.Select:
		r = g.choose(in)
	case ir.Trunc, ir.Bitcast:
		r.Reg = g.Take(template.ClassOf(t), a)
	case ir.FToI:
		x := g.operand(a)
		r = g.result(t)
		g.out.Truncate(r.Reg, x)
	default:
		panic(fmt.Sprintf("%v has no template", in.Op))
	}
	return r
}

// unary and binary end a template with one instruction.
func (g *generator) unary(op asm.Op, t ir.Type, x asm.Operand) asm.Operand {
	r := g.result(t)
	g.out.Op(op, r, x)
	return r
}

func (g *generator) binary(op asm.Op, t ir.Type, x, y asm.Operand) asm.Operand {
	r := g.result(t)
	g.out.Op(op, r, x, y)
	return r
}

func (g *generator) intoScratch(op asm.Op, x asm.Operand) asm.Operand {
	g.out.Op(op, x.Shape.Of(scratch), x)
	return x.Shape.Of(scratch)
}

// addend returns the second operand of an Add, which may be a product that was folded.
func (g *generator) addend(v ir.Value) asm.Operand {
	if g.Kind(v) != frame.Folded {
		return g.source(asm.ADD, v)
	}
	product := g.F.Inst(v)
	shift, _ := g.Logarithm(product.Args[1])
	return g.operand(product.Args[0]).With(asm.ShiftLeft, uint8(shift))
}

// scale makes the operations that have a short cut for a power of two.
func (g *generator) scale(in *ir.Inst) asm.Operand {
	t, x := in.Type, g.operand(in.Args[0])
	switch n, isPower := g.Logarithm(in.Args[1]); {
	case isPower && in.Op == ir.Mul:
		return g.binary(asm.LSL, t, x, asm.Imm(n))
	case isPower && in.Op == ir.UDiv:
		return g.binary(asm.LSR, t, x, asm.Imm(n))
	case isPower && n > 0:
		return g.binary(asm.AND, t, x, asm.Imm(1<<n-1))
	case in.Op == ir.URem:
		return g.remainder(asm.UDIV, t, x, g.operand(in.Args[1]))
	}
	return g.binary(opcodes[in.Op], t, x, g.operand(in.Args[1]))
}

func (g *generator) remainder(divide asm.Op, t ir.Type, x, y asm.Operand) asm.Operand {
	quotient := x.Shape.Of(scratch)
	g.out.Op(divide, quotient, x, y)
	r := g.result(t)
	g.out.Op(asm.MSUB, r, quotient, y, x)
	return r
}

func (g *generator) multiplyHigh(high, long asm.Op, t ir.Type, x, y asm.Operand) asm.Operand {
	if t == ir.I64 {
		return g.binary(high, t, x, y)
	}
	g.out.Op(long, asm.X.Of(scratch), x, y)
	return g.binary(asm.LSR, ir.I64, asm.X.Of(scratch), asm.Imm(32))
}

func (g *generator) choose(in *ir.Inst) asm.Operand {
	op := asm.CSEL
	if in.Type.IsFloat() {
		op = asm.FCSEL
	}
	cond := g.test(in.Args[0])
	x, y := g.operand(in.Args[1]), g.operand(in.Args[2])
	r := g.result(in.Type)
	g.out.Op(op, r, x, y, cond.Operand())
	return r
}
