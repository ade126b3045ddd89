package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ww/internal/build"
	"ww/internal/cli"
	"ww/internal/diag"
	"ww/internal/load"
)

func listCommand() *cobra.Command {
	var isJSON, modules bool
	var platform cli.TargetFlag
	command := &cobra.Command{
		Use:   "list [--json] [PACKAGES | --modules]",
		Short: "List packages, or modules and who needs them",
		Long: `List prints the import paths of packages, by default those at and below the current
directory. With --modules, it prints each module that a build uses, and what that requires.

` + argumentsHelp,
		RunE: func(_ *cobra.Command, args []string) error {
			if modules && len(args) > 0 {
				return cli.Usagef("--modules takes no packages")
			}
			e, err := newEnvironment(platform)
			if err != nil {
				return err
			}
			if modules {
				return e.listModules(isJSON)
			}
			if len(args) == 0 {
				args = []string{"./..."}
			}
			return e.listPackages(args, isJSON)
		},
	}
	command.Flags().BoolVar(&isJSON, "json", false, "print each as a line of JSON")
	command.Flags().BoolVar(&modules, "modules", false, "list modules, with their versions and requirements")
	platform.Add(command.Flags())
	return command
}

type listedPackage struct {
	Path    string   `json:"path"`
	Name    string   `json:"name"`
	Module  string   `json:"module,omitempty"`
	Dir     string   `json:"dir"`
	Files   []string `json:"files"`
	Imports []string `json:"imports"`
}

func (e *environment) listPackages(args []string, isJSON bool) error {
	targets, err := e.loader().Targets(args...)
	if err != nil {
		return err
	}
	var diags diag.List
	for _, t := range targets {
		diags = append(diags, t.Diagnostics...)
		listed := listedPackage{Path: t.ImportPath, Name: t.Name, Module: t.ModuleName(), Dir: t.Dir, Files: []string{}}
		for _, f := range slices.Concat(t.Files, t.Assembly) {
			listed.Files = append(listed.Files, path.Base(f.Name))
		}
		listed.Imports = slices.AppendSeq([]string{}, maps.Keys(t.Imports))
		slices.Sort(listed.Imports)
		if err := printListed(listed, cmp.Or(t.ImportPath, load.Display(e.dir, t.Dir))+"\n", isJSON); err != nil {
			return err
		}
	}
	if len(diags) > 0 {
		return build.Mistakes{List: diags}
	}
	return nil
}

type listedModule struct {
	Name     string          `json:"name"`
	Dir      string          `json:"dir"`
	URL      string          `json:"url,omitempty"`
	Version  string          `json:"version,omitempty"`
	Commit   string          `json:"commit,omitempty"`
	Hash     string          `json:"hash,omitempty"`
	Requires []listedRequire `json:"requires"`
}

type listedRequire struct {
	Name    string `json:"name"`
	Path    string `json:"path,omitempty"`
	URL     string `json:"url,omitempty"`
	Version string `json:"version,omitempty"`
}

func (e *environment) listModules(isJSON bool) error {
	modules, diags := e.loader().Modules()
	if len(diags) > 0 {
		return build.Mistakes{List: diags}
	}
	if len(modules) == 0 {
		return errors.New("there is no ww.mod in or above this directory")
	}
	for _, m := range modules {
		listed := listedModule{Name: m.Name, Dir: m.Root, Requires: []listedRequire{}}
		var text strings.Builder
		if v := m.Locked; v != nil {
			listed.URL, listed.Version, listed.Commit, listed.Hash = load.WithoutCredentials(v.URL), v.Version, v.Commit, v.Hash
			fmt.Fprintln(&text, m.Name, v.Version, listed.URL)
		} else {
			fmt.Fprintln(&text, m.Name, load.Display(e.dir, m.Root))
		}
		for _, r := range m.Requires {
			listed.Requires = append(listed.Requires, listedRequire{r.Name, r.Path, r.URL, r.Version})
			fmt.Fprintln(&text, "  requires", r.Name, cmp.Or(r.Version, load.Display(e.dir, load.Absolute(m.Root, r.Path))))
		}
		if err := printListed(listed, text.String(), isJSON); err != nil {
			return err
		}
	}
	return nil
}

func printListed[T listedPackage | listedModule](listed T, text string, isJSON bool) error {
	if isJSON {
		return json.NewEncoder(os.Stdout).Encode(listed)
	}
	_, err := fmt.Print(text)
	return err
}
