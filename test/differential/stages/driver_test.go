package stages

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"ww/test/gen"
	"ww/test/harness/emulate"
	"ww/test/harness/fixture"
	"ww/test/harness/script"
)

// eachFixture runs a subtest on each of the compiler's fixtures that is wanted.
func (s *stages) eachFixture(t *testing.T, isWanted func(*fixture.Fixture) bool, test func(*testing.T, *fixture.Fixture)) {
	top := filepath.Join(s.root, "test", "compiler")
	paths, err := fixture.Find(top)
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d fixtures: %v", len(paths), err)
	}
	for _, path := range paths {
		f, err := fixture.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if f.IsFor(s.target) && isWanted(f) {
			t.Run(strings.TrimPrefix(path, top+"/"), func(t *testing.T) { t.Parallel(); test(t, f) })
		}
	}
}

func isRefused(f *fixture.Fixture) bool { return f.Mode == fixture.Refuse }

func isAccepted(f *fixture.Fixture) bool { return !isRefused(f) }

// TestAcceptedFixtures compares executables, each of which costs the WW stage a build of the
// library. So a short run takes only the fixtures that ask much of loading or linking.
func TestAcceptedFixtures(t *testing.T) {
	eachTarget(t, func(t *testing.T, s *stages) {
		isWanted := func(f *fixture.Fixture) bool {
			return isAccepted(f) && (isLong() || f.Target == "." || filepath.Base(f.Dir) == "link")
		}
		s.eachFixture(t, isWanted, s.acceptFixture)
	})
}

func (s *stages) acceptFixture(t *testing.T, f *fixture.Fixture) {
	build := []string{"build", "-O0", "-S", f.Target}
	switch {
	case f.Mode == fixture.Check: // which need not link
		s.accept(t, f.Dir, "ww", "check", f.Target)
		s.agree(t, f.Dir, "ww", append(build, "-o", out+"program")...)
	case f.Mode == fixture.Run || s.packages(t, f.Dir, f.Target)[0].IsProgram:
		s.accept(t, f.Dir, "ww", append(build, "-o", out+"program")...)
	default:
		s.accept(t, f.Dir, "ww", build...)
	}
}

func TestWarnings(t *testing.T) {
	s := newStages(t)
	for _, target := range s.entries(t, "test/compiler/warnings") {
		s.accept(t, s.root, "ww", "check", target)
		if s.agree(t, s.root, "ww", "check", "--strict", "--json", target).succeeded() {
			t.Errorf("%s has no warnings", target)
		}
	}
}

func TestRefusedFixtures(t *testing.T) {
	eachTarget(t, func(t *testing.T, s *stages) {
		s.eachFixture(t, isRefused, s.refuseFixture)
	})
}

func (s *stages) refuseFixture(t *testing.T, f *fixture.Fixture) {
	build := []string{"build", "-O0", "-S", "-o", out + "program", f.Target}
	if s.agree(t, f.Dir, "ww", "check", "--json", f.Target).succeeded() && s.agree(t, f.Dir, "ww", append(build, "--json")...).succeeded() {
		t.Error("it was not refused")
	}
	if isLong() {
		s.agree(t, f.Dir, "ww", build...) // for the mistakes as text
	}
}

func TestLibrary(t *testing.T) {
	eachTarget(t, func(t *testing.T, s *stages) {
		s.accept(t, s.root, "ww", "build", "-O0", "-S", "std")
		if !isLong() {
			return
		}
		s.accept(t, s.root, "ww", "check", "std")
		// Two packages may have one name, and so each test binary is made by a command of its own.
		for _, p := range s.packages(t, s.root, "std", "./selfhost/...") {
			s.accept(t, s.root, "ww", "test", "-O0", "-c", "-o", out+"program", p.Dir)
		}
	})
}

func TestLanguageTests(t *testing.T) {
	eachTarget(t, func(t *testing.T, s *stages) {
		o := s.accept(t, "", "ww", "test", "-O0", "-c", filepath.Join(s.root, "test", "lang", "..."))
		if o["generics.test"] == "" {
			t.Errorf("no test binary was written:\n%s", o[stdout])
		}
	})
}

func TestExamples(t *testing.T) {
	eachTarget(t, func(t *testing.T, s *stages) {
		for _, dir := range s.entries(t, "examples") {
			s.accept(t, dir, "ww", "build", "-O0", "-S", "-o", out+"program")
		}
		s.accept(t, s.root, "ww", "build", "-O0", "--strip", "-o", out+"program", "./examples/make")
	})
}

