package build

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ww/internal/target"
)

// prefixVariable tells qemu where to look first for each absolute path that a program opens.
const prefixVariable = "QEMU_LD_PREFIX"

// A Launcher starts the programs of one target. The zero value runs them as they are.
type Launcher struct {
	// words come before the program's path. The first is an absolute path.
	words []string
	// isEmulator says that the words are qemu's, and not the user's.
	isEmulator bool
	// foreign is nil for this machine's own programs.
	foreign *target.Target
	sysroot string
}

// NewLauncher returns one that gives programs to a command, if that has any words, or else to qemu if they need it.
func NewLauncher(t *target.Target, command, sysroot string) (l Launcher, err error) {
	l = Launcher{words: strings.Fields(command), sysroot: sysroot}
	if !t.IsHost() {
		l.foreign = t
	}
	if len(l.words) > 0 {
		if l.words[0], err = findProgram(l.words[0]); err != nil {
			return l, fmt.Errorf("--exec: %w", err)
		}
		return l, nil
	}
	if t.IsHost() {
		return l, nil
	}
	emulator := "qemu-" + t.Processor
	for _, name := range [...]string{emulator, emulator + "-static"} {
		if path, err := findProgram(name); err == nil {
			l.words, l.isEmulator = []string{path}, true
			return l, nil
		}
	}
	return l, fmt.Errorf("this machine cannot run a program for %s: install %s, from the package qemu-user, or name a command that can with --exec", t, emulator)
}

// findProgram returns a path that holds in any directory.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// IsDirect reports whether the kernel is given the image itself.
func (l Launcher) IsDirect() bool { return len(l.words) == 0 }

// Invocation returns what to execute, to run an image with some arguments. The first of those is its name.
func (l Launcher) Invocation(image *Image, args []string) (path string, words, environment []string) {
	environment = os.Environ()
	if l.IsDirect() {
		return image.Path(), args, environment
	}
	if prefix := l.prefixFor(image); prefix != "" {
		environment = append(environment, prefixVariable+"="+prefix)
	}
	words = l.words
	if l.isEmulator {
		words = []string{l.words[0], "-0", args[0]}
	}
	return words[0], slices.Concat(words, []string{image.Path()}, args[1:]), environment
}

// prefixFor returns where qemu will find an image's shared libraries, or "" if it need not be
// told. A static program gets none, as a prefix would hide this machine's /bin and /lib from it.
func (l Launcher) prefixFor(image *Image) string {
	if _, isSet := os.LookupEnv(prefixVariable); isSet || l.foreign == nil {
		return ""
	}
	interpreter := image.interpreter()
	if interpreter == "" {
		return ""
	}
	if _, err := os.Stat(interpreter); err == nil || l.sysroot != "" {
		return l.sysroot
	}
	return "/usr/" + l.foreign.Triple()
}
