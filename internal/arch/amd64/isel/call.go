package isel

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

func (s *selector) TailCall(call *ir.Inst) bool {
	layout := s.layouts.Of(s.F.Module, call.Sig())
	if layout.StackSize > 0 {
		return false
	}
	in := s.callee(call, tailCall, tailCall)
	for i, v := range s.F.CallArgs(call) {
		s.fixed(v, layout.Args[i].Reg)
	}
	s.add(in).Clobbers = callerSaved
	return true
}

// callee starts the instruction for a call, with the shape for a symbol or that for an address.
func (s *selector) callee(call *ir.Inst, direct, indirect shape) inst {
	if call.Op == ir.CallIndirect {
		return inst{shape: indirect, d: s.fixed(call.Args[0], asm.R11)}
	}
	return inst{shape: direct, n: uint32(s.VersionOf(call.Sym()))}
}

func (s *selector) Entry(params []ir.Value) {
	sig, layout := &s.F.Module.Sigs[s.F.Sig], s.layouts.Of(s.F.Module, s.F.Sig)
	for i, v := range params {
		if at := layout.Args[i]; !at.OnStack() && s.IsNeeded(v) {
			s.pinned(s.VRegOf(v), regalloc.DefFixed, at.Reg)
		}
	}
	s.AddLabel()
	for i, v := range params {
		if at := layout.Args[i]; at.OnStack() && s.IsNeeded(v) {
			op := moveOp(s.F.TypeOf(v))
			if sig.Args[i].Passing == ir.ByValue {
				op = asm.LEA
			}
			s.add(inst{shape: plain, op: op, size: s.sizeOf(v), d: s.def(v), x: arg{kind: atIncoming, disp: at.Offset}})
		}
	}
}

func (s *selector) Return(results []ir.Value) {
	for i, reg := range s.layouts.Of(s.F.Module, s.F.Sig).Results {
		s.fixed(results[i], reg)
	}
	s.add(inst{shape: ret})
}

func (s *selector) selectCall(call *ir.Inst, following []ir.Value) {
	if op, size := s.F.Module.AtomicOf(call); op != ir.NotAtomic {
		s.selectAtomic(op, size, s.F.CallArgs(call), following)
		return
	}
	sig, layout := &s.F.Module.Sigs[call.Sig()], s.layouts.Of(s.F.Module, call.Sig())
	args := s.F.CallArgs(call)
	s.Outgoing = max(s.Outgoing, layout.StackSize)
	for i, v := range args {
		to := address{outgoing: true, disp: layout.Args[i].Offset}
		if sig.Args[i].Passing == ir.ByValue {
			s.copyBlock(to, s.match(v, 0), sig.Args[i].Size, true)
		} else if layout.Args[i].OnStack() {
			s.store(to, s.sizeOf(v), v)
		}
	}
	in := s.callee(call, callSym, callIndirect)
	for i, v := range args {
		if at := layout.Args[i]; !at.OnStack() {
			s.fixed(v, at.Reg)
		}
	}
	if sig.Variadic {
		s.pinned(s.Number(uint64(layout.Floats)), regalloc.UseFixed, asm.RAX)
	}
	for i, v := range s.NeededResults(following) {
		s.pinned(s.VRegOf(v), regalloc.DefFixed, layout.Results[i])
	}
	s.add(in).Clobbers = s.ClobbersOf(call)
}
