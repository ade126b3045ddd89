package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ww/internal/build"
	"ww/internal/cli"
	"ww/internal/doc"
	"ww/internal/load"
	"ww/internal/output"
)

func docCommand() *cobra.Command {
	var htmlDir string
	var platform cli.TargetFlag
	command := &cobra.Command{
		Use:   "doc [PACKAGE[.NAME] | --html DIR [PACKAGES]]",
		Short: "Show the documentation of a package, or write it as a web site",
		Long: `Doc shows what a package exports, by default the one in the current directory,
or all about one name in it. Given a pattern, it lists the packages.

With --html, it writes a static site about the packages, by default ./..., and
those that they import.

` + argumentsHelp,
		RunE: func(command *cobra.Command, args []string) error {
			asSite := command.Flags().Changed("html")
			if asSite && htmlDir == "" || !asSite && len(args) > 1 {
				return cli.Usagef("doc takes one package or name, or --html and a directory")
			}
			e, err := newEnvironment(platform)
			if err != nil {
				return err
			}
			if asSite {
				return writeSite(e.loader(), htmlDir, args)
			}
			return showDoc(e.loader(), append(args, ".")[0])
		},
	}
	command.Flags().StringVar(&htmlDir, "html", "", "write a web site into `DIR`")
	platform.Add(command.Flags())
	return command
}

// documentation leaves out a package that has only test files.
func documentation(packages ...*load.Package) (all []*doc.Package, err error) {
	for _, p := range packages {
		trees, diags := p.Parse()
		switch {
		case len(diags) > 0:
			return nil, build.Mistakes{List: diags}
		case len(trees) > 0:
			all = append(all, doc.New(p.ImportPath, trees))
		case len(p.Diagnostics) > 0:
			return nil, build.Mistakes{List: p.Diagnostics}
		}
	}
	return all, nil
}

// packagesOf leaves out the library's internal packages, which nobody else can import.
func packagesOf(targets []load.Target) (packages []*load.Package) {
	for _, t := range targets {
		if !t.IsInternalToLibrary() || len(targets) == 1 {
			packages = append(packages, t.Package)
		}
	}
	return packages
}

// findPackage loads what an argument stands for. A package may go by its name alone, as
// it does in code, and a directory with nothing to document does not hide it.
func findPackage(loader *load.Loader, argument string) ([]load.Target, error) {
	targets, err := loader.Targets(argument)
	if err == nil && (len(targets[0].Files) > 0 || load.IsPattern(argument)) {
		return targets, nil
	}
	for _, path := range []string{argument, loader.FindPackage(argument)} {
		if p := loader.Import(path); p != nil {
			return []load.Target{{Package: p}}, nil
		}
	}
	return targets, err
}

// findDocumented loads what PACKAGE or PACKAGE.NAME stands for.
func findDocumented(loader *load.Loader, argument string) (targets []load.Target, name string, err error) {
	targets, err = findPackage(loader, argument)
	if err == nil {
		return targets, "", nil
	}
	if dot := strings.LastIndexByte(argument, '.'); dot > 0 && !load.IsPattern(argument) {
		if targets, err := findPackage(loader, argument[:dot]); err == nil {
			return targets, argument[dot+1:], nil
		}
	}
	if !strings.ContainsRune(argument, filepath.Separator) && filepath.Ext(argument) != ".ww" && argument != "." {
		err = fmt.Errorf("there is no package %s; 'ww doc std' lists the standard ones", argument)
	}
	return nil, "", err
}

func showDoc(loader *load.Loader, argument string) error {
	targets, name, err := findDocumented(loader, argument)
	if err != nil {
		return err
	}
	packages, err := documentation(packagesOf(targets)...)
	if err != nil {
		return err
	}
	text := ""
	switch {
	case len(packages) == 0:
		return fmt.Errorf("%s holds only test files", argument)
	case load.IsPattern(argument):
		text = doc.List(packages)
	case name == "":
		text = packages[0].Overview()
	default:
		if text, err = packages[0].Describe(name); err != nil {
			return err
		}
	}
	_, err = os.Stdout.WriteString(text)
	return err
}

func writeSite(loader *load.Loader, dir string, args []string) error {
	if len(args) == 0 {
		args = []string{"./..."}
	}
	targets, err := loader.Targets(args...)
	if err != nil {
		return err
	}
	named := packagesOf(targets)
	imported := slices.DeleteFunc(load.Closure(named...), func(p *load.Package) bool {
		return slices.Contains(named, p) || p.IsInternalToLibrary()
	})
	slices.SortFunc(imported, func(a, b *load.Package) int { return strings.Compare(a.ImportPath, b.ImportPath) })
	main, err := documentation(named...)
	if err != nil {
		return err
	}
	supporting, err := documentation(imported...)
	if err != nil {
		return err
	}
	pages, err := doc.Site(targets[0].ModuleTitle(), main, supporting)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var files []output.File
	for _, page := range pages {
		// Join would clean the path, and a .. after a link would lead elsewhere.
		path := strings.TrimSuffix(dir, "/") + "/" + page.Name
		files = append(files, output.File{Path: path, Kind: output.Site, Data: page.Data})
	}
	return output.WriteAll(files...)
}
