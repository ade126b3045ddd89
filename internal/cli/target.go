package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"ww/internal/target"
)

// A TargetFlag is --target, which stands before the variables WWOS and WWARCH.
type TargetFlag struct{ named *target.Target }

// Add adds the flag.
func (f *TargetFlag) Add(flags *pflag.FlagSet) {
	var names []string
	for _, t := range target.All() {
		names = append(names, t.String())
	}
	flags.Func("target", "work for `OS/ARCH`: "+strings.Join(names, " or ")+" (default: this machine's)", func(name string) (err error) {
		f.named, err = target.Named(name)
		return err
	})
}

// IsAsked reports whether the user has chosen a target, in either way.
func (f TargetFlag) IsAsked() bool { return f.named != nil || os.Getenv("WWARCH") != "" }

// Target returns the one that is asked for, or else the default.
func (f TargetFlag) Target() (*target.Target, error) {
	if f.named != nil {
		return f.named, nil
	}
	host := target.Default()
	t, err := target.Named(cmp.Or(os.Getenv("WWOS"), host.OS) + "/" + cmp.Or(os.Getenv("WWARCH"), host.Arch))
	if err != nil {
		return nil, fmt.Errorf("WWOS and WWARCH: %w", err)
	}
	return t, nil
}

// AddSysroot adds the flag --sysroot, whose value is made absolute.
func AddSysroot(flags *pflag.FlagSet, sysroot *string) {
	flags.Func("sysroot", "take the system's C libraries and headers from under `DIR`", func(dir string) (err error) {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return errors.New("there is no such directory")
		}
		*sysroot, err = filepath.Abs(dir)
		return err
	})
}
