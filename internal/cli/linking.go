package cli

// What is for the linker is written as it is for gcc: the order of files and
// flags matters, and a flag such as -pthread has one dash. So before the
// command line is parsed, each such word is made the value of one hidden flag.

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ww/internal/link/inputs"
	"ww/internal/load"
)

const (
	linkWordFlag = "link-word"
	linkFileFlag = "link-file"
	// PassesArguments is the annotation of a command whose flags end at its first argument that is not a C file.
	PassesArguments = "passes-arguments"
)

// AddLinking adds the flags --strip, -l, -L and --sysroot, and lets the command take C files and gcc's flags for linking.
func AddLinking(flags *pflag.FlagSet, strip *bool, c *inputs.Request) {
	addWord := func(word string) error {
		c.Words = append(c.Words, word)
		return nil
	}
	addLibrary := func(name string) error { return addWord("-l" + name) }
	addFile := func(path string) error {
		c.AddFile(path)
		return nil
	}
	flags.BoolVar(strip, "strip", false, "leave out debug information, backtraces and the symbol table")
	flags.FuncP("library", "l", "link with the C library lib`NAME`, or with -l:FILE just that file", addLibrary)
	flags.StringArrayVarP(&c.Dirs, "library-path", "L", nil, "look for C libraries in `DIR` first")
	AddSysroot(flags, &c.Sysroot)
	flags.Func(linkWordFlag, "", addWord)
	flags.Func(linkFileFlag, "", addFile)
	flags.Lookup(linkWordFlag).Hidden, flags.Lookup(linkFileFlag).Hidden = true, true
}

// CheckLinking refuses flags that the linker does not support.
func CheckLinking(c *inputs.Request) error {
	if err := c.Check(); err != nil {
		return UsageError{err}
	}
	return nil
}

// IsCFile reports whether an argument names an object, an archive or a shared library, such as libz.so.1.
func IsCFile(argument string) bool {
	extension := filepath.Ext(argument)
	if extension != ".o" && extension != ".a" && filepath.Ext(strings.TrimRight(argument, ".0123456789")) != ".so" {
		return false
	}
	info, err := os.Stat(argument)
	if err != nil {
		return !load.IsOwnPackage(argument) // such as app.a
	}
	return !info.IsDir()
}

// markLinkerWords returns a command line with the linker's words given to the hidden flags.
func markLinkerWords(root *cobra.Command, words []string) []string {
	command, _, err := root.Find(words)
	if err != nil || command.Flags().Lookup(linkWordFlag) == nil {
		return words
	}
	marked := make([]string, 0, len(words))
	awaitsName := command != root
	for len(words) > 0 && words[0] != "--" {
		word, length := words[0], 1
		switch flagLength := min(inputs.FlagLength(word), len(words)); {
		case flagLength > 0:
			length = flagLength
			for _, part := range words[:length] {
				marked = append(marked, "--"+linkWordFlag+"="+part)
			}
		case len(word) > 1 && word[0] == '-':
			if takesNextWord(command.Flags(), word) && len(words) > 1 {
				length = 2
			}
			marked = append(marked, words[:length]...)
		case awaitsName:
			marked, awaitsName = append(marked, word), false
		case command == root || IsCFile(word): // the linker alone takes nothing but files
			marked = append(marked, "--"+linkFileFlag+"="+word)
		case command.Annotations[PassesArguments] != "":
			return append(marked, words...)
		default:
			marked = append(marked, word)
		}
		words = words[length:]
	}
	return append(marked, words...)
}

// takesNextWord reports whether a word ends in a flag whose value is yet to come.
func takesNextWord(flags *pflag.FlagSet, word string) bool {
	needsValue := func(f *pflag.Flag) bool { return f != nil && f.NoOptDefVal == "" }
	if name, isLong := strings.CutPrefix(word, "--"); isLong {
		return needsValue(flags.Lookup(name))
	}
	for i := 1; i < len(word); i++ {
		if needsValue(flags.ShorthandLookup(word[i : i+1])) {
			return i == len(word)-1
		}
	}
	return false
}
