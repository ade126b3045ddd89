package ir

// Op is what an instruction does. Below, a, b and c are its Args.
type Op uint8

const (
	Nop Op = iota

	Param      // a parameter of the block a
	Const      // the bits a | b<<32
	SlotAddr   // the address of slot a, plus the offset c
	SymAddr    // the address of symbol a, plus the offset c
	ThreadAddr // the address of this thread's copy of symbol a

	// Integer arithmetic wraps. Both operands have the result's type.
	Add
	Sub
	Mul
	SMulHigh // the high half of the double-width product
	UMulHigh
	// Division is by a b that is not 0: a Check comes first, so a division
	// must not move above one. The most negative a over -1 is a, remainder 0.
	SDiv
	UDiv
	SRem
	URem
	And
	Or
	Xor
	// Shifts and rotates take their count b modulo the width of the type.
	Shl
	UShr
	SShr
	RotL
	RotR
	Neg
	Not
	LeadingZeros  // the type's width if a is 0
	TrailingZeros // the type's width if a is 0
	ByteSwap

	FAdd
	FSub
	FMul
	FDiv
	FNeg
	FAbs
	FSqrt

	Cmp    // the I32 1 if a compares to b as the Cond in Aux says, else 0
	Select // b if the I32 a is 1, c if it is 0

	SExt8   // I32 to I32
	SExt16  // I32 to I32
	ZExt8   // I32 to I32
	ZExt16  // I32 to I32
	SExt32  // I32 to I64
	ZExt32  // I32 to I64
	Trunc   // I64 to I32
	IToF    // a signed I32 or I64 to the nearest float
	FToI    // a float to I64, toward zero; the most negative I64 if it does not fit, or is NaN
	FExt    // F32 to F64
	FTrunc  // F64 to F32
	Bitcast // between I32 and F32, or I64 and F64

	// Accesses need no alignment.
	Load  // from a plus the offset c; Aux is the Width
	Store // b, to a plus the offset c; Aux is the Width
	Copy  // c bytes to a from b, which may overlap unless Aux is Disjoint
	Zero  // c bytes at a

	// Check goes on if the integer a compares to b as the Cond in Aux says.
	// Otherwise it calls FaultHandler about the fault c, and does not return.
	Check

	// A call has no value itself. The Results that are wanted follow it at once.
	Call         // symbol a, with signature b and the argument list c
	CallIndirect // the address a, with signature b and the argument list c
	Result       // result number c of the call a

	VaStart // sets up the valist at a to read this function's extra arguments

	// These are about vectors: see vector.go.
	Splat     // the low bits of the scalar a, in every lane
	FirstLane // the first four or eight bytes of a, as an integer
	DropBytes // a without its first b bytes, and then zeros
	ZipLow    // the lanes of the first half of a, each followed by its twin in b
	ZipHigh   // likewise, from the second halves
	Narrow    // the low half of each lane of twice the size, those of a before those of b
	SumBytes  // in each half, the sum of the unsigned bytes in that half of a
	// A lane of a comparison's result is all ones or all zeros. Integers are signed.
	LanesEq
	LanesLt
	LanesLe

	NumOps
)

// Disjoint is the Aux of a Copy whose ranges do not overlap.
const Disjoint = 1

// Width is how much memory a Load or Store touches.
type Width uint8

const (
	Full Width = iota // the size of the value's type
	// The narrow widths go with I32 values. Stores use only U8 and U16.
	U8
	S8
	U16
	S16
)

// Size returns the number of bytes that an access to a value of type t touches.
func (w Width) Size(t Type) int {
	if w == Full {
		return t.Size()
	}
	return int(w+1) / 2
}

// Cond is a comparison. On floats only Eq to Ge are used, and all but Ne are
// false if either side is NaN.
type Cond uint8

const (
	Eq Cond = iota
	Ne
	Lt
	Le
	Gt
	Ge
	ULt
	ULe
	UGt
	UGe
)

// Swapped returns the comparison that gives the same answer with its operands exchanged.
func (c Cond) Swapped() Cond { return [...]Cond{Eq, Ne, Gt, Ge, Lt, Le, UGt, UGe, ULt, ULe}[c] }

// Negated returns the comparison of integers that gives the opposite answer.
func (c Cond) Negated() Cond { return [...]Cond{Ne, Eq, Ge, Gt, Le, Lt, UGe, UGt, ULe, ULt}[c] }

// Traits are what passes need to know about an operation.
type Traits uint8

