package asm

// A form is one encoding of a mnemonic. One of its operands gives it a size, such as X
// or V4S. The word is the form's own bits, those of its size, and those of each operand.
type form struct {
	bits   uint32
	sizing *sizing
	// sizer is the operand whose shape is the size.
	sizer  uint8
	fields []field
}

// A field says what an operand may be, and where it goes.
type field struct {
	class class
	at    uint8
	// shape is for a register, and width for an unsigned number.
	shape Shape
	width uint8
}

// A field's shape may be one of these, which depend on the form's size.
const (
	same        = NoShape
	wider       = numShapes + iota // a whole register of lanes twice as large
	paired                         // as many bytes, in lanes twice as large
	oneLane                        // the size of a lane
	oneWideLane                    // twice that
	holder                         // a general register that holds a lane
)

func (s Shape) given(size Shape) Shape {
	switch s {
	case same:
		return size
	case wider:
		return min(V16B+2*Shape(size.logLane()+1), V1Q)
	case paired:
		return size + 2
	case oneLane:
		return Byte + Shape(size.logLane())
	case oneWideLane:
		return Half + Shape(size.logLane())
	case holder:
		return W + Shape(size.logLane()/3)
	}
	return s
}

// A class is a sort of operand, and a way to encode it.
type class uint8

const (
	plainReg     class = iota // but not SP
	regOrSP                   // but not ZR
	regTwice                  // as both sources
	shiftedReg                // by any shift but Rotate
	rotatedReg                // by any shift
	extendedReg               // or shifted left by at most 4
	laneAndIndex              // whose index goes with its size
	secondLane                // whose size another operand has given
	memoryList
	tableList

	unsigned
	addend        // 12 bits, perhaps shifted by 12
	negatedAddend // so that ADD can be SUB
	bitmask
	invertedBitmask // so that BIC can be AND
	halfword        // 16 bits, and their shift
	movedByZ        // any number that MOVZ makes
	movedByN        // or MOVN
	bitNumber
	testedBit
	leftCount
	rightCount
	extractedWidth // after the field's lowest bit, as a bitNumber
	insertedAt
	insertedWidth
	leftLaneCount
	rightLaneCount
	laneByte // 8 bits, perhaps shifted by whole bytes
	byteMask // 64 bits, in which each byte is all ones or all zeros
	smallFloat
	floatZero

	scaledOffset   // unsigned, in units of the access
	byteOffset     // signed, with any writeback
	onlyByteOffset // without
	indexOffset
	pairOffset
	noOffset
	listOffset // none, or a PostIndex by the size of the list

	jumpTarget
	callTarget
	branchTarget
	bitTestTarget
	literalTarget
	nearTarget
	pageTarget

	condition
	oppositeCondition
	systemRegister
	barrierKind
	prefetchKind
)

// kind returns what an operand of the class must be.
func (c class) kind() Kind {
	switch {
	case c <= extendedReg:
		return Register
	case c <= secondLane:
		return Lane
	case c <= tableList:
		return List
	case c <= byteMask:
		return Immediate
	case c <= floatZero:
		return Float
	case c == indexOffset:
		return Indexed
	case c <= listOffset:
		return Memory
	case c <= pageTarget:
		return Target
	case c <= oppositeCondition:
		return Condition
	}
	return Keyword
}

// The usual registers: the destination, two sources and an accumulator.
var (
	rd, rn, rm, ra = field{at: 0}, field{at: 5}, field{at: 16}, field{at: 10}
	rdOrSP, rnOrSP = field{class: regOrSP, at: 0}, field{class: regOrSP, at: 5}
)

func (f field) as(s Shape) field {
	f.shape = s
	return f
}

func (c class) field() field         { return field{class: c} }
func (c class) from(bit uint8) field { return field{class: c, at: bit} }
func number(at, width uint8) field   { return field{class: unsigned, at: at, width: width} }

// A sizing gives the bits of each size that a form may have. Those of the others are 0.
type sizing [numShapes]uint32

// The first of these marks the sizes that a sizing allows, and is in no instruction.
const (
	allowed = 1
	is64    = allowed | 1<<31
	isWhole = allowed | 1<<30
	size1   = allowed | 1<<22
	size2   = allowed | 2<<22
	size3   = allowed | 3<<22
)

var (
	unsized     = &sizing{NoShape: allowed}
	general     = &sizing{W: allowed, X: is64}
	eitherWidth = &sizing{W: allowed, X: allowed}
	bitfield    = &sizing{W: allowed, X: is64 | size1}
	floats      = &sizing{S: allowed, D: size1}

	accessed     = &sizing{W: is64, X: is64 | isWhole, Byte: isFloat, Half: isFloat | isWhole, S: isFloat | is64, D: isFloat | is64 | isWhole, Q: isFloat | size2}
	accessedWord = &sizing{W: is64, X: is64 | isWhole}
	signExtended = &sizing{W: size3, X: size2}
	accessedPair = &sizing{W: allowed, X: is64, S: isFloat, D: isFloat | isWhole, Q: isFloat | is64}
	literals     = &sizing{W: allowed, X: isWhole, S: isFloat, D: isFloat | isWhole, Q: isFloat | is64}

	byteLanes  = &sizing{V8B: allowed, V16B: isWhole}
	floatLanes = &sizing{V2S: allowed, V4S: isWhole, V2D: isWhole | size1}
	lowLanes   = &sizing{V8B: allowed, V4H: size1, V2S: size2}
	highLanes  = &sizing{V16B: isWhole, V8H: isWhole | size1, V4S: isWhole | size2}
	smallLanes = lowLanes.and(highLanes)
	allLanes   = smallLanes.and(&sizing{V2D: isWhole | size3})
	manyLanes  = highLanes.and(&sizing{V8B: allowed, V4H: size1})
	eachLane   = &sizing{Byte: allowed, Half: allowed, S: allowed, D: allowed}
)

const isFloat = allowed | 1<<26

func only(s Shape) *sizing {
	var z sizing
	z[s] = allowed
	return &z
}

func (z sizing) and(other *sizing) *sizing {
	for s := range z {
		z[s] |= other[s]
	}
	return &z
}

// withLane returns the sizing with other bits for the size of a lane, given its logarithm.
func (z sizing) withLane(bits func(log uint8) uint32) *sizing {
	for s := range numShapes {
		if z[s] != 0 {
			z[s] = z[s]&isWhole | bits(s.logLane())
		}
	}
	return &z
}

// withoutLane is for forms in which a number says how large a lane is.
func (z sizing) withoutLane() *sizing { return z.withLane(func(uint8) uint32 { return 0 }) }
