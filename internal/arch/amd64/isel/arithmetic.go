package isel

import (
	"fmt"
	"math"
	"math/bits"

	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// machineOps gives the operations that have one instruction each. For floats it
// is the one on singles.
var machineOps = [ir.NumOps]asm.Op{
	ir.Add: asm.ADD, ir.Sub: asm.SUB, ir.Mul: asm.IMUL, ir.SMulHigh: asm.IMUL, ir.UMulHigh: asm.MUL,
	ir.SDiv: asm.IDIV, ir.SRem: asm.IDIV, ir.UDiv: asm.DIV, ir.URem: asm.DIV,
	ir.And: asm.AND, ir.Or: asm.OR, ir.Xor: asm.XOR,
	ir.Shl: asm.SHL, ir.UShr: asm.SHR, ir.SShr: asm.SAR, ir.RotL: asm.ROL, ir.RotR: asm.ROR,
	ir.Neg: asm.NEG, ir.Not: asm.NOT, ir.ByteSwap: asm.BSWAP, ir.LeadingZeros: asm.BSR, ir.TrailingZeros: asm.BSF,
	ir.FAdd: asm.ADDSS, ir.FSub: asm.SUBSS, ir.FMul: asm.MULSS, ir.FDiv: asm.DIVSS, ir.FSqrt: asm.SQRTSS,
	ir.FNeg: asm.XORPS, ir.FAbs: asm.ANDPS, ir.FExt: asm.CVTSS2SD, ir.FTrunc: asm.CVTSD2SS,
	ir.SExt8: asm.MOVSB, ir.SExt16: asm.MOVSW, ir.ZExt8: asm.MOVZB, ir.ZExt16: asm.MOVZW, ir.SExt32: asm.MOVSL,
}

func (s *selector) selectArithmetic(v ir.Value, in *ir.Inst) {
	op, size, x, y := machineOps[in.Op], asm.SizeOf(in.Type), in.Args[0], in.Args[1]
	switch in.Op {
	case ir.Add:
		s.selectAdd(v, size, x, y)
	case ir.Mul:
		s.selectMul(v, size, x, y)
	case ir.And, ir.Or, ir.Xor:
		if n, ok := s.SmallInt(y); ok && n >= 0 && in.Op == ir.And {
			size = asm.L // which clears the rest
		}
		if !s.selectMask(v, in) && !s.selectBMI(v, in, x, y) && !s.selectBMI(v, in, y, x) &&
			!s.selectBitChange(v, in, x, y) && !s.selectBitChange(v, in, y, x) {
			s.commute(v, op, size, x, y)
		}
	case ir.Sub:
		s.add(inst{shape: plain, op: op, size: size, d: s.defEarly(v), y: s.tied(x), x: s.source(y)})
	case ir.Shl, ir.UShr, ir.SShr, ir.RotL, ir.RotR:
		s.selectShift(v, op, size, x, y)
	case ir.Neg, ir.Not, ir.ByteSwap:
		s.add(inst{shape: inPlace, op: op, size: size, d: s.def(v), x: s.reused(s.regOrMem(x))})
	case ir.LeadingZeros, ir.TrailingZeros, ir.PopCount:
		s.selectCount(v, in)
	case ir.SExt8, ir.SExt16, ir.ZExt8, ir.ZExt16, ir.SExt32:
		s.add(inst{shape: plain, op: op, size: size, d: s.def(v), x: s.regOrMem(x)})
	case ir.ZExt32:
		s.add(inst{shape: plain, op: asm.MOV, size: asm.L, d: s.def(v), x: s.regOrMem(x)})
	default:
		s.selectFloat(v, in)
	}
}

func (s *selector) selectFloat(v ir.Value, in *ir.Inst) {
	op, size, x, y := machineOps[in.Op], asm.SizeOf(in.Type), in.Args[0], in.Args[1]
	if s.hasAVX && ir.FAdd <= in.Op && in.Op <= ir.FDiv {
		if in.Op.Is(ir.Commutative) && (s.isFullLoad(x) || s.IsRemade(x)) {
			x, y = y, x
		}
		s.add(inst{shape: threeWay, op: op.ForFloat(size), d: s.def(v), y: s.reg(x), x: s.regOrMem(y)})
		return
	}
	switch in.Op {
	case ir.FAdd, ir.FMul:
		s.commute(v, op.ForFloat(size), size, x, y)
	case ir.FSub, ir.FDiv:
		s.add(inst{shape: plain, op: op.ForFloat(size), d: s.defEarly(v), y: s.tied(x), x: s.regOrMem(y)})
	case ir.FNeg, ir.FAbs:
		mask := uint64(1) << (8*size.Bytes() - 1)
		if in.Op == ir.FAbs {
			mask--
		}
		y := arg{kind: literal, id: uint32(s.AddConstant(codegen.Number(mask)))}
		s.add(inst{shape: inPlace, op: op, size: size, d: s.def(v), x: s.reused(s.regOrMem(x)), y: y})
	case ir.FSqrt, ir.FExt, ir.FTrunc:
		if in.Op == ir.FSqrt {
			op = op.ForFloat(size)
		}
		s.add(inst{shape: selfApplied, op: op, size: s.sizeOf(x), d: s.def(v), x: s.reused(s.regOrMem(x))})
	case ir.IToF:
		s.add(inst{shape: fromInt, op: asm.CVTSI2SS.ForFloat(size), size: s.sizeOf(x), d: s.def(v), x: s.regOrMem(x)})
	case ir.FToI:
		s.add(inst{shape: plain, op: asm.CVTTSS2SI.ForFloat(s.sizeOf(x)), size: asm.Q, d: s.def(v), x: s.regOrMem(x)})
	case ir.Bitcast:
		if s.isFullLoad(x) {
			s.add(inst{shape: plain, op: moveOp(in.Type), size: size, d: s.def(v), x: s.loaded(x)})
		} else {
			s.add(inst{shape: plain, op: asm.MOVD.ForFloat(size), d: s.def(v), x: s.reg(x)})
		}
	default:
		panic(fmt.Sprintf("no instruction for %v", in.Op))
	}
}

// commute makes an operation whose result may overwrite either operand. It
// offers first the one that a loop carries, so that the loop needs no move.
func (s *selector) commute(v ir.Value, op asm.Op, size asm.Size, x, y ir.Value) {
	foldY := s.IsRemade(y) || s.isFullLoad(y)
	if !foldY && (s.IsRemade(x) || s.isFullLoad(x) || s.carries(y) > s.carries(x)) {
		x, y = y, x
	}
	s.add(inst{shape: commutative, op: op, size: size, d: s.def(v), x: s.reused(s.regOrSlot(x)), y: s.reused(s.source(y))})
}

// carries guesses how likely a value is to be the old value of a variable that
// its user updates.
func (s *selector) carries(v ir.Value) int {
	switch info := &s.Info[v]; {
	case !s.IsInThisLoop(v):
		return 0
	case s.F.Insts[v].Op == ir.Param:
		return 3
	case info.IsLooped:
		return 2
	}
	return 1
}

func (s *selector) selectAdd(v ir.Value, size asm.Size, x, y ir.Value) {
	var a address
	if n, ok := s.SmallInt(y); !ok {
		s.matchSum(&a, x, y)
	} else if sum := s.Sole(x, ir.Add); sum != nil && codegen.FitsOffset(int64(n)) && s.F.Insts[sum.Args[1]].Op != ir.Const &&
		!s.isFullLoad(sum.Args[0]) && !s.isFullLoad(sum.Args[1]) {
		a.disp = n
		s.matchSum(&a, sum.Args[0], sum.Args[1])
	} else if index, scale := s.scaled(x); scale > 1 {
		a = address{index: index, scale: scale, disp: n}
	}
	if a.scale > 1 || a.disp != 0 || s.F.Insts[a.base].Op == ir.SlotAddr {
		s.lea(v, size, a)
	} else {
		s.commute(v, asm.ADD, size, x, y)
	}
}

func (s *selector) lea(v ir.Value, size asm.Size, a address) {
	s.add(inst{shape: plain, op: asm.LEA, size: size, d: s.def(v), x: s.flat(a)})
}

func (s *selector) selectMul(v ir.Value, size asm.Size, x, y ir.Value) {
	n, ok := s.SmallInt(y)
	if !ok {
		s.commute(v, asm.IMUL, size, x, y)
		return
	}
	// Two quick steps take less time than a product, but more room.
	switch variable := !s.IsRemade(s.Resolve(x)); {
	case variable && isLEAFactor(int64(n)):
		s.lea(v, size, address{base: x, index: x, scale: uint8(n - 1)})
	case variable && s.Info[x].IsLooped && n > 2 && ((n+1)&n == 0 || (n-1)&(n-2) == 0):
		op, near, shifted := asm.SUB, uint32(n)+1, s.Temporary(regalloc.Int)
		if (n+1)&n != 0 {
			op, near = asm.ADD, uint32(n)-1
		}
		s.add(inst{shape: inPlace, op: asm.SHL, size: size,
			d: s.operand(shifted, regalloc.Def), x: s.regOrSlot(x), y: imm(int32(bits.TrailingZeros32(near)))})
		s.add(inst{shape: plain, op: op, size: size, d: s.defEarly(v), y: s.operand(shifted, regalloc.UseTied), x: s.regOrSlot(x)})
	default:
		s.add(inst{shape: withImm, op: asm.IMUL3, size: size, d: s.def(v), x: s.regOrMem(x), n: uint32(n)})
	}
}

// selectMask makes an And that keeps the low 8, 16 or 32 bits a move.
func (s *selector) selectMask(v ir.Value, in *ir.Inst) bool {
	mask := s.F.Inst(in.Args[1])
	if in.Op != ir.And || mask.Op != ir.Const {
		return false
	}
	var op asm.Op
	switch mask.Bits() {
	case math.MaxUint8:
		op = asm.MOVZB
	case math.MaxUint16:
		op = asm.MOVZW
	case math.MaxUint32:
		op = asm.MOV
	default:
		return false
	}
	s.add(inst{shape: plain, op: op, size: asm.L, d: s.def(v), x: s.regOrMem(in.Args[0])})
	return true
}

// bitNumber returns n if v is 1<<n, and may be folded. Otherwise it returns None.
func (s *selector) bitNumber(v ir.Value) ir.Value {
	if in := s.Sole(v, ir.Shl); in != nil && s.IsInt(in.Args[0], 1) {
		return s.shiftCount(in.Args[1], asm.SizeOf(in.Type))
	}
	return ir.None
}

// selectBitChange makes one instruction that sets, flips or clears a bit of x.
func (s *selector) selectBitChange(v ir.Value, in *ir.Inst, x, mask ir.Value) bool {
	op := asm.BTS
	if in.Op == ir.Xor {
		op = asm.BTC
	} else if in.Op == ir.And {
		not := s.Sole(mask, ir.Not)
		if not == nil {
			return false
		}
		op, mask = asm.BTR, not.Args[0]
	}
	n := s.bitNumber(mask)
	if n != ir.None {
		s.add(inst{shape: plain, op: op, size: asm.SizeOf(in.Type), d: s.defEarly(v), y: s.tied(x), x: s.reg(n)})
	}
	return n != ir.None
}

func (s *selector) shiftCount(v ir.Value, size asm.Size) ir.Value {
	return s.ShiftCount(v, 8*size.Bytes())
}

func (s *selector) selectShift(v ir.Value, op asm.Op, size asm.Size, x, count ir.Value) {
	if s.selectBMIShift(v, op, size, x, count) {
		return
	}
	if c := s.F.Inst(count); c.Op == ir.Const {
		n := int32(c.Bits()) & int32(8*size.Bytes()-1)
		s.add(inst{shape: inPlace, op: op, size: size, d: s.def(v), x: s.reused(s.regOrMem(x)), y: imm(n)})
		return
	}
	s.add(inst{shape: plain, op: op, size: size, d: s.defEarly(v), y: s.tied(x), x: s.fixed(s.shiftCount(count, size), asm.RCX)})
}

const raxAndRDX = regalloc.RegSet(1<<asm.RAX | 1<<asm.RDX)

// maxDivisionGap is how far apart a quotient and its remainder may be and share an instruction.
const maxDivisionGap = 8

// selectDivision makes the last of the instructions, unless an earlier one will.
func (s *selector) selectDivision(insts []ir.Value) {
	v := insts[len(insts)-1]
	in := s.F.Inst(v)
	op, x, y := machineOps[in.Op], in.Args[0], in.Args[1]
	for _, earlier := range insts[max(0, len(insts)-maxDivisionGap) : len(insts)-1] {
		twin, info := s.F.Inst(earlier), &s.Info[earlier]
		if twin.Op != in.Op && machineOps[twin.Op] == op && twin.Args == in.Args &&
			info.Twin == ir.None && s.Info[v].Twin == ir.None {
			s.VRegOf(earlier)
			info.Twin = v
			return
		}
	}
	for _, result := range [...]ir.Value{v, s.Info[v].Twin} {
		switch s.F.Insts[result].Op {
		case ir.SDiv, ir.UDiv:
			s.pinned(s.VRegOf(result), regalloc.DefFixed, asm.RAX)
		case ir.SRem, ir.URem:
			s.pinned(s.VRegOf(result), regalloc.DefFixed, asm.RDX)
		}
	}
	s.fixed(x, asm.RAX)
	mayOverflow := op == asm.IDIV && (s.F.Insts[y].Op != ir.Const || s.IsInt(y, -1))
	step := s.add(inst{shape: divide, op: op, size: asm.SizeOf(in.Type), x: s.regOrSlot(y), more: mayOverflow})
	step.Clobbers, step.Scratch = raxAndRDX, 1<<asm.RDX
}
