package stages

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ww/internal/iface"
	"ww/internal/load"
	"ww/test/harness/fixture"
)

func (s *stages) loader(dir string) *load.Loader {
	return load.New(load.Config{Dir: dir, Library: os.DirFS(s.library()), LibraryDir: s.library(), Target: s.target})
}

// packages returns those that the arguments name.
func (s *stages) packages(t *testing.T, dir string, args ...string) []*load.Package {
	return named(t, s.loader(dir), args...)
}

func named(t *testing.T, loader *load.Loader, args ...string) (packages []*load.Package) {
	targets, err := loader.Targets(args...)
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range targets {
		packages = append(packages, target.Package)
	}
	return packages
}

// libraryInterfaces returns a directory of the library's .wwi files, for compiling what imports it.
func (s *stages) libraryInterfaces(t *testing.T) (dir string) {
	dir = t.TempDir()
	for _, p := range s.packages(t, s.root, "std") {
		trees, _ := p.Parse()
		writeFile(t, filepath.Join(dir, p.ImportPath+".wwi"), string(iface.Write(trees)))
	}
	return dir
}

// compile compares all that w6c makes of a package, and leaves the files in the first of dirs.
func (s *stages) compile(t *testing.T, p *load.Package, dirs ...string) {
	args := []string{"-O0", "-p", p.ImportPath, "-o", out + "object", "-i", out + "interface", "--imports", "-S"}
	for _, dir := range dirs {
		args = append(args, "-I", dir)
	}
	if p.IsInLibrary() {
		args = append(args, "--std")
	}
	if p.RunsTests {
		args = append(args, "-T")
	}
	for _, f := range slices.Concat(p.Files, p.Assembly) {
		args = append(args, filepath.Base(f.Path))
	}
	for _, f := range p.Assembly {
		s.accept(t, p.Dir, "w6a", "-o", out+"object", filepath.Base(f.Path))
	}
	o := s.accept(t, p.Dir, "w6c", args...)
	writeFile(t, filepath.Join(dirs[0], p.ImportPath+".wwi"), o["interface"])
	writeFile(t, filepath.Join(dirs[0], p.ImportPath+".o"), o["object"])
}

// compileSeparately compiles some packages, and those outside the library that they import.
func (s *stages) compileSeparately(t *testing.T, library string, packages []*load.Package) {
	built := t.TempDir()
	for _, p := range load.Closure(packages...) {
		if !p.IsInLibrary() && len(p.Files) > 0 { // a directory may hold only tests
			s.compile(t, p, built, library)
		}
	}
}

// TestSeparateProgram compares each step from the sources of a program and the library to its executable.
func TestSeparateProgram(t *testing.T) {
	eachTarget(t, func(t *testing.T, s *stages) {
		loader, built := s.loader(s.root), t.TempDir()
		wanted := []string{"./examples/make"}
		if isLong() {
			wanted = []string{"./selfhost/cmd/ww", "./selfhost/...", "std"}
		}
		packages := named(t, loader, wanted...)
		program := loader.Program(packages[0])
		for _, p := range load.Closure(slices.Concat(program, packages)...) {
			s.compile(t, p, built)
		}
		args := []string{"-o", out + "program"}
		for _, p := range program {
			args = append(args, p.ImportPath+".o")
		}
		s.accept(t, built, "w6l", args...)
	})
}

func TestSeparateFixtures(t *testing.T) {
	eachTarget(t, func(t *testing.T, s *stages) {
		interfaces := s.libraryInterfaces(t)
		s.eachFixture(t, isAccepted, func(t *testing.T, f *fixture.Fixture) {
			s.compileSeparately(t, interfaces, s.packages(t, f.Dir, f.Target))
		})
	})
}

func TestSeparateExamplesAndLanguageTests(t *testing.T) {
	eachTarget(t, func(t *testing.T, s *stages) {
		interfaces, loader := s.libraryInterfaces(t), s.loader(s.root)
		for _, dir := range s.entries(t, "examples") {
			s.compileSeparately(t, interfaces, s.packages(t, dir, "."))
		}
		wanted := "./test/lang/generics"
		if isLong() {
			wanted = "./test/lang/..."
		}
		for _, p := range named(t, loader, wanted) {
			s.compileSeparately(t, interfaces, []*load.Package{loader.Tests(p).WhiteBox})
		}
	})
}
