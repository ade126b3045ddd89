package main

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ww/internal/opt"
)

// A program is a directory that holds main.ww, main.c and what both must print.
type program struct{ name, dir, expected string }

func (s *suite) programs() (programs []program, err error) {
	top := filepath.Join(s.source, "programs")
	entries, err := os.ReadDir(top)
	if err != nil {
		return nil, err
	}
	if entries, err = choose(entries, s.only, fs.DirEntry.Name); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		dir := filepath.Join(top, entry.Name())
		expected, err := os.ReadFile(filepath.Join(dir, "expected.txt"))
		if err != nil {
			return nil, err
		}
		programs = append(programs, program{entry.Name(), dir, string(expected)})
	}
	return programs, nil
}

// compile builds a program, and returns the step of running it and the assembly of its own package.
func (s *suite) compile(p program, executable string, flags ...string) (run step, assembly string, err error) {
	args := slices.Concat([]string{s.ww, "build", "-S", "-o", executable}, flags, []string{"main.ww"})
	assembly, _, err = command{p.dir, args, filepath.Join(filepath.Dir(executable), "cache")}.run()
	return printing(p.expected, executable), assembly, err
}

func (s *suite) runTime(scratch string) error {
	return s.against(scratch, nil, []string{"clang-19", "-O2"}, []string{"clang-19", "-O3", "-march=native"}, []string{"gcc", "-O2"})
}

func (s *suite) unoptimisedTime(scratch string) error {
	return s.against(scratch, []string{"-O0"}, []string{"gcc", "-O0"})
}

// against prints each program's time, built with some flags, over that of its twin as each C compiler builds it.
func (s *suite) against(scratch string, flags []string, peers ...[]string) error {
	programs, err := s.programs()
	if err != nil {
		return err
	}
	fmt.Fprint(s.out, "| Program | WW s |")
	for _, peer := range peers {
		fmt.Fprintf(s.out, " WW / `%s` |", strings.Join(peer, " "))
	}
	fmt.Fprintln(s.out, "\n|---|--:|"+strings.Repeat("--:|", len(peers)))
	ratios := make([][]float64, len(peers)) // then by program
	for _, p := range programs {
		steps, err := s.withPeers(p, filepath.Join(scratch, p.name), flags, peers)
		if err != nil {
			return err
		}
		costs, err := alternate(s.rounds, steps...)
		if err != nil {
			return err
		}
		for i, theirs := range costs[1:] {
			ratios[i] = append(ratios[i], ratio(costs[0].cpu, theirs.cpu))
		}
		s.printRow(fmt.Sprintf("`%s` | %.2f", p.name, costs[0].cpu.Seconds()), ratios, last)
	}
	s.printRow("Geometric mean |", ratios, geometricMean)
	s.printRow("Worst |", ratios, slices.Max)
	return nil
}

func (s *suite) printRow(start string, columns [][]float64, figure func([]float64) float64) {
	fmt.Fprintf(s.out, "| %s |", start)
	for _, column := range columns {
		fmt.Fprintf(s.out, " %.2f |", figure(column))
	}
	fmt.Fprintln(s.out)
}

// withPeers returns the steps of running a program in WW, and then in C from each compiler.
func (s *suite) withPeers(p program, stem string, flags []string, peers [][]string) ([]step, error) {
	inWW, _, err := s.compile(p, stem, flags...)
	if err != nil {
		return nil, err
	}
	steps := []step{inWW}
	for i, peer := range peers {
		// Fused floats would print other results.
		inC := fmt.Sprint(stem, "-", i)
		build := command{dir: p.dir, args: slices.Concat(peer, []string{"-ffp-contract=off", "-o", inC, "main.c", "-lm"})}
		if _, err := build.measure(); err != nil {
			return nil, err
		}
		steps = append(steps, printing(p.expected, inC))
	}
	return steps, nil
}

