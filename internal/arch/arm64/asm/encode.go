package asm

import (
	"math"
	"math/bits"

	"ww/internal/arch/arm64/reloc"
	"ww/internal/obj"
)

// An encoding is an instruction's word, as it is being made.
type encoding struct {
	word uint32
	size Shape
	// reloc, unless it is NoReloc, completes the word from the operand numbered referrer.
	reloc    obj.RelocKind
	referrer uint8
}

// TakesNumber reports whether an addition, a comparison, logic or a shift can hold n as its last operand.
func (op Op) TakesNumber(shape Shape, n int64) bool {
	operands := []Operand{shape.Of(R0), shape.Of(R0), Imm(n)}
	if op == CMP {
		operands = operands[1:]
	}
	_, ok := encode(op, operands)
	return ok
}

func encode(op Op, operands []Operand) (encoding, bool) {
	forms := table[op].forms
	for i := range forms {
		if e, ok := forms[i].encode(operands); ok {
			return e, true
		}
	}
	return encoding{}, false
}

func (f *form) encode(operands []Operand) (e encoding, ok bool) {
	if len(operands) != len(f.fields) {
		return e, false
	}
	if len(operands) > 0 {
		e.size = operands[f.sizer].Shape
	}
	if f.sizing[e.size] == 0 {
		return e, false
	}
	e.word = f.bits | f.sizing[e.size]&^allowed
	for i, field := range f.fields {
		o := &operands[i]
		if o.Kind != field.class.kind() || !e.add(field, o, &operands[max(i-1, 0)]) {
			return e, false
		}
		if o.Ref != NoRef {
			e.referrer = uint8(i)
		}
	}
	return e, true
}

// add encodes an operand of the right kind, and reports whether it fits.
func (e *encoding) add(f field, o, previous *Operand) bool {
	if o.Ref != NoRef {
		return e.addReference(f, o)
	}
	switch o.Kind {
	case Register, Lane, List:
		return e.addRegister(f, o)
	case Immediate:
		return e.addImmediate(f, o, previous)
	case Float:
		return e.addFloat(f, math.Float64frombits(uint64(o.value)))
	case Memory, Indexed:
		return e.addBase(o.Reg) && e.addOffset(f, o, previous)
	case Condition:
		if f.class == oppositeCondition {
			return e.put(uint32(Cond(o.value).Negated()), f.at, true)
		}
		return e.put(uint32(o.value), f.at, true)
	}
	return o.Kind == Keyword && e.put(keywords[o.value].bits, f.at, keywords[o.value].class == f.class)
}

// put adds some bits to the word, and returns its last argument.
func (e *encoding) put(n uint32, at uint8, ok bool) bool {
	e.word |= n << at
	return ok
}

func (e *encoding) addRegister(f field, o *Operand) bool {
	if f.class == extendedReg {
		return e.addExtended(o)
	}
	unfit := SP
	if f.class == regOrSP {
		unfit = ZR
	}
	if o.Reg == unfit || o.Shape != f.shape.given(e.size) || o.Reg.IsVector() != (o.Shape >= Byte) {
		return false
	}
	e.put(o.Reg.number(), f.at, true)
	switch log := o.Shape.logLane(); f.class {
	case regTwice:
		e.put(o.Reg.number(), rm.at, true)
	case shiftedReg, rotatedReg:
		e.put(uint32(max(o.Modifier, ShiftLeft)-ShiftLeft), 22, true)
		return e.put(uint32(o.Amount), 10, int(o.Amount) < e.size.Bits() && (o.Modifier < Rotate || o.Modifier == Rotate && f.class == rotatedReg))
	case laneAndIndex:
		return e.put((2*uint32(o.Amount)+1)<<log, 16, o.Amount < 16>>log)
	case secondLane:
		return e.put(uint32(o.Amount)<<log, 11, o.Amount < 16>>log)
	case memoryList:
		return o.Amount-1 < 4 && e.put([...]uint32{7, 10, 6, 2}[o.Amount-1], 12, true)
	case tableList:
		return e.put(uint32(o.Amount-1), 13, o.Amount-1 < 4)
	}
	return o.Modifier == Unmodified
}

func (e *encoding) addExtended(o *Operand) bool {
	modifier, isFit := o.Modifier, o.Shape == e.size
	switch {
	case modifier <= ShiftLeft:
		modifier = FromU32 + Modifier(e.size-W)
	case modifier < FromU8:
		return false
	case modifier.isOfWord():
		isFit = isFit || o.Shape == W // gcc writes X too
	}
	e.put(o.Reg.number(), rm.at, true)
	e.put(uint32(modifier-FromU8), 13, true)
	return e.put(uint32(o.Amount), 10, o.Amount <= 4 && isFit && o.Reg != SP)
}

