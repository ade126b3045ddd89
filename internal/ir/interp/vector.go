package interp

import (
	"encoding/binary"

	"ww/internal/ir"
)

// A vector is as it would be in memory.
type vector [ir.VectorSize]byte

// lane returns lane i of those of a size, zero-extended.
func (v vector) lane(i, size int) uint64 {
	var word [8]byte
	copy(word[:], v[i*size:][:size])
	return binary.LittleEndian.Uint64(word[:])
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
	x, y := fr.vectors[in.Args[0]], fr.vectors[in.Args[1]]
	a, b := fr.operands(in)
	switch in.Op {
	case ir.Load:
		return vector(fr.Bytes(a+uint64(in.Offset()), ir.VectorSize))
	case ir.DropBytes:
		copy(result[:], x[b:])
		return result
	}
	size := in.Type.LaneSize()
	lanes, both := ir.VectorSize/size, [...]vector{x, y}
	for i := range lanes {
		var bits uint64
		switch in.Op {
		case ir.Splat:
			bits = a
		case ir.ZipLow:
			bits = both[i%2].lane(i/2, size)
		case ir.ZipHigh:
			bits = both[i%2].lane((lanes+i)/2, size)
		case ir.Narrow:
			bits = both[2*i/lanes].lane(2*i%lanes, size)
		case ir.SumBytes:
			for _, b := range x[i*size:][:size] {
				bits += uint64(b)
			}
		case ir.Shl, ir.UShr, ir.SShr:
			bits = laneArithmetic(in, x.lane(i, size), b)
		default:
			bits = laneArithmetic(in, x.lane(i, size), y.lane(i, size))
		}
		copy(result[i*size:][:size], binary.LittleEndian.AppendUint64(nil, bits))
	}
	return result
}

// laneArithmetic works out one lane. The caller drops the bits that are beyond it.
func laneArithmetic(in *ir.Inst, a, b uint64) uint64 {
	t, unused := ir.I64, 64-8*in.Type.LaneSize()
	switch {
	case in.Type == ir.F32x4:
		t = ir.F32
	case in.Type == ir.F64x2:
		t = ir.F64
	case in.Op != ir.UShr:
		a, b = uint64(int64(a<<unused)>>unused), uint64(int64(b<<unused)>>unused)
	}
	switch in.Op {
	case ir.LanesEq, ir.LanesLt, ir.LanesLe:
		if compare([...]ir.Cond{ir.Eq, ir.Lt, ir.Le}[in.Op-ir.LanesEq], t, a, b) {
			return 1<<64 - 1
		}
		return 0
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FSqrt:
		return floatArithmetic(in.Op, t, a, b)
	}
	return integerArithmetic(in.Op, ir.I64, a, b)
}
