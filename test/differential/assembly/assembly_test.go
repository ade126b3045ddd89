// Package assembly takes the fixtures and the library through w6c, w6a and w6l,
// and holds each step against GNU as, readelf and ww build. Without WWTEST_LONG
// it takes a sample.
package assembly

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ww/internal/arch/asmtest"
	"ww/internal/load"
	"ww/internal/target"
	"ww/test/harness/emulate"
	"ww/test/harness/fixture"
	"ww/test/harness/script"
)

func TestMain(m *testing.M) { script.Main(m, "w6c", "w6a", "w6l") }

// A workshop is a directory of interfaces and objects, made for one target at one level of optimisation.
type workshop struct {
	*script.Project
	platform *target.Target
	level    string
	// library holds the standard packages, unless this is that workshop.
	library *workshop
}

func newWorkshop(p *script.Project, platform *target.Target, level string, library *workshop) *workshop {
	p.Env = []string{"WWARCH=" + platform.Arch}
	return &workshop{p, platform, level, library}
}

// isSampled reports whether this run includes the item of a list with the index.
func (w *workshop) isSampled(index int) bool {
	const ofOwn, ofForeign = 12, 60
	return os.Getenv("WWTEST_LONG") != "" || w.platform.IsHost() && index%ofOwn == 0 || index%ofForeign == 1 && !w.platform.IsHost()
}

func (w *workshop) w6c(p *load.Package, flags ...string) string {
	w.Helper()
	args := append([]string{w.level, "-p", p.ImportPath, "-I", "."}, flags...)
	if p.IsInLibrary() {
		args = append(args, "--std")
	} else {
		args = append(args, "-I", w.library.Dir)
	}
	for _, f := range slices.Concat(p.Files, p.Assembly) {
		args = append(args, filepath.Join(p.Dir, filepath.Base(f.Name)))
	}
	stdout, _ := w.Run(0, "w6c", args...)
	return stdout
}

// compile returns the path of a package's object, which it makes if there is none.
func (w *workshop) compile(p *load.Package) string {
	if p.IsInLibrary() && w.library != nil {
		return w.library.compile(p)
	}
	object := w.Path(p.ImportPath + ".o")
	if _, err := os.Stat(object); err != nil {
		w.w6c(p, "-o", object, "-i", p.ImportPath+".wwi")
	}
	return object
}

// compareAssemblers needs the interfaces of the package's imports.
func (w *workshop) compareAssemblers(t *testing.T, p *load.Package, flags ...string) {
	text := w.w6c(p, append(flags, "-S", "-o", "direct.o")...)
	w.Write("listing.s", text)
	w.Run(0, "w6a", "listing.s")
	wantEquivalent(t, asmtest.Read(t, w.Path("listing.o")), asmtest.For(w.platform.Arch).GNU(t, text))
	// The text must also be the whole of what the compiler puts in an object.
	wantEquivalent(t, asmtest.Read(t, w.Path("listing.o")), asmtest.Read(t, w.Path("direct.o")))
	w.readelf("listing.o", "direct.o")
}

func (w *workshop) readelf(files ...string) {
	w.Helper()
	if _, warnings := w.Run(0, emulate.Tool(w.platform, "readelf"), append([]string{"-a", "--wide"}, files...)...); warnings != "" {
		w.Errorf("readelf -a %v:\n%.2000s", files, warnings)
	}
}

// in returns a new workshop for a subtest, with a view of the library's that reports to it.
func (w *workshop) in(t *testing.T) *workshop {
	library := newWorkshop(&script.Project{TB: t, Dir: w.Dir}, w.platform, w.level, nil)
	return newWorkshop(script.NewProject(t, nil), w.platform, w.level, library)
}

// inEachWay runs a test for each target, at both levels.
func inEachWay(t *testing.T, test func(*testing.T, *workshop, *load.Loader)) {
	for _, platform := range target.All() {
		for _, level := range []string{"-O0", "-O1"} {
			t.Run(platform.Arch+level, func(t *testing.T) {
				emulate.Require(t, platform, "as", "readelf")
				library := newWorkshop(script.NewProject(t, nil), platform, level, nil)
				dir := inRoot(t, "lib")
				test(t, library, load.New(load.Config{Target: platform, Dir: library.Dir, Library: os.DirFS(dir), LibraryDir: dir}))
			})
		}
	}
}

func inRoot(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("../../..", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFixtures(t *testing.T) {
	root := inRoot(t, "test/compiler")
	paths, err := fixture.Find(root)
	var programs []*fixture.Fixture
	for i := 0; i < len(paths) && err == nil; i++ {
		var f *fixture.Fixture
		if f, err = fixture.Load(paths[i]); err == nil && (f.Mode == fixture.Run || f.Mode == fixture.Compile) {
			programs = append(programs, f)
		}
	}
	if err != nil || len(programs) == 0 {
		t.Fatal("found no fixtures: ", err)
	}
	inEachWay(t, func(t *testing.T, library *workshop, loader *load.Loader) {
		for i, f := range programs {
			if path := filepath.Join(f.Dir, f.Target); f.IsFor(library.platform) && library.isSampled(i) {
				t.Run(strings.TrimPrefix(path, root+"/"), func(t *testing.T) { library.in(t).tryProgram(t, loader, path) })
			}
		}
	})
}

func (w *workshop) tryProgram(t *testing.T, loader *load.Loader, path string) {
	targets, err := loader.Targets(path)
	w.Must(err)
	var objects []string
	for _, p := range loader.Program(targets[0].Package) {
		objects = append(objects, w.compile(p))
		if !p.IsInLibrary() {
			w.compareAssemblers(t, p)
		}
	}
	if !targets[0].IsProgram {
		return
	}
	w.Run(0, "w6l", objects...)
	w.readelf("a.out")
	w.Run(0, "ww", "build", w.level, "-o", "built", path)
	if len(targets[0].Package.ModuleDirs()) > 0 {
		// Only ww knows of required modules, and names their files after them.
		if linked, built := w.outcomeOf("a.out"), w.outcomeOf("built"); linked != built {
			t.Errorf("the program from w6l gives %s, and from ww build %s", linked, built)
		}
	} else if w.Read("a.out") != w.Read("built") {
		t.Error("w6l and ww build give different bytes")
	}
}

func (w *workshop) outcomeOf(program string) string {
	output, err := w.Command(w.Path(program)).Output()
	return fmt.Sprintf("%q, %v", output, err)
}

// The language's tests are compiled with the library's packages, and so are the library's own.
func TestPackagesWithTheirTests(t *testing.T) {
	inEachWay(t, func(t *testing.T, library *workshop, loader *load.Loader) {
		targets, err := loader.Targets("std", inRoot(t, "test/lang")+"/...")
		library.Must(err)
		for i, target := range targets {
			if library.isSampled(i) {
				t.Run(target.ImportPath, func(t *testing.T) { library.in(t).tryTests(t, loader.Tests(target.Package)) })
			}
		}
	})
}

func (w *workshop) tryTests(t *testing.T, units load.TestUnits) {
	for _, unit := range []*load.Package{units.WhiteBox, units.BlackBox} {
		if len(unit.Files) > 0 {
			for _, p := range load.Closure(unit.Deps...) {
				w.compile(p)
			}
			w.compareAssemblers(t, unit, "-T", "-I", w.library.Dir)
		}
	}
}
