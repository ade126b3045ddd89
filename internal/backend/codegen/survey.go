package codegen

// This file finds what selection needs to know about each value, and answers questions from that.

import (
	"slices"

	"ww/internal/backend/frame"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
	"ww/internal/reuse"
)

// ValueInfo is what is known of one value.
type ValueInfo struct {
	vreg  regalloc.VReg // 0 until it is needed
	alias ir.Value      // the value whose register it shares, if any
	// Twin is a later division or product that takes its other result.
	Twin  ir.Value
	Block ir.BlockID
	// Epoch is the same for two instructions that have no write between them.
	Epoch uint32
	Uses  uint32
	// IsHeld says that some use needs it in a register, whatever addresses do.
	IsHeld bool
	// IsMade says that a later instruction has made it, along with itself.
	IsMade bool
	// IsLooped says that it is a loop's parameter, or is computed from one in that loop.
	IsLooped bool
}

func (s *Selector) survey() {
	f := s.F
	s.Info = reuse.Zeroed(s.Info, len(f.Insts))
	s.Epoch = 0
	for _, b := range s.Layout.Order {
		block, loop := f.Block(b), s.Layout.Loops.Of(b)
		s.Epoch++
		for _, v := range block.Params {
			s.Info[v].Block, s.Info[v].IsLooped = b, s.Layout.Loops.IsHeader(b)
		}
		for _, v := range block.Insts {
			s.surveyInst(v, b, loop)
		}
		s.hold(block.Control)
		s.hold(block.Results...)
		for _, e := range block.Succs {
			s.hold(e.Args...)
		}
	}
}

func (s *Selector) surveyInst(v ir.Value, b ir.BlockID, loop ir.LoopID) {
	in, info := s.F.Inst(v), &s.Info[v]
	info.Block, info.Epoch = b, s.Epoch
	for i, x := range in.Operands() {
		operand := &s.Info[x]
		operand.Uses++
		operand.IsHeld = operand.IsHeld || !mayFoldAddress(in.Op, i)
		if operand.IsLooped && in.Op != ir.Load && s.Layout.Loops.Of(operand.Block) == loop {
			info.IsLooped = true
		}
	}
	switch {
	case in.Op == ir.Trunc, in.Op == ir.ZExt32 && s.IsZeroExtended(in.Args[0]):
		info.alias = s.Resolve(in.Args[0])
	case in.Op == ir.Call, in.Op == ir.CallIndirect:
		s.hold(s.F.CallArgs(in)...)
	case in.Type.IsVector():
		s.SpillSize = max(s.SpillSize, int32(in.Type.Size()))
	}
	if in.Op.Is(ir.Writes) {
		s.Epoch++
	}
}

func mayFoldAddress(op ir.Op, operand int) bool {
	return op == ir.Add || op == ir.Load || op == ir.Prefetch || op == ir.Copy || op == ir.Zero || op == ir.Store && operand == 0
}

func (s *Selector) hold(values ...ir.Value) {
	for _, v := range values {
		s.Info[v].Uses++
		s.Info[v].IsHeld = true
	}
}

// maxParamsVisited bounds the search in IsZeroExtended.
const maxParamsVisited = 12

// IsZeroExtended reports whether the upper half of an I32's register is sure to
// be zero, as it is after any 32-bit operation.
func (s *Selector) IsZeroExtended(v ir.Value) bool {
	s.visited = s.visited[:0]
	return s.isZeroExtendedUnlessVisited(v)
}

func (s *Selector) isZeroExtendedUnlessVisited(v ir.Value) bool {
	in := s.F.Inst(v)
	if in.Op != ir.Param {
		return in.Op != ir.Trunc && in.Op != ir.Result
	}
	if slices.Contains(s.visited, v) {
		return true
	}
	b := in.Block()
	preds, params := s.Layout.CFG.Preds(b), s.F.Blocks[b].Params
	if b == ir.Entry || max(len(s.visited), len(preds), len(params)/4) >= maxParamsVisited {
		return false
	}
	s.visited = append(s.visited, v)
	i := slices.Index(params, v)
	for _, p := range preds {
		if !s.isZeroExtendedUnlessVisited(s.F.Blocks[p.From].Succs[p.Index].Args[i]) {
			return false
		}
	}
	return true
}

// Resolve returns the value whose register v shares, which is most often v.
func (s *Selector) Resolve(v ir.Value) ir.Value {
	if alias := s.Info[v].alias; alias != ir.None {
		return alias
	}
	return v
}

// IsNeeded reports whether an instruction has taken a value as an operand.
func (s *Selector) IsNeeded(v ir.Value) bool { return s.Info[v].vreg != 0 }

// IsRemade reports whether v is a constant, or the address of a slot or a symbol.
func (s *Selector) IsRemade(v ir.Value) bool { return frame.IsRemade(s.F.Insts[v].Op) }

