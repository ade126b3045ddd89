package gen

import (
	"cmp"
	"math"
)

// A format is how a type holds numbers.
type format struct {
	width    int
	isSigned bool
	isFloat  bool
}

func (f format) wrap(bits uint64) value {
	unused := 64 - f.width
	if f.isSigned {
		return number(uint64(int64(bits) << unused >> unused))
	}
	return number(bits << unused >> unused)
}

func (f format) round(x float64) value {
	if f.width == 32 {
		x = float64(float32(x))
	}
	return number(math.Float64bits(x))
}

// limits returns the least and the greatest integer.
func (f format) limits() (low, high value) {
	if f.isSigned {
		return f.wrap(1 << (f.width - 1)), number(1<<(f.width-1) - 1)
	}
	return number(0), f.wrap(math.MaxUint64)
}

func (f format) convert(v value, to format) value {
	switch {
	case f.isFloat && to.isFloat:
		return to.round(v.float())
	case f.isFloat:
		return to.saturate(v.float())
	case !to.isFloat:
		return to.wrap(v.bits)
	case f.isSigned:
		return nearest(int64(v.bits), to)
	}
	return nearest(v.bits, to)
}

// nearest rounds once, where going by way of a float64 would round twice.
func nearest[T int64 | uint64](n T, to format) value {
	if to.width == 32 {
		return to.round(float64(float32(n)))
	}
	return to.round(float64(n))
}

func (f format) saturate(x float64) value {
	low, high := f.limits()
	asFloat := func(v value) float64 { return f.convert(v, format{64, true, true}).float() }
	switch {
	case math.IsNaN(x):
		return number(0)
	case x <= asFloat(low):
		return low
	case x >= asFloat(high):
		return high
	case f.isSigned:
		return number(uint64(int64(x)))
	}
	return number(uint64(x))
}

func (f format) binary(op string, a, b value) value {
	switch {
	case f.isFloat:
		return f.round(arithmetic(op, a.float(), b.float()))
	case op == "/" || op == "%":
		abortUnless(b.bits != 0)
	}
	if f.isSigned {
		return f.wrap(uint64(integerArithmetic(op, int64(a.bits), int64(b.bits), f.width)))
	}
	return f.wrap(integerArithmetic(op, a.bits, b.bits, f.width))
}

func arithmetic[T int64 | uint64 | float64](op string, x, y T) T {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	}
	return x / y
}

func integerArithmetic[T int64 | uint64](op string, x, y T, width int) T {
	count := uint64(y) % uint64(max(width, 32))
	switch op {
	case "%":
		return x % y
	case "&":
		return x & y
	case "|":
		return x | y
	case "^", "^^":
		return x ^ y
	case "<<":
		return x << count
	case ">>":
		return x >> count
	}
	return arithmetic(op, x, y)
}

func (f format) compare(op string, a, b value) bool {
	switch {
	case f.isFloat:
		return ordered(op, a.float(), b.float())
	case f.isSigned:
		return ordered(op, int64(a.bits), int64(b.bits))
	}
	return ordered(op, a.bits, b.bits)
}

func ordered[T cmp.Ordered](op string, x, y T) bool {
	switch op {
	case "<":
		return x < y
	case "<=":
		return x <= y
	case ">":
		return x > y
	}
	return x >= y
}

// integerBits favours the numbers at which encodings and identities change.
func (g *generator) integerBits() uint64 {
	n := pick(g,
		g.Uint64(), g.Uint64()>>g.IntN(64), 1<<g.IntN(64)-g.Uint64N(2),
		1<<pick(g, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63)+g.Uint64N(3)-1,
		g.Uint64N(3), g.Uint64N(13), g.Uint64N(13), g.Uint64N(200))
	if g.oneIn(5) {
		return -n
	}
	return n
}
