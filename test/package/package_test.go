// Package packagetest tests `ww test` from outside, and runs the library's tests with it.
package packagetest

import (
	"regexp"
	"strings"
	"testing"

	"ww/test/harness/script"
)

func TestMain(m *testing.M) { script.Main(m) }

func TestScripts(t *testing.T) { script.Run(t) }

func TestLibraryAtO0(t *testing.T) { testLibrary(t, "-O0") }

func TestLibraryOptimised(t *testing.T) { testLibrary(t, "-O1") }

func testLibrary(t *testing.T, level string) {
	report, _ := script.NewProject(t, nil).Run(0, "ww", "test", level, "--verify", "--no-skips", "std")
	counts := regexp.MustCompile(`(?m)^discovered (\d+), passed (\d+), .*\n\z`).FindStringSubmatch(report)
	if counts == nil || counts[1] == "0" || counts[1] != counts[2] {
		t.Errorf("not every test passed:\n%s", report)
	}
}

// newSuite returns a module named app with one test file, and a directory of its own for temporary files.
func newSuite(t testing.TB, imports, tests string) *script.Project {
	text := "package app;\n"
	for path := range strings.FieldsSeq(imports) {
		text += "import " + path + ";\n"
	}
	p := script.NewProject(t, map[string]string{"ww.mod": "module app\n", "app_test.ww": text + tests, "_tmp/keep": ""})
	p.Env = []string{"TMPDIR=" + p.Path("_tmp")}
	return p
}

// eachWay runs a test on the command lines for the same tests: through ww, and the binary alone.
func eachWay(t *testing.T, p *script.Project, test func(p *script.Project, program string, args ...string)) {
	p.Run(0, "ww", "test", "-c")
	t.Run("ww", func(t *testing.T) { test(&script.Project{TB: t, Dir: p.Dir, Env: p.Env}, "ww", "test", ".") })
	t.Run("alone", func(t *testing.T) { test(&script.Project{TB: t, Dir: p.Dir, Env: p.Env}, p.Path("app.test")) })
}
