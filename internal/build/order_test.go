package build

import (
	"slices"
	"strings"
	"testing"

	"ww/internal/load"
	"ww/internal/source"
)

func TestTheSmallestPackagesStartLast(t *testing.T) {
	var packages []*load.Package
	for _, size := range []int{10, 40, 90, 100, 60, 80, 5} {
		file := &load.File{File: source.FromText("a.ww", "a.ww", strings.Repeat(" ", size))}
		packages = append(packages, &load.Package{Files: []*load.File{file}})
	}
	for workers, want := range map[int][]int{
		1: {10, 40, 90, 100, 60, 80, 5},
		2: {90, 100, 80, 60, 40, 10, 5},
		8: {100, 90, 80, 60, 40, 10, 5},
	} {
		var got []int
		for _, p := range startingOrder(packages, workers) {
			got = append(got, sourceSize(p))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%d workers start on the sizes %v, want %v", workers, got, want)
		}
	}
}
