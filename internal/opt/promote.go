package opt

import (
	"slices"

	"ww/internal/ir"
)

// promoteLoop keeps in a variable each place at an invariant address that the
// loop loads, and changes only by storing to just that place. The stores stay:
// they are off the critical path, and memory is then right at every exit.
func (h *hoister) promoteLoop() {
	count := 0
	for i, v := range h.writes.insts {
		// The loads may be where the bounds that were found for the store do not hold.
		store, p := h.f.Insts[v], h.memory.touched(h.f.Inst(v))
		if count == maxPromoted {
			return
		}
		if store.Op == ir.Store && store.Width() == ir.Full && h.isInvariant(h.loop, store.Args[0]) && h.isFirstOfItsKind(i, &p) && h.isThere(&p) && h.promote(&store) {
			count++
		}
	}
}

// isFirstOfItsKind reports whether only later stores just like write i may change its place p.
func (h *hoister) isFirstOfItsKind(i int, p *place) bool {
	store := h.f.Inst(h.writes.insts[i])
	for j, v := range h.writes.insts {
		if j != i && h.memory.overlap(p, &h.writes.places[j]) && (j < i || !h.sameAccess(store, h.f.Inst(v), ir.Store)) {
			return false
		}
	}
	return !h.writes.hidden(&h.memory, p)
}

// sameAccess reports whether in is an op that moves the same type at the same address as store.
func (h *hoister) sameAccess(store, in *ir.Inst, op ir.Op) bool {
	return in.Op == op && in.Args[0] == store.Args[0] && in.Offset() == store.Offset() && in.Aux == store.Aux && h.accessType(in) == h.accessType(store)
}

func (h *hoister) promote(store *ir.Inst) bool {
	blocks := h.loops.Blocks(h.loop)
	isLoad := func(v ir.Value) bool { return h.sameAccess(store, h.f.Inst(v), ir.Load) }
	if !slices.ContainsFunc(blocks, func(id ir.BlockID) bool { return slices.ContainsFunc(h.f.Blocks[id].Insts, isLoad) }) {
		return false
	}
	t := h.accessType(store)
	variable := h.ssa.New(t)
	h.pos = h.f.Blocks[h.preheader].Pos
	first := h.emit(ir.Inst{Op: ir.Load, Type: t, Args: [3]ir.Value{store.Args[0], ir.None, store.Args[2]}})
	h.flush(h.preheader)
	*cell(&h.home, first) = h.preheader
	h.ssa.Set(variable, h.preheader, first)
	for _, id := range blocks {
		b := h.f.Block(id)
		b.Insts = slices.DeleteFunc(b.Insts, func(v ir.Value) bool {
			if in := h.f.Inst(v); h.sameAccess(store, in, ir.Store) {
				h.ssa.Set(variable, id, in.Args[1])
			} else if isLoad(v) {
				h.replaced = append(h.replaced, replacement{v, h.ssa.Get(variable, id)})
				return true
			}
			return false
		})
	}
	return true
}
