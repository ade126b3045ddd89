package lint

// Every message that the compiler can give must be in the mark of a fixture.
// The messages are found in the Go source: they are the arguments for parameters
// with the names below, and become patterns in which a verb of a format, or a
// part that is computed, matches anything.

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ww/test/harness/fixture"
)

func isMessageParameter(name string) bool {
	return slices.Contains([]string{"format", "message", "what", "verb"}, name)
}

// reporters are the packages that refuse programs, or warn of them.
func reporters() []string {
	return []string{
		"syntax", "check", "check/vet", "check/unused", "load", "lower", "compile",
		"backend/gas", "arch/amd64/att", "arch/arm64/syntax", "link",
	}
}

// beyondFixtures gives, for each message that no fixture can reach, the test file that does.
func beyondFixtures() map[string]string {
	return map[string]string{
		// Too long to keep as files.
		"more than %d operators in one chain":               "internal/compile/limits_test.go",
		"more than %d declarations each depend on the next": "internal/compile/limits_test.go",
		// No directive can be read in such a file.
		"the file is UTF-16, but WW source is UTF-8": "internal/compile/limits_test.go",
		// No fixture builds an archive.
		"the library would define nothing that C can use":             "internal/link/archive_refusal_test.go",
		"the archive's code and initialised data do not fit in 1 GiB": "internal/link/archive_refusal_test.go",
		// No fixture builds a shared library.
		"symbol '%s' is protected in a shared library, but is used as if it were in the program": "test/integration/c/testdata/addresses.txtar",
		"a shared library cannot hold the relocation %s":                                         "test/integration/c/testdata/shared.txtar",
		// These take a store, or are in no file that can hold a mark.
		"the URL on line %s of %s holds credentials":         "test/differential/stages/modules_test.go",
		"this ww cannot read format %s of ww.lock":           "test/differential/stages/modules_test.go",
		"ww.lock is damaged":                                 "test/differential/stages/modules_test.go",
		"the path %s leads out of a fetched module":          "test/differential/stages/modules_test.go",
		"module %s %s has not been fetched":                  "test/differential/stages/modules_test.go",
		"the files in %s are not those that ww.lock records": "test/differential/stages/modules_test.go",
		"there is no directory for fetched modules":          "test/integration/modules/store_test.go",
		// These take a broken library.
		"undefined symbol '%s', where a program starts": "internal/link/link_test.go",
		"the library in %s has no package %s":           "internal/load/library_test.go",
	}
}

// hole stands for the part of a message that varies.
const hole = "%s"

// A messageFinder reads one Go package.
type messageFinder struct {
	positions map[string][]int    // by function: which arguments are messages
	constants map[string]ast.Expr // of the package
	function  *ast.FuncDecl
}

// messagesIn returns where each message of a package is.
func messagesIn(t *testing.T, dir string) map[string]token.Position {
	set, found := token.NewFileSet(), map[string]token.Position{}
	m := messageFinder{positions: map[string][]int{"Add": {2}, "Fail": {1}, "Expected": {0}}, constants: map[string]ast.Expr{}}
	var functions []*ast.FuncDecl
	paths, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		file, err := parser.ParseFile(set, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for n := range ast.Preorder(file) {
			if f, ok := n.(*ast.FuncDecl); ok {
				functions = append(functions, f)
				m.declare(f)
			} else if spec, ok := n.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
				m.constants[spec.Names[0].Name] = spec.Values[0]
			}
		}
	}
	for _, m.function = range functions {
		for n := range ast.Preorder(m.function) {
			if call, ok := n.(*ast.CallExpr); ok {
				for _, text := range m.messages(call) {
					found[text] = set.Position(call.Pos())
				}
			}
		}
	}
	return found
}

func (m *messageFinder) declare(f *ast.FuncDecl) {
	i := 0
	for _, field := range f.Type.Params.List {
		for _, name := range field.Names {
			if isMessageParameter(name.Name) {
				m.positions[f.Name.Name] = append(m.positions[f.Name.Name], i)
			}
			i++
		}
	}
}

