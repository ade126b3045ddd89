package isel

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

var atomicOps = [...]asm.Op{
	ir.AtomicLoad: asm.MOV, ir.AtomicSwap: asm.XCHG, ir.AtomicAdd: asm.XADD, ir.AtomicCompareSwap: asm.CMPXCHG,
	ir.AtomicAnd: asm.AND, ir.AtomicOr: asm.OR, ir.AtomicXor: asm.XOR,
}

var atomicSizes = [...]asm.Size{1: asm.B, 2: asm.W, 4: asm.L, 8: asm.Q}

// selectAtomic makes one instruction of a call. A value that goes in and comes out does so in RAX.
func (s *selector) selectAtomic(op ir.Atomic, size int, args, following []ir.Value) {
	in := inst{shape: locked, op: atomicOps[op], size: atomicSizes[size], d: s.memory(s.match(args[0], 0))}
	switch op {
	case ir.AtomicLoad:
		in.shape = loadFirst
	case ir.AtomicSwap, ir.AtomicAdd:
		in.x = s.fixed(args[1], asm.RAX)
	case ir.AtomicCompareSwap:
		s.fixed(args[1], asm.RAX)
		in.x = s.reg(args[2])
	default:
		in.x = s.reg(args[1])
		s.add(in)
		return
	}
	for _, v := range s.NeededResults(following) {
		s.pinned(s.VRegOf(v), regalloc.DefFixed, asm.RAX)
	}
	s.add(in).Clobbers = 1 << asm.RAX
}

func (e *emitter) locked(op asm.Op, size asm.Size, d, x asm.Operand) {
	in := asm.Inst{Op: op, Size: size, Dst: d, Src: x}
	if op != asm.XCHG { // which needs no telling
		in.Prefix = asm.Lock
	}
	e.b.Emit(in)
}