const (
	Commutative Traits = 1 << iota
	// Pure operations depend on their operands alone, and may run anywhere.
	Pure
	Reads  // memory
	Writes // memory
	// Effect marks an operation that must run even if nothing uses its value.
	Effect
)

type opInfo struct {
	name   string
	args   uint8
	traits Traits
}

var opInfos = [NumOps]opInfo{
	Nop:           {"nop", 0, 0},
	Param:         {"param", 0, 0},
	Const:         {"const", 0, Pure},
	SlotAddr:      {"slotaddr", 0, Pure},
	SymAddr:       {"symaddr", 0, Pure},
	ThreadAddr:    {"threadaddr", 0, Pure},
	Add:           {"add", 2, Pure | Commutative},
	Sub:           {"sub", 2, Pure},
	Mul:           {"mul", 2, Pure | Commutative},
	SMulHigh:      {"smulhigh", 2, Pure | Commutative},
	UMulHigh:      {"umulhigh", 2, Pure | Commutative},
	SDiv:          {"sdiv", 2, 0},
	UDiv:          {"udiv", 2, 0},
	SRem:          {"srem", 2, 0},
	URem:          {"urem", 2, 0},
	And:           {"and", 2, Pure | Commutative},
	Or:            {"or", 2, Pure | Commutative},
	Xor:           {"xor", 2, Pure | Commutative},
	Shl:           {"shl", 2, Pure},
	UShr:          {"ushr", 2, Pure},
	SShr:          {"sshr", 2, Pure},
	RotL:          {"rotl", 2, Pure},
	RotR:          {"rotr", 2, Pure},
	Neg:           {"neg", 1, Pure},
	Not:           {"not", 1, Pure},
	LeadingZeros:  {"leadingzeros", 1, Pure},
	TrailingZeros: {"trailingzeros", 1, Pure},
	ByteSwap:      {"byteswap", 1, Pure},
	FAdd:          {"fadd", 2, Pure | Commutative},
	FSub:          {"fsub", 2, Pure},
	FMul:          {"fmul", 2, Pure | Commutative},
	FDiv:          {"fdiv", 2, Pure},
	FNeg:          {"fneg", 1, Pure},
	FAbs:          {"fabs", 1, Pure},
	FSqrt:         {"fsqrt", 1, Pure},
	Cmp:           {"cmp", 2, Pure},
	Select:        {"select", 3, Pure},
	SExt8:         {"sext8", 1, Pure},
	SExt16:        {"sext16", 1, Pure},
	ZExt8:         {"zext8", 1, Pure},
	ZExt16:        {"zext16", 1, Pure},
	SExt32:        {"sext32", 1, Pure},
	ZExt32:        {"zext32", 1, Pure},
	Trunc:         {"trunc", 1, Pure},
	IToF:          {"itof", 1, Pure},
	FToI:          {"ftoi", 1, Pure},
	FExt:          {"fext", 1, Pure},
	FTrunc:        {"ftrunc", 1, Pure},
	Bitcast:       {"bitcast", 1, Pure},
	Load:          {"load", 1, Reads},
	Store:         {"store", 2, Writes | Effect},
	Copy:          {"copy", 2, Reads | Writes | Effect},
	Zero:          {"zero", 1, Writes | Effect},
	Check:         {"check", 2, Effect},
	Call:          {"call", 0, Reads | Writes | Effect},
	CallIndirect:  {"callindirect", 1, Reads | Writes | Effect},
	Result:        {"result", 1, 0},
	VaStart:       {"vastart", 1, Writes | Effect},
	Splat:         {"splat", 1, Pure},
	FirstLane:     {"firstlane", 1, Pure},
	DropBytes:     {"dropbytes", 2, Pure},
	ZipLow:        {"ziplow", 2, Pure},
	ZipHigh:       {"ziphigh", 2, Pure},
	Narrow:        {"narrow", 2, Pure},
	SumBytes:      {"sumbytes", 1, Pure},
	LanesEq:       {"laneseq", 2, Pure | Commutative},
	LanesLt:       {"laneslt", 2, Pure},
	LanesLe:       {"lanesle", 2, Pure},
}

func (op Op) String() string { return opInfos[op].name }

// NumArgs returns how many of an instruction's Args are values.
func (op Op) NumArgs() int { return int(opInfos[op].args) }

// Is reports whether op has any of the traits.
func (op Op) Is(traits Traits) bool { return opInfos[op].traits&traits != 0 }
