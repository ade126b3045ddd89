// Package asm is the AArch64 instruction set: Armv8.0 with its vectors, and the
// instructions for CRC-32 and SHA-256.
//
// An instruction is a mnemonic and its operands, just as in assembly text. One table
// (table.go) lists the forms of every mnemonic, and the encoder takes the first that
// the operands fit. So the code generators, their listings and the assembler cannot disagree.
package asm

import (
	"math/bits"
	"strconv"

	"ww/internal/ir"
)

// Reg is a register, of no particular width. Its low five bits are its number in an instruction.
type Reg uint8

const (
	// R0 is the first of 31 general registers, and V0 of 32 for floats and vectors.
	R0 Reg = 0
	V0 Reg = 32

	// IP0 and IP1 may be changed between a call and its callee.
	IP0 Reg = 16
	IP1 Reg = 17
	FP  Reg = 29
	LR  Reg = 30
	// SP and ZR, which reads as zero, share a number. The instruction says which it means.
	SP Reg = 31
	ZR Reg = 64 + 31
)

// IsVector reports whether r is one of the registers for floats and vectors.
func (r Reg) IsVector() bool { return r&V0 != 0 }

func (r Reg) number() uint32 { return uint32(r & 31) }

func (r Reg) String() string { return r.name(r.Whole()) }

// Whole returns the shape of all of a register.
func (r Reg) Whole() Shape {
	if r.IsVector() {
		return V16B
	}
	return X
}

func (r Reg) name(s Shape) string {
	number := strconv.Itoa(int(r.number()))
	switch {
	case r == SP && s == X:
		return "sp"
	case r == SP:
		return "wsp"
	case r == ZR:
		return s.String() + "zr"
	case s >= V8B:
		return "v" + number + "." + s.String()
	}
	return s.String() + number
}

// A Shape is how much of a register is meant, and as what.
type Shape uint8

const (
	NoShape Shape = iota
	// W and X are 32 and 64 bits of a general register.
	W
	X
	// These are the first 1, 2, 4, 8 or 16 bytes of a vector register, or a lane of that size.
	Byte
	Half
	S
	D
	Q
	// The rest are arrangements: a number of lanes, and their size.
	V8B
	V16B
	V4H
	V8H
	V2S
	V4S
	V1D
	V2D
	V1Q
	numShapes
)

var shapeNames = [numShapes]string{"", "w", "x", "b", "h", "s", "d", "q", "8b", "16b", "4h", "8h", "2s", "4s", "1d", "2d", "1q"}

func (s Shape) String() string { return shapeNames[s] }

var typeShapes = [...]Shape{ir.I32: W, X, S, D, V16B, V8H, V4S, V2D, V4S, V2D}

// ShapeOf returns the shape of a value of type t.
func ShapeOf(t ir.Type) Shape { return typeShapes[t] }

// General returns the shape of 4 or 8 bytes of a general register.
func General(bytes int) Shape { return W + Shape(bytes/8) }

// Scalar returns the shape of the first 1, 2, 4, 8 or 16 bytes of a vector register.
func Scalar(bytes int) Shape { return Byte + Shape(bits.TrailingZeros(uint(bytes))) }

// Lanes returns the arrangement of a whole register in lanes of 1, 2, 4 or 8 bytes.
func Lanes(bytes int) Shape { return V16B + 2*Shape(bits.TrailingZeros(uint(bytes))) }

// LowHalf returns the arrangement of the first half of a whole register's lanes.
func (s Shape) LowHalf() Shape { return s - 1 }

// logLane returns the logarithm of the bytes in a lane, or in a shape that has none.
func (s Shape) logLane() uint8 {
	switch {
	case s >= V8B:
		return uint8(s-V8B) / 2
	case s >= Byte:
		return uint8(s - Byte)
	}
	return uint8(s) + 1
}

// Bits returns those in a lane, or in a shape that has none.
func (s Shape) Bits() int { return 8 << s.logLane() }

// Cond is a test of the flags, numbered as the processor does.
type Cond uint8

const (
	Equal Cond = iota
	NotEqual
	HigherOrSame
	Lower
	Minus
	Plus
	Overflow // after a comparison of floats, one was NaN
	NoOverflow
	Higher
	LowerOrSame
	GreaterEqual
	Less
	Greater
	LessEqual
	numConds
)

var condNames = [numConds]string{"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"}

func (c Cond) String() string { return condNames[c] }

// CondOf returns the condition that holds after "CMP a, b" if the integer a compares to b as c says.
func CondOf(c ir.Cond) Cond {
	return [...]Cond{Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Lower, LowerOrSame, Higher, HigherOrSame}[c]
}

// FloatCondOf is CondOf for FCMP. Only NotEqual holds for a NaN.
func FloatCondOf(c ir.Cond) Cond {
	return [...]Cond{Equal, NotEqual, Minus, LowerOrSame, Greater, GreaterEqual}[c]
}

// Swapped returns the condition of integers that gives the same answer with its operands exchanged.
func (c Cond) Swapped() Cond {
	return [...]Cond{
		Equal: Equal, NotEqual: NotEqual, HigherOrSame: LowerOrSame, Lower: Higher, Higher: Lower, LowerOrSame: HigherOrSame,
		GreaterEqual: LessEqual, Less: Greater, Greater: Less, LessEqual: GreaterEqual,
	}[c]
}

// Negated returns the condition that holds when c does not.
func (c Cond) Negated() Cond { return c ^ 1 }
