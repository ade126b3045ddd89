package inline

import (
	"ww/internal/ir"
	"ww/internal/reuse"
)

// This file copies a callee's body in place of a call.

type expander struct {
	copies []ir.Value  // by value of the body
	slots  []ir.SlotID // by slot of the body, plus 1

	site      ir.Pos
	expansion uint32
	positions []movedPos // by Pos
	adoption
}

// A movedPos is what a position of a body became, in one expansion.
type movedPos struct {
	expansion uint32
	pos       ir.Pos
}

func (x *expander) resetCopies(f *ir.Func) {
	x.copies = reuse.Dirty(x.copies, len(f.Insts))
	x.copies[ir.None] = ir.None
}

// translate makes an instruction that was copied from src to dst name the copies of its operands.
func (x *expander) translate(src, dst *ir.Func, copied ir.Value) {
	in := dst.Inst(copied)
	in.Renumber(x.copies)
	if in.Op.Is(ir.Calls) {
		in.Args[2] = dst.NewList(src.CallArgs(in))
		x.mapValues(dst.CallArgs(in))
	}
}

func (x *expander) mapValues(values []ir.Value) {
	for i, v := range values {
		values[i] = x.copies[v]
	}
}

// expand copies a body in place of a call, which would be next in the block at. It
// returns the block in which the caller goes on, and the call's results.
func (n *Inliner) expand(callee *body, call ir.Value, at ir.BlockID) (rest ir.BlockID, results ir.Results) {
	f := n.F
	n.site = f.Pos[call]
	n.beginAdoption(callee)
	defer n.endAdoption(callee)
	n.expansion++
	n.resetCopies(&callee.Func)
	n.slots = reuse.Zeroed(n.slots, len(callee.Slots))
	n.bindArguments(callee, call)
	n.copyInsts(callee, callee.Block(ir.Entry))
	if only := callee.Block(1); only.Exit == ir.Return && len(only.Params) == 0 {
		n.copyInsts(callee, only)
		for i, v := range only.Results {
			results[i] = n.copies[v]
		}
		return at, results
	}

	n.Flush(at)
	rest = n.TakeExit(at)
	for i, resultType := range n.Module.Sigs[callee.Sig].Results {
		results[i] = f.NewParam(rest, resultType)
	}
	// The body's block i becomes rest+i, but for its entry.
	for i := 1; i < len(callee.Blocks); i++ {
		id := f.NewBlock()
		f.Blocks[id].Cold = callee.Blocks[i].Cold || f.Blocks[at].Cold
	}
	n.copyExit(callee.Block(ir.Entry), at, rest)
	for i := 1; i < len(callee.Blocks); i++ {
		from, id := &callee.Blocks[i], rest+ir.BlockID(i)
		for _, v := range from.Params {
			n.copies[v] = f.NewParam(id, callee.TypeOf(v))
		}
		n.copyInsts(callee, from)
		n.Flush(id)
		n.copyExit(from, id, rest)
	}
	return rest, results
}

func (n *Inliner) bindArguments(callee *body, call ir.Value) {
	const stackAlign = 8
	n.Pos = n.site
	for i, param := range callee.Blocks[ir.Entry].Params {
		arg := n.Replaced.Of(n.F.CallArgs(n.F.Inst(call))[i])
		if passing := n.Module.Sigs[callee.Sig].Args[i]; passing.Passing == ir.ByValue {
			own := n.Fold.SlotAddr(n.F.NewSlot(passing.Size, stackAlign), 0)
			n.Emit(ir.Inst{Op: ir.Copy, Aux: ir.Disjoint, Args: [3]ir.Value{own, arg, ir.Value(passing.Size)}})
			arg = own
		}
		n.copies[param] = arg
	}
}

func (n *Inliner) copyInsts(callee *body, b *ir.Block) {
	for _, v := range b.Insts {
		switch in := callee.Insts[v]; {
		case in.Op == ir.SlotAddr:
			n.copies[v] = n.Fold.SlotAddr(n.copySlot(callee, in.Slot()), in.Offset())
		case in.Op.Is(ir.Leaf):
			n.copies[v] = n.Fold.Leaf(in)
		default:
			n.Pos = n.move(callee.Pos[v])
			n.copies[v] = n.Emit(in)
			n.translate(&callee.Func, n.F, n.copies[v])
		}
	}
}

func (n *Inliner) copySlot(callee *body, slot ir.SlotID) ir.SlotID {
	if n.slots[slot] == 0 {
		n.slots[slot] = n.F.NewSlot(callee.Slots[slot].Size, callee.Slots[slot].Align) + 1
	}
	return n.slots[slot] - 1
}

// copyExit ends the block id as from ends. A return becomes a jump to rest.
func (n *Inliner) copyExit(from *ir.Block, id, rest ir.BlockID) {
	edge := func(to ir.BlockID, args []ir.Value) ir.Edge {
		e := ir.Edge{To: to, Args: n.F.NewArgs(args)}
		n.mapValues(e.Args)
		return e
	}
	b := n.F.Block(id)
	b.Pos = n.move(from.Pos)
	if from.Exit == ir.Return {
		b.JumpTo(edge(rest, from.Results))
		return
	}
	b.Exit, b.Control = from.Exit, n.copies[from.Control]
	b.Cases = append(b.Cases, from.Cases...)
	for _, e := range from.Succs {
		b.Succs = append(b.Succs, edge(rest+e.To, e.Args))
	}
}

// move returns a position of the body as seen from the call's site. Its
// recursion is bounded by MaxDepth.
func (n *Inliner) move(pos ir.Pos) ir.Pos {
	if pos == ir.NoPos {
		return n.site
	}
	if moved := reuse.Cell(&n.positions, pos); moved.expansion == n.expansion {
		return moved.pos
	}
	p := n.Module.Positions[pos]
	p.Caller = n.move(p.Caller)
	n.positions[pos] = movedPos{n.expansion, n.Module.AddPosition(p)}
	n.movePoint(pos, n.positions[pos].pos)
	return n.positions[pos].pos
}
