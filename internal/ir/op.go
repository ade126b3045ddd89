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
	PopCount      // the number of bits that are set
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

	SExt8    // I32 to I32
	SExt16   // I32 to I32
	ZExt8    // I32 to I32
	ZExt16   // I32 to I32
	SExt32   // I32 to I64
	ZExt32   // I32 to I64
	Trunc    // I64 to I32
	IToF     // a signed I32 or I64 to the nearest float
	FToI     // a float to I64, toward zero; the most negative I64 if it does not fit, or is NaN
	Saturate // a float to the I32 that is nearest to its whole part; 0 for NaN
	FExt     // F32 to F64
	FTrunc   // F64 to F32
	Bitcast  // between I32 and F32, or I64 and F64

	// Accesses need no alignment.
	Load  // from a plus the offset c; Aux is the Width
	Store // b, to a plus the offset c; Aux is the Width
	Copy  // c bytes to a from b, which may overlap unless Aux is Disjoint
	Zero  // c bytes at a

	Prefetch // starts to bring the memory at a, plus the offset c, into the cache; it cannot fail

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
	FirstLane // the first four or eight bytes of a, as a number
	DropBytes // a without its first b bytes, and then zeros
	ZipLow    // the first lanes of a, each followed by its twin in b
	ZipHigh   // likewise, from the middle on
	JoinLow   // the first half of the wide a, then that of b
	JoinHigh  // likewise, their second halves
	// These take signed lanes of twice the size, those of a before those of b.
	Narrow       // the low half of each
	PackSigned   // the nearest signed number to each
	PackUnsigned // the nearest unsigned number to each
	// These take lanes that are smaller than their own.
	SumDistances // the sum of the distances between the unsigned bytes of a and of b
	MulPairs     // the sum of two products of signed halves
	MulLow       // the product of the unsigned low halves
	// A lane of a comparison's result is all ones or all zeros. Integers are signed.
	LanesEq
	LanesLt
	LanesLe
	Blend // b where the lane of a is all ones, c where it is all zeros
	Min   // a if it is less than b, else b; integers are signed
	Max   // a if it is greater than b, else b
	UMin
	UMax
	// Each lane of b has its own count, which is less than the bits of a lane.
	ShlLanes
	UShrLanes
	SShrLanes
	// Words are lanes of I32. A float that does not fit in one gives the most negative.
	// What has doubles on one side has only the first two lanes on the other, and then zeros.
	WordsToFloats
	FloatsToWords
	WordsToDoubles
	DoublesToWords
	FloatsToDoubles
	DoublesToFloats
	// These are like FloatsToWords and DoublesToWords, but each lane is as Saturate says.
	SaturateFloats
	SaturateDoubles
	EndWide // says that no wide vector is used again; a processor may run faster for knowing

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

// IsSigned reports whether a load of this width extends the sign.
func (w Width) IsSigned() bool { return w == S8 || w == S16 }

// Extension returns the operation that a narrow load includes.
func (w Width) Extension() Op { return [...]Op{U8: ZExt8, S8: SExt8, U16: ZExt16, S16: SExt16}[w] }

// NarrowWidth returns the width that op extends to an I32, or Full if it is no such operation.
func (op Op) NarrowWidth() Width {
	for w := U8; w <= S16; w++ {
		if w.Extension() == op {
			return w
		}
	}
	return Full
}
