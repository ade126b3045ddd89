package asm

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"strings"
)

// An Instance is an instruction.
type Instance struct {
	Op       Op
	Operands []Operand
}

// EveryForm returns up to n instructions for each size of each form, with random operands.
// The symbol 0 is the target of any that need one. The result has an error for each size that found none.
func EveryForm(random *rand.Rand, n int) (examples []Instance, missing []string) {
	const maxTries = 4000
	for op := range numOps {
		for _, f := range table[op].forms {
			for size := range numShapes {
				found := 0
				for try := 0; f.sizing[size] != 0 && try < maxTries && found < n; try++ {
					operands := f.randomOperands(random, size)
					if _, ok := f.encode(operands); ok && isPredictable(op, operands) {
						examples, found = append(examples, Instance{op, operands}), found+1
					}
				}
				if f.sizing[size] != 0 && found == 0 {
					missing = append(missing, op.String()+" "+size.String())
				}
			}
		}
	}
	return examples, missing
}

// isPredictable leaves out what GNU as warns of: writing a register that can only be read, and accesses that name one twice.
func isPredictable(op Op, operands []Operand) bool {
	if op == MSR {
		return !strings.HasPrefix(keywords[operands[0].value].name, "c") && keywords[operands[0].value].name != "dczid_el0"
	}
	if op < LDR || op > STLXRH {
		return true
	}
	for i, a := range operands {
		for _, b := range operands[:i] {
			if a.Reg.number() == b.Reg.number() {
				return false
			}
		}
	}
	return true
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (f *form) randomOperands(random *rand.Rand, size Shape) (operands []Operand) {
	for _, field := range f.fields {
		o := randomOperand(random, field, field.shape.given(size))
		o.Kind = field.class.kind()
		operands = append(operands, o)
	}
	return operands
}

func randomOperand(random *rand.Rand, f field, shape Shape) (o Operand) {
	general := func() Reg { return pick(random, Reg(random.IntN(31)), Reg(random.IntN(31)), SP, ZR) }
	modify := func(least, most Modifier) {
		o.Modifier, o.Amount = least+Modifier(random.IntN(int(most-least+1))), pick(random, uint8(random.IntN(5)), uint8(random.IntN(64)))
	}
	switch f.class.kind() {
	case Register, Lane, List:
		o = shape.Of(general())
		if shape >= Byte {
			o.Reg = V0 + Reg(random.IntN(32))
		}
		switch f.class {
		case shiftedReg, rotatedReg:
			modify(ShiftLeft, Rotate)
		case extendedReg:
			modify(FromU8, FromI64)
			o.Shape = pick(random, W, X)
		case laneAndIndex, secondLane, memoryList, tableList:
			o.Amount = uint8(random.IntN(1 << random.IntN(5)))
		}
	case Immediate:
		o.value = randomNumber(random)
		if f.class == addend || f.class == halfword || f.class == laneByte {
			o = pick(random, o, o.With(ShiftLeft, pick[uint8](random, 8, 12, 16, 24, 32, 48)))
		}
	case Float:
		o = FloatImm(pick(random, 0, math.Ldexp(float64(random.IntN(64)-32), -random.IntN(8))))
	case Memory:
		o = Mem(general(), randomNumber(random)).Updating(Writeback(random.IntN(3)))
	case Indexed:
		o = MemIndexed(general(), general())
		modify(ShiftLeft, FromI64)
	case Target:
		return ToSym(0)
	case Condition:
		o.value = int64(random.IntN(int(numConds)))
	case Keyword:
		o.value = int64(random.IntN(len(keywords)))
	}
	if random.IntN(8) == 0 && (o.Kind == Immediate || o.Kind == Memory) {
		o = o.WithSym(LowRef+Ref(random.IntN(int(numRefs-LowRef))), 0, 0)
	}
	return o
}

// randomNumber favours the edges of ranges, and the patterns that instructions can hold.
func randomNumber(random *rand.Rand) int64 {
	element := 2 << random.IntN(6)
	repeated := (uint64(1)<<random.IntN(element) - 1) * (math.MaxUint64 / (math.MaxUint64 >> (64 - element)))
	pattern := bits.RotateLeft64(repeated, random.IntN(64))
	n := pick(random,
		random.Int64N(1<<random.IntN(17))<<pick(random, 0, 0, 2, 3, 4, 12, 16, 32, 48),
		int64(1)<<random.IntN(17)-int64(random.IntN(2)),
		int64(pattern), int64(uint32(pattern)),
		int64(random.Uint64()&everyByte*0xFF),
	)
	return pick(random, n, n, -n, ^n)
}
