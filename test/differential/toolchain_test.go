package differential

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ww/internal/arch"
	"ww/internal/build"
	"ww/internal/check"
	"ww/internal/compile"
	"ww/internal/iface"
	"ww/internal/link"
	"ww/internal/load"
	"ww/internal/obj"
	"ww/internal/source"
	"ww/internal/target"
	"ww/lib"
	"ww/test/gen"
	"ww/test/harness/emulate"
)

const (
	runTimeout = 20 * time.Second
	// programsPerLoader bounds the memory of a loader, which forgets nothing.
	programsPerLoader = 200
)

type level int

const (
	baseline level = iota
	optimised
	forOldest // these three are for just one level of processor
	forMiddle
	forNewest
	checkedBaseline
	checkedOptimised
	numLevels
)

func (l level) String() string {
	return [...]string{
		"at -O0", "optimised", "with --cpu v1", "with --cpu v2", "with --cpu v3", "sanitised at -O0", "sanitised and optimised",
	}[l]
}

func (l level) optimises() bool { return l != baseline && l != checkedBaseline }

// of returns the platform itself, unless the level names one of its processors that can run here.
func (l level) of(platform *target.Target) *target.Target {
	levels, i := platform.Levels(), int(l-forOldest)
	if l < forOldest || l > forNewest || i >= len(levels) {
		return platform
	}
	if own, err := platform.ForCPU("native"); err == nil && levels[i].Level > own.Level {
		return platform
	}
	return levels[i]
}

func (l level) sanitises() bool { return l >= checkedBaseline }

// detail is how much debug information a program has.
type detail int

const (
	// dropped is made as usual, but not linked.
	dropped detail = iota
	stripped
	usual
	withLocals
)

// A variant is a library package, with or without checks of memory.
type variant struct {
	path      string
	sanitised bool
}

// A disagreement is how a program failed to do what the generator expects.
type disagreement struct {
	level        level
	kind, detail string
}

func (d *disagreement) String() string { return fmt.Sprintf("%s, %s: %s", d.level, d.kind, d.detail) }

// A toolchain builds programs in this process. It compiles the library once, at
// -O0, so that all that the optimiser sees comes from a generator.
type toolchain struct {
	t        *testing.T
	dir      string
	platform *target.Target
	launcher build.Launcher
	// disabled names the passes to leave out.
	disabled []string
	levels   []level
	detail   detail

	programs   int
	loader     *load.Loader
	interfaces map[*load.Package]*check.Package
	library    map[variant]*obj.Object
}

func newToolchain(t *testing.T) *toolchain { return newToolchainFor(t, target.Default()) }

func newToolchainFor(t *testing.T, platform *target.Target) *toolchain {
	emulate.Require(t, platform)
	launcher, err := build.NewLauncher(platform, "", "")
	if err != nil {
		t.Fatal(err)
	}
	return &toolchain{
		t: t, dir: t.TempDir(), platform: platform, launcher: launcher,
		levels: []level{baseline, optimised}, library: map[variant]*obj.Object{},
	}
}

func (tc *toolchain) try(p gen.Program) *disagreement {
	packages := tc.load(p)
	var reports [numLevels]string
	for _, l := range tc.levels {
		executable, err := tc.build(packages, l)
		if mistakes, ok := err.(build.Mistakes); ok {
			return &disagreement{l, "refused with " + strings.Fields(mistakes.List[0].Message)[0], err.Error()}
		} else if err != nil {
			return &disagreement{l, "compiler bug", err.Error()}
		}
		output, messages, status := tc.run(executable)
		switch aborted := status.Signaled() && status.Signal() == syscall.SIGABRT; {
		case aborted != p.Aborts || !aborted && status.ExitStatus() != 0:
			return &disagreement{l, "wrong ending", fmt.Sprintf("wait status %#x, abort expected: %t\n%s", int(status), p.Aborts, messages)}
		case output != p.Output:
			return &disagreement{l, "wrong output", firstDifference(output, p.Output)}
		}
		// The evaluator does not say which check fails first, or on what, but -O0 does.
		reports[l], _, _ = strings.Cut(messages, "\n")
		if reports[l] != reports[baseline] {
			return &disagreement{l, "wrong abort", fmt.Sprintf("%q, not %q", reports[l], reports[baseline])}
		}
	}
	return nil
}

