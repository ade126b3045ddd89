package isel

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// This file makes the operands of the instruction in hand. Its result, if it
// has one, must be made first.

func (s *selector) operand(v regalloc.VReg, role regalloc.Role) arg {
	return arg{kind: inOperand, base: s.Operand(v, role)}
}

func (s *selector) pinned(v regalloc.VReg, role regalloc.Role, reg asm.Reg) arg {
	return arg{kind: inOperand, base: s.Pin(v, role, regalloc.Reg(reg))}
}

func (s *selector) def(v ir.Value) arg      { return s.operand(s.VRegOf(v), regalloc.Def) }
func (s *selector) defEarly(v ir.Value) arg { return s.operand(s.VRegOf(v), regalloc.DefEarly) }
func (s *selector) tied(v ir.Value) arg     { return s.operand(s.VRegOf(v), regalloc.UseTied) }

func (s *selector) fixed(v ir.Value, reg asm.Reg) arg {
	return s.pinned(s.VRegOf(v), regalloc.UseFixed, reg)
}

// spare returns a register that the instruction may use as it likes.
func (s *selector) spare(class regalloc.Class) arg {
	return s.operand(s.Temporary(class), regalloc.DefEarly)
}

// reg returns a value in a register.
func (s *selector) reg(v ir.Value) arg { return s.operand(s.InReg(v), regalloc.Use) }

// regOrSlot returns a value in a register, or wherever in memory it has been put.
func (s *selector) regOrSlot(v ir.Value) arg {
	switch resolved := s.Resolve(v); {
	case !s.IsRemade(resolved):
	case codegen.ClassOf(s.F.TypeOf(resolved)) == regalloc.Int:
		return s.reg(v)
	case s.HoistsConstants():
		return s.operand(s.InReg(v), regalloc.UseAny)
	}
	return s.operand(s.VRegOf(v), regalloc.UseAny)
}

// regOrMem is like regOrSlot, and may also fold a load.
func (s *selector) regOrMem(v ir.Value) arg {
	if s.isFullLoad(v) {
		return s.loaded(v)
	}
	return s.regOrSlot(v)
}

// source is like regOrMem, and may also be an immediate.
func (s *selector) source(v ir.Value) arg {
	if n, ok := s.SmallInt(v); ok {
		return imm(n)
	}
	return s.regOrMem(v)
}

func (s *selector) regOrImm(v ir.Value) arg {
	if n, ok := s.SmallInt(v); ok {
		return imm(n)
	}
	return s.reg(v)
}

// reused asks that the result be where an operand is.
func (s *selector) reused(a arg) arg {
	if a.kind == inOperand {
		s.Reuse(a.base)
	}
	return a
}

// isLoad reports whether v is a load that its one user may make itself.
func (s *selector) isLoad(v ir.Value) bool {
	return s.Sole(v, ir.Load) != nil && s.Info[v].Epoch == s.Epoch
}

func (s *selector) isFullLoad(v ir.Value) bool { return s.isLoad(v) && s.F.Inst(v).Width() == ir.Full }

// loaded returns the memory that a load reads.
func (s *selector) loaded(v ir.Value) arg {
	in := s.F.Inst(v)
	return s.memory(s.match(in.Args[0], in.Offset()))
}
