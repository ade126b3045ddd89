package harness

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ww/internal/target"
	"ww/test/harness/emulate"
)

// The tests written in WW are listed from their source, like the Go ones. Each
// package is built into two binaries, without and with optimisation, and a case
// runs one test in both. A binary must discover as many tests as were listed.

var (
	packageClause = regexp.MustCompile(`(?m)^package (\w+);`)
	moduleLine    = regexp.MustCompile(`(?m)^module (\S+)`)
	testFunction  = regexp.MustCompile(`(?m)^@(?:test|bench|fuzz)\s+fn (\w+)\(`)
)

// wwCases returns the @test functions under one of a suite's wwRoots.
func (t Tree) wwCases(s suite, root string) (cases []Case, err error) {
	if _, err := os.Stat(filepath.Join(t.Root, root)); os.IsNotExist(err) {
		return nil, nil // the manifest says whether there should be any
	}
	var module string
	if root != libraryRoot {
		text, err := os.ReadFile(filepath.Join(t.Root, root, "ww.mod"))
		if err != nil {
			return nil, err
		}
		if match := moduleLine.FindSubmatch(text); match != nil {
			module = string(match[1])
		}
	}
	err = fs.WalkDir(os.DirFS(t.Root), root, func(dir string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || !d.IsDir():
			return err
		case d.Name() == "testdata":
			return fs.SkipDir
		}
		importPath := strings.TrimPrefix(module+strings.ReplaceAll(dir[len(root):], "/", "."), ".")
		names, err := wwTestsIn(filepath.Join(t.Root, dir), s.platform())
		cases = append(cases, t.wwPackageCases(s, root, dir, importPath, names)...)
		return err
	})
	return cases, err
}

// wwTestsIn returns how the IDs of a package's tests end: .NAME, or _test.NAME for a black-box one.
func wwTestsIn(dir string, platform *target.Target) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if filepath.Ext(e.Name()) != ".ww" || isForAnotherProcessor(e.Name(), platform) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, e.Name()))
		if err != nil {
			return nil, err
		}
		unit := "."
		if clause := packageClause.FindSubmatch(text); clause != nil && strings.HasSuffix(string(clause[1]), "_test") {
			unit = "_test."
		}
		for _, match := range testFunction.FindAllSubmatch(text, -1) {
			names = append(names, unit+string(match[1]))
		}
	}
	return names, err
}

func isForAnotherProcessor(file string, platform *target.Target) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(file, ".ww"), "_test")
	return slices.ContainsFunc(target.All(), func(t *target.Target) bool { return t != platform && strings.HasSuffix(stem, "_"+t.Arch) })
}

func (t Tree) wwPackageCases(s suite, root, dir, importPath string, names []string) (cases []Case) {
	// A library package is named by its import path, so that the embedded copy is tested.
	build, argument := &Build{Dir: filepath.Join(t.Root, dir)}, "."
	if root == libraryRoot {
		build.Dir, argument = "", importPath
	}
	command := []string{t.WW, "test", "-c", "--verify", "--target", s.platform().String()}
	for _, flags := range t.waysToBuild(root) {
		binary := t.binary(s, dir+strings.Join(flags, ""))
		build.Outputs = append(build.Outputs, binary)
		build.Commands = append(build.Commands, slices.Concat(command, flags, []string{"-o", binary, argument}))
	}
	for _, name := range names {
		args := []string{wwWorker, filepath.Join(t.Root, dir), importPath + name, strconv.Itoa(len(names))}
		cases = append(cases, Case{
			ID: s.id(dir + "/" + path.Base(dir) + name), Group: dir, Build: build, Timeout: s.timeout,
			Worker: t.worker(append(args, build.Outputs...)...),
		})
	}
	return cases
}

// waysToBuild returns the flags of each binary that a package's tests must pass in.
// Users ship code that is not instrumented, so that is tested too.
func (t Tree) waysToBuild(root string) [][]string {
	shipped := [][]string{{"-O0", "--no-sanitize"}, {"-O1", "--no-sanitize"}}
	switch {
	case t.Long:
		return append(shipped, []string{"-O0"}, []string{"-O1"})
	case root == selfhostRoot:
		return [][]string{{"-O0"}} // optimising it again for each package is slow, and test-differential runs it optimised
	}
	return append(shipped, []string{"-O1"})
}

// judgeWWTest runs one of a package's tests in each of its binaries.
func judgeWWTest(dir, id, listed string, binaries []string) verdict {
	for _, binary := range binaries {
		if prefix := emulate.Prefix(binary); prefix != nil && !isInstalled(prefix[0]) {
			return lacking(prefix[0])
		}
		cmd := emulate.Command(binary, id)
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		output, err := cmd.Output()
		if cmd.ProcessState == nil {
			return explain(Error, err)
		}
		os.Stdout.Write(output)
		var c Counts
		text := strings.TrimSuffix(string(output), "\n")
		_, scanErr := fmt.Sscanf(text[strings.LastIndexByte(text, '\n')+1:], countsFormat,
			&c.Discovered, &c.Passed, &c.Failed, &c.Skipped, &c.TimedOut, &c.NotRun, &c.Errors)
		switch in := "in " + filepath.Base(binary); {
		case scanErr != nil || c.Errors > 0 || c.Passed+c.Failed+c.Skipped+c.TimedOut != 1:
			return verdict{Outcome: Error, Reason: in + ": no verdict on exactly one test"}
		case strconv.Itoa(c.Discovered) != listed:
			return verdict{Outcome: Error, Reason: fmt.Sprintf("%s: %d tests, but the source has %s", in, c.Discovered, listed)}
		case c.Skipped == 1:
			return verdict{Outcome: Skip, Reason: in}
		case c.Passed == 0 || err != nil:
			return verdict{Outcome: Fail, Reason: in}
		}
	}
	return verdict{Outcome: Pass}
}
