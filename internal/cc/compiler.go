// Package cc runs the user's C compiler: to learn its settings, and to compile the C that packages carry.
package cc

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"ww/internal/cache"
	"ww/internal/target"
)

// A Command is the program that compiles C, and any arguments.
type Command []string

// For returns the compiler for a target: the words of $CC, or else cc, or the cross gcc. The sysroot may be empty.
func For(t *target.Target, sysroot string) Command {
	command := Command(strings.Fields(os.Getenv("CC")))
	switch {
	case len(command) > 0:
	case t.IsHost():
		command = Command{"cc"}
	default:
		command = Command{t.Triple() + "-gcc"}
	}
	if sysroot != "" {
		command = append(command, "--sysroot="+sysroot)
	}
	return command
}

// CheckTarget refuses a compiler whose predefined macros are another target's.
func (c Command) CheckTarget(t *target.Target, predefined string) error {
	if !strings.Contains(predefined, "#define __"+t.Processor+"__ ") {
		return fmt.Errorf("the C compiler %s is not for %s: set CC to one that is, such as %s-gcc", c[0], t, t.Triple())
	}
	return nil
}

// Ask returns the compiler's predefined macros, and the directories that it searches for headers.
func (c Command) Ask() (predefined string, dirs []string, err error) {
	command := exec.Command(c[0], c[1:]...)
	command.Args = append(command.Args, "-x", "c", "-E", "-dM", "-v", "-")
	command.Env = append(os.Environ(), "LC_ALL=C")
	var log bytes.Buffer
	command.Stderr = &log
	macros, err := command.Output()
	if err != nil {
		return "", nil, fmt.Errorf("cannot ask the C compiler %s where headers are: %w; install gcc or clang, or set CC", c[0], err)
	}
	_, list, _ := strings.Cut(log.String(), "#include <...> search starts here:\n")
	list, _, found := strings.Cut(list, "End of search list.")
	if !found {
		return "", nil, fmt.Errorf("the C compiler %s does not tell where headers are: set CC to gcc or clang", c[0])
	}
	for line := range strings.Lines(list) {
		dirs = append(dirs, filepath.Clean(strings.TrimSpace(line)))
	}
	return string(macros), dirs, nil
}

// An installed compiler is a command that can be run from any directory.
type installed struct {
	Command
	// key covers its words, the programs that they name, and the variables that steer them.
	key cache.Key
}

func (c Command) find() (installed, error) {
	var found installed
	var parts []string
	for i, word := range c {
		// After a wrapper such as ccache comes the compiler itself.
		path, err := exec.LookPath(word)
		if err != nil && i == 0 {
			return found, fmt.Errorf("cannot find the C compiler %s: install gcc or clang, or set CC", word)
		}
		if err == nil && (i == 0 || strings.Contains(word, "/")) {
			word, _ = filepath.Abs(path) // loading has found the working directory
		}
		found.Command = append(found.Command, word)
		parts = append(parts, word, digestOf(path))
	}
	for _, name := range [...]string{"CPATH", "C_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH"} {
		parts = append(parts, os.Getenv(name))
	}
	found.key = cache.NewKey(parts...)
	return found, nil
}

// digestOf returns a hash of a file's contents, or "" if no regular file can be read at the path.
func digestOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
