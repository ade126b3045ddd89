package isel

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/ir"
)

// This file emits what seldom runs, after the function's blocks.

// A faultStub is where a check had its operands.
type faultStub struct {
	x, y asm.Operand
	size asm.Size
}

// A divisionStub divides by -1, for which IDIV may trap.
type divisionStub struct {
	label, done asm.Label
	size        asm.Size
}

func (e *emitter) check(in *inst, x, y asm.Operand) {
	e.compare(in.op, in.size, x, y)
	if in.swapped {
		x, y = y, x
	}
	e.b.JumpIf(in.cond.Negated(), e.AddFault(ir.FaultID(in.n)))
	e.faults = append(e.faults, faultStub{x, y, in.size})
}

// divertMinusOne leaves for a stub if a divisor is -1, and returns the label that it comes back to.
func (e *emitter) divertMinusOne(size asm.Size, by asm.Operand) asm.Label {
	stub := divisionStub{e.b.NewLabel(), e.b.NewLabel(), size}
	e.b.Op2(asm.CMP, size, by, asm.Imm(-1))
	e.b.JumpIf(asm.Equal, stub.label)
	e.divisions = append(e.divisions, stub)
	return stub.done
}

func (e *emitter) emitStubs() {
	b := e.b
	for _, stub := range e.divisions {
		b.Bind(stub.label)
		b.Op1(asm.NEG, stub.size, asm.R(asm.RAX))
		b.Op2(asm.XOR, asm.L, asm.R(asm.RDX), asm.R(asm.RDX))
		b.Jump(stub.done)
	}
	e.EmitFaults()
	e.faults, e.divisions = e.faults[:0], e.divisions[:0]
}

func (e *emitter) FaultTail(file ir.SymID) {
	e.b.LoadAddress(e.syms, asm.RDX, file, 0)
	e.b.Op1(asm.JMP, asm.Unsized, asm.ToSym(e.syms.Named(ir.FaultHandler)))
}

func (e *emitter) FaultStub(n int, site uint64, tail asm.Label) {
	stub := &e.faults[n]
	// A 32-bit move to the same register still clears the upper half.
	pass := func(to asm.Reg, from asm.Operand) {
		if stub.size == asm.L || from != asm.R(to) {
			e.b.Op2(asm.MOV, stub.size, asm.R(to), from)
		}
	}
	switch {
	case !mentions(stub.y, asm.RDI):
		pass(asm.RDI, stub.x)
		pass(asm.RSI, stub.y)
	case !mentions(stub.x, asm.RSI):
		pass(asm.RSI, stub.y)
		pass(asm.RDI, stub.x)
	default:
		spare := asm.RAX
		if mentions(stub.x, spare) {
			spare = asm.RCX
		}
		pass(spare, stub.y)
		pass(asm.RDI, stub.x)
		pass(asm.RSI, asm.R(spare))
	}
	e.loadConstant(asm.RCX, codegen.Number(site))
	e.b.Op1(asm.CALL, asm.Unsized, asm.ToLabel(tail))
}
