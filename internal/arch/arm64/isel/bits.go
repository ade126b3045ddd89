package isel

// This file selects logic, shifts, and the instructions that move a field of bits.

import (
	"math/bits"

	"ww/internal/arch/arm64/asm"
	"ww/internal/ir"
)

// negatingOps are the twins that negate their second operand.
var negatingOps = [...]asm.Op{ir.And: asm.BIC, ir.Or: asm.ORN, ir.Xor: asm.EON}

func (s *selector) selectLogic(v ir.Value, in *ir.Inst) {
	op, x, y := machineOps[in.Op], in.Args[0], in.Args[1]
	if width := s.lowOnes(y); in.Op == ir.And && s.selectField(v, x, width) {
		return
	}
	if n, ok := s.number(op, y); ok {
		s.op(op, s.def(v), s.reg(x), imm(n))
		return
	}
	if s.Sole(y, ir.Not) == nil && (s.Sole(x, ir.Not) != nil || s.shiftIn(x, true).value != x) {
		x, y = y, x
	}
	if not := s.Sole(y, ir.Not); not != nil {
		op, y = negatingOps[in.Op], not.Args[0]
	}
	s.op(op, s.def(v), s.reg(x), s.shifted(y, true))
}

// lowOnes returns n if v is the constant 1<<n - 1, and else 0.
func (s *selector) lowOnes(v ir.Value) int {
	if mask, ok := s.F.ConstBits(v); ok && mask&(mask+1) == 0 {
		return bits.Len64(mask)
	}
	return 0
}

// selectField makes one instruction for the low bits of x, if x is a shift to the right.
func (s *selector) selectField(v, x ir.Value, width int) bool {
	if low := s.Sole(x, ir.Trunc); low != nil {
		x = low.Args[0]
	}
	m, shape := s.shiftIn(x, false), s.shapeOf(x)
	if width == 0 || m.modifier != asm.ShiftRight && m.modifier != asm.ShiftSigned || int(m.amount)+width > shape.Bits() {
		return false
	}
	s.op(asm.UBFX, s.def(v).as(shape), s.reg(m.value), imm(int64(m.amount)), imm(int64(width)))
	return true
}

func (s *selector) selectExtension(v ir.Value, in *ir.Inst) {
	switch x := in.Args[0]; {
	case s.isExtendingLoad(in):
		s.add(access, asm.LDRSW, 0, s.def(v), s.accessed(s.F.Inst(x)))
	case in.Op == ir.ZExt8 && s.selectField(v, x, 8):
	case in.Op == ir.ZExt16 && s.selectField(v, x, 16):
	default:
		s.op(machineOps[in.Op], s.def(v), s.reg(x))
	}
}

// isExtendingLoad reports whether an instruction extends the sign of a word that it may load itself.
func (s *selector) isExtendingLoad(in *ir.Inst) bool {
	load := s.Sole(in.Args[0], ir.Load)
	return in.Op == ir.SExt32 && load != nil && load.Width() == ir.Full && s.Info[in.Args[0]].Epoch == s.Epoch
}

func (s *selector) selectShift(v ir.Value, in *ir.Inst) {
	op, x, shape := machineOps[in.Op], in.Args[0], s.shapeOf(v)
	if count, isConstant := s.constantCount(in); isConstant {
		if in.Op != ir.Shl || !s.selectShiftedField(v, x, int(count)) {
			s.op(op, s.def(v), s.reg(x), imm(int64(count)))
		}
		return
	}
	count := s.ShiftCount(in.Args[1], shape.Bits())
	if in.Op != ir.RotL {
		s.op(op, s.def(v), s.reg(x), s.reg(count).as(shape))
		return
	}
	opposite := s.temporary(shape)
	s.op(asm.NEG, s.write(opposite), s.reg(count).as(shape))
	s.op(op, s.def(v), s.reg(x), s.read(opposite))
}

// selectShiftedField makes one instruction for x shifted left, if x is the low bits of something.
func (s *selector) selectShiftedField(v, x ir.Value, count int) bool {
	op, field, width := asm.UBFIZ, s.F.Inst(x), 32
	switch {
	case s.Sole(x, field.Op) == nil:
		return false
	case field.Op == ir.And && s.lowOnes(field.Args[1]) > 0:
		width = s.lowOnes(field.Args[1])
	case field.Op == ir.SExt32:
		op = asm.SBFIZ
	case field.Op != ir.ZExt32:
		return false
	}
	shape := s.shapeOf(v)
	s.op(op, s.def(v), s.reg(field.Args[0]).as(shape), imm(int64(count)), imm(int64(min(width, shape.Bits()-count))))
	return true
}

// selectPopCount counts in a vector register, since there is no other way.
func (s *selector) selectPopCount(v, x ir.Value) {
	word := s.temporary(asm.Scalar(s.F.TypeOf(x).Size()))
	counts, sum := s.temporary(asm.V8B), s.temporary(asm.Byte)
	s.op(asm.FMOV, s.write(word), s.reg(x))
	s.op(asm.CNT, s.write(counts), s.read(word).as(asm.V8B))
	s.op(asm.ADDV, s.write(sum), s.read(counts))
	s.op(asm.FMOV, s.def(v).as(asm.W), s.read(sum).as(asm.S))
}
