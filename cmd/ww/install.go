package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"ww/internal/cli"
	"ww/internal/fetch"
	"ww/internal/load"
	"ww/internal/output"
)

func installCommand() *cobra.Command {
	var flags buildFlags
	command := &cobra.Command{
		Use:   "install [flags] [PACKAGES | FILE.ww | URL[@VERSION]]",
		Short: "Compile programs and put them in WWBIN",
		Long: `Install compiles programs, by default the one in the current directory, and puts
them in $WWBIN, or else in ~/.local/bin. Given a git repository, it installs the
program at its root, or else every program in it, and changes no ww.mod. Programs
for another machine go in a directory below, such as linux_arm64.

` + argumentsHelp,
		RunE: func(_ *cobra.Command, args []string) error {
			args = flags.takeCFiles(args)
			if binDir() == "" {
				return errors.New("there is no directory to install in: set WWBIN")
			}
			if !slices.ContainsFunc(args, fetch.IsQuery) {
				return flags.session(args, (*session).install)
			}
			if len(args) > 1 {
				return cli.Usagef("a repository must be the only argument")
			}
			return flags.installFetched(args[0])
		},
	}
	flags.addAll(command.Flags())
	return command
}

// binDir returns "" if the user has no home.
func binDir() string {
	if dir := os.Getenv("WWBIN"); dir != "" {
		return dir
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".local", "bin")
	}
	return ""
}

func (f *buildFlags) installFetched(argument string) error {
	q, err := fetch.ParseQuery(argument)
	if err != nil {
		return cli.Usagef("%v", err)
	}
	e, err := newEnvironment(f.platform)
	if err != nil {
		return err
	}
	root, lock, err := e.store().Program(q)
	if err != nil {
		return err
	}
	f.lock = lock
	find := func(loader *load.Loader) ([]load.Target, error) {
		targets, err := loader.Targets(root + "/...")
		if err != nil {
			return nil, err
		}
		if targets[0].Dir == root && targets[0].IsProgram {
			return targets[:1], nil
		}
		targets = slices.DeleteFunc(targets, func(t load.Target) bool { return !t.IsProgram })
		if len(targets) == 0 {
			return nil, fmt.Errorf("%s holds no program: require it with 'ww get'", load.WithoutCredentials(q.URL))
		}
		return targets, nil
	}
	return f.sessionWith(false, find, (*session).install)
}

// install writes all of the programs among the targets, or none.
func (s *session) install() error {
	programs := slices.DeleteFunc(slices.Clone(s.targets), func(t load.Target) bool { return !t.IsProgram })
	if len(programs) == 0 {
		programs = s.targets[:1] // linking it says why not
	}
	dir := binDir()
	if !s.target.IsHost() {
		dir = filepath.Join(dir, s.target.OS+"_"+s.target.Arch) // lest they replace programs that work here
	}
	var files []output.File
	for _, t := range programs {
		executable, err := s.linkProgram(t)
		if err != nil {
			return err
		}
		files = append(files, output.File{Path: filepath.Join(dir, programName(t)), Kind: output.Executable, Data: executable})
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := output.WriteAll(files...); err != nil {
		return err
	}
	for _, f := range files {
		fmt.Fprintf(os.Stderr, "ww: installed %s\n", f.Path)
	}
	return nil
}
