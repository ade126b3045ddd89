package opt

import (
	"slices"

	"ww/internal/ir"
)

// This file bounds the counters of a loop. A parameter of the header is a
// counter if each way back adds a constant to it, in one direction, and is
// guarded by a comparison that leaves no room for the sum to wrap. It then never
// passes the guard's limit by more than a step, and never gets behind its first
// value.

const (
	maxBackEdges      = 4
	maxGuardHops      = 12
	maxFollowerParams = 32
)

// A guard is a comparison that holds whenever a back edge is taken.
type guard struct {
	edge ir.Pred
	comparison
}

// boundCounters learns about the parameters of a header, given its live edges.
func (s *simplifier) boundCounters(header ir.BlockID, entry ir.Pred, back []ir.Pred) {
	if len(back) > maxBackEdges {
		return
	}
	s.guards = s.guards[:0]
	for _, edge := range back {
		s.collectGuards(header, edge)
	}
	for i, param := range s.f.Blocks[header].Params {
		if s.subst.Of(param) == param && !s.f.TypeOf(param).IsFloat() {
			s.boundCounter(param, i, s.f.Edge(entry).Args[i], back)
		}
	}
	if len(back) == 1 {
		s.replaceFollowers(header, s.f.Edge(entry).Args, s.f.Edge(back[0]).Args)
	}
}

// replaceFollowers gets rid of each parameter that is always one step behind a
// counter, as i is behind i+1 once a loop that tests i+1 has been rotated.
func (s *simplifier) replaceFollowers(header ir.BlockID, first, next []ir.Value) {
	params := s.f.Blocks[header].Params
	for i, param := range params {
		leader := s.subst.Of(next[i])
		if s.f.Insts[leader].Op != ir.Param || s.subst.Of(param) != param || len(params) > maxFollowerParams {
			continue
		}
		j := slices.Index(params, leader)
		if j < 0 || j == i {
			continue
		}
		if base, step, ok := s.smallOffset(s.subst.Of(next[j])); ok && base == leader && s.isAhead(first[j], first[i], step) {
			s.pos = s.f.Blocks[header].Pos
			s.replace(param, s.fold.WithConst(ir.Add, leader, uint64(-step)))
		}
	}
}

// isAhead reports whether x is y plus step.
func (s *simplifier) isAhead(x, y ir.Value, step int64) bool {
	x, y = s.subst.Of(x), s.subst.Of(y)
	a, b := s.f.Inst(x), s.f.Inst(y)
	if a.Op == ir.Const && b.Op == ir.Const {
		return a.Int() == b.Int()+step
	}
	base, offset, ok := s.smallOffset(x)
	return ok && base == y && offset == step
}

func (s *simplifier) collectGuards(header ir.BlockID, back ir.Pred) {
	note := func(edge ir.Pred) {
		if c, ok := s.comparisonOn(edge); ok {
			s.guards = append(s.guards, guard{back, c})
		}
	}
	note(back)
	for b, hops := back.From, 0; b != header; b, hops = s.cfg.Idom(b), hops+1 {
		// The loop's own test matters most, and is at the far end of a long body.
		if hops == maxGuardHops {
			for _, child := range s.cfg.Children(header) {
				if s.cfg.Dominates(child, b) {
					b = child
					break
				}
			}
		}
		if preds := s.cfg.Preds(b); len(preds) == 1 {
			note(preds[0])
		}
	}
}

func (s *simplifier) boundCounter(param ir.Value, index int, first ir.Value, back []ir.Pred) {
	order := ir.Eq // of the counter to its first value
	reach := s.spanOf(first)
	for _, edge := range back {
		next := s.subst.Of(s.f.Edge(edge).Args[index])
		if next == param {
			continue
		}
		base, step, ok := s.smallOffset(next)
		if !ok || base != param {
			return
		}
		// A guard on the sum bounds the next counter only if no other edge gives one.
		if len(back) > 1 {
			next = ir.None
		}
		r, cond := s.reachOn(edge, counter{param, next, step, s.spanOf(first)})
		if cond == ir.Eq || order != ir.Eq && order != cond {
			return
		}
		order, reach = cond, reach.union(r)
	}
	if order != ir.Eq {
		s.define(param, reach.intersect(s.spanOf(param)))
		s.assume(comparison{order, param, first})
	}
}

type counter struct {
	param, next ir.Value
	step        int64
	first       span
}

// reachOn returns the values that a counter may take by way of one back edge,
// and how they compare to its first. That is Eq if no guard tells.
func (s *simplifier) reachOn(edge ir.Pred, c counter) (span, ir.Cond) {
	for _, g := range s.guards {
		if g.y == c.param || g.y == c.next {
			g.comparison = g.swapped()
		}
		if g.edge != edge || g.x != c.param && g.x != c.next {
			continue
		}
		if r, order, ok := c.reach(g.cond, s.spanOf(g.y), g.x == c.next); ok {
			return r, order
		}
	}
	return span{}, ir.Eq
}

// reach is reachOn for the guard that compares the counter, or if late its next
// value, to a member of limit.
func (c counter) reach(cond ir.Cond, limit span, late bool) (r span, order ir.Cond, ok bool) {
	bias := limit.bias(cond)
	low, high := c.first.bounds(bias)
	least, most := limit.admits(cond).bounds(bias)
	if c.step > 0 {
		if late {
			most = max(most, high)
		}
		if order, ok = ir.UGe, limit.mask-most >= uint64(c.step); !late {
			most += uint64(c.step)
		}
		high = max(high, most)
	} else {
		if late {
			least = min(least, low)
		}
		if order, ok = ir.ULe, least >= uint64(-c.step); !late {
			least -= uint64(-c.step)
		}
		low = min(low, least)
	}
	if bias != 0 {
		order -= ir.ULt - ir.Lt
	}
	return limit.between(low-bias, high-bias), order, ok
}
