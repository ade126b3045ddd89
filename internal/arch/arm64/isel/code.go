package isel

import (
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/codegen"
)

// code is what is particular to AArch64 in a function's codegen.Code.
type code struct {
	insts []inst // by the Detail of their steps
	args  []arg
}

// A shape is how an inst becomes machine instructions once its registers are
// known. The comments list its args, and n is its number.
type shape uint8

const (
	plain      shape = iota // op, with the args as they are
	access                  // op, a value and memory at any offset
	addressOf               // a result and memory
	threadAddr              // a result, for the symbol n
	truncate                // a result and a float: see asm.Buffer.Truncate
	fill                    // a vector, and the number for each of its halves
	checked                 // two integers and a condition; report the fault n unless that holds
	copyBlock               // memory, memory with n bytes for it, and registers to hold them all unless the two are disjoint
	zeroBlock               // memory of n bytes
	atomic                  // a result, memory and operands, for the ir.Atomic n; op is the load, whose size it has

	call        // an address, or no args and the symbol n
	moveRoutine // ir.MoveRoutine
	fillRoutine

	branch   // op, with all its args but the label
	tailCall // like call
	ret
)

func (s shape) kind() codegen.Kind {
	switch {
	case s < call:
		return codegen.Plain
	case s < branch:
		return codegen.Call
	case s == branch:
		return codegen.Branch
	}
	return codegen.Leave
}

// An inst is a machine instruction, or a few that go together.
type inst struct {
	shape shape
	op    asm.Op
	n     uint32
	// Its args are code.args[first:end].
	first, end uint32
}

// An arg is an operand of a machine instruction, which may yet lack a register or an offset.
type arg struct {
	asm.Operand
	lacks lack
	id    uint32
}

// lack is what an arg lacks. Its zero value is nothing.
type lack uint8

const (
	// Reg, and Index too if it has one, are codegen.OperandIDs.
	registers lack = 1 + iota
	// The rest are memory, and have only an offset. It is from:
	slotAddress // the slot id
	incoming    // this function's arguments
	outgoing    // those of the next call
	symAddress  // the symbol id, which is not far
)

func whole(o asm.Operand) arg { return arg{Operand: o} }
func imm(n int64) arg         { return whole(asm.Imm(n)) }
func when(c asm.Cond) arg     { return whole(c.Operand()) }

func (a arg) needsFrame() bool { return slotAddress <= a.lacks && a.lacks <= outgoing }

// as returns a register in another shape.
func (a arg) as(s asm.Shape) arg {
	a.Shape = s
	return a
}

func (a arg) with(m asm.Modifier, amount uint8) arg {
	a.Operand = a.With(m, amount)
	return a
}
