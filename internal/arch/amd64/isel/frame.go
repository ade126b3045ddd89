package isel

import (
	"ww/internal/arch/amd64/abi"
	"ww/internal/arch/amd64/asm"
)

func (e *emitter) Link() { e.b.Link() }

func (e *emitter) SaveRegisters() {
	for r := range asm.RegSet(e.Saved).All {
		e.b.Op1(asm.PUSH, asm.Unsized, asm.R(r))
	}
}

func (e *emitter) GrowStack(size int32) { abi.GrowStack(e.b, size) }

func (e *emitter) Epilogue() {
	if e.FrameSize > 0 {
		e.b.Op2(asm.ADD, asm.Q, asm.R(asm.RSP), asm.Imm(int64(e.FrameSize)))
	}
	for r := asm.R15; r >= asm.RBX; r-- {
		if asm.RegSet(e.Saved).Has(r) {
			e.b.Op1(asm.POP, asm.Unsized, asm.R(r))
		}
	}
	e.b.Op1(asm.POP, asm.Unsized, asm.R(asm.RBP))
}
