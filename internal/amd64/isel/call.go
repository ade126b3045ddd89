package isel

import (
	"ww/internal/amd64/asm"
	"ww/internal/ir"
	"ww/internal/regalloc"
)

// This file follows the calling convention.

// selectEntry makes the entry's label, and fetches the arguments that are in memory.
func (s *selector) selectEntry(params []ir.Value) {
	sig, layout := &s.f.Module.Sigs[s.f.Sig], s.layouts.Of(s.f.Module, s.f.Sig)
	for i, v := range params {
		if at := layout.Args[i]; !at.OnStack() && s.values[v].vreg != 0 {
			s.pinned(s.vregOf(v), regalloc.DefFixed, at.Reg)
		}
	}
	s.add(inst{shape: label})
	for i, v := range params {
		if at := layout.Args[i]; at.OnStack() && s.values[v].vreg != 0 {
			op := moveOp(s.f.TypeOf(v))
			if sig.Args[i].Passing == ir.ByValue {
				op = asm.LEA
			}
			s.add(inst{shape: plain, op: op, size: s.sizeOf(v), d: s.def(v), x: arg{kind: atIncoming, disp: at.Offset}})
		}
	}
}

func (s *selector) selectReturn(results []ir.Value) {
	for i, reg := range s.layouts.Of(s.f.Module, s.f.Sig).Results {
		s.fixed(results[i], reg)
	}
	s.add(inst{shape: ret})
}

func (s *selector) selectCall(call *ir.Inst, following []ir.Value) {
	sig, layout := &s.f.Module.Sigs[call.Sig()], s.layouts.Of(s.f.Module, call.Sig())
	args := s.f.CallArgs(call)
	s.outgoing = max(s.outgoing, layout.StackSize)
	for i, v := range args {
		to := address{outgoing: true, disp: layout.Args[i].Offset}
		if sig.Args[i].Passing == ir.ByValue {
			s.copyBlock(to, s.match(v, 0), sig.Args[i].Size, true)
		} else if layout.Args[i].OnStack() {
			s.store(to, s.sizeOf(v), v)
		}
	}
	in := inst{Inst: regalloc.Inst{Clobbers: callerSaved}, shape: callSym, n: uint32(call.Sym())}
	if call.Op == ir.CallIndirect {
		in.shape, in.d = callIndirect, s.fixed(call.Args[0], asm.R11)
	}
	for i, v := range args {
		if at := layout.Args[i]; !at.OnStack() {
			s.fixed(v, at.Reg)
		}
	}
	if sig.Variadic {
		s.pinned(s.number(uint64(layout.Floats)), regalloc.UseFixed, asm.RAX)
	}
	for _, v := range following {
		result := s.f.Inst(v)
		if result.Op != ir.Result {
			break
		}
		if s.values[v].vreg != 0 {
			s.pinned(s.vregOf(v), regalloc.DefFixed, layout.Results[result.Index()])
		}
	}
	s.add(in)
}
