package opt

import (
	"slices"

	"ww/internal/ir"
)

// This file threads jumps. When an edge brings constants that decide the
// branches ahead, it gets its own copy of the blocks up to the last of them,
// with jumps for branches. That removes the test of the tag after an inlined
// function has returned a tagged union, and the test of a bool made by && or ||.
// No path goes into a cycle's first block, so no loop gains a second way in.

const (
	maxThreadBlocks = 6
	maxThreadInsts  = 20
)

type threader struct {
	*optimizer
	path    []ir.Pred // the blocks to copy, and the edge that leaves each
	env     []binding
	inCycle []bool // by block: an edge from a later block leads to it
}

// A binding is a value that is constant on the path.
type binding struct {
	value ir.Value
	bits  uint64
}

func (o *optimizer) threadJumps() {
	t := &o.threader
	t.inCycle = t.inCycle[:0]
	for _, id := range t.body() {
		preds := t.cfg.Preds(id)
		*cell(&t.inCycle, id) = t.retreats(preds[len(preds)-1].From, id)
	}
	t.copier.reset()
	blocks, limit := len(t.f.Blocks), 2*len(t.f.Insts)+100
	for _, id := range t.body() {
		if preds := t.cfg.Preds(id); len(preds) > 1 && !t.inCycle[id] {
			for _, p := range preds {
				if len(t.f.Insts) < limit {
					t.thread(p, ir.BlockID(blocks))
				}
			}
		}
	}
	if len(t.f.Blocks) > blocks {
		t.copier.repair()
	}
}

// thread follows one edge. Blocks from firstCopy on are copies.
func (t *threader) thread(from ir.Pred, firstCopy ir.BlockID) {
	t.learnFrom(from)
	t.path = t.path[:0]
	decided, insts := 0, 0
	for edge := from; len(t.path) < maxThreadBlocks; {
		e := t.f.Edge(edge)
		b := t.f.Block(e.To)
		if insts += len(b.Insts) + len(b.Params)/4; e.To >= firstCopy || t.inCycle[e.To] || insts > maxThreadInsts || !t.execute(b, e.Args) {
			break
		}
		edge = ir.Pred{From: e.To}
		if b.Exit != ir.Jump {
			bits, known := t.lookUp(b.Control)
			if !known {
				break
			}
			edge.Index, decided = uint32(b.Taken(bits)), len(t.path)+1
		}
		t.path = append(t.path, edge)
	}
	if decided == 0 && t.bringsCondition(from) {
		t.divert(from)
	}
	for _, step := range t.path[:decided] {
		twin := t.divert(from)
		b := t.f.Block(twin)
		b.JumpTo(b.Succs[step.Index])
		from = ir.Pred{From: twin}
	}
}

// divert leads an edge to a new copy of its block.
func (t *threader) divert(edge ir.Pred) ir.BlockID {
	twin := t.copier.copyBlock(t.f.Edge(edge).To)
	t.f.Edge(edge).To = twin
	return twin
}

// bringsCondition reports whether an edge passes a comparison to a block that
// only branches on it. In a copy, the machine can branch on its flags.
func (t *threader) bringsCondition(edge ir.Pred) bool {
	e := t.f.Edge(edge)
	b := t.f.Block(e.To)
	i := slices.Index(b.Params, b.Control)
	return b.Exit == ir.Branch && len(b.Insts) == 0 && i >= 0 && t.f.Insts[e.Args[i]].Op == ir.Cmp
}

// learnFrom starts the environment with what taking an edge says.
func (t *threader) learnFrom(edge ir.Pred) {
	t.env = t.env[:0]
	b := t.f.Block(edge.From)
	// Any copy of the block before makes the same choice to get here.
	if preds := t.cfg.Preds(edge.From); b.Exit == ir.Jump && len(preds) == 1 {
		edge, b = preds[0], t.f.Block(preds[0].From)
	}
	if bits, ok := controlOn(b, edge.Index); ok {
		t.env = append(t.env, binding{b.Control, bits})
	}
	if c, ok := t.comparisonOn(edge); ok && c.cond == ir.Eq {
		if bits, ok := t.f.ConstBits(c.y); ok {
			t.env = append(t.env, binding{c.x, bits})
		}
	}
}

func (t *threader) lookUp(v ir.Value) (bits uint64, known bool) {
	for _, b := range t.env {
		if b.value == v {
			return b.bits, true
		}
	}
	return t.f.ConstBits(v)
}

// execute works out what it can of a block, and reports whether it is worth going on.
func (t *threader) execute(b *ir.Block, args []ir.Value) bool {
	for i, arg := range args {
		if bits, known := t.lookUp(arg); known {
			t.env = append(t.env, binding{b.Params[i], bits})
		}
	}
	if len(t.env) == 0 || len(b.Succs) == 0 {
		return false
	}
	for _, v := range b.Insts {
		in := t.f.Inst(v)
		if in.Op.IsCall() {
			return false
		}
		if in.Op < ir.Add || in.Op > ir.Bitcast || in.Op == ir.Select {
			continue
		}
		if x, known := t.lookUp(in.Args[0]); known {
			if y, known := t.lookUp(in.Args[1]); known || in.Args[1] == ir.None {
				if bits, ok := ir.Evaluate(in, t.f.TypeOf(in.Args[0]), x, y); ok {
					t.env = append(t.env, binding{v, bits})
				}
			}
		}
	}
	return true
}
