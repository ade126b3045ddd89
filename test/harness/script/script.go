// Package script tests the ww command as its users run it: from text archives
// in the language of testscript, and from Go.
package script

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"

	"ww/test/harness/emulate"
)

const binaryVariable = "WWTEST_WW"

// Main runs a package's tests. Unless the harness has done so, it first builds
// ww and the other named commands, and gives ww a cache, away from the user's
// own. The commands' directory comes first in PATH.
func Main(m *testing.M, others ...string) {
	if os.Getenv(binaryVariable) == "" {
		dir, err := os.MkdirTemp("", "ww-script-")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		ww := filepath.Join(dir, "ww")
		build := exec.Command("go", "build", "-o", dir, "ww/cmd/ww")
		for _, name := range others {
			build.Args = append(build.Args, "ww/cmd/"+name)
		}
		build.Stderr = os.Stderr
		if err := errors.Join(build.Run(), os.Setenv(binaryVariable, ww), os.Setenv("WWCACHE", dir), os.Unsetenv("WWLIB")); err != nil {
			panic(err)
		}
	}
	if err := os.Setenv("PATH", filepath.Dir(WW())+string(filepath.ListSeparator)+os.Getenv("PATH")); err != nil {
		panic(err)
	}
	m.Run()
}

// WW returns the path of the command under test.
func WW() string { return os.Getenv(binaryVariable) }

// Run runs each archive in testdata as a subtest.
func Run(t *testing.T) { testscript.Run(t, Params("testdata")) }

// Params returns how to run the archives in a directory. They have these commands too:
//
//	exits STATUS PROGRAM ARGS...  like exec, for a program that must exit so
//	report FILE                   like cmp stdout FILE, with T for every measured time
//	only DIR NAMES...             the directory holds just these entries
func Params(dir string) testscript.Params {
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("WWCACHE", os.Getenv("WWCACHE"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "report": report, "only": only},
	}
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("got %s, want exit status %s", got, args[0])
	}
}

// Untimed replaces the measured times in a test report with T.
func Untimed(text string) string {
	return regexp.MustCompile(`([(\t])\d+\.\d+s`).ReplaceAllString(text, "${1}T")
}

func report(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: report FILE")
	}
	if got, want := Untimed(ts.ReadFile("stdout")), ts.ReadFile(args[0]); got != want {
		ts.Fatalf("the report differs:\n%s", diff.Diff("got", []byte(got), "want", []byte(want)))
	}
}

func only(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 1 {
		ts.Fatalf("usage: only DIR NAMES...")
	}
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got, want := strings.Join(names, " "), strings.Join(args[1:], " "); got != want {
		ts.Fatalf("%s holds [%s], want [%s]", args[0], got, want)
	}
}

// A Project is a directory in which a Go test runs commands.
type Project struct {
	testing.TB
	Dir string
	// Env is added to each command's environment.
	Env []string
}

// NewProject returns a new directory with the files, which are named with slashes.
func NewProject(t testing.TB, files map[string]string) *Project {
	p := &Project{TB: t, Dir: t.TempDir()}
	for name, text := range files {
		p.Write(name, text)
	}
	return p
}

// Path returns the absolute path of a file.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, name) }

// Must fails the test if there is an error.
func (p *Project) Must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// Write makes or replaces a file.
func (p *Project) Write(name, text string) {
	p.Must(os.MkdirAll(filepath.Dir(p.Path(name)), 0o777))
	p.Must(os.WriteFile(p.Path(name), []byte(text), 0o666))
}

// Read returns a file's contents.
func (p *Project) Read(name string) string {
	data, err := os.ReadFile(p.Path(name))
	p.Must(err)
	return string(data)
}

// Command returns a command that has not started. The program "ww" is the one under
// test, and one at an absolute path may be for any target.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	if program == "ww" {
		program = WW()
	}
	command := emulate.Command(program, args...)
	command.Dir, command.Env = p.Dir, append(os.Environ(), p.Env...)
	return command
}

// Run runs a program, which must exit with the status.
func (p *Project) Run(status int, program string, args ...string) (stdout, stderr string) {
	p.Helper()
	var out, errOut bytes.Buffer
	command := p.Command(program, args...)
	command.Stdout, command.Stderr = &out, &errOut
	if err := command.Run(); command.ProcessState.ExitCode() != status {
		p.Fatalf("%s %q: got %v, want exit status %d\n%.8000s%.8000s", program, args, err, status, &out, &errOut)
	}
	return out.String(), errOut.String()
}

// Contains fails the test unless the text has each of the parts.
func (p *Project) Contains(text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("no %q in:\n%.8000s", part, text)
		}
	}
}

// Repeat joins n copies of a text, with each # in it replaced by the copy's number, from 0.
func Repeat(text string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)))
	}
	return b.String()
}
