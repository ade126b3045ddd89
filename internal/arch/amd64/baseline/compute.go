package baseline

import (
	"fmt"

	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/frame"
	"ww/internal/backend/template"
	"ww/internal/ir"
)

// opcodes holds the instruction at the heart of each operation's template.
var opcodes = [ir.NumOps]asm.Op{
	ir.Add: asm.ADD, ir.Sub: asm.SUB, ir.Mul: asm.IMUL, ir.And: asm.AND, ir.Or: asm.OR, ir.Xor: asm.XOR,
	ir.SMulHigh: asm.IMUL, ir.UMulHigh: asm.MUL,
	ir.Shl: asm.SHL, ir.UShr: asm.SHR, ir.SShr: asm.SAR, ir.RotL: asm.ROL, ir.RotR: asm.ROR,
	ir.Neg: asm.NEG, ir.Not: asm.NOT, ir.ByteSwap: asm.BSWAP,
	ir.FAdd: asm.ADDSS, ir.FSub: asm.SUBSS, ir.FMul: asm.MULSS, ir.FDiv: asm.DIVSS,
	ir.FNeg: asm.BTC, ir.FAbs: asm.BTR,
	ir.FSqrt: asm.SQRTSS, ir.FExt: asm.CVTSS2SD, ir.FTrunc: asm.CVTSS2SD,
	ir.SExt8: asm.MOVSB, ir.SExt16: asm.MOVSW, ir.ZExt8: asm.MOVZB, ir.ZExt16: asm.MOVZW, ir.SExt32: asm.MOVSL,
}

// compute appends the template of an instruction that has a value, and returns
// the register that it leaves the value in.
func (g *generator) compute(in *ir.Inst) (r asm.Reg) {
	out, op, size := g.out, opcodes[in.Op], asm.SizeOf(in.Type)
	a, b := in.Args[0], in.Args[1]
	switch in.Op {
	case ir.Load:
		r = g.read(in)
	case ir.Result:
		r = g.layouts.Of(g.F.Module, g.F.Inst(a).Sig()).Results[in.Index()]
	case ir.ThreadAddr:
		r = g.Allocate(integers)
		out.LoadThreadAddress(g.syms, r, in.Sym())
	case ir.Add:
		r = g.add(in)
	case ir.Mul:
		r = g.multiply(a, b)
	case ir.Sub, ir.And, ir.Or, ir.Xor:
		r = g.combine(op, a, b)
	case ir.SMulHigh, ir.UMulHigh:
		g.TakeIn(asm.RAX, a)
		g.Claim(asm.RDX)
		out.Op1(op, size, g.operand(b))
		r = asm.RDX
	case ir.SDiv, ir.SRem:
		r = g.divideSigned(a, b, in.Op == ir.SRem)
	case ir.UDiv, ir.URem:
		r = g.divideUnsigned(a, b, in.Op == ir.URem)
	case ir.Shl, ir.UShr, ir.SShr, ir.RotL, ir.RotR:
		r = g.shift(op, a, b)
	case ir.Neg, ir.Not, ir.ByteSwap:
		r = g.Take(integers, a)
		out.Op1(op, size, asm.R(r))
	case ir.LeadingZeros:
		r = g.scanBits(asm.BSR, a, -1)
		out.Op1(asm.NEG, size, asm.R(r))
		out.Op2(asm.ADD, size, asm.R(r), asm.Imm(bitsIn(size)-1))
	case ir.TrailingZeros:
		r = g.scanBits(asm.BSF, a, bitsIn(size))
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv:
		r = g.Take(floats, a)
		out.Op2(op.ForFloat(size), asm.Unsized, asm.R(r), g.operand(b))
	case ir.FNeg, ir.FAbs:
		r = g.withNumber(op, a, bitsIn(size)-1)
	case ir.FSqrt, ir.FExt, ir.FTrunc:
		r = g.Take(floats, a)
		out.Op2(op.ForFloat(g.sizeOf(a)), asm.Unsized, asm.R(r), asm.R(r))
	case ir.Cmp:
		cond := g.compare(in)
		r = g.Result(ir.I32)
		out.Set(cond, asm.R(r))
		out.Op2(asm.MOVZB, asm.L, asm.R(r), asm.R(r))
	case ir.Select:
		cond := g.test(a)
		r = g.Take(integers, b)
		out.MoveIf(cond.Negated(), size, r, asm.R(g.Take(integers, in.Args[2])))
	case ir.SExt8, ir.SExt16, ir.ZExt8, ir.ZExt16, ir.SExt32:
		r = g.produce(op, size, g.operand(a))
	case ir.ZExt32:
		r = g.produce(asm.MOV, asm.L, g.operand(a))
	case ir.Trunc, ir.Bitcast:
		r = g.Take(template.ClassOf(in.Type), a)
	case ir.IToF:
		// The conversion keeps the rest of its register, and would wait for whatever wrote that.
		r = g.Allocate(floats)
		out.Op2(asm.XORPS, asm.Unsized, asm.R(r), asm.R(r))
		out.Op2(asm.CVTSI2SS.ForFloat(size), g.sizeOf(a), asm.R(r), g.operand(a))
	case ir.FToI:
		r = g.produce(asm.CVTTSS2SI.ForFloat(g.sizeOf(a)), size, g.operand(a))
	default:
		panic(fmt.Sprintf("%v has no template", in.Op))
	}
	return r
}

