package opt

import (
	"encoding/binary"

	"ww/internal/ir"
)

// This file translates a loop's instructions to vectors, for vectorize.go.
//
// It works on demand. A user asks for the low bytes of a value, in lanes of the
// size that suits it, so a sum that is stored as a byte is made in bytes though
// the IR has it as an I32. An operation that needs more, such as a shift to the
// right, is made in larger lanes, and then narrowed.
//
// The rounds of a group may fill several vectors, which are its parts.

type translator struct {
	// setup runs once, ahead of the vector loop, and steps is its body.
	setup, steps []ir.Value
	translated   map[request]ir.Value
	made         ir.Table
	// The work of a round of the original loop, and of the vector loop.
	scalarCost, vectorCost int
}

// A request is for one part of a value, in lanes of a size.
type request struct {
	value      ir.Value
	lane, part int
}

func (v *vectorizer) parts(lane int) int { return v.group * lane / ir.VectorSize }

// leastLane is the size of the lanes of which a group has just one vector.
func (v *vectorizer) leastLane() int { return ir.VectorSize / v.group }

func (v *vectorizer) translateLoop(loop ir.BlockID) {
	const counting = 2
	v.translator = translator{v.setup[:0], v.steps[:0], map[request]ir.Value{}, v.made, counting, counting}
	v.made.Reset(maxVectorizedInsts)
	v.round = v.varying(v.f.NewParam(loop, ir.I64))
	v.findSpans()
	for _, a := range v.accesses {
		v.translateAccess(a)
	}
	v.reductions = v.reductions[:0]
	for i, param := range v.f.Blocks[v.block].Params {
		if _, _, counts := v.stepOf(v.loop, param); !counts {
			v.reductions = append(v.reductions, v.translateReduction(loop, i))
		}
	}
}

// pays reports whether a group takes clearly less work than its rounds did.
func (v *vectorizer) pays() bool { return 3*v.vectorCost <= 2*v.scalarCost*v.group }

// findSpans has the simplifier work out what the loop's integers may be, from their definitions alone.
func (v *vectorizer) findSpans() {
	s := &v.simplifier
	define := func(x ir.Value) {
		if in := v.f.Inst(x); in.Type == ir.I32 || in.Type == ir.I64 {
			s.define(x, s.compute(in))
		}
	}
	for _, x := range v.f.Blocks[v.block].Insts {
		for _, operand := range v.f.Inst(x).Operands() {
			define(operand)
		}
		define(x)
	}
}

// laneFor returns the size of the least lane that, when extended, gives back all of x.
func (v *vectorizer) laneFor(x ir.Value, signed bool) int {
	r, lane := v.simplifier.spanOf(x), v.leastLane()
	for ; lane < v.f.TypeOf(x).Size(); lane *= 2 {
		half := int64(1) << (8*lane - 1)
		if low, high := r.signed(); signed && -half <= low && high < half || !signed && r.max() < 2*uint64(half) {
			break
		}
	}
	return lane
}

func (v *vectorizer) varying(x ir.Value) ir.Value {
	*cell(&v.home, x) = v.block
	return x
}

// step adds an instruction to the body of the vector loop.
func (v *vectorizer) step(in ir.Inst) ir.Value {
	v.steps = append(v.steps, v.varying(v.f.NewInst(in, v.pos)))
	return v.steps[len(v.steps)-1]
}

// make returns an operation of one or two operands, which is in the vector loop only if it must be.
func (v *vectorizer) make(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	if v.failed = v.failed || t.IsVector() && !op.Makes(t); v.failed {
		return ir.None
	}
	in := ir.Inst{Op: op, Type: t, Args: [3]ir.Value{x, y}}
	made := v.made.Cell(v.f, &in)
	switch {
	case *made != ir.None:
	case v.hasInvariantOperands(&in):
		*made = v.f.NewInst(in, v.pos)
		v.setup = append(v.setup, *made)
	default:
		*made = v.step(in)
		v.vectorCost += costOf(op, t)
	}
	return *made
}

func costOf(op ir.Op, t ir.Type) int {
	switch {
	case !t.IsVector():
		return 0 // it is part of an address
	case op == ir.Splat, op == ir.Narrow && t != ir.I32x4, op == ir.Mul && t == ir.I32x4:
		return 5
	}
	return 1
}

