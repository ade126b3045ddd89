package isel

import (
	"math"
	"math/bits"

	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
	"ww/internal/target"
)

// This file selects instructions for vectors. Those of SSE overwrite an operand, and take
// memory only if it is aligned. Those of AVX do neither, so loads are folded into them.

// vectorOps gives the operations that have one instruction, by type from I8x16 on.
var vectorOps = [ir.NumOps][ir.F64x2 - ir.I8x16 + 1]asm.Op{
	ir.Add:             {asm.PADDB, asm.PADDW, asm.PADDD, asm.PADDQ},
	ir.Sub:             {asm.PSUBB, asm.PSUBW, asm.PSUBD, asm.PSUBQ},
	ir.Mul:             {1: asm.PMULLW, asm.PMULLD},
	ir.SMulHigh:        {1: asm.PMULHW},
	ir.UMulHigh:        {1: asm.PMULHUW},
	ir.MulPairs:        {2: asm.PMADDWD},
	ir.MulLow:          {3: asm.PMULUDQ},
	ir.SumDistances:    {3: asm.PSADBW},
	ir.And:             {asm.PAND, asm.PAND, asm.PAND, asm.PAND, asm.ANDPS, asm.ANDPS},
	ir.Or:              {asm.POR, asm.POR, asm.POR, asm.POR, asm.ORPS, asm.ORPS},
	ir.Xor:             {asm.PXOR, asm.PXOR, asm.PXOR, asm.PXOR, asm.XORPS, asm.XORPS},
	ir.Shl:             {1: asm.PSLLW, asm.PSLLD, asm.PSLLQ},
	ir.UShr:            {1: asm.PSRLW, asm.PSRLD, asm.PSRLQ},
	ir.SShr:            {1: asm.PSRAW, asm.PSRAD},
	ir.ShlLanes:        {2: asm.VPSLLVD, asm.VPSLLVQ},
	ir.UShrLanes:       {2: asm.VPSRLVD, asm.VPSRLVQ},
	ir.SShrLanes:       {2: asm.VPSRAVD},
	ir.FAdd:            {4: asm.ADDPS, asm.ADDPD},
	ir.FSub:            {4: asm.SUBPS, asm.SUBPD},
	ir.FMul:            {4: asm.MULPS, asm.MULPD},
	ir.FDiv:            {4: asm.DIVPS, asm.DIVPD},
	ir.FSqrt:           {4: asm.SQRTPS, asm.SQRTPD},
	ir.ZipLow:          {asm.PUNPCKLBW, asm.PUNPCKLWD, asm.PUNPCKLDQ, asm.PUNPCKLQDQ},
	ir.ZipHigh:         {asm.PUNPCKHBW, asm.PUNPCKHWD, asm.PUNPCKHDQ, asm.PUNPCKHQDQ},
	ir.PackSigned:      {asm.PACKSSWB, asm.PACKSSDW},
	ir.PackUnsigned:    {asm.PACKUSWB, asm.PACKUSDW},
	ir.LanesEq:         {asm.PCMPEQB, asm.PCMPEQW, asm.PCMPEQD, asm.PCMPEQQ, asm.CMPPS, asm.CMPPD},
	ir.LanesLt:         {asm.PCMPGTB, asm.PCMPGTW, asm.PCMPGTD, asm.PCMPGTQ, asm.CMPPS, asm.CMPPD},
	ir.LanesLe:         {4: asm.CMPPS, asm.CMPPD},
	ir.Min:             {asm.PMINSB, asm.PMINSW, asm.PMINSD, 4: asm.MINPS, asm.MINPD},
	ir.Max:             {asm.PMAXSB, asm.PMAXSW, asm.PMAXSD, 4: asm.MAXPS, asm.MAXPD},
	ir.UMin:            {asm.PMINUB, asm.PMINUW, asm.PMINUD},
	ir.UMax:            {asm.PMAXUB, asm.PMAXUW, asm.PMAXUD},
	ir.WordsToFloats:   {4: asm.CVTDQ2PS},
	ir.FloatsToWords:   {2: asm.CVTTPS2DQ},
	ir.WordsToDoubles:  {5: asm.CVTDQ2PD},
	ir.DoublesToWords:  {2: asm.CVTTPD2DQ},
	ir.FloatsToDoubles: {5: asm.CVTPS2PD},
	ir.DoublesToFloats: {4: asm.CVTPD2PS},
}

// The orders in which PSHUFD and SHUFPS take the four words of a vector.
const (
	firstWord   = 0b00_00_00_00
	firstHalf   = 0b01_00_01_00
	evenWords   = 0b10_00_10_00
	middleSwaps = 0b11_01_10_00
	oddWords    = 0b11_11_01_01
)

// The orders in which VPERMQ takes the four quarters of a wide vector, and VPERM2I128 the halves of two.
const (
	gatherLowQuarters = 0b00_00_10_00
	spreadLowQuarters = 0b11_01_11_00
	lowHalves         = 0x20
	highHalves        = 0x31
)

