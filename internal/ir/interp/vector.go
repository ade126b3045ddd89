package interp

import (
	"encoding/binary"

	"ww/internal/ir"
)

// A vector is as it would be in memory. Unless it is wide, its second half means nothing.
type vector [2]half

type half [ir.VectorSize]byte

// lane returns lane i of those of a size, zero-extended.
func (h half) lane(i, size int) uint64 {
	var word [8]byte
	copy(word[:], h[i*size:][:size])
	return binary.LittleEndian.Uint64(word[:])
}

func (h half) signedLane(i, size int) int64 {
	unused := 64 - 8*size
	return int64(h.lane(i, size)<<unused) >> unused
}

func (fr *frame) bindVectors(params, args []ir.Value) {
	bound := map[ir.Value]vector{}
	for i, param := range params {
		if fr.f.TypeOf(param).IsVector() {
			bound[param] = fr.vectors[args[i]]
		}
	}
	for param, x := range bound {
		fr.vectors[param] = x
	}
}

func (fr *frame) computeVector(in *ir.Inst) (result vector) {
	x, y, z := fr.vectors[in.Args[0]], fr.vectors[in.Args[1]], fr.vectors[in.Args[2]]
	a, b := fr.operands(in)
	for h := range in.Type.Size() / ir.VectorSize {
		switch in.Op {
		case ir.Load:
			result[h] = half(fr.Bytes(a+uint64(in.Offset())+uint64(h*ir.VectorSize), ir.VectorSize))
		case ir.DropBytes:
			copy(result[h][:], x[h][b:])
		case ir.JoinLow, ir.JoinHigh:
			result[h] = [...]vector{x, y}[h][in.Op-ir.JoinLow]
		default:
			l := laneOperands{in.Op, in.Type.Half(), in.Type.LaneSize(), x[h], y[h], z[h], a, b}
			for i := range ir.VectorSize / l.size {
				copy(result[h][i*l.size:][:l.size], binary.LittleEndian.AppendUint64(nil, l.compute(i)))
			}
		}
	}
	return result
}

// laneOperands are an operation's operands, as halves and as scalars.
type laneOperands struct {
	op      ir.Op
	typ     ir.Type
	size    int
	x, y, z half
	a, b    uint64
}

// compute works out one lane. The caller drops the bits that are beyond it.
func (l *laneOperands) compute(i int) uint64 {
	size, lanes, both := l.size, ir.VectorSize/l.size, [...]half{l.x, l.y}
	switch l.op {
	case ir.Splat:
		return l.a
	case ir.ZipLow:
		return both[i%2].lane(i/2, size)
	case ir.ZipHigh:
		return both[i%2].lane((lanes+i)/2, size)
	case ir.Narrow, ir.PackSigned, ir.PackUnsigned:
		return narrow(l.op, both[2*i/lanes].signedLane(i%(lanes/2), 2*size), 8*size)
	case ir.SumDistances:
		var sum uint64
		for j := i * size; j < (i+1)*size; j++ {
			sum += uint64(max(l.x[j], l.y[j]) - min(l.x[j], l.y[j]))
		}
		return sum
	case ir.MulPairs:
		product := func(j int) int64 { return l.x.signedLane(j, size/2) * l.y.signedLane(j, size/2) }
		return uint64(product(2*i) + product(2*i+1))
	case ir.MulLow:
		return l.x.lane(2*i, size/2) * l.y.lane(2*i, size/2)
	case ir.Blend:
		return l.blend(i)
	case ir.Shl, ir.UShr, ir.SShr:
		return l.arithmetic(l.op, l.x.lane(i, size), l.b)
	case ir.ShlLanes, ir.UShrLanes, ir.SShrLanes:
		if l.y.lane(i, size) >= uint64(8*size) {
			undefined("a lane's count is too large")
		}
		return l.arithmetic(l.op-ir.ShlLanes+ir.Shl, l.x.lane(i, size), l.y.lane(i, size))
	}
	if l.op >= ir.WordsToFloats {
		return l.convert(i)
	}
	return l.arithmetic(l.op, l.x.lane(i, size), l.y.lane(i, size))
}

func narrow(op ir.Op, x int64, bits int) uint64 {
	switch op {
	case ir.PackSigned:
		x = min(max(x, -1<<(bits-1)), 1<<(bits-1)-1)
	case ir.PackUnsigned:
		x = min(max(x, 0), 1<<bits-1)
	}
	return uint64(x)
}

func (l *laneOperands) blend(i int) uint64 {
	switch l.x.signedLane(i, l.size) {
	case -1:
		return l.y.lane(i, l.size)
	case 0:
	default:
		undefined("a mask's lane is neither all ones nor all zeros")
	}
	return l.z.lane(i, l.size)
}

func (l *laneOperands) convert(i int) uint64 {
	const word, double = 4, 8
	toWord := func(t ir.Type) uint64 {
		if x := float(t, l.x.lane(i, t.Size())); x > -1<<31 && x < 1<<31 {
			return uint64(int32(x))
		}
		return 1 << 31
	}
	switch {
	case l.op == ir.WordsToFloats:
		return convert(ir.IToF, ir.I32, ir.F32, l.x.lane(i, word))
	case l.op == ir.FloatsToWords:
		return toWord(ir.F32)
	case l.op == ir.WordsToDoubles:
		return convert(ir.IToF, ir.I32, ir.F64, l.x.lane(i, word))
	case l.op == ir.FloatsToDoubles:
		return convert(ir.FExt, ir.F32, ir.F64, l.x.lane(i, word))
	case l.op == ir.SaturateFloats:
		return convert(ir.Saturate, ir.F32, ir.I32, l.x.lane(i, word))
	case i >= ir.VectorSize/double:
		return 0
	case l.op == ir.SaturateDoubles:
		return convert(ir.Saturate, ir.F64, ir.I32, l.x.lane(i, double))
	case l.op == ir.DoublesToWords:
		return toWord(ir.F64)
	}
	return convert(ir.FTrunc, ir.F64, ir.F32, l.x.lane(i, double))
}

func (l *laneOperands) arithmetic(op ir.Op, a, b uint64) uint64 {
	t, bits := ir.I64, 8*l.size
	switch {
	case l.typ == ir.F32x4:
		t = ir.F32
	case l.typ == ir.F64x2:
		t = ir.F64
	case op != ir.UShr && op != ir.UMulHigh && op != ir.UMin && op != ir.UMax:
		a, b = uint64(int64(a<<(64-bits))>>(64-bits)), uint64(int64(b<<(64-bits))>>(64-bits))
	}
	switch op {
	case ir.LanesEq, ir.LanesLt, ir.LanesLe:
		if compare([...]ir.Cond{ir.Eq, ir.Lt, ir.Le}[op-ir.LanesEq], t, a, b) {
			return 1<<64 - 1
		}
		return 0
	case ir.Min, ir.Max, ir.UMin, ir.UMax:
		if compare([...]ir.Cond{ir.Lt, ir.Gt, ir.ULt, ir.UGt}[op-ir.Min], t, a, b) {
			return a
		}
		return b
	case ir.SMulHigh, ir.UMulHigh:
		return a * b >> bits
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FSqrt:
		return floatArithmetic(op, t, a, b)
	}
	return integerArithmetic(op, ir.I64, a, b)
}
