package regalloc

import (
	"slices"

	"ww/internal/reuse"
)

// This file turns the pieces' registers into operand locations and moves.
//
// A value that has been split needs a move wherever control passes from one of
// its locations to another. A move to its slot is a store. Since the value
// never changes, one store after its definition does for all of those, and is
// chosen unless they run less often, as they do around a cold call.

// A fragment is a span with its final location.
type fragment struct {
	interval
	loc Loc
	// clean says that the value was loaded from its slot on the only way here.
	clean bool
}

// A pendingMove is in the list of those that happen at once, at a place.
type pendingMove struct {
	from, to Loc
	next     uint32
}

// A store is a move to a value's slot that may turn out not to be needed.
type store struct {
	place uint32
	from  Loc
}

type resolver struct {
	keys, slotEnds []uint64
	freeSlots      []uint32
	splitSpans     []uint32 // by value, the head of a list of its spans
	fragments      []fragment
	leaving        []uint32 // by block, the fragment in which the value in hand leaves it
	stores         []store
	storeCost      float32

	pending   []pendingMove
	pendingAt []uint32 // by place
	lifted    []uint32 // by block, the moves that follow those before its exit
}

func (a *Allocator) resolve() {
	f := a.f
	a.result.insts = uint32(len(f.Insts))
	a.pending = append(a.pending[:0], pendingMove{})
	a.pendingAt = reuse.Zeroed(a.pendingAt, len(f.Insts)+len(f.Edges))
	a.assignSlots()
	a.locateOperands()
	a.joinSplitValues()
	a.serveConstraints()
	a.bindParams()
	a.liftEdgeMoves()
	a.sequenceAll()
}

func (a *Allocator) addMove(place uint32, from, to Loc) {
	if from != to && to != Nowhere {
		a.pending = append(a.pending, pendingMove{from, to, a.pendingAt[place]})
		a.pendingAt[place] = uint32(len(a.pending) - 1)
	}
}

// assignSlots gives a home to each group that needs one. Groups whose hulls are
// apart share a slot.
func (a *Allocator) assignSlots() {
	a.keys, a.slotEnds, a.freeSlots = a.keys[:0], a.slotEnds[:0], a.freeSlots[:0]
	for i := range a.pieces {
		p := &a.pieces[i]
		if g := &a.groups[p.group]; p.stage == atHome && g.home == Nowhere {
			g.home = slotLoc(0)
			a.keys = append(a.keys, uint64(g.hull.from)<<32|uint64(p.group))
			a.slotEnds = append(a.slotEnds, uint64(g.hull.to)<<32|uint64(p.group))
		}
	}
	slices.Sort(a.keys)
	slices.Sort(a.slotEnds)
	a.result.Slots = 0
	ends := a.slotEnds
	for _, start := range a.keys {
		for ; ends[0]>>32 <= start>>32; ends = ends[1:] {
			a.freeSlots = append(a.freeSlots, a.groups[uint32(ends[0])].home.Slot())
		}
		slot := a.result.Slots
		if n := len(a.freeSlots) - 1; n >= 0 {
			slot, a.freeSlots = a.freeSlots[n], a.freeSlots[:n]
		} else {
			a.result.Slots++
		}
		a.groups[uint32(start)].home = slotLoc(slot)
	}
}

func (a *Allocator) locOf(p *piece) Loc {
	if p.reg != noReg {
		return p.reg.Loc()
	}
	return a.groups[p.group].home
}

// locateOperands gives each operand the location of its value at its point, and
// lists the spans of the values that may have several.
func (a *Allocator) locateOperands() {
	a.splitSpans = reuse.Zeroed(a.splitSpans, len(a.values))
	for i := range a.pieces {
		p := &a.pieces[i]
		if p.stage == replaced {
			continue
		}
		loc := a.locOf(p)
		for _, u := range a.usesOf(p) {
			a.f.Operands[u.operand].Loc = loc
		}
		if a.groups[p.group].split {
			for i := p.spans.first; i < p.spans.end; i++ {
				s := &a.spans[i]
				s.next, a.splitSpans[s.vreg] = a.splitSpans[s.vreg], i
			}
		}
	}
}

func (a *Allocator) joinSplitValues() {
	a.leaving = reuse.Dirty(a.leaving, len(a.f.Blocks))
	for v, head := range a.splitSpans {
		if head != 0 && a.spans[head].next != 0 && a.findFragments(head) {
			a.join(&a.values[v])
		}
	}
}

