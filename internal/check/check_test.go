package check

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"ww/internal/diag"
	"ww/internal/source"
	"ww/internal/syntax"
)

// The language's rules are tested by the fixtures. These tests are of what the
// checker leaves for later stages.

func checked(t *testing.T, text string) *Info {
	t.Helper()
	var diags diag.List
	f := syntax.Parse(source.FromText("t.ww", "t.ww", "package p;\n"+text), &diags)
	info := Check(NewPackage("p", []*syntax.File{f}, nil), Config{})
	if diags = append(diags, info.Diagnostics...); len(diags) > 0 {
		t.Fatalf("%s: %s", text, diags[0].Message)
	}
	return info
}

// locals returns those of the package's last function, by name.
func locals(info *Info) map[string]*Object {
	fn, found := info.Funcs[len(info.Funcs)-1], map[string]*Object{}
	for n := fn.body.first; n < fn.node; n++ {
		if o := fn.body.Object(n); o != nil && o.Kind == Local {
			found[o.Name] = o
		}
	}
	return found
}

func TestInferredTypes(t *testing.T) {
	for expr, want := range map[string]string{
		"1":                          "int",
		"1 << 40":                    "i64",
		"b + 1":                      "u8",
		"b + w":                      "u64",
		"[1, b]":                     "[2]u8",
		"(b, 'x', 1.5)":              "(u8, rune, f64)",
		"if (c) b else 2":            "u8",
		`if (c) b else "x"`:          "(str | u8)",
		"if (c) &b else null":        "nullable *u8",
		"for (c) break b":            "(void | u8)",
		"alloc(b)":                   "(*u8 | nomem)",
		"alloc([b...], 3)!":          "[]u8",
		"{ if (c) return; yield w;}": "u64",
	} {
		x := locals(checked(t, "fn f(b: u8, w: u64, c: bool) void = { let x = "+expr+"; };"))["x"]
		if got := x.Type.String(); got != want {
			t.Errorf("%s: got %s, want %s", expr, got, want)
		}
	}
}

func TestAddressedLocals(t *testing.T) {
	all := locals(checked(t, `
		type point = struct { x: int, rest: [2]int };
		fn f(plain: point, field_: point, sliced_: point, borrowed_: [2]int, pointer: *point, view: []int) void = {
			plain.rest[1] = pointer.x;
			_ = &field_.x;
			_ = sliced_.rest[..];
			view = borrowed_;
			_ = (&pointer.x, &view[0], view[1..]);
		};`))
	for name, o := range all {
		if o.Addressed != strings.HasSuffix(name, "_") {
			t.Errorf("%s: Addressed is %t", name, o.Addressed)
		}
	}
	if len(all) != 6 {
		t.Errorf("found %d locals, want 6", len(all))
	}
}

func TestImagesHaveTheRunTimeLayout(t *testing.T) {
	for declaration, want := range map[string]string{
		"let g: (u8, i16) = (1, -2);":       "0100feff []",
		"let g: (void | i64) = 7;":          "010000000000000007 []",
		"let g: [3]u16 = [1, 2...];":        "0100020002 []",
		"let g: [1000000]int = [0...];":     " []",
		"let g = (1u8, &h[1]), h = [1, 2];": "01 [8:h+4]",
	} {
		image := checked(t, declaration).Globals[0].Value
		var pointers []string
		for _, p := range image.Pointers {
			pointers = append(pointers, fmt.Sprintf("%d:%s+%d", p.Offset, p.Object.Name, p.Addend))
		}
		if got := fmt.Sprintf("%x %v", bytes.TrimRight(image.Bytes, "\x00"), pointers); got != want {
			t.Errorf("%s: got %s, want %s", declaration, got, want)
		}
	}
}
