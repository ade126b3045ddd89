package isel

import (
	"fmt"
	"math/bits"

	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// machineOps gives the instruction at the heart of each operation.
var machineOps = [ir.NumOps]asm.Op{
	ir.Add: asm.ADD, ir.Sub: asm.SUB, ir.SMulHigh: asm.SMULH, ir.UMulHigh: asm.UMULH,
	ir.SDiv: asm.SDIV, ir.SRem: asm.SDIV, ir.UDiv: asm.UDIV, ir.URem: asm.UDIV,
	ir.And: asm.AND, ir.Or: asm.ORR, ir.Xor: asm.EOR,
	ir.Shl: asm.LSL, ir.UShr: asm.LSR, ir.SShr: asm.ASR, ir.RotL: asm.ROR, ir.RotR: asm.ROR,
	ir.Neg: asm.NEG, ir.Not: asm.MVN, ir.ByteSwap: asm.REV, ir.LeadingZeros: asm.CLZ,
	ir.FAdd: asm.FADD, ir.FSub: asm.FSUB, ir.FMul: asm.FMUL, ir.FDiv: asm.FDIV,
	ir.FNeg: asm.FNEG, ir.FAbs: asm.FABS, ir.FSqrt: asm.FSQRT, ir.FExt: asm.FCVT, ir.FTrunc: asm.FCVT,
	ir.IToF: asm.SCVTF, ir.Saturate: asm.FCVTZS, ir.Bitcast: asm.FMOV,
	ir.SExt8: asm.SXTB, ir.SExt16: asm.SXTH, ir.ZExt8: asm.UXTB, ir.ZExt16: asm.UXTH, ir.SExt32: asm.SXTW, ir.ZExt32: asm.UXTW,
}

func (s *selector) selectArithmetic(v ir.Value, in *ir.Inst) {
	op, x, y := machineOps[in.Op], in.Args[0], in.Args[1]
	switch in.Op {
	case ir.Add, ir.Sub:
		s.selectSum(v, in)
	case ir.Mul:
		s.selectProduct(v, x, y)
	case ir.SMulHigh, ir.UMulHigh:
		s.selectHighProduct(v, in)
	case ir.And, ir.Or, ir.Xor:
		s.selectLogic(v, in)
	case ir.Shl, ir.UShr, ir.SShr, ir.RotL, ir.RotR:
		s.selectShift(v, in)
	case ir.Neg, ir.Not:
		s.op(op, s.def(v), s.shifted(x, in.Op == ir.Not))
	case ir.TrailingZeros:
		reversed := s.temporary(s.shapeOf(v))
		s.op(asm.RBIT, s.write(reversed), s.reg(x))
		s.op(asm.CLZ, s.def(v), s.read(reversed))
	case ir.PopCount:
		s.selectPopCount(v, x)
	case ir.SExt8, ir.SExt16, ir.ZExt8, ir.ZExt16, ir.SExt32, ir.ZExt32:
		s.selectExtension(v, in)
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv:
		s.op(op, s.def(v), s.reg(x), s.reg(y))
	case ir.ByteSwap, ir.LeadingZeros, ir.FNeg, ir.FAbs, ir.FSqrt, ir.FExt, ir.FTrunc, ir.IToF, ir.Saturate, ir.Bitcast:
		s.op(op, s.def(v), s.reg(x))
	case ir.FToI:
		s.add(truncate, 0, 0, s.def(v), s.reg(x))
	default:
		panic(fmt.Sprintf("no instruction for %v", in.Op))
	}
}

// number returns an integer constant, if an instruction can hold it as its last operand.
func (s *selector) number(op asm.Op, v ir.Value) (n int64, ok bool) {
	in := s.F.Inst(v)
	return in.Int(), in.Op == ir.Const && op.TakesNumber(s.shapeOf(v), in.Int())
}

// A modified value is one that an operand can shift or extend on its way.
type modified struct {
	value    ir.Value
	modifier asm.Modifier
	amount   uint8
}

var modifiers = [ir.NumOps]asm.Modifier{
	ir.Shl: asm.ShiftLeft, ir.UShr: asm.ShiftRight, ir.SShr: asm.ShiftSigned, ir.RotL: asm.Rotate, ir.RotR: asm.Rotate,
	ir.ZExt8: asm.FromU8, ir.ZExt16: asm.FromU16, ir.ZExt32: asm.FromU32,
	ir.SExt8: asm.FromI8, ir.SExt16: asm.FromI16, ir.SExt32: asm.FromI32,
}

// shiftIn takes v for a shift by a constant, if that may be folded. One that only
// sums and addresses use may be repeated in each, since it costs them nothing.
func (s *selector) shiftIn(v ir.Value, mayRotate bool) modified {
	in := s.F.Inst(v)
	modifier := modifiers[in.Op]
	if modifier == asm.Unmodified || modifier > asm.Rotate || modifier == asm.Rotate && !mayRotate {
		return modified{value: v}
	}
	count, isConstant := s.constantCount(in)
	if !isConstant || s.Sole(v, in.Op) == nil && s.Info[v].IsHeld {
		return modified{value: v}
	}
	return modified{in.Args[0], modifier, count}
}

// constantCount returns that of a shift. That of a rotation is to the right.
func (s *selector) constantCount(shift *ir.Inst) (count uint8, ok bool) {
	n, ok := s.F.ConstBits(shift.Args[1])
	if shift.Op == ir.RotL {
		n = -n
	}
	return uint8(n % shift.Type.Bits()), ok
}

// extensionIn is shiftIn for a sum, whose operand may also be extended and then shifted a little.
func (s *selector) extensionIn(v ir.Value) modified {
	const maxShift = 4
	m := s.shiftIn(v, false)
	in := s.F.Inst(m.value)
	mayExtend := m.modifier <= asm.ShiftLeft && m.amount <= maxShift && s.Resolve(m.value) == m.value
	if mayExtend && modifiers[in.Op] >= asm.FromU8 && s.Sole(m.value, in.Op) != nil && !s.isExtendingLoad(in) {
		return modified{in.Args[0], modifiers[in.Op], m.amount}
	}
	return m
}

func (s *selector) modify(m modified) arg { return s.reg(m.value).with(m.modifier, m.amount) }

func (s *selector) shifted(v ir.Value, mayRotate bool) arg { return s.modify(s.shiftIn(v, mayRotate)) }

// addend returns the last operand of an addition or a comparison.
func (s *selector) addend(v ir.Value) arg {
	if n, ok := s.number(asm.CMP, v); ok {
		return imm(n)
	}
	return s.modify(s.extensionIn(v))
}

// foldsAsAddend reports whether addend saves an instruction.
func (s *selector) foldsAsAddend(v ir.Value) bool {
	_, isNumber := s.number(asm.CMP, v)
	return isNumber || s.extensionIn(v).value != v
}

func (s *selector) selectSum(v ir.Value, in *ir.Inst) {
	x, y, isAdd := in.Args[0], in.Args[1], in.Op == ir.Add
	if isAdd && s.sumRank(x) > s.sumRank(y) {
		x, y = y, x
	}
	switch product, cmp := s.plainProduct(y), s.countedComparison(y); {
	case product != nil && isAdd:
		s.op(asm.MADD, s.def(v), s.reg(product.Args[0]), s.reg(product.Args[1]), s.reg(x))
	case product != nil:
		s.op(asm.MSUB, s.def(v), s.reg(product.Args[0]), s.reg(product.Args[1]), s.reg(x))
	case cmp != nil && isAdd:
		cond := s.compare(cmp)
		s.op(asm.CINC, s.def(v), s.reg(x), when(cond))
	default:
		s.op(machineOps[in.Op], s.def(v), s.reg(x), s.addend(y))
	}
}

// sumRank says how much is gained by making a value the second operand of a sum.
func (s *selector) sumRank(v ir.Value) int {
	switch {
	case s.plainProduct(v) != nil:
		return 3
	case s.countedComparison(v) != nil:
		return 2
	case s.foldsAsAddend(v):
		return 1
	}
	return 0
}

// plainProduct returns the instruction v, if it is a product that may be folded and has no short cut.
func (s *selector) plainProduct(v ir.Value) *ir.Inst {
	in := s.Sole(v, ir.Mul)
	if in == nil || s.powerBelow(in.Args[1]) != 0 {
		return nil
	}
	return in
}

// powerBelow returns n if v is the constant 1<<n + 1, and else 0.
func (s *selector) powerBelow(v ir.Value) uint8 {
	if n, ok := s.SmallInt(v); ok && n > 0 && bits.OnesCount32(uint32(n-1)) == 1 {
		return uint8(bits.TrailingZeros32(uint32(n - 1)))
	}
	return 0
}

// countedComparison returns the comparison of which v is the outcome, if that may be folded.
func (s *selector) countedComparison(v ir.Value) *ir.Inst {
	if wide := s.Sole(v, ir.ZExt32); wide != nil {
		v = wide.Args[0]
	}
	return s.Sole(v, ir.Cmp)
}

func (s *selector) selectProduct(v, x, y ir.Value) {
	if shift := s.powerBelow(y); shift != 0 {
		s.op(asm.ADD, s.def(v), s.reg(x), s.reg(x).with(asm.ShiftLeft, shift))
	} else if a, b := s.Sole(x, ir.SExt32), s.Sole(y, ir.SExt32); a != nil && b != nil {
		s.op(asm.SMULL, s.def(v), s.reg(a.Args[0]), s.reg(b.Args[0]))
	} else {
		s.op(asm.MUL, s.def(v), s.reg(x), s.reg(y))
	}
}

func (s *selector) selectHighProduct(v ir.Value, in *ir.Inst) {
	if in.Type == ir.I64 {
		s.op(machineOps[in.Op], s.def(v), s.reg(in.Args[0]), s.reg(in.Args[1]))
		return
	}
	long, product := asm.UMULL, s.temporary(asm.X)
	if in.Op == ir.SMulHigh {
		long = asm.SMULL
	}
	s.op(long, s.write(product), s.reg(in.Args[0]), s.reg(in.Args[1]))
	s.op(asm.LSR, s.def(v).as(asm.X), s.read(product), imm(32))
}

// maxDivisionGap is how far apart a quotient and its remainder may be and share a division.
const maxDivisionGap = 8

// selectDivision makes the last of the instructions, unless an earlier one will.
func (s *selector) selectDivision(insts []ir.Value) {
	v := insts[len(insts)-1]
	in := s.F.Inst(v)
	op, x, y := machineOps[in.Op], in.Args[0], in.Args[1]
	earlier := ir.None
	for _, other := range insts[max(0, len(insts)-maxDivisionGap) : len(insts)-1] {
		if twin := s.F.Inst(other); twin.Op != in.Op && machineOps[twin.Op] == op && twin.Args == in.Args {
			earlier = other
		}
	}
	quotient := temporary{shape: s.shapeOf(v)}
	switch isQuotient := in.Op == ir.SDiv || in.Op == ir.UDiv; {
	case isQuotient && earlier != ir.None && s.IsNeeded(earlier) && s.Info[earlier].Twin == ir.None:
		s.Info[earlier].Twin = v
		return
	case isQuotient:
		s.op(op, s.def(v), s.reg(x), s.reg(y))
		return
	case s.Info[v].Twin != ir.None:
		quotient.vreg = s.VRegOf(s.Info[v].Twin)
		s.op(op, s.write(quotient), s.reg(x), s.reg(y))
	case earlier != ir.None:
		quotient.vreg = s.VRegOf(earlier)
	default:
		quotient.vreg = s.Temporary(regalloc.Int)
		s.op(op, s.write(quotient), s.reg(x), s.reg(y))
	}
	s.op(asm.MSUB, s.def(v), s.read(quotient), s.reg(y), s.reg(x))
}