func (s *selector) selectVector(v ir.Value, in *ir.Inst) {
	x, y, t := in.Args[0], in.Args[1], in.Type
	if in.Op == ir.Store {
		t = s.F.TypeOf(y)
	}
	if t.IsWide() {
		s.vex = asm.V256
	}
	switch in.Op {
	case ir.Load:
		s.add(inst{shape: plain, op: asm.MOVUPS, d: s.def(v), x: s.loaded(v)})
	case ir.Store:
		s.add(inst{shape: plain, op: asm.MOVUPS, d: s.memory(s.match(x, in.Offset())), x: s.reg(y)})
	case ir.FirstLane:
		op := asm.MOVD.ForFloat(s.sizeOf(v))
		if t.IsFloat() {
			op = asm.MOVAPS
		}
		s.add(inst{shape: plain, op: op, d: s.def(v), x: s.reg(x)})
	case ir.EndWide:
		s.add(inst{shape: endWide})
	case ir.Splat:
		s.selectSplat(s.VRegOf(v), x, t.LaneSize())
	case ir.DropBytes:
		s.shiftLanes(asm.PSRLDQ, s.VRegOf(v), s.VRegOf(x), int32(s.F.Inst(y).Int()))
	case ir.Narrow:
		s.selectNarrow(s.VRegOf(v), s.VRegOf(x), s.VRegOf(y), t.Half())
	case ir.JoinLow:
		s.operate(asm.VPERM2I128, v, x, y, lowHalves)
	case ir.JoinHigh:
		s.operate(asm.VPERM2I128, v, x, y, highHalves)
	case ir.Blend:
		s.add(inst{shape: blend, d: s.def(v), y: s.reg(in.Args[2]), x: s.vectorSource(y), n: uint32(s.reg(x).base)})
	default:
		s.selectLanes(v, in)
	}
	s.vex = asm.Legacy
}

func (s *selector) selectLanes(v ir.Value, in *ir.Inst) {
	op, x, y := vectorOps[in.Op][in.Type.Half()-ir.I8x16], in.Args[0], in.Args[1]
	switch {
	case in.Op == ir.Shl || in.Op == ir.UShr || in.Op == ir.SShr:
		s.shiftLanes(op, s.VRegOf(v), s.VRegOf(x), int32(s.F.Inst(y).Int()))
	case in.Op >= ir.WordsToDoubles && in.Type.IsWide():
		s.convertDoubles(op, v, x, in.Type == ir.F64x4)
	case in.Op.NumArgs() == 1:
		s.add(inst{shape: plain, op: op, d: s.def(v), x: s.vectorSource(x)})
	case op == asm.CMPPS || op == asm.CMPPD:
		s.operate(op, v, x, y, uint32(in.Op-ir.LanesEq)) // the predicates are in the same order
	case in.Op == ir.LanesLt:
		s.operate(op, v, y, x, 0)
	case op == asm.PMULLD && s.F.Level < target.AMD64V2:
		s.multiplyWords(s.VRegOf(v), s.VRegOf(x), s.VRegOf(y))
	case !in.Op.Is(ir.Commutative):
		s.operate(op, v, x, y, 0)
	case s.hasAVX:
		if s.isLoad(x) {
			x, y = y, x
		}
		s.operate(op, v, x, y, 0)
	default:
		if s.carries(y) > s.carries(x) {
			x, y = y, x
		}
		s.add(inst{shape: commutative, op: op, d: s.def(v), x: s.reused(s.reg(x)), y: s.reused(s.reg(y))})
	}
}

// convertDoubles makes a wide conversion, whose instruction has all its words or singles in one half.
func (s *selector) convertDoubles(op asm.Op, v, x ir.Value, widens bool) {
	if widens {
		gathered := s.shuffle(asm.VPERMQ, s.newVector(), s.VRegOf(x), gatherLowQuarters)
		s.shuffle(op, s.VRegOf(v), gathered, 0)
		return
	}
	s.shuffle(asm.VPERMQ, s.VRegOf(v), s.shuffle(op, s.newVector(), s.VRegOf(x), 0), spreadLowQuarters)
}

// vectorSource returns a vector in a register or, where that will do, in memory.
func (s *selector) vectorSource(v ir.Value) arg {
	switch {
	case !s.hasAVX:
		return s.reg(v)
	case s.isLoad(v):
		return s.loaded(v)
	}
	return s.operand(s.VRegOf(v), regalloc.UseAny)
}

// operate makes one instruction of two vectors and perhaps a number.
func (s *selector) operate(op asm.Op, v, x, y ir.Value, n uint32) {
	if s.hasAVX {
		s.add(inst{shape: threeWay, op: op, n: n, d: s.def(v), y: s.reg(x), x: s.vectorSource(y)})
	} else {
		s.combine(op, s.VRegOf(v), s.VRegOf(x), s.VRegOf(y), n)
	}
}