func TestSelfhost(t *testing.T) {
	eachTarget(t, func(t *testing.T, s *stages) {
		s.accept(t, s.root, "ww", "build", "-O0", "-o", out+"program", "./selfhost/cmd/ww")
		if !isLong() {
			return
		}
		s.accept(t, s.root, "ww", "check", "./selfhost/...")
		s.accept(t, s.root, "ww", "build", "-O0", "-S", "./selfhost/...")
		for _, dir := range s.entries(t, "selfhost/cmd") {
			s.accept(t, dir, "ww", "build", "-O0", "-o", out+"program")
		}
	})
}

// entries returns those of a directory of the project.
func (s *stages) entries(t *testing.T, parent string) []string {
	dirs, err := filepath.Glob(filepath.Join(s.root, parent, "*"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("found nothing in %s: %v", parent, err)
	}
	return dirs
}

func TestRandomPrograms(t *testing.T) { trySeeds(t, gen.Statements, 1000) }

func TestRandomKernels(t *testing.T) { trySeeds(t, gen.Kernels, 500) }

func TestRandomSweeps(t *testing.T) { trySeeds(t, gen.Sweeps, 200) }

func TestRandomWalks(t *testing.T) { trySeeds(t, gen.Walks, 400) }

func TestRandomConstants(t *testing.T) { trySeeds(t, gen.Constants, 300) }

// trySeeds tries one in 200 of the count, unless the run is long.
func trySeeds(t *testing.T, family gen.Family, count uint64) {
	if !isLong() {
		count /= 200
	}
	eachTarget(t, func(t *testing.T, s *stages) {
		interfaces := s.libraryInterfaces(t)
		for seed := range count {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				p, _ := family(seed, nil)
				dir := writeFiles(t, map[string]string{"ww.mod": "module random\n", "main.ww": p.Source, "library/library.ww": p.Library})
				s.accept(t, dir, "ww", "build", "-O0", "-S", "-o", out+"program")
				s.compileSeparately(t, interfaces, s.packages(t, dir, "."))
			})
		}
	})
}

func TestCInputs(t *testing.T) { eachTarget(t, linkC) }

func linkC(t *testing.T, s *stages) {
	emulate.Require(t, s.target, "gcc", "ar")
	p := script.NewProject(t, map[string]string{
		"main.ww": `package main; @symbol("twice") fn twice(n: int) int; fn main() int = twice(21);`,
		"twice.c": "int factor; __thread int calls; __attribute__((constructor)) void set(void) { factor = 2; }\n" +
			"int twice(int n) { return factor * n + calls++; }",
	})
	const build = "$0 -g -O2 -c twice.c; $1 rc libtwice.a twice.o; mkdir so; $0 -fPIC -shared -o so/libtwice.so twice.c"
	p.Run(0, "sh", "-ec", build, emulate.Tool(s.target, "gcc"), emulate.Tool(s.target, "ar"))
	for _, inputs := range [][]string{{"twice.o"}, {"libtwice.a"}, {"so/libtwice.so"}, {"-Lso", "-ltwice"}, {"-L.", "-l:libtwice.a"}} {
		s.accept(t, p.Dir, "ww", append([]string{"build", "-O0", "-o", out + "program", "main.ww"}, inputs...)...)
		if o := s.agree(t, p.Dir, "ww", slices.Concat([]string{"run", "-O0"}, inputs, []string{"main.ww"})...); o[status] != "exit status 42" {
			t.Errorf("with %q: %s\n%s", inputs, o[status], o[stderr])
		}
	}
}