func (e *encoding) addImmediate(f field, o, previous *Operand) bool {
	n, width := uint64(o.value), uint64(e.size.Bits())
	if f.class == addend || f.class == negatedAddend || f.class == halfword || f.class == laneByte {
		return o.Modifier <= ShiftLeft && e.addShiftable(f, o)
	}
	if o.Modifier != Unmodified {
		return false
	}
	switch lowest := uint64(previous.value); f.class {
	case unsigned:
		return e.put(uint32(n), f.at, n>>f.width == 0)
	case bitmask, invertedBitmask, movedByZ, movedByN:
		return e.addPattern(f, o.value)
	case bitNumber:
		return e.put(uint32(n), f.at, n < width)
	case testedBit:
		return e.put(uint32(n>>5<<12|n&31), 19, n < width)
	case leftCount:
		return e.put(uint32(-n%width<<6|(width-1-n)), 10, n < width)
	case rightCount:
		return e.put(uint32(n<<6|(width-1)), 10, n < width)
	case extractedWidth:
		return e.put(uint32(lowest+n-1), 10, n-1 < width-lowest)
	case insertedAt:
		return e.put(uint32(-n%width), 16, n < width)
	case insertedWidth:
		return e.put(uint32(n-1), 10, n-1 < width-lowest)
	case leftLaneCount:
		return e.put(uint32(width+n), 16, n < width)
	case rightLaneCount:
		return e.put(uint32(2*width-n), 16, n-1 < width)
	}
	var mask uint64
	for i := range 8 {
		mask |= n >> (8 * i) & 1 << i
	}
	return e.putByte(mask, n&everyByte*0xFF == n)
}

const everyByte = 0x0101_0101_0101_0101

// putByte adds the number of an instruction that fills a vector.
func (e *encoding) putByte(n uint64, ok bool) bool { return e.put(uint32(n>>5<<11|n&31), 5, ok) }

// addShiftable is for the numbers that may come with a shift.
func (e *encoding) addShiftable(f field, o *Operand) bool {
	n, shift := uint64(o.value), o.Amount
	switch f.class {
	case halfword:
		return e.put(uint32(shift/16)<<16|uint32(n), 5, n <= math.MaxUint16 && shift%16 == 0 && int(shift) < e.size.Bits())
	case laneByte:
		if e.size.Bits() == 8 && o.value == int64(int8(n)) {
			n &= math.MaxUint8
		}
		return e.put(uint32(shift/8), 13, shift%8 == 0 && int(shift) < e.size.Bits()) && e.putByte(n, n <= math.MaxUint8)
	case negatedAddend:
		n = -n
	}
	if o.Modifier == Unmodified && n != 0 && n%(1<<12) == 0 {
		n, shift = n>>12, 12
	}
	return e.put(uint32(shift/12)<<12|uint32(n), 10, n < 1<<12 && (shift == 0 || shift == 12))
}

// addPattern is for the numbers that fill a register. One of 32 bits may be signed or not.
func (e *encoding) addPattern(f field, value int64) bool {
	n, all := uint64(value), uint64(math.MaxUint64)>>(64-e.size.Bits())
	if n&^all != 0 && n|all != math.MaxUint64 {
		return false
	}
	if f.class == movedByN || f.class == invertedBitmask {
		n = ^n
	}
	n &= all
	if f.class == bitmask || f.class == invertedBitmask {
		encoded, ok := encodeBitmask(n * (math.MaxUint64 / all))
		return e.put(encoded, 10, ok)
	}
	shift := bits.TrailingZeros64(n) % 64 &^ 15
	return e.put(uint32(shift/16)<<16|uint32(n>>shift), 5, n>>shift <= math.MaxUint16)
}

// encodeBitmask takes a number that repeats an element of 2 to 64 bits, which is a run of ones, rotated.
func encodeBitmask(n uint64) (encoded uint32, ok bool) {
	if n == 0 || n == math.MaxUint64 {
		return 0, false
	}
	// Clearing the ones at the bottom leaves the start of a run lowest.
	start := bits.TrailingZeros64(n&(n+1)) % 64
	turned := bits.RotateLeft64(n, -start)
	ones := bits.TrailingZeros64(^turned)
	size := ones + bits.LeadingZeros64(turned)
	if bits.RotateLeft64(n, size) != n {
		return 0, false
	}
	rotation, sizeAndOnes := -start&(size-1), (-2*size|(ones-1))&63
	return uint32(size/64<<12 | rotation<<6 | sizeAndOnes), true
}

