package opt

import (
	"math/rand/v2"
	"testing"

	"ww/internal/ir"
)

// Every pair of spans of 3-bit numbers, and every pair of their members.
func TestSpansOfSmallNumbers(t *testing.T) {
	const mask = 7
	holds := func(cond ir.Cond, x, y uint64) bool { return cond.Holds(ir.I64, x<<61, y<<61) }
	for i := range uint64(1 << 18) {
		s, u := span{i & mask, i >> 3 & mask, mask}, span{i >> 6 & mask, i >> 9 & mask, mask}
		x, y := i>>12&mask, i>>15&mask
		if !s.has(x) || !u.has(y) {
			continue
		}
		right := s.union(u).has(x) && s.union(u).has(y) && (x != y || s.intersect(u).has(x)) &&
			s.add(u).has(x+y) && s.negate().has(-x) && s.multiply(u).has(x*y)
		for cond := ir.Eq; cond <= ir.UGe; cond++ {
			if holds(cond, x, y) {
				right = right && u.admits(cond).has(x)
			} else {
				right = right && !s.always(cond, u)
			}
		}
		if !right {
			t.Fatalf("wrong for %d in %+v and %d in %+v", x, s, y, u)
		}
	}
}

func TestSpansHoldEveryResult(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	member := func(typ ir.Type) (span, uint64) {
		s := span{edgeValue(r) & typ.Mask(), oneOf(r, 0, edgeValue(r)) & typ.Mask(), typ.Mask()}
		return s, (s.low + oneOf(r, 0, s.size, s.size&r.Uint64())) & s.mask
	}
	for range 200000 {
		in := ir.Inst{Op: ir.Add + ir.Op(r.IntN(int(ir.ByteSwap-ir.Add)+1)), Type: oneOf(r, ir.I32, ir.I64)}
		from := in.Type
		if r.IntN(4) == 0 {
			in, from = ir.Inst{Op: ir.SExt8 + ir.Op(r.IntN(int(ir.Trunc-ir.SExt8)+1)), Type: ir.I32}, ir.I32
			if in.Op == ir.Trunc {
				from = ir.I64
			} else if in.Op >= ir.SExt32 {
				in.Type = ir.I64
			}
		}
		s, x := member(from)
		u, y := member(from)
		if result, ok := ir.Evaluate(&in, from, x, y); ok && !apply(in.Op, in.Type, s, u).has(result) {
			t.Fatalf("%s of %#x in %#x and %#x in %#x is outside %#x", in.Op, x, s, y, u, apply(in.Op, in.Type, s, u))
		}
	}
}
