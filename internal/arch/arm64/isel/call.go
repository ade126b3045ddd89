package isel

import (
	"ww/internal/arch/arm64/abi"
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// calleeAddress carries no argument, and no epilogue changes it.
const calleeAddress = asm.R0 + 9

func (s *selector) pin(v ir.Value, role regalloc.Role, r asm.Reg) {
	s.Pin(s.VRegOf(v), role, regalloc.Reg(r))
}

func (s *selector) Entry(params []ir.Value) {
	sig, layout := &s.F.Module.Sigs[s.F.Sig], s.layouts.Of(s.F.Module, s.F.Sig)
	for i, v := range params {
		if at := layout.Args[i]; !at.OnStack() && s.IsNeeded(v) {
			s.pin(v, regalloc.DefFixed, at.Reg)
		}
	}
	s.AddLabel()
	for i, v := range params {
		switch from := (arg{Operand: asm.Mem(0, int64(layout.Args[i].Offset)), lacks: incoming}); {
		case !layout.Args[i].OnStack() || !s.IsNeeded(v):
		case sig.Args[i].Passing == ir.ByValue:
			s.add(addressOf, 0, 0, s.def(v), from)
		default:
			s.add(access, asm.LDR, 0, s.def(v), from)
		}
	}
}

func (s *selector) Return(results []ir.Value) {
	for i, r := range s.layouts.Of(s.F.Module, s.F.Sig).Results {
		s.pin(results[i], regalloc.UseFixed, r)
	}
	s.add(ret, 0, 0)
}

func (s *selector) TailCall(in *ir.Inst) bool {
	layout := s.layouts.Of(s.F.Module, in.Sig())
	if layout.StackSize > 0 {
		return false
	}
	s.pinArguments(in, layout)
	s.addCall(tailCall, in).Clobbers = callerSaved
	return true
}

func (s *selector) selectCall(in *ir.Inst, following []ir.Value) {
	args := s.F.CallArgs(in)
	if op, size := s.F.Module.AtomicOf(in); op != ir.NotAtomic {
		s.selectAtomic(op, size, args, following)
		return
	}
	sig, layout := &s.F.Module.Sigs[in.Sig()], s.layouts.Of(s.F.Module, in.Sig())
	s.Outgoing = max(s.Outgoing, layout.StackSize)
	for i, v := range args {
		if to := (place{offset: layout.Args[i].Offset}); sig.Args[i].Passing == ir.ByValue {
			s.selectCopy(to, s.based(v, 0), sig.Args[i].Size, true)
		} else if layout.Args[i].OnStack() {
			s.add(access, asm.STR, 0, s.stored(v), s.at(to))
		}
	}
	s.pinArguments(in, layout)
	for i, v := range s.NeededResults(following) {
		s.pin(v, regalloc.DefFixed, layout.Results[i])
	}
	s.addCall(call, in).Clobbers = s.ClobbersOf(in) | s.halvesLost()
}

func (s *selector) pinArguments(in *ir.Inst, layout *abi.Layout) {
	for i, v := range s.F.CallArgs(in) {
		if at := layout.Args[i]; !at.OnStack() {
			s.pin(v, regalloc.UseFixed, at.Reg)
		}
	}
	if in.Op == ir.CallIndirect {
		s.pin(in.Args[0], regalloc.UseFixed, calleeAddress)
	}
}

func (s *selector) addCall(how shape, in *ir.Inst) *codegen.Step {
	if in.Op == ir.CallIndirect {
		return s.add(how, 0, 0, whole(asm.X.Of(calleeAddress)))
	}
	return s.add(how, 0, uint32(in.Sym()))
}

// halvesLost returns the preserved registers that a call destroys all the same, since they may hold vectors here.
func (s *selector) halvesLost() regalloc.RegSet {
	if s.SpillSize > codegen.Word {
		return abi.SavedHalves
	}
	return 0
}

func (s *selector) callRoutine(routine shape, first, second regalloc.VReg, size uint32) {
	for i, v := range [...]regalloc.VReg{first, second, s.Number(uint64(size))} {
		s.Pin(v, regalloc.UseFixed, regalloc.Reg(asm.R0)+regalloc.Reg(i))
	}
	s.add(routine, 0, 0).Clobbers = callerSaved | s.halvesLost()
}
