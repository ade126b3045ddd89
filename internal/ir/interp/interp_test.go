package interp

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"ww/internal/ir"
)

// machine reads a module whose lines may be separated by semicolons.
func machine(t *testing.T, text string) *Machine {
	t.Helper()
	m, funcs, err := ir.Parse(strings.ReplaceAll(text, ";", "\n"))
	for _, f := range funcs {
		err = errors.Join(err, ir.Verify(f))
	}
	if err != nil {
		t.Fatal(text, err)
	}
	return New(m, funcs)
}

func TestOperations(t *testing.T) {
	for _, c := range [][2]string{
		{"add i32 -1, 2", "i32 1"}, {"sub i64 1, 2", "i64 -1"}, {"mul i32 65536, 65537", "i32 65536"},
		{"smulhigh i32 -2, 3", "i32 -1"}, {"smulhigh i64 -1, -1", "i64 0"},
		{"umulhigh i32 -2, 3", "i32 2"}, {"umulhigh i64 -1, -1", "i64 -2"},
		{"sdiv i32 -7, 2", "i32 -3"}, {"srem i32 -7, 2", "i32 -1"}, {"udiv i32 -7, 2", "i32 0x7ffffffc"}, {"urem i64 -1, 10", "i64 5"},
		{"sdiv i32 0x80000000, -1", "i32 0x80000000"}, {"srem i64 0x8000000000000000, -1", "i64 0"},
		{"and i32 6, 3", "i32 2"}, {"or i32 6, 3", "i32 7"}, {"xor i32 6, 3", "i32 5"},
		{"shl i32 1, 33", "i32 2"}, {"shl i64 1, 33", "i64 0x200000000"}, {"ushr i32 -8, 1", "i32 0x7ffffffc"}, {"sshr i32 -8, 1", "i32 -4"},
		{"rotl i32 0x80000001, 1", "i32 3"}, {"rotr i32 3, 1", "i32 0x80000001"}, {"rotl i64 5, 64", "i64 5"},
		{"neg i32 1", "i32 -1"}, {"not i64 1", "i64 -2"}, {"byteswap i32 0x01020304", "i32 0x04030201"},
		{"leadingzeros i32 1", "i32 31"}, {"leadingzeros i64 0", "i64 64"}, {"trailingzeros i32 0", "i32 32"},
		{"fadd f32 16777216, 1", "f32 16777216"}, {"fadd f64 -0, 0", "f64 0"}, {"fsub f64 1, 3", "f64 -2"},
		{"fmul f32 -0, 2", "f32 -0"}, {"fdiv f32 1, 0", "f32 0x7f800000"}, {"fsqrt f64 2.25", "f64 1.5"},
		{"fneg f32 0x7f800001", "f32 0xff800001"}, {"fabs f64 -0", "f64 0"},
		{"cmp lt -1:i32, 0", "i32 1"}, {"cmp ult -1:i32, 0", "i32 0"}, {"cmp uge -1, 0", "i32 1"}, {"cmp eq 0.0, -0", "i32 1"},
		{"cmp ge 0x7fc00000:f32, 0", "i32 0"}, {"cmp ne 0x7fc00000:f32, 0x7fc00000", "i32 1"},
		{"select 1, 5, 6", "i64 5"}, {"select 0, 5, 6", "i64 6"},
		{"sext8 0x180", "i32 -128"}, {"zext8 -1", "i32 255"}, {"sext16 0x8000", "i32 -32768"}, {"zext16 -1", "i32 65535"},
		{"sext32 -1", "i64 -1"}, {"zext32 -1", "i64 0xffffffff"}, {"trunc 0x100000002", "i32 2"},
		{"itof f64 -3:i32", "f64 -3"}, {"itof f32 0x1000001000000001", "f32 0x5d800001"},
		{"ftoi -2.9", "i64 -2"}, {"ftoi 1.0e19", "i64 0x8000000000000000"}, {"ftoi 0x7fc00000:f32", "i64 0x8000000000000000"},
		{"fext 0.5", "f64 0.5"}, {"ftrunc 1e300", "f32 0x7f800000"}, {"bitcast 1:f32", "i32 0x3f800000"},
	} {
		text := fmt.Sprintf("func @f() %s, %[1]s {;got = %s;want = const %s;return got, want;}", c[1][:3], c[0], c[1])
		if results, err := machine(t, text).Call("f"); err != nil || results[0] != results[1] {
			t.Errorf("%s: got and want %#x, %v", c[0], results, err)
		}
	}
}

func TestControlMemoryAndCalls(t *testing.T) {
	mc := machine(t, `
		variable @data size 24 bytes "\x01\x02\xff\x04" reloc 8 @data+2 reloc 16 @spoil
		func @spoil(p i64 byvalue 4, ...) i32, f64 {
			slot list 24
			x = load u16 p
			zero p, 4
			valist = slotaddr list
			vastart valist
			area = load i64 valist+8
			y = load f64 area+8
			return x, y
		}
		func @f(n i32) i32, i32, i32, f64 {
			d = symaddr @data
			jump loop(n, 1, 2)
		loop(i i32, a i32, b i32):
			j = sub i, 1
			switch i, loop(j, b, a), 0: done
		done:
			p = load i64 d+8
			copy p, d, 3
			callee = load i64 d+16
			x, y = call callee(p byvalue 4, 7, 2.5, ...) i32, f64
			z = load s8 d+4
			return a, x, z, y
		}`)
	got, err := mc.Call("f", 3)
	if want := []uint64{2, 0x0201, 0xffffffff, math.Float64bits(2.5)}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %#x, %v, want %#x", got, err, want)
	}
}

func TestStops(t *testing.T) {
	const others = `constant @c bytes "a.ww\x00";func @leak() i64 {;slot s 8;p = slotaddr s;return p;};`
	for body, want := range map[string]string{
		"check ult -1:i32, 4, @c 7":                     Fault{0xffffffff, 4, "a.ww", 7}.Error(),
		"jump a;a:;jump a;b:":                           ErrLimit.Error(),
		"call @f()":                                     ErrLimit.Error(),
		"x = udiv 1, 0":                                 "udiv by zero",
		"x = select 2, 0, 0":                            "as a condition",
		"unreachable;b:":                                "unreachable exit",
		"x = load i32 0":                                "not in a live object",
		"p = symaddr @c;x = load i32 p+2":               "not in a live object",
		"p = call @leak();x = load u8 p":                "not in a live object",
		"p = symaddr @c;call @rt.memset(p, 0:i32, 1)":   "the constant c is written",
		"slot s 8;p = slotaddr s;copy disjoint p, p, 1": "overlap",
		"p = symaddr @c;call p()":                       "no function at",
		"call @leak() i32":                              "wrong signature",
		"call @missing()":                               "missing has no body",
	} {
		mc := machine(t, others+"func @f() {;"+body+";return;}")
		mc.Steps = 100_000
		if _, err := mc.Call("f"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}
