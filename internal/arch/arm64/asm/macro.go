package asm

// This file has what takes one instruction or several, depending on a number.
// None of it changes the flags. What needs a register of its own takes IP1.

import (
	"math"

	"ww/internal/backend/mc"
	"ww/internal/ir"
	"ww/internal/obj"
)

// MoveNumber puts n in all of a general register.
func (b *Buffer) MoveNumber(r Reg, n uint64) {
	shape := X
	if n <= math.MaxUint32 {
		shape = W
	}
	if b.Try(MOV, shape.Of(r), Imm(int64(n))) {
		return
	}
	// The first instruction fills the other halfwords with zeros or with ones, whichever are more.
	var balance int
	for shift := 0; shift < shape.Bits(); shift += 16 {
		switch uint16(n >> shift) {
		case 0:
			balance++
		case math.MaxUint16:
			balance--
		}
	}
	op, filler := MOVZ, uint16(0)
	if balance < 0 {
		op, filler = MOVN, math.MaxUint16
	}
	for shift := 0; shift < shape.Bits(); shift += 16 {
		part := uint16(n >> shift)
		if part == filler {
			continue
		}
		if op == MOVN {
			part = ^part
		}
		b.Op(op, shape.Of(r), shiftedImm(part, shift))
		op = MOVK
	}
}

func shiftedImm(n uint16, shift int) Operand {
	if shift == 0 {
		return Imm(int64(n))
	}
	return Imm(int64(n)).With(ShiftLeft, uint8(shift))
}

// MoveFloat puts the bits of an F32 or an F64 in a vector register.
func (b *Buffer) MoveFloat(r Reg, bits uint64) {
	// A double that looks like a single has the same bits either way.
	shape, holder, x := D, X, math.Float64frombits(bits)
	if bits <= math.MaxUint32 {
		shape, holder, x = S, W, float64(math.Float32frombits(uint32(bits)))
	}
	if !b.Try(MOVI, D.Of(r), Imm(int64(bits))) && !b.Try(FMOV, shape.Of(r), FloatImm(x)) {
		b.MoveNumber(IP1, bits)
		b.Op(FMOV, shape.Of(r), holder.Of(IP1))
	}
}

// Move copies a register of either class. Between classes, the shape is that of a general one.
func (b *Buffer) Move(shape Shape, to, from Reg) {
	float := S + shape - W
	switch {
	case to.IsVector() && from.IsVector():
		b.Op(MOV, V16B.Of(to), V16B.Of(from))
	case to.IsVector():
		b.Op(FMOV, float.Of(to), shape.Of(from))
	case from.IsVector():
		b.Op(FMOV, shape.Of(to), float.Of(from))
	default:
		b.Op(MOV, shape.Of(to), shape.Of(from))
	}
}

// AddNumber sets a register to another plus n. Either may be SP, and the second must not be IP1.
func (b *Buffer) AddNumber(to, from Reg, n int64) {
	const low = 1<<12 - 1
	op := ADD
	if n < 0 {
		op, n = SUB, -n
	}
	switch {
	case n == 0 && to == from:
	case b.Try(op, X.Of(to), X.Of(from), Imm(n)):
	case b.Try(op, X.Of(to), X.Of(from), Imm(n&^low)):
		b.Op(op, X.Of(to), X.Of(to), Imm(n&low))
	default:
		b.MoveNumber(IP1, uint64(n))
		b.Op(op, X.Of(to), X.Of(from), X.Of(IP1))
	}
}

// Access is a load, a store or a prefetch at any offset from a register other than IP1.
func (b *Buffer) Access(op Op, value, at Operand) {
	if !b.Try(op, value, at) {
		b.MoveNumber(IP1, uint64(at.value))
		b.Op(op, value, MemIndexed(at.Reg, IP1))
	}
}

// AddressOf puts in a register the address of a Memory operand.
func (b *Buffer) AddressOf(r Reg, at Operand) { b.AddNumber(r, at.Reg, at.value) }

// CompareNumber compares a register other than IP1 with any number, and so does change the flags.
func (b *Buffer) CompareNumber(r Operand, n uint64) { b.Op(CMP, r, b.anyAddend(r.Shape, n)) }

// Distance returns a register that has another less any number. That is IP0, unless the number is zero.
func (b *Buffer) Distance(r Operand, n uint64) Operand {
	if n == 0 {
		return r
	}
	b.Op(SUB, r.Shape.Of(IP0), r, b.anyAddend(r.Shape, n))
	return r.Shape.Of(IP0)
}

func (b *Buffer) anyAddend(shape Shape, n uint64) Operand {
	unused := 64 - shape.Bits()
	if signed := int64(n) << unused >> unused; CMP.TakesNumber(shape, signed) {
		return Imm(signed)
	}
	b.MoveNumber(IP1, n)
	return shape.Of(IP1)
}

