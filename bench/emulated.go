package main

// Without an arm64 processor, two figures stand in for speed: the time under qemu, and the size of the code.

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

func (s *suite) emulated(scratch string) error {
	programs, err := s.programs()
	if err != nil {
		return err
	}
	fmt.Fprintln(s.out, "| Program | Time under qemu | Size of its own code |\n|---|--:|--:|")
	ratios := make([][]float64, 2) // then by program
	for _, p := range programs {
		time, size, err := s.againstCrossGCC(p, filepath.Join(scratch, p.name))
		if err != nil {
			return err
		}
		ratios[0], ratios[1] = append(ratios[0], time), append(ratios[1], size)
		s.printRow("`"+p.name+"`", ratios, last)
	}
	s.printRow("Geometric mean", ratios, geometricMean)
	s.printRow("Worst", ratios, slices.Max)
	return nil
}

// againstCrossGCC returns a program's time and size over those of its twin in C.
func (s *suite) againstCrossGCC(p program, stem string) (time, size float64, err error) {
	const gcc, qemu = "aarch64-linux-gnu-gcc", "qemu-aarch64"
	object, inC := stem+".o", stem+"-c"
	if _, _, err := s.compile(p, stem, "--target", "linux/arm64"); err != nil {
		return 0, 0, err
	}
	for _, args := range [][]string{
		{gcc, "-O2", "-ffp-contract=off", "-c", "-o", object, "main.c"},
		{gcc, "-static", "-o", inC, object, "-lm"},
	} {
		if _, err := (command{dir: p.dir, args: args}).measure(); err != nil {
			return 0, 0, err
		}
	}
	ours, err := codeSize(stem, "main.")
	if err != nil {
		return 0, 0, err
	}
	theirs, err := codeSize(object, "")
	if err != nil {
		return 0, 0, err
	}
	costs, err := alternate(s.rounds, printing(p.expected, qemu, stem), printing(p.expected, qemu, inC))
	if err != nil {
		return 0, 0, err
	}
	return ratio(costs[0].cpu, costs[1].cpu), ours / theirs, nil
}

// codeSize returns the bytes in the functions of a file whose names have a prefix.
func codeSize(path, prefix string) (total float64, err error) {
	f, err := elf.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	symbols, err := f.Symbols()
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && strings.HasPrefix(s.Name, prefix) {
			total += float64(s.Size)
		}
	}
	return total, err
}
