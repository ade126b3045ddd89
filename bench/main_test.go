package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func newSuite(t *testing.T) (*suite, *strings.Builder) {
	out := new(strings.Builder)
	s := &suite{ww: filepath.Join(t.TempDir(), "ww"), source: ".", rounds: 1, lines: 1000, out: out}
	if _, err := (command{args: []string{"go", "build", "-o", s.ww, "ww/cmd/ww"}}).measure(); err != nil {
		t.Fatal(err)
	}
	return s, out
}

func TestEveryProgramPrintsWhatIsExpected(t *testing.T) {
	s, _ := newSuite(t)
	programs, err := s.programs()
	if err != nil || len(programs) == 0 {
		t.Fatal(len(programs), "programs:", err)
	}
	scratch := t.TempDir()
	for _, p := range programs {
		run, _, err := s.compile(p, filepath.Join(scratch, p.name), "--verify")
		if err == nil {
			_, err = run()
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestGeneratedProgramAgreesWithGo(t *testing.T) {
	s, out := newSuite(t)
	if err := s.report([]string{"debug"}); err != nil || strings.Count(out.String(), "against `--strip`") != 2 {
		t.Fatal(err, out)
	}
	projects, err := s.generate(t.TempDir(), s.lines, "ww", "go")
	if err != nil {
		t.Fatal(err)
	}
	inWW, inGo := projects[0], projects[1]
	if _, err := alternate(1, inWW.buildWW("ww").after(inWW.edit(".ww", "let _ = %d;")), inGo.buildGo()); err != nil {
		t.Fatal(err)
	}
	if err := agree(projects...); err != nil {
		t.Fatal(err)
	}
	if _, err := printing("something else\n", inWW.executable("ww"))(); err == nil {
		t.Error("the wrong output was accepted")
	}
}
