package asm

import (
	"encoding/binary"

	"ww/internal/backend/mc"
	"ww/internal/ir"
	"ww/internal/obj"
)

// A Label names a place in a Buffer.
type Label = mc.Label

// A Buffer collects the instructions of one piece. Its zero value is ready to
// use, and it keeps its storage from one piece to the next.
type Buffer struct {
	mc.Buffer
	// Vex, unless it is Legacy, is given to the SSE instructions that have none. Their Dst is also their With.
	Vex Vex
}

// NewBuffer returns one that tells a listing of its code, unless that is nil.
func NewBuffer(listing *mc.Listing) *Buffer { return &Buffer{Buffer: mc.Buffer{Listing: listing}} }

// Reset empties the buffer for another piece.
func (b *Buffer) Reset() {
	b.Buffer.Reset()
	b.Vex = Legacy
}

// Finish returns what has been appended: see mc.Buffer.Finish.
func (b *Buffer) Finish() obj.Piece { return b.Buffer.Finish(Encoder{}) }

// FinishFunction is Finish for code that has described its frames.
func (b *Buffer) FinishFunction() obj.Piece {
	piece := b.Finish()
	piece.Unwind = b.Unwind(Unwinding())
	return piece
}

// Unwinding returns how frames are described.
func Unwinding() *mc.Unwinding { return &unwinding }

var unwinding = mc.Unwinding{
	CodeUnit: 1, FramePointer: 6, StackPointer: 7, ReturnAddress: 16, CallPushes: true,
	Columns: [64]byte{
		RAX: 0, 2, 1, 3, 7, 6, 4, 5,
		R8: 8, 9, 10, 11, 12, 13, 14, 15,
		X0: 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32,
	},
}

// Link appends the code that starts a frame.
func (b *Buffer) Link() {
	b.Op1(PUSH, Unsized, R(RBP))
	b.SetFrame(mc.Frame{Stage: mc.Pushed})
	b.Op2(MOV, Q, R(RBP), R(RSP))
	b.SetFrame(mc.Frame{Stage: mc.Linked})
}

// Literal returns sixteen aligned bytes, which Finish puts after the code.
func (b *Buffer) Literal(low, high uint64) Operand { return LabelMem(b.Buffer.Literal(low, high)) }

// LoadAddress appends the code that puts the address of a symbol, plus an
// offset, in a register. It leaves the flags alone.
func (b *Buffer) LoadAddress(s *mc.Symbols, dst Reg, id ir.SymID, offset int32) {
	if !s.Module.IsFar(id) {
		b.Op2(LEA, Q, R(dst), SymMem(s.Of(id), offset))
		return
	}
	b.Op2(MOV, Q, R(dst), GOTMem(s.Of(id)))
	if offset != 0 {
		b.Op2(LEA, Q, R(dst), Mem(dst, offset))
	}
}

// LoadThreadAddress appends the code that puts the address of this thread's
// copy of a symbol in a register. It may change the flags.
func (b *Buffer) LoadThreadAddress(s *mc.Symbols, dst Reg, id ir.SymID) {
	b.Op2(MOV, Q, R(dst), ThreadPointer())
	if s.Module.IsFar(id) {
		b.Op2(ADD, Q, R(dst), Mem(RIP, 0).WithSym(ThreadGOTRef, s.Of(id)))
	} else {
		b.Op2(LEA, Q, R(dst), Mem(dst, 0).WithSym(ThreadRef, s.Of(id)))
	}
}

// A jump's mc.Jump.Form is its Cond, or else this.
const always = uint32(numConds)

const shortJump = 2 // bytes

func (b *Buffer) addJump(in *Inst) {
	j := mc.Jump{To: Label(in.Dst.id), Form: always, Short: shortJump, Long: 5, ReachBits: 8}
	if in.Op == J {
		j.Form, j.Long = uint32(in.Cond), 6
	}
	b.AddJump(j)
}

// Encoder implements mc.Encoder.
type Encoder struct{}

func (Encoder) Trap() byte { return 0xCC } // int3

func (Encoder) PutDistance(field []byte, distance int32) {
	binary.LittleEndian.PutUint32(field, uint32(distance))
}

func (Encoder) AppendJump(out []byte, j mc.Jump, size uint32, distance int32) []byte {
	switch {
	case size == shortJump && j.Form == always:
		return append(out, 0xEB, byte(distance))
	case size == shortJump:
		return append(out, 0x70+byte(j.Form), byte(distance))
	case j.Form == always:
		out = append(out, 0xE9)
	default:
		out = append(out, 0x0F, 0x80+byte(j.Form))
	}
	return binary.LittleEndian.AppendUint32(out, uint32(distance))
}

// nops holds an instruction of each length that does nothing.
var nops = [...]string{
	"",
	"\x90",
	"\x66\x90",
	"\x0F\x1F\x00",
	"\x0F\x1F\x40\x00",
	"\x0F\x1F\x44\x00\x00",
	"\x66\x0F\x1F\x44\x00\x00",
	"\x0F\x1F\x80\x00\x00\x00\x00",
	"\x0F\x1F\x84\x00\x00\x00\x00\x00",
	"\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
	"\x66\x2E\x0F\x1F\x84\x00\x00\x00\x00\x00",
	"\x66\x66\x2E\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

func (Encoder) AppendNops(out []byte, size int) []byte {
	for size > 0 {
		nop := nops[min(size, len(nops)-1)]
		out, size = append(out, nop...), size-len(nop)
	}
	return out
}
