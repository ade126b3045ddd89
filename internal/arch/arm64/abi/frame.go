package abi

import "ww/internal/arch/arm64/asm"

// guardSize is the least size of the guard below a stack.
const guardSize = 4096

// GrowStack appends the code that lowers the stack pointer by size bytes. It
// touches each whole page on the way, so that a large frame cannot step over
// the guard. It may change IP0, IP1 and the flags.
func GrowStack(b *asm.Buffer, size int32) {
	sp, limit := asm.X.Of(asm.SP), asm.X.Of(asm.IP0)
	if pages := size &^ (guardSize - 1); pages > 0 {
		loop := b.NewLabel()
		b.AddNumber(asm.IP0, asm.SP, -int64(pages))
		b.Bind(loop)
		b.Op(asm.SUB, sp, sp, asm.Imm(guardSize))
		b.Op(asm.STR, asm.X.Of(asm.ZR), asm.Mem(asm.SP, 0))
		b.Op(asm.CMP, sp, limit)
		b.JumpIf(asm.NotEqual, loop)
	}
	b.AddNumber(asm.SP, asm.SP, -int64(size%guardSize))
}

// ShrinkStack appends the code that undoes GrowStack, given how far that left the stack pointer below the frame pointer.
func ShrinkStack(b *asm.Buffer, size, depth int32) {
	if size < guardSize {
		b.AddNumber(asm.SP, asm.SP, int64(size))
	} else {
		b.AddNumber(asm.SP, asm.FP, int64(size-depth))
	}
}

// InFrame returns the memory at an offset from the frame pointer, given how far below that the stack pointer is.
// Offsets upwards reach further than those downwards.
func InFrame(offset int64, depth int32) asm.Operand {
	const nearest = 256
	if above := offset + int64(depth); above >= nearest && offset >= -nearest {
		return asm.Mem(asm.FP, offset)
	}
	return asm.Mem(asm.SP, offset+int64(depth))
}