func (v *vectorizer) integers(op ir.Op, lane int, x, y ir.Value) ir.Value {
	return v.make(op, ir.IntegerLanes(lane), x, y)
}

func (v *vectorizer) constant(lane int, bits uint64) ir.Value {
	if bits == 0 || bits == 1<<64-1 {
		lane = 8 // so that all sizes share one register
	}
	return v.integers(ir.Splat, lane, v.fold.Const(ir.I64, bits), ir.None)
}

func (v *vectorizer) translateAccess(a access) {
	in := v.f.Insts[a.inst]
	if v.pos = v.f.Pos[a.inst]; !a.isStream {
		fixed := v.f.NewInst(in, v.pos)
		v.setup = append(v.setup, fixed)
		v.translated[request{value: a.inst}] = fixed
		return
	}
	t, index := ir.IntegerLanes(a.size), v.round
	if scale := t - ir.I8x16; scale > 0 {
		index = v.make(ir.Shl, ir.I64, index, v.fold.Const(ir.I64, uint64(scale)))
	}
	addr := v.make(ir.Add, ir.Ptr, a.start, index)
	for part := range v.parts(a.size) {
		offset := ir.Value(in.Offset() + int32(part*ir.VectorSize))
		if in.Op == ir.Load {
			v.translated[request{a.inst, a.size, part}] = v.step(ir.Inst{Op: ir.Load, Type: t, Args: [3]ir.Value{addr, ir.None, offset}})
		} else {
			v.step(ir.Inst{Op: ir.Store, Args: [3]ir.Value{addr, v.lanes(in.Args[1], a.size, part), offset}})
		}
		v.vectorCost++
	}
	v.scalarCost++
}

// lanes returns the low bytes of x in each round of a part. A lane is no larger than x.
func (v *vectorizer) lanes(x ir.Value, lane, part int) ir.Value {
	r := request{x, lane, part}
	if done, ok := v.translated[r]; ok || v.failed {
		return done
	}
	v.translated[r] = v.narrow(r, v.workingLane(x, lane))
	return v.translated[r]
}

// narrow serves a request by computing in lanes that may be larger.
func (v *vectorizer) narrow(r request, from int) ir.Value {
	if r.lane >= from {
		return v.translate(r)
	}
	half := func(part int) ir.Value { return v.narrow(request{r.value, 2 * r.lane, part}, from) }
	return v.integers(ir.Narrow, r.lane, half(2*r.part), half(2*r.part+1))
}

// workingLane returns the size of the least lanes in which so many bytes of x can be computed.
func (v *vectorizer) workingLane(x ir.Value, wanted int) int {
	switch in := v.f.Inst(x); {
	case in.Type.IsFloat():
		return in.Type.Size()
	case v.isInvariant(v.loop, x):
	case in.Op == ir.Load && !v.isInvariant(v.loop, in.Args[0]), in.Op == ir.RotL, in.Op == ir.RotR:
		return in.Width().Size(in.Type)
	case in.Op == ir.UShr || in.Op == ir.SShr:
		// The lanes hold the whole operand, or else all that is shifted into the wanted bytes.
		count, _ := v.f.ConstBits(in.Args[1])
		lane := min(v.laneFor(in.Args[0], in.Op == ir.SShr), wanted+int(count%in.Type.Bits()+7)/8)
		if in.Op == ir.SShr {
			return max(lane, 2)
		}
		return lane
	case in.Op == ir.Mul:
		return 2
	}
	return 1
}

