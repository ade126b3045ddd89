package arch_test

import (
	"fmt"
	"strings"
	"testing"

	"ww/internal/ir"
)

// The tests here cover what random modules seldom hold. Each is the body of a
// function, in IR text with semicolons for line ends.

// edges are the numbers at which encodings and identities change.
var edges = []int64{0, 1, 2, 3, 7, 31, 32, 63, 64, 127, 128, 255, 256, -1, -2, -128, 1<<31 - 1, 1 << 31, -1 << 31, 1 << 32, 1<<40 + 5, -1 << 63}

func parse(t *testing.T, text string) func() (*ir.Module, []*ir.Func) {
	return func() (*ir.Module, []*ir.Func) {
		m, funcs, err := ir.Parse(strings.ReplaceAll(text, ";", "\n"))
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		return m, funcs
	}
}

// onEdges returns a module that hashes what body leaves in r and in the 32 bytes
// at p, for each pair of edges a and b of type typ. Those bytes start as a, b, a, b.
func onEdges(typ, body string) string {
	var table strings.Builder
	for _, n := range edges {
		for i := range 8 {
			fmt.Fprintf(&table, `\x%02x`, byte(n>>(8*i)))
		}
	}
	narrow, widen := "a = add x, 0; b = add y, 0", "wide = add r, 0"
	if typ == "i32" {
		narrow, widen = "a = trunc x; b = trunc y", "wide = zext32 r"
	}
	return fmt.Sprintf(`local constant @edges align 8 bytes "%[1]s"
		func @f(x i64, y i64, p i64) i64 {; %[2]s; %[3]s; %[4]s; return wide; }
		func @main() i64 {
			slot cell 32 align 8
			p = slotaddr cell; table = symaddr @edges
			jump loop(0, 0)
		loop(n i64, h i64):
			i = udiv n, %[5]d; i8 = shl i, 3; xp = add table, i8; x = load i64 xp
			j = urem n, %[5]d; j8 = shl j, 3; yp = add table, j8; y = load i64 yp
			store p, x; store p+8, y; store p+16, x; store p+24, y
			r = call @f(x, y, p)
			m0 = load i64 p; m1 = load i64 p+8; m2 = load i64 p+16; m3 = load i64 p+24
			h0 = add h, r; h1 = mul h0, 1000003; h2 = add h1, m0; h3 = rotl h2, 7; h4 = add h3, m1
			h5 = mul h4, 31; h6 = add h5, m2; h7 = rotl h6, 9; h8 = add h7, m3
			next = add n, 1; more = cmp lt next, %[6]d
			branch more, loop(next, h8), done
		done:
			return h8
		}`, table.String(), narrow, strings.ReplaceAll(body, "T", typ), widen, len(edges), len(edges)*len(edges))
}

