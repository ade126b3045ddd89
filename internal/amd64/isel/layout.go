package isel

import (
	"slices"

	"ww/internal/ir"
	"ww/internal/regalloc"
	"ww/internal/reuse"
)

// This file orders the blocks in three zones. First come the lean blocks, which
// lead from the entry to an early return without a call or a loop. Then come the
// ordinary ones, in reverse postorder with each loop in one run. Last come the
// cold ones. Every block still follows its dominators.

type zone uint8

const (
	ordinary zone = iota
	lean
	cold
)

// Guesses about how often things happen.
const (
	loopTrips = 8
	coldShare = 1.0 / 128 // of a block's runs that go on to a cold block
	// leastShare of its loop's trips run a block that is not cold, however
	// many branches lead to it.
	leastShare = 1.0 / 16
	mostTrips  = 1e12
)

// maxLeanInsts keeps the lean zone small enough to do without preserved registers.
const maxLeanInsts = 96

type layout struct {
	f     *ir.Func
	cfg   ir.CFG
	loops ir.Loops

	order  []ir.BlockID
	blocks []placement // by block
	trips  []loopGuess // by loop
	count  [3]int      // of blocks, by zone
}

type placement struct {
	index uint32 // in order
	freq  float32
	zone  zone
	// aborts says that every path from here soon ends without returning, and
	// returns that a lean path leads to a return.
	aborts, returns bool
}

type loopGuess struct {
	entries float32 // how often the loop is entered
	exits   float32 // how many edges leave it for blocks that are not cold
}

func (l *layout) compute(f *ir.Func) {
	l.f = f
	l.cfg.Compute(f)
	l.loops.Compute(&l.cfg)
	l.blocks = reuse.Zeroed(l.blocks, len(f.Blocks))
	l.findCold()
	l.findLean()
	l.guessFrequencies()
	l.order = l.order[:0]
	for _, z := range [...]zone{lean, ordinary, cold} {
		start := len(l.order)
		for _, b := range l.loops.Blocks(ir.NoLoop) {
			if l.blocks[b].zone == z {
				l.blocks[b].index = uint32(len(l.order))
				l.order = append(l.order, b)
			}
		}
		l.count[z] = len(l.order) - start
	}
}

func (l *layout) isCold(b ir.BlockID) bool { return l.blocks[b].zone == cold }

// findCold marks the blocks that are said to be cold, those that can only abort,
// and those that are reached only through such blocks.
func (l *layout) findCold() {
	below := l.cfg.Order[1:]
	for _, b := range slices.Backward(below) {
		block := l.f.Block(b)
		l.blocks[b].aborts = block.Exit != ir.Return &&
			!slices.ContainsFunc(block.Succs, func(e ir.Edge) bool { return !l.blocks[e.To].aborts })
	}
	for _, b := range below {
		warm := slices.ContainsFunc(l.cfg.Preds(b), func(p ir.Pred) bool {
			return !l.isCold(p.From) && l.cfg.Index(p.From) < l.cfg.Index(b)
		})
		if !warm || l.blocks[b].aborts || l.f.Blocks[b].Cold {
			l.blocks[b].zone = cold
		}
	}
}

// needsFrame reports whether a block makes a call or names a slot.
func (l *layout) needsFrame(b *ir.Block) bool {
	return slices.ContainsFunc(b.Insts, func(v ir.Value) bool {
		in := l.f.Inst(v)
		return isCall(in) || slices.ContainsFunc(in.Operands(), func(x ir.Value) bool { return l.f.Insts[x].Op == ir.SlotAddr })
	})
}

