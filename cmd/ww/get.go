package main

import (
	"github.com/spf13/cobra"

	"ww/internal/cli"
	"ww/internal/fetch"
)

func getCommand() *cobra.Command {
	var update, remove bool
	command := &cobra.Command{
		Use:   "get [URL[@VERSION]... | --update [NAME...] | --remove NAME...]",
		Short: "Add, update or remove modules from git",
		Long: `Get requires the module in a git repository: it adds a line to ww.mod, fetches the
module and all that it needs, and records them in ww.lock. A VERSION is a tag such
as v1.2.0, or a commit. The default is the newest release.

Without arguments, it brings ww.lock and the store up to date with ww.mod.`,
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case update && remove:
				return cli.Usagef("give --update or --remove, not both")
			case remove && len(args) == 0:
				return cli.Usagef("--remove needs the name of a module")
			case remove:
				return changeEach(args, (*fetch.Project).Remove)
			case update && len(args) == 0:
				return change((*fetch.Project).UpdateAll)
			case update:
				return changeEach(args, (*fetch.Project).Update)
			}
			var queries []fetch.Query
			for _, argument := range args {
				q, err := fetch.ParseQuery(argument)
				if err != nil {
					return cli.Usagef("%v", err)
				}
				queries = append(queries, q)
			}
			return changeEach(queries, (*fetch.Project).Add)
		},
	}
	command.Flags().BoolVarP(&update, "update", "u", false, "move the named modules, or all in ww.mod, on within their major versions")
	command.Flags().BoolVar(&remove, "remove", false, "drop the named modules")
	return command
}

// change edits the requirements of the working directory's module, and saves them.
func change(edit func(*fetch.Project) error) error {
	e, err := newEnvironment(cli.TargetFlag{})
	if err != nil {
		return err
	}
	project, err := e.store().Open()
	if err != nil {
		return err
	}
	defer project.Close()
	if err := edit(project); err != nil {
		return err
	}
	return project.Save()
}

func changeEach[T any](items []T, edit func(*fetch.Project, T) error) error {
	return change(func(project *fetch.Project) error {
		for _, item := range items {
			if err := edit(project, item); err != nil {
				return err
			}
		}
		return nil
	})
}
