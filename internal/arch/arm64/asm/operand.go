package asm

import (
	"math"

	"ww/internal/obj"
)

// Kind is the sort of thing that an Operand is.
type Kind uint8

const (
	Absent    Kind = iota
	Register       // perhaps shifted or extended
	Lane           // number Amount of the register
	List           // of Amount registers in a row
	Immediate      // perhaps shifted
	Float          // the bits of a float64
	Memory         // at the register plus a number
	Indexed        // at the register plus the Index, perhaps shifted or extended
	Target         // a label or a symbol
	Condition
	Keyword // an index into keywords
)

// A Modifier is done to a register or a number before it is used.
type Modifier uint8

const (
	Unmodified Modifier = iota
	ShiftLeft
	ShiftRight
	ShiftSigned
	Rotate
	// These extend the low 8, 16, 32 or 64 bits, and then shift left.
	FromU8
	FromU16
	FromU32
	FromU64
	FromI8
	FromI16
	FromI32
	FromI64
	numModifiers
)

var modifierNames = [numModifiers]string{
	"", "lsl", "lsr", "asr", "ror", "uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx",
}

// isOfWord reports whether a modifier extends a register that is written as W.
func (m Modifier) isOfWord() bool { return m >= FromU8 && m != FromU64 && m != FromI64 }

// Writeback says whether an access leaves the sum of its register and its number in that register.
type Writeback uint8

const (
	NoWriteback Writeback = iota
	PreIndex
	PostIndex // and the access is at the register's old value
)

// A Ref is what an operand takes of a label or a symbol.
type Ref uint8

const (
	NoRef Ref = iota
	LabelRef
	SymRef // its address, or for ADRP its page
	LowRef // its offset in its page
	// Its slot in the global offset table.
	SlotRef
	SlotLowRef
	// Parts of its offset from the thread pointer, and a slot that holds the offset.
	ThreadHighRef
	ThreadLowRef
	ThreadPart1Ref
	ThreadPart0Ref
	ThreadSlotRef
	ThreadSlotLowRef
	numRefs
)

var refNames = [numRefs]string{
	LowRef: "lo12", "got", "got_lo12", "tprel_hi12", "tprel_lo12_nc", "tprel_g1", "tprel_g0_nc", "gottprel", "gottprel_lo12",
}

// An Operand is one of an instruction's, with all that modifies it.
type Operand struct {
	Kind       Kind
	Shape      Shape
	Reg, Index Reg
	Modifier   Modifier
	Amount     uint8
	Writeback  Writeback
	Ref        Ref
	// With a Ref, the value has the label or the symbol in its upper half, and an addend in its lower.
	value int64
}

// Of returns a register in this shape.
func (s Shape) Of(r Reg) Operand { return Operand{Kind: Register, Shape: s, Reg: r} }

// LaneOf returns one of a register's lanes of this size.
func (s Shape) LaneOf(r Reg, index uint8) Operand {
	return Operand{Kind: Lane, Shape: s, Reg: r, Amount: index}
}

// Imm returns a number.
func Imm(n int64) Operand { return Operand{Kind: Immediate, value: n} }

// FloatImm returns a float.
func FloatImm(x float64) Operand { return Operand{Kind: Float, value: int64(math.Float64bits(x))} }

// Mem returns the memory at an offset from a register.
func Mem(base Reg, offset int64) Operand { return Operand{Kind: Memory, Reg: base, value: offset} }

// MemIndexed returns the memory at the sum of two registers.
func MemIndexed(base, index Reg) Operand { return Operand{Kind: Indexed, Reg: base, Index: index} }

// ToLabel returns a place in the same piece.
func ToLabel(l Label) Operand { return Operand{Kind: Target, Ref: LabelRef, value: int64(l) << 32} }

// ToSym returns a symbol's place.
func ToSym(sym obj.SymID) Operand { return Operand{Kind: Target}.WithSym(SymRef, sym, 0) }

// Operand returns the condition as one.
func (c Cond) Operand() Operand { return Operand{Kind: Condition, value: int64(c)} }

// With returns the operand, modified.
func (o Operand) With(m Modifier, amount uint8) Operand {
	o.Modifier, o.Amount = m, amount
	return o
}

// Updating returns a Memory operand that changes its register.
func (o Operand) Updating(w Writeback) Operand {
	o.Writeback = w
	return o
}

// WithSym returns the operand with something of a symbol in place of its number.
func (o Operand) WithSym(ref Ref, sym obj.SymID, addend int32) Operand {
	o.Ref, o.value = ref, int64(sym)<<32|int64(uint32(addend))
	return o
}

// Plus adds to the number of an operand that has no Ref.
func (o Operand) Plus(n int64) Operand {
	o.value += n
	return o
}

// Value returns the number of an operand that has no Ref.
func (o Operand) Value() int64 { return o.value }

func (o Operand) sym() obj.SymID { return obj.SymID(o.value >> 32) }
func (o Operand) label() Label   { return Label(o.value >> 32) }
func (o Operand) addend() int64  { return int64(int32(o.value)) }

// A keyword names a system register, a barrier's reach or a way to prefetch.
type keyword struct {
	name  string
	class class
	bits  uint32
}

var keywords = [...]keyword{
	{"tpidr_el0", systemRegister, 0x5E82},
	{"pldl1keep", prefetchKind, 0},
	{"nzcv", systemRegister, 0x5A10},
	{"fpcr", systemRegister, 0x5A20},
	{"fpsr", systemRegister, 0x5A21},
	{"ctr_el0", systemRegister, 0x5801},
	{"dczid_el0", systemRegister, 0x5807},
	{"cntfrq_el0", systemRegister, 0x5F00},
	{"cntvct_el0", systemRegister, 0x5F02},
	{"pldl1strm", prefetchKind, 1},
	{"pldl2keep", prefetchKind, 2},
	{"pstl1keep", prefetchKind, 16},
	{"ishld", barrierKind, 9},
	{"ishst", barrierKind, 10},
	{"ish", barrierKind, 11},
	{"ld", barrierKind, 13},
	{"st", barrierKind, 14},
	{"sy", barrierKind, 15},
}

// ThreadPointer returns the system register that holds it.
func ThreadPointer() Operand { return Operand{Kind: Keyword, value: 0} }

// ForLoading returns the usual way to prefetch.
func ForLoading() Operand { return Operand{Kind: Keyword, value: 1} }
