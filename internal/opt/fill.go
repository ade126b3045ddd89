package opt

import (
	"slices"

	"ww/internal/ir"
)

// replaceFills hands to the runtime the loops that only store one byte, or
// zeros, to element after element. The call does every round but the last, which
// the body is left to do, so what it passes on is as before.
func (o *optimizer) replaceFills() {
	changed := false
	for loop := ir.LoopID(1); int(loop) < len(o.loopNest().All); loop++ {
		if blocks := o.loops.Blocks(loop); len(blocks) == 1 && o.replaceFill(loop, blocks[0]) {
			changed = true
		}
	}
	if changed {
		o.edgesChanged()
		o.chances |= toClean
	}
}

// A fill stores value at base + counter<<scale + offset while counter+1 < limit.
type fill struct {
	base, value, limit ir.Value
	scale              uint64
	store              ir.Value
}

func (o *optimizer) replaceFill(loop ir.LoopID, id ir.BlockID) bool {
	entry, back, plain := o.plainEdges(loop)
	b := o.f.Block(id)
	if !plain || len(b.Params) != 1 {
		return false
	}
	first, step, counts := o.stepOf(loop, b.Params[0])
	test, tests := o.comparisonOn(back)
	if !counts || step != 1 || !tests || test.cond != ir.ULt || test.x != o.f.Edge(back).Args[0] || o.f.TypeOf(first) != ir.I64 {
		return false
	}
	l, ok := o.matchFill(b, test.y)
	const shortest = 32
	if n, fixed := o.f.ConstBits(l.limit); !ok || fixed && n < shortest {
		return false
	}
	// The runtime's own loops stay as they are.
	if o.fillRoutine < 0 || o.m.Syms[o.fillRoutine].Linkage.Defined() {
		return false
	}

	fo := &o.fold
	o.pos = o.f.Pos[l.store]
	repeats := fo.Cmp(ir.ULt, fo.WithConst(ir.Add, first, 1), l.limit)
	last := fo.Make(ir.Inst{Op: ir.Select, Type: ir.I64, Args: [3]ir.Value{repeats, fo.WithConst(ir.Add, l.limit, 1<<64-1), first}})
	start := fo.WithConst(ir.Add, fo.Binary(ir.Add, l.base, fo.WithConst(ir.Shl, first, l.scale)), uint64(o.f.Insts[l.store].Offset()))
	args := []ir.Value{start, o.extended(fo.Resize(l.value, ir.I32), ir.U8), fo.WithConst(ir.Shl, fo.Binary(ir.Sub, last, first), l.scale)}
	sig := o.m.InternSig(ir.Sig{Args: []ir.Arg{{Type: ir.Ptr}, {Type: ir.I32}, {Type: ir.I64}}})
	o.emit(ir.Inst{Op: ir.Call, Args: [3]ir.Value{ir.Value(o.fillRoutine), ir.Value(sig), o.f.NewList(args)}})
	o.flush(entry.From)
	o.f.Edge(entry).Args[0] = last
	b.JumpTo(b.Succs[1-back.Index])
	return true
}

func (o *optimizer) matchFill(b *ir.Block, limit ir.Value) (l fill, ok bool) {
	const maxInsts = 5
	if len(b.Insts) > maxInsts {
		return l, false
	}
	for _, v := range b.Insts {
		if op := o.f.Insts[v].Op; op == ir.Store && l.store == ir.None {
			l.store = v
		} else if !op.Is(ir.Pure) {
			return l, false
		}
	}
	store := o.f.Inst(l.store)
	addr := o.f.Inst(store.Args[0])
	if addr.Op != ir.Add {
		return l, false
	}
	index, scale, _ := o.f.WithConst(ir.Shl, addr.Args[1])
	l.base, l.value, l.limit, l.scale = addr.Args[0], store.Args[1], limit, scale
	varies := func(v ir.Value) bool { return v == b.Params[0] || slices.Contains(b.Insts, v) }
	bits, isConst := o.f.ConstBits(l.value)
	return l, index == b.Params[0] && !varies(l.base) && !varies(l.value) && !varies(limit) &&
		store.Width().Size(o.accessType(store)) == 1<<scale && (scale == 0 || isConst && bits == 0)
}