func TestIdioms(t *testing.T) {
	const choose = "; r = select c, a, b"
	dir := t.TempDir()
	for _, body := range []string{
		"m = shl 1:T, b; k = and a, m; c = cmp ne k, 0" + choose,
		"m = shl 1:T, b; k = and m, a; c = cmp eq k, 0" + choose,
		"m = ushr a, b; k = and m, 1; c = cmp eq k, 0" + choose,
		"k = and a, 0x80000000; c = cmp ne k, 0" + choose,
		"v = load T p+8; k = and v, 128; c = cmp ne k, 0" + choose,
		"v = load u8 p; c = cmp lt v, 128" + choose,
		"v = load u8 p; c = cmp gt v, -1" + choose,
		"v = load s8 p; c = cmp ult v, -2" + choose,
		"v = load s8 p; k = and v, 256; c = cmp eq k, 0" + choose,
		"n = and b, 63; m = shl 1:T, n; r = or a, m",
		"n = and b, 31; m = shl 1:T, n; r = xor m, a",
		"m = shl 1:T, b; k = not m; r = and a, k",
		"d = or b, 1; q = sdiv a, d; m = srem a, d; k = mul q, 77; r = add k, m",
		"d = or b, 1; m = urem a, d; q = udiv a, d; k = mul q, 77; r = add k, m",
		"d = or b, 1; q = sdiv a, d; m = srem a, d; n = srem a, d; k = mul q, n; r = add k, m",
		"i = add b, 3; k = shl i, 2; r = add a, k",
		"i = add b, 0x7fffffff; k = shl i, 3; r = add a, k",
		"k = shl a, 3; r = add k, -5",
		"k = add a, b; r = add k, 9",
		"jump loop(a, 0); loop(h T, i T):; k = mul h, 31; m = mul k, 17; n = mul m, 0x7fffffff; r = add n, b; j = add i, 1; c = cmp lt j, 3; branch c, loop(r, j), done; done:",
		"k = mul a, 40; m = mul b, 9; r = sub k, m",
		"c = cmp lt a, b; u = select c, a, b; v = select c, 0:T, a; w = select c, u, 5; k = sub u, v; r = xor k, w",
		"i = and y, 1; j = add i, 1; k = shl j, 3; q = add p, k; v = load T q; s = sub v, a; store q, s; r = add a, b",
		"v = load T p; store p, b; s = add v, a; store p, s; r = add a, b",
		"v = load u8 p+1; s = add v, 200; z = zext8 s; store u8 p+1, z; r = add a, b",
		"v = load T p; copy p, p, 32; zero p, 3; r = add a, v",
		"k = ushr a, 5; r = and k, 0x3ff",
		"k = sshr a, 28; r = and k, 0xff",
		"k = and a, 0xffff; r = shl k, 20",
		"k = rotl a, 7; m = not k; r = xor b, m",
		"k = rotr a, 9; m = and k, b; c = cmp eq m, 0" + choose,
		"k = mul a, b; r = sub a, k",
		"c = cmp ult a, b; d = cmp ge b, 7; e = and c, d; r = select e, a, b",
		"c = cmp gt a, 0; d = cmp ule b, a; e = or c, d; branch e, one, out(b); one:; k = not a; jump out(k); out(r T):",
		"c = cmp le a, b; k = add a, 1; m = neg b; u = select c, b, k; v = select c, m, a; w = select c, -1, a; n = xor u, v; r = sub n, w",
		"k = and a, 64; c = cmp eq k, 0; branch c, one, out(b); one:; m = not a; jump out(m); out(r T):",
		"c = cmp lt a, 0; branch c, one, out(b); one:; m = not a; jump out(m); out(r T):",
		"u = load T p+8; v = load T p+16; store p+24, u; store p+16, v; r = sub u, v",
		"n = load i32 p+4; k = sext32 n; m = shl k, 3; w = add x, m; store p, w; r = add a, b",
		"n = trunc y; k = zext32 n; m = shl k, 9; w = sub x, m; store p, w; r = add a, b",
		"d = or b, 1; m = urem a, d; store p, m; q = udiv a, d; n = udiv a, d; r = add q, n",
	} {
		for _, typ := range []string{"i32", "i64"} {
			agree(t, dir, typ+": "+body, parse(t, onEdges(typ, body)))
		}
	}
}

// The edges, taken as floats, include both zeros and NaNs.
func TestFloatExtremes(t *testing.T) {
	dir := t.TempDir()
	for _, cond := range []string{"lt", "le", "gt", "ge"} {
		for _, order := range []string{"u, v", "v, u"} {
			for integer, float := range map[string]string{"i32": "f32", "i64": "f64"} {
				body := fmt.Sprintf("u = bitcast %[1]s a; v = bitcast %[1]s b; c = cmp %[2]s u, v; m = select c, %[3]s; r = bitcast T m", float, cond, order)
				agree(t, dir, body, parse(t, onEdges(integer, body)))
			}
		}
	}
}

// Blocks with nothing in them are left out, whichever way they lead.
func TestEmptyBlocks(t *testing.T) {
	dir := t.TempDir()
	for _, body := range []string{
		"c = cmp eq p, 0; branch c, spin, done; spin:; jump again; again:; jump spin; done:; r = add a, b",
		`jump outer; outer:; jump inner; inner:; v = load T p; n = ushr v, 3; store p, n; c = cmp ne n, 0; branch c, again, done
			again:; k = and n, 1; d = cmp eq k, 0; branch d, one, two; one:; jump three; three:; jump inner; two:; jump outer; done:; r = add a, b`,
	} {
		agree(t, dir, body, parse(t, onEdges("i64", body)))
	}
}

