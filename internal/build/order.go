package build

import (
	"cmp"
	"slices"

	"ww/internal/load"
)

// startingOrder returns the packages in the order in which to start them. That is as given,
// but for the smallest, which keep the other workers busy while one ends a large package.
// Only enough are put off for that, since their trees are held from when an importer needs them.
func startingOrder(packages []*load.Package, workers int) []*load.Package {
	if len(packages) == 0 {
		return nil
	}
	bySize := slices.Clone(packages)
	slices.SortStableFunc(bySize, func(p, q *load.Package) int { return cmp.Compare(sourceSize(p), sourceSize(q)) })
	idle := (workers - 1) * sourceSize(bySize[len(bySize)-1])
	var last []*load.Package
	isLast := map[*load.Package]bool{}
	for _, p := range bySize {
		if idle <= 0 {
			break
		}
		last, isLast[p] = append(last, p), true
		idle -= sourceSize(p)
	}
	slices.Reverse(last)
	first := slices.DeleteFunc(slices.Clone(packages), func(p *load.Package) bool { return isLast[p] })
	return append(first, last...)
}

// sourceSize stands for how long a package takes to compile.
func sourceSize(p *load.Package) (size int) {
	for _, f := range p.Files {
		size += len(f.Text)
	}
	return size
}
