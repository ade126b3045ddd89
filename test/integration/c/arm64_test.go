package c

// The scripts of this package are run for arm64 too, with the cross tools under their usual
// names. Each is first rewritten, to give the programs that it starts to qemu.

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"ww/test/harness/emulate"
	"ww/test/harness/script"
)

var arm64 = emulate.Target("arm64")

func TestObjectsOnARM64(t *testing.T) { runOnARM64(t, "objects") }

func TestLibrariesOnARM64(t *testing.T) {
	names := "shared"
	if os.Getenv("WWTEST_LONG") != "" {
		names += " addresses archive carried flags header libc libraries loading own_threads placement sanitize sections threads"
	}
	runOnARM64(t, strings.Fields(names)...)
}

func runOnARM64(t *testing.T, names ...string) {
	tools := []string{"gcc", "g++", "ar", "nm", "strip"}
	emulate.Require(t, arm64, tools...)
	p := script.NewProject(t, nil)
	p.Must(os.Mkdir(p.Path("bin"), 0o777))
	for _, name := range tools {
		path, _ := exec.LookPath(emulate.Tool(arm64, name))
		p.Must(os.Symlink(path, p.Path("bin/"+name)))
	}
	for _, name := range names {
		text, err := os.ReadFile("testdata/" + name + ".txtar")
		p.Must(err)
		p.Write(name+".txtar", forARM64(string(text)))
	}
	params := script.Params(p.Dir)
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("PATH", p.Path("bin")+string(filepath.ListSeparator)+env.Getenv("PATH"))
		env.Setenv("WWARCH", arm64.Arch)
		env.Setenv("QEMU_LD_PREFIX", "/usr/"+arm64.Triple())
		return setup(env)
	}
	testscript.Run(t, params)
}

// forARM64 also drops the lines that start with [amd64].
func forARM64(text string) string {
	started := regexp.MustCompile(`(?m)(^|exec |^exits \d+ |sh -c '|libs' |check\.sh )(\./\w+( |$))`)
	text = started.ReplaceAllString(text, "${1}"+emulate.Emulator(arm64)+" $2")
	text = regexp.MustCompile(`(?m)^\[amd64\].*`).ReplaceAllString(text, "")
	return strings.NewReplacer(
		// Only in this model does code hold an address that would move.
		"-fno-pic -O1 anchored.c", "-fno-pic -mcmodel=large -O1 anchored.c",
		"R_X86_64_32", "R_AARCH64_",
		" -Wa,-mrelax-relocations=no", "",
		"stdout 'ww test -", "stdout 'ww test --target=linux/arm64 -",
		`.ww:\d+\n$'`, `.ww:\d+\nqemu: .*\n$'`,
		// These two measure the memory of the process, which is mostly qemu's.
		"\"$@\" many\n\"$@\" orphans\n", "",
		"cc failed", emulate.Tool(arm64, "gcc")+" failed",
	).Replace(text)
}
