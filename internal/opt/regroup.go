package opt

import (
	"cmp"
	"slices"

	"ww/internal/ir"
	"ww/internal/reuse"
)

// This file reorders long sums of integers in innermost loops, and chains of
// And, Or or Xor, so that the terms that are ready first are combined first.
// Invariant terms come together, to be hoisted, and the value that one round
// hands to the next passes through as few operations as it can.

const (
	maxTerms = 12
	late     = 16 // cycles
)

type regrouper struct {
	*optimizer
	nodes []chainNode // by value
	terms []ir.Value
}

type chainNode struct {
	// ready estimates the cycle in which a round has the value. It is 0 for an invariant.
	ready uint32
	block ir.BlockID
	uses  uint8 // up to 2
	inner bool  // its one use is by the same operation, in the same block
}

func isAssociative(op ir.Op) bool { return op == ir.Add || op >= ir.And && op <= ir.Xor }

func (o *optimizer) regroup() {
	r, counted := &o.regrouper, false
	for loop := ir.LoopID(1); int(loop) < len(r.loopNest().All); loop++ {
		if _, _, sole := r.soleEdges(loop); !sole || !r.loops.All[loop].Innermost {
			continue
		}
		if !counted {
			r.countUses()
			counted = true
		}
		r.timeParams(loop)
		for _, id := range r.loops.Blocks(loop) {
			r.regroupBlock(loop, id)
		}
	}
	r.subst.Apply(r.f, r.cfg.Order)
}

func (r *regrouper) countUses() {
	r.nodes = reuse.Zeroed(r.nodes, len(r.f.Insts))
	r.eachUse(func(_ ir.BlockID, v ir.Value) { r.nodes[v].uses = min(r.nodes[v].uses+1, 2) })
	for _, id := range r.body() {
		for _, v := range r.f.Blocks[id].Params {
			r.nodes[v].block = id
		}
		for _, v := range r.f.Blocks[id].Insts {
			r.nodes[v].block = id
		}
	}
}

// timeParams makes late the parameters that the round before has to compute.
// Counters run ahead of everything else, and copies of parameters are a round old.
func (r *regrouper) timeParams(loop ir.LoopID) {
	_, back, _ := r.soleEdges(loop)
	for i, param := range r.f.Blocks[r.loops.All[loop].Header].Params {
		next := r.f.Edge(back).Args[i]
		base, _, _ := r.f.WithConst(ir.Add, next)
		if r.nodes[param].ready = late; base == param || r.f.Insts[next].Op == ir.Param && r.nodes[next].block == r.nodes[param].block {
			r.nodes[param].ready = 1
		}
	}
}

func (r *regrouper) readyIn(loop ir.LoopID, v ir.Value) uint32 {
	if node := cell(&r.nodes, v); r.loops.Contains(loop, node.block) {
		return node.ready
	}
	return 0
}

func (r *regrouper) regroupBlock(loop ir.LoopID, id ir.BlockID) {
	b := r.f.Block(id)
	for _, v := range b.Params {
		if !r.loops.IsHeader(id) {
			r.nodes[v].ready = late
		}
	}
	for _, v := range b.Insts {
		if in := r.f.Inst(v); isAssociative(in.Op) {
			for _, operand := range in.Operands() {
				node := &r.nodes[operand]
				node.inner = node.uses == 1 && node.block == id && r.f.Insts[operand].Op == in.Op
			}
		}
	}
	for _, v := range b.Insts {
		in := r.f.Insts[v]
		var ready uint32
		for _, operand := range in.Operands() {
			ready = max(ready, r.readyIn(loop, operand))
		}
		r.nodes[v].ready = ready + latency(in.Op)
		if ready == 0 && in.Op.Is(ir.Pure) {
			r.nodes[v].ready = 0
		}
		if r.out = append(r.out, v); isAssociative(in.Op) && !r.nodes[v].inner && r.collectTerms(v) {
			r.reorder(loop, v)
		}
	}
	r.refill(id)
}

func latency(op ir.Op) uint32 {
	switch {
	case op == ir.Load || op == ir.Mul:
		return 4
	case isDivision(op) || op == ir.Result:
		return 12
	}
	return 1
}

// collectTerms lists the terms of the chain that ends in root, if it has a few.
func (r *regrouper) collectTerms(root ir.Value) bool {
	r.terms = append(r.terms[:0], r.f.Inst(root).Operands()...)
	for i := 0; i < len(r.terms) && len(r.terms) <= maxTerms; {
		if term := r.terms[i]; r.nodes[term].inner {
			r.terms = slices.Replace(r.terms, i, i+1, r.f.Inst(term).Operands()...)
		} else {
			i++
		}
	}
	return len(r.terms) > 2 && len(r.terms) <= maxTerms
}

// reorder replaces root by a chain of its terms, if that is ready sooner.
func (r *regrouper) reorder(loop ir.LoopID, root ir.Value) {
	slices.SortStableFunc(r.terms, func(a, b ir.Value) int { return cmp.Compare(r.readyIn(loop, a), r.readyIn(loop, b)) })
	ready := r.readyIn(loop, r.terms[0])
	for _, term := range r.terms[1:] {
		if ready = max(ready, r.readyIn(loop, term)); ready > 0 {
			ready++
		}
	}
	if ready >= r.nodes[root].ready {
		return
	}
	r.pos = r.f.Pos[root]
	op, sum := r.f.Insts[root].Op, r.terms[0]
	for _, term := range r.terms[1:] {
		sum = r.fold.Binary(op, sum, term)
	}
	r.nodes[root].ready = ready
	r.subst.Replace(root, sum)
	r.chances |= toClean
}
