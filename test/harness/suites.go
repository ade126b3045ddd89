package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ww/internal/target"
	"ww/test/harness/emulate"
	"ww/test/harness/fixture"
)

const (
	fixtureRoot    = "test/compiler"
	languageRoot   = "test/lang"
	libraryRoot    = "lib"
	selfhostRoot   = "selfhost"
	fixtureTimeout = time.Minute
	// emulationSlowdown multiplies a fixture's timeout under qemu.
	emulationSlowdown = 4
)

// A suite is the Go tests under some directories, and the WW tests under others.
type suite struct {
	name    string
	goRoots []string
	wwRoots []string
	timeout time.Duration
}

// EmulatedSuite is named for its target's processor.
const EmulatedSuite = "arm64"

// platform returns the target that a suite's fixtures and WW tests are built for.
func (s suite) platform() *target.Target { return target.OrDefault(emulate.Target(s.name)) }

// id returns that of a case, which starts with the suite's name if another suite has the case too.
func (s suite) id(name string) string {
	if s.name == EmulatedSuite {
		return s.name + "/" + name
	}
	return name
}

// suites returns every suite, those with the slowest cases first.
func suites() []suite {
	return []suite{
		{"lint", []string{"test/lint"}, nil, 15 * time.Minute},
		{"bootstrap", []string{"test/bootstrap"}, nil, 30 * time.Minute},
		{"differential", []string{"test/differential", "test/gen"}, nil, 3 * time.Minute},
		{"integration", []string{"test/integration", "bench"}, nil, 3 * time.Minute},
		{"package", []string{"test/package"}, []string{libraryRoot, selfhostRoot}, 3 * time.Minute},
		{"harness", []string{"test/harness"}, nil, 3 * time.Minute},
		{"unit", []string{"cmd", "internal", "lib"}, nil, 3 * time.Minute},
		{"compiler", nil, []string{languageRoot}, 3 * time.Minute}, // and the fixtures
		// This runs the fixtures and the WW tests again, under qemu.
		{EmulatedSuite, nil, []string{libraryRoot, languageRoot}, 5 * time.Minute},
		// These two run the others' Go tests again, built another way.
		{"race", nil, nil, 15 * time.Minute},
		{"fuzz", nil, nil, 5 * time.Minute},
	}
}

// SuiteNames returns the names of all suites.
func SuiteNames() (names []string) {
	for _, s := range suites() {
		names = append(names, s.name)
	}
	return names
}

// SuitesOf returns the suites that a make target runs, or nil.
func SuitesOf(target string) []string {
	switch target {
	case "test-all":
		return SuiteNames()
	case "test":
		return slices.DeleteFunc(SuiteNames(), func(s string) bool { return s == "bootstrap" || s == "race" || s == "fuzz" })
	case "test-fast":
		return []string{"unit", "compiler"}
	}
	return slices.DeleteFunc(SuiteNames(), func(s string) bool { return "test-"+s != target })
}

// SmokeSet returns the groups of fixtures that test-fast runs.
func SmokeSet() []string { return []string{fixtureRoot + "/pitfalls", fixtureRoot + "/programs"} }

// EmulatedSample returns the groups of the emulated suite that make test runs.
func EmulatedSample() []string {
	return []string{
		fixtureRoot + "/pitfalls", fixtureRoot + "/programs", fixtureRoot + "/threads",
		languageRoot + "/functions", libraryRoot + "/bytes",
	}
}

// A Tree is a checkout of the project, and the means to test it.
type Tree struct {
	// Root and WW, the compiler under test, are absolute paths.
	Root, WW string
	// Self is the command that starts a worker.
	Self []string
	// Long gives cases the time that test-all needs.
	Long bool
	// FuzzTime is how long each fuzz target runs.
	FuzzTime time.Duration
}

// Corpora lists the cases of the named suites.
func (t Tree) Corpora(names []string) ([]Corpus, error) {
	packages, err := t.goPackages()
	if err != nil {
		return nil, err
	}
	if err := t.checkClaimed(packages); err != nil {
		return nil, err
	}
	var corpora []Corpus
	for _, s := range suites() {
		if !slices.Contains(names, s.name) {
			continue
		}
		if t.Long {
			s.timeout *= 10
		}
		c := Corpus{Suite: s.name, Repeats: s.name == "race" || s.name == "fuzz" || s.name == EmulatedSuite}
		if s.name == "compiler" || s.name == EmulatedSuite {
			c.Cases, c.Err = t.fixtures(s)
		}
		for _, p := range packages {
			c.Cases = append(c.Cases, t.goCases(s, p)...)
		}
		for _, root := range s.wwRoots {
			inWW, err := t.wwCases(s, root)
			c.Cases, c.Err = append(c.Cases, inWW...), errors.Join(c.Err, err)
		}
		corpora = append(corpora, c)
	}
	return corpora, nil
}

// suiteOf returns the name of the suite whose Go tests are in a directory, or "".
func suiteOf(dir string) string {
	for _, s := range suites() {
		if slices.ContainsFunc(s.goRoots, func(root string) bool { return within(dir, root) }) {
			return s.name
		}
	}
	return ""
}

// checkClaimed refuses tests that no suite would run.
func (t Tree) checkClaimed(packages []goPackage) error {
	var dirs []string
	for _, p := range packages {
		dirs = append(dirs, p.dir)
	}
	entries, err := os.ReadDir(filepath.Join(t.Root, "test"))
	for _, e := range entries {
		if dir := "test/" + e.Name(); e.IsDir() && dir != fixtureRoot && dir != languageRoot {
			dirs = append(dirs, dir)
		}
	}
	if i := slices.IndexFunc(dirs, func(dir string) bool { return suiteOf(dir) == "" }); i >= 0 {
		return fmt.Errorf("no suite runs the tests in %s: add it to test/harness/suites.go", dirs[i])
	}
	return err
}

func (t Tree) worker(args ...string) []string {
	return slices.Concat(t.Self, []string{WorkerFlag}, args)
}

// binary returns where a suite keeps a test binary.
func (t Tree) binary(s suite, name string) string {
	return filepath.Join(t.Root, "out", "test", "bin", s.name, strings.ReplaceAll(name, "/", "-")+".test")
}

// fixtures leaves one that is for a single target to the compiler suite, which judges it for that target.
func (t Tree) fixtures(s suite) (cases []Case, err error) {
	paths, err := fixture.Find(filepath.Join(t.Root, fixtureRoot))
	for _, file := range paths {
		name := file[len(t.Root)+1:]
		c, platform := Case{ID: s.id(name), Group: path.Dir(name)}, s.platform()
		switch f, err := fixture.Load(file); {
		case err != nil:
			c.Err = err
		case f.Platform != nil && s.name == EmulatedSuite:
			continue
		default:
			c.Timeout, platform = cmp.Or(f.Timeout, fixtureTimeout), cmp.Or(f.Platform, platform)
		}
		if !platform.IsHost() {
			c.Timeout *= emulationSlowdown
		}
		c.Worker = t.worker(fixtureWorker, t.WW, platform.String(), file)
		cases = append(cases, c)
	}
	return cases, err
}
