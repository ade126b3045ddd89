package main

import (
	"os"

	"github.com/spf13/cobra"

	"ww/internal/cli"
	"ww/internal/lsp"
)

func lspCommand() *cobra.Command {
	var platform cli.TargetFlag
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor, by the Language Server Protocol",
		Long:  "Lsp is for an editor to start. It talks on standard input and output.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			e, err := newEnvironment(platform)
			if err != nil {
				return err
			}
			_ = e.unpackLibrary() // without it, only going to the library's source fails
			return lsp.Serve(os.Stdin, os.Stdout, e.offlineConfig(), cli.Release)
		},
	}
	// Some editors pass this to every server.
	command.Flags().Bool("stdio", true, "talk on standard input and output, as is always done")
	platform.Add(command.Flags())
	return command
}
