package codegen

// Calls follow the convention, with one liberty. A caller may keep values in
// the registers that its callee is known to leave alone. That is known of the
// module's functions that are already made, unless they are weak, since the
// linker may then choose another copy.

import (
	"slices"

	"ww/internal/backend/regalloc"
	"ww/internal/ir"
	"ww/internal/reuse"
)

// The slices of callees are by symbol.
type callees struct {
	isEmitted []bool
	spared    []regalloc.RegSet
}

// noteSpared records which registers the function in hand leaves alone.
func (s *Selector) noteSpared() {
	sym := &s.F.Module.Syms[s.F.Sym]
	*reuse.Cell(&s.isEmitted, s.F.Sym) = true
	if sym.Linkage != ir.Local && sym.Linkage != ir.Global {
		return
	}
	spared := s.machine.CallerSaved() &^ s.Allocation.Written &^ s.machine.Probing
	if sym.Newer != 0 {
		spared &= *reuse.Cell(&s.spared, sym.Newer)
	}
	*reuse.Cell(&s.spared, s.F.Sym) = spared
}

// VersionOf returns the best version of a function that is sure to run where this one does.
func (s *Selector) VersionOf(sym ir.SymID) ir.SymID {
	if callee := &s.F.Module.Syms[sym]; callee.Newer != 0 && callee.NewerLevel <= s.F.Level {
		return callee.Newer
	}
	return sym
}

// ClobbersOf returns the registers that a call may change.
func (s *Selector) ClobbersOf(call *ir.Inst) regalloc.RegSet {
	if call.Op == ir.CallIndirect {
		return s.machine.CallerSaved()
	}
	return s.machine.CallerSaved() &^ *reuse.Cell(&s.spared, s.VersionOf(call.Sym()))
}

// NeededResults yields each needed Result that starts some instructions, after its index.
func (s *Selector) NeededResults(following []ir.Value) func(yield func(int, ir.Value) bool) {
	return func(yield func(int, ir.Value) bool) {
		for _, v := range following {
			if in := s.F.Inst(v); in.Op != ir.Result || s.IsNeeded(v) && !yield(in.Index(), v) {
				return
			}
		}
	}
}

// selectTailCall makes a jump of a call whose results a block returns, and says how many
// instructions that takes in. Backtraces lose the caller, so it is done only where calls
// could pile up: through a pointer, or to a function that leads back to this one.
func (s *Selector) selectTailCall(b *ir.Block) int {
	m, at := s.F.Module, len(b.Insts)-len(b.Results)-1
	if b.Exit != ir.Return || at < 0 || len(s.F.Slots) > 0 || m.KeepsFrames {
		return 0
	}
	call := s.F.Inst(b.Insts[at])
	// A callee is emitted first, unless it is in a cycle.
	isCycle := call.Op == ir.Call && m.Syms[call.Sym()].Linkage.Defined() && !*reuse.Cell(&s.isEmitted, call.Sym())
	if !isCycle && call.Op != ir.CallIndirect || !slices.Equal(b.Insts[at+1:], b.Results) {
		return 0
	}
	sig := &m.Sigs[call.Sig()]
	isOtherResult := func(v ir.Value) bool { return s.F.Insts[v].Op != ir.Result }
	if sig.Variadic || !slices.Equal(sig.Results, m.Sigs[s.F.Sig].Results) || slices.ContainsFunc(b.Results, isOtherResult) {
		return 0
	}
	s.pos = s.F.Pos[b.Insts[at]]
	if !s.tiler.TailCall(call) {
		s.pos = b.Pos
		return 0
	}
	s.Epoch--
	return len(b.Results) + 1
}

// Larger blocks are left to the runtime. A copy that may overlap holds all of its source in registers.
const (
	MaxInlineBlock   = 16 * ir.VectorSize
	maxInlineOverlap = 8 * ir.VectorSize
)

// InlineCopyLimit returns the size of the largest Copy that is no call.
func InlineCopyLimit(isDisjoint bool) uint32 {
	if isDisjoint {
		return MaxInlineBlock
	}
	return maxInlineOverlap
}

// isCall reports whether the code for an instruction has a call that returns.
func isCall(m *ir.Module, in *ir.Inst) bool {
	switch in.Op {
	case ir.Call, ir.CallIndirect:
		op, _ := m.AtomicOf(in)
		return op == ir.NotAtomic
	case ir.Copy:
		return in.Size() > InlineCopyLimit(in.Aux == ir.Disjoint)
	case ir.Zero:
		return in.Size() > MaxInlineBlock
	}
	return false
}