// addFloat takes zero, or else a sign, three bits of exponent and four of fraction.
func (e *encoding) addFloat(f field, x float64) bool {
	n := math.Float64bits(x)
	if f.class == floatZero {
		return n == 0
	}
	exponent := n >> 54 & 0x1FF
	return e.put(uint32(n>>63<<7|n>>48&0x7F), 13, n<<16 == 0 && (exponent == 0x100 || exponent == 0xFF))
}

// logAccess returns the logarithm of the bytes that a load or a store of one register touches.
func (e *encoding) logAccess() uint8 {
	if e.size == Q {
		return 4
	}
	return uint8(e.word >> 30)
}

func (e *encoding) addBase(r Reg) bool { return e.put(r.number(), rn.at, r <= SP) }

func (e *encoding) addOffset(f field, o, previous *Operand) bool {
	n, isPlain := o.value, o.Writeback == NoWriteback
	switch f.class {
	case scaledOffset:
		log := e.logAccess()
		return e.put(uint32(n>>log), 10, isPlain && n&(1<<log-1) == 0 && uint64(n>>log) < 1<<12)
	case byteOffset, onlyByteOffset:
		e.put([...]uint32{PreIndex: 3, PostIndex: 1}[o.Writeback], 10, true)
		return e.put(uint32(n)&0x1FF, 12, -256 <= n && n < 256 && (isPlain || f.class == byteOffset))
	case indexOffset:
		return e.addIndex(o)
	case pairOffset:
		log := e.size.logLane()
		e.put([...]uint32{NoWriteback: 2, PreIndex: 3, PostIndex: 1}[o.Writeback], 23, true)
		return e.put(uint32(n>>log)&0x7F, 15, n&(1<<log-1) == 0 && -64 <= n>>log && n>>log < 64)
	case listOffset:
		if o.Writeback == PostIndex {
			const advances = 0x9F
			return e.put(advances, 16, n == int64(previous.Amount)*8<<(e.word>>30&1))
		}
	}
	return isPlain && n == 0
}

func (e *encoding) addIndex(o *Operand) bool {
	modifier := o.Modifier
	if modifier <= ShiftLeft {
		modifier = FromU64
	}
	if modifier != FromU32 && modifier != FromI32 && modifier != FromI64 && o.Modifier > ShiftLeft {
		return false
	}
	e.put(o.Index.number(), rm.at, true)
	e.put(uint32(modifier-FromU8), 13, true)
	return e.put(uint32(min(o.Amount, 1)), 12, (o.Amount == 0 || o.Amount == e.logAccess()) && o.Index != SP && !o.Index.IsVector())
}

// addReference leaves a field for the linker or, if it is about a label, for the buffer.
func (e *encoding) addReference(f field, o *Operand) bool {
	e.reloc = relocations[f.class][o.Ref]
	switch e.reloc {
	case reloc.Access8:
		e.reloc += obj.RelocKind(e.logAccess())
	case reloc.SlotLow12, reloc.ThreadSlotLow12:
		if e.size != X {
			return false
		}
	case reloc.ThreadHigh12:
		return e.put(1, 22, o.Amount == 0 || o.Amount == 12)
	case reloc.ThreadPart1:
		e.put(1, 21, true)
	}
	if o.Kind == Memory && !e.addBase(o.Reg) {
		return false
	}
	return e.reloc != obj.NoReloc && o.Modifier == Unmodified && o.Writeback == NoWriteback
}

var relocations = [prefetchKind + 1][numRefs]obj.RelocKind{
	addend:        {LowRef: reloc.Low12, ThreadHighRef: reloc.ThreadHigh12, ThreadLowRef: reloc.ThreadLow12},
	halfword:      {ThreadPart1Ref: reloc.ThreadPart1, ThreadPart0Ref: reloc.ThreadPart0},
	scaledOffset:  {LowRef: reloc.Access8, SlotLowRef: reloc.SlotLow12, ThreadSlotLowRef: reloc.ThreadSlotLow12},
	jumpTarget:    {LabelRef: reloc.Jump26, SymRef: reloc.Jump26},
	callTarget:    {LabelRef: reloc.Call26, SymRef: reloc.Call26},
	branchTarget:  {LabelRef: reloc.Branch19, SymRef: reloc.Branch19},
	bitTestTarget: {LabelRef: reloc.Branch14, SymRef: reloc.Branch14},
	literalTarget: {SymRef: reloc.Literal19},
	nearTarget:    {LabelRef: reloc.Address21, SymRef: reloc.Address21},
	pageTarget:    {SymRef: reloc.Page21, SlotRef: reloc.SlotPage21, ThreadSlotRef: reloc.ThreadSlotPage21},
}
