package isel

// This file emits jumps: those between blocks, those of switches and those of failed checks.

import (
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/cluster"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// A test is a conditional branch without its label.
type test struct {
	op       asm.Op
	operands [2]asm.Operand
}

func flagsTest(c asm.Cond) test { return test{op: asm.BCond, operands: [2]asm.Operand{c.Operand()}} }

func (t test) negated() test {
	if t.op == asm.BCond {
		return flagsTest(asm.Cond(t.operands[0].Value()).Negated())
	}
	t.op = asm.CBZ + (t.op - asm.CBZ ^ 1)
	return t
}

func (e *emitter) Enter(uint32) {}

// AlignLoop spends at most one instruction to start a loop where a fetch does.
func (e *emitter) AlignLoop(regalloc.Loop) { e.b.Align(4*asm.InstSize, asm.InstSize) }

func (e *emitter) Trap() { e.b.Trap() }

func (e *emitter) Jump(to asm.Label) { e.b.Jump(to) }

func (e *emitter) JumpIf(wanted bool, to asm.Label) {
	t := e.test
	if !wanted {
		t = t.negated()
	}
	if t.operands[1].Kind == asm.Absent {
		e.b.Op(t.op, t.operands[0], asm.ToLabel(to))
	} else {
		e.b.Op(t.op, t.operands[0], t.operands[1], asm.ToLabel(to))
	}
}

// A search is the switch in hand: its value, and that less the lowest of the last cluster tested.
type search struct{ value, index asm.Operand }

func (e *emitter) BeginSwitch(sw codegen.Switch) {
	e.value = asm.ShapeOf(sw.Type).Of(asm.Reg(e.Reg(0)))
}

func (e *emitter) TestAtLeast(n uint64) {
	e.b.CompareNumber(e.value, n)
	e.test = flagsTest(asm.HigherOrSame)
}

func (e *emitter) TestWithin(c cluster.Cluster) {
	switch {
	case c.High == 0:
		e.test = test{op: asm.CBZ, operands: [2]asm.Operand{e.value}}
	case c.Low == c.High:
		e.b.CompareNumber(e.value, c.Low)
		e.test = flagsTest(asm.Equal)
	default:
		e.index = e.b.Distance(e.value, c.Low)
		e.b.CompareNumber(e.index, c.High-c.Low)
		e.test = flagsTest(asm.LowerOrSame)
	}
}

func (e *emitter) TestMask(_ cluster.Cluster, mask uint64) {
	bits := asm.X.Of(asm.IP1)
	e.b.MoveNumber(asm.IP1, mask)
	e.b.Op(asm.LSR, bits, bits, asm.X.Of(e.index.Reg))
	e.b.Op(asm.TST, bits, asm.Imm(1))
	e.test = flagsTest(asm.NotEqual)
}

func (e *emitter) JumpThrough(_ cluster.Cluster, table asm.Label) { e.b.JumpThrough(table, e.index) }

// A faultStub is where a check had its operands.
type faultStub struct{ x, y asm.Operand }

// check takes two registers, or a register and a number.
func (e *emitter) check(fault ir.FaultID, x, y asm.Operand, cond asm.Cond) {
	e.faults = append(e.faults, faultStub{x, y})
	if x.Kind == asm.Immediate {
		x, y, cond = y, x, cond.Swapped()
	}
	switch isWithZero := y == asm.Imm(0); {
	case isWithZero && (cond == asm.NotEqual || cond == asm.Higher):
		e.test = test{op: asm.CBNZ, operands: [2]asm.Operand{x}}
	default:
		e.b.Op(asm.CMP, x, y)
		e.test = flagsTest(cond)
	}
	e.JumpIf(false, e.AddFault(fault))
}

func (e *emitter) FaultStub(n int, site uint64, tail asm.Label) {
	stub := e.faults[n]
	e.b.PassTwo(max(stub.x.Shape, stub.y.Shape), stub.x, stub.y)
	e.b.MoveNumber(asm.R0+3, site)
	e.b.Op(asm.BL, asm.ToLabel(tail))
}

func (e *emitter) FaultTail(file ir.SymID) {
	e.b.LoadAddress(e.syms, asm.R0+2, file, 0)
	e.b.Op(asm.B, asm.ToSym(e.syms.Named(ir.FaultHandler)))
}
