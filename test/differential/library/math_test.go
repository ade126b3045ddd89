package library

import (
	"fmt"
	"math"
	"strconv"
	"testing"
)

// A function must agree with Go's to within some units in the last place of its
// result, or of floor if that is larger. The bounds hold Go's error as well as
// ours, and a floor marks where Go's is absolute rather than relative.
type function struct {
	name         string
	inGo         func(x, y float64) float64
	units, floor float64
	// Arguments are below 2^reach.
	reach int
}

func unary(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// logarithm scales subnormal arguments, which Go's logarithms get wrong on amd64.
func logarithm(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 {
		if x < 0x1p-1022 {
			return f(x*0x1p64) - f(0x1p64)
		}
		return f(x)
	}
}

func functions() []function {
	const all = 1023
	return []function{
		{"floor", unary(math.Floor), 0, 0, 60},
		{"ceil", unary(math.Ceil), 0, 0, 60},
		{"trunc", unary(math.Trunc), 0, 0, 60},
		{"round", unary(math.Round), 0, 0, 60},
		{"roundeven", unary(math.RoundToEven), 0, 0, 60},
		{"sqrt", unary(math.Sqrt), 0, 0, all},
		{"fmod", math.Mod, 0, 0, all},
		{"cbrt", unary(math.Cbrt), 1, 0, all},
		{"exp", unary(math.Exp), 2, 0, 9},
		{"exp2", unary(math.Exp2), 1, 0, 11},
		{"expm1", unary(math.Expm1), 1, 0, 9},
		{"log", logarithm(math.Log), 1, 0, all},
		{"log2", unary(math.Log2), 2, 1, all},
		{"log10", logarithm(math.Log10), 2, 1, all},
		{"log1p", unary(math.Log1p), 1, 0, all},
		{"pow", math.Pow, 64, 0, 5},
		{"hypot", math.Hypot, 3, 0, all},
		{"sin", unary(math.Sin), 4, 0.5, all},
		{"cos", unary(math.Cos), 4, 0.5, all},
		{"tan", unary(math.Tan), 6, 0.5, 4},
		{"asin", unary(math.Asin), 64, 0, 1},
		{"acos", unary(math.Acos), 64, 1, 1},
		{"atan", unary(math.Atan), 3, 0, 60},
		{"atan2", math.Atan2, 3, 0, 60},
		{"sinh", unary(math.Sinh), 4, 0, 9},
		{"cosh", unary(math.Cosh), 4, 0, 9},
		{"tanh", unary(math.Tanh), 4, 0, 9},
	}
}

func (e *exam) askMath(f function, x, y float64) {
	want := f.inGo(x, y)
	size := max(math.Abs(want), f.floor)
	allowed := f.units * (math.Nextafter(size, math.Inf(1)) - size)
	accepts := func(answer string) bool {
		bits, err := strconv.ParseUint(answer, 10, 64)
		switch got := math.Float64frombits(bits); {
		case err != nil:
			return false
		case math.IsNaN(want):
			return math.IsNaN(got)
		case got == want:
			return bits == math.Float64bits(want)
		default:
			return math.Abs(got-want) <= allowed
		}
	}
	wanted := fmt.Sprintf("%d, for %v and %v", math.Float64bits(want), x, y)
	e.askLoosely(wanted, accepts, "math", f.name, math.Float64bits(x), math.Float64bits(y))
}

func (e *exam) argument(reach int) float64 {
	exponent := reach - e.IntN(2*reach+10)
	if e.IntN(2) == 0 {
		exponent = min(reach, e.IntN(8)-2)
	}
	return math.Ldexp(2*e.Float64()-1, exponent)
}

func TestMath(t *testing.T) {
	examine(t, 2500, func(e *exam, _ int) {
		for _, f := range functions() {
			e.askMath(f, e.argument(f.reach), e.argument(f.reach))
		}
	})
}

func TestMathSpecialValues(t *testing.T) {
	values := []float64{math.NaN()}
	for _, x := range []float64{0, 0.5, 1, 2, 3, 2.5, math.Inf(1)} {
		values = append(values, x, -x)
	}
	examine(t, len(values), func(e *exam, round int) {
		for _, f := range functions() {
			for _, y := range values {
				e.askMath(f, values[round%len(values)], y)
			}
		}
	})
}
