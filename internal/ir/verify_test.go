package ir

import (
	"strings"
	"testing"
)

func wantViolation(t *testing.T, f *Func, want string) {
	t.Helper()
	if err := Verify(f); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q, for\n%s", err, want, f)
	}
}

func TestVerifyRejectsText(t *testing.T) {
	for body, want := range map[string]string{
		"a = add i, p;return":                                    "b0: v4 = add i32 v1, v2: v2 is an i64, not an i32",
		"a = add i64 i, i;return":                                "the result is an i64, not an i32",
		"a = add x, x;return":                                    "does not apply to this type",
		"a = fneg i;return":                                      "does not apply to this type",
		"a = cmp ult x, x;return":                                "does not apply to this type",
		"a = cmp eq i, p;return":                                 "v2 is an i64, not an i32",
		"a = select p, i, i;return":                              "v2 is an i64, not an i32",
		"a = select i, p, x;return":                              "v3 is an f64, not an i64",
		"a = sext8 p;return":                                     "v2 is an i64, not an i32",
		"a = itof f32 x;return":                                  "does not apply to these types",
		"a = ftoi p;return":                                      "does not apply to these types",
		"a = bitcast i32 x;return":                               "the result is an i32, not an i64",
		"a = load i64 i;return":                                  "v1 is an i32, not an i64",
		"store s8 p, i;return":                                   "no such width",
		"store u8 p, p;return":                                   "v2 is an i64, not an i32",
		"copy p, i, 4;return":                                    "v1 is an i32, not an i64",
		"check eq x, x;return":                                   "needs integers",
		"vastart p;return":                                       "not variadic",
		"a = symaddr @v;b = threadaddr @v;return":                "need threadaddr",
		"a = symaddr @v;call @v();return":                        "not a function",
		"call i();return":                                        "v1 is an i32, not an i64",
		"call @f(i);return":                                      "1 arguments where 3 are needed",
		"call @g(i withnext);return":                             "needs a plain one after it",
		"call @g(i byvalue 8);return":                            "not an address",
		"call @g(p resultpointer);return":                        "both passed and returned",
		"call @g() i32, i32, i32, i32, i32;return":               "too many results",
		"slot s 8 align 3;return":                                "s0 has the alignment 3",
		"return i":                                               "1 results where 0 are needed",
		"jump b0(i, p, x)":                                       "leads to the entry",
		"jump b;b(a i32):;return":                                "0 edge arguments where 1 are needed",
		"jump b(p);b(a i32):;return":                             "v2 is an i64, not an i32",
		"branch p, b, b;b:;return":                               "v2 is an i64, not an i32",
		"switch x, b;b:;return":                                  "not an integer",
		"switch i, b, 1: b, 1: b;b:;return":                      "distinct and increasing",
		"branch i, b, c;b:;a = neg i;jump c;c:;d = neg a;return": "v4, in b1, does not dominate",
		"jump c;b:;a = neg i;jump c;c:;d = neg a;return":         "v4 is in no reachable block",
	} {
		_, funcs, err := Parse(inFunc(body))
		if err != nil {
			t.Fatal(body, err)
		}
		wantViolation(t, funcs[0], want)
	}
}

// These are the faults that the text form cannot express.
func TestVerifyRejectsDamage(t *testing.T) {
	const call = 10 // numbered after v6 and the three parameters
	text := inFunc("v4, v5 = call @g(i) i32, f64;v6 = const i32 1;switch v6, b1, 2: b1;b1:;return")
	for _, c := range []struct {
		want   string
		damage func(f *Func, entry *Block)
	}{
		{"must follow its call", func(_ *Func, b *Block) { b.Insts = []Value{call, 4, 6, 5} }},
		{"must follow its call", func(_ *Func, b *Block) { b.Insts = []Value{call, 5, 4, 6} }},
		{"must follow its call", func(_ *Func, b *Block) { b.Insts = b.Insts[1:] }},
		{"no such result", func(f *Func, _ *Block) { f.Insts[5].Type = I64 }},
		{"v6, in b0, does not dominate", func(f *Func, _ *Block) { f.Lists[1] = 6 }},
		{"v10 has no value", func(_ *Func, b *Block) { b.Control = call }},
		{"v6 is also in b0", func(f *Func, _ *Block) { f.Blocks[1].Insts = []Value{6} }},
		{"v99 does not exist", func(_ *Func, b *Block) { b.Insts[3] = 99 }},
		{"not an operation", func(f *Func, _ *Block) { f.Insts[6].Op = Nop }},
		{"type is impossible", func(f *Func, _ *Block) { f.Insts[call].Type = I32 }},
		{"constant is not zero-extended", func(f *Func, _ *Block) { f.Insts[6].Args[1] = 1 }},
		{"case is not zero-extended", func(_ *Func, b *Block) { b.Cases[0] = 1 << 32 }},
		{"1 successors where 2", func(_ *Func, b *Block) { b.Succs = b.Succs[:1] }},
		{"block that does not exist", func(_ *Func, b *Block) { b.Succs[0].To = 9 }},
		{"only a branch or a switch", func(_ *Func, b *Block) { b.Exit = Jump }},
		{"list does not exist", func(f *Func, _ *Block) { f.Lists[0] = 2 }},
		{"signature does not exist", func(f *Func, _ *Block) { f.Insts[call].Args[1] = 9 }},
		{"not a parameter of this block", func(f *Func, _ *Block) { f.Insts[8].Args[0] = 1 }},
		{"differ from the signature", func(_ *Func, b *Block) { b.Params = b.Params[:2] }},
		{"position does not exist", func(f *Func, _ *Block) { f.Pos[6] = 1 }},
	} {
		_, funcs := parseValid(t, text)
		c.damage(funcs[0], funcs[0].Block(Entry))
		wantViolation(t, funcs[0], c.want)
	}
}

// BenchmarkVerify has many early exits that meet in one block.
func BenchmarkVerify(b *testing.B) {
	m, f := NewModule(), new(Func)
	var build Builder
	x := build.Begin(f, m, m.AddSym(Symbol{Name: "f"}), m.InternSig(Sig{Args: []Arg{{Type: I32}}}))[0]
	out := build.NewBlock()
	for range 100_000 {
		next := build.NewBlock()
		build.Branch(build.Cmp(Eq, x, x), out, next)
		build.Start(next)
	}
	build.Jump(out)
	for b.Loop() {
		if err := Verify(f); err != nil {
			b.Fatal(err)
		}
	}
}
