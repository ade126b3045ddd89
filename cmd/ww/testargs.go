package main

// This file reads the arguments of ww test, and writes those that run a test again.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ww/internal/cli"
	"ww/internal/load"
	"ww/internal/testrun"
)

// findTargets loads the packages among the arguments, and notes the rest.
//
// To run a test again, gotestsum adds "-test.run=^ID$ PATH" to the first run's
// command. PATH is a suite's in that run, and need not name its package here.
func (f *testFlags) findTargets(loader *load.Loader, args []string) ([]load.Target, error) {
	if last := len(args) - 1; f.testRun != "" && last >= 0 {
		targets, err := f.takeArguments(loader, args[:last])
		if err == nil && len(testrun.NewPlan(loader, targets, testrun.Selection{Suite: args[last]}).Suites) > 0 {
			f.selection.Suite = args[last]
			return targets, nil
		}
	}
	return f.takeArguments(loader, args)
}

func (f *testFlags) takeArguments(loader *load.Loader, args []string) ([]load.Target, error) {
	var packages, globs []string
	names := loader.Namespace()
	for _, arg := range args {
		switch {
		case len(packages) == 0 && !f.run.Bench, names.IsTarget(arg) && !isForRows(names, arg):
			packages = append(packages, arg)
		case testrun.IsGlob(arg):
			globs = append(globs, arg)
		default:
			return nil, cli.Usagef("the filter %q is not a valid glob", arg)
		}
	}
	switch {
	case f.output != "" && (len(packages) > 1 || slices.ContainsFunc(packages, load.IsPattern)):
		return nil, cli.Usagef("-o needs one package, not a pattern or several")
	case f.compileOnly && len(globs) > 0:
		return nil, errCompileOnly
	}
	if len(globs) > 0 && len(packages) > 0 {
		// A package's name may be a test's too, and the other filters must not drop that test.
		isPath := func(arg string) bool { return strings.Contains(arg, "/") }
		globs = append(globs, slices.DeleteFunc(slices.Clone(packages[1:]), isPath)...)
	}
	f.selection.Globs = globs
	return targetsOf(loader, packages)
}

// isForRows reports whether an argument is TEST/ROW, rather than a path.
func isForRows(names load.Namespace, arg string) bool {
	test, row, _ := strings.Cut(arg, "/")
	return test != "" && row != "" && row != "..." && !strings.HasPrefix(test, ".") && !names.IsDirectory(test)
}

// parseTestRun takes only a regular expression that spells out one text. That is empty
// for a package that failed outside its tests, which is then run whole.
func (f *testFlags) parseTestRun() error {
	if f.testRun == "" {
		return nil
	}
	parts := regexp.MustCompile(`^\^((?:\\[[:punct:]]|[^\\+*?()|[\]{}^$])*)\$$`).FindStringSubmatch(strings.ReplaceAll(f.testRun, "$/^", "/"))
	if parts == nil {
		return cli.Usagef("-test.run takes only ^ID$: choose tests with globs")
	}
	f.selection.Only = regexp.MustCompile(`\\(.)`).ReplaceAllString(parts[1], "$1")
	return nil
}

// filterFor returns a filter that matches just one test, and cannot be taken for a package or a C file.
func filterFor(names load.Namespace, t testrun.Test) string {
	glob := testrun.EscapeGlob(t.PlainID)
	if test, row, hasRow := strings.Cut(glob, "/"); hasRow && names.IsDirectory(test) {
		glob = bracketLast(test) + "/" + row
	}
	if names.IsTarget(glob) && !isForRows(names, glob) || cli.IsCFile(glob) {
		return bracketLast(glob)
	}
	return glob
}

func bracketLast(glob string) string {
	last := len(glob) - 1
	return glob[:last] + "[" + glob[last:] + "]"
}

// rerun returns the command that runs one test as this command did.
func (f *testFlags) rerun(s *session, target, filter string) string {
	words := []string{"ww", "test"}
	if !s.target.IsHost() {
		words = append(words, "--target="+s.target.String())
	}
	if f.exec != "" {
		words = append(words, "--exec="+f.exec)
	}
	if f.c.Sysroot != "" {
		words = append(words, "--sysroot="+f.c.Sysroot)
	}
	if f.level == 0 {
		words = append(words, "-O0")
	}
	if f.run.Timeout != defaultTimeout {
		words = append(words, "--timeout="+f.run.Timeout.String())
	}
	if len(f.run.Enable) > 0 {
		words = append(words, "--enable="+strings.Join(f.run.Enable, ","))
	}
	if f.run.Bench {
		words = append(words, "--bench")
	}
	if f.run.NoSkips {
		words = append(words, "--no-skips")
	}
	for _, dir := range f.c.Dirs {
		words = append(words, "-L"+dir)
	}
	words = append(append(words, f.c.Words...), target, filter)
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ")
}

// argumentFor returns an argument that names the target.
func (s *session) argumentFor(t load.Target) string {
	if s.isEmbedded && strings.HasPrefix(t.Dir, s.libraryDir) {
		return t.ImportPath
	}
	path := t.Dir
	if !t.IsTestFile() {
		path = filepath.Join(path, t.File)
	}
	switch relative, err := filepath.Rel(s.dir, path); {
	case err != nil || len(relative) > len(path):
		return path
	case strings.HasPrefix(relative, "."):
		return relative
	default:
		return "./" + relative
	}
}
