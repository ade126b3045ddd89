package vector

import (
	"math"

	"ww/internal/ir"
)

// This file translates conversions between words, singles and doubles.

const word, double = 4, 8

func (v *Vectorizer) convert(r request, in *ir.Inst) ir.Value {
	x := in.Args[0]
	from := v.F.TypeOf(x)
	switch {
	case in.Op == ir.IToF && !v.fits(x, word, true):
		if in.Type == ir.F64 {
			return v.longsToDoubles(v.lanes(x, double, r.part))
		}
	case in.Op == ir.IToF && in.Type == ir.F32:
		return v.make(ir.WordsToFloats, ir.F32x4, v.lanes(x, word, r.part), ir.None)
	case in.Op == ir.IToF:
		return v.make(ir.WordsToDoubles, ir.F64x2, v.twoWords(x, r.part), ir.None)
	case in.Op == ir.FExt:
		return v.make(ir.FloatsToDoubles, ir.F64x2, v.twoWords(x, r.part), ir.None)
	case in.Op == ir.Saturate && from == ir.F32:
		return v.saturateFloats(v.lanes(x, word, r.part))
	default:
		return v.integers(ir.ZipLow, double, v.fromDoubles(in.Op, x, 2*r.part), v.fromDoubles(in.Op, x, 2*r.part+1))
	}
	v.failed = true
	return ir.None
}

// longsToDoubles puts each half of an integer in the low bits of a power of two, where it
// counts exactly, and takes the powers away again. Only the last addition rounds.
func (v *Vectorizer) longsToDoubles(x ir.Value) ir.Value {
	const lowPower, highPower, bias = 1 << 52, 1 << 84, 1 << 63
	float := func(f float64) ir.Value { return v.constant(double, math.Float64bits(f)) }
	low := v.integers(ir.Or, double, v.integers(ir.And, double, x, v.constant(double, math.MaxUint32)), float(lowPower))
	high := v.integers(ir.Xor, double, v.shift(ir.UShr, double, x, 8*word), float(highPower+bias))
	return v.make(ir.FAdd, ir.F64x2, v.make(ir.FSub, ir.F64x2, high, float(highPower+bias+lowPower)), low)
}

// twoWords returns a vector that starts with the lanes of x that go with a part in doubles.
func (v *Vectorizer) twoWords(x ir.Value, part int) ir.Value {
	words := v.lanes(x, word, part/2)
	if part%2 == 0 {
		return words
	}
	return v.integers(ir.ZipHigh, double, words, words)
}

// withoutNaNs puts zero in their place.
func (v *Vectorizer) withoutNaNs(t ir.Type, x ir.Value) ir.Value {
	return v.make(ir.And, t, x, v.make(ir.LanesEq, t, x, x))
}

func (v *Vectorizer) saturateFloats(x ir.Value) ir.Value {
	if v.has(ir.SaturateFloats, word) {
		return v.integers(ir.SaturateFloats, word, x, ir.None)
	}
	// What stands for too large a number, the least word, must become the greatest.
	limit := v.constant(word, uint64(math.Float32bits(1<<31)))
	words := v.integers(ir.FloatsToWords, word, v.withoutNaNs(ir.F32x4, x), ir.None)
	return v.integers(ir.Xor, word, words, v.make(ir.LanesLe, ir.F32x4, limit, x))
}

func (v *Vectorizer) fromDoubles(op ir.Op, x ir.Value, part int) ir.Value {
	doubles := v.lanes(x, double, part)
	if op == ir.FTrunc {
		return v.make(ir.DoublesToFloats, ir.F32x4, doubles, ir.None)
	}
	if v.has(ir.SaturateDoubles, word) {
		return v.integers(ir.SaturateDoubles, word, doubles, ir.None)
	}
	limit := v.constant(double, math.Float64bits(math.MaxInt32))
	return v.integers(ir.DoublesToWords, word, v.make(ir.Min, ir.F64x2, v.withoutNaNs(ir.F64x2, doubles), limit), ir.None)
}
