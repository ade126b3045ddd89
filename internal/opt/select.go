package opt

import (
	"slices"

	"ww/internal/ir"
)

// This file replaces a branch by conditional moves, when its arms do only a
// little arithmetic that cannot fail and then meet. Both arms then always run,
// which costs less than one wrong guess in ten.

const (
	maxSelects   = 2
	maxArmWeight = 3
)

func (o *optimizer) makeSelects() {
	changed := false
	for _, id := range slices.Backward(o.body()) {
		if b := o.f.Block(id); b.Exit == ir.Branch && !b.Cold && o.convertBranch(id) {
			changed = true
		}
	}
	if changed {
		o.edgesChanged()
		o.chances |= toClean
	}
}

// arm returns the instructions of the cheap block that e leads to, and the edge
// that leaves it; a return is an edge to the entry. For any other block it returns e.
func (o *optimizer) arm(e ir.Edge) ([]ir.Value, ir.Edge) {
	b := o.f.Block(e.To)
	// Several results are mostly a tagged union, and whether that is an error is easy to guess.
	if b.Exit != ir.Jump && len(b.Results) != 1 || b.Cold || len(b.Params) > 0 || len(o.cfg.Preds(e.To)) > 1 || len(b.Insts) > 2*maxArmWeight || weight(o.f, b) > maxArmWeight {
		return nil, e
	}
	for _, v := range b.Insts {
		if in := o.f.Inst(v); !in.Op.Is(ir.Pure) || in.Type.IsFloat() || in.Op == ir.FToI {
			return nil, e
		}
	}
	if b.Exit == ir.Return {
		return b.Insts, ir.Edge{To: ir.Entry, Args: b.Results}
	}
	return b.Insts, b.Succs[0]
}

// isMinOrMax reports whether choosing between x and y takes the lesser or the
// greater. That is the one choice of floats that machines make without a branch.
func (o *optimizer) isMinOrMax(cond, x, y ir.Value) bool {
	in := o.f.Inst(cond)
	return in.Op == ir.Cmp && (in.Cond() == ir.Lt || in.Cond() == ir.Gt) &&
		(in.Args[0] == x && in.Args[1] == y || in.Args[0] == y && in.Args[1] == x)
}

func (o *optimizer) convertBranch(id ir.BlockID) bool {
	b := o.f.Block(id)
	yesInsts, yes := o.arm(b.Succs[0])
	noInsts, no := o.arm(b.Succs[1])
	if yes.To != no.To {
		return false
	}
	selects := 0
	for i, v := range yes.Args {
		if v != no.Args[i] {
			if selects++; selects > maxSelects || o.f.TypeOf(v).IsFloat() && !o.isMinOrMax(b.Control, v, no.Args[i]) {
				return false
			}
		}
	}
	o.out, o.pos = append(append(o.out, yesInsts...), noInsts...), b.Pos
	args := o.f.NewArgs(yes.Args)
	for i, v := range args {
		if v != no.Args[i] {
			args[i] = o.fold.Make(ir.Inst{Op: ir.Select, Type: o.f.TypeOf(v), Args: [3]ir.Value{b.Control, v, no.Args[i]}})
		}
	}
	o.flush(id)
	if b.JumpTo(ir.Edge{To: yes.To, Args: args}); yes.To == ir.Entry {
		b.Exit, b.Succs, b.Results = ir.Return, b.Succs[:0], append(b.Results, args...)
	}
	return true
}
