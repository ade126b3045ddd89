package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"ww/internal/bind"
	"ww/internal/cc"
	"ww/internal/cli"
	"ww/internal/load"
	"ww/internal/output"
)

func bindCommand() *cobra.Command {
	var options bind.Options
	var platform cli.TargetFlag
	var path, sysroot string
	command := &cobra.Command{
		Use:   "bind [flags] HEADER...",
		Short: "Write WW declarations for C headers",
		Long: `Bind writes the functions, variables, types and constants of C headers as one WW
file, under C's own names. What WW cannot express is listed at its end, with the
reason. A header is a path, or a name as in #include <NAME>. The C compiler is
asked for its search path and its predefined macros. That is $CC, or else cc,
or for another machine its cross gcc.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, headers []string) (err error) {
			options.Headers = headers
			if err := checkBindFlags(options); err != nil {
				return err
			}
			if options.Target, err = platform.Target(); err != nil {
				return err
			}
			options.Command = bindCommandLine(options, platform.IsAsked(), sysroot)
			options.Compiler = cc.For(options.Target, sysroot)
			text, err := bind.Generate(options)
			if err != nil {
				return err
			}
			return writeBinding(path, text)
		},
	}
	flags := command.Flags()
	flags.StringArrayVarP(&options.IncludeDirs, "include-dir", "I", nil, "look for headers in `DIR` first")
	flags.StringArrayVarP(&options.Defines, "define", "D", nil, "define the macro `NAME`, or NAME=VALUE")
	flags.StringArrayVarP(&options.Libraries, "library", "l", nil, "have programs that use the binding link with `LIB`")
	flags.StringVar(&options.Package, "package", "", "the package's `NAME` (default: the first header's)")
	flags.StringVarP(&path, "output", "o", "", "write to `FILE`, not to standard output")
	platform.Add(flags)
	cli.AddSysroot(flags, &sysroot)
	return command
}

func checkBindFlags(options bind.Options) error {
	if options.Package != "" && !load.IsName(options.Package) {
		return cli.Usagef("%q cannot name a package: use letters, digits and '_', and not a keyword", options.Package)
	}
	definition := regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?$`)
	for _, define := range options.Defines {
		if !definition.MatchString(define) {
			return cli.Usagef("-D takes NAME or NAME=VALUE on one line, not %q", define)
		}
	}
	for _, library := range options.Libraries {
		if library == "" || !utf8.ValidString(library) {
			return cli.Usagef("%q cannot name a library", library)
		}
	}
	return nil
}

// bindCommandLine leaves out -o, so that a binding is the same wherever it is written.
func bindCommandLine(options bind.Options, namesTarget bool, sysroot string) string {
	words := []string{"ww", "bind"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			words = append(words, flag+shellWord(value))
		}
	}
	add("", options.Headers...)
	add("-I ", options.IncludeDirs...)
	add("-D ", options.Defines...)
	add("-l ", options.Libraries...)
	if options.Package != "" {
		add("--package ", options.Package)
	}
	if namesTarget {
		add("--target ", options.Target.String())
	}
	if sysroot != "" {
		add("--sysroot ", sysroot)
	}
	return strings.Join(words, " ")
}

func writeBinding(path string, text []byte) error {
	if path == "" {
		_, err := os.Stdout.Write(text)
		return err
	}
	// A binding is most often the first file of its package.
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return output.Write(path, output.Binding, text)
}
