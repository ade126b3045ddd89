// Package bootstrap runs make's targets for the self-hosted stage, each in a copy of the project.
package bootstrap

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ww/internal/target"
	"ww/test/harness/emulate"
	"ww/test/harness/script"
)

func TestMain(m *testing.M) { script.Main(m) }

func root(t *testing.T) string {
	dir, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func find(t *testing.T, tool string) string {
	path, err := exec.LookPath(tool)
	if err != nil {
		t.Skip("needs " + tool)
	}
	return path
}

// checkout copies what a build without Go needs, and any other entries.
func checkout(t *testing.T, others ...string) *script.Project {
	find(t, "make")
	p := &script.Project{TB: t, Dir: filepath.Join(t.TempDir(), "a checkout"), Env: []string{"MAKEFLAGS="}}
	p.Must(os.Mkdir(p.Dir, 0o777))
	for _, entry := range append(others, "Makefile", "docs", "lib", "selfhost", "test/lang") {
		p.Must(os.MkdirAll(filepath.Dir(p.Path(entry)), 0o777))
		p.Run(0, "cp", "-R", filepath.Join(root(t), entry), entry)
	}
	return p
}

// withoutCompilers leaves on the project's PATH only the programs that make nogo and the library's tests run.
func withoutCompilers(t *testing.T, p *script.Project) {
	dir := t.TempDir()
	for tool := range strings.FieldsSeq("sh cat cmp cp cut env grep head mkdir mv printenv rm sed sha256sum sleep") {
		p.Must(os.Symlink(find(t, tool), filepath.Join(dir, tool)))
	}
	p.Env = append(p.Env, "PATH="+dir)
}

// seed builds a ww_ww with the Go stage.
func seed(p *script.Project, name string, flags ...string) {
	p.Run(0, "ww", append([]string{"build", "-o", name, "./selfhost/cmd/ww"}, flags...)...)
}

func wantSame(p *script.Project, first string, others ...string) {
	p.Helper()
	for _, other := range others {
		if p.Read(other) != p.Read(first) {
			p.Errorf("%s differs from %s", other, first)
		}
	}
}

// wantEveryTestPassed holds the report of make nogo to the counts in the manifest.
func wantEveryTestPassed(t *testing.T, p *script.Project, report string) {
	manifest, err := os.ReadFile(filepath.Join(root(t), "test", "manifest"))
	p.Must(err)
	total := 0
	for _, line := range regexp.MustCompile(`(?m)^count \w+ (?:lib|selfhost|test/lang)/\S+ (\d+)$`).FindAllSubmatch(manifest, -1) {
		var count int
		_, err := fmt.Sscan(string(line[1]), &count)
		p.Must(err)
		total += count
	}
	p.Contains(report, fmt.Sprintf("\ndiscovered %d, passed %[1]d,", total))
}

func TestFixedPoint(t *testing.T) {
	p := checkout(t, "go.mod", "go.sum", "cmd", "internal")
	report, _ := p.Run(0, "make", "bootstrap")
	seed(p, "direct", "-O0")
	wantSame(p, "direct", "out/bootstrap/stage1", "out/bootstrap/stage2", "out/bootstrap/stage3", "out/bootstrap/from-optimised")
	p.Contains(report, fmt.Sprintf("fixed point: %x\n", sha256.Sum256([]byte(p.Read("direct")))))

	// The WW stage now differs from the Go one in a single byte of what it writes.
	const file, producer = "selfhost/dwarf/dwarf.ww", `text(e, "ww");`
	p.Contains(p.Read(file), producer)
	p.Write(file, strings.Replace(p.Read(file), producer, `text(e, "wx");`, 1))
	_, complaint := p.Run(2, "make", "bootstrap")
	p.Contains(complaint, "no fixed point: out/bootstrap/stage1 and out/bootstrap/stage2 differ")
}

// eachOtherTarget runs a subtest in a checkout, for each target that this machine can only emulate.
func eachOtherTarget(t *testing.T, test func(p *script.Project, other *target.Target)) {
	for _, other := range target.All() {
		if !other.IsHost() {
			t.Run(other.Arch, func(t *testing.T) {
				emulate.Require(t, other)
				p := checkout(t)
				p.Env = append(p.Env, "WWLIB="+p.Path("lib"))
				test(p, other)
			})
		}
	}
}

func TestFixedPointOfOtherTargets(t *testing.T) {
	eachOtherTarget(t, func(p *script.Project, other *target.Target) {
		seed(p, "cross-built", "-O0", "--target", other.String())
		seed(p, "optimised", "--target", other.String())
		seed(p, "direct", "-O0")
		p.Run(0, emulate.Emulator(other), "cross-built", "build", "-o", "own", "./selfhost/cmd/ww")
		wantSame(p, "cross-built", "own")
		p.Run(0, emulate.Emulator(other), "optimised", "build", "--target", target.Default().String(), "-o", "back", "./selfhost/cmd/ww")
		wantSame(p, "direct", "back")
	})
}

// TestTheGoStageOnOtherMachines would see, say, a constant that is folded with the host's own arithmetic.
func TestTheGoStageOnOtherMachines(t *testing.T) {
	eachOtherTarget(t, func(p *script.Project, other *target.Target) {
		p.Run(0, "env", "GOARCH="+other.Arch, "CGO_ENABLED=0", "go", "build", "-C", root(t), "-trimpath", "-o", p.Path("emulated"), "./cmd/ww")
		code, _ := p.Run(0, "go", "tool", "objdump", "-s", "^ww/", "emulated")
		p.Contains(code, "ww/internal/backend/regalloc.")
		for _, line := range regexp.MustCompile(`(?m)^.*\sFN?M(ADD|SUB)[SD]\s.*$`).FindAllString(code, -1) {
			p.Errorf("a product is fused with a sum, and so rounds otherwise than here: convert it first\n%s", line)
		}
		for _, wanted := range target.All() {
			for _, command := range []string{"build -O0 ./selfhost/cmd/ww", "build ./selfhost/cmd/w6a", "test -c --no-sanitize ./lib/math"} {
				args := append(strings.Fields(command), "--target", wanted.String(), "-o")
				p.Run(0, "ww", append(args, "here")...)
				p.Run(0, emulate.Emulator(other), slices.Concat([]string{"emulated"}, args, []string{"there"})...)
				if p.Read("here") != p.Read("there") {
					p.Errorf("for %s, the machines differ on: ww %s", wanted, command)
				}
			}
		}
	})
}

func TestWithoutGo(t *testing.T) {
	p := checkout(t)
	seed(p, "direct", "-O0")
	seed(p, "the seed")
	withoutCompilers(t, p)
	report, _ := p.Run(0, "make", "nogo", "STAGE0=the seed")
	wantSame(p, "direct", "out/nogo/ww_ww")
	wantEveryTestPassed(t, p, report)
}

func TestWrongSeedsAreNotRun(t *testing.T) {
	p := checkout(t)
	withoutCompilers(t, p)
	p.Must(os.WriteFile(p.Path("other"), []byte("#!/bin/sh\n: >ran\n"), 0o777))
	for line, want := range map[string]string{
		"nogo":                       "name a ww_ww to start from",
		"nogo STAGE0=absent":         "absent is not an executable file",
		"nogo STAGE0=other VERIFY=1": "other is not the recorded stage 0",
	} {
		_, complaint := p.Run(2, "make", strings.Fields(line)...)
		p.Contains(complaint, want)
	}
	if _, err := os.Stat(p.Path("ran")); err == nil {
		t.Error("a seed that is not the recorded one was run")
	}
}

// If this fails because the sources have outgrown the recorded stage 0, docs/bootstrap.md says how to record another.
func TestRecordedStage0(t *testing.T) {
	find(t, "git")
	p := checkout(t)
	history, _ := p.Run(0, "git", "-C", root(t), "rev-parse", "--absolute-git-dir")
	p.Env = append(p.Env, "GIT_DIR="+strings.TrimSpace(history))
	p.Run(0, "make", "stage0")
	seed(p, "direct", "-O0")
	withoutCompilers(t, p)
	report, _ := p.Run(0, "make", "nogo", "STAGE0=out/stage0/ww_ww", "VERIFY=1")
	p.Contains(report, "out/stage0/ww_ww is the recorded stage 0\n")
	wantSame(p, "direct", "out/nogo/ww_ww")
	wantEveryTestPassed(t, p, report)
}

// TestTheDriversTests runs the Go tests of `ww test`, with its signals, floods and
// formats, on ww_ww. It has neither --verify nor a line of progress.
func TestTheDriversTests(t *testing.T) {
	p := checkout(t)
	p.Must(os.MkdirAll(p.Path("bin"), 0o777))
	p.Must(os.MkdirAll(p.Path("share/ww"), 0o777))
	p.Must(os.Symlink(p.Path("lib"), p.Path("share/ww/lib")))
	seed(p, "bin/ww")
	p.Env = append(p.Env, "WWTEST_WW="+p.Path("bin/ww"))
	report, _ := p.Run(0, "go", "test", "-C", root(t), "-count=1", "-v", "-skip", "TestLibrary|TestOnATerminal", "./test/package")
	p.Contains(report, "--- PASS: TestInterruptLeavesNothingBehind", "--- PASS: TestJUnit")
}
