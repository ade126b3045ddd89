package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A project is a directory of source in one language. Each way of building it
// has a name, which names its executable and its cache.
type project struct {
	*suite
	dir string
}

// generate writes the same program in each of the languages.
func (s *suite) generate(scratch string, lines int, languages ...string) (projects []project, err error) {
	const linesPerPackage = 5000
	for _, language := range languages {
		dir := filepath.Join(scratch, language+strconv.Itoa(lines))
		args := []string{"go", "run", "./genprog", "-lang", language, "-out", dir,
			"-lines", strconv.Itoa(lines), "-packages", strconv.Itoa(max(lines/linesPerPackage, 2))}
		if _, err := (command{dir: s.source, args: args}).measure(); err != nil {
			return nil, err
		}
		projects = append(projects, project{s, dir})
	}
	return projects, nil
}

func (p project) executable(name string) string { return filepath.Join(p.dir, name+".out") }
func (p project) cache(name string) string      { return p.executable(name) + ".cache" }

// files returns the project's files that match any of the patterns.
func (p project) files(patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(p.dir, pattern))
		paths = append(paths, matches...)
	}
	return paths
}

func (p project) buildWW(name string, flags ...string) step {
	return command{p.dir, append([]string{p.ww, "build", "-o", p.executable(name)}, flags...), p.cache(name)}.measure
}

// coldWW starts from an empty cache, so it compiles the library too.
func (p project) coldWW(name string, flags ...string) step {
	return p.buildWW(name, flags...).after(func() error { return os.RemoveAll(p.cache(name)) })
}

func (p project) buildGo() step {
	return command{dir: p.dir, args: []string{"go", "build", "-o", p.executable("go")}}.measure
}

func (p project) buildTCC() step {
	return command{dir: p.dir, args: append([]string{"tcc", "-o", p.executable("tcc")}, p.files("*.c")...)}.measure
}

// touch returns an action that changes every matching file, without moving any line.
func (p project) touch(patterns ...string) func() error {
	return func() (err error) {
		for _, path := range p.files(patterns...) {
			err = errors.Join(err, rewrite(path, `\z`, "// %d\n"))
		}
		return err
	}
}

// edit returns an action that adds a statement to the first function of the
// package at the bottom of the imports, which moves every later line.
func (p project) edit(extension, statement string) func() error {
	return func() error {
		return rewrite(p.files("p*/*" + extension)[0], `(?m)^(export fn|fn|func) .*\{\n`, "\t"+statement+"\n")
	}
}

// rewrite inserts text after the first match of a pattern. The format gets a number that no cache has seen.
func rewrite(path, pattern, format string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	match := regexp.MustCompile(pattern).FindIndex(text)
	if match == nil {
		return fmt.Errorf("nothing in %s matches %s", path, pattern)
	}
	return os.WriteFile(path, slices.Insert(text, match[1], fmt.Appendf(nil, format, time.Now().UnixNano())...), 0o666)
}

// agree checks that all that was built from the projects prints the same.
func agree(projects ...project) error {
	var executables []string
	for _, p := range projects {
		executables = append(executables, p.files("*.out")...)
	}
	want, _, err := command{args: executables[:1]}.run()
	for _, other := range executables[1:] {
		if err == nil {
			_, err = printing(want, other)()
		}
	}
	return err
}

// compare prints a table whose rows each set one cost against the next.
func (s *suite) compare(costs []cost, labels ...string) {
	fmt.Fprintln(s.out, "| Build | ms | Peer's ms | Ratio | Ratio of CPU time | Peak MB | Peer's MB |\n|---|--:|--:|--:|--:|--:|--:|")
	for i, label := range labels {
		ours, theirs := costs[2*i], costs[2*i+1]
		fmt.Fprintf(s.out, "| %s | %.1f | %.1f | %.2f | %.2f | %d | %d |\n", label, ours.wall.Seconds()*1e3, theirs.wall.Seconds()*1e3,
			ratio(ours.wall, theirs.wall), ratio(ours.cpu, theirs.cpu), ours.peakBytes>>20, theirs.peakBytes>>20)
	}
}

