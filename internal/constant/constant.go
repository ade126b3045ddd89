// Package constant does at compile time the arithmetic that programs do at run
// time, with the same result to the last bit.
//
// A number is a uint64 and a Format. An integer is extended to 64 bits as its
// signedness says; a float is its IEEE bits.
package constant

import (
	"cmp"
	"math"
	"math/bits"

	"ww/internal/syntax"
)

// Class is how a number's bits are read.
type Class uint8

const (
	Unsigned Class = iota
	Signed
	Float
)

// A Format is a machine type of number.
type Format struct {
	Class Class
	Bits  uint8
}

// Wrap returns the integer with x's low bits.
func (f Format) Wrap(x uint64) uint64 {
	if spare := 64 - f.Bits; f.Class == Signed {
		return uint64(int64(x<<spare) >> spare)
	} else {
		return x << spare >> spare
	}
}

// Max returns the largest integer.
func (f Format) Max() uint64 {
	if f.Class == Signed {
		return math.MaxInt64 >> (64 - f.Bits)
	}
	return math.MaxUint64 >> (64 - f.Bits)
}

// Min returns the smallest integer.
func (f Format) Min() uint64 {
	if f.Class == Signed {
		return ^f.Max()
	}
	return 0
}

// IsNegative reports whether the integer x is below zero.
func (f Format) IsNegative(x uint64) bool { return f.Class == Signed && int64(x) < 0 }

// FromMagnitude returns the integer with a sign and a magnitude, and whether it fits.
func (f Format) FromMagnitude(negative bool, magnitude uint64) (x uint64, fits bool) {
	if negative {
		return f.Wrap(-magnitude), magnitude <= -f.Min()
	}
	return f.Wrap(magnitude), magnitude <= f.Max()
}

func (f Format) magnitude(x uint64) (negative bool, magnitude uint64) {
	if f.IsNegative(x) {
		return true, -x
	}
	return false, x
}

// Float64 returns the float x.
func (f Format) Float64(x uint64) float64 {
	if f.Bits == 32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

// FromFloat64 returns the float nearest to v.
func (f Format) FromFloat64(v float64) uint64 {
	if f.Bits == 32 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

// Unary returns -x or ~x, and whether an integer result is exact.
func (f Format) Unary(op syntax.Token, x uint64) (result uint64, exact bool) {
	switch {
	case op == syntax.Tilde:
		return f.Wrap(^x), true
	case f.Class == Float:
		return x ^ 1<<(f.Bits-1), true
	}
	return f.Binary(syntax.Minus, 0, x)
}

// Binary returns x op y, and whether an integer result is exact rather than
// wrapped. An integer divisor is not zero. A shift's count has any format.
func (f Format) Binary(op syntax.Token, x, y uint64) (result uint64, exact bool) {
	if f.Class == Float {
		// Rounding twice is harmless here: a float64 has more than twice a float32's precision.
		return f.FromFloat64(floatBinary(op, f.Float64(x), f.Float64(y))), true
	}
	xNegative, xSize := f.magnitude(x)
	yNegative, ySize := f.magnitude(y)
	switch op {
	case syntax.Plus:
		result = f.Wrap(x + y)
		return result, f.Less(result, x) == yNegative
	case syntax.Minus:
		result = f.Wrap(x - y)
		return result, f.Less(x, result) == yNegative
	case syntax.Star:
		high, low := bits.Mul64(xSize, ySize)
		result, exact = f.FromMagnitude(xNegative != yNegative, low)
		return result, exact && high == 0
	case syntax.Slash:
		return f.FromMagnitude(xNegative != yNegative, xSize/ySize)
	case syntax.Percent:
		return f.FromMagnitude(xNegative, xSize%ySize)
	case syntax.Amp:
		return x & y, true
	case syntax.Pipe:
		return x | y, true
	case syntax.Caret:
		return x ^ y, true
	}
	count := y & uint64(max(f.Bits, 32)-1)
	if op == syntax.Shl {
		result = f.Wrap(x << count)
		return result, x == 0 || count == y && f.shiftRight(result, count) == x
	}
	return f.shiftRight(x, count), true
}

func (f Format) shiftRight(x, count uint64) uint64 {
	if f.Class == Signed {
		return uint64(int64(x) >> count)
	}
	return x >> count
}

// invalidResult is the NaN that an operation on numbers gives. Processors differ on its sign.
const invalidResult = 0xFFF8 << 48

// floatBinary chooses among NaNs itself, so that a constant is the same on every host and target.
func floatBinary(op syntax.Token, x, y float64) float64 {
	switch result := floatArithmetic(op, x, y); {
	case !math.IsNaN(result):
		return result
	case math.IsNaN(x):
		return x
	case math.IsNaN(y):
		return y
	}
	return math.Float64frombits(invalidResult)
}

func floatArithmetic(op syntax.Token, x, y float64) float64 {
	switch op {
	case syntax.Plus:
		return x + y
	case syntax.Minus:
		return x - y
	case syntax.Star:
		return x * y
	}
	return x / y
}

// Less reports whether x < y.
func (f Format) Less(x, y uint64) bool { return f.Compare(syntax.Lt, x, y) }

// Compare returns the result of a comparison.
func (f Format) Compare(op syntax.Token, x, y uint64) bool {
	switch f.Class {
	case Signed:
		return compare(op, int64(x), int64(y))
	case Float:
		return compare(op, f.Float64(x), f.Float64(y))
	}
	return compare(op, x, y)
}

func compare[T cmp.Ordered](op syntax.Token, x, y T) bool {
	switch op {
	case syntax.Eq:
		return x == y
	case syntax.Ne:
		return x != y
	case syntax.Lt:
		return x < y
	case syntax.Le:
		return x <= y
	case syntax.Gt:
		return x > y
	}
	return x >= y
}

// Convert returns x, of format f, cast to another format.
func (f Format) Convert(x uint64, to Format) uint64 {
	switch {
	case f == to:
		return x
	case f.Class == Float && to.Class == Float:
		return to.FromFloat64(f.Float64(x))
	case f.Class == Float:
		return to.saturate(f.Float64(x))
	case to.Class != Float:
		return to.Wrap(x)
	}
	negative, magnitude := f.magnitude(x)
	v := float64(magnitude)
	if to.Bits == 32 {
		v = float64(float32(magnitude))
	}
	if negative {
		v = -v
	}
	return to.FromFloat64(v)
}

func (f Format) saturate(v float64) uint64 {
	switch {
	case v != v:
		return 0
	case v <= float64(int64(f.Min())):
		return f.Min()
	case v >= float64(f.Max()):
		return f.Max()
	case v < 0:
		return uint64(int64(v))
	}
	return uint64(v)
}
