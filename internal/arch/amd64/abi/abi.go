// Package abi is the calling convention, which both code generators share.
//
// Arguments travel as System V says. So do results, except that there may be
// four of each class instead of two. The upper half of the register that holds
// an I32 is garbage. The stack pointer is a multiple of 16 at each call.
package abi

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/ir"
	"ww/internal/reuse"
)

const (
	// CalleeSaved are the registers that a function gives back as it got them.
	CalleeSaved asm.RegSet = 1<<asm.RBX | 1<<asm.RSP | 1<<asm.RBP | 1<<asm.R12 | 1<<asm.R13 | 1<<asm.R14 | 1<<asm.R15
	// CallerSaved are the registers that a call may change.
	CallerSaved = ^CalleeSaved

	// NumIntArgs and NumFloatArgs count the registers that carry arguments.
	NumIntArgs, NumFloatArgs = 6, 8

	// StackAlign is what the stack pointer is a multiple of at a call.
	StackAlign = 16
)

// IntArg returns the register of integer argument number i.
func IntArg(i int) asm.Reg {
	return [NumIntArgs]asm.Reg{asm.RDI, asm.RSI, asm.RDX, asm.RCX, asm.R8, asm.R9}[i]
}

// A Location is where an argument travels: in Reg, or if that is asm.NoReg, at
// Offset from the stack pointer as it is just before the call.
type Location struct {
	Reg    asm.Reg
	Offset int32
}

// OnStack reports whether the argument is in memory.
func (l Location) OnStack() bool { return l.Reg == asm.NoReg }

// A Layout is where a signature's arguments and results travel.
type Layout struct {
	Args    []Location
	Results []asm.Reg
	// Ints and Floats count the argument registers of each class that are used.
	// A call of a variadic function puts Floats in AL.
	Ints, Floats int
	// StackSize is the size of the arguments in memory, a multiple of 8.
	StackSize int64
}

// LayOut returns the layout of a signature.
func LayOut(sig *ir.Sig) *Layout {
	l := &Layout{Args: make([]Location, 0, len(sig.Args))}
	for args := sig.Args; len(args) > 0; {
		n := 1
		if args[0].Passing == ir.WithNext {
			n = 2
		}
		inRegisters := l.hasRoom(args[:n])
		for _, arg := range args[:n] {
			l.Args = append(l.Args, l.place(arg, inRegisters))
		}
		args = args[n:]
	}
	ints, float := []asm.Reg{asm.RAX, asm.RDX, asm.RCX, asm.RSI}, asm.X0
	for _, t := range sig.Results {
		if t.IsFloat() {
			l.Results, float = append(l.Results, float), float+1
		} else {
			l.Results, ints = append(l.Results, ints[0]), ints[1:]
		}
	}
	return l
}

// hasRoom reports whether all of the arguments can go in registers.
func (l *Layout) hasRoom(args []ir.Arg) bool {
	ints, floats := l.Ints, l.Floats
	for _, arg := range args {
		switch {
		case arg.Passing == ir.OnStack || arg.Passing == ir.ByValue:
			return false
		case arg.Type.IsFloat():
			floats++
		default:
			ints++
		}
	}
	return ints <= NumIntArgs && floats <= NumFloatArgs
}

func (l *Layout) place(arg ir.Arg, inRegister bool) Location {
	switch {
	case inRegister && arg.Type.IsFloat():
		l.Floats++
		return Location{Reg: asm.X0 + asm.Reg(l.Floats-1)}
	case inRegister:
		l.Ints++
		return Location{Reg: IntArg(l.Ints - 1)}
	}
	at, size := l.StackSize, int64(8)
	if arg.Passing == ir.ByValue {
		size = (int64(arg.Size) + 7) &^ 7
	}
	l.StackSize += size
	return Location{asm.NoReg, int32(at)}
}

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
