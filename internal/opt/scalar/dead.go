package scalar

import (
	"slices"

	"ww/internal/ir"
	"ww/internal/opt/edit"
	"ww/internal/reuse"
)

// This file is dead code elimination, of instructions and of block parameters:
// it marks what effects and exits read, and sweeps the rest. Every branch counts
// as needed, so a loop that does nothing still does it forever.
//
// Marking is one walk backwards, which meets each value after its uses. The exception
// is what a back edge passes, whose definitions are followed from a work list.

// RemoveDeadCode is the first step of clean.
func (c *Cleaner) RemoveDeadCode(e *edit.Editor) edit.Changes {
	c.Editor = e
	c.live = reuse.Zeroed(c.live, len(c.F.Insts))
	c.position = reuse.Dirty(c.position, len(c.F.Insts))
	c.replaceTrivialParams()
	for _, id := range slices.Backward(c.CFG.Order) {
		c.markBlock(id)
	}
	c.Replaced.Reset()
	leaves := len(c.F.Blocks[ir.Entry].Insts)
	for _, id := range c.CFG.Order {
		c.sweep(id)
	}
	if len(c.F.Blocks[ir.Entry].Insts) != leaves {
		c.FindLeaves()
	}
	return 0
}

// replaceTrivialParams finds the parameters that are given only one value, besides themselves.
func (c *Cleaner) replaceTrivialParams() {
	for _, id := range c.Body() {
		for i, param := range c.F.Blocks[id].Params {
			c.position[param] = uint32(i)
			if only := c.SoleArgument(c.CFG.Preds(id), i, param); only != ir.None {
				c.Replaced.Replace(param, only)
			}
		}
	}
}

func (c *Cleaner) markBlock(id ir.BlockID) {
	b, live := c.F.Block(id), c.live
	c.mark(&b.Control)
	c.markAll(b.Results)
	for _, v := range slices.Backward(b.Insts) {
		in := c.F.Inst(v)
		if !live[v] && !c.isRoot(in) {
			continue
		}
		c.Replaced.InInst(c.F, in)
		x, y, z := in.Padded()
		live[v], live[x], live[y], live[z] = true, true, true, true
		if in.Op.Is(ir.Calls) {
			c.markAll(c.F.CallArgs(in))
		}
	}
	for i, param := range b.Params {
		if live[param] {
			c.markArguments(id, i)
		}
	}
	c.followWork()
}

// markArguments marks what the edges to a block give to one of its parameters.
func (c *Cleaner) markArguments(id ir.BlockID, index int) {
	for _, p := range c.CFG.Preds(id) {
		if arg := &c.F.Edge(p).Args[index]; c.CFG.Retreats(p.From, id) {
			c.need(arg)
		} else {
			c.mark(arg)
		}
	}
}

func (c *Cleaner) markAll(uses []ir.Value) {
	for i := range uses {
		c.mark(&uses[i])
	}
}

// mark brings a use up to date, and marks its value, which the walk has yet to meet.
func (c *Cleaner) mark(use *ir.Value) {
	*use = c.Replaced.Of(*use)
	c.live[*use] = true
}

func (c *Cleaner) isRoot(in *ir.Inst) bool {
	return in.Op.Is(ir.Effect) || c.KeepsLoads && in.Op == ir.Load && !c.F.Insts[in.Args[0]].Op.Is(ir.Leaf)
}

func (c *Cleaner) followWork() {
	for len(c.work) > 0 {
		v := c.work[len(c.work)-1]
		c.work = c.work[:len(c.work)-1]
		in := c.F.Inst(v)
		c.needAll(in.Operands())
		switch {
		case in.Op == ir.Param:
			for _, p := range c.CFG.Preds(in.Block()) {
				c.need(&c.F.Edge(p).Args[c.position[v]])
			}
		case in.Op.Is(ir.Calls):
			c.needAll(c.F.CallArgs(in))
		}
	}
}

func (c *Cleaner) needAll(uses []ir.Value) {
	for i := range uses {
		c.need(&uses[i])
	}
}

// need is mark for a value that the walk may have passed.
func (c *Cleaner) need(use *ir.Value) {
	v := c.Replaced.Of(*use)
	*use = v
	if !c.live[v] {
		c.live[v] = true
		c.work = append(c.work, v)
	}
}

func (c *Cleaner) sweep(id ir.BlockID) {
	b := c.F.Block(id)
	b.Insts = c.keepLive(b.Insts, b.Insts)
	if id == ir.Entry || !slices.ContainsFunc(b.Params, func(v ir.Value) bool { return !c.live[v] }) {
		return
	}
	for _, p := range c.CFG.Preds(id) {
		e := c.F.Edge(p)
		e.Args = c.keepLive(e.Args, b.Params)
	}
	b.Params = c.keepLive(b.Params, b.Params)
	for i, param := range b.Params {
		c.position[param] = uint32(i)
	}
}

// keepLive drops the elements of list whose counterpart in owners is dead.
func (c *Cleaner) keepLive(list, owners []ir.Value) []ir.Value {
	kept := list[:0]
	for i, v := range owners {
		if c.live[v] {
			kept = append(kept, list[i])
		}
	}
	return kept
}
