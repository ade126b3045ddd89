package opt

import "ww/internal/ir"

// maxStrides limits the registers that one loop spends on sums.
const maxStrides = 3

// reduceStrides turns base + counter*stride, in an innermost loop, into a sum
// that is carried from round to round, unless an address mode can scale by stride.
func (o *optimizer) reduceStrides() {
	h := &o.hoister
	if !h.loopNest().Any() {
		return
	}
	h.findHomes()
	for h.loop = 1; int(h.loop) < len(h.loops.All); h.loop++ {
		_, back, ok := h.plainEdges(h.loop)
		if !ok {
			continue
		}
		h.budget = maxStrides
		for _, id := range h.loops.Blocks(h.loop) {
			if !h.cfg.Dominates(id, back.From) {
				continue
			}
			for _, v := range h.f.Blocks[id].Insts {
				if sum := h.f.Insts[v]; sum.Op == ir.Add && h.budget > 0 && !h.reduce(v, sum.Args[0], sum.Args[1]) {
					h.reduce(v, sum.Args[1], sum.Args[0])
				}
			}
		}
	}
	h.subst.Apply(h.f, h.cfg.Order)
}

// reduce tries to replace sum, which adds base and product.
func (h *hoister) reduce(sum, base, product ir.Value) bool {
	scale := h.f.Insts[product]
	if _, count, ok := h.f.WithConst(ir.Shl, product); scale.Op != ir.Mul && (!ok || count <= 3) {
		return false
	}
	counter, stride := scale.Args[0], scale.Args[1]
	if scale.Op == ir.Mul && h.isInvariant(h.loop, counter) {
		counter, stride = stride, counter
	}
	first, step, counts := h.stepOf(h.loop, counter)
	if !counts || !h.isInvariant(h.loop, base) || !h.isInvariant(h.loop, stride) {
		return false
	}
	entry, back, _ := h.soleEdges(h.loop)
	h.pos = h.f.Pos[sum]
	start := h.fold.Binary(ir.Add, base, h.fold.Binary(scale.Op, first, stride))
	delta := h.fold.Binary(scale.Op, h.fold.Const(scale.Type, step), stride)
	h.flush(entry.From)
	carried := h.f.NewParam(h.loops.All[h.loop].Header, scale.Type)
	next := h.fold.Binary(ir.Add, carried, delta)
	h.flush(back.From)
	h.f.AddArg(h.f.Edge(entry), start)
	h.f.AddArg(h.f.Edge(back), next)
	h.subst.Replace(sum, carried)
	h.budget--
	h.chances |= toClean
	return true
}
