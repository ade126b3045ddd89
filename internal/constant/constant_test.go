package constant

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"ww/internal/syntax"
)

func drawFormat(t *rapid.T) Format {
	return Format{rapid.SampledFrom([]Class{Unsigned, Signed}).Draw(t, "class"), rapid.SampledFrom([]uint8{8, 16, 32, 64}).Draw(t, "bits")}
}

func drawInteger(t *rapid.T, f Format) uint64 {
	edges := rapid.SampledFrom([]uint64{0, 1, math.MaxUint64, f.Min(), f.Max()})
	return f.Wrap(rapid.OneOf(edges, rapid.Uint64()).Draw(t, "x"))
}

func exactly(f Format, x uint64) *big.Int {
	if f.Class == Signed {
		return big.NewInt(int64(x))
	}
	return new(big.Int).SetUint64(x)
}

func TestArithmeticAgreesWithUnboundedIntegers(t *testing.T) {
	exact := map[syntax.Token]func(z, x, y *big.Int) *big.Int{
		syntax.Plus: (*big.Int).Add, syntax.Minus: (*big.Int).Sub, syntax.Star: (*big.Int).Mul,
		syntax.Slash: (*big.Int).Quo, syntax.Percent: (*big.Int).Rem,
		syntax.Amp: (*big.Int).And, syntax.Pipe: (*big.Int).Or, syntax.Caret: (*big.Int).Xor,
	}
	rapid.Check(t, func(t *rapid.T) {
		f := drawFormat(t)
		x, y := drawInteger(t, f), drawInteger(t, f)
		for op, compute := range exact {
			if y == 0 && (op == syntax.Slash || op == syntax.Percent) {
				continue
			}
			want := compute(new(big.Int), exactly(f, x), exactly(f, y))
			wrapped := f.Wrap(new(big.Int).And(want, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
			if got, fits := f.Binary(op, x, y); got != wrapped || fits != (exactly(f, got).Cmp(want) == 0) {
				t.Fatalf("%#x %s %#x: got %#x, exact %t; the true result is %s", x, op, y, got, fits, want)
			}
		}
	})
}

func TestShiftCountsAreMasked(t *testing.T) {
	for _, c := range []struct {
		f              Format
		op             syntax.Token
		x, count, want uint64
	}{
		{Format{Unsigned, 32}, syntax.Shl, 1, 33, 2},
		{Format{Unsigned, 64}, syntax.Shl, 1, 33, 1 << 33},
		{Format{Unsigned, 8}, syntax.Shl, 1, 8, 0},
		{Format{Unsigned, 8}, syntax.Shr, 128, 32, 128},
		{Format{Signed, 8}, syntax.Shr, math.MaxUint64 - 127, 9, math.MaxUint64},
	} {
		if got, _ := c.f.Binary(c.op, c.x, c.count); got != c.want {
			t.Errorf("%+v: got %#x", c, got)
		}
	}
}

func TestConversions(t *testing.T) {
	f32, f64, bits := Format{Float, 32}, Format{Float, 64}, math.Float64bits
	for _, c := range []struct {
		from, to Format
		x, want  uint64
	}{
		{f64, Format{Unsigned, 32}, bits(3e9), 3_000_000_000},
		{f64, Format{Unsigned, 8}, bits(-1), 0},
		{f64, Format{Signed, 8}, bits(300), 127},
		{f64, Format{Signed, 64}, bits(math.Inf(-1)), 1 << 63},
		{f64, Format{Unsigned, 64}, bits(1 << 64), math.MaxUint64},
		{f64, Format{Signed, 32}, bits(math.NaN()), 0},
		{Format{Signed, 8}, Format{Unsigned, 16}, math.MaxUint64, 0xffff},
		// By way of an f64, this would be rounded twice, and down.
		{Format{Unsigned, 64}, f32, 1<<63 + 1<<39 + 1, uint64(math.Float32bits(1<<63 + 1<<40))},
	} {
		if got := c.from.Convert(c.x, c.to); got != c.want {
			t.Errorf("%+v: got %#x", c, got)
		}
	}
}
