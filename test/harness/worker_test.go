package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func treeOf(t *testing.T, files map[string]string) Tree {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		write(t, filepath.Join(root, name), text)
	}
	return Tree{Root: root, WW: filepath.Join(root, "ww"), Self: []string{self}}
}

// A synthetic compiler is a script that can say one diagnostic, or write a program.
const compilerPrelude = `#!/bin/sh
args=$*
while [ $# -gt 0 ]; do [ "$1" = -o ] && out=$2; shift; done
with() { case " $args " in *" $1 "*) true ;; *) false ;; esac; }
say() { printf '{"file":"f.ww","line":%d,"column":1,"stage":"%s","message":"%s"}\n' "$@"; }
program() { printf '#!/bin/sh\n%s\n' "$1" >"$out"; chmod +x "$out"; }
`

func TestFixturesAgainstSyntheticCompilers(t *testing.T) {
	const (
		refused = "//ww:error check\nx // ERROR \"bad x\"\n"
		aborts  = "//ww:signal ABRT\nx // ABORT \"why\"\n"
		listed  = "//ww:compile\n//ww:asm f \"lea\"\n//ww:asm-not f \"mul\"\n"
	)
	type trial struct {
		name, fixture, compiler string
		outcome                 Outcome
		reason                  string
	}
	trials := []trial{
		{"refused", refused, "say 2 check 'a bad x here'; exit 1", Pass, ""},
		{"wrong stage", refused, "say 2 parse 'bad x'; exit 1", Fail, "refused at stage parse, want check"},
		{"wrong line", refused, "say 3 check 'bad x'; exit 1", Fail, "missing diagnostic f.ww:2: bad x"},
		{"wrong message", refused, "say 2 check 'bad y'; exit 1", Fail, "unmarked diagnostic f.ww:2: bad y"},
		{"said twice", refused, "say 2 check 'bad x'; say 2 check 'bad x'; exit 1", Fail, "unmarked diagnostic"},
		{"silent refusal", refused, "exit 1", Fail, "missing diagnostic"},
		{"accepted", refused, "true", Fail, "exit status 0, want status 1"},
		{"accepted by one level", refused, "with -O0 && exit; say 2 check 'bad x'; exit 1", Fail, "at -O0"},
		{"internal error", refused, "say 2 check 'bad x'; exit 3", Fail, "exit status 3"},
		{"crash", refused, "say 2 check 'bad x'; kill -SEGV $$", Fail, "segmentation fault"},
		{"noise", refused, "say 2 check 'bad x'; echo panic >&2; exit 1", Fail, "panic"},
		{"late refusal", strings.Replace(refused, "check", "link", 1), "with check && exit; say 2 link 'bad x'; exit 1", Pass, ""},

		{"checked", "//ww:check\n", "with check", Pass, ""},
		{"not checked", "//ww:check\n", "exit 1", Fail, "want a silent success"},
		{"runs", "//ww:run\n", "with --verify && program true", Pass, ""},
		{"no program", "//ww:run\n", "true", Error, "no such file"},
		{"wrong at -O0", "//ww:run\n", "program true; ! with -O0 || program false", Fail, "at -O0"},
		{"wrong when optimised", "//ww:run\n", "program true; with -O0 || program false", Fail, "optimised"},
		{"unexpected output", "//ww:run\n", "program 'echo hi'", Fail, "the output is wrong"},
		{"unexpected error output", "//ww:run\n", "program 'echo hi >&2'", Fail, "wrote to standard error"},
		{"endless output", "//ww:run\n", "program 'exec yes'", Fail, "bytes of output"},
		{"output contained", "//ww:run\n//ww:stdout \"b\"\n", "program 'echo abc'", Pass, ""},
		{"output lacking", "//ww:run\n//ww:stdout \"d\"\n", "program 'echo abc'", Fail, `lacks "d"`},
		{"endless program", "//ww:run\n//ww:timeout 300ms\n", "program 'sleep 600'", Timeout, ""},
		{"aborts", aborts, "program 'echo f.ww:2:1: why >&2; kill -ABRT $$'", Pass, ""},
		{"aborts elsewhere", aborts, "program 'echo f.ww:21:1: why >&2; kill -ABRT $$'", Fail, "not reported as f.ww:2"},
		{"exits like an abort", aborts, "program 'echo f.ww:2:1: why >&2; exit 134'", Fail, "exit status 134"},

		{"listing", listed, `! with -S || printf 'p.f:\n\tlea\n\t.size\np.g:\n\tmul\n\t.size\n'`, Pass, ""},
		{"listing lacks", listed, `! with -S || printf 'p.f:\n\t.size\np.g:\n\tlea\n\t.size\n'`, Fail, "does not match"},
		{"listing has", listed, `! with -S || printf 'p.f:\n\tlea\n\tmul\n\t.size\n'`, Fail, "matches"},
		{"listing without the function", "//ww:compile\n//ww:asm-not f \"mul\"\n", "true", Fail, "no function f"},
		{"no directive", "x\n", "true", Error, "no check, compile"},
	}
	for _, status := range []int{124, 125, 126, 127, 137} {
		exits := fmt.Sprintf("program 'exit %d'", status)
		trials = append(trials,
			trial{"unexpected status", "//ww:run\n", exits, Fail, fmt.Sprint("exit status ", status)},
			trial{"expected status", fmt.Sprint("//ww:run-exit ", status), exits, Pass, ""})
	}
	for _, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			expect(t, onlyFixture(t, map[string]string{"ww": compilerPrelude + c.compiler, "test/compiler/f.ww": c.fixture}), c.outcome, c.reason)
		})
	}
}

