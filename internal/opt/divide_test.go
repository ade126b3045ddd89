package opt

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"ww/internal/ir"
	"ww/internal/ir/interp"
)

func TestDivisionByConstants(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var divisors []uint64
	for i := range uint64(64) {
		divisors = append(divisors, i, 1<<i-1, 1<<i, 1<<i+1, -i, -(1 << i), r.Uint64()>>i, -(r.Uint64() >> i))
	}
	for _, typ := range []ir.Type{ir.I32, ir.I64} {
		for _, d := range divisors {
			if d &= typ.Mask(); d != 0 {
				testDivisor(t, r, typ, d)
			}
		}
	}
}

func testDivisor(t *testing.T, r *rand.Rand, typ ir.Type, d uint64) {
	text := fmt.Sprintf(`func @f(x %[1]s) %[1]s, %[1]s, %[1]s, %[1]s {
		d = const %[1]s %[2]d
		a = udiv x, d
		b = urem x, d
		c = sdiv x, d
		e = srem x, d
		return a, b, c, e
	}`, typ, typ.Signed(d))
	before := interp.New(parse(t, text))
	m, funcs := mustOptimize(t, text, only("divide"))
	for op := ir.SDiv; op <= ir.URem; op++ {
		if find(funcs[0], op) != ir.None {
			t.Fatalf("%s by %d remains", op, d)
		}
	}
	after := interp.New(m, funcs)
	// A reciprocal that is slightly off first fails just below the largest multiples.
	half, magnitude := typ.Mask()>>1, min(d, -d&typ.Mask())
	for _, near := range []uint64{0, d, -d, half, typ.Mask() / d * d, half / magnitude * magnitude, -(half / magnitude * magnitude), r.Uint64()} {
		for _, x := range []uint64{near - 1, near, near + 1} {
			want, _ := before.Call("f", x&typ.Mask())
			if got, err := after.Call("f", x&typ.Mask()); err != nil || [4]uint64(got) != [4]uint64(want) {
				t.Fatalf("%s %#x by %#x: got %#x, %v; want %#x", typ, x, d, got, err, want)
			}
		}
	}
}
