// Package ir is the compiler's intermediate representation: a control-flow
// graph in SSA form, with block parameters instead of phi instructions.
//
// Values are machine scalars, or the vectors of vector.go. An integer narrower
// than 32 bits lives in an I32, already extended as its source type demands, and
// a bool is an I32 that is 0 or 1. Aggregates have been split into scalars or
// left in memory by the time they get here. Memory has no types: any access may
// overlap any other, unless their addresses show otherwise.
//
// Instructions are 16 bytes without pointers, and name each other by index.
// What a pass knows about a value goes in a slice of its own, by that index.
package ir

import "ww/internal/reuse"

// Type is the machine type of a value.
type Type uint8

const (
	Void Type = iota
	I32
	I64
	F32
	F64

	// Vectors, named for their lanes.
	I8x16
	I16x8
	I32x4
	I64x2
	F32x4
	F64x2
	// Wide vectors are two of those, side by side.
	I8x32
	I16x16
	I32x8
	I64x4
	F32x8
	F64x4
)

// Ptr is the type of an address.
const Ptr = I64

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// Size returns the size of t in bytes.
func (t Type) Size() int {
	return int([...]uint8{0, 4, 8, 4, 8, 16, 16, 16, 16, 16, 16, 32, 32, 32, 32, 32, 32}[t])
}

// Value names an instruction, and what it computes, by its index in Func.Insts.
type Value uint32

// None is no value.
const None Value = 0

// BlockID is an index into Func.Blocks.
type BlockID uint32

// Entry is where a function starts. Its parameters are the function's, and no
// edge leads to it.
const Entry BlockID = 0

// SlotID is an index into Func.Slots.
type SlotID uint32

// SigID is an index into Module.Sigs.
type SigID uint32

// FaultID is an index into Module.Faults.
type FaultID uint32

// An Inst is one instruction. The first Op.NumArgs of its Args are values;
// the comment on each Op says what the others, and Aux, hold.
type Inst struct {
	Op   Op
	Type Type // of the result
	Aux  uint16
	Args [3]Value
}

// Operands returns the values that the instruction reads, other than the
// arguments of a call.
func (in *Inst) Operands() []Value { return in.Args[:in.Op.NumArgs()] }

// Padded returns the Operands, and None for any that are lacking. It is for walks of
// whole functions, where the end of a loop over Operands would often be mispredicted.
func (in *Inst) Padded() (x, y, z Value) {
	n := int32(in.Op.NumArgs())
	// The sign of i-n, spread over a word, keeps operand i.
	return in.Args[0] & Value((0-n)>>31), in.Args[1] & Value((1-n)>>31), in.Args[2] & Value((2-n)>>31)
}

// Renumber gives each operand its new number. That of None is None.
func (in *Inst) Renumber(numbers []Value) {
	x, y, z := in.Padded()
	in.Args[0] += numbers[x] - x
	in.Args[1] += numbers[y] - y
	in.Args[2] += numbers[z] - z
}

// Bits returns the bits of a Const, zero-extended from its type's size.
func (in *Inst) Bits() uint64 { return uint64(in.Args[0]) | uint64(in.Args[1])<<32 }

// Int returns an integer Const, sign-extended from its type's size.
func (in *Inst) Int() int64 {
	if in.Type == I32 {
		return int64(int32(in.Args[0]))
	}
	return int64(in.Bits())
}

// Offset returns the displacement of a Load, Store, SlotAddr or SymAddr.
func (in *Inst) Offset() int32 { return int32(in.Args[2]) }

// Size returns the number of bytes that a Copy or Zero writes.
func (in *Inst) Size() uint32 { return uint32(in.Args[2]) }

// Index returns which of its call's results a Result is.
func (in *Inst) Index() int { return int(in.Args[2]) }

// Slot returns the slot of a SlotAddr.
func (in *Inst) Slot() SlotID { return SlotID(in.Args[0]) }

// Sym returns the symbol of a SymAddr, a ThreadAddr or a Call.
func (in *Inst) Sym() SymID { return SymID(in.Args[0]) }

// Sig returns the signature of a Call or CallIndirect.
func (in *Inst) Sig() SigID { return SigID(in.Args[1]) }

// Cond returns the comparison of a Cmp or Check.
func (in *Inst) Cond() Cond { return Cond(in.Aux) }

// Fault returns what a failing Check reports.
func (in *Inst) Fault() FaultID { return FaultID(in.Args[2]) }

// Width returns how much memory a Load or Store touches.
func (in *Inst) Width() Width { return Width(in.Aux) }

// Block returns the block of a Param.
func (in *Inst) Block() BlockID { return BlockID(in.Args[0]) }

// NewLoad returns a Load from addr plus offset.
func NewLoad(t Type, w Width, addr Value, offset int32) Inst {
	return Inst{Op: Load, Type: t, Aux: uint16(w), Args: [3]Value{addr, None, Value(offset)}}
}

// NewStore returns a Store to addr plus offset.
func NewStore(w Width, addr Value, offset int32, value Value) Inst {
	return Inst{Op: Store, Aux: uint16(w), Args: [3]Value{addr, value, Value(offset)}}
}

