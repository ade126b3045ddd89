package opt

import (
	"math/bits"
	"slices"

	"ww/internal/ir"
)

// This file replaces division by a constant d with multiplication (Granlund and
// Montgomery, "Division by Invariant Integers using Multiplication", 1994).
//
// Let m be 2^k/d rounded up, so that m*d = 2^k + e with 0 < e < d. Then
//
//	x*m / 2^k = x/d + x*e / (d * 2^k)
//
// and the last term is below 1/d, too little to reach the next whole number,
// whenever x*e < 2^k. With s = floor(log2 d) and x of n bits, k = n+s+1 always
// suffices, but then m has n+1 bits; k = n+s does if e is at most 2^s.

// A quotient is one that the block in hand has already computed.
type quotient struct {
	signed       bool
	x, by, value ir.Value
}

func (o *optimizer) expandDivisions() {
	isByConstant := func(v ir.Value) bool { return isDivision(o.f.Insts[v].Op) && o.runsAnywhere(o.f.Inst(v)) }
	for _, id := range o.body() {
		b := o.f.Block(id)
		if !slices.ContainsFunc(b.Insts, isByConstant) {
			continue
		}
		var last quotient // x/d and x%d tend to come together
		for _, v := range b.Insts {
			if !isByConstant(v) {
				o.out = append(o.out, v)
				continue
			}
			in := o.f.Insts[v]
			o.pos = o.f.Pos[v]
			q := quotient{in.Op == ir.SDiv || in.Op == ir.SRem, in.Args[0], in.Args[1], last.value}
			if q != last {
				q.value = o.divide(q)
			}
			last = q
			result := q.value
			if in.Op == ir.SRem || in.Op == ir.URem {
				result = o.fold.Binary(ir.Sub, q.x, o.fold.Binary(ir.Mul, q.value, q.by))
			}
			o.subst.Replace(v, result)
		}
		o.refill(id)
		o.chances |= toClean
	}
	o.subst.Apply(o.f, o.cfg.Order)
}

func (o *optimizer) divide(q quotient) ir.Value {
	by := *o.f.Inst(q.by)
	switch {
	case !q.signed:
		return o.divideUnsigned(q.x, by.Bits())
	case by.Int() < 0:
		return o.fold.Unary(ir.Neg, by.Type, o.divideSigned(q.x, uint64(-by.Int())))
	}
	return o.divideSigned(q.x, by.Bits())
}

// reciprocal returns the low 64 bits of m, and e, for a d that is no power of two.
func reciprocal(d uint64, k int) (m, e uint64) {
	high, low := uint64(0), uint64(1)<<k
	if k >= 64 {
		high = bits.Rem64(uint64(k/128), 1<<(k-64), d)
	}
	m, remainder := bits.Div64(high, low, d)
	return m + 1, d - remainder
}

func (o *optimizer) divideUnsigned(x ir.Value, d uint64) ir.Value {
	fo, s := &o.fold, bits.Len64(d)-1
	if d&(d-1) == 0 {
		return fo.WithConst(ir.UShr, x, uint64(s))
	}
	if o.f.TypeOf(x) == ir.I32 {
		wide := fo.Resize(x, ir.I64)
		if m, e := reciprocal(d, 32+s); e <= 1<<s {
			return fo.Resize(fo.WithConst(ir.UShr, fo.WithConst(ir.Mul, wide, m), uint64(32+s)), ir.I32)
		}
		m, _ := reciprocal(d, 64)
		return fo.Resize(fo.WithConst(ir.UMulHigh, wide, m), ir.I32)
	}
	if m, e := reciprocal(d, 64+s); e <= 1<<s {
		return fo.WithConst(ir.UShr, fo.WithConst(ir.UMulHigh, x, m), uint64(s))
	}
	// Dividing out the twos first leaves x a bit to spare.
	if twos := bits.TrailingZeros64(d); twos > 0 {
		m, _ := reciprocal(d>>twos, 64+s-twos)
		return fo.WithConst(ir.UShr, fo.WithConst(ir.UMulHigh, fo.WithConst(ir.UShr, x, uint64(twos)), m), uint64(s-twos))
	}
	// The top bit of m adds x to the high half. Averaging keeps that from overflowing.
	m, _ := reciprocal(d, 65+s)
	high := fo.WithConst(ir.UMulHigh, x, m)
	average := fo.Binary(ir.Add, fo.WithConst(ir.UShr, fo.Binary(ir.Sub, x, high), 1), high)
	return fo.WithConst(ir.UShr, average, uint64(s))
}

// divideSigned divides by a positive d. The magnitude of x has one bit fewer,
// and shifting rounds down, so a negative x needs a correction.
func (o *optimizer) divideSigned(x ir.Value, d uint64) ir.Value {
	fo, s, width := &o.fold, bits.Len64(d)-1, o.f.TypeOf(x).Bits()
	switch d {
	case 1:
		return x
	case 2:
		return fo.WithConst(ir.SShr, fo.Binary(ir.Add, x, fo.WithConst(ir.UShr, x, width-1)), 1)
	}
	sign := fo.WithConst(ir.SShr, x, width-1)
	if d&(d-1) == 0 {
		return fo.WithConst(ir.SShr, fo.Binary(ir.Add, x, fo.WithConst(ir.UShr, sign, width-uint64(s))), uint64(s))
	}
	var floor ir.Value
	if width == 32 {
		m, _ := reciprocal(d, 32+s)
		floor = fo.Resize(fo.WithConst(ir.SShr, fo.WithConst(ir.Mul, fo.Unary(ir.SExt32, ir.I64, x), m), uint64(32+s)), ir.I32)
	} else if m, e := reciprocal(d, 63+s); e < 1<<s {
		floor = fo.WithConst(ir.SShr, fo.WithConst(ir.SMulHigh, x, m), uint64(s-1))
	} else {
		// This m has its top bit set, and as a signed factor is 2^64 too small.
		m, _ := reciprocal(d, 64+s)
		floor = fo.WithConst(ir.SShr, fo.Binary(ir.Add, fo.WithConst(ir.SMulHigh, x, m), x), uint64(s))
	}
	return fo.Binary(ir.Sub, floor, sign)
}
