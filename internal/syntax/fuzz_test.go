package syntax

import (
	"os"
	"path/filepath"
	"testing"
)

// FuzzParse holds that any text gives a tree and diagnostics that lie within it.
func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("../../test/compiler/*/*.ww")
	if len(paths) == 0 {
		f.Fatal("found no fixtures to start from")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text[:min(len(text), 2000)]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, diags := parse(text)
		size := len(file.Src.Text)
		for _, d := range diags {
			if d.Start > d.End || int(d.End) > size {
				t.Fatalf("%s: at %d to %d of %d", d.Message, d.Start, d.End, size)
			}
		}
		var visit func(n Node)
		visit = func(n Node) {
			if at := file.Span(n); at.Start > at.End || int(at.End) > size {
				t.Fatalf("a node is at %d to %d of %d", at.Start, at.End, size)
			}
			for child := range file.Children(n) {
				visit(child)
			}
		}
		for _, decl := range file.Decls {
			visit(decl)
		}
	})
}
