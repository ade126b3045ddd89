package build

import (
	"runtime"

	"golang.org/x/sys/unix"

	"ww/internal/load"
)

const (
	// largeProgram is the size of source from which preparing the heap, which takes milliseconds, pays.
	largeProgram = 1 << 20
	hugeHeapSize = 128 << 20
	ballastSize  = 32 << 20
)

// prepareHeap readies the process for a large build, which would otherwise spend
// a fifth of its time on the faults of small pages.
//
// Go has no setting for huge pages. So this asks for them on a block and frees
// it, and later allocations are made there. The ballast is never touched and so
// takes no memory, but it counts as live, which spaces out collections.
func (b *Builder) prepareHeap(packages []*load.Package) {
	size := 0
	for _, p := range packages {
		size += sourceSize(p)
	}
	if size < largeProgram || b.ballast != nil {
		return
	}
	b.ballast = make([]byte, ballastSize)
	_ = unix.Madvise(make([]byte, hugeHeapSize), unix.MADV_HUGEPAGE) // small pages work too
	runtime.GC()
}
