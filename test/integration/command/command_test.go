// Package command tests ww's commands, its loading of packages and its cache, from outside.
package command

import (
	"os"
	"strings"
	"testing"

	"ww/test/harness/script"
)

func TestMain(m *testing.M) { script.Main(m) }

func TestScripts(t *testing.T) { script.Run(t) }

// program returns a main package whose main function has the statements.
func program(declarations, statements string) string {
	return "package main;\nimport fmt;\n" + declarations + "\nexport fn main() void = {\n" + statements + "\n};\n"
}

// wantOutput builds a target to the file out, and runs that.
func wantOutput(p *script.Project, want string, args ...string) {
	p.Helper()
	if _, stderr := p.Run(0, "ww", append([]string{"build", "-o", "out"}, args...)...); stderr != "" {
		p.Errorf("the build printed %s", stderr)
	}
	if got, _ := p.Run(0, p.Path("out")); got != want {
		p.Errorf("the program printed %q, want %q", got, want)
	}
}

func TestTheReadmesProgram(t *testing.T) {
	p := script.NewProject(t, nil)
	readme, err := os.ReadFile("../../../README.md")
	p.Must(err)
	_, text, _ := strings.Cut(string(readme), "```ww\n")
	text, _, _ = strings.Cut(text, "```")
	p.Write("main.ww", text)
	wantOutput(p, "mean: 1.75\n")
	p.Run(0, "ww", "test", "main.ww")
}
