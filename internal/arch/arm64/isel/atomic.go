package isel

// Atomic operations follow Arm's mapping of C's sequentially consistent ones, for a
// processor that may lack LSE. A load is LDAR, and every other operation is a loop:
//
//	again:  ldaxr  old, [address]
//	        add    new, old, operand       or leave, if old is not what was expected
//	        stlxr  failed, new, [address]
//	        cbnz   failed, again
//
// The loop is one instruction to the allocator, since a spill inside it could make it fail for ever.

import (
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

func (s *selector) selectAtomic(op ir.Atomic, size int, operands, following []ir.Value) {
	shape, old := asm.General(size), s.Temporary(regalloc.Int)
	for _, v := range s.NeededResults(following) {
		old = s.VRegOf(v)
	}
	args := make([]arg, 0, 4)
	args = append(args, s.operand(old, regalloc.DefEarly, shape), s.reg(operands[0]))
	args[1].Operand = asm.Mem(args[1].Reg, 0)
	for _, v := range operands[1:] {
		args = append(args, s.reg(v).as(shape))
	}
	if op == ir.AtomicLoad {
		s.op(asm.LDAR.ForBytes(size), args...)
	} else {
		s.add(atomic, asm.LDAXR.ForBytes(size), uint32(op), args...)
	}
}

var atomicOps = [...]asm.Op{ir.AtomicAdd: asm.ADD, ir.AtomicAnd: asm.AND, ir.AtomicOr: asm.ORR, ir.AtomicXor: asm.EOR}

func (e *emitter) atomic(op ir.Atomic, load asm.Op, old, at asm.Operand, operands []asm.Operand) {
	again, done, failed := e.b.NewLabel(), e.b.NewLabel(), asm.W.Of(asm.IP1)
	narrowing := load - asm.LDAXR
	e.b.Bind(again)
	e.b.Op(load, old, at)
	stored := operands[len(operands)-1]
	switch op {
	case ir.AtomicSwap:
	case ir.AtomicCompareSwap:
		e.b.Op(asm.CMP, old, operands[0].With([...]asm.Modifier{asm.Unmodified, asm.FromU8, asm.FromU16}[narrowing], 0))
		e.b.JumpIf(asm.NotEqual, done)
	default:
		stored = old.Shape.Of(asm.IP0)
		e.b.Op(atomicOps[op], stored, old, operands[0])
	}
	e.b.Op(asm.STLXR+narrowing, failed, stored, at)
	e.b.Op(asm.CBNZ, failed, asm.ToLabel(again))
	e.b.Bind(done)
}
