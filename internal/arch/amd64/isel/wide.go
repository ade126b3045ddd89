package isel

import (
	"slices"

	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// This file selects arithmetic on numbers of several words. The IR has none: a wide
// product is two products of the same factors, and a carry is a comparison.

// maxWideGap is how far apart the parts of such an operation may be.
const maxWideGap = 12

func recent(insts []ir.Value) []ir.Value { return insts[max(0, len(insts)-maxWideGap) : len(insts)-1] }

// selectWideProduct deals with the last of the instructions, if it is half of a wide product.
// The earlier half makes both.
func (s *selector) selectWideProduct(insts []ir.Value) bool {
	v := insts[len(insts)-1]
	in, twin := s.F.Inst(v), s.Info[v].Twin
	if in.Op != ir.Mul && in.Op != ir.UMulHigh && in.Op != ir.SMulHigh {
		return false
	}
	for _, earlier := range recent(insts) {
		if info := &s.Info[earlier]; twin == ir.None && info.Twin == ir.None && areHalves(in, s.F.Inst(earlier)) {
			s.VRegOf(earlier)
			info.Twin = v
			return true
		}
	}
	switch {
	case in.Op != ir.Mul:
		s.multiplyWide(v, twin)
	case twin != ir.None:
		s.multiplyWide(twin, v)
	default:
		return false
	}
	return true
}

func areHalves(a, b *ir.Inst) bool {
	if a.Op == ir.Mul {
		a, b = b, a
	}
	sameFactors := a.Args == b.Args || a.Args[0] == b.Args[1] && a.Args[1] == b.Args[0]
	return (a.Op == ir.UMulHigh || a.Op == ir.SMulHigh) && b.Op == ir.Mul && sameFactors
}

// multiplyWide makes the high half of a product, and the low one unless that is None.
func (s *selector) multiplyWide(high, low ir.Value) {
	in := s.F.Inst(high)
	size, x, y := asm.SizeOf(in.Type), in.Args[0], in.Args[1]
	if s.hasBMI && in.Op == ir.UMulHigh && low != ir.None {
		// RDX keeps its value, so it gets the factor that is more likely to be used again.
		if s.carries(y) > s.carries(x) {
			x, y = y, x
		}
		product := inst{shape: mulWide, size: size, d: s.def(high), y: s.def(low)}
		s.fixed(y, asm.RDX)
		product.x = s.regOrSlot(x)
		s.add(product)
		return
	}
	s.pinned(s.VRegOf(high), regalloc.DefFixed, asm.RDX)
	if low != ir.None {
		s.pinned(s.VRegOf(low), regalloc.DefFixed, asm.RAX)
	}
	s.fixed(y, asm.RAX)
	s.add(inst{shape: plain, op: machineOps[in.Op], size: size, d: s.regOrMem(x)}).Clobbers = raxAndRDX
}

// carryIn returns the comparison of which v is the outcome, if that may be left in the carry flag.
func (s *selector) carryIn(v ir.Value) (below, above, cmp ir.Value) {
	if wide := s.Sole(v, ir.ZExt32); wide != nil {
		v = wide.Args[0]
	}
	switch in := s.Sole(v, ir.Cmp); {
	case in == nil:
	case in.Cond() == ir.ULt:
		return in.Args[0], in.Args[1], v
	case in.Cond() == ir.UGt:
		return in.Args[1], in.Args[0], v
	}
	return ir.None, ir.None, ir.None
}

func (s *selector) hasCarry(sum *ir.Inst) bool {
	return slices.ContainsFunc(sum.Operands(), func(v ir.Value) bool {
		_, _, cmp := s.carryIn(v)
		return cmp != ir.None
	})
}

// selectCarry makes the last of the instructions an ADC or an SBB, if it adds or subtracts a carry.
func (s *selector) selectCarry(insts []ir.Value) bool {
	v := insts[len(insts)-1]
	in := s.F.Inst(v)
	if in.Op != ir.Add && in.Op != ir.Sub {
		return false
	}
	x, carry := in.Args[0], in.Args[1]
	below, above, cmp := s.carryIn(carry)
	if cmp == ir.None && in.Op == ir.Add {
		x, carry = carry, x
		below, above, cmp = s.carryIn(carry)
	}
	if cmp == ir.None || s.IsRemade(below) {
		return false
	}
	s.setCarry(insts, below, above, cmp)
	y := ir.None
	if rest := s.Sole(x, in.Op); rest != nil && rest.Args[0] != below && rest.Args[1] != below && !s.hasCarry(rest) {
		x, y = rest.Args[0], rest.Args[1]
	}
	sum := inst{shape: withCarry, op: asm.ADC, size: asm.SizeOf(in.Type), d: s.defEarly(v), y: s.tied(x), x: imm(0)}
	if y != ir.None {
		sum.x = s.source(y)
	}
	if in.Op == ir.Sub {
		sum.op = asm.SBB
	}
	s.add(sum)
	return true
}

// setCarry sets the flag to whether one value is below another. If the first is a sum of
// the second, and can wait until now, adding sets it.
func (s *selector) setCarry(insts []ir.Value, below, above, cmp ir.Value) {
	sum, info := s.F.Inst(below), &s.Info[below]
	at := slices.Index(recent(insts), below)
	needsSum := func(v ir.Value) bool {
		in := s.F.Inst(v)
		return v != cmp && (slices.Contains(in.Operands(), below) || in.Op.Is(ir.Calls))
	}
	isSum := sum.Op == ir.Add && (sum.Args[0] == above || sum.Args[1] == above)
	if !isSum || at < 0 || info.IsMade || slices.ContainsFunc(recent(insts)[at+1:], needsSum) ||
		slices.Contains(s.F.Inst(insts[len(insts)-1]).Operands(), below) {
		s.add(inst{shape: compare, op: asm.CMP, size: s.sizeOf(below), x: s.reg(below), y: s.source(above)})
		return
	}
	s.commute(below, asm.ADD, s.sizeOf(below), sum.Args[0], sum.Args[1])
	s.insts[len(s.insts)-1].more, info.IsMade = true, true
}
