// Command w6a assembles one file.
package main

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ww/internal/arch"
	"ww/internal/backend"
	"ww/internal/build"
	"ww/internal/cli"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/load"
	"ww/internal/obj"
	"ww/internal/output"
	"ww/internal/target"
)

func main() {
	var object string
	var platform cli.TargetFlag
	command := &cobra.Command{
		Use:   "w6a [flags] FILE.s",
		Short: "w6a assembles one file.",
		Long:  "w6a assembles one file, in a subset of the syntax of GNU as, to an ELF object.",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			t, err := platform.Target()
			if err != nil {
				return err
			}
			stem := strings.TrimSuffix(filepath.Base(args[0]), ".s")
			return assemble(t, args[0], cmp.Or(object, stem+".o"))
		},
	}
	command.Flags().StringVarP(&object, "output", "o", "", "write the object to `FILE` (default: NAME.o for NAME.s)")
	platform.Add(command.Flags())
	cli.Main(command)
}

func assemble(t *target.Target, input, object string) error {
	src, _, err := load.ReadFile(input)
	if err != nil {
		return err
	}
	if err := cli.CheckOutput(object, []string{input}); err != nil {
		return err
	}
	var diags diag.List
	builder := backend.New(arch.Of(t).Backend, ir.NewModule(), backend.Options{})
	builder.Assemble(src, &diags)
	if len(diags) > 0 {
		return build.Mistakes{List: diags}
	}
	return output.Write(object, output.Object, obj.Encode(builder.Finish()))
}
