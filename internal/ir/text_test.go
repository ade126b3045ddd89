package ir

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
)

func TestInstSize(t *testing.T) {
	if size := unsafe.Sizeof(Inst{}); size != 16 {
		t.Errorf("an Inst takes %d bytes, want 16", size)
	}
}

func parseValid(t *testing.T, text string) (*Module, []*Func) {
	t.Helper()
	m, funcs, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range funcs {
		if err := Verify(f); err != nil {
			t.Fatal(err)
		}
	}
	return m, funcs
}

const printedModule = `position "a b.ww" 12
position "a b.ww" 3 !1
local constant @name bytes "a.ww\x00"
global variable @"a/b.table" unaliased size 24 align 8 bytes "\x01\xff" reloc 8 @name+2 !1
weak threadlocal @counter size 4 align 4
foreign func @printf
imported func @small hasbody

local func @sum(v1 i64 resultpointer, v2 i64 withnext, v3 f32, v4 i64 byvalue 24, v40 i32 onstack, ...) i64, f64 refs 2 { !1
	slot s0 24 align 8
	v9 = slotaddr s0+8 !2
	v5 = threadaddr @counter
	v6 = symaddr @"a/b.table"-8
	v7 = const f64 -0
	v8 = const f32 0x7fc00001
	v10 = const i32 -1
	v11 = const f64 1e+100
	vastart v9
	jump b7(v2) !2
b7(v12 i64):
	check ult v12, v2, @name 0x701
	v13 = load s8 v9-3
	store u16 v9+2, v13
	store v9, v11
	copy disjoint v9, v4, 8
	zero v1, 16
	_, v14 = call @printf(v6, v7, ...) i32, f64
	call v6(v4 byvalue 8)
	v15 = itof f32 v13
	v16 = cmp ge v15, v8
	branch v16, b7(v6), b2
cold b2:
	switch v10, b3, 1: b7(v5), 4294967295: b4
b3:
	return v1, v14
b4:
	unreachable
}
init @sum
fini @small
`

func TestPrintingWhatWasReadGivesTheSameText(t *testing.T) {
	for _, text := range []string{printedModule, "\ufeff" + strings.ReplaceAll(printedModule, "\n", "\r\n")} {
		if diff := cmp.Diff(printedModule, Print(parseValid(t, text))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestCopyIsEqualAndApart(t *testing.T) {
	m, funcs := parseValid(t, printedModule)
	f := new(Func)
	NewStored(funcs).Build(funcs[0].Sym, f)
	if diff := cmp.Diff(printedModule, Print(m, []*Func{f})); diff != "" {
		t.Error(diff)
	}
	f.Blocks[Entry].Succs[0].Args[0], f.Insts[9], f.Lists[1] = None, Inst{}, None
	if diff := cmp.Diff(printedModule, Print(m, funcs)); diff != "" {
		t.Error(diff)
	}
}

func TestShorthand(t *testing.T) {
	_, funcs := parseValid(t, `
		func @f(n i32) f32 { // a comment
		entry:
			m = sub 0, n
			check ne m, 0
			x = call @g(2)
			call @h(1.5, 3)
			jump out(0.25)
		out(y f32):
			z = fadd x, y
			return z
		}
		func @g(n i32) f32 {
			return 1
		}`)
	const want = `global func @f(v1 i32) f32 {
	v2 = const i32 0
	v3 = sub i32 v2, v1
	v4 = const i32 0
	check ne v3, v4, @file 0x0
	v5 = const i32 2
	v6 = call @g(v5) f32
	v7 = const f64 1.5
	v8 = const i64 3
	call @h(v7, v8)
	v9 = const f32 0.25
	jump b1(v9)
b1(v10 f32):
	v11 = fadd f32 v6, v10
	return v11
}
`
	if diff := cmp.Diff(want, funcs[0].Canonical()); diff != "" {
		t.Error(diff)
	}
}

// inFunc wraps lines, which are separated by semicolons, in a function.
func inFunc(body string) string {
	return "func @f(i i32, p i64, x f64) {\n" + strings.ReplaceAll(body, ";", "\n") + "\n}"
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"func @f() {":                  "line 1: the function has no closing brace",
		"func @f\nvariable @f":         "line 2: @f is declared twice",
		`constant @c bytes "a`:         "line 1: malformed string",
		"return":                       `line 1: expected a declaration, found "return"`,
		inFunc("a = add i, b"):         "line 2: b is not defined above",
		inFunc("i = neg i"):            "line 2: i is defined twice",
		inFunc("a = frob i"):           `line 2: expected an operation, found "frob"`,
		inFunc("a = load p"):           "line 2: load needs a type",
		inFunc("neg i"):                "line 2: neg gives one value, which needs a name",
		inFunc("a = zero p, 8"):        "line 2: zero gives no value",
		inFunc("a = add i, 1.5"):       `line 2: "1.5" is not an i32`,
		inFunc("a = neg i, i"):         `line 2: expected the end of the line, found ","`,
		inFunc("a = neg i"):            "line 2: the last block has no exit",
		inFunc("a = neg i;b:;return"):  "line 3: the block above has no exit",
		inFunc("return;return"):        `line 3: expected a label, found "return"`,
		inFunc("jump b"):               "line 2: there is no block b",
		inFunc("a = slotaddr s"):       "line 2: there is no slot s",
		inFunc("a = call @g();return"): "line 2: the call has 0 results, not 1",
		inFunc("return !1"):            "line 2: there is no position !1",
	} {
		if _, _, err := Parse(text); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestDamagedTextIsRefusedOrRead(t *testing.T) {
	refused := 0
	for i := range printedModule {
		_, funcs, err := Parse(printedModule[:i] + printedModule[i+1:])
		for _, f := range funcs {
			err = Verify(f)
		}
		if err != nil {
			refused++
		}
	}
	if refused < len(printedModule)/2 {
		t.Errorf("only %d of %d deletions were noticed", refused, len(printedModule))
	}
}
