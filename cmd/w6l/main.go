// Command w6l links objects into an executable.
package main

import (
	"github.com/spf13/cobra"

	"ww/internal/arch"
	"ww/internal/build"
	"ww/internal/cli"
	"ww/internal/link"
	"ww/internal/link/inputs"
	"ww/internal/output"
)

func main() {
	var path string
	var strip bool
	var platform cli.TargetFlag
	var request inputs.Request
	command := &cobra.Command{
		Use:   "w6l [flags] FILE...",
		Short: "w6l links objects into an executable.",
		Long: `w6l links the objects of WW packages, and any C objects, archives and shared libraries.
Packages are initialised in the order given, so rt and what it imports come
first, and each other package after its imports.`,
		RunE: func(_ *cobra.Command, files []string) error {
			for _, file := range files {
				request.AddFile(file)
			}
			if len(request.Words) == 0 {
				return cli.Usagef("name the files to link")
			}
			if err := cli.CheckLinking(&request); err != nil {
				return err
			}
			t, err := platform.Target()
			if err != nil {
				return err
			}
			processor := arch.Of(t).Link
			request.IsForeign = !t.IsHost()
			set, err := inputs.Read(processor, nil, request)
			if err != nil {
				return err
			}
			if err := cli.CheckOutput(path, set.Paths); err != nil {
				return err
			}
			options := link.Options{Libraries: set.Libraries, Loading: set.Loading, Strip: strip}
			executable, diags := link.Link(processor, set.Objects, options)
			if len(diags) > 0 {
				return build.Mistakes{List: diags}
			}
			return output.Write(path, output.Executable, executable)
		},
	}
	command.Flags().StringVarP(&path, "output", "o", "a.out", "write the executable to `FILE`")
	cli.AddLinking(command.Flags(), &strip, &request)
	platform.Add(command.Flags())
	cli.Main(command)
}
