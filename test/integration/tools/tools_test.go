// Package tools tests ww fmt, doc, init and lsp as people use them.
package tools

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func run(t *testing.T, scripts ...string) {
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	ww := os.Getenv("WWTEST_WW")
	if ww == "" {
		ww = filepath.Join(t.TempDir(), "ww")
		if output, err := exec.Command("go", "build", "-o", ww, "ww/cmd/ww").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	testscript.Run(t, testscript.Params{Files: scripts, RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", filepath.Dir(ww)+string(filepath.ListSeparator)+env.Getenv("PATH"))
		env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
		env.Setenv("ROOT", root)
		return nil
	}})
}

func TestFmt(t *testing.T)     { run(t, "testdata/fmt.txtar") }
func TestDoc(t *testing.T)     { run(t, "testdata/doc.txtar") }
func TestInit(t *testing.T)    { run(t, "testdata/init.txtar") }
func TestFormats(t *testing.T) { run(t, "testdata/formats.txtar") }

func TestNeovim(t *testing.T) {
	if _, err := exec.LookPath("nvim"); err != nil {
		t.Skip("needs nvim")
	}
	run(t, "testdata/neovim.txtar")
}
