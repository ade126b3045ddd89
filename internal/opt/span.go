package opt

import (
	"math/bits"

	"ww/internal/ir"
)

// A span is a set of integers: low and the size that follow it, counting round
// from the largest back to zero. One form thus serves for signed ranges, for
// unsigned ones, and for "anything but this".
type span struct {
	low, size uint64
	mask      uint64 // of the type
}

func anything(t ir.Type) span { return span{0, t.Mask(), t.Mask()} }

func (s span) isFull() bool    { return s.size == s.mask }
func (s span) signBit() uint64 { return s.mask>>1 + 1 }

// between returns the span, of the type of s, from low round to high.
func (s span) between(low, high uint64) span {
	return span{low & s.mask, (high - low) & s.mask, s.mask}
}

// bias returns what to add to values so that cond orders them as unsigned numbers.
func (s span) bias(cond ir.Cond) uint64 {
	if cond >= ir.Lt && cond <= ir.Ge {
		return s.signBit()
	}
	return 0
}

// bounds returns the least and greatest member, after adding bias to each.
func (s span) bounds(bias uint64) (low, high uint64) {
	if low = (s.low + bias) & s.mask; s.size > s.mask-low {
		return 0, s.mask
	}
	return low, low + s.size
}

func (s span) min() uint64 { low, _ := s.bounds(0); return low }
func (s span) max() uint64 { _, high := s.bounds(0); return high }

func (s span) signed() (low, high int64) {
	a, b := s.bounds(s.signBit())
	return int64(a - s.signBit()), int64(b - s.signBit())
}

func (s span) isNatural() bool { return s.max() < s.signBit() }

func (s span) has(x uint64) bool { return (x-s.low)&s.mask <= s.size }

// touches reports whether t starts in s or just after it.
func (s span) touches(t span) bool { return s.has(t.low) || s.has(t.low-1) }

func (s span) disjoint(t span) bool { return !s.has(t.low) && !t.has(s.low) }

// intersect returns a span that holds every member of both.
func (s span) intersect(t span) span {
	if t.size < s.size {
		s, t = t, s
	}
	// Counting from the start of s, the smaller:
	start := (t.low - s.low) & s.mask
	wraps := t.size > s.mask-start
	switch {
	case wraps && start > s.size:
		s.size = min(s.size, (start+t.size)&s.mask)
	case !wraps && start <= s.size:
		s.low, s.size = t.low, s.size-start
	}
	return s
}

// union returns a span that holds every member of either.
func (s span) union(t span) span {
	if s, t = s.stretch(t), t.stretch(s); t.size < s.size {
		return t
	}
	return s
}

// stretch lengthens s to hold t.
func (s span) stretch(t span) span {
	start := (t.low - s.low) & s.mask
	s.size = max(s.size, start+min(t.size, s.mask-start))
	return s
}

func (s span) add(t span) span {
	return span{(s.low + t.low) & s.mask, s.size + min(t.size, s.mask-s.size), s.mask}
}

func (s span) negate() span { return span{-(s.low + s.size) & s.mask, s.size, s.mask} }

// multiply handles a constant factor, and factors whose product cannot wrap.
func (s span) multiply(t span) span {
	if t.size == 0 {
		if over, size := bits.Mul64(s.size, t.low); over == 0 && size <= s.mask {
			return span{s.low * t.low & s.mask, size, s.mask}
		}
	} else if over, high := bits.Mul64(s.max(), t.max()); over == 0 && high <= s.mask {
		return s.between(s.min()*t.min(), high)
	}
	return s.between(0, s.mask)
}

// admits returns the values that compare as cond says to some member of s.
func (s span) admits(cond ir.Cond) span {
	bias := s.bias(cond)
	low, high := s.bounds(bias)
	switch cond {
	case ir.Eq:
		return s
	case ir.Ne:
		if s.size == 0 {
			return s.between(s.low+1, s.low-1)
		}
		return s.between(0, s.mask)
	case ir.Lt, ir.ULt:
		low, high = 0, high-1
	case ir.Le, ir.ULe:
		low = 0
	case ir.Gt, ir.UGt:
		low, high = low+1, s.mask
	default:
		high = s.mask
	}
	return s.between(low-bias, high-bias)
}

// always reports whether every member of s compares as cond says to every member of t.
func (s span) always(cond ir.Cond, t span) bool {
	sLow, sHigh := s.bounds(s.bias(cond))
	tLow, tHigh := t.bounds(s.bias(cond))
	switch cond {
	case ir.Eq:
		return s.size == 0 && s == t
	case ir.Ne:
		return s.disjoint(t)
	case ir.Lt, ir.ULt:
		return sHigh < tLow
	case ir.Le, ir.ULe:
		return sHigh <= tLow
	case ir.Gt, ir.UGt:
		return sLow > tHigh
	}
	return sLow >= tHigh
}

// extend returns the results of extending the low bits of each member of s,
// those of mask, to the type of all.
func (s span) extend(mask uint64, signed bool, all span) span {
	narrow := span{s.low & mask, min(s.size, mask), mask}
	if signed {
		low, high := narrow.signed()
		return all.between(uint64(low), uint64(high))
	}
	return all.between(narrow.bounds(0))
}

// apply returns the results of an operation with one or two integer operands.
func apply(op ir.Op, t ir.Type, x, y span) span {
	all := anything(t)
	count := y.low & (t.Bits() - 1)
	switch op {
	case ir.Add:
		return x.add(y)
	case ir.Sub:
		return x.add(y.negate())
	case ir.Neg:
		return x.negate()
	case ir.Mul:
		return x.multiply(y)
	case ir.UDiv:
		return all.between(x.min()/max(y.max(), 1), x.max()/max(y.min(), 1))
	case ir.URem:
		return all.between(0, min(x.max(), y.max()-1))
	case ir.SRem:
		if y.isNatural() && y.max() > 0 {
			return all.between(1-y.max(), y.max()-1)
		}
	case ir.And:
		return all.between(0, min(x.max(), y.max()))
	case ir.Or:
		return all.between(max(x.min(), y.min()), 1<<bits.Len64(x.max()|y.max())-1)
	case ir.Xor:
		return all.between(0, 1<<bits.Len64(x.max()|y.max())-1)
	case ir.Shl:
		if y.size == 0 {
			return x.multiply(all.between(1<<count, 1<<count))
		}
	case ir.UShr:
		if y.size == 0 {
			return all.between(x.min()>>count, x.max()>>count)
		}
		return all.between(0, x.max())
	case ir.SShr:
		if low, high := x.signed(); y.size == 0 {
			return all.between(uint64(low>>count), uint64(high>>count))
		}
	case ir.LeadingZeros, ir.TrailingZeros:
		return all.between(0, t.Bits())
	case ir.SExt8, ir.ZExt8:
		return x.extend(1<<8-1, op == ir.SExt8, all)
	case ir.SExt16, ir.ZExt16:
		return x.extend(1<<16-1, op == ir.SExt16, all)
	case ir.SExt32, ir.ZExt32:
		return x.extend(x.mask, op == ir.SExt32, all)
	case ir.Trunc:
		return span{x.low & all.mask, min(x.size, all.mask), all.mask}
	}
	return all
}