func calleeName(call *ast.CallExpr) string {
	switch f := call.Fun.(type) {
	case *ast.Ident:
		return f.Name
	case *ast.SelectorExpr:
		return f.Sel.Name
	}
	return ""
}

func (m *messageFinder) messages(call *ast.CallExpr) (texts []string) {
	for _, i := range m.positions[calleeName(call)] {
		if i < len(call.Args) {
			texts = append(texts, m.texts(call.Args[i], true)...)
		}
		if i+1 < len(call.Args) && m.texts(call.Args[i], false)[0] == hole {
			texts = append(texts, m.texts(call.Args[i+1], true)...) // the whole message is an argument
		}
	}
	return texts
}

// texts returns the formats that an expression can amount to.
func (m *messageFinder) texts(e ast.Expr, followNames bool) (texts []string) {
	switch e := e.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return []string{text}
		}
	case *ast.BinaryExpr:
		return []string{m.texts(e.X, false)[0] + m.texts(e.Y, false)[0]}
	case *ast.CallExpr:
		if calleeName(e) == "Sprintf" {
			return m.texts(e.Args[0], followNames)
		}
	case *ast.Ident:
		if followNames {
			for _, value := range m.valuesOf(e.Name) {
				texts = append(texts, m.texts(value, false)...)
			}
		}
	}
	return append(texts, hole)
}

// valuesOf returns what is assigned to a name in the current function, or else its constant.
func (m *messageFinder) valuesOf(name string) (values []ast.Expr) {
	for n := range ast.Preorder(m.function) {
		if assignment, ok := n.(*ast.AssignStmt); ok && len(assignment.Lhs) == len(assignment.Rhs) {
			for i, left := range assignment.Lhs {
				if id, ok := left.(*ast.Ident); ok && id.Name == name {
					values = append(values, assignment.Rhs[i])
				}
			}
		}
	}
	if constant := m.constants[name]; constant != nil && values == nil {
		return []ast.Expr{constant}
	}
	return values
}

// patternOf returns what the messages of a format match.
func patternOf(format string) *regexp.Regexp {
	verb := regexp.MustCompile(`%[-+#0-9]*[a-zA-Z%]`)
	parts := verb.Split(format, -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return regexp.MustCompile(strings.Join(parts, ".*"))
}

func fixtureMarks(t *testing.T) (marks []string) {
	paths, err := fixture.Find(filepath.Join(root, "test", "compiler"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		f, err := fixture.Load(path)
		if err != nil {
			t.Fatal(path, err)
		}
		marks = append(marks, f.Messages()...)
	}
	return marks
}

func TestEveryDiagnosticHasAFixture(t *testing.T) {
	marks, declared := fixtureMarks(t), beyondFixtures()
	for _, pkg := range reporters() {
		messages := messagesIn(t, filepath.Join(root, "internal", pkg))
		if len(messages) == 0 {
			t.Errorf("found no messages in %s", pkg)
		}
		for _, format := range slices.Sorted(maps.Keys(messages)) {
			pattern, elsewhere := patternOf(format), declared[format]
			delete(declared, format)
			switch marked := slices.ContainsFunc(marks, pattern.MatchString); {
			case marked && elsewhere != "":
				t.Errorf("%q has a fixture: take it out of beyondFixtures", format)
			case marked:
			case elsewhere == "":
				t.Errorf("%v: no fixture's mark holds all of %q", messages[format], format)
			default:
				if text, err := os.ReadFile(filepath.Join(root, elsewhere)); err != nil || !pattern.Match(text) {
					t.Errorf("%s does not expect %q", elsewhere, format)
				}
			}
		}
	}
	for format := range declared {
		t.Errorf("the compiler has no message %q: take it out of beyondFixtures", format)
	}
}
