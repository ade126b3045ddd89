// Package separate tests w6c, w6a and w6l, as another build system would use them.
package separate

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"strings"
	"testing"

	"ww/test/harness/script"
)

func TestMain(m *testing.M) { script.Main(m, "w6c", "w6a", "w6l") }

func TestScripts(t *testing.T) { script.Run(t) }

func need(t *testing.T, tool string) {
	if _, err := exec.LookPath(tool); err != nil {
		t.Skip("needs " + tool)
	}
}

func example(t *testing.T) *script.Project {
	need(t, "make")
	p := script.NewProject(t, nil)
	p.Env = []string{"MAKEFLAGS="}
	p.Must(os.CopyFS(p.Dir, os.DirFS("../../../examples/make")))
	p.Must(os.RemoveAll(p.Path("out")))
	return p
}

func wantSameBytes(p *script.Project, made string, flags ...string) {
	p.Helper()
	p.Run(0, "ww", append([]string{"build", "-o", "built"}, flags...)...)
	if p.Read(made) != p.Read("built") {
		p.Errorf("%s differs from the output of ww build %v", made, flags)
	}
}

func TestMakeGivesTheBytesOfWWBuild(t *testing.T) {
	p := example(t)
	if _, stderr := p.Run(0, "make", "-j2"); stderr != "" {
		t.Errorf("make printed %s", stderr)
	}
	wantSameBytes(p, "out/areas")
	if got, _ := p.Run(0, p.Path("out/areas")); got != "2 figures cover 10.5\n" {
		t.Errorf("the program printed %q", got)
	}
	p.Run(0, "make", "-j2", "OUT=debug", "W6CFLAGS=-O0")
	wantSameBytes(p, "debug/areas", "-O0")
	p.Run(0, "make", "-j2", "OUT=small", "W6CFLAGS=--strip", "W6LFLAGS=--strip")
	wantSameBytes(p, "small/areas", "--strip")
	p.Run(0, "env", "WWARCH=arm64", "make", "-j2", "OUT=foreign", "W6CFLAGS=-O0")
	wantSameBytes(p, "foreign/areas", "-O0", "--target", "linux/arm64")
}

func TestMakeFollowsAnEditThroughTheDependencyFiles(t *testing.T) {
	p := example(t)
	p.Run(0, "make", "-j2")
	p.Run(0, "make", "--question")
	// The importer has this body inlined.
	p.Write("shapes/shapes.ww", strings.Replace(p.Read("shapes/shapes.ww"), "/ 2.0", "/ 3.0", 1))
	commands, _ := p.Run(0, "make", "--what-if", "./shapes/shapes.ww")
	p.Contains(commands, "-o out/areas.report.o")
	if strings.Contains(commands, "-p fmt") {
		t.Errorf("the library was rebuilt:\n%s", commands)
	}
	wantSameBytes(p, "out/areas")
}

func TestLinkingC(t *testing.T) {
	need(t, "gcc")
	p := example(t)
	p.Write("twice.c", "#include <math.h>\ndouble twice(double x) { return 2 * cbrt(x); }\n")
	p.Write("main.ww", "package main;\nimport fmt;\n@symbol(\"twice\") fn twice(x: f64) f64;\nexport fn main() void = { fmt.println(twice(8.0))!; };\n")
	p.Run(0, "gcc", "-c", "twice.c")
	p.Run(0, "make", "-j2", "LDLIBS=twice.o -lm")
	wantSameBytes(p, "out/areas", "twice.o", "-lm")
	if got, _ := p.Run(0, p.Path("out/areas")); got != "4\n" {
		t.Errorf("the program printed %q", got)
	}
}

func TestAStaleObjectIsRefused(t *testing.T) {
	p := script.NewProject(t, map[string]string{"start.s": ".globl _start\n_start: ud2\n"})
	p.Run(0, "w6a", "start.s")
	p.Run(0, "w6l", "start.o")
	data := []byte(p.Read("start.o"))
	file, err := elf.NewFile(bytes.NewReader(data))
	p.Must(err)
	data[file.Section(".ww.meta").Offset]++ // the format's version
	p.Write("start.o", string(data))
	_, stderr := p.Run(1, "w6l", "start.o")
	p.Contains(stderr, "w6l: start.o: ", "rebuild")
}