// IsInThisLoop reports whether v is computed in just the loops that the walk is in.
func (s *Selector) IsInThisLoop(v ir.Value) bool {
	return s.Layout.Loops.Of(s.Info[v].Block) == s.Layout.Loops.Of(s.Block)
}

// Sole returns the instruction v if it has the operation op, is in this block
// and has one use, so that folding it loses nothing. Otherwise it returns nil.
func (s *Selector) Sole(v ir.Value, op ir.Op) *ir.Inst {
	if in, info := s.F.Inst(v), &s.Info[v]; in.Op == op && info.Uses == 1 && info.Block == s.Block {
		return in
	}
	return nil
}

// Foldable returns the instruction v if it has the operation op, and an address
// should repeat it: it is not computed anyway, nor ahead of this loop.
func (s *Selector) Foldable(v ir.Value, op ir.Op) *ir.Inst {
	in, info := s.F.Inst(v), &s.Info[v]
	if in.Op != op || info.IsHeld || info.Block != s.Block && !s.IsInThisLoop(v) {
		return nil
	}
	return in
}

// SmallInt returns an integer constant, if it fits in 32 signed bits.
func (s *Selector) SmallInt(v ir.Value) (int32, bool) {
	in := s.F.Inst(v)
	if in.Op != ir.Const || in.Type.IsFloat() {
		return 0, false
	}
	n := in.Int()
	return int32(n), n == int64(int32(n))
}

// IsInt reports whether v is the integer constant n.
func (s *Selector) IsInt(v ir.Value, n int32) bool {
	got, ok := s.SmallInt(v)
	return ok && got == n
}

// Repeats reports whether a comparison is better made again here than kept as
// a bool. It is not if that keeps two values alive for long in place of one.
func (s *Selector) Repeats(cmp ir.Value) bool {
	in, info := s.F.Inst(cmp), &s.Info[cmp]
	_, small := s.SmallInt(in.Args[1])
	return small || info.Block == s.Block || s.IsInThisLoop(cmp) && (info.Uses == 1 || !s.F.TypeOf(in.Args[0]).IsFloat())
}

// ShiftCount strips from the count of a shift of so many bits what does not change it, modulo those.
func (s *Selector) ShiftCount(v ir.Value, bits int) ir.Value {
	read := int32(bits - 1)
	for {
		switch in := s.F.Inst(v); in.Op {
		case ir.And:
			if n, ok := s.SmallInt(in.Args[1]); !ok || n&read != read || s.Info[v].Uses > 1 {
				return v
			}
			v = in.Args[0]
		case ir.ZExt32, ir.SExt32, ir.Trunc:
			v = in.Args[0]
		default:
			return v
		}
	}
}

// Stored returns the value of a Store, without any extension that the store drops again.
func (s *Selector) Stored(store *ir.Inst) ir.Value {
	v, bytes := store.Args[1], s.F.AccessSize(store)
	for {
		op := s.F.Insts[v].Op
		keepsByte := bytes == 1 && (op == ir.ZExt8 || op == ir.SExt8)
		keepsHalf := bytes <= 2 && (op == ir.ZExt16 || op == ir.SExt16)
		if s.Info[v].Uses > 1 || !keepsByte && !keepsHalf {
			return v
		}
		v = s.F.Insts[v].Args[0]
	}
}

// Choices returns the needed Selects that end some instructions, and have the condition of the last.
func (s *Selector) Choices(insts []ir.Value) []ir.Value {
	first := len(insts) - 1
	condition := s.F.Insts[insts[first]].Args[0]
	for ; first > 0; first-- {
		v := insts[first-1]
		if in := s.F.Inst(v); in.Op != ir.Select || in.Args[0] != condition || !s.IsNeeded(v) {
			break
		}
	}
	return insts[first:]
}

// IsAboutVectors reports whether an instruction makes a vector or takes one.
func (s *Selector) IsAboutVectors(in *ir.Inst) bool {
	return in.Type.IsVector() || in.Op >= ir.Splat || in.Op == ir.Store && s.F.TypeOf(in.Args[1]).IsVector()
}

// MaxOffset bounds the offsets in addresses, which leaves room in 32 bits for that of a slot or a symbol.
const MaxOffset = 1 << 28

// FitsOffset reports whether a number may be folded into an address.
func FitsOffset(n int64) bool { return -MaxOffset < n && n < MaxOffset }

// PeelOffset moves a constant that is added in v to an offset, and returns the rest of v.
func (s *Selector) PeelOffset(v ir.Value, offset *int32) ir.Value {
	if in := s.Foldable(v, ir.Add); in != nil {
		if n, ok := s.SmallInt(in.Args[1]); ok && FitsOffset(int64(*offset)+int64(n)) {
			*offset += n
			return in.Args[0]
		}
	}
	return v
}
