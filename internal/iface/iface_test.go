package iface

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ww/internal/diag"
	"ww/internal/source"
	"ww/internal/syntax"
)

var sample = `package p;
import u = encoding.utf8;

type secret = int;
let counter: int = 7;
let unused: int = 8;
export let table: [_]int = [1, 2, 3];
export type box = struct { _held: secret };

// Small enough to inline.
export fn next() int = counter + 1; // so it is kept
export fn once() int = { static let n = 0; return n; };
export fn large() int = unused` + strings.Repeat(" + 1", maxInlineNodes) + `;
@test fn hidden() void = void;
`

func write(t testing.TB, text string) []byte {
	var diags diag.List
	f := syntax.Parse(source.FromText("p/a b.ww", "a.ww", text), &diags)
	if len(diags) > 0 {
		t.Fatal(diags[0].Message)
	}
	return Write([]*syntax.File{f})
}

func samePath(name string) string { return name }

func TestInterfaceHoldsOnlyWhatImportersNeed(t *testing.T) {
	_, got, _ := strings.Cut(string(write(t, sample)), "\"p/a b.ww\"\n")
	want := `package p;
import u = encoding.utf8;
//ww:private unused
type secret = int;
let counter: int;
export let table: [3]int;
export type box = struct { _held: secret };
//ww:line 11
export fn next() int = counter + 1;
export fn once() int;
export fn large() int;
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEditToALargeBodyLeavesTheInterfaceAlone(t *testing.T) {
	if !bytes.Equal(write(t, sample), write(t, strings.Replace(sample, "unused + 1", "unused\n+ 2", 1))) {
		t.Error("the interface changed")
	}
}

func TestKeptBodiesKeepTheirPositions(t *testing.T) {
	files, err := Read(write(t, sample), samePath)
	if err != nil {
		t.Fatal(err)
	}
	src := files[0].Src
	if got := src.Position(source.Offset(strings.Index(src.Text, "counter + 1"))).String(); got != "p/a b.ww:11:24" {
		t.Errorf("got %s", got)
	}
}

func TestOtherVersionsAndDamageAreRefused(t *testing.T) {
	good := string(write(t, sample))
	for want, data := range map[string]string{
		"format version 99":  strings.Replace(good, versionDirective+version, versionDirective+"99", 1),
		"damaged":            good[:len(good)-3],
		"not a WW interface": sample,
	} {
		if _, err := Read([]byte(data), samePath); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// FuzzRead holds that what is accepted can be written and read again.
func FuzzRead(f *testing.F) {
	f.Add(write(f, sample))
	f.Add(write(f, "package q; export fn id[T](x: T) T = x; export def N = 1, M: [_]u8 = [2];"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if files, err := Read(data, samePath); err == nil {
			if _, err := Read(Write(files), samePath); err != nil {
				t.Fatal(err)
			}
		}
	})
}
