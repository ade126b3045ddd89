package isel

import (
	"ww/internal/arch/arm64/abi"
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/codegen"
)

func (e *emitter) Link() { e.b.Link() }

// SaveRegisters starts with the last pair, which also makes room for them all.
func (e *emitter) SaveRegisters() {
	size := int64(e.SavedSize())
	for offset := int64(0); offset < size; offset += 2 * codegen.Word {
		at := asm.Mem(asm.SP, offset)
		if offset == 0 {
			at = asm.Mem(asm.SP, -size).Updating(asm.PreIndex)
		}
		e.b.Op(asm.STP, e.savedAt(offset), e.savedAt(offset+codegen.Word), at)
	}
}

// savedAt returns the register that goes at an offset from the lowest of their places.
func (e *emitter) savedAt(offset int64) asm.Operand {
	rest := e.Saved
	for range (int64(e.SavedSize())-offset)/codegen.Word - 1 {
		rest = rest.Rest()
	}
	if r := asm.Reg(rest.First()); r.IsVector() {
		return asm.D.Of(r)
	}
	return asm.X.Of(asm.Reg(rest.First()))
}

func (e *emitter) GrowStack(size int32) { abi.GrowStack(e.b, size) }

func (e *emitter) Epilogue() {
	size := int64(e.SavedSize())
	abi.ShrinkStack(e.b, e.FrameSize, e.FrameSize+int32(size))
	for offset := size - 2*codegen.Word; offset >= 0; offset -= 2 * codegen.Word {
		at := asm.Mem(asm.SP, offset)
		if offset == 0 {
			at = asm.Mem(asm.SP, size).Updating(asm.PostIndex)
		}
		e.b.Op(asm.LDP, e.savedAt(offset), e.savedAt(offset+codegen.Word), at)
	}
	e.b.Unlink()
}