func (s *suite) buildTime(scratch string) error {
	projects, err := s.generate(scratch, s.lines, "ww", "go", "c")
	if err != nil {
		return err
	}
	inWW, inGo, inC := projects[0], projects[1], projects[2]
	costs, err := alternate(s.rounds,
		inWW.coldWW("O1"), inGo.buildGo().after(inGo.touch("*.go", "*/*.go")),
		inWW.coldWW("O0", "-O0"), inC.buildTCC(),
		inWW.buildWW("O1"), inGo.buildGo(),
		inWW.buildWW("O1").after(inWW.edit(".ww", "let _ = %d;")), inGo.buildGo().after(inGo.edit(".go", "_ = %d")))
	if err != nil {
		return err
	}
	s.compare(costs, "Cold, against go", "Cold with `-O0`, against tcc", "No change, against go", "One edit, against go")
	return agree(projects...)
}

func (s *suite) debugCost(scratch string) error {
	projects, err := s.generate(scratch, s.lines, "ww")
	if err != nil {
		return err
	}
	p := projects[0]
	costs, err := alternate(s.rounds,
		p.coldWW("O1"), p.coldWW("O1-stripped", "--strip"),
		p.coldWW("O0", "-O0"), p.coldWW("O0-stripped", "-O0", "--strip"))
	if err != nil {
		return err
	}
	s.compare(costs, "Optimised, against `--strip`", "`-O0`, against `--strip`")
	return agree(p)
}

func (s *suite) scale(scratch string) error {
	large, largeErr := s.generate(scratch, 10*s.lines, "ww")
	small, smallErr := s.generate(scratch, s.lines, "ww")
	if err := errors.Join(largeErr, smallErr); err != nil {
		return err
	}
	costs, err := alternate(s.rounds, large[0].coldWW("O1"), small[0].coldWW("O1"), large[0].coldWW("O0", "-O0"), small[0].coldWW("O0", "-O0"))
	if err != nil {
		return err
	}
	sizes := fmt.Sprintf("%d lines, against %d", 10*s.lines, s.lines)
	s.compare(costs, sizes, "The same with `-O0`")
	return errors.Join(agree(large...), agree(small...))
}

func (s *suite) hello(scratch string) error {
	p := project{s, scratch}
	for name, text := range map[string]string{
		"ww.mod":  "module hello\n",
		"main.ww": "package main;\n\nimport fmt;\n\nexport fn main() void = {\n\tfmt.println(\"hello\")!;\n};\n",
		"go.mod":  "module hello\n",
		"main.go": "package main\n\nimport \"fmt\"\n\nfunc main() { fmt.Println(\"hello\") }\n",
	} {
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o666); err != nil {
			return err
		}
	}
	strippedGo := command{dir: p.dir, args: []string{"go", "build", "-ldflags=-s", "-o", p.executable("go-stripped")}}
	if _, err := alternate(1, p.buildWW("ww"), p.buildWW("ww-stripped", "--strip"), strippedGo.measure); err != nil {
		return err
	}
	costs, err := alternate(s.rounds, p.buildWW("ww").after(p.touch("main.ww")), p.buildGo().after(p.touch("main.go")))
	if err != nil {
		return err
	}
	s.compare(costs, "Hello world, against go")
	fmt.Fprintln(s.out, "\n| Executable | kB | Go's kB | Ratio |\n|---|--:|--:|--:|")
	for _, suffix := range []string{"", "-stripped"} {
		ours, ourErr := os.Stat(p.executable("ww" + suffix))
		theirs, theirErr := os.Stat(p.executable("go" + suffix))
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		fmt.Fprintf(s.out, "| Hello world%s | %.1f | %.1f | %.3f |\n", strings.ReplaceAll(suffix, "-", ", "),
			float64(ours.Size())/1e3, float64(theirs.Size())/1e3, float64(ours.Size())/float64(theirs.Size()))
	}
	return agree(p)
}
