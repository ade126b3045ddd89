package lint

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// layers returns the row that each directory has in the layout table of
// docs/architecture.md. In a row, a name after the first is its sibling.
func layers(t *testing.T) map[string]int {
	page, err := os.ReadFile(filepath.Join(root, "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Path | Job |\n|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := map[string]int{}
	for row, line := range strings.Split(table, "\n") {
		cell, _, _ := strings.Cut(strings.TrimPrefix(line, "|"), "|")
		parent := "."
		for name := range strings.SplitSeq(cell, ",") {
			if name = strings.Trim(name, " `"); !strings.Contains(name, "/") {
				name = path.Join(parent, name)
			}
			parent = path.Dir(name)
			rows[path.Join("ww", name)] = row
		}
	}
	return rows
}

// Only what the commands are made of is held to the table: tests may import upwards.
func TestImportsPointDownTheTable(t *testing.T) {
	rows := layers(t)
	rowOf := func(pkg string) (int, bool) {
		for ; pkg != "."; pkg = path.Dir(pkg) {
			if row, ok := rows[pkg]; ok {
				return row, true
			}
		}
		return 0, false
	}
	edges := 0
	const format = `{{if and .Module .Module.Main}}{{.ImportPath}} {{join .Imports " "}}{{end}}`
	for line := range strings.Lines(goOutput(t, "list", "-deps", "-f", format, "./cmd/...")) {
		words := strings.Fields(line)
		from, listed := rowOf(words[0])
		if !listed {
			t.Errorf("%s is not in the table of docs/architecture.md", words[0])
		}
		for _, imported := range words[1:] {
			if to, ours := rowOf(imported); ours {
				if edges++; to < from || strings.HasPrefix(imported, "ww/test/") {
					t.Errorf("%s imports %s, against the order of docs/architecture.md", words[0], imported)
				}
			}
		}
	}
	if edges == 0 {
		t.Error("found no imports to check")
	}
}
