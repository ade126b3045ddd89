package opt

import "ww/internal/ir"

// This file vectorises reductions: integers that gather a term or two from each
// round, by an operation whose order does not matter, and that nothing else in
// the loop reads. Each lane gathers its own rounds, and the lanes are combined
// after the loop.

// maxGatherDepth limits the operations between a reduction and its next value.
const maxGatherDepth = 4

type reduction struct {
	param, first ir.Value
	// op is Add, And, Or or Xor; or Select, which keeps a term if it compares to
	// the best so far as better says.
	op     ir.Op
	better ir.Cond
	// extension, unless it is Nop, ends each round, so only size bytes matter.
	extension  ir.Op
	size, lane int
	// The vector before the first group, and after the one in hand.
	start, partial ir.Value
}

// translateReduction deals with one of the original's parameters.
func (v *vectorizer) translateReduction(loop ir.BlockID, index int) reduction {
	next := v.f.Edge(v.back).Args[index]
	r := reduction{param: v.f.Blocks[v.block].Params[index], first: v.f.Edge(v.entry).Args[index], size: v.f.TypeOf(next).Size()}
	if op := v.f.Insts[next].Op; isNarrowExtension(op) {
		r.extension, r.size = op, extendedSize(op)
	}
	v.pos, r.lane = v.f.Pos[next], max(r.size, v.leastLane())
	r.partial = v.varying(v.f.NewParam(loop, ir.IntegerLanes(r.lane)))
	if term := v.matchByteSum(r, next); term != ir.None {
		r.op = ir.Add
		r.partial = v.combine(r, v.integers(ir.SumBytes, 8, v.lanes(term, 1, 0), ir.None), r.partial)
	} else if term := v.matchBest(&r, next); term != ir.None {
		for part := range v.parts(r.lane) {
			r.partial = v.combine(r, v.lanes(term, r.lane, part), r.partial)
		}
	} else {
		for part := range v.parts(r.lane) {
			r.partial = v.gather(&r, next, part, maxGatherDepth)
		}
	}
	v.scalarCost += 2 // it is also a chain, which the rounds must wait on
	v.failed = v.failed || r.op == ir.Nop || v.f.TypeOf(next).IsFloat()
	if r.op == ir.Add || r.op == ir.Xor {
		r.start = v.constant(r.lane, 0)
	} else {
		r.start = v.splat(r.first, r.lane) // to gather it again changes nothing
	}
	return r
}

func isNarrowExtension(op ir.Op) bool { return ir.SExt8 <= op && op <= ir.ZExt16 }

// matchByteSum returns the term, if next adds one to the reduction that fits in a byte.
func (v *vectorizer) matchByteSum(r reduction, next ir.Value) ir.Value {
	if sum := v.f.Inst(next); sum.Op == ir.Add {
		for i, term := range sum.Operands() {
			if sum.Args[1-i] == r.param && v.laneFor(term, false) == 1 {
				return term
			}
		}
	}
	return ir.None
}

// matchBest returns the term, if next is the lesser or the greater of that and the reduction.
func (v *vectorizer) matchBest(r *reduction, next ir.Value) ir.Value {
	choice := v.f.Inst(next)
	if choice.Op != ir.Select || v.f.Insts[choice.Args[0]].Op != ir.Cmp {
		return ir.None
	}
	cmp, term, best := v.f.Inst(choice.Args[0]), choice.Args[1], choice.Args[2]
	c := comparison{cmp.Cond(), cmp.Args[0], cmp.Args[1]}
	if term == r.param {
		term, best, c.cond = best, term, c.cond.Negated()
	}
	if c.x == r.param {
		c = c.swapped()
	}
	if best != r.param || c.x != term || c.y != best || c.cond <= ir.Ne {
		return ir.None
	}
	r.op, r.better = ir.Select, strictly(c.cond)
	return term
}

// gather returns the vector that x, which is on the way from a reduction to its
// next value, is for one part. A term that reads the reduction fails in lanes.
func (v *vectorizer) gather(r *reduction, x ir.Value, part, depth int) ir.Value {
	if x == r.param {
		return r.partial
	}
	in := v.f.Insts[x]
	left, right, kind := in.Args[0], in.Args[1], in.Op
	if kind == ir.Sub {
		kind = ir.Add
	}
	switch {
	case depth == 0 || v.isInvariant(v.loop, x):
	case isNarrowExtension(in.Op) && extendedSize(in.Op) >= r.size:
		return v.gather(r, left, part, depth-1)
	case in.Op == ir.Select:
		return v.blend(v.mask(left, r.lane, part), v.gather(r, right, part, depth-1), v.gather(r, in.Args[2], part, depth-1))
	case kind == r.op || r.op == ir.Nop && (kind == ir.Add || kind == ir.And || kind == ir.Or || kind == ir.Xor):
		if r.op = kind; in.Op != ir.Sub && !v.reads(left, r.param, depth-1) {
			left, right = right, left
		}
		return v.integers(in.Op, r.lane, v.gather(r, left, part, depth-1), v.lanes(right, r.lane, part))
	}
	v.failed = true
	return ir.None
}

// reads reports whether x is param, or is computed from it within so many steps.
func (v *vectorizer) reads(x, param ir.Value, depth int) bool {
	for _, operand := range v.f.Inst(x).Operands() {
		if depth > 0 && v.reads(operand, param, depth-1) {
			return true
		}
	}
	return x == param
}

func (v *vectorizer) combine(r reduction, x, y ir.Value) ir.Value {
	if r.op == ir.Select {
		return v.blend(v.compare(r.better, ir.IntegerLanes(r.lane), x, y), x, y)
	}
	return v.integers(r.op, r.lane, x, y)
}

// total adds to out what makes a reduction's scalar from its last vector, by halving that.
func (v *vectorizer) total(r reduction) ir.Value {
	v.setup, v.steps = v.setup[:0], v.steps[:0]
	x, t := r.partial, v.f.TypeOf(r.param)
	for half := ir.VectorSize / 2; half >= r.lane; half /= 2 {
		x = v.combine(r, v.integers(ir.DropBytes, r.lane, x, v.fold.Const(ir.I32, uint64(half))), x)
	}
	v.out = append(append(v.out, v.setup...), v.steps...)
	x = v.emit(ir.Inst{Op: ir.FirstLane, Type: t, Args: [3]ir.Value{x}})
	if r.op == ir.Add || r.op == ir.Xor {
		x = v.fold.Binary(r.op, r.first, x)
	}
	if r.extension != ir.Nop {
		x = v.fold.Unary(r.extension, t, x)
	}
	return x
}
