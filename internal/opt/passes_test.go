package opt

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"ww/internal/ir"
)

var update = flag.Bool("update", false, "rewrite the results in testdata")

func parse(t *testing.T, text string) (*ir.Module, []*ir.Func) {
	t.Helper()
	m, funcs, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return m, funcs
}

// only returns the options that run just the named passes.
func only(names ...string) Options {
	return Options{Disable: slices.DeleteFunc(Passes(), func(name string) bool { return slices.Contains(names, name) })}
}

func textAfter(t *testing.T, text string, passes []string) string {
	m, funcs := parse(t, text)
	funcs, err := optimize(m, funcs, only(passes...))
	if err != nil {
		t.Fatal(err)
	}
	var after []string
	for _, f := range funcs {
		after = append(after, f.Canonical())
	}
	return strings.Join(after, "\n")
}

// Each archive starts with a line that names passes, the one under test first,
// and holds a module before and after them.
func TestPasses(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	untested := Passes()
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		passes := strings.Fields(string(archive.Comment))
		untested = slices.DeleteFunc(untested, func(name string) bool { return name == passes[0] })
		t.Run(filepath.Base(path), func(t *testing.T) {
			before := string(archive.Files[0].Data)
			got := textAfter(t, before, passes)
			if got == textAfter(t, before, passes[1:]) {
				t.Errorf("%s makes no difference", passes[0])
			}
			if *update {
				archive.Files = append(archive.Files[:1], txtar.File{Name: "after", Data: []byte(got)})
				if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(archive.Files[1].Data), got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
	if len(untested) > 0 {
		t.Errorf("no archive tests %v", untested)
	}
}
