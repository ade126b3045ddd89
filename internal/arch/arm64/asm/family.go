package asm

// This file has the patterns of forms that recur in the table.

import "slices"

type mnemonic struct {
	name  string
	forms []form
}

func row(name string, families ...[]form) mnemonic { return mnemonic{name, slices.Concat(families...)} }

const (
	nop = 0xD503201F

	// These choose among the additions.
	subtracts = 1 << 30
	setsFlags = 1 << 29
	toZero    = 31

	// And these among the accesses.
	loads  = 1 << 22
	halves = 1 << 30
)

func one(bits uint32, z *sizing, fields ...field) []form {
	return []form{{bits: bits, sizing: z, fields: fields}}
}

func two(bits uint32, z *sizing) []form   { return one(bits, z, rd, rn) }
func three(bits uint32, z *sizing) []form { return one(bits, z, rd, rn, rm) }

func sizedBy(operand uint8, forms []form) []form {
	forms[0].sizer = operand
	return forms
}

// addition takes the field of the destination, unless that is ZR.
func addition(bits uint32, destination ...field) []form {
	with := func(fields ...field) []field { return slices.Concat(destination, fields) }
	shifted := with(rn, shiftedReg.from(16))
	if len(destination) > 0 {
		shifted[0] = rd
	}
	return slices.Concat(
		one(0x11000000|bits, general, with(rnOrSP, addend.field())...),
		one(0x0B000000|bits, general, shifted...),
		one(0x11000000|bits^subtracts, general, with(rnOrSP, negatedAddend.field())...),
		one(0x0B200000|bits, general, with(rnOrSP, extendedReg.field())...),
	)
}

func moves() []form {
	return slices.Concat(
		one(0x2A0003E0, general, rd, rm),
		one(0x52800000, general, rd, movedByZ.field()),
		one(0x12800000, general, rd, movedByN.field()),
		one(0x320003E0, general, rdOrSP, bitmask.field()),
		one(0x11000000, general, rdOrSP, rnOrSP),
		one(0x0EA01C00, byteLanes, rd, regTwice.from(5)),
		one(0x5E000400, eachLane, rd, laneAndIndex.from(5)),
		laneInsertions(),
		laneExtraction(only(S).and(only(D))),
	)
}

func logic(bits uint32) []form { return one(bits, general, rd, rn, rotatedReg.from(16)) }

func masking(bits uint32, destination field) []form {
	return one(bits, general, destination, rn, bitmask.field())
}

func extraction(bits uint32) []form {
	return one(bits, bitfield, rd, rn, bitNumber.from(16), extractedWidth.field())
}

func insertion(bits uint32) []form {
	return one(bits, bitfield, rd, rn, insertedAt.field(), insertedWidth.field())
}

func choice(bits uint32, z *sizing) []form { return one(bits, z, rd, rn, rm, condition.from(12)) }

func changeIf(bits uint32) []form {
	return one(bits, general, rd, regTwice.from(5), oppositeCondition.from(12))
}

// compareIf has the flags to set if its condition does not hold.
func compareIf(bits uint32, z *sizing, second field) []form {
	return one(bits, z, rn, second, number(0, 4), condition.from(12))
}

func access(bits uint32, z *sizing) []form {
	return slices.Concat(
		one(0x39000000|bits, z, rd, scaledOffset.field()),
		one(0x38000000|bits, z, rd, byteOffset.field()),
		one(0x38200800|bits, z, rd, indexOffset.field()),
	)
}

func unscaled(bits uint32, z *sizing) []form {
	return one(0x38000000|bits, z, rd, onlyByteOffset.field())
}

func prefetches() []form {
	kind := prefetchKind.from(0)
	return slices.Concat(
		one(0xF9800000, unsized, kind, scaledOffset.field()),
		one(0xF8800000, unsized, kind, onlyByteOffset.field()),
		one(0xF8A00800, unsized, kind, indexOffset.field()),
	)
}

var listed = allLanes.withLane(func(log uint8) uint32 { return uint32(log) << 10 })

func ordered(bits uint32, z *sizing) []form { return one(bits, z, rd, noOffset.field()) }

// conditionalStore first names the register that says whether it failed.
func conditionalStore(bits uint32, z *sizing) []form {
	return sizedBy(1, one(bits, z, rm.as(W), rd, noOffset.field()))
}

func floatMoves() []form {
	return slices.Concat(
		two(0x1E204000, floats),
		one(0x1E260000, only(W), rd, rn.as(S)),
		one(0x1E270000, only(S), rd, rn.as(W)),
		one(0x9E660000, only(X), rd, rn.as(D)),
		one(0x9E670000, only(D), rd, rn.as(X)),
		one(0x1E201000, floats, rd, smallFloat.field()),
	)
}

func fromInteger(bits uint32) []form {
	return slices.Concat(one(bits, floats, rd, rn.as(W)), one(bits|1<<31, floats, rd, rn.as(X)))
}

func toInteger(bits uint32) []form {
	return slices.Concat(one(bits, general, rd, rn.as(S)), one(bits|1<<22, general, rd, rn.as(D)))
}

// fills put a shifted byte in each lane of 16 or 32 bits.
func fills(bits uint32) []form {
	return slices.Concat(
		one(0x0F008400|bits, &sizing{V4H: allowed, V8H: isWhole}, rd, laneByte.field()),
		one(0x0F000400|bits, &sizing{V2S: allowed, V4S: isWhole}, rd, laneByte.field()),
	)
}

func duplications() []form {
	return slices.Concat(
		one(0x0E000C00, allLanes.withLane(func(log uint8) uint32 { return 1 << 16 << log }), rd, rn.as(holder)),
		one(0x0E000400, allLanes.withoutLane(), rd, laneAndIndex.from(5).as(oneLane)),
	)
}

func laneInsertions() []form {
	return slices.Concat(
		one(0x4E001C00, eachLane, laneAndIndex.from(0), rn.as(holder)),
		one(0x6E000400, eachLane, laneAndIndex.from(0), secondLane.from(5)),
	)
}

func laneExtraction(z *sizing) []form {
	return sizedBy(1, one(0x0E003C00, z.and(&sizing{D: isWhole}), rd.as(holder), laneAndIndex.from(5)))
}

func withZero(bits uint32) []form { return one(bits, allLanes, rd, rn, number(0, 0)) }

func laneShift(bits uint32, count class) []form {
	return one(bits, allLanes.withoutLane(), rd, rn, count.field())
}

// In the rest, the size is that of the operands with the smaller lanes.

func widening(bits uint32, z *sizing, result Shape) []form {
	return sizedBy(1, one(bits, z, rd.as(result), rn))
}

func long(bits uint32, z *sizing) []form { return sizedBy(1, one(bits, z, rd.as(wider), rn, rm)) }

func wide(bits uint32, z *sizing) []form {
	return sizedBy(2, one(bits, z, rd.as(wider), rn.as(wider), rm))
}

func extension(bits uint32, z *sizing) []form {
	return widening(bits, z.withLane(func(log uint8) uint32 { return 8 << 16 << log }), wider)
}

func longShift(bits uint32, z *sizing) []form {
	return sizedBy(1, one(bits, z.withoutLane(), rd.as(wider), rn, leftLaneCount.field()))
}

func narrowing(bits uint32, z *sizing) []form { return one(bits, z, rd, rn.as(wider)) }

func narrowShift(bits uint32, z *sizing) []form {
	return one(bits, z.withoutLane(), rd, rn.as(wider), rightLaneCount.field())
}

func checksum(bits uint32, data Shape) []form { return one(bits, only(W), rd, rn, rm.as(data)) }
