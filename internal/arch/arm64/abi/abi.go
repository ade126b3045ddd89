// Package abi is the calling convention, which both code generators share.
//
// Arguments travel as AAPCS64 says. So do results, except that there may be four
// integers instead of two. The upper half of the register that holds an I32 is
// garbage. The stack pointer is always a multiple of 16.
package abi

import (
	"ww/internal/arch/arm64/asm"
	"ww/internal/ir"
	"ww/internal/reuse"
)

// These sets have a bit for each register.
const (
	// CalleeSaved are x19 to x28, and the low halves of v8 to v15.
	CalleeSaved = 0x3FF<<19 | SavedHalves
	SavedHalves = 0xFF << (asm.V0 + 8)
	// General are the integer registers that may hold values. The others link frames, or serve within a few instructions.
	General = (1<<asm.FP - 1) &^ (1<<asm.IP0 | 1<<asm.IP1)
	Vectors = 0xFFFF_FFFF << asm.V0
)

const (
	// NumArgs counts the registers of each class that carry arguments.
	NumArgs = 8
	// ResultPointer is where a callee learns where to build a large result.
	ResultPointer = asm.R0 + 8
	StackAlign    = 16

	word = 8
)

// A Location is where an argument travels: in Reg, or if that is asm.SP, at
// Offset from the stack pointer as it is at the call.
type Location struct {
	Reg    asm.Reg
	Offset int32
}

// OnStack reports whether the argument is in memory.
func (l Location) OnStack() bool { return l.Reg == asm.SP }

// A Layout is where a signature's arguments and results travel.
type Layout struct {
	Args    []Location
	Results []asm.Reg
	// Ints and Floats count the argument registers of each class that are used up.
	Ints, Floats int
	// StackSize is the size of the arguments in memory, a multiple of 8.
	StackSize int64
}

// LayOut returns the layout of a signature.
func LayOut(sig *ir.Sig) *Layout {
	l := &Layout{Args: make([]Location, 0, len(sig.Args))}
	for args := sig.Args; len(args) > 0; {
		n := 1
		for args[n-1].Passing == ir.WithNext {
			n++
		}
		l.place(args[:n])
		args = args[n:]
	}
	var results Layout
	for _, t := range sig.Results {
		l.Results = append(l.Results, results.next(t))
	}
	return l
}

// next uses up a register.
func (l *Layout) next(t ir.Type) asm.Reg {
	if t.IsFloat() {
		l.Floats++
		return asm.V0 + asm.Reg(l.Floats-1)
	}
	l.Ints++
	return asm.R0 + asm.Reg(l.Ints-1)
}

// place adds the parts of one argument. If they do not all fit in registers, no later one gets those that are left.
func (l *Layout) place(parts []ir.Arg) {
	switch parts[0].Passing {
	case ir.ResultPointer:
		l.Args = append(l.Args, Location{Reg: ResultPointer})
		return
	case ir.OnStack, ir.ByValue:
		l.placeOnStack(parts)
		return
	}
	first := len(l.Args)
	for _, part := range parts {
		l.Args = append(l.Args, Location{Reg: l.next(part.Type)})
	}
	if l.Ints > NumArgs || l.Floats > NumArgs {
		l.Args, l.Ints, l.Floats = l.Args[:first], min(l.Ints, NumArgs), min(l.Floats, NumArgs)
		l.placeOnStack(parts)
	}
}

// placeOnStack lays out the parts of one argument as they are in memory, in whole words.
func (l *Layout) placeOnStack(parts []ir.Arg) {
	for _, part := range parts {
		size := int64(part.Type.Size())
		l.StackSize = alignUp(l.StackSize, size)
		l.Args = append(l.Args, Location{asm.SP, int32(l.StackSize)})
		if part.Passing == ir.ByValue {
			size = int64(part.Size)
		}
		l.StackSize += size
	}
	l.StackSize = alignUp(l.StackSize, word)
}

func alignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

// Layouts remembers the layouts of one module's signatures. Its zero value is ready to use.
type Layouts struct{ bySig []*Layout }

// Of returns the layout of one of the module's signatures.
func (c *Layouts) Of(m *ir.Module, sig ir.SigID) *Layout {
	known := reuse.Cell(&c.bySig, sig)
	if *known == nil {
		*known = LayOut(&m.Sigs[sig])
	}
	return *known
}
