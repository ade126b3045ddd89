package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ww/internal/build"
	"ww/internal/cli"
	"ww/internal/diag"
	"ww/internal/load"
	"ww/internal/output"
)

const argumentsHelp = `A PACKAGE is a directory or an import path. DIRECTORY/... stands for every
package at or below a directory, and std for the standard library.`

func buildCommand() *cobra.Command {
	var flags buildFlags
	var path string
	var archive bool
	var header headerFlags
	var format diagnosticFormat
	command := &cobra.Command{
		Use:   "build [flags] [PACKAGES | FILE.ww] [X.o X.a X.so]",
		Short: "Compile a program to an executable",
		Long: `Build compiles a program, by default the one in the current directory, to an
executable named after its directory or file. Given a library, a pattern or
several packages, it compiles them and keeps nothing.

C objects, archives and shared libraries among the arguments are linked into the
program. With --archive, a package becomes libNAME.a, for a C program to link;
with --shared, libNAME.so.

` + argumentsHelp,
		RunE: func(_ *cobra.Command, args []string) error {
			args = flags.takeCFiles(args)
			isOne := len(args) <= 1 && !slices.ContainsFunc(args, load.IsPattern)
			hasC := len(flags.c.Words) > 0
			switch {
			case path != "" && !isOne:
				return cli.Usagef("-o needs one program, not a pattern or several packages")
			case header.path != "" && !archive && !flags.shared:
				return cli.Usagef("--header needs --archive or --shared")
			case archive && !isOne:
				return cli.Usagef("--archive needs one package, not a pattern or several")
			case archive && flags.sanitize:
				return cli.Usagef("--sanitize needs a whole program, not an archive")
			case archive && flags.shared:
				return cli.Usagef("give --archive or --shared, not both")
			case flags.shared && !isOne:
				return cli.Usagef("--shared needs one package, not a pattern or several")
			case flags.shared && flags.sanitize:
				return cli.Usagef("--sanitize needs a whole program, not a shared library")
			case archive && hasC:
				return cli.Usagef("--archive holds only WW: give C files and libraries to the C compiler, with the archive")
			}
			header.keepsSame = flags.isRound
			if flags.shared {
				flags.c.Words = append(flags.c.Words, "-lc")
			}
			return format.report(flags.session(args, func(s *session) error {
				if flags.shared {
					return s.writeSharedLibrary(path, header)
				}
				if archive {
					return s.writeArchive(path, header)
				}
				if isOne && (path != "" || s.targets[0].IsProgram) {
					return s.writeProgram(path)
				}
				return s.compileTargets()
			}))
		},
	}
	command.Flags().StringVarP(&path, "output", "o", "", "write the executable to `FILE`")
	command.Flags().BoolVar(&archive, "archive", false, "write a static library for C, instead of an executable")
	command.Flags().StringVar(&header.path, "header", "", "write the library's C header to `FILE`")
	command.Flags().BoolVar(&flags.shared, "shared", false, "write a shared library for C, instead of an executable")
	format.add(command.Flags())
	flags.addAll(command.Flags())
	flags.addWatch(command)
	return command
}

func (s *session) writeProgram(path string) error {
	t := s.targets[0]
	if err := s.requireProgram(t); err != nil {
		return err
	}
	return s.builder.LinkTo(s.loader.Program(t.Package), func(executable []byte) error {
		name := programName(t)
		if info, err := os.Stat(name); path == "" && err == nil && info.IsDir() {
			return fmt.Errorf("cannot write %s, which is a directory: name the executable with -o", name)
		}
		return output.Write(cmp.Or(path, name), output.Executable, executable)
	})
}

func (s *session) writeArchive(path string, header headerFlags) error {
	t := s.targets[0]
	if t.IsTestFile() {
		return s.compileTargets() // which says why not
	}
	archive, err := s.builder.Archive(s.loader.Program(t.Package))
	if err != nil {
		return err
	}
	path = cmp.Or(path, "lib"+programName(t)+".a")
	return s.writeLibrary(output.File{Path: path, Kind: output.Archive, Data: archive}, header)
}

