package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"ww/internal/build"
	"ww/internal/cache"
	"ww/internal/cli"
	"ww/internal/diag"
	"ww/internal/fetch"
	"ww/internal/load"
	"ww/internal/target"
	"ww/lib"
)

// An environment is what the process's surroundings say about a build.
type environment struct {
	target     *target.Target
	dir        string
	cacheDir   string
	cache      *cache.Cache
	tool       cache.Key
	library    fs.FS
	libraryDir string
	isEmbedded bool
}

func newEnvironment(platform cli.TargetFlag) (e *environment, err error) {
	e = &environment{}
	if e.target, err = platform.Target(); err != nil {
		return nil, err
	}
	if e.dir, err = realPath("."); err != nil {
		return nil, fmt.Errorf("cannot find the working directory: %w", err)
	}
	if e.tool, err = cache.ToolKey(); err != nil {
		return nil, err
	}
	if e.cacheDir, err = cacheDir(); err != nil {
		return nil, err
	}
	e.cache = cache.Open(e.cacheDir)
	dir := os.Getenv("WWLIB")
	e.isEmbedded = dir == ""
	if e.isEmbedded {
		e.library, e.libraryDir = lib.Sources(), e.cache.TreeDir(e.tool)
		return e, nil
	}
	if e.libraryDir, err = realPath(dir); err != nil {
		return nil, fmt.Errorf("WWLIB: %w", err)
	}
	e.library = os.DirFS(e.libraryDir)
	return e, nil
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// cacheDir returns "" if the user has no place for a cache.
func cacheDir() (string, error) {
	if dir := os.Getenv("WWCACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "ww"), nil
	}
	return "", nil
}

func (e *environment) loadConfig(testing bool) load.Config {
	return load.Config{
		Target:            e.target,
		Dir:               e.dir,
		Library:           e.library,
		LibraryDir:        e.libraryDir,
		LibraryIsEmbedded: e.isEmbedded,
		Store:             load.StoreDir(),
		Fetch:             e.store().Restore,
		Testing:           testing,
	}
}

func (e *environment) store() *fetch.Store { return fetch.NewStore(load.StoreDir(), e.dir, os.Stderr) }

// offlineConfig is for commands that only read source, and must not wait for a network.
func (e *environment) offlineConfig() load.Config {
	config := e.loadConfig(false)
	config.Fetch, config.TrustsStore = nil, true
	return config
}

func (e *environment) loader() *load.Loader { return load.New(e.loadConfig(false)) }

// unpackLibrary puts the library's sources where libraryDir says that they are.
func (e *environment) unpackLibrary() error {
	if !e.isEmbedded {
		return nil
	}
	return e.cache.Unpack(e.tool, e.library)
}

// explain makes sure that the user can open every file that an error names.
func (e *environment) explain(err error) error {
	inLibrary := func(at diag.Span) bool { return at.File != nil && strings.HasPrefix(at.File.Name, "std/") }
	mistakes, _ := errors.AsType[build.Mistakes](err)
	if slices.ContainsFunc(mistakes.List, func(d *diag.Diagnostic) bool {
		return inLibrary(d.Span) || slices.ContainsFunc(d.Notes, func(n diag.Note) bool { return inLibrary(n.Span) })
	}) {
		_ = e.unpackLibrary() // the diagnostics matter more
	}
	return err
}

// shellWord quotes text, if a shell would otherwise not read it as one word.
func shellWord(text string) string {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./=,", r)
	}
	if text != "" && !strings.ContainsFunc(text, isSpecial) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func envCommand() *cobra.Command {
	names := []string{"WWARCH", "WWBIN", "WWCACHE", "WWLIB", "WWMODULES", "WWOS"}
	var platform cli.TargetFlag
	command := &cobra.Command{
		Use:       "env [NAME...]",
		Short:     "Print the directories that ww uses, and the target",
		Long:      "Env prints each setting as NAME=VALUE, or just the values of the named ones.",
		ValidArgs: names,
		Args:      cobra.OnlyValidArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			e, err := newEnvironment(platform)
			if err != nil {
				return err
			}
			if len(args) == 0 || slices.Contains(args, "WWLIB") {
				if err := e.unpackLibrary(); err != nil {
					fmt.Fprintf(os.Stderr, "ww: cannot unpack the library: %v\n", err)
				}
			}
			values := map[string]string{
				"WWARCH":    e.target.Arch,
				"WWCACHE":   e.cacheDir,
				"WWLIB":     e.libraryDir,
				"WWBIN":     binDir(),
				"WWMODULES": load.StoreDir(),
				"WWOS":      e.target.OS,
			}
			for _, name := range args {
				fmt.Println(values[name])
			}
			if len(args) == 0 {
				for _, name := range names {
					fmt.Println(name + "=" + shellWord(values[name]))
				}
			}
			return nil
		},
	}
	platform.Add(command.Flags())
	return command
}

func cleanCommand() *cobra.Command {
	var modules bool
	command := &cobra.Command{
		Use:   "clean [--modules]",
		Short: "Empty the build cache",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if modules {
				return fetch.NewStore(load.StoreDir(), "", os.Stderr).Clean()
			}
			dir, err := cacheDir()
			if err != nil {
				return err
			}
			return cache.Open(dir).Clean()
		},
	}
	command.Flags().BoolVar(&modules, "modules", false, "empty the store of fetched modules instead")
	return command
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(command *cobra.Command, _ []string) { fmt.Println(command.Root().Version) },
	}
}

// helpCommand differs from the default one in failing for an unknown topic.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Describe a command",
		RunE: func(command *cobra.Command, args []string) error {
			topic, _, err := command.Root().Find(args)
			if err != nil {
				return cli.Usagef("%v", err)
			}
			return topic.Help()
		},
	}
}
