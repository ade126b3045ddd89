package isel

// This file makes comparisons, and the instructions that read their flags.

import (
	"math/bits"

	"ww/internal/arch/arm64/asm"
	"ww/internal/ir"
)

// comparisonIn returns the instruction v, if it is a comparison that is best made again here.
func (s *selector) comparisonIn(v ir.Value) *ir.Inst {
	if in := s.F.Inst(v); in.Op == ir.Cmp && s.Repeats(v) {
		return in
	}
	return nil
}

// condition sets the flags from a bool, and returns the condition that holds if it is true.
func (s *selector) condition(v ir.Value) asm.Cond {
	if cmp := s.comparisonIn(v); cmp != nil {
		return s.compare(cmp)
	}
	if both := s.chainIn(v); both != nil {
		return s.compareInChain(both)
	}
	s.op(asm.CMP, s.reg(v), imm(0))
	return asm.NotEqual
}

func (s *selector) compare(cmp *ir.Inst) asm.Cond {
	cond, x, y := cmp.Cond(), cmp.Args[0], cmp.Args[1]
	if s.F.TypeOf(x).IsFloat() {
		if n, ok := s.F.ConstBits(y); ok && n == 0 {
			s.op(asm.FCMP, s.reg(x), whole(asm.FloatImm(0)))
		} else {
			s.op(asm.FCMP, s.reg(x), s.reg(y))
		}
		return asm.FloatCondOf(cond)
	}
	if and := s.Sole(x, ir.And); and != nil && !cond.IsOrder() && s.IsInt(y, 0) {
		s.testBits(and.Args[0], and.Args[1])
		return asm.CondOf(cond)
	}
	if s.foldsAsAddend(x) && !s.foldsAsAddend(y) {
		cond, x, y = cond.Swapped(), y, x
	}
	s.op(asm.CMP, s.reg(x), s.addend(y))
	return asm.CondOf(cond)
}

func (s *selector) testBits(x, mask ir.Value) {
	if n, ok := s.number(asm.AND, mask); ok {
		s.op(asm.TST, s.reg(x), imm(n))
	} else {
		s.op(asm.TST, s.reg(x), s.shifted(mask, true))
	}
}

// chainIn returns the instruction v, if it is the And or the Or of two comparisons, the second of integers.
func (s *selector) chainIn(v ir.Value) *ir.Inst {
	in := s.F.Inst(v)
	if in.Op != ir.And && in.Op != ir.Or || s.Sole(v, in.Op) == nil || s.F.Insts[in.Args[0]].Op != ir.Cmp {
		return nil
	}
	if second := s.Sole(in.Args[1], ir.Cmp); second == nil || s.F.TypeOf(second.Args[0]).IsFloat() {
		return nil
	}
	return in
}

// flagsThatMeet gives the flags NZCV for which each condition holds.
var flagsThatMeet = [...]int64{
	asm.Equal: 0b0100, asm.HigherOrSame: 0b0010, asm.Higher: 0b0010, asm.Less: 0b1000, asm.LessEqual: 0b0100,
}

// compareInChain makes the second comparison only if the first has not settled the outcome.
func (s *selector) compareInChain(both *ir.Inst) asm.Cond {
	const maxNumber = 31
	first, second := s.condition(both.Args[0]), s.F.Inst(both.Args[1])
	cond := asm.CondOf(second.Cond())
	settled := cond.Negated()
	if both.Op == ir.Or {
		first, settled = first.Negated(), cond
	}
	x, flags := s.reg(second.Args[0]), imm(flagsThatMeet[settled])
	if n, ok := s.SmallInt(second.Args[1]); ok && 0 <= n && n <= maxNumber {
		s.op(asm.CCMP, x, imm(int64(n)), flags, when(first))
	} else {
		s.op(asm.CCMP, x, s.reg(second.Args[1]), flags, when(first))
	}
	return cond
}

