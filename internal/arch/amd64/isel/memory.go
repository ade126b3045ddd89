package isel

import (
	"math/bits"

	"ww/internal/arch/amd64/abi"
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// moveOp returns the operation that loads or stores a whole value.
func moveOp(t ir.Type) asm.Op {
	if t.IsFloat() {
		return asm.MOVSS.ForFloat(asm.SizeOf(t))
	}
	return asm.MOV
}

func sizeOfBytes(n int) asm.Size { return asm.Size(bits.Len(uint(n))) }

func (s *selector) selectLoad(v ir.Value, in *ir.Inst) {
	op := [...]asm.Op{
		ir.Full: moveOp(in.Type), ir.U8: asm.MOVZB, ir.S8: asm.MOVSB, ir.U16: asm.MOVZW, ir.S16: asm.MOVSW,
	}[in.Width()]
	s.add(inst{shape: plain, op: op, size: asm.SizeOf(in.Type), d: s.def(v), x: s.loaded(v)})
}

func (s *selector) selectStore(in *ir.Inst) {
	v, bytes := s.Stored(in), s.F.AccessSize(in)
	to, size := s.match(in.Args[0], in.Offset()), sizeOfBytes(bytes)
	if op, operand := s.update(in, v, bytes); operand != ir.None {
		s.add(inst{shape: plain, op: op, size: size, d: s.memory(to), x: narrowed(s.regOrImm(operand), size)})
	} else {
		s.store(to, size, v)
	}
}

// update returns an operation and its operand, if v applies them to the memory
// that a store then overwrites.
func (s *selector) update(store *ir.Inst, v ir.Value, bytes int) (asm.Op, ir.Value) {
	in := s.F.Inst(v)
	switch in.Op {
	case ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor:
	default:
		return 0, ir.None
	}
	for i, x := range in.Operands() {
		load := s.F.Inst(x)
		if s.Sole(v, in.Op) != nil && s.isLoad(x) && (i == 0 || in.Op != ir.Sub) &&
			load.Args[0] == store.Args[0] && load.Offset() == store.Offset() && load.Width().Size(load.Type) == bytes {
			return machineOps[in.Op], in.Args[1-i]
		}
	}
	return 0, ir.None
}

func narrowed(a arg, size asm.Size) arg {
	if unused := 32 - 8*size.Bytes(); a.kind == immediate && unused > 0 {
		a.disp = a.disp << unused >> unused
	}
	return a
}

func (s *selector) store(to address, size asm.Size, v ir.Value) {
	if in := s.F.Inst(v); in.Op == ir.Const && (size != asm.Q || in.Bits() == uint64(int32(in.Bits()))) {
		s.add(inst{shape: plain, op: asm.MOV, size: size, d: s.memory(to), x: narrowed(imm(int32(in.Bits())), size)})
	} else {
		s.add(inst{shape: plain, op: moveOp(in.Type), size: size, d: s.memory(to), x: s.reg(v)})
	}
}

const wide = 16 // bytes in an SSE register

// A piece is a part of a block that goes through a general register.
type piece struct {
	offset uint32
	size   asm.Size
	vreg   regalloc.VReg
}

// divideBlock returns how many of a block's bytes to move 16 at a time, the last
// move perhaps overlapping, and the pieces that cover the rest. It avoids overlap
// where it can, since a later load is best served by a single store.
func (s *selector) divideBlock(size uint32) (uint32, []piece) {
	s.pieces = s.pieces[:0]
	rest := size % wide
	if size > wide && rest > 8 && rest != 12 {
		return size, nil
	}
	for at := size - rest; at < size; {
		n := uint32(1) << (bits.Len32(size-at) - 1)
		if n < size-at && n < 8 && 2*n <= size {
			n, at = 2*n, size-2*n
		}
		s.pieces = append(s.pieces, piece{offset: at, size: sizeOfBytes(int(n))})
		at += n
	}
	return size - rest, s.pieces
}

func (s *selector) copyBlock(to, from address, size uint32, disjoint bool) {
	if size > codegen.InlineCopyLimit(disjoint) {
		s.callRoutine(false, s.addressValue(to), s.addressValue(from), size)
		return
	}
	wideBytes, pieces := s.divideBlock(size)
	for i := range pieces {
		p := &pieces[i]
		p.vreg = s.Temporary(regalloc.Int)
		op := [...]asm.Op{asm.B: asm.MOVZB, asm.W: asm.MOVZW, asm.L: asm.MOV, asm.Q: asm.MOV}[p.size]
		s.add(inst{
			shape: plain, op: op, size: max(p.size, asm.L),
			d: s.operand(p.vreg, regalloc.Def), x: s.memory(from.plus(p.offset)),
		})
	}
	if wideBytes > 0 {
		in := inst{shape: copyWide, x: s.memory(to), y: s.memory(from), n: wideBytes}
		for held := uint32(wide); held < wideBytes && !disjoint; held += wide {
			s.spare(regalloc.Float)
			in.end++
		}
		s.add(in)
	}
	for _, p := range pieces {
		s.add(inst{shape: plain, op: asm.MOV, size: p.size, d: s.memory(to.plus(p.offset)), x: s.operand(p.vreg, regalloc.Use)})
	}
}

func (s *selector) zeroBlock(to address, size uint32) {
	if size > codegen.MaxInlineBlock {
		s.callRoutine(true, s.addressValue(to), s.Number(0), size)
		return
	}
	wideBytes, pieces := s.divideBlock(size)
	if wideBytes > 0 {
		s.add(inst{shape: zeroWide, x: s.memory(to), n: wideBytes})
	}
	for _, p := range pieces {
		s.add(inst{shape: plain, op: asm.MOV, size: p.size, d: s.memory(to.plus(p.offset)), x: imm(0)})
	}
}

func (s *selector) addressValue(a address) regalloc.VReg {
	if a.index == ir.None && a.disp == 0 && !a.outgoing {
		return s.VRegOf(a.base)
	}
	v := s.Temporary(regalloc.Int)
	s.add(inst{shape: plain, op: asm.LEA, size: asm.Q, d: s.operand(v, regalloc.Def), x: s.flat(a)})
	return v
}

func (s *selector) callRoutine(fill bool, first, second regalloc.VReg, size uint32) {
	for i, v := range [...]regalloc.VReg{first, second, s.Number(uint64(size))} {
		s.pinned(v, regalloc.UseFixed, abi.IntArg(i))
	}
	s.add(inst{shape: callRoutine, more: fill}).Clobbers = callerSaved
}