func bitsIn(size asm.Size) int64 { return 8 * int64(size.Bytes()) }

// produce ends a template with an instruction that makes an integer from src alone.
func (g *generator) produce(op asm.Op, size asm.Size, src asm.Operand) asm.Reg {
	r := g.Result(ir.I64)
	g.out.Op2(op, size, asm.R(r), src)
	return r
}

// combine applies an instruction that replaces its first operand.
func (g *generator) combine(op asm.Op, a, b ir.Value) asm.Reg {
	if _, found := g.Find(b); found && op != asm.SUB {
		if _, found := g.Find(a); !found {
			a, b = b, a
		}
	}
	r := g.Take(integers, a)
	g.out.Op2(op, g.sizeOf(a), asm.R(r), g.source(b))
	return r
}

func (g *generator) withNumber(op asm.Op, v ir.Value, n int64) asm.Reg {
	r := g.Take(integers, v)
	g.out.Op2(op, g.sizeOf(v), asm.R(r), asm.Imm(n))
	return r
}

func (g *generator) add(in *ir.Inst) asm.Reg {
	a, b := in.Args[0], in.Args[1]
	if g.Kind(b) == frame.Folded || g.F.Inst(a).Op == ir.SlotAddr {
		return g.produce(asm.LEA, asm.Q, g.sum(in, 0))
	}
	return g.combine(asm.ADD, a, b)
}

func (g *generator) multiply(a, b ir.Value) asm.Reg {
	if n, ok := g.Logarithm(b); ok {
		return g.withNumber(asm.SHL, a, n)
	}
	return g.combine(asm.IMUL, a, b)
}

func (g *generator) shift(op asm.Op, a, count ir.Value) asm.Reg {
	if n, ok := g.number(count); ok {
		return g.withNumber(op, a, n&(bitsIn(g.sizeOf(a))-1))
	}
	g.TakeIn(asm.RCX, count)
	r := g.Take(integers, a)
	g.out.Op2(op, g.sizeOf(a), asm.R(r), asm.R(asm.RCX))
	return r
}

// divided returns where a division leaves one of its results.
func divided(wantsRemainder bool) asm.Reg {
	if wantsRemainder {
		return asm.RDX
	}
	return asm.RAX
}

func (g *generator) divideUnsigned(a, b ir.Value, wantsRemainder bool) asm.Reg {
	if n, ok := g.Logarithm(b); ok && wantsRemainder {
		return g.withNumber(asm.AND, a, 1<<n-1)
	} else if ok {
		return g.withNumber(asm.SHR, a, n)
	}
	g.TakeIn(asm.RAX, a)
	g.Claim(asm.RDX)
	g.loadNumber(asm.RDX, 0)
	g.out.Op1(asm.DIV, g.sizeOf(a), g.operand(b))
	return divided(wantsRemainder)
}

func (g *generator) divideSigned(a, b ir.Value, wantsRemainder bool) asm.Reg {
	out, size := g.out, g.sizeOf(a)
	g.TakeIn(asm.RAX, a)
	g.Claim(asm.RDX)
	divisor := asm.R(g.Take(integers, b))
	// The most negative number over -1 would trap, so any a/-1 becomes -a/1.
	if n, ok := g.number(b); !ok || n == -1 {
		ready := out.NewLabel()
		out.Op2(asm.CMP, size, divisor, asm.Imm(-1))
		out.JumpIf(asm.NotEqual, ready)
		out.Op1(asm.NEG, size, asm.R(asm.RAX))
		out.Op1(asm.NEG, size, divisor)
		out.Bind(ready)
	}
	if size == asm.Q {
		out.Op0(asm.CQTO)
	} else {
		out.Op0(asm.CLTD)
	}
	out.Op1(asm.IDIV, size, divisor)
	return divided(wantsRemainder)
}

// scanBits gives the number of the first set bit that op finds, or ifZero.
func (g *generator) scanBits(op asm.Op, v ir.Value, ifZero int64) asm.Reg {
	r, size := g.Take(integers, v), g.sizeOf(v)
	g.out.Op2(asm.MOV, size, asm.R(scratch), asm.Imm(ifZero))
	g.out.Op2(op, size, asm.R(r), asm.R(r))
	g.out.MoveIf(asm.Equal, size, r, asm.R(scratch))
	return r
}
