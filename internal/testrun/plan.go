// Package testrun is `ww test`: it plans which tests to run, builds and runs a
// binary for each package, and reports.
//
// The plan is made from syntax alone, before anything is built. A binary's
// records are then matched to it, so that no test can go missing unnoticed.
package testrun

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"path"
	"slices"
	"strconv"
	"strings"

	"ww/internal/check"
	"ww/internal/load"
	"ww/internal/lower"
)

// A Selection says which tests run, in what order and how often.
type Selection struct {
	// Globs are matched against IDs and bare names. Without any, all tests match.
	Globs []string
	// Shard, from 1, is the share to run out of Shards. Both are 0 for everything.
	Shard, Shards uint64
	Shuffle       bool
	Seed          uint64
	// Count is how many times each test runs, at least once.
	Count int
}

// A Test is one @test function.
type Test struct {
	ID, Name string
	// File and Line say where it is declared.
	File string
	Line int
}

// A Suite is the part of the plan for one package.
type Suite struct {
	Target load.Target
	Units  load.TestUnits
	// Tests are all that were discovered, in the order of the binary's table.
	Tests []Test
	// Selected indexes Tests, in the order of the report.
	Selected []int
	// Coverage is nil unless lines are counted.
	Coverage *Coverage
}

// Path returns the name under which the suite is reported.
func (s *Suite) Path() string {
	return cmp.Or(s.Units.WhiteBox.ImportPath, s.Target.File, s.Target.Dir)
}

// A Plan is what one command is to run.
type Plan struct {
	Selection
	Suites []*Suite
}

// NewPlan discovers and selects the tests of the targets.
func NewPlan(loader *load.Loader, targets []load.Target, selection Selection) *Plan {
	plan := &Plan{Selection: selection}
	plan.Count = max(plan.Count, 1)
	for _, g := range groupByPackage(targets) {
		s := &Suite{Target: g.Target, Units: loader.Tests(g.Package)}
		s.Tests = slices.Concat(discover(s.Units.WhiteBox), discover(s.Units.BlackBox))
		if g.files != nil {
			s.Tests = slices.DeleteFunc(s.Tests, func(t Test) bool { return !slices.Contains(g.files, path.Base(t.File)) })
		}
		s.Selected = selection.choose(s.Tests)
		plan.Suites = append(plan.Suites, s)
	}
	slices.SortStableFunc(plan.Suites, func(a, b *Suite) int {
		return cmp.Or(cmp.Compare(a.Path(), b.Path()), cmp.Compare(a.Target.Dir, b.Target.Dir), cmp.Compare(a.Target.File, b.Target.File))
	})
	return plan
}

// A group is a package, and the files whose tests are wanted, or nil for all.
type group struct {
	load.Target
	files []string
}

// groupByPackage gives a package one result, however many of its files are named.
func groupByPackage(targets []load.Target) (groups []*group) {
	byPackage := map[*load.Package]*group{}
	for _, t := range targets {
		switch g := byPackage[t.Package]; {
		case g == nil:
			g = &group{Target: t}
			if t.File != "" {
				g.files = []string{t.File}
			}
			byPackage[t.Package], groups = g, append(groups, g)
		case t.File == "":
			g.Target, g.files = t, nil
		case g.files != nil:
			g.files = append(g.files, t.File)
		}
	}
	return groups
}

func discover(unit *load.Package) (tests []Test) {
	trees, _ := unit.Parse() // the build reports mistakes
	for _, f := range trees {
		lines := f.Src.Cursor()
		for _, decl := range f.Decls {
			if check.RoleOf(f, decl) == check.Test {
				name, _ := f.DeclaredName(f.Operand(decl))
				tests = append(tests, Test{unit.ImportPath + "." + f.Text(name), f.Text(name), f.Src.Name, lines.Line(f.Start(name))})
			}
		}
	}
	return tests
}

func (s Selection) choose(tests []Test) (chosen []int) {
	for i, t := range tests {
		if s.matches(t) && (s.Shards == 0 || rank(t.ID, 0)%s.Shards == s.Shard-1) {
			chosen = append(chosen, i)
		}
	}
	if s.Shuffle {
		slices.SortStableFunc(chosen, func(a, b int) int { return cmp.Compare(rank(tests[a].ID, s.Seed), rank(tests[b].ID, s.Seed)) })
	}
	return chosen
}

func (s Selection) matches(t Test) bool {
	return len(s.Globs) == 0 || slices.ContainsFunc(s.Globs, func(glob string) bool {
		byID, _ := match(glob, t.ID)
		byName, _ := match(glob, t.Name)
		return byID || byName
	})
}

// match is the shell's matching, which negates a class with '!' as well as '^'.
func match(glob, text string) (bool, error) {
	return path.Match(strings.ReplaceAll(glob, "[!", "[^"), text)
}

// IsGlob reports whether a filter is well formed.
func IsGlob(filter string) bool {
	_, err := match(filter, "")
	return err == nil
}

// rank is a hash of a test's ID, which depends on no other test. The runner in
// lib/test has the same, so that a binary alone shards and shuffles as ww does.
func rank(id string, seed uint64) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(id))
	const golden = 0x9e3779b97f4a7c15
	mixed := (hash.Sum64() ^ seed) * golden
	return (mixed ^ mixed>>32) * golden >> 16
}

// Program returns the packages of the suite's binary.
func (s *Suite) Program(loader *load.Loader) []*load.Package {
	var files []string
	if s.Target.File != "" {
		for _, t := range s.Tests {
			files = append(files, quote(t.File))
		}
		slices.Sort(files)
	}
	white, black := s.Units.WhiteBox, s.Units.BlackBox
	imports, declarations := s.Coverage.mainText()
	text := fmt.Sprintf(mainText, imports, quote(white.Path+lower.TestTable), quote(black.Path+lower.TestTable),
		quote(white.ImportPath), strings.Join(slices.Compact(files), ", ")) + declarations
	// Backtraces leave out the files of std/test.
	return loader.TestProgram(s.Units, "std/test/main of "+cmp.Or(s.Target.File, "tests")+".ww", text)
}

const mainText = `package main;

%simport test.internal.runner;

@symbol(%s) let white_box: []runner.descriptor;
@symbol(%s) let black_box: []runner.descriptor;

@symbol("__ww_suite") let suite = runner.suite { path = %s, white_box = &white_box, black_box = &black_box, files = [%s] };

export fn main() void = runner.run();
`

// quote makes a WW string literal, whose escapes are Go's.
func quote(text string) string { return strconv.Quote(strings.ToValidUTF8(text, "\ufffd")) }