func onlyFixture(t *testing.T, files map[string]string) Case {
	t.Helper()
	cases, err := treeOf(t, files).fixtures(suite{name: "compiler"})
	if err != nil || len(cases) != 1 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	return cases[0]
}

func TestFixtureFiles(t *testing.T) {
	files := map[string]string{"test/compiler/m/ww.mod": "", "test/compiler/m/main.ww": "//ww:run", "test/compiler/m/main.in": "a\n", "test/compiler/m/main.out": "a\n"}
	expect(t, onlyFixture(t, files), Error, "no such file") // there is no compiler
	files["ww"] = compilerPrelude + "program cat"
	expect(t, onlyFixture(t, files), Pass, "")
	files["test/compiler/m/main.out"] = "a"
	expect(t, onlyFixture(t, files), Fail, "the output is wrong")
	files["test/compiler/m/main.ww"] = "//ww:run\n//ww:needs no-such-tool"
	expect(t, onlyFixture(t, files), Skip, "needs no-such-tool")
}

func TestFixturesForOneTarget(t *testing.T) {
	const lists = `case $args in *-S*arm64*) printf 'f:\n\tcsel\n\t.size\n' ;; *-S*) printf 'f:\n\tcmov\n\t.size\n' ;; esac`
	for text, want := range map[string]Outcome{
		"//ww:asm f \"cmov\"\n//ww:asm linux/arm64 f \"csel\"": Pass,
		"//ww:asm f \"cmov\"\n//ww:asm linux/arm64 f \"cmov\"": Fail,
		"//ww:target linux/arm64\n//ww:asm f \"csel\"":         Pass,
		"//ww:target linux/arm64\n//ww:asm f \"cmov\"":         Fail,
	} {
		expect(t, onlyFixture(t, map[string]string{"ww": compilerPrelude + lists, "test/compiler/f.ww": "//ww:compile\n" + text}), want, "")
	}
}

func TestTheEmulatedSuiteHasWhatIsForItsTarget(t *testing.T) {
	tree := treeOf(t, map[string]string{
		"test/compiler/any.ww": "//ww:run", "test/compiler/one.ww": "//ww:run\n//ww:target linux/amd64",
		"lib/a/a_amd64_test.ww": "@test fn theirs() void = void;", "lib/a/a_arm64_test.ww": "@test fn ours() void = void;",
	})
	fixtures, fixturesErr := tree.fixtures(suite{name: EmulatedSuite})
	tests, testsErr := tree.wwCases(suite{name: EmulatedSuite}, libraryRoot)
	if len(fixtures) != 1 || fixtures[0].ID != "arm64/test/compiler/any.ww" || len(tests) != 1 || tests[0].ID != "arm64/lib/a/a.ours" {
		t.Errorf("got %+v, %v and %+v, %v", fixtures, fixturesErr, tests, testsErr)
	}
}

