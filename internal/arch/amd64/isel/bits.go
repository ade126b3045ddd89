package isel

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// This file counts bits, and selects the instructions of BMI1 and BMI2, which
// leave their operands alone and need no particular register.

func (s *selector) selectCount(v ir.Value, in *ir.Inst) {
	size, x := asm.SizeOf(in.Type), in.Args[0]
	if in.Op != ir.PopCount && !s.hasBMI {
		s.add(inst{shape: countBits, op: machineOps[in.Op], size: size, d: s.def(v), x: s.regOrMem(x), y: s.spare(regalloc.Int)})
		return
	}
	op := [...]asm.Op{asm.LZCNT, asm.TZCNT, asm.POPCNT}[in.Op-ir.LeadingZeros]
	s.add(inst{shape: plain, op: op, size: size, d: s.def(v), x: s.reused(s.regOrMem(x))})
}

// selectBMI makes one instruction of the And of x and a mask that is computed in one of a few ways.
func (s *selector) selectBMI(v ir.Value, in *ir.Inst, x, mask ir.Value) bool {
	if !s.hasBMI || in.Op != ir.And {
		return false
	}
	size := asm.SizeOf(in.Type)
	if not := s.Sole(mask, ir.Not); not != nil {
		s.add(inst{shape: threeWay, op: asm.ANDN, size: size, d: s.def(v), y: s.reg(not.Args[0]), x: s.regOrMem(x)})
		return true
	}
	if neg := s.Sole(mask, ir.Neg); neg != nil && neg.Args[0] == x {
		s.add(inst{shape: plain, op: asm.BLSI, size: size, d: s.def(v), x: s.regOrSlot(x)})
		return true
	}
	less := s.Sole(mask, ir.Add)
	switch {
	case less == nil || !s.IsInt(less.Args[1], -1):
		return false
	case less.Args[0] == x:
		s.add(inst{shape: plain, op: asm.BLSR, size: size, d: s.def(v), x: s.reused(s.regOrSlot(x))})
		return true
	}
	n := s.bitNumber(less.Args[0])
	if n == ir.None {
		return false
	}
	// Unlike a shift, this does not take its count modulo the width.
	count := s.Temporary(regalloc.Int)
	s.add(inst{shape: inPlace, op: asm.AND, size: asm.L,
		d: s.operand(count, regalloc.Def), x: s.reused(s.regOrSlot(n)), y: imm(int32(in.Type.Bits() - 1))})
	s.add(inst{shape: threeWay, op: asm.BZHI, size: size, d: s.def(v), y: s.operand(count, regalloc.Use), x: s.regOrMem(x)})
	return true
}

// selectBMIShift makes a shift by a variable, or a rotation by a constant.
func (s *selector) selectBMIShift(v ir.Value, op asm.Op, size asm.Size, x, count ir.Value) bool {
	n, isConstant := s.F.ConstBits(count)
	if isRotation := op == asm.ROL || op == asm.ROR; !s.hasBMI || isRotation != isConstant {
		return false
	}
	switch op {
	case asm.ROL, asm.ROR:
		if op == asm.ROL {
			n = -n
		}
		s.add(inst{shape: withImm, op: asm.RORX, size: size, d: s.def(v), x: s.regOrMem(x), n: uint32(n) & uint32(8*size.Bytes()-1)})
		return true
	case asm.SHL:
		op = asm.SHLX
	case asm.SHR:
		op = asm.SHRX
	default:
		op = asm.SARX
	}
	s.add(inst{shape: threeWay, op: op, size: size, d: s.def(v), y: s.reg(s.shiftCount(count, size)), x: s.regOrMem(x)})
	return true
}