func (v *vectorizer) translate(r request) ir.Value {
	in, lane := v.f.Insts[r.value], r.lane
	if v.isInvariant(v.loop, r.value) {
		return v.splat(r.value, lane)
	}
	if fixed, ok := v.translated[request{value: r.value}]; ok {
		return v.splat(fixed, lane)
	}
	if first, step, counts := v.stepOf(v.loop, r.value); counts {
		return v.count(first, step, r)
	}
	if r.part == 0 && in.Op != ir.Load {
		v.scalarCost++
	}
	operand := func(i int) ir.Value { return v.lanes(in.Args[i], lane, r.part) }
	switch op := in.Op; op {
	case ir.Load:
		if loaded, ok := v.translated[r]; ok {
			return loaded
		}
		return v.widen(r, in.Width() == ir.S8 || in.Width() == ir.S16)
	case ir.ZExt32, ir.SExt32:
		if lane == 8 {
			return v.widen(r, op == ir.SExt32)
		}
		return operand(0)
	case ir.Trunc, ir.Bitcast:
		return operand(0)
	case ir.ZExt8, ir.ZExt16, ir.SExt8, ir.SExt16:
		return v.extend(op, lane, operand(0))
	case ir.Mul:
		// A product of narrow factors is cheaper made narrow.
		for _, signed := range [...]bool{false, true} {
			if lane > max(2, v.laneFor(r.value, signed)) {
				return v.widen(r, signed)
			}
		}
		return v.integers(op, lane, operand(0), operand(1))
	case ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor:
		return v.integers(op, lane, operand(0), operand(1))
	case ir.Neg:
		return v.integers(ir.Sub, lane, v.constant(lane, 0), operand(0))
	case ir.Not:
		return v.invert(operand(0))
	case ir.Shl, ir.UShr, ir.SShr, ir.RotL, ir.RotR:
		if count, fixed := v.f.ConstBits(in.Args[1]); fixed {
			return v.shift(op, lane, operand(0), int(count%in.Type.Bits()))
		}
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv:
		return v.make(op, ir.LanesOf(in.Type), operand(0), operand(1))
	case ir.FSqrt:
		return v.make(op, ir.LanesOf(in.Type), operand(0), ir.None)
	case ir.FNeg:
		return v.make(ir.Xor, ir.LanesOf(in.Type), operand(0), v.constant(lane, signBit(lane)))
	case ir.FAbs:
		return v.make(ir.And, ir.LanesOf(in.Type), operand(0), v.constant(lane, signBit(lane)-1))
	case ir.Cmp:
		return v.integers(ir.Sub, lane, v.constant(lane, 0), v.mask(r.value, lane, r.part))
	case ir.Select:
		return v.blend(v.mask(in.Args[0], lane, r.part), operand(1), operand(2))
	}
	v.failed = true
	return ir.None
}

func signBit(lane int) uint64 { return 1 << (8*lane - 1) }

func (v *vectorizer) splat(x ir.Value, lane int) ir.Value {
	if t := v.f.TypeOf(x); t.IsFloat() {
		return v.make(ir.Splat, ir.LanesOf(t), x, ir.None)
	}
	return v.integers(ir.Splat, lane, x, ir.None)
}

// count returns the values of a counter: that of the group's first round, plus a constant in each lane.
func (v *vectorizer) count(first ir.Value, step uint64, r request) ir.Value {
	var offsets []byte
	lanes := ir.VectorSize / r.lane
	for i := range lanes {
		offsets = append(offsets, binary.LittleEndian.AppendUint64(nil, uint64(r.part*lanes+i)*step)[:r.lane]...)
	}
	low, high := v.constant(8, binary.LittleEndian.Uint64(offsets)), v.constant(8, binary.LittleEndian.Uint64(offsets[8:]))
	start := v.integers(ir.Add, r.lane, v.splat(first, r.lane), v.integers(ir.ZipLow, 8, low, high))
	advance := v.round
	if step != 1 {
		advance = v.make(ir.Mul, ir.I64, advance, v.fold.Const(ir.I64, step))
	}
	return v.integers(ir.Add, r.lane, v.integers(ir.Splat, r.lane, advance, ir.None), start)
}

// widen serves a request from lanes of half the size, which hold the whole value.
func (v *vectorizer) widen(r request, signed bool) ir.Value {
	half := r.lane / 2
	low, high := v.lanes(r.value, half, r.part/2), v.constant(half, 0)
	if signed {
		high = v.integers(ir.LanesLt, half, low, high)
	}
	return v.integers(ir.ZipLow+ir.Op(r.part%2), half, low, high)
}

// extendedSize returns how many bytes an extension within an I32 reads.
func extendedSize(op ir.Op) int {
	if op == ir.ZExt8 || op == ir.SExt8 {
		return 1
	}
	return 2
}

func (v *vectorizer) extend(op ir.Op, lane int, x ir.Value) ir.Value {
	switch size := extendedSize(op); {
	case lane <= size:
		return x
	case op == ir.ZExt8 || op == ir.ZExt16:
		return v.integers(ir.And, lane, x, v.constant(lane, 2*signBit(size)-1))
	default:
		return v.shift(ir.SShr, lane, v.shift(ir.Shl, lane, x, 8*(lane-size)), 8*(lane-size))
	}
}