func (s *selector) newVector() regalloc.VReg { return s.Temporary(regalloc.Float) }

// Each of the next four makes one instruction, and returns d, its result.

func (s *selector) combine(op asm.Op, d, x, y regalloc.VReg, n uint32) regalloc.VReg {
	shape, result, first := withImm, regalloc.DefEarly, regalloc.UseTied
	if s.hasAVX {
		shape, result, first = threeWay, regalloc.Def, regalloc.Use
	}
	s.add(inst{shape: shape, op: op, n: n, d: s.operand(d, result), y: s.operand(x, first), x: s.operand(y, regalloc.Use)})
	return d
}

func (s *selector) shiftLanes(op asm.Op, d, x regalloc.VReg, count int32) regalloc.VReg {
	if s.hasAVX {
		s.add(inst{shape: threeWay, op: op, d: s.operand(d, regalloc.Def), y: s.operand(x, regalloc.Use), x: imm(count)})
	} else {
		s.add(inst{shape: inPlace, op: op, d: s.operand(d, regalloc.Def), x: s.reused(s.operand(x, regalloc.Use)), y: imm(count)})
	}
	return d
}

func (s *selector) shuffle(op asm.Op, d, x regalloc.VReg, order uint32) regalloc.VReg {
	s.add(inst{shape: withImm, op: op, d: s.operand(d, regalloc.Def), x: s.operand(x, regalloc.Use), n: order})
	return d
}

// repeated puts the same bits in every eight bytes.
func (s *selector) repeated(d regalloc.VReg, bits uint64) regalloc.VReg {
	op := asm.MOVAPS
	if s.vex == asm.V256 {
		op = asm.VBROADCASTSD
	}
	literal := arg{kind: literal, id: uint32(s.AddConstant(codegen.Constant{Op: ir.Splat, Bits: bits}))}
	s.add(inst{shape: plain, op: op, d: s.operand(d, regalloc.Def), x: literal})
	return d
}

func (s *selector) selectSplat(d regalloc.VReg, x ir.Value, lane int) {
	if value, ok := s.F.ConstBits(x); ok {
		mask := uint64(math.MaxUint64) >> (64 - 8*lane)
		s.repeated(d, value&mask*(math.MaxUint64/mask))
		return
	}
	first := s.newVector()
	if s.F.TypeOf(x).IsFloat() {
		first = s.VRegOf(x)
	} else {
		s.add(inst{shape: plain, op: asm.MOVD.ForFloat(s.sizeOf(x)), d: s.operand(first, regalloc.Def), x: s.reg(x)})
		s.insts[len(s.insts)-1].vex = asm.Legacy
	}
	if s.hasAVX {
		s.shuffle(asm.VPBROADCASTB+asm.Op(bits.TrailingZeros(uint(lane))), d, first, 0)
		return
	}
	if lane == 1 {
		first = s.combine(asm.PUNPCKLBW, s.newVector(), first, first, 0)
	}
	if lane <= 2 {
		first = s.shuffle(asm.PSHUFLW, s.newVector(), first, firstWord)
	}
	if lane <= 4 {
		s.shuffle(asm.PSHUFD, d, first, firstWord)
	} else {
		s.shuffle(asm.PSHUFD, d, first, firstHalf)
	}
}

// selectNarrow first extends the low half of each lane, so that packing saturates nothing.
func (s *selector) selectNarrow(d, x, y regalloc.VReg, t ir.Type) {
	switch t {
	case ir.I8x16:
		const lowBytes = 0x00FF_00FF_00FF_00FF
		mask := s.repeated(s.newVector(), lowBytes)
		s.combine(asm.PACKUSWB, d, s.combine(asm.PAND, s.newVector(), x, mask, 0), s.combine(asm.PAND, s.newVector(), y, mask, 0), 0)
	case ir.I16x8:
		extend := func(v regalloc.VReg) regalloc.VReg {
			return s.shiftLanes(asm.PSRAD, s.newVector(), s.shiftLanes(asm.PSLLD, s.newVector(), v, 16), 16)
		}
		s.combine(asm.PACKSSDW, d, extend(x), extend(y), 0)
	default:
		s.combine(asm.SHUFPS, d, x, y, evenWords)
	}
}

// multiplyWords makes four products with an instruction that makes two, of the even words.
func (s *selector) multiplyWords(d, x, y regalloc.VReg) {
	oddX, oddY := s.shuffle(asm.PSHUFD, s.newVector(), x, oddWords), s.shuffle(asm.PSHUFD, s.newVector(), y, oddWords)
	even, odd := s.combine(asm.PMULUDQ, s.newVector(), x, y, 0), s.combine(asm.PMULUDQ, s.newVector(), oddX, oddY, 0)
	s.shuffle(asm.PSHUFD, d, s.combine(asm.SHUFPS, s.newVector(), even, odd, evenWords), middleSwaps)
}
