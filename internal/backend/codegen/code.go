// Package codegen is what the optimising code generators share. A function goes
// through these steps, each near linear:
//
//	layout      orders the blocks, and guesses how often each runs
//	survey.go   counts the uses of each value
//	select.go   has a Tiler choose instructions, on values instead of registers
//	regalloc    gives those values registers and slots
//	frame.go    lays out the frame, and finds the blocks that can do without it
//	layout      chooses which edges fall through
//	emit.go     has an Encoder append the instructions, the moves and the jumps
//	locate.go   says where variables are, for debuggers
//
// A processor's package implements the Tiler around a Selector, and the Encoder
// around an Emitter. What an instruction is, beyond its Step, only they know.
package codegen

import (
	"ww/internal/backend/cluster"
	"ww/internal/backend/mc"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
	"ww/internal/reuse"
)

// A Machine is what is fixed for one processor.
type Machine struct {
	regalloc.Machine
	// Probing are the registers that making a large frame may change.
	Probing regalloc.RegSet
	// Borrowed are those that are changed, and put back, to move a constant to a slot.
	Borrowed regalloc.RegSet
	// SavesPairs says that registers are saved two of a class at a time.
	SavesPairs bool
	// UsesStackPointer says that the frame is reached from its bottom, and not from its top.
	UsesStackPointer bool
	// HasDearConstants says that most must be put in a register, by an instruction or several.
	HasDearConstants bool
	// RepeatsDispatch says that each case of an interpreter is worth its own copy of the switch.
	RepeatsDispatch bool
	Unwinding       *mc.Unwinding
}

// CallerSaved returns the registers that hold values, and that a call may change.
func (m *Machine) CallerSaved() regalloc.RegSet {
	return (m.Regs[regalloc.Int] | m.Regs[regalloc.Float]) &^ m.Preserved
}

// Word is the size of a register that holds no vector, in bytes.
const Word = 8

// Code is a function in machine instructions, whose operands are values.
type Code struct {
	regalloc.Func
	F *ir.Func
	// Allocation is set when selection ends.
	Allocation *regalloc.Result

	Consts   []Constant // by regalloc.ConstID
	Clusters cluster.Set
	// Outgoing is the most bytes of arguments that a call passes in memory.
	Outgoing int64
	// SpillSize is the size of each of the allocator's slots, and of a move
	// to or from one: a word, unless the function has vectors.
	SpillSize int32

	// The allocator's instruction i is steps[order[i]].
	steps      []Step
	order      []uint32
	switches   []Switch
	isSlotUsed []bool
}

// reset empties c, and makes room for about so many instructions.
func (c *Code) reset(f *ir.Func, size int) {
	c.Func.Reset()
	c.F, c.Outgoing, c.SpillSize = f, 0, Word
	c.Operands, c.Values = reuse.Dirty(c.Operands, 2*size)[:0], reuse.Dirty(c.Values, size)[:0]
	c.steps, c.order = reuse.Dirty(c.steps, size)[:0], reuse.Dirty(c.order, size)[:0]
	c.Consts, c.switches = append(c.Consts[:0], Constant{}), c.switches[:0]
	c.isSlotUsed = reuse.Zeroed(c.isSlotUsed, len(f.Slots))
	c.Clusters.Reset()
}

// Step returns one of the allocator's instructions.
func (c *Code) Step(i uint32) *Step { return &c.steps[c.order[i]] }

// A Step is a machine instruction, or a few that go together.
type Step struct {
	regalloc.Inst
	Kind Kind
	// UsesFrame says that it has an address in the frame, besides those of its operands.
	UsesFrame bool
	// Detail is the Tiler's own number for it, unless its Kind says otherwise.
	Detail uint32
	Pos    ir.Pos
}

// Kind is what all processors must know of a Step.
type Kind uint8

const (
	Label       Kind = iota
	Materialize      // its one operand is the constant numbered Detail
	Plain
	Call

	// The rest end a block.
	Jump
	Branch   // to the first edge if its test holds
	Dispatch // by the Switch numbered Detail, on its first operand
	Leave    // a return or a tail call, which comes after the epilogue
	Trap
)

// A Constant is a value that can be made anywhere.
type Constant struct {
	Op     ir.Op // Const, SlotAddr or SymAddr; or Splat, for a vector with the bits in both halves
	Offset int32
	Bits   uint64 // or the slot or symbol
}

// Number returns the constant that is just some bits.
func Number(bits uint64) Constant { return Constant{Op: ir.Const, Bits: bits} }

// ConstantOf returns the constant that a Const, a SlotAddr or a SymAddr makes.
func ConstantOf(in *ir.Inst) Constant {
	if in.Op == ir.Const {
		return Number(in.Bits())
	}
	return Constant{in.Op, in.Offset(), uint64(in.Args[0])}
}

// ClassOf returns the class of the registers that hold a type.
func ClassOf(t ir.Type) regalloc.Class {
	if t.IsFloat() || t.IsVector() {
		return regalloc.Float
	}
	return regalloc.Int
}
