package syntax

import (
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"ww/internal/diag"
	"ww/internal/source"
)

func parse(text string) (*File, diag.List) {
	var diags diag.List
	return Parse(source.NewFile("t.ww", "t.ww", []byte(text)), &diags), diags
}

// shape shows the grouping of a tree: each inner node is in brackets.
func shape(f *File, n Node) string {
	if f.Kind(n).isLeaf() {
		return f.Text(n)
	}
	var parts []string
	if f.Op(n) != NoToken {
		parts = append(parts, f.Op(n).String())
	}
	for child := range f.Children(n) {
		parts = append(parts, shape(f, child))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

func TestGrouping(t *testing.T) {
	for text, want := range map[string]string{
		"a + b * c - d":              "[- [+ a [* b c]] d]",
		"a & b == c || d ^^ e":       "[|| [== [& a b] c] [^^ d e]]",
		"-a: u8 << 1":                "[<< [: [- a] u8] 1]",
		"a = b += 1":                 "[= a [+ b 1]]",
		"t.0.1":                      "[[t 0] 1]",
		"a[1..2]":                    "[a 1 2]",
		"f(x)!.y":                    "[[[f x]] y]",
		"a[*p]":                      "[a [[* p] [p]]]",
		"f[[]u8, int]":               "[f [u8] int]",
		"a[(i + 1) % n]":             "[a [% [[+ i 1]] n]]",
		"if (a) if (b) c else d":     "[a [b c d]]",
		"if (a) b else if (c) d":     "[a b [c d]]",
		"box[int] { v = 1, ... }":    "[[box int] [v 1]]",
		"for :l (let x &.. s) break": "[l [[& [let [x s]]] [break]]]",
		"a - -b":                     "[- a [- b]]",
	} {
		f, diags := parse("package p; def X = " + text + ";")
		if len(diags) > 0 {
			t.Errorf("%s: %s", text, diags[0].Message)
			continue
		}
		_, _, value := f.Binding(f.List(f.Operand(f.Decls[0]))[0])
		if got := shape(f, value); got != want || f.Text(value) != text {
			t.Errorf("%s: got %s spanning %q, want %s", text, got, f.Text(value), want)
		}
	}
}

func TestEachMistakeIsReportedOnce(t *testing.T) {
	_, diags := parse(`package p;
fn f() void = {
	let a = 1 +;
	g(a, ;
	let b = 2
	for (let i = ; i < 1; i += 1) { void; };
	let s = "\q" $;
	i++;
fn g() = void;
type t = struct { x int };
let spawn = 1;
`)
	var got []string
	for _, d := range diags.Sorted() {
		got = append(got, fmt.Sprint(d.File.Position(d.Start).Line, " ", d.Stage))
	}
	want := "3 parse,4 parse,5 parse,6 parse,7 lex,7 lex,8 parse,9 parse,9 parse,10 parse,11 parse"
	if strings.Join(got, ",") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct{ open, close, want string }{
		{"(", ")", "nested more than"},
		{"{", ";}", "nested more than"},
		{"-", "", "nested more than"},
		{"a[*", "]", "nested more than"},
		{"a[[", "]t]", "nested more than"},
		{"1+", "", "in one chain"},
	} {
		const n = 2 * MaxChain
		_, diags := parse("package p; def X = " + strings.Repeat(c.open, n) + "1" + strings.Repeat(c.close, n) + ";")
		if len(diags) != 1 || !strings.Contains(diags[0].Message, c.want) {
			t.Errorf("%s: got %d diagnostics, want one with %q", c.open, len(diags), c.want)
		}
	}
}

func TestNodeSize(t *testing.T) {
	if size := unsafe.Sizeof(node{}); size != 24 {
		t.Errorf("a node takes %d bytes, want 24", size)
	}
}
