package isel

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/codegen"
)

// code is what is particular to x86-64 in a function's codegen.Code.
type code struct {
	insts []inst // by the Detail of their steps
	// hasAVX says that SSE instructions take a VEX prefix, and hasBMI that there are BMI1, BMI2 and LZCNT.
	hasAVX, hasBMI bool
}

// A shape is how an inst becomes machine instructions once its registers are
// known. Below, d, x and y are its args, and n its number.
type shape uint8

const (
	plain       shape = iota // op d, x; or with one arg or none
	withImm                  // op d, x, n
	inPlace                  // d = x; op d, y
	commutative              // likewise, and x and y may change places
	threeWay                 // d = y op x, and n, with a VEX prefix
	blend                    // d = x where the operand n has ones, else y
	endWide
	selfApplied // d = x; op d, d, so that op waits for nothing else
	fromInt     // d = 0; op d, x, likewise
	threadAddr  // d = the address of this thread's copy of the symbol n

	// A compare leaves flags for the instructions up to the next that is not marked more.
	// So does a commutative one that is marked more.
	compare   // op x, y
	setIf     // d = whether cond holds
	moveIf    // d = x if cond holds
	withCarry // op d, x, which reads the carry
	checked   // op x, y; report the fault n unless cond holds

	mulWide   // d and y = the high and the low word of RDX times x
	divide    // RDX:RAX by x; more says that x may be -1
	countBits // d = the zeros that op finds in x; y is a temporary
	copyWide  // 16 bytes at a time, n in all, to x from y; the last end operands are temporaries
	zeroWide  // 16 bytes at a time, n in all, at x

	locked    // op d, x, as one step for all processors
	loadFirst // RAX = the memory d, however little is wanted of it

	callSym      // the symbol n
	callIndirect // the address d
	callRoutine  // ir.MoveRoutine, or ir.FillRoutine if more is set

	branch   // to the first edge if cond holds
	tailCall // the symbol n, or the address d if there is one
	ret
)

func (s shape) kind() codegen.Kind {
	switch s {
	case callSym, callIndirect, callRoutine:
		return codegen.Call
	case branch:
		return codegen.Branch
	case tailCall, ret:
		return codegen.Leave
	}
	return codegen.Plain
}

// An inst is a machine instruction, or a few that go together.
type inst struct {
	shape shape
	op    asm.Op
	size  asm.Size
	test
	more bool
	// vex is the length of a wide operation, and else Legacy.
	vex     asm.Vex
	d, x, y arg
	n, end  uint32
}

// A test says which flags mean true.
type test struct {
	cond asm.Cond
	// ordered says that Equal also needs NoParity, and that Parity will do for NotEqual.
	ordered bool
	// swapped says that the operands were compared in the other order.
	swapped bool
}

func (t test) negated() test {
	t.cond = t.cond.Negated()
	return t
}

type argKind uint8

const (
	absent    argKind = iota
	inOperand         // wherever the operand base is
	immediate         // disp
	literal           // the constant id, in memory

	// The memory at an origin, plus disp, plus the operand index times scale.
	atBase     // the operand base
	atZero     // nothing
	atSlot     // the slot id
	atSym      // the symbol id, without an index
	atThread   // this thread's copy of the symbol id
	atIncoming // this function's arguments
	atOutgoing // those of the next call
)

// An arg is an operand of a machine instruction. It names the allocator's
// operands by their places among those of its inst.
type arg struct {
	kind        argKind
	base, index codegen.OperandID
	scale       uint8 // 0 if there is no index
	id          uint32
	disp        int32
}

func imm(n int32) arg { return arg{kind: immediate, disp: n} }

func (a arg) needsFrame() bool { return a.kind == atSlot || a.kind >= atIncoming }