func (v *vectorizer) shift(op ir.Op, lane int, x ir.Value, count int) ir.Value {
	switch bits := 8 * lane; {
	case op == ir.RotR:
		return v.shift(ir.RotL, lane, x, bits-count)
	case op == ir.RotL:
		return v.integers(ir.Or, lane, v.shift(ir.Shl, lane, x, count), v.shift(ir.UShr, lane, x, bits-count))
	case op == ir.SShr:
		count = min(count, bits-1)
	case count >= bits:
		return v.constant(lane, 0)
	case lane == 1:
		// Bytes are shifted in pairs, and the bits that cross over are cleared.
		kept := uint64(0xFF) >> count
		if op == ir.Shl {
			kept <<= count
		}
		return v.integers(ir.And, lane, v.shift(op, 2, x, count), v.constant(lane, kept))
	}
	return v.integers(op, lane, x, v.fold.Const(ir.I32, uint64(count)))
}

func (v *vectorizer) invert(x ir.Value) ir.Value {
	return v.integers(ir.Xor, 8, x, v.constant(8, 1<<64-1))
}

// blend takes x where the mask has ones, and else y.
func (v *vectorizer) blend(mask, x, y ir.Value) ir.Value {
	return v.integers(ir.Xor, 8, v.integers(ir.And, 8, v.integers(ir.Xor, 8, x, y), mask), y)
}

// mask returns a part of a bool, with ones all through the lanes where it is true.
func (v *vectorizer) mask(x ir.Value, lane, part int) ir.Value {
	in := v.f.Insts[x]
	if in.Op != ir.Cmp || v.isInvariant(v.loop, x) {
		// A bool is an I32, and so has no lanes of eight bytes.
		if lane <= 4 {
			return v.integers(ir.Sub, lane, v.constant(lane, 0), v.lanes(x, lane, part))
		}
	} else if size, cond := v.comparedIn(&in); lane == size {
		t := ir.IntegerLanes(lane)
		if scalar := v.f.TypeOf(in.Args[0]); scalar.IsFloat() {
			t = ir.LanesOf(scalar)
		}
		if part == 0 {
			v.scalarCost++
		}
		return v.compare(cond, t, v.lanes(in.Args[0], lane, part), v.lanes(in.Args[1], lane, part))
	} else if lane < size {
		return v.integers(ir.Narrow, lane, v.mask(x, 2*lane, 2*part), v.mask(x, 2*lane, 2*part+1))
	}
	half := v.mask(x, lane/2, part/2)
	return v.integers(ir.ZipLow+ir.Op(part%2), lane/2, half, half)
}

// comparedIn returns the size of the least lanes that decide a comparison, and how to compare those.
func (v *vectorizer) comparedIn(cmp *ir.Inst) (lane int, cond ir.Cond) {
	x, y, cond := cmp.Args[0], cmp.Args[1], cmp.Cond()
	if t := v.f.TypeOf(x); t.IsFloat() {
		return t.Size(), cond
	}
	// Extending the sign keeps both orders. Extending with zeros makes both the unsigned one.
	signed, unsigned := max(v.laneFor(x, true), v.laneFor(y, true)), max(v.laneFor(x, false), v.laneFor(y, false))
	if signed <= unsigned {
		return signed, cond
	}
	if ir.Lt <= cond && cond <= ir.Ge {
		cond += ir.ULt - ir.Lt
	}
	return unsigned, cond
}

func (v *vectorizer) compare(cond ir.Cond, t ir.Type, x, y ir.Value) ir.Value {
	switch cond {
	case ir.Eq:
		return v.make(ir.LanesEq, t, x, y)
	case ir.Ne:
		return v.invert(v.compare(ir.Eq, t, x, y))
	case ir.Lt:
		return v.make(ir.LanesLt, t, x, y)
	case ir.Le:
		if ir.LanesLe.Makes(t) {
			return v.make(ir.LanesLe, t, x, y)
		}
		return v.invert(v.compare(ir.Gt, t, x, y))
	case ir.Gt, ir.Ge:
		return v.compare(cond.Swapped(), t, y, x)
	}
	bias := v.constant(t.LaneSize(), signBit(t.LaneSize()))
	return v.compare(cond-ir.ULt+ir.Lt, t, v.make(ir.Xor, t, x, bias), v.make(ir.Xor, t, y, bias))
}
