package isel

import (
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// An address is base + index*scale + disp, before its values become operands.
type address struct {
	base, index ir.Value // either may be None
	scale       uint8
	disp        int32
	// outgoing says that the base is that of the next call's arguments.
	outgoing bool
}

// maxSharedSum is how many accesses may repeat a sum of two values, and so
// keep both alive, before it is better to keep the sum.
const maxSharedSum = 3

func (a address) plus(n uint32) address {
	a.disp += int32(n)
	return a
}

// match returns the address v+offset, with as much folded into it as is free.
func (s *selector) match(v ir.Value, offset int32) address {
	a := address{disp: offset}
	a.base = s.PeelOffset(v, &a.disp)
	if in := s.Foldable(a.base, ir.Add); in != nil && s.F.Insts[in.Args[1]].Op != ir.Const &&
		(s.Info[a.base].Uses <= maxSharedSum ||
			s.IsRemade(in.Args[0]) || s.IsRemade(in.Args[1])) {
		s.matchSum(&a, in.Args[0], in.Args[1])
	}
	return a
}

// scaled returns v as an index and a scale. Unlike a sum, a shift costs no more
// registers folded than not, so it is folded even from outside a loop.
func (s *selector) scaled(v ir.Value) (ir.Value, uint8) {
	if in := s.F.Inst(v); in.Op == ir.Shl && !s.Info[v].IsHeld {
		if n, ok := s.SmallInt(in.Args[1]); ok && 0 < n && n <= 3 {
			return in.Args[0], 1 << n
		}
	}
	return v, 1
}

func (s *selector) matchSum(a *address, x, y ir.Value) {
	x, y = s.PeelOffset(x, &a.disp), s.PeelOffset(y, &a.disp)
	if _, scale := s.scaled(x); scale > 1 || s.IsRemade(y) {
		x, y = y, x
	}
	a.base = x
	a.index, a.scale = s.scaled(y)
	if a.scale > 1 && s.Sole(a.index, ir.Add) != nil {
		if in := s.F.Inst(a.index); s.Info[y].Block == s.Block && codegen.FitsOffset(int64(a.disp)) {
			if n, ok := s.SmallInt(in.Args[1]); ok && codegen.FitsOffset(int64(n)*8) {
				a.index, a.disp = in.Args[0], a.disp+n*int32(a.scale)
			}
		}
	}
}

// memory makes the operands of an address that is read or written.
func (s *selector) memory(a address) arg {
	in := s.F.Inst(a.base)
	if in.Op != ir.ThreadAddr || s.F.Module.IsFar(in.Sym()) || !codegen.FitsOffset(int64(a.disp)) {
		return s.flat(a)
	}
	a.base = ir.None
	m := s.flat(a)
	m.kind, m.id = atThread, uint32(in.Sym())
	return m
}

// flat makes the operands of an address without a segment, which LEA would ignore.
func (s *selector) flat(a address) arg {
	m := arg{kind: atBase, scale: a.scale, disp: a.disp}
	in := s.F.Inst(a.base)
	near := (in.Op == ir.SlotAddr || in.Op == ir.SymAddr) && codegen.FitsOffset(int64(a.disp)+int64(in.Offset()))
	switch {
	case a.outgoing:
		m.kind = atOutgoing
	case a.base == ir.None:
		m.kind = atZero
	case !near:
		m.base = s.reg(a.base).base
	case in.Op == ir.SlotAddr:
		s.UseSlot(in.Slot())
		m.kind, m.id, m.disp = atSlot, uint32(in.Slot()), a.disp+in.Offset()
	case a.index == ir.None && !s.F.Module.IsFar(in.Sym()):
		m.kind, m.id, m.disp = atSym, uint32(in.Sym()), a.disp+in.Offset()
	default:
		// All accesses to the symbol can then share one register.
		start := s.ConstantInReg(codegen.Constant{Op: ir.SymAddr, Bits: uint64(in.Sym())}, regalloc.Int)
		m.base, m.disp = s.operand(start, regalloc.Use).base, a.disp+in.Offset()
	}
	if a.index != ir.None {
		m.index = s.reg(a.index).base
	}
	return m
}
