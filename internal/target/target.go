// Package target describes the platforms that programs are built for. It is
// data only: what the portable stages must know to choose files, lay out types
// and weigh code. The code for each processor is under internal/arch.
package target

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"ww/internal/ir"
)

// A Target is an operating system and a processor. It is never changed.
type Target struct {
	// OS and Arch are as in the names of files, such as start_linux_amd64.s.
	OS, Arch string
	// Processor is what the GNU tools and qemu call Arch.
	Processor string
	// ValistSize is the size of C's va_list, in bytes.
	ValistSize uint32
	// MinPageSize is the least size of a page of memory, in bytes.
	MinPageSize int
	// MaxIndexShift is the most that a load or a store can shift an index left, at no cost.
	MaxIndexShift uint8

	// Level is the oldest that the code must run on, and the fields below say what that has.
	Level ir.Level
	// HasPopCount says that the back end can make that operation. HasBitOperations says
	// that counting zeros, and shifting by a variable, are faster than at lower levels.
	HasPopCount, HasBitOperations bool
	// HasSaturation says that the back end can make ir.Saturate.
	HasSaturation bool
	Vectors       Vectors
	// Newer, if not nil, is what the functions that gain by it get a second version for.
	Newer *Target
}

// All returns every target, for any of its processors.
func All() []*Target { return []*Target{&anyAMD64, &arm64} }

// Default returns the target that is used unless another is asked for: this machine's, if that is one.
func Default() *Target {
	t, _ := Named("linux/" + runtime.GOARCH)
	return cmp.Or(t, &anyAMD64)
}

// Named returns the target with a name such as linux/arm64.
func Named(name string) (*Target, error) {
	var names []string
	for _, t := range All() {
		if t.String() == name {
			return t, nil
		}
		names = append(names, t.String())
	}
	return nil, fmt.Errorf("unknown target %q: give %s", name, strings.Join(names, " or "))
}

// OrDefault returns t, or the default if t is nil.
func OrDefault(t *Target) *Target { return cmp.Or(t, Default()) }

func (t *Target) String() string { return t.OS + "/" + t.Arch }

// IsHost reports whether t is the kind of machine that this program runs on.
func (t *Target) IsHost() bool { return t.OS == runtime.GOOS && t.Arch == runtime.GOARCH }

// Triple returns the name that starts those of the GNU tools for t, such as aarch64-linux-gnu.
func (t *Target) Triple() string { return t.Processor + "-" + t.OS + "-gnu" }

// Vectors says which vector operations a target has, and what they cost.
type Vectors struct {
	// AreWide says that each operation is there for wide vectors too, at the same cost.
	AreWide bool
	// costs is by operation and type of result. It has 0 for what the target lacks.
	costs [ir.NumOps][numVectorTypes]uint8
}

const numVectorTypes = ir.F64x2 - ir.I8x16 + 1

// A row's columns are I8x16, I16x8, I32x4, I64x2, F32x4 and F64x2.
type row = [numVectorTypes]uint8

// Cost returns about how many instructions an operation takes whose result is
// a vector of type t, or 0 if the back end cannot make it.
func (v *Vectors) Cost(op ir.Op, t ir.Type) int {
	if t.IsWide() && !v.AreWide || !t.IsWide() && (op == ir.JoinLow || op == ir.JoinHigh) {
		return 0
	}
	return int(v.costs[op][t.Half()-ir.I8x16])
}

// Has reports whether the back end can make an operation whose result is a vector of type t.
func (v *Vectors) Has(op ir.Op, t ir.Type) bool { return v.Cost(op, t) > 0 }
