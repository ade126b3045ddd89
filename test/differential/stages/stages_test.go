// Package stages puts the same inputs through the Go toolchain and the one in
// selfhost/, and requires the same of both: status, messages and every byte written.
package stages

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ww/internal/target"
	"ww/test/harness/script"
)

const commandTimeout = 2 * time.Minute

func TestMain(m *testing.M) { script.Main(m, "w6c", "w6a", "w6l") }

// isLong says whether there is time to put every input through every program.
func isLong() bool { return os.Getenv("WWTEST_LONG") != "" }

// A stage is a directory of the toolchain's programs.
type stage string

func (st stage) path(program string) string { return filepath.Join(string(st), program) }

// stages are the two toolchains, the target that they work for, and the project's root.
type stages struct {
	root       string
	inGo, inWW stage
	target     *target.Target
}

// newStages finds the WW stage's programs where make puts them: beside ww, as NAME_ww.
// It gives them the Go stage's names, which is what they then call themselves in messages.
func newStages(t *testing.T) *stages {
	t.Helper()
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	s := &stages{root: root, inGo: stage(filepath.Dir(script.WW())), inWW: stage(t.TempDir()), target: target.Default()}
	p := &script.Project{TB: t, Dir: root}
	for _, program := range []string{"ww", "w6c", "w6a", "w6l"} {
		built := s.inGo.path(program + "_ww")
		if _, err := os.Stat(built); err != nil {
			p.Run(0, "ww", "build", "-o", built, "./selfhost/cmd/"+program)
		}
		p.Must(os.Symlink(built, s.inWW.path(program)))
	}
	return s
}

// eachTarget runs a subtest for this machine's target and, in a long run, for the others. A short run has eachOtherTarget's tests instead.
func eachTarget(t *testing.T, test func(*testing.T, *stages)) {
	forTargets(t, func(platform *target.Target) bool { return isLong() || platform == target.Default() }, test)
}

func eachOtherTarget(t *testing.T, test func(*testing.T, *stages)) {
	forTargets(t, func(platform *target.Target) bool { return platform != target.Default() }, test)
}

func forTargets(t *testing.T, isWanted func(*target.Target) bool, test func(*testing.T, *stages)) {
	s := newStages(t)
	for _, platform := range target.All() {
		if isWanted(platform) {
			t.Run(platform.Arch, func(t *testing.T) { test(t, s.workingFor(platform)) })
		}
	}
}

func (s stages) workingFor(platform *target.Target) *stages {
	s.target = platform
	return &s
}

func (s *stages) library() string { return filepath.Join(s.root, "lib") }

// An outcome is all that a command did, by part. Each file written is a part too.
type outcome map[string]string

const status, stdout, stderr = "the status", "standard output", "standard error"

func (o outcome) succeeded() bool { return o[status] == "exit status 0" }

// out starts an argument that names a file for the command to write.
const out = "OUT/"

// run runs one of a stage's programs in a directory, or for "" in the one that out stands for.
func (s *stages) run(t *testing.T, st stage, dir, program string, args ...string) outcome {
	t.Helper()
	written := t.TempDir()
	defer os.RemoveAll(written) // at once, since a test may build thousands of programs
	ctx, cancel := context.WithTimeout(t.Context(), commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, st.path(program))
	for _, arg := range args {
		if name, ok := strings.CutPrefix(arg, out); ok {
			arg = filepath.Join(written, name)
		}
		cmd.Args = append(cmd.Args, arg)
	}
	var printed, complaints bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = cmp.Or(dir, written), &printed, &complaints
	cmd.Env = []string{"WWLIB=" + s.library(), "WWCACHE=" + os.Getenv("WWCACHE"), "WWMODULES=" + store, "PATH=" + os.Getenv("PATH")}
	if s.target != target.Default() {
		cmd.Env = append(cmd.Env, "WWARCH="+s.target.Arch)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	o := outcome{status: cmd.ProcessState.String(), stdout: printed.String(), stderr: complaints.String()}
	files, err := os.ReadDir(written)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		contents, err := os.ReadFile(filepath.Join(written, f.Name()))
		if err != nil {
			t.Fatal(err)
		}
		o[f.Name()] = string(contents)
	}
	return o
}

// agree requires that a command does the same in both stages, and returns what that is.
func (s *stages) agree(t *testing.T, dir, program string, args ...string) outcome {
	t.Helper()
	want, got := s.run(t, s.inGo, dir, program, args...), s.run(t, s.inWW, dir, program, args...)
	if !maps.Equal(got, want) {
		t.Errorf("in %s, the stages differ on: %s %s\n%s", dir, program, strings.Join(args, " "), differences(got, want))
	}
	return want
}

// accept is agree for a command that must succeed, lest both stages fail alike and nothing be compared.
// Only a C library that a cross compiler does not bring, such as OpenSSL, may be missing.
func (s *stages) accept(t *testing.T, dir, program string, args ...string) outcome {
	t.Helper()
	o := s.agree(t, dir, program, args...)
	lacksLibrary := !s.target.IsHost() && strings.Contains(o[stderr], "cannot find library '")
	if !o.succeeded() && !lacksLibrary {
		t.Fatalf("in %s, %s %s: %s\n%s", dir, program, strings.Join(args, " "), o[status], o[stderr])
	}
	return o
}

func differences(got, want outcome) (report string) {
	parts := slices.AppendSeq(slices.Collect(maps.Keys(got)), maps.Keys(want))
	slices.Sort(parts)
	for _, part := range slices.Compact(parts) {
		g, w := got[part], want[part]
		if g == w {
			continue
		}
		at := 0
		for at < min(len(g), len(w)) && g[at] == w[at] {
			at++
		}
		report += fmt.Sprintf("%s, at byte %d:\n  WW: %q\n  Go: %q\n", part, at, around(g, at), around(w, at))
	}
	return report
}

func around(text string, at int) string {
	const before, after = 80, 160
	return text[max(at-before, 0):min(at+after, len(text))]
}

// writeFiles makes a directory of the files that have any text.
func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		if text != "" {
			writeFile(t, filepath.Join(dir, name), text)
		}
	}
	return dir
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