func (l *layout) findLean() {
	if len(l.cfg.Order) == 1 {
		return
	}
	budget := maxLeanInsts
	for _, b := range l.cfg.Order {
		block := l.f.Block(b)
		if l.isCold(b) || slices.ContainsFunc(l.cfg.Preds(b), func(p ir.Pred) bool { return l.blocks[p.From].zone != lean }) {
			continue
		}
		if size := l.sizeOf(block); size <= budget && !l.needsFrame(block) {
			l.blocks[b].zone, budget = lean, budget-size
		}
	}
	for _, b := range slices.Backward(l.cfg.Order) {
		if p, block := &l.blocks[b], l.f.Block(b); p.zone == lean {
			p.returns = block.Exit == ir.Return || slices.ContainsFunc(block.Succs, func(e ir.Edge) bool { return l.blocks[e.To].returns })
			if !p.returns {
				p.zone = ordinary
			}
		}
	}
}

func (l *layout) sizeOf(b *ir.Block) (size int) {
	for _, v := range b.Insts {
		if !floats(l.f.Insts[v].Op) {
			size++
		}
	}
	return size
}

// guessFrequencies shares each block's runs evenly among its successors. A loop
// multiplies what enters it, and its exits share that again.
func (l *layout) guessFrequencies() {
	l.trips = reuse.Zeroed(l.trips, len(l.loops.All))
	for _, b := range l.cfg.Order {
		if loop := l.loops.Of(b); loop != ir.NoLoop && !l.isCold(b) {
			for _, e := range l.f.Blocks[b].Succs {
				if left := l.loopLeft(b, e.To); left != ir.NoLoop && !l.isCold(e.To) {
					l.trips[left].exits++
				}
			}
		}
	}
	l.blocks[ir.Entry].freq = 1
	for _, b := range l.loops.Blocks(ir.NoLoop) {
		p, loop := &l.blocks[b], l.loops.Of(b)
		if l.loops.IsHeader(b) {
			l.trips[loop].entries = p.freq
			p.freq = min(p.freq*loopTrips, mostTrips)
		}
		least := float32(leastShare)
		if loop != ir.NoLoop {
			least *= l.trips[loop].entries * loopTrips
		}
		if p.zone == cold {
			least *= coldShare
		}
		p.freq = max(p.freq, min(least, mostTrips))
		l.shareRuns(b)
	}
}

// loopLeft returns the outermost loop that an edge leaves, or NoLoop.
func (l *layout) loopLeft(from, to ir.BlockID) (left ir.LoopID) {
	for loop := l.loops.Of(from); loop != ir.NoLoop && !l.loops.Contains(loop, to); loop = l.loops.All[loop].Parent {
		left = loop
	}
	return left
}

func (l *layout) shareRuns(b ir.BlockID) {
	succs, freq := l.f.Blocks[b].Succs, l.blocks[b].freq
	var ways float32
	for _, e := range succs {
		if l.isCold(e.To) == l.isCold(b) && l.loopLeft(b, e.To) == ir.NoLoop {
			ways++
		}
	}
	for _, e := range succs {
		to, left := &l.blocks[e.To], l.loopLeft(b, e.To)
		switch {
		case l.cfg.Index(e.To) <= l.cfg.Index(b):
		case l.isCold(e.To) && !l.isCold(b):
			to.freq += freq * coldShare
		case left != ir.NoLoop:
			to.freq += min(freq, l.trips[left].entries/max(l.trips[left].exits, 1))
		default:
			to.freq += freq / max(ways, 1)
		}
	}
}

// describe gives the allocator's function its blocks' frequencies, loops and zones.
func (l *layout) describe(f *regalloc.Func) {
	f.Lean, f.Cold = l.count[lean], l.count[cold]
	f.Loops = reuse.Zeroed(f.Loops, len(l.loops.All))
	for i, b := range l.order {
		f.Blocks[i].Freq = l.blocks[b].freq
		if loop := l.loops.Of(b); loop != ir.NoLoop && !l.isCold(b) {
			f.Blocks[i].Loop = uint32(loop)
			f.Loops[loop].End = uint32(i + 1)
		}
	}
	for id := 1; id < len(f.Loops); id++ {
		loop := &f.Loops[id]
		loop.First, loop.Parent = l.blocks[l.loops.All[id].Header].index, uint32(l.loops.All[id].Parent)
		f.Loops[loop.Parent].End = max(f.Loops[loop.Parent].End, loop.End)
	}
}