// PassTwo makes the first two arguments of a call, zero-extended, from registers or numbers. It may change IP0.
func (b *Buffer) PassTwo(shape Shape, first, second Operand) {
	pass := func(to Reg, from Operand) {
		if from.Kind == Immediate {
			b.MoveNumber(to, uint64(from.value)&(math.MaxUint64>>(64-shape.Bits())))
		} else if shape == W || from.Reg != to {
			b.Move(shape, to, from.Reg)
		}
	}
	switch {
	case second != shape.Of(R0):
		pass(R0, first)
		pass(R0+1, second)
	case first != shape.Of(R0+1):
		pass(R0+1, second)
		pass(R0, first)
	default:
		pass(IP0, second)
		pass(R0, first)
		pass(R0+1, shape.Of(IP0))
	}
}

// LoadPage puts in a register the page of a symbol that is not far, and returns the memory at an offset from the symbol.
func (b *Buffer) LoadPage(r Reg, sym obj.SymID, offset int32) Operand {
	b.Op(ADRP, X.Of(r), ToSym(sym).WithSym(SymRef, sym, offset))
	return Mem(r, 0).WithSym(LowRef, sym, offset)
}

// LoadAddress puts the address of a symbol, plus an offset, in a register.
func (b *Buffer) LoadAddress(s *mc.Symbols, r Reg, id ir.SymID, offset int32) {
	sym := s.Of(id)
	if !s.Module.IsFar(id) {
		b.LoadPage(r, sym, offset)
		b.Op(ADD, X.Of(r), X.Of(r), Imm(0).WithSym(LowRef, sym, offset))
		return
	}
	b.loadSlot(r, sym, SlotRef, SlotLowRef)
	b.AddNumber(r, r, int64(offset))
}

func (b *Buffer) loadSlot(r Reg, sym obj.SymID, page, low Ref) {
	b.Op(ADRP, X.Of(r), ToSym(sym).WithSym(page, sym, 0))
	b.Op(LDR, X.Of(r), Mem(r, 0).WithSym(low, sym, 0))
}

// LoadThreadAddress puts the address of this thread's copy of a symbol in a register.
func (b *Buffer) LoadThreadAddress(s *mc.Symbols, r Reg, id ir.SymID) {
	if sym := s.Of(id); s.Module.IsFar(id) {
		b.loadSlot(IP1, sym, ThreadSlotRef, ThreadSlotLowRef)
	} else {
		b.Op(MOVZ, X.Of(IP1), Imm(0).WithSym(ThreadPart1Ref, sym, 0))
		b.Op(MOVK, X.Of(IP1), Imm(0).WithSym(ThreadPart0Ref, sym, 0))
	}
	b.Op(MRS, X.Of(r), ThreadPointer())
	b.Op(ADD, X.Of(r), X.Of(r), X.Of(IP1))
}

// JumpThrough goes to the target in a table from JumpTable. The index may be IP0, which it changes.
func (b *Buffer) JumpThrough(table Label, index Operand) {
	scale := ShiftLeft
	if index.Shape == W {
		scale = FromU32
	}
	b.Op(ADR, X.Of(IP1), ToLabel(table))
	b.Op(LDRSW, X.Of(IP0), MemIndexed(IP1, index.Reg).With(scale, 2))
	b.Op(ADD, X.Of(IP0), X.Of(IP1), X.Of(IP0))
	b.Op(BR, X.Of(IP0))
}

// Link starts a frame.
func (b *Buffer) Link() {
	b.Op(STP, X.Of(FP), X.Of(LR), Mem(SP, -mc.FrameRecordSize).Updating(PreIndex))
	b.SetFrame(mc.Frame{Stage: mc.Pushed})
	b.Op(MOV, X.Of(FP), X.Of(SP))
	b.SetFrame(mc.Frame{Stage: mc.Linked})
}

// Unlink ends a frame, once the stack pointer is back at the frame pointer.
func (b *Buffer) Unlink() {
	b.Op(LDP, X.Of(FP), X.Of(LR), Mem(SP, mc.FrameRecordSize).Updating(PostIndex))
	b.SetFrame(mc.Frame{})
}

// LoadOp returns the operation that loads a width.
func LoadOp(w ir.Width) Op {
	return [...]Op{ir.Full: LDR, ir.U8: LDRB, ir.S8: LDRSB, ir.U16: LDRH, ir.S16: LDRSH}[w]
}

// StoreOp returns the operation that stores a width.
func StoreOp(w ir.Width) Op { return [...]Op{ir.Full: STR, ir.U8: STRB, ir.U16: STRH}[w] }

// Truncate makes the FToI of the IR, and so does change the flags. The processor gives 0
// for a NaN and the greatest number for what is too large, and both must be the least.
func (b *Buffer) Truncate(to Reg, from Operand) {
	const onlyOverflow = 1
	b.Op(FCVTZS, X.Of(to), from)
	b.Op(FCMP, from, from)
	b.Op(CCMN, X.Of(to), Imm(1), Imm(onlyOverflow), NoOverflow.Operand())
	b.MoveNumber(IP1, 1<<63)
	b.Op(CSEL, X.Of(to), X.Of(IP1), X.Of(to), Overflow.Operand())
}
