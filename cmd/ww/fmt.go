package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"ww/internal/build"
	"ww/internal/cli"
	"ww/internal/diag"
	"ww/internal/format"
	"ww/internal/load"
	"ww/internal/output"
	"ww/internal/source"
)

// A formatter is one run of ww fmt.
type formatter struct {
	check, diff bool
	differs     bool
	mistakes    build.Mistakes
}

func fmtCommand() *cobra.Command {
	var f formatter
	command := &cobra.Command{
		Use:   "fmt [flags] [PACKAGES | FILES | -]",
		Short: "Lay source out in the standard style",
		Long: `Fmt rewrites files, by default those in the current directory, in the standard
style. Only white space changes, and a file that does not parse is left alone.
Given -, it formats standard input to standard output.

` + argumentsHelp,
		RunE: func(_ *cobra.Command, args []string) error {
			if slices.Contains(args, "-") && len(args) > 1 {
				return cli.Usagef("- stands for standard input, and goes with no other argument")
			}
			switch err := f.run(args); {
			case err != nil:
				return err
			case len(f.mistakes.List) > 0:
				return f.mistakes
			case f.differs && (f.check || f.diff):
				return cli.ErrReported
			}
			return nil
		},
	}
	command.Flags().BoolVar(&f.check, "check", false,
		"change nothing; list the files that would change, and fail if there are any")
	command.Flags().BoolVar(&f.diff, "diff", false, "change nothing; print the changes, and fail if there are any")
	return command
}

func (f *formatter) run(args []string) error {
	if slices.Contains(args, "-") {
		return f.filter()
	}
	e, err := newEnvironment(cli.TargetFlag{})
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"."}
	}
	paths, err := load.New(e.offlineConfig()).Sources(args...)
	for _, path := range paths {
		if err := f.file(path); err != nil {
			f.mistakes.Add(diag.Check, diag.Span{}, err.Error())
		}
	}
	return err
}

func (f *formatter) filter() error {
	const name = "<stdin>"
	data, err := io.ReadAll(io.LimitReader(os.Stdin, source.MaxSize+1))
	if err != nil {
		return err
	}
	if len(data) > source.MaxSize {
		return fmt.Errorf("the input is larger than the limit of %d MiB", source.MaxSize>>20)
	}
	if formatted, ok := f.format(source.NewFile(name, name, data), data); ok {
		_, err = os.Stdout.Write(formatted)
	}
	return err
}

func (f *formatter) file(path string) error {
	src, data, err := load.ReadFile(path)
	if err != nil {
		return err
	}
	if formatted, ok := f.format(src, data); ok && !bytes.Equal(formatted, data) {
		return output.Write(path, output.Source, formatted)
	}
	return nil
}

// format reports on a file as the flags ask, and returns its new text if that is to be written.
func (f *formatter) format(src *source.File, saved []byte) (formatted []byte, write bool) {
	formatted, diags := format.Source(src)
	f.mistakes.List = append(f.mistakes.List, diags...)
	if len(diags) == 0 && !bytes.Equal(formatted, saved) {
		f.differs = true
		if f.diff {
			fmt.Printf("%s", diff.Diff(src.Path+".orig", saved, src.Path, formatted))
		} else if f.check {
			fmt.Println(src.Path)
		}
	}
	return formatted, len(diags) == 0 && !f.check && !f.diff
}
