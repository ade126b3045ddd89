package opt

import "ww/internal/ir"

// This file is simplify's rule for a number that is put together from
// neighbouring bytes in memory, in either order: it becomes one load. Every byte
// has already been read, so the wider load cannot fault, and the list of known
// contents shows that none has changed since.

// An assembly says where in memory each byte of a value comes from.
type assembly struct {
	addr    ir.Value
	offsets [8]int32
	filled  uint8 // a bit for each byte
	steps   int
}

func (s *simplifier) combineLoads(in *ir.Inst) ir.Value {
	var a assembly
	width := in.Type.Size()
	if !s.assemble(&a, in.Args[1], 0, width) || !s.assemble(&a, in.Args[0], 0, width) {
		return ir.None
	}
	t := ir.I64
	if a.filled == 1<<4-1 {
		t = ir.I32
	} else if a.filled != 1<<8-1 {
		return ir.None
	}
	offsets := a.offsets[:t.Size()]
	step := offsets[1] - offsets[0]
	for i, offset := range offsets {
		if offset != offsets[0]+int32(i)*step || step != 1 && step != -1 {
			return ir.None
		}
	}
	whole := s.fold.Make(ir.Inst{Op: ir.Load, Type: t, Args: [3]ir.Value{a.addr, ir.None, ir.Value(min(offsets[0], offsets[len(offsets)-1]))}})
	if step < 0 {
		whole = s.fold.Unary(ir.ByteSwap, t, whole)
	}
	return s.fold.Resize(whole, in.Type)
}

// assemble adds the bytes of v, moved up to the byte at, and reports whether all
// come from memory and stay below the byte end.
func (s *simplifier) assemble(a *assembly, v ir.Value, at, end int) bool {
	const maxSteps = 40
	if a.steps++; a.steps > maxSteps {
		return false
	}
	switch in := s.f.Inst(v); in.Op {
	case ir.Or:
		return s.assemble(a, in.Args[1], at, end) && s.assemble(a, in.Args[0], at, end)
	case ir.Shl:
		count, ok := s.f.ConstBits(in.Args[1])
		return ok && count%8 == 0 && count < in.Type.Bits() && s.assemble(a, in.Args[0], at+int(count/8), end)
	case ir.ZExt32:
		return s.assemble(a, in.Args[0], at, min(end, at+4))
	case ir.ByteSwap:
		load := s.f.Inst(in.Args[0])
		return load.Op == ir.Load && load.Width() == ir.Full && s.assembleLoad(a, in.Args[0], at+in.Type.Size()-1, -1, end)
	case ir.Load:
		return in.Width() != ir.S8 && in.Width() != ir.S16 && s.assembleLoad(a, v, at, 1, end)
	}
	return false
}

// assembleLoad adds a load whose first byte goes to at, and each next one step further.
func (s *simplifier) assembleLoad(a *assembly, v ir.Value, at, step, end int) bool {
	load := s.f.Inst(v)
	p := place{addr: load.Args[0], offset: load.Offset(), size: uint32(load.Width().Size(load.Type))}
	if c := s.lookUp(&p); c == nil || !c.loaded || c.value != v || a.filled != 0 && a.addr != p.addr {
		return false
	}
	a.addr = p.addr
	for i := range int32(p.size) {
		if at >= end || a.filled>>at&1 != 0 {
			return false
		}
		a.offsets[at], a.filled = p.offset+i, a.filled|1<<at
		at += step
	}
	return true
}
