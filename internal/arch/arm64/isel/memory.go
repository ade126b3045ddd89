package isel

// An address is a register plus a number, or plus another register that may be
// extended, and shifted by the size of the access. It is never all three.

import (
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// A place is the first sort of address, before its value becomes an operand. Without a value, it is among the next call's arguments.
type place struct {
	base   ir.Value
	offset int32
}

// maxSharedSum is how many accesses may repeat a sum of two values, and so
// keep both alive, before it is better to keep the sum.
const maxSharedSum = 3

// based returns the place v+offset.
func (s *selector) based(v ir.Value, offset int32) place {
	base := s.PeelOffset(v, &offset)
	return place{base, offset}
}

// accessed returns the memory of a Load or a Store.
func (s *selector) accessed(in *ir.Inst) arg {
	return s.memory(in.Args[0], in.Offset(), s.F.AccessSize(in))
}

// memory returns so many bytes at v+offset, with as much folded into their address as is free.
func (s *selector) memory(v ir.Value, offset int32, size int) arg {
	p := s.based(v, offset)
	if a, ok := s.indexed(p, size); ok {
		return a
	}
	if in := s.F.Inst(p.base); in.Op == ir.SymAddr && !s.HoistsConstants() && !s.F.Module.IsFar(in.Sym()) {
		// Such an access holds its offset in the page in units of its own size.
		sum := int64(in.Offset()) + int64(p.offset)
		if int(s.F.Module.Syms[in.Sym()].Align) >= size && sum%int64(size) == 0 && codegen.FitsOffset(sum) {
			return arg{asm.Mem(0, sum), symAddress, uint32(in.Sym())}
		}
	}
	return s.at(p)
}

func (s *selector) indexed(p place, size int) (a arg, ok bool) {
	sum := s.Foldable(p.base, ir.Add)
	if sum == nil || p.offset != 0 || s.F.Insts[sum.Args[1]].Op == ir.Const {
		return arg{}, false
	}
	x, y := sum.Args[0], sum.Args[1]
	if s.Info[p.base].Uses > maxSharedSum && !s.IsRemade(x) && !s.IsRemade(y) {
		return arg{}, false
	}
	if s.foldsAsAddend(x) && !s.foldsAsAddend(y) {
		x, y = y, x
	}
	index := s.extensionIn(y)
	if index.modifier > asm.ShiftLeft && index.modifier != asm.FromU32 && index.modifier != asm.FromI32 ||
		index.amount != 0 && 1<<index.amount != size {
		return arg{}, false // the sum does that in one instruction
	}
	o := asm.MemIndexed(s.reg(x).Reg, s.reg(index.value).Reg)
	return arg{Operand: o.With(index.modifier, index.amount), lacks: registers}, true
}

// at returns the memory at a place.
func (s *selector) at(p place) arg {
	const maxShared = 1 << 12
	in := s.F.Inst(p.base)
	sum := int64(in.Offset()) + int64(p.offset)
	switch {
	case p.base == ir.None:
		return arg{Operand: asm.Mem(0, int64(p.offset)), lacks: outgoing}
	case in.Op == ir.SlotAddr:
		s.UseSlot(in.Slot())
		return arg{asm.Mem(0, sum), slotAddress, uint32(in.Slot())}
	case in.Op == ir.SymAddr && 0 <= sum && sum < maxShared:
		// All accesses to the symbol can then share one register.
		start := s.ConstantInReg(codegen.Constant{Op: ir.SymAddr, Bits: uint64(in.Sym())}, regalloc.Int)
		return arg{Operand: asm.Mem(s.operand(start, regalloc.Use, asm.X).Reg, sum), lacks: registers}
	}
	return arg{Operand: asm.Mem(s.reg(p.base).Reg, int64(p.offset)), lacks: registers}
}

// stored returns the register to store a value from.
func (s *selector) stored(v ir.Value) arg {
	if n, ok := s.F.ConstBits(v); ok && n == 0 {
		return whole(asm.General(s.F.TypeOf(v).Size()).Of(asm.ZR))
	} else if ok {
		// It takes a general register to make most floats anyway.
		return s.operand(s.ConstantInReg(codegen.Number(n), regalloc.Int), regalloc.Use, asm.General(s.F.TypeOf(v).Size()))
	}
	return s.reg(v)
}

func (s *selector) selectCopy(to, from place, size uint32, isDisjoint bool) {
	if size > codegen.InlineCopyLimit(isDisjoint) {
		s.callRoutine(moveRoutine, s.addressValue(to), s.addressValue(from), size)
		return
	}
	dst, src := s.at(to), s.at(from)
	var pieces [maxPieces]piece
	if n := len(cut(pieces[:0], size, ir.VectorSize)); !isDisjoint && n > numCarriers {
		for range n {
			s.Operand(s.Temporary(regalloc.Float), regalloc.DefEarly)
		}
	}
	s.add(copyBlock, 0, size, dst, src)
}

func (s *selector) selectZero(to place, size uint32) {
	if size > codegen.MaxInlineBlock {
		s.callRoutine(fillRoutine, s.addressValue(to), s.Number(0), size)
		return
	}
	s.add(zeroBlock, 0, size, s.at(to))
}

func (s *selector) addressValue(p place) regalloc.VReg {
	if p.base != ir.None && p.offset == 0 {
		return s.VRegOf(p.base)
	}
	address := s.temporary(asm.X)
	s.add(addressOf, 0, 0, s.write(address), s.at(p))
	return address.vreg
}
