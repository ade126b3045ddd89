package opt

import (
	"slices"

	"ww/internal/ir"
)

// This file unrolls, completely, innermost loops that run a few times, counted by
// constants. It allows more inside another loop, and for a loop that indexes a
// small slot, since constant indexes let that be split.

const (
	maxTrips           = 16
	maxUnrolledWeight  = 40
	maxUnrolledInLoop  = 120
	maxUnrolledToSplit = 160
)

type unrolling struct {
	rotation
	trips int
}

func (o *optimizer) unrollLoops() {
	loops := o.loopNest()
	var chosen []unrolling
	for loop := ir.LoopID(1); int(loop) < len(loops.All); loop++ {
		inward, ok := o.staysIn(loop, loops.All[loop].Header)
		if !ok || !loops.All[loop].Innermost || o.f.Blocks[loops.All[loop].Header].Cold {
			continue
		}
		r := rotation{loop, inward}
		if trips, ok := o.countTrips(r); ok && o.isWorthUnrolling(loop, trips) {
			chosen = append(chosen, unrolling{r, trips})
		}
	}
	if len(chosen) == 0 {
		return
	}
	// Later headers come first, so the edge into a loop has not yet been copied.
	o.copier.reset()
	for _, u := range chosen {
		o.unroll(u)
	}
	o.copier.repair()
	o.chances |= toSplit | toUnroll
}

// stepOf returns the first value of a header's parameter and the constant that
// each round adds to it, if the loop has one way in and one way back.
func (o *optimizer) stepOf(loop ir.LoopID, param ir.Value) (first ir.Value, step uint64, ok bool) {
	entry, back, sole := o.soleEdges(loop)
	if !sole || o.f.Insts[param].Op != ir.Param {
		return ir.None, 0, false
	}
	i := slices.Index(o.f.Blocks[o.loops.All[loop].Header].Params, param)
	if i < 0 {
		return ir.None, 0, false
	}
	base, step, ok := o.f.WithConst(ir.Add, o.f.Edge(back).Args[i])
	return o.f.Edge(entry).Args[i], step, ok && base == param
}

// countTrips returns how often the header's test lets the body run, if that is seldom.
func (o *optimizer) countTrips(r rotation) (trips int, ok bool) {
	test, ok := o.comparisonOn(ir.Pred{From: o.loops.All[r.loop].Header, Index: uint32(r.inward)})
	if !ok {
		return 0, false
	}
	first, step, counts := o.stepOf(r.loop, test.x)
	at, startsFixed := o.f.ConstBits(first)
	limit, endsFixed := o.f.ConstBits(test.y)
	if !counts || !startsFixed || !endsFixed {
		return 0, false
	}
	for t := o.f.TypeOf(first); trips <= maxTrips && test.cond.Holds(t, at&t.Mask(), limit); at += step {
		trips++
	}
	return trips, trips <= maxTrips
}

func (o *optimizer) isWorthUnrolling(loop ir.LoopID, trips int) bool {
	const counting = 3 // the step, the comparison and the branch, which go away
	total, limit := -counting, maxUnrolledWeight
	if o.loops.All[loop].Depth > 1 && trips <= 4 {
		limit = maxUnrolledInLoop
	}
	for _, id := range o.loops.Blocks(loop) {
		b := o.f.Block(id)
		total += weight(o.f, b)
		for _, v := range b.Insts {
			if in := o.f.Inst(v); in.Op == ir.Add && o.isSmallSlot(in.Args[0]) && o.isCounted(loop, in.Args[1]) {
				limit = maxUnrolledToSplit
			}
		}
	}
	return total*trips <= limit
}

func (o *optimizer) isSmallSlot(v ir.Value) bool {
	in := o.f.Inst(v)
	return in.Op == ir.SlotAddr && o.f.Slots[in.Slot()].Size <= maxSplitSize
}

// isCounted reports whether v is a counter of the loop, perhaps extended and scaled.
func (o *optimizer) isCounted(loop ir.LoopID, v ir.Value) bool {
	v, _, _ = o.f.WithConst(ir.Shl, v)
	v, _, _ = o.f.WithConst(ir.Mul, v)
	if in := o.f.Inst(v); in.Op == ir.ZExt32 || in.Op == ir.SExt32 {
		v = in.Args[0]
	}
	_, _, counts := o.stepOf(loop, v)
	return counts
}

// unroll puts a copy of the loop for each trip ahead of its header, which then leaves.
func (o *optimizer) unroll(u unrolling) {
	f, blocks := o.f, o.loops.Blocks(u.loop)
	header := blocks[0]
	entry, back, _ := o.soleEdges(u.loop)
	latch := ir.BlockID(slices.Index(blocks, back.From))
	for range u.trips {
		first := o.copier.copyLoop(blocks, false)
		f.Edge(entry).To = first
		f.Block(first).JumpTo(f.Blocks[first].Succs[u.inward])
		if entry = (ir.Pred{From: first + latch, Index: back.Index}); latch == 0 {
			entry.Index = 0
		}
	}
	f.Block(header).JumpTo(f.Blocks[header].Succs[1-u.inward])
}