func TestSwitches(t *testing.T) {
	dir := t.TempDir()
	for _, test := range []struct{ typ, cases string }{
		{"i32", "1: out(1), 2: out(2), 3: out(3), 5: out(4), 7: out(5), 8: out(6)"},
		{"i32", "0: out(1), 1: out(1), 2: out(1), 0x7fffffff: out(2), 0x80000000: out(2), 0xfffffffe: out(b), 0xffffffff: out(b)"},
		{"i32", "0xfffffffa: out(1), 0xfffffffb: out(2), 0xfffffffc: out(3), 0xfffffffe: out(4), 0xffffffff: out(5)"},
		{"i32", "0: out(1), 2: out(1), 3: out(1), 31: out(1), 63: out(1), 64: out(1), 127: out(2), 128: out(3), 255: out(1)"},
		{"i64", "1: out(1), 3: out(b), 7: out(1), 31: out(b), 32: out(b), 64: out(1)"},
		{"i64", "0xffffffffffffffc0: out(1), 0xffffffffffffffd0: out(1), 0xfffffffffffffffe: out(1)"},
		{"i64", "0: out(1), 1: out(2), 2: out(3), 3: out(4), 7: out(5), 255: out(6), 0x80000000: out(7), 0x8000000000000000: out(8)"},
		{"i64", "0xfffffffe: out(1), 0xffffffff: out(2), 0x100000000: out(3), 0x100000001: out(4), 0x100000003: out(5), 0xffffffffffffffff: out(b)"},
		{"i64", "0: out(1), 0x7fffffffffffffff: out(2), 0x8000000000000000: out(2), 0xfffffffffffffffe: out(3), 0xffffffffffffffff: out(4)"},
	} {
		agree(t, dir, test, parse(t, onEdges(test.typ, "switch a, out(99), "+test.cases+"; out(r T):")))
	}
}

func TestCopiesAndFills(t *testing.T) {
	var body strings.Builder
	for size := range 270 {
		fmt.Fprintf(&body, "call @scramble(p); copy p, q, %[1]d; call @scramble(p); copy q, p, %[1]d; call @scramble(p)\n", size)
		fmt.Fprintf(&body, "copy disjoint far, q, %[1]d; call @scramble(p); zero q, %[1]d\n", size)
	}
	agree(t, t.TempDir(), "all sizes", parse(t, `local variable @hash size 8 align 8
		func @scramble(p i64) {
			at = symaddr @hash; start = load i64 at
			jump loop(0, start)
		loop(i i64, h i64):
			q = add p, i; x = load i64 q; s = add h, x; m = mul s, 0x9e3779b97f4a7c15; g = rotl m, 29; y = xor g, i; store q, y
			next = add i, 8; more = cmp lt next, 600
			branch more, loop(next, g), done
		done:
			store at, g; return
		}
		func @main() i64 {
			slot block 600 align 8
			p = slotaddr block; q = slotaddr block+3; far = slotaddr block+301; zero p, 600
			`+body.String()+`
			at = symaddr @hash; r = load i64 at; return r
		}`))
}

// A failed check reports its operands, whichever registers they are in.
func TestFailedChecks(t *testing.T) {
	dir := t.TempDir()
	for _, body := range []string{
		"check eq a, b", "check eq b, a", "check eq c, a", "check eq 7, a", "check eq b, -7",
		"x = trunc b; y = trunc a; check eq x, y",
		"x = load i64 p; check eq b, x",
		"x = load i64 p; check eq x, a",
		"q = add p, c; x = load i32 q; y = trunc b; check eq y, x",
	} {
		for _, params := range []string{"a i64, b i64, c i64, p i64", "p i64, b i64, c i64, a i64", "a i64, p i64, c i64, b i64"} {
			args := strings.NewReplacer("a i64", "-3", "b i64", "0x500000006", "c i64", "4", "p i64", "p").Replace(params)
			agree(t, dir, params+": "+body, parse(t, `local variable @cell bytes "abcdefgh"
				func @f(`+params+`) {;`+body+`; return; }
				func @main() i64 {; p = symaddr @cell; call @f(`+args+`); return 0; }`))
		}
	}
}