// load returns a program's packages, in order of initialisation.
func (tc *toolchain) load(p gen.Program) []*load.Package {
	if tc.programs%programsPerLoader == 0 {
		tc.loader = load.New(load.Config{Target: tc.platform, Dir: tc.dir, Library: lib.Sources(), Sanitize: true})
		tc.interfaces = map[*load.Package]*check.Package{}
	}
	tc.programs++
	path := filepath.Join(tc.dir, fmt.Sprint(tc.programs))
	p.Output = ""
	save(tc.t, path, p)
	defer os.RemoveAll(path)
	targets, err := tc.loader.Targets(path)
	if err != nil {
		tc.t.Fatal(err)
	}
	return tc.loader.Program(targets[0].Package)
}

func (tc *toolchain) build(packages []*load.Package, l level) ([]byte, error) {
	var objects []*obj.Object
	for _, p := range packages {
		if strings.HasPrefix(p.Path, "internal.sanitize") && !l.sanitises() {
			continue
		}
		object, err := tc.compile(p, l)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	executable, diags := link.Link(arch.Of(tc.platform).Link, objects, link.Options{Strip: tc.detail == dropped})
	if len(diags) > 0 {
		return nil, build.Mistakes{List: diags}
	}
	return executable, nil
}

func (tc *toolchain) compile(p *load.Package, l level) (*obj.Object, error) {
	which := variant{p.Path, l.sanitises()}
	if object := tc.library[which]; object != nil {
		return object, nil
	}
	trees, diags := p.Parse()
	if diags = append(diags, p.Diagnostics...); len(diags) > 0 {
		return nil, build.Mistakes{List: diags}
	}
	imports := map[string]*check.Package{}
	for path, imported := range p.Imports {
		imports[path] = tc.interfaceOf(imported)
	}
	var assembly []*source.File
	for _, f := range p.Assembly {
		assembly = append(assembly, f.File)
	}
	opts := compile.Options{Program: p.IsProgram, Optimize: l.optimises() && !p.IsInLibrary(), Sanitize: l.sanitises(), Verify: true}
	opts.Strip, opts.Locals = tc.detail == stripped && !p.IsInLibrary(), tc.detail == withLocals
	opts.Passes.Disable, opts.Target = tc.disabled, l.of(tc.platform)
	object, diags, err := compile.Package(check.NewPackage(p.Path, trees, imports), assembly, opts)
	if len(diags) > 0 {
		return nil, build.Mistakes{List: diags}
	}
	if p.IsInLibrary() {
		tc.library[which] = object
	}
	return object, err
}

// interfaceOf returns what importers see of a package that has been compiled.
func (tc *toolchain) interfaceOf(p *load.Package) *check.Package {
	if tc.interfaces[p] != nil {
		return tc.interfaces[p]
	}
	trees, _ := p.Parse()
	trees, err := iface.Read(iface.Write(trees), p.FilePath)
	if err != nil {
		tc.t.Fatal(err)
	}
	imports := map[string]*check.Package{}
	for path, imported := range p.Imports {
		imports[path] = tc.interfaceOf(imported)
	}
	tc.interfaces[p] = check.NewPackage(p.Path, trees, imports)
	return tc.interfaces[p]
}

func (tc *toolchain) run(executable []byte) (output, messages string, status syscall.WaitStatus) {
	image, err := build.NewImage("random", executable)
	if err != nil {
		tc.t.Fatal(err)
	}
	defer image.Close()
	ctx, cancel := context.WithTimeout(tc.t.Context(), runTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	path, words, environment := tc.launcher.Invocation(image, []string{"random"})
	cmd := exec.CommandContext(ctx, path)
	cmd.Args, cmd.Env = words, environment
	cmd.Dir, cmd.Stdout, cmd.Stderr = tc.dir, &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // a miscompiled loop must not outlive the test
	if err := cmd.Run(); cmd.ProcessState == nil {
		tc.t.Fatal(err)
	}
	return stdout.String(), stderr.String(), cmd.ProcessState.Sys().(syscall.WaitStatus)
}

func firstDifference(got, want string) string {
	lines := func(text string) []string { return slices.Concat(strings.Split(text, "\n"), []string{"no more"}) }
	gotLines, wantLines := lines(got), lines(want)
	i := 0
	for i < min(len(gotLines), len(wantLines))-1 && gotLines[i] == wantLines[i] {
		i++
	}
	return fmt.Sprintf("line %d is %q, not %q", i+1, gotLines[i], wantLines[i])
}