// findFragments sorts a list of spans, and reports whether their locations differ.
func (a *Allocator) findFragments(head uint32) (differ bool) {
	a.keys, a.fragments = a.keys[:0], a.fragments[:0]
	for i := head; i != 0; i = a.spans[i].next {
		a.keys = append(a.keys, uint64(a.spans[i].from)<<32|uint64(i))
	}
	slices.Sort(a.keys)
	for _, key := range a.keys {
		s := &a.spans[uint32(key)]
		loc := a.locOf(&a.pieces[s.piece])
		a.fragments = append(a.fragments, fragment{interval: s.interval, loc: loc})
		differ = differ || loc != a.fragments[0].loc
	}
	return differ
}

// join adds the moves between a value's fragments.
func (a *Allocator) join(value *valueInfo) {
	home := a.groups[value.group].home
	a.stores, a.storeCost = a.stores[:0], 0
	for i := range a.fragments {
		frag := &a.fragments[i]
		first, last := a.blockOf[frag.from/2], a.blockOf[(frag.to-1)/2]
		var before *fragment
		if block, preds := &a.f.Blocks[first], a.predsOf(first); i > 0 && frag.from != readPoint(block.First) {
			before = &a.fragments[i-1]
			a.transfer(frag.from/2, before, frag.loc, home, block.Freq)
		} else if i > 0 && len(preds) == 1 {
			before = &a.fragments[a.leaving[preds[0].block]]
		}
		frag.clean = before != nil && (before.loc == home || before.clean) && a.blocks[first].chain == a.blocks[last].chain
		for b := first; b <= last; b++ {
			a.leaving[b] = uint32(i)
		}
	}
	for i := range a.fragments {
		frag := &a.fragments[i]
		for b := a.blockOf[frag.from/2]; b <= a.blockOf[(frag.to-1)/2]; b++ {
			if b == value.block || readPoint(a.f.Blocks[b].First) < frag.from {
				continue
			}
			for _, p := range a.predsOf(b) {
				if before := &a.fragments[a.leaving[p.block]]; before.loc != frag.loc {
					a.transfer(a.result.insts+p.edge, before, frag.loc, home, a.f.Edges[p.edge].Freq)
				}
			}
		}
	}
	a.placeStores(value, home)
}

func (a *Allocator) transfer(place uint32, from *fragment, to, home Loc, freq float32) {
	if to != home {
		a.addMove(place, from.loc, to)
	} else if from.loc != home && !from.clean && home.Kind() == InSlot {
		a.stores = append(a.stores, store{place, from.loc})
		a.storeCost += freq
	}
}

func (a *Allocator) placeStores(value *valueInfo, home Loc) {
	born := a.fragments[0].loc
	switch {
	case born == home:
		value.stored = true
	case a.storeCost < a.f.Blocks[value.block].Freq:
		for _, s := range a.stores {
			a.addMove(s.place, s.from, home)
		}
	case value.fixed != noReg:
		value.stored = true
		a.addMove(value.home.from/2, value.fixed.Loc(), home)
	default:
		value.stored = true
		a.addMove(value.home.from/2+1, born, home)
	}
}

// serveConstraints adds the moves to and from fixed and tied operands.
func (a *Allocator) serveConstraints() {
	for inst := range uint32(len(a.f.Insts)) {
		operands := a.f.OperandsOf(inst)
		for i := range operands {
			switch op := &operands[i]; op.Role {
			case UseFixed:
				a.addMove(inst, op.Loc, op.Reg.Loc())
				op.Loc = op.Reg.Loc()
			case UseTied:
				a.addMove(inst, op.Loc, operands[0].Loc)
				op.Loc = operands[0].Loc
			case DefFixed:
				a.addMove(inst+1, op.Reg.Loc(), op.Loc)
				op.Loc = op.Reg.Loc()
			}
		}
	}
}

func (a *Allocator) bindParams() {
	for e, edge := range a.f.Edges {
		params, args := a.f.bindings(edge)
		for i := range params {
			if arg := &a.values[args[i].VReg]; !arg.stored || a.groups[arg.group].home != params[i].Loc {
				a.addMove(a.result.insts+uint32(e), args[i].Loc, params[i].Loc)
			}
		}
	}
}
