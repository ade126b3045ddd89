package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
)

// selfCompile sets the self-hosted compiler, built by the optimiser and then by itself,
// against a cold ww -O0. All compile it and the library, and must write the same bytes.
func (s *suite) selfCompile(scratch string) error {
	root := filepath.Dir(s.source)
	p := project{s, scratch}
	program := filepath.Join(root, "selfhost", "cmd", "ww")
	if _, err := p.buildWW("optimised", program)(); err != nil {
		return err
	}
	buildWith := func(compiler, name string) step {
		return command{dir: scratch, args: []string{"env", "WWLIB=" + filepath.Join(root, "lib"),
			p.executable(compiler), "build", "-o", p.executable(name), program}}.measure
	}
	costs, err := alternate(s.rounds,
		buildWith("optimised", "stage1"), p.coldWW("O0", "-O0", program),
		buildWith("stage1", "stage2"), p.coldWW("O0", "-O0", program))
	if err != nil {
		return err
	}
	s.compare(costs, "Built by the optimiser, against a cold `ww -O0`", "Built by itself, against the same")
	want, err := os.ReadFile(p.executable("O0"))
	for _, name := range []string{"stage1", "stage2"} {
		if got, _ := os.ReadFile(p.executable(name)); err == nil && !bytes.Equal(got, want) {
			err = errors.New(name + " differs from what ww -O0 builds")
		}
	}
	return err
}