const goTests = `package p

import (
	"fmt"
	"os"
	"testing"
)

func TestPasses(t *testing.T)    { fmt.Print("no newline") }
func TestFails(t *testing.T)     { fmt.Println("--- PASS: TestFails"); t.Fail() }
func TestExits(t *testing.T)     { os.Exit(0) }
func TestSkips(t *testing.T)     { t.Run("inner", func(t *testing.T) { t.Skip("lazy") }) }
func TestNeeds(t *testing.T)     { t.Skip("needs no-such-tool") }
func TestPretends(t *testing.T)  { t.Skip("needs sh") }
func TestScripts(t *testing.T)   { t.Run("a", func(*testing.T) {}) }
func Testimony()                 {}
func FuzzSeeds(f *testing.F)     { f.Add(1); f.Fuzz(func(t *testing.T, n int) { t.Fail() }) }
func Example() {
	fmt.Println(1)
	// Output: 1
}
`

func TestGoTests(t *testing.T) {
	tree := treeOf(t, map[string]string{
		"go.mod": "module m\n", "test/manifest": "", "internal/p/p_test.go": goTests,
		"internal/p/testdata/a.txtar": "", "internal/p/testdata/unrun.txtar": "",
		"internal/q/q_test.go": "package q\nimport \"testing\"\nfunc TestBroken(t *testing.T) { undefined() }\n",
	})
	plan := planOf(t, "")
	var err error
	if plan.Corpora, err = tree.Corpora([]string{"unit"}); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, r := range mustRun(t, plan).Results {
		got[filepath.Base(r.ID)] = string(r.Outcome)
		if r.Declared {
			got[filepath.Base(r.ID)] += ", declared"
		}
	}
	want := map[string]string{
		"TestPasses": "pass", "TestFails": "fail", "TestExits": "fail", "TestSkips": "skip", "TestNeeds": "skip, declared",
		"TestPretends": "skip", "a": "pass", "unrun": "error", "FuzzSeeds": "fail", "Example": "pass", "TestBroken": "error",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	missing := plan.Corpora[0].Cases[0]
	missing.Build = nil
	if err := os.RemoveAll(filepath.Join(tree.Root, "out")); err != nil {
		t.Fatal(err)
	}
	expect(t, missing, Error, "no such file")

	write(t, filepath.Join(tree.Root, "test", "forgotten", "a.ww"), "")
	if _, err := tree.Corpora(nil); err == nil || !strings.Contains(err.Error(), "test/forgotten") {
		t.Errorf("a directory that no suite runs: %v", err)
	}
}

func TestWWTestsAgainstSyntheticRunners(t *testing.T) {
	const counts = "echo discovered %d, passed %d, failed %d, skipped %d, timed out 0, not run 1, errors 0"
	passes := fmt.Sprintf(counts, 2, 1, 0, 0)
	for _, c := range []struct {
		optimised string
		outcome   Outcome
		reason    string
	}{
		{`[ $1 = m.a.b_test.outer ] && ` + passes, Pass, ""},
		{fmt.Sprintf(counts, 2, 0, 1, 0), Fail, "-O1"},
		{passes + "; exit 1", Fail, "-O1"},
		{fmt.Sprintf(counts, 2, 0, 0, 1), Skip, "-O1"},
		{fmt.Sprintf(counts, 2, 0, 0, 0), Error, "no verdict"},
		{passes + "; echo more", Error, "no verdict"},
		{fmt.Sprintf(counts, 3, 1, 0, 0), Error, "3 tests, but the source has 2"},
	} {
		tree := treeOf(t, map[string]string{
			"ww":                      compilerPrelude + fmt.Sprintf("if with -O0; then program '%s'; else program '%s'; fi", passes, c.optimised),
			"test/lang/ww.mod":        "module m\n",
			"test/lang/a/b/b.ww":      "package b;\n@test fn inner() void = void;\n",
			"test/lang/a/b/b_test.ww": "package b_test;\n@test fn outer() void = void;\n",
		})
		cases, err := tree.wwCases(suite{timeout: time.Minute}, languageRoot)
		if err != nil || len(cases) != 2 || cases[0].ID != "test/lang/a/b/b.inner" {
			t.Fatalf("got %+v, %v", cases, err)
		}
		expect(t, cases[1], c.outcome, c.reason)
	}
}
