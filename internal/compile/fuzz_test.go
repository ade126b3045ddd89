package compile

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ww/internal/check"
	"ww/internal/diag"
	"ww/internal/iface"
	"ww/internal/source"
	"ww/internal/syntax"
)

const root = "../.."

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A library holds the interfaces of the standard packages that have been imported.
type library map[string]*check.Package

// imports returns what the files import, and whether all of it was found.
func (l library) imports(t testing.TB, files ...*syntax.File) (found map[string]*check.Package, all bool) {
	found, all = map[string]*check.Package{}, true
	for _, f := range files {
		for _, imp := range f.Imports {
			if pkg := l.load(t, imp.Path); pkg != nil {
				found[imp.Path] = pkg
			} else {
				all = false
			}
		}
	}
	return found, all
}

func (l library) load(t testing.TB, path string) *check.Package {
	if pkg := l[path]; pkg != nil {
		return pkg
	}
	var files []*syntax.File
	names, _ := filepath.Glob(filepath.Join(root, "lib", strings.ReplaceAll(path, ".", "/"), "*.ww"))
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.ww") {
			files = append(files, syntax.Parse(source.FromText(name, name, read(t, name)), new(diag.List)))
		}
	}
	if len(files) == 0 {
		return nil
	}
	files, err := iface.Read(iface.Write(files), func(name string) string { return name })
	if err != nil {
		t.Fatal(err)
	}
	imports, _ := l.imports(t, files...)
	l[path] = check.NewPackage(path, files, imports)
	return l[path]
}

// try takes a text as far as it will go, and returns its mistakes. The checker
// gets even a broken tree, as it does from an editor.
func (l library) try(t testing.TB, text string) diag.List {
	t.Helper()
	var diags diag.List
	file := syntax.Parse(source.NewFile("t.ww", "t.ww", []byte(text)), &diags)
	imports, all := l.imports(t, file)
	pkg := check.NewPackage("main", []*syntax.File{file}, imports)
	survive := func(found diag.List, err error) {
		t.Helper()
		if bug, ok := err.(*Bug); ok {
			t.Fatalf("%v\n%s\n%s", bug, text, bug.Stack)
		}
		diags = append(diags, found...)
	}
	survive(Check(pkg, Options{}))
	for _, optimize := range []bool{false, true} {
		if len(diags) == 0 && all {
			_, found, err := Package(pkg, nil, Options{Tests: true, Optimize: optimize, Verify: true})
			survive(found, err)
		}
	}
	for _, d := range diags {
		if d.File != nil && (d.Start > d.End || int(d.End) > len(d.File.Text)) || strings.Contains(d.Message, "%!") && !strings.Contains(text, "%!") {
			t.Fatalf("%s: at %d to %d in\n%s", d.Message, d.Start, d.End, text)
		}
	}
	return diags
}

// FuzzCompile holds that any text is refused, or else compiles to verified code.
func FuzzCompile(f *testing.F) {
	// The data of a huge array rightly takes seconds, which the fuzzer would call a hang.
	huge := regexp.MustCompile(`\[[^\],;]*(\d[\d_]{6}|0x\w{6}|<<)[^\],;]*\]\s*[\w\[(]`)
	paths, _ := filepath.Glob(root + "/test/compiler/*/*.ww")
	if len(paths) == 0 {
		f.Fatal("found no fixtures to start from")
	}
	for _, path := range paths {
		if text := read(f, path); len(text) < 2000 {
			f.Add(text, uint64(0))
		}
	}
	std := library{}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		for round := range min(seed, 20) {
			if text := edited(text, rand.New(rand.NewPCG(seed, round))); !huge.MatchString(text) {
				std.try(t, text)
			}
		}
		if !huge.MatchString(text) {
			std.try(t, text)
		}
	})
}

// edited puts a few parts of a program in the places of others. Changed bytes
// seldom get past the parser, but these changes mostly do.
func edited(text string, random *rand.Rand) string {
	odd := []string{
		"void", "never", "opaque", "null", "nomem", "done", "str", "u8", "f32", "valist", "[*]u8", "[0]int", "[]opaque", "(int | void)", "!void", "fn() void",
		"0", "-1", "1.5", "'a'", `""`, "true", "[]", "[0...]", "(1, 2)", "@undefined", "abort()", "(return)", "(break)", "{ yield; }", "_",
	}
	for range 1 + random.IntN(3) {
		file := syntax.Parse(source.FromText("t.ww", "t.ww", text), new(diag.List))
		if len(file.Decls) == 0 {
			break
		}
		pick := func() diag.Span {
			return file.Span(1 + syntax.Node(random.IntN(int(file.Decls[len(file.Decls)-1]))))
		}
		to, from := pick(), pick()
		part := text[from.Start:from.End]
		if random.IntN(2) == 0 {
			part = odd[random.IntN(len(odd))]
		}
		text = text[:to.Start] + part + text[to.End:]
	}
	return text
}

// A file is cut short at every moment while it is typed.
func TestEveryPrefixOfAProgram(t *testing.T) {
	names := []string{"programs/wordfreq.ww", "generics/recursive_tree.ww", "control/labels_yields_and_loop_values.ww"}
	if os.Getenv("WWTEST_LONG") != "" {
		paths, _ := filepath.Glob(root + "/test/compiler/programs/*.ww")
		for _, path := range paths {
			names = append(names, strings.TrimPrefix(path, root+"/test/compiler/"))
		}
	}
	std := library{}
	for _, name := range names {
		text := read(t, root+"/test/compiler/"+name)
		for end := range len(text) {
			tokens := syntax.Tokens(source.FromText(name, name, text[:end]))
			if end > 0 && strings.ContainsRune(" \t\n", rune(text[end-1])) || isWhole(tokens) {
				continue
			}
			if len(std.try(t, text[:end])) == 0 {
				t.Fatalf("%s is accepted when cut to\n%s", name, text[:end])
			}
		}
	}
}

// isWhole reports whether the tokens end where a declaration does.
func isWhole(tokens []syntax.Located) bool {
	depth, last := 0, syntax.NoToken
	for _, t := range tokens {
		switch t.Token {
		case syntax.LBrace, syntax.LParen:
			depth++
		case syntax.RBrace, syntax.RParen:
			depth--
		case syntax.EOF:
			continue
		}
		last = t.Token
	}
	return depth == 0 && last == syntax.Semicolon
}
