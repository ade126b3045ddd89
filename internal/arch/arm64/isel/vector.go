package isel

// This file selects instructions for vectors.

import (
	"fmt"
	"math"

	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// vectorOps gives the instruction at the heart of each operation, for integers and then for floats.
var vectorOps = [ir.NumOps][2]asm.Op{
	ir.Add: {asm.ADD}, ir.Sub: {asm.SUB}, ir.Mul: {asm.MUL},
	ir.And: {asm.AND, asm.AND}, ir.Or: {asm.ORR, asm.ORR}, ir.Xor: {asm.EOR, asm.EOR},
	ir.Shl: {asm.SHL}, ir.UShr: {asm.USHR}, ir.SShr: {asm.SSHR},
	ir.ShlLanes: {asm.USHL}, ir.UShrLanes: {asm.USHL}, ir.SShrLanes: {asm.SSHL},
	ir.FAdd: {1: asm.FADD}, ir.FSub: {1: asm.FSUB}, ir.FMul: {1: asm.FMUL}, ir.FDiv: {1: asm.FDIV}, ir.FSqrt: {1: asm.FSQRT},
	ir.ZipLow: {asm.ZIP1}, ir.ZipHigh: {asm.ZIP2}, ir.Narrow: {asm.UZP1},
	ir.PackSigned: {asm.SQXTN}, ir.PackUnsigned: {asm.SQXTUN},
	ir.LanesEq: {asm.CMEQ, asm.FCMEQ}, ir.LanesLt: {asm.CMGT, asm.FCMGT}, ir.LanesLe: {1: asm.FCMGE},
	ir.Min: {asm.SMIN}, ir.Max: {asm.SMAX}, ir.UMin: {asm.UMIN}, ir.UMax: {asm.UMAX},
	ir.WordsToFloats: {1: asm.SCVTF}, ir.SaturateFloats: {asm.FCVTZS},
}

// A vector is a temporary, or a value of the IR in some arrangement.
type vector = temporary

func (s *selector) lanes(v ir.Value, shape asm.Shape) vector { return vector{s.VRegOf(v), shape} }

// apply adds an instruction that makes d of some vectors, and returns d.
func (s *selector) apply(op asm.Op, d vector, operands ...vector) vector {
	args := append(make([]arg, 0, 3), s.write(d))
	for _, x := range operands {
		args = append(args, s.read(x))
	}
	s.op(op, args...)
	return d
}

// update is apply for an instruction that keeps or reads what its destination had, which is old.
func (s *selector) update(op asm.Op, d, old vector, operands ...vector) {
	args := append(make([]arg, 0, 3), s.operand(d.vreg, regalloc.DefEarly, d.shape))
	s.Operand(old.vreg, regalloc.UseTied)
	for _, x := range operands {
		args = append(args, s.read(x))
	}
	s.op(op, args...)
}

func (v vector) in(shape asm.Shape) vector { return vector{v.vreg, shape} }

func (s *selector) selectVector(v ir.Value, in *ir.Inst) {
	switch x := in.Args[0]; in.Op {
	case ir.FirstLane:
		if in.Type.IsFloat() {
			s.apply(asm.MOV, s.lanes(v, asm.V16B), s.lanes(x, asm.V16B))
		} else {
			s.op(asm.FMOV, s.def(v), s.reg(x).as(asm.Scalar(in.Type.Size())))
		}
	case ir.Splat:
		s.selectSplat(s.lanes(v, s.shapeOf(v)), x)
	case ir.DropBytes:
		zeros := s.temporary(asm.V16B)
		s.add(fill, 0, 0, s.write(zeros), imm(0))
		s.op(asm.EXT, s.def(v).as(asm.V16B), s.reg(x).as(asm.V16B), s.read(zeros), imm(s.F.Inst(in.Args[1]).Int()))
	case ir.Shl, ir.UShr, ir.SShr:
		op, count := vectorOps[in.Op][0], s.F.Inst(in.Args[1]).Int()
		if count == 0 {
			op = asm.SHL
		}
		s.op(op, s.def(v).as(s.shapeOf(v)), s.reg(x).as(s.shapeOf(v)), imm(count))
	default:
		if shape := s.shapeOf(v); in.Op.NumArgs() == 1 {
			s.selectOfOne(in, s.lanes(v, shape), s.lanes(x, shape))
		} else {
			s.selectOfTwo(in, s.lanes(v, shape), s.lanes(x, shape), s.lanes(in.Args[1], shape))
		}
	}
}

func (s *selector) selectSplat(d vector, x ir.Value) {
	lane := d.shape.Bits() / 8
	switch n, isConstant := s.F.ConstBits(x); {
	case isConstant:
		mask := uint64(math.MaxUint64) >> (64 - 8*lane)
		s.add(fill, 0, 0, s.write(d), imm(int64(n&mask*(math.MaxUint64/mask))))
	case s.F.TypeOf(x).IsFloat():
		result, first := s.write(d), s.reg(x)
		first.Operand = asm.Scalar(lane).LaneOf(first.Reg, 0)
		s.op(asm.DUP, result, first)
	default:
		s.op(asm.DUP, s.write(d), s.reg(x).as(asm.General(lane)))
	}
}

func opOf(in *ir.Inst) asm.Op {
	if in.Type >= ir.F32x4 {
		return vectorOps[in.Op][1]
	}
	return vectorOps[in.Op][0]
}

func (s *selector) selectOfOne(in *ir.Inst, d, x vector) {
	switch in.Op {
	case ir.FSqrt, ir.WordsToFloats, ir.SaturateFloats:
		s.apply(opOf(in), d, x)
	case ir.WordsToDoubles:
		s.apply(asm.SCVTF, d, s.apply(asm.SXTL, s.temporary(asm.V2D), x.in(asm.V2S)))
	case ir.SaturateDoubles:
		s.apply(asm.SQXTN, d.in(asm.V2S), s.apply(asm.FCVTZS, s.temporary(asm.V2D), x.in(asm.V2D)))
	case ir.FloatsToDoubles:
		s.apply(asm.FCVTL, d, x.in(asm.V2S))
	case ir.DoublesToFloats:
		s.apply(asm.FCVTN, d.in(asm.V2S), x.in(asm.V2D))
	default:
		panic(fmt.Sprintf("no instruction for %v", in.Op))
	}
}

func (s *selector) selectOfTwo(in *ir.Inst, d, x, y vector) {
	op, bytes := opOf(in), asm.V16B
	switch in.Op {
	case ir.And, ir.Or, ir.Xor:
		s.apply(op, d.in(bytes), x.in(bytes), y.in(bytes))
	case ir.LanesLt, ir.LanesLe:
		s.apply(op, d, y, x)
	case ir.Blend:
		s.update(asm.BSL, d.in(bytes), x, y.in(bytes), s.lanes(in.Args[2], bytes))
	case ir.Min, ir.Max:
		s.selectExtreme(in, d, x, y)
	case ir.UShrLanes, ir.SShrLanes:
		s.apply(op, d, x, s.apply(asm.NEG, s.temporary(y.shape), y))
	case ir.PackSigned, ir.PackUnsigned:
		wide := asm.Lanes(2 * in.Type.LaneSize())
		s.update(op+1, d, s.apply(op, s.temporary(d.shape.LowHalf()), x.in(wide)), y.in(wide))
	case ir.SumDistances:
		sums := s.apply(asm.UABD, s.temporary(bytes), x.in(bytes), y.in(bytes))
		sums = s.apply(asm.UADDLP, s.temporary(asm.V8H), sums)
		s.apply(asm.UADDLP, d, s.apply(asm.UADDLP, s.temporary(asm.V4S), sums))
	case ir.MulLow:
		s.apply(asm.UMULL, d, s.apply(asm.XTN, s.temporary(asm.V2S), x), s.apply(asm.XTN, s.temporary(asm.V2S), y))
	case ir.MulPairs:
		low, high := s.longProducts(asm.SMULL, asm.SMULL2, x.in(asm.V8H), y.in(asm.V8H))
		s.apply(asm.ADDP, d, low, high)
	case ir.SMulHigh:
		low, high := s.longProducts(asm.SMULL, asm.SMULL2, x, y)
		s.apply(asm.UZP2, d, low.in(d.shape), high.in(d.shape))
	case ir.UMulHigh:
		low, high := s.longProducts(asm.UMULL, asm.UMULL2, x, y)
		s.apply(asm.UZP2, d, low.in(d.shape), high.in(d.shape))
	default:
		if op == asm.ADD && in.Op != ir.Add { // which is what a gap in the table reads as
			panic(fmt.Sprintf("no instruction for %v", in.Op))
		}
		s.apply(op, d, x, y)
	}
}

// selectExtreme compares floats itself, since FMIN and FMAX treat NaNs and zeros otherwise.
func (s *selector) selectExtreme(in *ir.Inst, d, x, y vector) {
	if in.Type < ir.F32x4 {
		s.apply(opOf(in), d, x, y)
		return
	}
	greater, lesser := x, y
	if in.Op == ir.Min {
		greater, lesser = y, x
	}
	isFirst := s.apply(asm.FCMGT, s.temporary(d.shape), greater, lesser)
	s.update(asm.BSL, d.in(asm.V16B), isFirst, x.in(asm.V16B), y.in(asm.V16B))
}

// longProducts returns those of the first half of the lanes, and those of the second.
func (s *selector) longProducts(first, second asm.Op, x, y vector) (low, high vector) {
	wide, half := asm.Lanes(x.shape.Bits()/4), x.shape.LowHalf()
	return s.apply(first, s.temporary(wide), x.in(half), y.in(half)), s.apply(second, s.temporary(wide), x, y)
}