func (s *session) writeSharedLibrary(path string, header headerFlags) error {
	t := s.targets[0]
	if t.IsTestFile() {
		return s.compileTargets() // which says why not
	}
	library, err := s.builder.Link(s.loader.Program(t.Package))
	if err != nil {
		return err
	}
	path = cmp.Or(path, "lib"+programName(t)+".so")
	return s.writeLibrary(output.File{Path: path, Kind: output.SharedLibrary, Data: library}, header)
}

func programName(t load.Target) string {
	return cmp.Or(strings.TrimSuffix(t.File, ".ww"), t.DirName())
}

func (s *session) compileTargets() error {
	var packages []*load.Package
	for _, t := range s.targets {
		if t.IsTestFile() {
			return fmt.Errorf("%s is a test file: run it with 'ww test'", t.File)
		}
		packages = append(packages, t.Package)
	}
	return s.builder.Compile(packages...)
}

// linkProgram returns the executable of a target.
func (s *session) linkProgram(t load.Target) ([]byte, error) {
	if err := s.requireProgram(t); err != nil {
		return nil, err
	}
	return s.builder.Link(s.loader.Program(t.Package))
}

// requireProgram says why a target cannot be linked, if it cannot.
func (s *session) requireProgram(t load.Target) error {
	if t.IsProgram && !t.IsTestFile() {
		return nil
	}
	if err := s.compileTargets(); err != nil {
		return err
	}
	if len(t.Files) == 0 {
		return fmt.Errorf("%s holds only test files: run them with 'ww test'", t.Dir)
	}
	var diags diag.List
	diags.Add(diag.Check, t.Clause(), "package "+t.Name+" is not a program").Fix = "a program starts with 'package main;'"
	return build.Mistakes{List: diags}
}

func runCommand() *cobra.Command {
	var flags buildFlags
	command := &cobra.Command{
		Use:   "run [flags] [X.o X.a X.so] PACKAGE|FILE.ww [ARGUMENTS]",
		Short: "Compile and run a program",
		Long: `Run compiles a program and becomes it: the program's streams, signals and exit
status are ww's. All that follows the package goes to the program, so C
objects, archives and shared libraries come before it.`,
		Annotations: map[string]string{cli.PassesArguments: "true"},
		RunE: func(_ *cobra.Command, args []string) error {
			flags.c.InPlace = true
			for ; len(args) > 0 && cli.IsCFile(args[0]); args = args[1:] {
				flags.c.AddFile(args[0])
			}
			if len(args) == 0 || load.IsPattern(args[0]) {
				return cli.Usagef("name one program to run, as in 'ww run .'")
			}
			var executable []byte
			var launcher build.Launcher
			err := flags.session(args[:1], func(s *session) (err error) {
				if launcher, err = flags.launcher(s.target); err != nil {
					return err
				}
				executable, err = s.linkProgram(s.targets[0])
				args[0] = programName(s.targets[0])
				return err
			})
			if err != nil || flags.isWatching() {
				return err
			}
			return become(launcher, executable, args)
		},
	}
	command.Flags().SetInterspersed(false)
	flags.addExec(command.Flags())
	flags.addAll(command.Flags())
	flags.addWatch(command)
	return command
}

// become replaces this process with a program, and so returns only an error.
func become(launcher build.Launcher, executable []byte, args []string) error {
	image, err := build.NewImage(args[0], executable)
	if err == nil && !launcher.IsDirect() {
		err = image.KeepAcrossExec()
	}
	if err == nil {
		defer image.Close()
		err = syscall.Exec(launcher.Invocation(image, args))
	}
	return fmt.Errorf("cannot start %s: %w", args[0], err)
}

type diagnosticFormat struct{ isJSON bool }

func (f *diagnosticFormat) add(flags *pflag.FlagSet) {
	flags.BoolVar(&f.isJSON, "json", false, "print each diagnostic as a line of JSON, on standard output")
}

// report prints the user's mistakes if they are wanted as JSON, and otherwise leaves them to the caller.
func (f *diagnosticFormat) report(err error) error {
	if _, isUsage := errors.AsType[cli.UsageError](err); err == nil || !f.isJSON || cli.IsBug(err) || isUsage || errors.Is(err, cli.ErrReported) {
		return err
	}
	mistakes, ok := errors.AsType[build.Mistakes](err)
	if !ok {
		mistakes.Add(diag.Check, diag.Span{}, err.Error())
	}
	return cmp.Or(mistakes.WriteJSON(os.Stdout), cli.ErrReported)
}
