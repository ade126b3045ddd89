package regalloc

import "ww/internal/reuse"

// This file orders moves that are meant to happen at once. No two have the same
// destination, so they form trees that hang off cycles. A move is safe when
// nothing is left that reads its destination, which unwinds the trees. A cycle
// of registers is then a series of swaps, and any other goes through Scratch.

type sequencer struct {
	// traffic is by register, then by slot, with one more that stands for every
	// constant. It is zero between lists.
	traffic []traffic
}

type traffic struct {
	readers uint32
	writer  uint32 // the pending move that is yet to write here, or 0
}

func (a *Allocator) trafficAt(l Loc) *traffic {
	switch l.Kind() {
	case InReg:
		return &a.traffic[l.Reg()]
	case InSlot:
		return &a.traffic[MaxRegs+l.Slot()]
	}
	return &a.traffic[len(a.traffic)-1]
}

func (a *Allocator) sequenceAll() {
	r := &a.result
	a.traffic = reuse.Zeroed(a.traffic, MaxRegs+int(r.Slots)+1)
	r.moves, r.first = r.moves[:0], reuse.Dirty(r.first, len(a.pendingAt)+1)
	for place, head := range a.pendingAt {
		r.first[place] = uint32(len(r.moves))
		switch m := &a.pending[head]; {
		case head == 0:
		case m.next == 0:
			r.moves = append(r.moves, Move{From: m.from, To: m.to})
		default:
			a.sequence(head)
		}
	}
	r.first[len(a.pendingAt)] = uint32(len(r.moves))
}

func (a *Allocator) sequence(head uint32) {
	for i := head; i != 0; i = a.pending[i].next {
		a.trafficAt(a.pending[i].from).readers++
		a.trafficAt(a.pending[i].to).writer = i
	}
	for i := head; i != 0; i = a.pending[i].next {
		for to := a.trafficAt(a.pending[i].to); to.writer != 0 && to.readers == 0; {
			m := &a.pending[to.writer]
			a.result.moves = append(a.result.moves, Move{From: m.from, To: m.to})
			to.writer = 0
			to = a.trafficAt(m.from)
			to.readers--
		}
	}
	for i := head; i != 0; i = a.pending[i].next {
		if start := a.pending[i].to; a.trafficAt(start).writer != 0 {
			a.rotate(start)
		}
	}
}

// rotate makes the moves of the cycle that start is in.
func (a *Allocator) rotate(start Loc) {
	source := func(to Loc) Loc { return a.pending[a.trafficAt(to).writer].from }
	swap := start.Kind() == InReg
	for l := source(start); l != start; l = source(l) {
		swap = swap && l.Kind() == InReg
	}
	moves := a.result.moves
	if !swap {
		moves = append(moves, Move{From: start, To: Scratch})
	}
	for to := start; ; {
		from := source(to)
		*a.trafficAt(to) = traffic{}
		if from == start {
			if !swap {
				moves = append(moves, Move{From: Scratch, To: to})
			}
			a.result.moves = moves
			return
		}
		moves = append(moves, Move{from, to, swap})
		to = from
	}
}