// TestCScripts has both stages link whatever the scripts that test C link with both.sh.
func TestCScripts(t *testing.T) {
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip("needs gcc")
	}
	s := newStages(t)
	for _, name := range []string{"addresses", "flags", "loading", "sections"} {
		archive, err := txtar.ParseFile(filepath.Join("..", "..", "integration", "c", "testdata", name+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		p := script.NewProject(t, nil)
		for _, file := range archive.Files {
			p.Write(file.Name, string(file.Data))
		}
		for line := range strings.Lines(string(archive.Comment)) {
			switch words := strings.Fields(line); {
			case strings.HasPrefix(line, "exec sh both.sh "):
				s.agree(t, p.Dir, "ww", append([]string{"build", "-O0", "-o", out + "program", "main.ww"}, words[3:]...)...)
			case strings.HasPrefix(line, "exits 1 ww build "):
				s.agree(t, p.Dir, "ww", append([]string{"build", "-O0", "-o", out + "program"}, words[4:]...)...)
			case strings.HasPrefix(line, "exec ww run "):
				s.agree(t, p.Dir, "ww", append([]string{"run", "-O0"}, words[3:]...)...)
			case strings.HasPrefix(line, "exec gcc "), strings.HasPrefix(line, "exec ar "):
				p.Run(0, words[1], words[2:]...)
			case strings.HasPrefix(line, "mkdir "):
				p.Run(0, words[0], words[1:]...)
			}
		}
	}
}

// TestWhatOnlyTheGoStageHas is the one place where the stages must differ.
func TestWhatOnlyTheGoStageHas(t *testing.T) {
	s := newStages(t)
	for _, line := range []string{
		"build -O1", "build --archive", "build --verify", "build -j", "build --dump", "check --cpuprofile", "test --cover", "fmt", "lsp",
		"get", "install", "list", "build --header", "build --locals", "build -g",
	} {
		words := strings.Fields(line)
		o := s.run(t, s.inWW, "", "ww", words...)
		if o[status] != "exit status 2" || !strings.Contains(o[stderr], words[len(words)-1]+" here: only ww has") {
			t.Errorf("%s: %s\n%s", line, o[status], o[stderr])
		}
	}
}

func TestAFailedBuildLeavesTheOldOutput(t *testing.T) {
	s := newStages(t)
	p := script.NewProject(t, map[string]string{
		"program":     "old",
		"unparsed.ww": "package main; fn main(",
		"unlinked.ww": `package main; @symbol("absent") fn absent() void; fn main() void = absent();`,
	})
	for _, file := range []string{"unparsed.ww", "unlinked.ww", "missing.ww"} {
		if o := s.agree(t, p.Dir, "ww", "build", "-O0", "-o", "program", file); o[status] != "exit status 1" {
			t.Errorf("%s: %s", file, o[status])
		}
	}
	if entries, _ := os.ReadDir(p.Dir); p.Read("program") != "old" || len(entries) != 3 {
		t.Errorf("the directory holds %v, and the program is %.20q", entries, p.Read("program"))
	}
}

func TestCommandLines(t *testing.T) {
	s := newStages(t)
	dir := writeFiles(t, map[string]string{
		"ww.mod":           "\ufeffmodule m\r\n",
		"an app/main.ww":   "package main; import fmt; import os; fn main() int = { for (let a .. os.args) fmt.println(a)!; return 7; };",
		"root/main.ww":     `package main; @symbol("cbrt") fn cbrt(x: f64) f64; fn main() int = cbrt(27.5): int;`,
		"part/part.ww":     "package part; export def N = 1;",
		"part/a_test.ww":   "package part_test; import m.part; let x: str = part.N;",
		"only/a_test.ww":   "package only;",
		"wide/wide.ww":     "package wide; let s = \"" + strings.Repeat("é", 200) + "\u202e\", t = unknown, u = \"" + strings.Repeat("x", 200) + "\";",
		"other/a_plan9.ww": "package other;",
		"LOUD.WW":          "package main;",
	})
	for _, args := range [][]string{
		{"run", "-O0", "an app", "-S", "two words"},
		{"run", "-O0", "-lm", "m.root"},
		{"run", "-O0", "part"},
		{"run", "-O0", "only"},
		{"build", "-O0", "-l", "m", "-o", out + "program", "root"},
		{"build", "-O0", "-l", "missing", "-L", "part", "-o", out + "program", "root"},
		{"build", "-O0", "-o", out + "program", "root", "missing.o"},
		{"build", "-O0", "--json", "root"},
		{"build", "-O0", "an app"},
		{"build", "-O0", "-o", "part/part.ww", "an app"},
		{"build", "-O0", "-o", "missing/program", "an app"},
		{"build", "-O0", "part/a_test.ww"},
		{"check", "./..."},
		{"check", "--json", "./..."},
		{"check", "--json", "missing"},
		{"check", "other"},
		{"check", "other/..."},
		{"check", "LOUD.WW"},
		{"check", "ww.mod"},
	} {
		s.agree(t, dir, "ww", args...)
	}
}
