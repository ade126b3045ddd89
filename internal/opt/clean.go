package opt

import (
	"slices"

	"ww/internal/ir"
)

// clean removes dead code, leads edges past empty blocks, joins blocks that
// always run one after the other, and works out which blocks are cold.
func (o *optimizer) clean() {
	o.sweeper.removeDeadCode()
	reshaped, leftDead := false, false
	for _, id := range slices.Backward(o.body()) {
		reshaped = o.absorbSuccessor(id) || reshaped
	}
	if reshaped {
		o.edgesChanged()
		reshaped = false
	}
	for _, id := range slices.Backward(o.body()) {
		for i := range o.f.Blocks[id].Succs {
			reshaped = o.bypass(&o.f.Blocks[id].Succs[i]) || reshaped
		}
		leftDead = o.tidyExit(id) || leftDead
	}
	if reshaped || leftDead {
		o.edgesChanged()
	}
	if leftDead {
		o.sweeper.removeDeadCode()
	}
	o.markCold()
}

// absorbSuccessor appends to a block the chain of those that only it leads to.
// They have no parameters, since dead code has just been removed.
func (o *optimizer) absorbSuccessor(id ir.BlockID) (changed bool) {
	if preds := o.cfg.Preds(id); len(preds) == 1 && preds[0].From != ir.Entry && o.f.Blocks[preds[0].From].Exit == ir.Jump {
		return false // the head of the chain will take it
	}
	for b := o.f.Block(id); b.Exit == ir.Jump && len(o.cfg.Preds(b.Succs[0].To)) == 1; changed = true {
		next := o.f.Block(b.Succs[0].To)
		b.Insts = append(b.Insts, next.Insts...)
		swapExits(b, next)
	}
	return changed
}

// bypass leads an edge past a block that only jumps.
func (o *optimizer) bypass(e *ir.Edge) bool {
	via := o.f.Block(e.To)
	if via.Exit != ir.Jump || len(via.Insts) > 0 {
		return false
	}
	onward := via.Succs[0]
	// The blocks that via dominates may use its parameters.
	if onward.To == e.To || len(via.Params) > 0 && len(o.cfg.Children(e.To)) > 0 {
		return false
	}
	// A cold block says that the edge is seldom taken. And copying many
	// arguments to many edges would make the function larger.
	if via.Cold && !o.f.Blocks[onward.To].Cold || len(onward.Args) > len(via.Params)+8 && len(o.cfg.Preds(e.To)) > 1 {
		return false
	}
	args := o.f.NewArgs(onward.Args)
	for i, arg := range args {
		if in := o.f.Inst(arg); in.Op == ir.Param && ir.BlockID(in.Args[0]) == e.To {
			args[i] = e.Args[o.sweeper.position[arg]]
		}
	}
	*e = ir.Edge{To: onward.To, Args: args}
	return true
}

func sameEdge(a, b ir.Edge) bool { return a.To == b.To && slices.Equal(a.Args, b.Args) }

// tidyExit gives a choice its simplest form, and reports whether it changed.
func (o *optimizer) tidyExit(id ir.BlockID) bool {
	b := o.f.Block(id)
	if b.Exit != ir.Branch && b.Exit != ir.Switch {
		return false
	}
	if !slices.ContainsFunc(b.Succs[1:], func(e ir.Edge) bool { return !sameEdge(e, b.Succs[0]) }) {
		b.JumpTo(b.Succs[0])
		return true
	}
	if len(b.Cases) == 1 {
		o.pos = b.Pos
		b.Control = o.fold.Cmp(ir.Ne, b.Control, o.fold.Const(o.f.TypeOf(b.Control), b.Cases[0]))
		b.Exit, b.Cases = ir.Branch, b.Cases[:0]
		o.flush(id)
	}
	cond, c, ok := o.f.WithConst(ir.Xor, b.Control)
	if !ok || c != 1 || b.Exit != ir.Branch {
		return false
	}
	b.Control, b.Succs[0], b.Succs[1] = cond, b.Succs[1], b.Succs[0]
	return true
}

// markCold makes a block cold if every way to it is: an edge from a cold block,
// or a choice that leads to a block already marked or one that never returns.
func (o *optimizer) markCold() {
	for _, id := range o.body() {
		b := o.f.Block(id)
		unlikely := isUnlikely(b)
		b.Cold = true
		for _, p := range o.cfg.Preds(id) {
			if from := o.f.Block(p.From); !from.Cold && !o.retreats(p.From, id) && (from.Exit == ir.Jump || !unlikely) {
				b.Cold = false
				break
			}
		}
		// A hot block must go somewhere. It may have been cold until a test before
		// it was decided, and then all the rest of the function would be lost.
		if !b.Cold && !slices.ContainsFunc(b.Succs, func(e ir.Edge) bool { return !isUnlikely(o.f.Block(e.To)) }) {
			for _, e := range b.Succs {
				o.f.Blocks[e.To].Cold = o.retreats(id, e.To)
			}
		}
	}
}

func isUnlikely(b *ir.Block) bool { return b.Cold || b.Exit == ir.Unreachable }

// finish joins the entry block to the first, and drops the slots that are unused.
func (o *optimizer) finish() {
	f := o.f
	if entry := f.Block(ir.Entry); len(o.graph().Preds(entry.Succs[0].To)) == 1 && len(entry.Succs[0].Args) == 0 {
		first := f.Block(entry.Succs[0].To)
		entry.Insts, first.Insts = append(entry.Insts, first.Insts...), first.Insts[:0]
		swapExits(entry, first)
	}
	if len(f.Slots) > 0 {
		o.dropUnusedSlots()
	}
}

func (o *optimizer) dropUnusedSlots() {
	f, old := o.f, len(o.f.Slots)
	renumbered := o.values[:0] // plus 1
	for _, id := range o.cfg.Order {
		for _, v := range f.Blocks[id].Insts {
			if in := f.Inst(v); in.Op == ir.SlotAddr {
				number := cell(&renumbered, in.Slot())
				if *number == 0 {
					f.Slots = append(f.Slots, f.Slots[in.Slot()])
					*number = ir.Value(len(f.Slots) - old)
				}
				in.Args[0] = *number - 1
			}
		}
	}
	f.Slots, o.values = slices.Delete(f.Slots, 0, old), renumbered
}
