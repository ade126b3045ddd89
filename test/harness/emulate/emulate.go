// Package emulate runs programs for any target in tests: under qemu, unless they are this machine's.
package emulate

import (
	"debug/elf"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ww/internal/target"
)

// Target returns the one with a processor, such as arm64, or nil.
func Target(arch string) *target.Target {
	t, _ := target.Named("linux/" + arch)
	return t
}

// Emulator returns the name of the program that runs a target's.
func Emulator(t *target.Target) string { return "qemu-" + t.Processor }

// Tool returns the name of one of the GNU tools for a target, such as gcc.
func Tool(t *target.Target, name string) string {
	if t.IsHost() {
		return name
	}
	return t.Triple() + "-" + name
}

// Require skips a test unless it can run a target's programs, and has those GNU tools for it.
func Require(test testing.TB, t *target.Target, tools ...string) {
	test.Helper()
	var needed []string
	if !t.IsHost() {
		needed = append(needed, Emulator(t))
	}
	for _, name := range tools {
		needed = append(needed, Tool(t, name))
	}
	for _, name := range needed {
		if _, err := exec.LookPath(name); err != nil {
			test.Skip("needs " + name)
		}
	}
}

// Prefix returns the words that must come before a program's absolute path to run it, which are none for most files.
func Prefix(program string) []string {
	if !filepath.IsAbs(program) {
		return nil
	}
	file, err := elf.Open(program)
	if err != nil {
		return nil
	}
	defer file.Close()
	for _, t := range target.All() {
		if t.IsHost() || !strings.EqualFold(file.Machine.String(), "EM_"+t.Processor) {
			continue
		}
		if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			return []string{Emulator(t), "-L", "/usr/" + t.Triple()}
		}
		return []string{Emulator(t)}
	}
	return nil
}

// Command is exec.Command for a program of any target.
func Command(program string, args ...string) *exec.Cmd {
	words := slices.Concat(Prefix(program), []string{program}, args)
	return exec.Command(words[0], words[1:]...)
}

var obituary = regexp.MustCompile(`qemu: uncaught target signal .*\n`)

// WithoutObituary returns standard error without what qemu adds when a signal ends its program.
func WithoutObituary(stderr []byte) []byte { return obituary.ReplaceAll(stderr, nil) }
