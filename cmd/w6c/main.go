// Command w6c compiles one WW package.
package main

import (
	"bytes"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"ww/internal/cli"
	"ww/internal/compile"
	"ww/internal/obj"
	"ww/internal/output"
	"ww/internal/separate"
)

type options struct {
	path, object, interfaceFile, rule    string
	dirs                                 []string
	level                                int
	isLibrary, listing, onlyListsImports bool
	platform                             cli.TargetFlag
	compile                              compile.Options
}

func main() {
	var o options
	command := &cobra.Command{
		Use:   "w6c [flags] FILE.ww... [FILE.s...]",
		Short: "w6c compiles one WW package.",
		Long: `w6c compiles the files of one package, and writes only the outputs that are asked for.
It reads no ww.mod, library or cache. The import a.b is the file a.b.wwi, in the
first -I directory that has one. Writing an interface alone needs no imports.`,
		RunE: func(_ *cobra.Command, files []string) error { return o.run(files) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&o.path, "path", "p", "", "the package's import `PATH` (default: its name)")
	flags.BoolVar(&o.isLibrary, "std", false, "the package belongs to the standard library")
	flags.StringArrayVarP(&o.dirs, "import-path", "I", nil, "look for .wwi files in `DIR`")
	flags.StringVarP(&o.object, "output", "o", "", "write the object to `FILE`")
	flags.StringVarP(&o.interfaceFile, "interface", "i", "", "write the interface to `FILE`")
	flags.StringVarP(&o.rule, "dependencies", "M", "", "write to `FILE` a make rule that lists every file read")
	flags.BoolVarP(&o.listing, "assembly", "S", false, "print the package's assembly")
	flags.BoolVar(&o.onlyListsImports, "imports", false, "print the paths that the package imports, in order")
	flags.BoolVarP(&o.compile.Tests, "tests", "T", false, "compile the @test functions too, and a table of them")
	o.platform.Add(flags)
	cli.AddLevel(flags, &o.level)
	flags.BoolVar(&o.compile.Strip, "strip", false, "leave out debug information")
	cli.Main(command)
}

func (o *options) validate(files []string) error {
	switch writes := o.object != "" || o.interfaceFile != ""; {
	case len(files) == 0:
		return cli.Usagef("name the files of a package")
	case o.rule != "" && !writes:
		return cli.Usagef("-M needs a target for its rule: give -o or -i")
	case !writes && !o.listing && !o.onlyListsImports:
		return cli.Usagef("ask for an output, with -o, -i, -S or --imports")
	case o.isLibrary && o.path == "":
		return cli.Usagef("--std needs -p")
	}
	return cli.CheckLevel(o.level)
}

// run writes nothing until it has every output.
func (o *options) run(files []string) (err error) {
	if err := o.validate(files); err != nil {
		return err
	}
	if o.compile.Target, err = o.platform.Target(); err != nil {
		return err
	}
	p, err := separate.Parse(o.compile.Target, o.path, o.isLibrary, files)
	if err != nil {
		return err
	}
	var printed bytes.Buffer
	if o.onlyListsImports {
		for _, path := range p.Imports() {
			fmt.Fprintln(&printed, path)
		}
	}
	if o.listing {
		o.compile.Listing = &printed
	}
	outputs, err := o.outputs(p)
	if err != nil {
		return err
	}
	for _, f := range outputs {
		if err := cli.CheckOutput(f.Path, p.Read); err != nil {
			return err
		}
	}
	if err := output.WriteAll(outputs...); err != nil {
		return err
	}
	_, err = printed.WriteTo(os.Stdout)
	return err
}

// outputs makes the files that the flags ask for, and the listing.
func (o *options) outputs(p *separate.Package) (files []output.File, err error) {
	if o.object != "" || o.listing {
		o.compile.Optimize = o.level > 0
		object, err := p.Compile(o.dirs, o.compile)
		if err != nil {
			return nil, err
		}
		if o.object != "" {
			files = append(files, output.File{Path: o.object, Kind: output.Object, Data: obj.Encode(object)})
		}
	}
	if o.interfaceFile != "" {
		files = append(files, output.File{Path: o.interfaceFile, Kind: output.Interface, Data: p.Interface()})
	}
	if o.rule == "" {
		return files, nil
	}
	var targets []string
	for _, f := range files {
		targets = append(targets, f.Path)
	}
	rule, err := p.Rule(targets)
	return append(files, output.File{Path: o.rule, Kind: output.MakeRule, Data: rule}), err
}
