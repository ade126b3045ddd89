// Bench measures WW beside clang, gcc, go and tcc, and prints Markdown tables:
//
//	go run ./bench [-ww FILE] [-rounds N] [-only NAMES] [SECTION...]
//
// Every figure is set against its peer's from the same run, since times alone
// say little on a shared machine. The sides alternate, the least time counts,
// and whatever is built must print the right output.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A suite holds the settings of one run.
type suite struct {
	ww string
	// source is the directory of this file.
	source string
	// only, if not empty, names the programs to run.
	only          []string
	rounds, lines int
	out           io.Writer
}

// A section prints one table. It gets an empty directory of its own.
type section struct {
	name, about string
	report      func(s *suite, scratch string) error
}

func sections() []section {
	return []section{
		{"run", "Run time against clang and gcc", (*suite).runTime},
		{"unoptimised", "Run time at -O0, against gcc's", (*suite).unoptimisedTime},
		{"arm64", "Code for arm64, against the cross gcc's at -O2", (*suite).emulated},
		{"sanitize", "What checking memory costs, beside gcc's AddressSanitizer", (*suite).sanitizerCost},
		{"build", "Cold builds and rebuilds", (*suite).buildTime},
		{"debug", "What debug information adds to a cold build", (*suite).debugCost},
		{"hello", "Hello world, with the library cached", (*suite).hello},
		{"scale", "Ten times the lines", (*suite).scale},
		{"self", "ww_ww compiling itself", (*suite).selfCompile},
		{"passes", "Run time without each pass", (*suite).passWorth},
	}
}

func main() {
	s := suite{source: "bench", out: os.Stdout}
	flag.StringVar(&s.ww, "ww", "out/bin/ww", "the compiler to measure")
	flag.IntVar(&s.rounds, "rounds", 3, "how many times each side runs")
	flag.IntVar(&s.lines, "lines", 100_000, "the size of the generated program")
	flag.Func("only", "run just these programs, with commas between their `names`", func(names string) error {
		s.only = strings.Split(names, ",")
		return nil
	})
	flag.Usage = usage
	flag.Parse()
	log.SetFlags(0)
	if err := s.report(flag.Args()); err != nil {
		log.Fatal("bench: ", err)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage, at the top of the tree: go run ./bench [flags] [SECTION...]")
	for _, section := range sections() {
		fmt.Fprintf(os.Stderr, "  %-8s%s\n", section.name, section.about)
	}
	flag.PrintDefaults()
}

// report prints the named sections, or all.
func (s *suite) report(names []string) (err error) {
	chosen, err := choose(sections(), names, func(s section) string { return s.name })
	if err != nil {
		return err
	}
	if s.rounds < 1 || s.lines < 1000 {
		return errors.New("need at least 1 round and 1000 lines")
	}
	for _, path := range []*string{&s.ww, &s.source} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	for _, section := range chosen {
		scratch, err := os.MkdirTemp("", "ww-bench")
		if err != nil {
			return err
		}
		fmt.Fprintf(s.out, "## %s\n\n", section.about)
		if err := errors.Join(section.report(s, scratch), os.RemoveAll(scratch)); err != nil {
			return fmt.Errorf("%s: %w", section.name, err)
		}
		fmt.Fprintln(s.out)
	}
	return nil
}

// choose returns the items with the names, or all if there are none.
func choose[T any](all []T, names []string, nameOf func(T) string) (chosen []T, err error) {
	if len(names) == 0 {
		return all, nil
	}
	known := make([]string, len(all))
	for i, item := range all {
		known[i] = nameOf(item)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
