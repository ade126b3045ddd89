package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// scriptRunner is the test that runs a package's scripts as subtests. Each
// script is a case of its own, so that the manifest counts them.
const scriptRunner = "TestScripts"

// A goPackage has Go tests. They are listed from its source, not by its test
// binary, so a binary that loses one is caught.
type goPackage struct {
	dir   string // from the root
	tests []string
}

func (t Tree) goPackages() (packages []goPackage, err error) {
	cmd := exec.Command("go", "list", "-e", "-json=Dir,TestGoFiles,XTestGoFiles", "./...")
	cmd.Dir, cmd.Stderr = t.Root, os.Stderr
	listing, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var listed struct {
			Dir                       string
			TestGoFiles, XTestGoFiles []string
		}
		if err := decoder.Decode(&listed); err != nil {
			return nil, err
		}
		var p goPackage
		if p.dir, err = filepath.Rel(t.Root, listed.Dir); err != nil {
			return nil, err
		}
		for _, file := range append(listed.TestGoFiles, listed.XTestGoFiles...) {
			tests, err := testsIn(filepath.Join(listed.Dir, file))
			if err != nil {
				return nil, err
			}
			p.tests = append(p.tests, tests...)
		}
		if len(p.tests) > 0 {
			packages = append(packages, p)
		}
	}
	return packages, nil
}

// testsIn returns the tests, fuzz targets and runnable examples of a Go file.
func testsIn(path string) (names []string, err error) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for _, decl := range file.Decls {
		switch f, ok := decl.(*ast.FuncDecl); {
		case !ok || f.Recv != nil || f.Name.Name == "TestMain":
		case f.Name.Name == scriptRunner:
			scripts, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "testdata", "*.txtar"))
			for _, script := range scripts {
				names = append(names, scriptRunner+"/"+strings.TrimSuffix(filepath.Base(script), ".txtar"))
			}
			if len(scripts) == 0 {
				return nil, fmt.Errorf("%s: %s has no testdata/*.txtar", path, scriptRunner)
			}
		case hasWord(f.Name.Name, "Test"), hasWord(f.Name.Name, "Fuzz"):
			names = append(names, f.Name.Name)
		}
	}
	for _, example := range doc.Examples(file) {
		if example.Output != "" || example.EmptyOutput {
			names = append(names, "Example"+example.Name)
		}
	}
	return names, nil
}

// hasWord reports whether a name starts with a word, by the rule of go test.
func hasWord(name, word string) bool {
	rest, ok := strings.CutPrefix(name, word)
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(next)
}

// goCases returns the cases that a package gives to a suite.
func (t Tree) goCases(s suite, p goPackage) (cases []Case) {
	// The go command checks an old binary by content, which saves linking it again.
	binary, build := t.binary(s, p.dir), &Build{Dir: t.Root}
	command, tests := []string{"go", "test", "-c", "-vet=off", "-o", binary, "./" + p.dir}, p.tests
	switch {
	case s.name == "race" && suiteOf(p.dir) == "unit":
		command, build.Env = append(command, "-race"), []string{"CGO_ENABLED=1"}
	case s.name == "fuzz":
		command = append(command, "-fuzz=.")
		tests = slices.DeleteFunc(slices.Clone(tests), func(name string) bool { return !hasWord(name, "Fuzz") })
	case s.name != suiteOf(p.dir):
		return nil
	}
	build.Commands = [][]string{command}
	for _, name := range tests {
		c := Case{ID: p.dir + "/" + name, Group: p.dir, Build: build, Timeout: s.timeout}
		c.Worker = t.worker(goWorker, binary, filepath.Join(t.Root, p.dir), name)
		if s.name != suiteOf(p.dir) {
			c.ID = s.name + "/" + c.ID
		}
		if s.name == "fuzz" {
			c.Timeout += t.FuzzTime
			c.Worker = append(c.Worker, "-test.fuzz=^"+name+"$", "-test.fuzztime="+t.FuzzTime.String(), "-test.fuzzcachedir="+binary+".corpus")
			// By default, shrinking each input that reaches new code can take most of the run.
			c.Worker = append(c.Worker, "-test.fuzzminimizetime=10x")
		}
		cases = append(cases, c)
	}
	return cases
}
