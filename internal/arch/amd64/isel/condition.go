package isel

import (
	"math"
	"math/bits"

	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// This file makes comparisons, and the instructions that read their flags.

// condition sets the flags from a bool. Only a branch takes an ordered test.
func (s *selector) condition(v ir.Value, mayBeOrdered bool) test {
	if in := s.F.Inst(v); in.Op == ir.Cmp && s.Repeats(v) && (mayBeOrdered || !s.isFloatEquality(in)) {
		return s.compare(in.Cond(), in.Args[0], in.Args[1])
	}
	return s.compareWithZero(ir.Ne, v)
}

func (s *selector) isFloatEquality(cmp *ir.Inst) bool {
	return cmp.Cond() <= ir.Ne && s.F.TypeOf(cmp.Args[0]).IsFloat()
}

func (s *selector) compare(cond ir.Cond, x, y ir.Value) test {
	if s.F.TypeOf(x).IsFloat() {
		return s.compareFloats(cond, x, y)
	}
	if s.IsInt(y, 0) {
		return s.compareWithZero(cond, x)
	}
	if n, ok := s.SmallInt(y); ok {
		if t, ok := s.compareNarrow(cond, x, n); ok {
			return t
		}
	}
	in := s.comparison(cond, x, y)
	in.shape = compare
	s.add(in)
	return in.test
}

// comparison returns a CMP of two integers, yet to be added.
func (s *selector) comparison(cond ir.Cond, x, y ir.Value) inst {
	in := inst{op: asm.CMP, size: s.sizeOf(x)}
	if _, ok := s.SmallInt(x); ok {
		cond, x, y, in.swapped = cond.Swapped(), y, x, true
	}
	in.cond = asm.CondOf(cond)
	if n, ok := s.SmallInt(y); ok {
		in.x, in.y = s.regOrMem(x), imm(n)
	} else if !s.isFullLoad(y) && (s.isFullLoad(x) || s.Info[y].IsLooped && !s.Info[x].IsLooped) {
		in.x, in.y = s.regOrMem(x), s.reg(y)
	} else {
		in.x, in.y = s.reg(x), s.regOrMem(y)
	}
	return in
}

// compareNarrow compares a byte in memory with a number, if x loads one. Words
// are left out: their immediates stall some decoders.
func (s *selector) compareNarrow(cond ir.Cond, x ir.Value, n int32) (test, bool) {
	if !s.isLoad(x) {
		return test{}, false
	}
	switch width := s.F.Inst(x).Width(); {
	case width == ir.S8 && n == int32(int8(n)):
	case width == ir.U8 && uint32(n) <= math.MaxUint8:
		if ir.Lt <= cond && cond <= ir.Ge {
			cond += ir.ULt - ir.Lt
		}
	default:
		return test{}, false
	}
	s.add(inst{shape: compare, op: asm.CMP, size: asm.B, x: s.loaded(x), y: imm(n)})
	return test{cond: asm.CondOf(cond)}, true
}

func (s *selector) compareWithZero(cond ir.Cond, x ir.Value) test {
	if t, ok := s.compareNarrow(cond, x, 0); ok {
		return t
	}
	if wide := s.Sole(x, ir.ZExt8); wide != nil && cond <= ir.Ne {
		s.add(inst{shape: compare, op: asm.CMP, size: asm.B, x: s.regOrMem(wide.Args[0]), y: imm(0)})
		return test{cond: asm.CondOf(cond)}
	}
	if and := s.Sole(x, ir.And); and != nil && cond <= ir.Ne {
		t := s.testBits(asm.SizeOf(and.Type), and.Args[0], and.Args[1])
		if cond == ir.Eq {
			return t.negated()
		}
		return t
	}
	s.add(inst{shape: compare, op: asm.CMP, size: s.sizeOf(x), x: s.regOrMem(x), y: imm(0)})
	return test{cond: asm.CondOf(cond)}
}

// testBits returns a test of whether x and y have a bit in common.
func (s *selector) testBits(size asm.Size, x, y ir.Value) test {
	in := inst{shape: compare, op: asm.BT, size: size, test: test{cond: asm.Below}}
	mask := s.F.Inst(y)
	_, small := s.SmallInt(y)
	if shift := s.Sole(x, ir.UShr); shift != nil && s.IsInt(y, 1) && s.F.Insts[shift.Args[1]].Op != ir.Const {
		in.x, in.y = s.reg(shift.Args[0]), s.reg(s.shiftCount(shift.Args[1], size))
	} else if n := s.bitNumber(y); n != ir.None {
		in.x, in.y = s.reg(x), s.reg(n)
	} else if n := s.bitNumber(x); n != ir.None {
		in.x, in.y = s.reg(y), s.reg(n)
	} else if mask.Op == ir.Const && !small && bits.OnesCount64(mask.Bits()) == 1 {
		in.x, in.y = s.regOrSlot(x), imm(int32(bits.TrailingZeros64(mask.Bits())))
	} else if small && mask.Bits() <= math.MaxUint8 {
		in.op, in.cond = asm.TEST, asm.NotEqual
		in.size, in.y = asm.B, imm(int32(mask.Bits()))
		if s.isLoad(x) {
			in.x = s.loaded(x)
		} else {
			in.x = s.regOrSlot(x)
		}
	} else {
		in.op, in.cond = asm.TEST, asm.NotEqual
		in.x, in.y = s.regOrMem(x), s.regOrImm(y)
	}
	s.add(in)
	return in.test
}

// compareFloats asks only whether one is above the other, which is false for a NaN.
func (s *selector) compareFloats(cond ir.Cond, x, y ir.Value) test {
	if cond == ir.Lt || cond == ir.Le {
		cond, x, y = cond.Swapped(), y, x
	}
	s.add(inst{shape: compare, op: asm.UCOMISS.ForFloat(s.sizeOf(x)), x: s.reg(x), y: s.regOrMem(y)})
	if cond <= ir.Ne {
		return test{cond: asm.CondOf(cond), ordered: true}
	}
	return test{cond: asm.CondOf(cond + ir.UGt - ir.Gt)}
}

// The predicates of CMPSS and CMPSD.
const (
	floatsEqual   = 0
	floatsUnequal = 4
)

func (s *selector) selectCmp(v ir.Value, in *ir.Inst) {
	x, y := in.Args[0], in.Args[1]
	if !s.isFloatEquality(in) {
		t := s.compare(in.Cond(), x, y)
		s.add(inst{shape: setIf, test: t, d: s.def(v)})
		return
	}
	predicate := uint32(floatsEqual)
	if in.Cond() == ir.Ne {
		predicate = floatsUnequal
	}
	mask, word := s.Temporary(regalloc.Float), s.Temporary(regalloc.Int)
	s.add(inst{
		shape: withImm, op: asm.CMPSS.ForFloat(s.sizeOf(x)), d: s.operand(mask, regalloc.DefEarly),
		y: s.tied(x), x: s.regOrMem(y), n: predicate,
	})
	s.add(inst{shape: plain, op: asm.MOVD, d: s.operand(word, regalloc.Def), x: s.operand(mask, regalloc.Use)})
	s.add(inst{shape: inPlace, op: asm.AND, size: asm.L, d: s.def(v), x: s.reused(s.operand(word, regalloc.UseAny)), y: imm(1)})
}

func (s *selector) selectCheck(check *ir.Inst) {
	in := s.comparison(check.Cond(), check.Args[0], check.Args[1])
	in.shape, in.n = checked, uint32(check.Fault())
	s.add(in)
}

// selectExtreme makes a Select of the lesser or greater of two floats. MINSD and
// MAXSD give their second operand unless the first is strictly so.
func (s *selector) selectExtreme(v ir.Value) bool {
	in := s.F.Inst(v)
	cmp, x, y := s.F.Inst(in.Args[0]), in.Args[1], in.Args[2]
	if !in.Type.IsFloat() || cmp.Op != ir.Cmp {
		return false
	}
	cond := cmp.Cond()
	if cmp.Args[0] == y && cmp.Args[1] == x {
		cond = cond.Swapped()
	} else if cmp.Args[0] != x || cmp.Args[1] != y {
		return false
	}
	op := asm.MINSS
	if cond == ir.Gt {
		op = asm.MAXSS
	} else if cond != ir.Lt {
		return false
	}
	s.add(inst{shape: plain, op: op.ForFloat(s.sizeOf(v)), d: s.defEarly(v), y: s.tied(x), x: s.regOrSlot(y)})
	return true
}

// selectChoices makes the Selects on one condition that end insts, with one
// comparison, and returns how many there are.
func (s *selector) selectChoices(insts []ir.Value) int {
	if s.selectExtreme(insts[len(insts)-1]) {
		return 1
	}
	choices := s.Choices(insts)
	t := s.condition(s.F.Insts[choices[0]].Args[0], false)
	for i, v := range choices {
		in := s.F.Inst(v)
		t, ifTrue, ifFalse := t, in.Args[1], in.Args[2]
		if !s.IsRemade(ifFalse) && (s.IsRemade(ifTrue) || s.carries(ifTrue) > s.carries(ifFalse)) {
			t, ifTrue, ifFalse = t.negated(), ifFalse, ifTrue
		}
		s.add(inst{shape: moveIf, size: asm.SizeOf(in.Type), test: t, more: i < len(choices)-1,
			d: s.defEarly(v), y: s.tied(ifFalse), x: s.regOrSlot(ifTrue)})
	}
	return len(choices)
}
