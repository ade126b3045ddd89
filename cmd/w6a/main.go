// Command w6a assembles one file.
package main

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ww/internal/amd64"
	"ww/internal/build"
	"ww/internal/cli"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/load"
	"ww/internal/obj"
)

func main() {
	var output string
	command := &cobra.Command{
		Use:   "w6a [-o FILE] FILE.s",
		Short: "w6a assembles one file for x86-64.",
		Long:  "w6a assembles one file, in a subset of the AT&T syntax of GNU as, to an ELF object.",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			stem := strings.TrimSuffix(filepath.Base(args[0]), ".s")
			return assemble(args[0], cmp.Or(output, stem+".o"))
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "write the object to `FILE` (default: NAME.o for NAME.s)")
	cli.Main(command)
}

func assemble(input, output string) error {
	src, _, err := load.ReadFile(input)
	if err = cmp.Or(err, cli.CheckOutput(output, []string{input})); err != nil {
		return err
	}
	var diags diag.List
	backend := amd64.NewBackend(ir.NewModule(), amd64.Options{})
	if backend.Assemble(src, &diags); len(diags) > 0 {
		return build.Mistakes{List: diags}
	}
	return build.WriteOutput(output, 0o666, obj.Encode(backend.Finish()))
}
