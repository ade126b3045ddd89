package regalloc

import "math"

// This file cuts up a piece that found no register. Every cut is in a gap
// between instructions, and any cut is correct, since resolve.go joins whatever
// it is given. The art is to cut where moves are cheap, so the ways are tried
// from the coarsest to the finest.

// A stage is the next way in which a piece may be split.
type stage uint8

const (
	// byZone parts the lean blocks and the cold ones from the rest.
	byZone stage = iota
	// byLoop makes a piece for each outermost loop that has uses.
	byLoop
	// byConflict keeps a register everywhere but near the calls, or other
	// pieces, that are in the way, if they run less often than the uses.
	byConflict
	// byRun leaves the piece at home, but for runs of uses in straight code.
	byRun
	// byPair does likewise, with shorter runs.
	byPair
	// byUse leaves it at home, but for each use that needs a register.
	byUse

	atHome   // it has no register, for good
	replaced // by the pieces that it was cut into
)

type splitter struct {
	windows, best []interval
	// What is left over by the cut in progress.
	restSpans []span
	restUses  []use
}

func (a *Allocator) split(id pieceID) {
	p := &a.pieces[id]
	if p.density == math.MaxFloat32 {
		panic("regalloc: an instruction needs more registers than there are")
	}
	a.windows = a.windows[:0]
	switch {
	case p.stage <= byZone && a.findZones(p):
		a.requeue(a.cut(id, byLoop, false), byLoop)
	case p.stage <= byLoop && a.findLoops(p):
		a.requeue(a.cut(id, byLoop, false), byConflict)
	case p.stage <= byConflict && !p.sparse && a.splitByConflict(id):
	default:
		a.splitByUses(id)
	}
}

func (a *Allocator) requeue(id pieceID, next stage) {
	if id != 0 {
		a.pieces[id].stage = next
		a.enqueue(id)
	}
}

func (a *Allocator) findZones(p *piece) bool {
	hull := a.hullOf(p)
	if end := a.startOf(a.f.Lean); hull.from < end && end < hull.to {
		a.windows = append(a.windows, interval{0, end})
	}
	if start := a.coldStart(); hull.from < start && start < hull.to {
		a.windows = append(a.windows, interval{start, hull.to + hull.to%2})
	}
	return len(a.windows) > 0
}

func (a *Allocator) findLoops(p *piece) bool {
	hull, covered := a.hullOf(p), point(0)
	for _, u := range a.usesOf(p) {
		if u.at < covered || u.weight == 0 {
			continue
		}
		var window interval
		for l := a.blockAt(u.at).Loop; l != 0; l = a.f.Loops[l].Parent {
			loop := interval{a.startOf(int(a.f.Loops[l].First)), a.startOf(int(a.f.Loops[l].End))}
			if loop.from <= hull.from && hull.to <= loop.to {
				break
			}
			window = loop
		}
		if window.to != 0 {
			a.windows, covered = append(a.windows, window), window.to
		}
	}
	return len(a.windows) > 0
}

const (
	// conflictShare is how much of a piece's weight may go on stepping aside.
	conflictShare = 0.75
	// conflictsPerUse bounds the search for conflicts.
	conflictsPerUse = 4
)

func (a *Allocator) splitByConflict(id pieceID) bool {
	p := &a.pieces[id]
	if hull := a.hullOf(p); a.chainAt(hull.from) == a.chainAt(hull.to-1) && a.blockAt(hull.from).Loop == 0 {
		return false
	}
	best, limit := noReg, p.weight*conflictShare
	// No register that calls destroy can do better than calls alone allow.
	regs, volatile := a.regsFor(p), a.regsFor(p)&^a.machine.Preserved
	floor := a.findConflicts(p, volatile.last(), fixed, limit)
	for ; regs != 0; regs = regs.Rest() {
		if volatile.Has(regs.First()) && floor >= limit {
			continue
		}
		if cost := a.findConflicts(p, regs.First(), busy, limit); cost < limit {
			best, limit = regs.First(), cost
			a.windows, a.best = a.best, a.windows
		}
	}
	if best == noReg {
		return false
	}
	a.windows, a.best = a.best, a.windows
	if kept := a.cut(id, byRun, true); kept != 0 {
		a.pieces[kept].stage = byRun
		a.assign(&a.pieces[kept], best)
	}
	return true
}

// findConflicts makes a window of each stretch of a block, between uses, in which
// a register is taken. It returns what leaving the register there would cost, or
// gives up at the limit.
func (a *Allocator) findConflicts(p *piece, reg Reg, by layer, limit float32) (cost float32) {
	a.windows = a.windows[:0]
	moves := float32(1.25) // a load, and a share of the one store
	if g := &a.groups[p.group]; g.many {
		moves = 2.5
	} else if g.home.Kind() == InConst {
		moves = 0.5
	}
	uses, covered := a.usesOf(p), point(0)
	budget := conflictsPerUse * (len(uses) + 2)
	for _, s := range a.spansOf(p) {
		for cost < limit {
			at := a.grid.first(by, reg, interval{max(s.from, covered), s.to})
			if at == s.to {
				break
			}
			budget--
			if budget == 0 {
				return limit
			}
			block := a.blockAt(at)
			window := block.extent()
			for ; len(uses) > 0 && uses[0].at/2 <= at/2; uses = uses[1:] {
				if u := &uses[0]; u.at/2 == at/2 {
					cost += u.weight
				} else {
					window.from = max(window.from, u.at&^1+2)
				}
			}
			if len(uses) > 0 {
				window.to = min(window.to, uses[0].at&^1)
			}
			if n := len(a.windows); n > 0 && window.from <= covered && at-covered < 2 {
				a.windows[n-1].to = window.to
			} else {
				a.windows = append(a.windows, interval{max(window.from, covered), window.to})
				cost += float32(moves * block.Freq) // rounded, lest a host fuse it with the addition
			}
			covered = window.to
		}
	}
	return cost
}

