package opt

import (
	"slices"

	"ww/internal/ir"
	"ww/internal/reuse"
)

// This file removes the instructions and block parameters that nothing needs:
// it marks what effects and exits read, and sweeps the rest. Every branch counts
// as needed, so a loop that does nothing still does it forever.

type sweeper struct {
	*optimizer
	live     []bool
	position []uint32 // of a parameter, among its block's
	work     []ir.Value
}

func (s *sweeper) removeDeadCode() {
	s.graph()
	s.live = reuse.Zeroed(s.live, len(s.f.Insts))
	s.position = reuse.Dirty(s.position, len(s.f.Insts))
	s.replaceTrivialParams()
	for _, id := range slices.Backward(s.cfg.Order) {
		s.markBlock(s.f.Block(id))
	}
	s.subst.Reset()
	leaves := len(s.f.Blocks[ir.Entry].Insts)
	for _, id := range s.cfg.Order {
		s.sweep(id)
	}
	if len(s.f.Blocks[ir.Entry].Insts) != leaves {
		s.fold.Reset(s.f, s.emitTo)
	}
}

// replaceTrivialParams finds the parameters that are given only one value, besides themselves.
func (s *sweeper) replaceTrivialParams() {
	for _, id := range s.body() {
		for i, param := range s.f.Blocks[id].Params {
			s.position[param] = uint32(i)
			if only := s.soleArgument(s.cfg.Preds(id), i, param); only != ir.None {
				s.subst.Replace(param, only)
			}
		}
	}
}

// soleArgument returns the one value, other than itself, that the edges give to
// param, the parameter at index i, or None.
func (o *optimizer) soleArgument(edges []ir.Pred, i int, param ir.Value) ir.Value {
	only := ir.None
	for _, p := range edges {
		if arg := o.subst.Of(o.f.Edge(p).Args[i]); arg != param && arg != only {
			if only != ir.None {
				return ir.None
			}
			only = arg
		}
	}
	return only
}

func (s *sweeper) markBlock(b *ir.Block) {
	s.need(&b.Control)
	for i := range b.Results {
		s.need(&b.Results[i])
	}
	for _, v := range b.Insts {
		if s.f.Insts[v].Op.Is(ir.Effect) {
			s.need(&v)
		}
	}
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		in := &s.f.Insts[v]
		for i := range in.Op.NumArgs() {
			s.need(&in.Args[i])
		}
		switch in.Op {
		case ir.Param:
			for _, p := range s.cfg.Preds(ir.BlockID(in.Args[0])) {
				s.need(&s.f.Edge(p).Args[s.position[v]])
			}
		case ir.Call, ir.CallIndirect:
			args := s.f.CallArgs(in)
			for i := range args {
				s.need(&args[i])
			}
		}
	}
}

// need marks the value at a use, which it first brings up to date.
func (s *sweeper) need(use *ir.Value) {
	v := s.subst.Of(*use)
	if *use = v; !s.live[v] {
		s.live[v] = true
		s.work = append(s.work, v)
	}
}

func (s *sweeper) sweep(id ir.BlockID) {
	b := s.f.Block(id)
	b.Insts = s.keepLive(b.Insts, b.Insts)
	if id == ir.Entry || !slices.ContainsFunc(b.Params, func(v ir.Value) bool { return !s.live[v] }) {
		return
	}
	for _, p := range s.cfg.Preds(id) {
		e := s.f.Edge(p)
		e.Args = s.keepLive(e.Args, b.Params)
	}
	b.Params = s.keepLive(b.Params, b.Params)
	for i, param := range b.Params {
		s.position[param] = uint32(i)
	}
}

// keepLive drops the elements of list whose counterpart in owners is dead.
func (s *sweeper) keepLive(list, owners []ir.Value) []ir.Value {
	kept := list[:0]
	for i, v := range owners {
		if s.live[v] {
			kept = append(kept, list[i])
		}
	}
	return kept
}
