package asm

import (
	"encoding/binary"
	"fmt"

	"ww/internal/arch/arm64/reloc"
	"ww/internal/backend/mc"
	"ww/internal/obj"
)

// InstSize is the size of every instruction, in bytes.
const InstSize = 4

// A Label names a place in a Buffer.
type Label = mc.Label

// A Buffer collects the instructions of one piece. Its zero value is ready to
// use, and it keeps its storage from one piece to the next.
type Buffer struct{ mc.Buffer }

// NewBuffer returns one that tells a listing of its code, unless that is nil.
func NewBuffer(listing *mc.Listing) *Buffer { return &Buffer{mc.Buffer{Listing: listing}} }

// Finish returns what has been appended: see mc.Buffer.Finish.
func (b *Buffer) Finish() obj.Piece { return b.Buffer.Finish(Encoder{}) }

// FinishFunction is Finish for code that has described its frames.
func (b *Buffer) FinishFunction() obj.Piece {
	piece := b.Finish()
	piece.Unwind = b.Unwind(Unwinding())
	return piece
}

// Op appends an instruction, which must have an encoding.
func (b *Buffer) Op(op Op, operands ...Operand) {
	if !b.Try(op, operands...) {
		panic(fmt.Sprintf("%v has no form for %+v", op, append([]Operand(nil), operands...)))
	}
}

// Try appends an instruction if it has an encoding, and reports whether it has.
func (b *Buffer) Try(op Op, operands ...Operand) bool {
	e, ok := encode(op, operands)
	if !ok {
		return false
	}
	if b.Listing != nil {
		printer{b.Listing}.inst(op, operands)
	}
	if e.reloc == obj.NoReloc {
		b.Code = binary.LittleEndian.AppendUint32(b.Code, e.word)
	} else {
		b.refer(e, operands[e.referrer])
	}
	return true
}

// refer appends an instruction that has a label or a symbol.
func (b *Buffer) refer(e encoding, to Operand) {
	field := reloc.RuleOf(e.reloc).Field
	if to.Ref == LabelRef && field != reloc.Words26 {
		j := mc.Jump{To: to.label(), Form: e.word, Short: InstSize, Long: 2 * InstSize, ReachBits: field.Bits() + 2, Origin: InstSize}
		if field == reloc.Split21 {
			j.Long, j.ReachBits = longAddressSize, field.Bits()
		}
		b.AddJump(j)
		return
	}
	b.Code = binary.LittleEndian.AppendUint32(b.Code, e.word)
	if to.Ref == LabelRef {
		b.ReferToLabel(to.label(), 0)
	} else {
		b.Relocate(e.reloc, to.sym(), to.addend())
	}
}

// Jump goes to a label.
func (b *Buffer) Jump(to Label) { b.Op(B, ToLabel(to)) }

// JumpIf goes to a label if a condition holds.
func (b *Buffer) JumpIf(c Cond, to Label) { b.Op(BCond, c.Operand(), ToLabel(to)) }

// Trap stops the program with SIGILL.
func (b *Buffer) Trap() { b.Op(UDF, Imm(0)) }

// Encoder implements mc.Encoder. The Form of a jump is its instruction.
//
// A branch that falls short becomes the opposite one, over a B. An ADR takes its own
// address instead, and additions go the rest of the way, as far as a B can.
type Encoder struct{}

const (
	longAddressSize = 10 * InstSize
	tooLong         = "a function's code takes more than 128 MiB"
)

func (Encoder) Trap() byte { return 0 } // udf

func (Encoder) PutDistance(field []byte, distance int32) {
	binary.LittleEndian.PutUint32(field, within(reloc.Words26, binary.LittleEndian.Uint32(field), distance/InstSize))
}

func within(f reloc.Field, word uint32, n int32) uint32 {
	word, fits := f.Put(word, int64(n))
	if !fits {
		panic(tooLong)
	}
	return word
}

func (Encoder) AppendJump(out []byte, j mc.Jump, size uint32, distance int32) []byte {
	const isBitTest, isCondition, negatesTest, jump = 1 << 25, 1 << 30, 1 << 24, 0x14000000
	word, field := j.Form, reloc.Words19
	distance += int32(size)
	switch {
	case j.Long == longAddressSize:
		return appendAddress(out, word, size, distance)
	case word&isBitTest != 0:
		field = reloc.Words14
	}
	if size == InstSize {
		return binary.LittleEndian.AppendUint32(out, within(field, word, distance/InstSize))
	}
	if word&isCondition != 0 {
		word ^= 1
	} else {
		word ^= negatesTest
	}
	return append(out, reloc.Code(within(field, word, 2), within(reloc.Words26, jump, distance/InstSize-1))...)
}

func appendAddress(out []byte, word, size uint32, distance int32) []byte {
	if size == InstSize {
		return binary.LittleEndian.AppendUint32(out, within(reloc.Split21, word, distance))
	}
	const page, mostPages = 1 << 12, 1<<12 - 1
	r, pages := X.Of(Reg(word&31)), int64(distance/page)
	out = binary.LittleEndian.AppendUint32(out, within(reloc.Split21, word, distance%page))
	for range size/InstSize - 1 {
		step := max(-mostPages, min(pages, mostPages))
		e, _ := encode(ADD, []Operand{r, r, Imm(step * page)})
		out, pages = binary.LittleEndian.AppendUint32(out, e.word), pages-step
	}
	if pages != 0 {
		panic(tooLong)
	}
	return out
}

func (Encoder) AppendNops(out []byte, size int) []byte {
	out = append(out, make([]byte, size%InstSize)...)
	for range size / InstSize {
		out = binary.LittleEndian.AppendUint32(out, nop)
	}
	return out
}

// Unwinding returns how frames are described.
func Unwinding() *mc.Unwinding { return &unwinding }

var unwinding = mc.Unwinding{
	CodeUnit: InstSize, FramePointer: byte(FP), StackPointer: byte(SP), ReturnAddress: byte(LR), Columns: columns(),
}

func columns() (all [64]byte) {
	const firstVector = 64
	for i := range byte(V0) {
		all[i], all[byte(V0)+i] = i, firstVector+i
	}
	return all
}