// splitByUses sends a piece home, except where its uses are better off in a register.
func (a *Allocator) splitByUses(id pieceID) {
	p := &a.pieces[id]
	hull, way := a.hullOf(p), max(p.stage, byRun)
	for ; ; way++ {
		a.findRuns(p, way)
		if len(a.windows) != 1 || a.windows[0].from > hull.from || a.windows[0].to < hull.to {
			break
		}
	}
	if len(a.windows) > 0 {
		id = a.cut(id, min(way+1, byUse), false)
	}
	if id != 0 {
		a.sendHome(&a.pieces[id])
	}
}

func (a *Allocator) sendHome(p *piece) { p.stage, a.groups[p.group].spilled = atHome, true }

func (a *Allocator) findRuns(p *piece, way stage) {
	// Two uses that are so many points apart are worth an eviction.
	regs, near := a.regsFor(p), point(10)
	if way == byPair {
		near = 3
	} else if way == byUse {
		regs = 0
	}
	a.windows = a.windows[:0]
	for uses := a.usesOf(p); len(uses) > 0; {
		window, count, worthwhile := a.findRun(uses, regs, near)
		if worthwhile {
			a.windows = append(a.windows, window)
		}
		uses = uses[count:]
	}
}

// findRun returns a window around the first of the uses, and as many more as are
// near or as one of the registers is free for. The run is worthwhile if it must
// have a register, or would save a load.
func (a *Allocator) findRun(uses []use, regs RegSet, near point) (window interval, count int, worthwhile bool) {
	start := uses[0].at &^ 1
	window = interval{start, start + 2}
	chain, checked, weighty, free := a.chainAt(start), uses[0].at, 0, regs
	for _, u := range uses {
		if u.at >= window.to {
			if a.chainAt(u.at) != chain {
				break
			}
			step := interval{checked, u.at + 1}
			free = a.grid.without(busy, free, step)
			if free == 0 && u.at-checked > near {
				break
			}
			regs = a.grid.without(fixed, regs, step)
			if regs == 0 {
				break
			}
			checked, window.to = u.at, u.at&^1+2
		}
		if u.weight > 0 {
			weighty++
		}
		count++
		worthwhile = worthwhile || u.role.needsReg() || weighty > 1 && free != 0
	}
	return window, count, worthwhile
}

// cut replaces a piece. What lies in the windows is queued at the given stage,
// as a piece for each or, if joined, as one. It returns what is left, or 0.
func (a *Allocator) cut(id pieceID, next stage, joined bool) pieceID {
	p := &a.pieces[id]
	p.stage = replaced
	g, spans, uses := p.group, a.spansOf(p), a.usesOf(p)
	a.groups[g].split = true
	a.restSpans, a.restUses = a.restSpans[:0], a.restUses[:0]
	firstSpan, firstUse := len(a.spans), len(a.uses)
	for i, w := range a.windows {
		a.restSpans, spans = takeSpans(a.restSpans, spans, w.from)
		a.restUses, uses = takeUses(a.restUses, uses, w.from)
		a.spans, spans = takeSpans(a.spans, spans, w.to)
		a.uses, uses = takeUses(a.uses, uses, w.to)
		if !joined || i == len(a.windows)-1 {
			a.requeue(a.addPiece(g, firstSpan, firstUse), next)
			firstSpan, firstUse = len(a.spans), len(a.uses)
		}
	}
	a.spans = append(append(a.spans, a.restSpans...), spans...)
	a.uses = append(append(a.uses, a.restUses...), uses...)
	return a.addPiece(g, firstSpan, firstUse)
}

// takeSpans moves to dst whatever of src lies before a point. A span that
// straddles the point keeps its old start in grid.starting, harmlessly, since
// a piece that has been cut has no register.
func takeSpans(dst, src []span, end point) (_, rest []span) {
	for len(src) > 0 && src[0].from < end {
		s := src[0]
		if s.to > end {
			s.to, src[0].from = end, end
			return append(dst, s), src
		}
		dst, src = append(dst, s), src[1:]
	}
	return dst, src
}

func takeUses(dst, src []use, end point) (_, rest []use) {
	for len(src) > 0 && src[0].at < end {
		dst, src = append(dst, src[0]), src[1:]
	}
	return dst, src
}

// addPiece makes a piece of the newest spans and uses. It returns 0 if there are none.
func (a *Allocator) addPiece(g groupID, firstSpan, firstUse int) pieceID {
	if firstSpan == len(a.spans) {
		return 0
	}
	id := pieceID(len(a.pieces))
	for i := firstSpan; i < len(a.spans); i++ {
		a.spans[i].piece = id
	}
	a.pieces = append(a.pieces, piece{
		spans: slice{uint32(firstSpan), uint32(len(a.spans))},
		uses:  slice{uint32(firstUse), uint32(len(a.uses))},
		group: g, reg: noReg,
	})
	a.weigh(&a.pieces[id])
	return id
}