func (s *selector) selectCheck(check *ir.Inst) {
	side := func(v ir.Value, mayBeNumber bool) arg {
		if n, ok := s.number(asm.CMP, v); ok && mayBeNumber {
			return imm(n)
		}
		return s.reg(v)
	}
	y := side(check.Args[1], true)
	x := side(check.Args[0], y.Kind == asm.Register)
	s.add(checked, 0, uint32(check.Fault()), x, y, when(asm.CondOf(check.Cond())))
}

// selectChoices makes some Selects on one condition, with one comparison, and returns how many there are.
func (s *selector) selectChoices(choices []ir.Value) int {
	cond := s.condition(s.F.Insts[choices[0]].Args[0])
	for _, v := range choices {
		switch x, y := s.F.Insts[v].Args[1], s.F.Insts[v].Args[2]; {
		case s.F.TypeOf(v).IsFloat():
			s.op(asm.FCSEL, s.def(v), s.reg(x), s.reg(y), when(cond))
		case s.chooseChanged(v, x, y, cond), s.chooseChanged(v, y, x, cond.Negated()):
		default:
			s.op(asm.CSEL, s.def(v), s.regOrZero(x), s.regOrZero(y), when(cond))
		}
	}
	return len(choices)
}

// chooseChanged makes one instruction that chooses x or else y, if it can also work out y.
func (s *selector) chooseChanged(v, x, y ir.Value, cond asm.Cond) bool {
	op, from := asm.CSINC, ir.None
	switch in := s.F.Inst(y); {
	case s.IsInt(y, 1):
	case s.IsInt(y, -1):
		op = asm.CSINV
	case s.Sole(y, ir.Add) != nil && s.IsInt(in.Args[1], 1):
		from = in.Args[0]
	case s.Sole(y, ir.Neg) != nil:
		op, from = asm.CSNEG, in.Args[0]
	default:
		return false
	}
	result, first, second := s.def(v), s.regOrZero(x), whole(s.shapeOf(v).Of(asm.ZR))
	if from != ir.None {
		second = s.reg(from)
	}
	s.op(op, result, first, second, when(cond))
	return true
}

// maxBitTested is the most instructions of a function in which a test of one bit is sure to reach its label.
const maxBitTested = 2000

func (s *selector) Branch(v ir.Value) {
	op, x, bit := s.directTest(v)
	var args [2]arg
	n := 1
	switch op {
	case asm.BCond:
		args[0] = when(s.condition(v))
	case asm.TBZ, asm.TBNZ:
		args[0], args[1], n = s.reg(x), imm(int64(bit)), 2
	default:
		args[0] = s.reg(x)
	}
	s.Edge(0)
	s.Edge(1)
	s.add(branch, op, 0, args[:n]...)
}

// directTest returns the branch for a bool, and unless that needs the flags, what it tests.
func (s *selector) directTest(v ir.Value) (op asm.Op, x ir.Value, bit int) {
	cmp := s.comparisonIn(v)
	if cmp == nil && s.chainIn(v) == nil {
		return asm.CBNZ, v, 0
	}
	if cmp == nil || !s.IsInt(cmp.Args[1], 0) {
		return asm.BCond, ir.None, 0
	}
	x = cmp.Args[0]
	and, mayTestBit := s.Sole(x, ir.And), len(s.F.Insts) <= maxBitTested
	switch cond := cmp.Cond(); {
	case cond == ir.Lt && mayTestBit:
		return asm.TBNZ, x, s.shapeOf(x).Bits() - 1
	case cond == ir.Ge && mayTestBit:
		return asm.TBZ, x, s.shapeOf(x).Bits() - 1
	case cond.IsOrder():
	case and == nil:
		return asm.CBZ + asm.Op(cond-ir.Eq), x, 0
	default:
		if mask, ok := s.F.ConstBits(and.Args[1]); ok && bits.OnesCount64(mask) == 1 && mayTestBit {
			return asm.TBZ + asm.Op(cond-ir.Eq), and.Args[0], bits.TrailingZeros64(mask)
		}
	}
	return asm.BCond, ir.None, 0
}
