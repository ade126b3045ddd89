package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"ww/internal/cli"
	"ww/internal/load"
)

const starterProgram = `package main;

import fmt;
import strings;

// Returns a greeting for name. The caller frees it.
fn greeting(name: str) (str | nomem) = strings.concat("Hello, ", name, "!");

export fn main() void = {
	const text = greeting("world")!;
	defer free(text);
	fmt.println(text)!;
};
`

const starterTest = `package main;

@test fn greeting_has_the_name() void = {
	const text = greeting("WW")!;
	defer free(text);
	assert(text == "Hello, WW!");
};
`

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init NAME",
		Short: "Start a module in the current directory",
		Long: `Init writes ww.mod, a program and a test into the current directory. If any of
those files exists, it writes nothing.`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if !load.IsName(args[0]) {
				return cli.Usagef("%q cannot name a module: use letters, digits and '_', and not a keyword", args[0])
			}
			err := createAll([]newFile{{"ww.mod", "module " + args[0] + "\n"}, {"main.ww", starterProgram}, {"main_test.ww", starterTest}})
			if err == nil {
				fmt.Printf("Started module %s. Try 'ww run .' and 'ww test'.\n", args[0])
			}
			return err
		},
	}
}

type newFile struct{ name, text string }

// createAll writes all the files or none, and replaces nothing.
func createAll(files []newFile) error {
	if len(files) == 0 {
		return nil
	}
	first := files[0]
	file, err := os.OpenFile(first.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s already exists, so nothing was written", first.name)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(first.text)
	if err = errors.Join(err, file.Close()); err == nil {
		err = createAll(files[1:])
	}
	if err != nil {
		return errors.Join(err, os.Remove(first.name))
	}
	return nil
}
