// Coverage measures how much of the optimising compiler the random generators
// reach on their own, with the seeds that make test runs. It fails if that is too little.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/cover"
)

const (
	minPercent = 95
	profile    = "out/generators.cover"
	// generatorTests matches the tests that run generated programs and nothing else.
	generatorTests = "^Test(Random|Dense|AnyPasses|EmulatedPrograms)"
)

// A part is some of the compiler's files, which are measured together.
type part struct {
	name  string
	files *regexp.Regexp
}

func parts() []part {
	return []part{
		{"opt", regexp.MustCompile(`/opt/`)},
		{"folder", regexp.MustCompile(`/ir/fold`)},
		{"codegen", regexp.MustCompile(`/codegen/`)},
		{"amd64 isel", regexp.MustCompile(`/amd64/isel/`)},
		{"arm64 isel", regexp.MustCompile(`/arm64/isel/`)},
		{"regalloc", regexp.MustCompile(`/regalloc/`)},
	}
}

func main() {
	verbose := flag.Bool("v", false, "list the statements that were not reached")
	flag.Parse()
	if err := run(*verbose); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(verbose bool) error {
	packages, err := measuredPackages()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(path.Dir(profile), 0o777); err != nil {
		return err
	}
	args := []string{"test", "-count=1", "-run", generatorTests, "-coverprofile", profile, "-coverpkg", strings.Join(packages, ",")}
	output, err := exec.Command("go", slices.Concat(args, packages, []string{"./internal/arch", "./test/differential"})...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%sgo test: %w", output, err)
	}
	files, err := cover.ParseProfiles(profile)
	if err != nil {
		return err
	}
	for _, p := range parts() {
		err = errors.Join(err, p.report(files, verbose))
	}
	return err
}

// measuredPackages returns those that have a file of some part.
func measuredPackages() (packages []string, err error) {
	const format = `{{range .GoFiles}}{{$.ImportPath}}/{{.}} {{end}}`
	files, err := exec.Command("go", "list", "-f", format, "./internal/...").Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	for file := range strings.FieldsSeq(string(files)) {
		if slices.ContainsFunc(parts(), func(p part) bool { return p.files.MatchString(file) }) {
			packages = append(packages, path.Dir(file))
		}
	}
	return slices.Compact(packages), nil
}

// report prints the part's coverage, and returns an error if that is too low.
func (p part) report(files []*cover.Profile, verbose bool) error {
	reached, all := 0, 0
	for _, file := range files {
		if !p.files.MatchString(file.FileName) {
			continue
		}
		for _, block := range file.Blocks {
			all += block.NumStmt
			if block.Count > 0 {
				reached += block.NumStmt
			} else if verbose && block.NumStmt > 0 {
				fmt.Printf("%s:%d: not reached\n", strings.TrimPrefix(file.FileName, "ww/"), block.StartLine)
			}
		}
	}
	if all == 0 {
		return fmt.Errorf("%s: no file matches %s", p.name, p.files)
	}
	fmt.Printf("%-10s  %5.1f%%  %d of %d statements\n", p.name, 100*float64(reached)/float64(all), reached, all)
	if 100*reached < minPercent*all {
		return fmt.Errorf("%s: the generators reach less than %d%%", p.name, minPercent)
	}
	return nil
}