// Exit is how control leaves a block.
type Exit uint8

const (
	// Unreachable ends a block whose end is never reached, such as one whose
	// last call does not return.
	Unreachable Exit = iota
	// Jump takes Succs[0].
	Jump
	// Branch takes Succs[0] if Control, an I32, is 1 and Succs[1] if it is 0.
	Branch
	// Switch takes Succs[i+1] if Control equals Cases[i], and else Succs[0].
	Switch
	// Return gives Results to the caller.
	Return
)

// An Edge leads to a block, and gives values to its parameters, all at once.
type Edge struct {
	To   BlockID
	Args []Value
}

// A Block is a run of instructions with one way in and one exit.
type Block struct {
	Params []Value // Param instructions, which are not in Insts
	Insts  []Value

	Exit    Exit
	Control Value
	Succs   []Edge   // several may lead to one block
	Cases   []uint64 // zero-extended, distinct and increasing
	Results []Value
	Pos     Pos // of the exit

	// Cold marks a block that is expected to run seldom, if at all.
	Cold bool
}

// A Slot is memory in the function's frame. It lives until the function returns.
type Slot struct {
	Size  uint32
	Align uint8
	// Exposed, for the sanitiser, names the slot if the program may keep its address.
	Exposed string
}

// A Func is the body of one function. Blocks that Entry does not reach, and
// instructions that are in no block, mean nothing.
type Func struct {
	Module *Module
	Sym    SymID
	Sig    SigID
	// Level is that of the processors which will run the code. The optimiser sets it.
	Level Level

	Insts  []Inst // Insts[None] is a Nop
	Pos    []Pos  // by value
	Blocks []Block
	Slots  []Slot
	// Lists holds the arguments of calls: a count, then that many values.
	Lists []Value
	Notes Notes

	args reuse.Arena[Value] // for the arguments of edges
}

// Reset empties f, keeping its storage, to hold the given function.
func (f *Func) Reset(m *Module, sym SymID, sig SigID) {
	f.Module, f.Sym, f.Sig, f.Level = m, sym, sig, 0
	f.Insts = append(f.Insts[:0], Inst{})
	f.Pos = append(f.Pos[:0], NoPos)
	f.Blocks, f.Slots, f.Lists = f.Blocks[:0], f.Slots[:0], f.Lists[:0]
	f.args.Reset()
	f.Notes.reset()
}

// Inst returns the instruction v. The pointer is good until the next NewInst.
func (f *Func) Inst(v Value) *Inst { return &f.Insts[v] }

// TypeOf returns the type of v.
func (f *Func) TypeOf(v Value) Type { return f.Insts[v].Type }

// AccessType returns the type of what a Load or Store moves.
func (f *Func) AccessType(in *Inst) Type {
	if in.Op == Store {
		return f.TypeOf(in.Args[1])
	}
	return in.Type
}

// AccessSize returns how many bytes a Load or Store touches.
func (f *Func) AccessSize(in *Inst) int { return in.Width().Size(f.AccessType(in)) }

// Block returns the block b. The pointer is good until the next NewBlock.
func (f *Func) Block(b BlockID) *Block { return &f.Blocks[b] }

// NewInst returns a new instruction that is not yet in any block.
func (f *Func) NewInst(in Inst, pos Pos) Value {
	f.Insts = append(f.Insts, in)
	f.Pos = append(f.Pos, pos)
	return Value(len(f.Insts) - 1)
}

// NewBlock returns a new, empty block, reusing the storage of an earlier one.
func (f *Func) NewBlock() BlockID {
	n := len(f.Blocks)
	if n == cap(f.Blocks) {
		f.Blocks = append(f.Blocks, Block{})
	}
	f.Blocks = f.Blocks[:n+1]
	b := &f.Blocks[n]
	*b = Block{Params: b.Params[:0], Insts: b.Insts[:0], Succs: b.Succs[:0], Cases: b.Cases[:0], Results: b.Results[:0]}
	return BlockID(n)
}

// NewParam adds a parameter to the block b.
func (f *Func) NewParam(b BlockID, t Type) Value {
	v := f.NewInst(Inst{Op: Param, Type: t, Args: [3]Value{Value(b)}}, NoPos)
	f.Blocks[b].Params = append(f.Blocks[b].Params, v)
	return v
}

// NewSlot adds memory to the frame.
func (f *Func) NewSlot(size uint32, align uint8) SlotID {
	f.Slots = append(f.Slots, Slot{Size: size, Align: align})
	return SlotID(len(f.Slots) - 1)
}

// NewList stores the arguments of a call, and returns its Args[2].
func (f *Func) NewList(args []Value) Value {
	at := len(f.Lists)
	f.Lists = append(append(f.Lists, Value(len(args))), args...)
	return Value(at)
}

// CallArgs returns the arguments of a Call or CallIndirect.
func (f *Func) CallArgs(call *Inst) []Value {
	at := call.Args[2]
	return f.Lists[at+1 : at+1+f.Lists[at]]
}