func (s *suite) sanitizerCost(scratch string) error {
	programs, err := s.programs()
	if err != nil {
		return err
	}
	fmt.Fprintln(s.out, "| Program | `--sanitize` | `-fsanitize=address` |\n|---|--:|--:|")
	var ours, theirs []float64
	for _, p := range programs {
		builds, err := s.withAndWithoutChecks(p, filepath.Join(scratch, p.name))
		if err != nil {
			return err
		}
		costs, err := alternate(s.rounds, builds...)
		if err != nil {
			return err
		}
		inWW, inC := ratio(costs[1].cpu, costs[0].cpu), ratio(costs[3].cpu, costs[2].cpu)
		ours, theirs = append(ours, inWW), append(theirs, inC)
		fmt.Fprintf(s.out, "| `%s` | %.2f | %.2f |\n", p.name, inWW, inC)
	}
	fmt.Fprintf(s.out, "| Geometric mean | %.2f | %.2f |\n", geometricMean(ours), geometricMean(theirs))
	return nil
}

// withAndWithoutChecks returns the steps of running a program in WW and in C, each plain and then sanitised.
func (s *suite) withAndWithoutChecks(p program, stem string) ([]step, error) {
	plain, _, err := s.compile(p, stem)
	if err != nil {
		return nil, err
	}
	checked, _, err := s.compile(p, stem+"-checked", "--sanitize")
	if err != nil {
		return nil, err
	}
	steps := []step{plain, checked}
	for _, flag := range []string{"-fno-sanitize=all", "-fsanitize=address"} {
		gcc := command{dir: p.dir, args: []string{"gcc", "-O2", flag, "-o", stem + flag, "main.c", "-lm"}}
		if _, err := gcc.measure(); err != nil {
			return nil, err
		}
		steps = append(steps, printing(p.expected, stem+flag))
	}
	return steps, nil
}

func (s *suite) passWorth(scratch string) error {
	programs, err := s.programs()
	if err != nil {
		return err
	}
	passes := opt.Passes()
	ratios := make([][]float64, len(passes)) // then by program
	for _, p := range programs {
		slowdowns, err := s.slowdowns(p, passes, scratch)
		if err != nil {
			return err
		}
		for i, slowdown := range slowdowns {
			ratios[i] = append(ratios[i], slowdown)
		}
	}
	fmt.Fprintln(s.out, "| Pass left out | Mean time | Most slowed | Its time |\n|---|--:|---|--:|")
	for i, pass := range passes {
		worst := slices.Max(ratios[i])
		slowed := "none"
		if worst > 1 {
			slowed = "`" + programs[slices.Index(ratios[i], worst)].name + "`"
		}
		fmt.Fprintf(s.out, "| `%s` | %.2f | %s | %.2f |\n", pass, geometricMean(ratios[i]), slowed, worst)
	}
	return nil
}

// slowdowns returns, by pass, how many times as long a program takes without it.
// There are so many builds that each runs just once beside the full one, and not
// at all if the program's own code is unchanged. A small difference may be noise,
// and so is measured again in earnest.
func (s *suite) slowdowns(p program, passes []string, scratch string) ([]float64, error) {
	const negligible, beyondDoubt = 0.1, 1.0
	runFull, full, err := s.compile(p, filepath.Join(scratch, p.name))
	if err != nil {
		return nil, err
	}
	ratios := slices.Repeat([]float64{1}, len(passes))
	for i, pass := range passes {
		run, assembly, err := s.compile(p, filepath.Join(scratch, p.name+"-without-"+pass), "--disable", pass)
		if err != nil {
			return nil, err
		}
		for _, rounds := range []int{1, s.rounds} {
			if change := math.Abs(ratios[i] - 1); assembly == full || rounds > 1 && (change < negligible || change > beyondDoubt) {
				break
			}
			costs, err := alternate(rounds, run, runFull)
			if err != nil {
				return nil, err
			}
			ratios[i] = ratio(costs[0].cpu, costs[1].cpu)
		}
	}
	return ratios, nil
}

func last(values []float64) float64 { return values[len(values)-1] }

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}
