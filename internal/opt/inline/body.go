package inline

import (
	"slices"

	"ww/internal/ir"
	"ww/internal/opt/edit"
	"ww/internal/reuse"
)

// A body is a function after the early passes, kept to be copied. Its blocks are
// numbered in reverse postorder, and it has no dead code.
type body struct {
	ir.Func
	measures
}

type measures struct {
	size      int // the weight of all its blocks
	hot       int // and of those that are not cold
	frame     int // see frameSize
	depth     int // of the calls that were inlined to make it
	loops     bool
	selfCalls int
	// confinedParams has a bit for each parameter that is: see confined.go.
	confinedParams uint64
	// callsKeptBody says that it makes a hot call which some site might inline.
	callsKeptBody bool
}

// A bodyStore is the storage of one module's bodies.
type bodyStore struct {
	insts     reuse.Arena[ir.Inst]
	positions reuse.Arena[ir.Pos]
	blocks    reuse.Arena[ir.Block]
	edges     reuse.Arena[ir.Edge]
	values    reuse.Arena[ir.Value]
	notes     reuse.Arena[ir.Note]
}

func (s *bodyStore) reset() {
	s.insts.Reset()
	s.positions.Reset()
	s.blocks.Reset()
	s.edges.Reset()
	s.values.Reset()
	s.notes.Reset()
}

// A summary is what callers know of a function.
type summary struct {
	body *body // nil unless it is worth copying
	// calledParams has a bit for each parameter that ends up being called.
	calledParams uint64
	// variant, for a specialised function that is yet to be built, is what to make it from.
	variant *variant
}

func (n *Inliner) summaryOf(sym ir.SymID) *summary { return reuse.Cell(&n.summaries, sym) }

// KeptBody returns a function as the early passes left it, or nil if that was not worth keeping.
func (n *Inliner) KeptBody(sym ir.SymID) *ir.Func {
	if kept := n.summaryOf(sym).body; kept != nil {
		return &kept.Func
	}
	return nil
}

// Summarize is the pass summarize. It records what callers want to know of the function.
func (n *Inliner) Summarize(e *edit.Editor) edit.Changes {
	n.Editor = e
	if n.isReadOnly() {
		n.MarkReadOnly()
	}
	m, calledParams := n.measure()
	if m.size <= maxMovedSize && m.selfCalls == 0 {
		m.confinedParams = n.findConfinedParams()
	}
	own := summary{calledParams: calledParams}
	maySpecialize := calledParams != 0 && m.size <= maxSpecializedSize
	if !n.Module.Sigs[n.F.Sig].Variadic && (m.mayBeInlined(&n.Module.Syms[n.F.Sym]) || maySpecialize) {
		own.body = n.capture(m)
	}
	*n.summaryOf(n.F.Sym) = own
	return 0
}

func (n *Inliner) isSelfCall(in *ir.Inst) bool { return in.Op == ir.Call && in.Sym() == n.F.Sym }

// isReadOnly reports whether the function changes no memory that its caller can see.
func (n *Inliner) isReadOnly() bool {
	for _, id := range n.Body() {
		// What happens on the way to an abort is never seen by the caller.
		if b := n.F.Block(id); b.Exit != ir.Unreachable && slices.ContainsFunc(b.Insts, n.writesOutsideFrame) {
			return false
		}
	}
	return !n.Loops.Any() || !n.waits.Within(&n.Func, ir.NoLoop)
}

func (n *Inliner) writesOutsideFrame(v ir.Value) bool {
	in := n.F.Inst(v)
	if in.Op.Is(ir.WritesInPlace) {
		return n.F.Insts[in.Args[0]].Op != ir.SlotAddr
	}
	return n.Clobbers(in) && !n.isSelfCall(in)
}

func (n *Inliner) measure() (m measures, calledParams uint64) {
	m.loops = n.Loops.Any()
	if n.caller.is(n.F) {
		m.depth = n.caller.depth
	}
	for _, id := range n.Body() {
		b := n.F.Block(id)
		weight := n.Weight(b)
		m.size += weight
		if !b.Cold {
			m.hot += weight
		}
		for _, v := range b.Insts {
			in := n.F.Inst(v)
			if n.isSelfCall(in) {
				m.selfCalls++
			}
			if in.Op.Is(ir.Calls) {
				calledParams |= n.paramsCalledBy(in)
				m.callsKeptBody = m.callsKeptBody || !b.Cold && n.calleeOf(in) != nil
			}
		}
	}
	return m, calledParams
}

// capture copies the function, into just as much storage as it needs.
func (n *Inliner) capture(m measures) *body {
	f, order := n.F, n.CFG.Order
	var insts, values, edges int
	for _, id := range order {
		b := f.Block(id)
		insts += len(b.Params) + len(b.Insts)
		values += len(b.Results) + len(b.Params)*len(n.CFG.Preds(id))
		edges += len(b.Succs)
	}
	kept := &body{measures: m, Func: ir.Func{
		Module: f.Module,
		Sym:    f.Sym,
		Sig:    f.Sig,
		Slots:  slices.Clone(f.Slots),
		Insts:  append(n.store.insts.Take(insts+1), ir.Inst{}),
		Pos:    append(n.store.positions.Take(insts+1), ir.NoPos),
		Blocks: n.store.blocks.Take(len(order))[:len(order)],
		Lists:  n.store.values.Take(len(f.Lists)),
		Notes:  ir.Notes{All: n.store.notes.Take(len(f.Notes.All))},
	}}
	valueSpace, edgeSpace := n.store.values.Take(insts+values), n.store.edges.Take(edges)

	n.resetCopies(f)
	clear(n.copies) // notes may name values that are gone
	mapped := func(list []ir.Value) []ir.Value {
		start := len(valueSpace)
		for _, v := range list {
			valueSpace = append(valueSpace, n.copies[v])
		}
		return valueSpace[start:]
	}
	for i, id := range order {
		from := f.Block(id)
		for _, v := range from.Params {
			n.copies[v] = kept.NewInst(ir.Inst{Op: ir.Param, Type: f.TypeOf(v), Args: [3]ir.Value{ir.Value(i)}}, ir.NoPos)
		}
		for _, v := range from.Insts {
			n.copies[v] = kept.NewInst(f.Insts[v], f.Pos[v])
			n.translate(f, &kept.Func, n.copies[v])
		}
		start := len(edgeSpace)
		for _, e := range from.Succs {
			edgeSpace = append(edgeSpace, ir.Edge{To: ir.BlockID(n.CFG.Index(e.To)), Args: mapped(e.Args)})
		}
		kept.Blocks[i] = ir.Block{
			Params:  mapped(from.Params),
			Insts:   mapped(from.Insts),
			Exit:    from.Exit,
			Control: n.copies[from.Control],
			Succs:   edgeSpace[start:],
			Cases:   slices.Clone(from.Cases),
			Results: mapped(from.Results),
			Pos:     from.Pos,
			Cold:    from.Cold,
		}
	}
	kept.CopyNotes(f, n.copies)
	kept.frame = frameSize(&kept.Func)
	return kept
}

// frameSize returns how many bytes a copy of f may add to its caller's frame:
// its slots, its own copies of arguments, and those that it makes for a call.
func frameSize(f *ir.Func) int {
	total, outgoing := copiedBytes(&f.Module.Sigs[f.Sig]), 0
	counted := make([]bool, len(f.Slots))
	for i := range f.Insts {
		switch in := &f.Insts[i]; {
		case in.Op == ir.SlotAddr && !counted[in.Slot()]:
			counted[in.Slot()] = true
			total += int(f.Slots[in.Slot()].Size)
		case in.Op.Is(ir.Calls):
			outgoing = max(outgoing, copiedBytes(&f.Module.Sigs[in.Sig()]))
		}
	}
	return total + outgoing
}

func copiedBytes(sig *ir.Sig) (total int) {
	for _, arg := range sig.Args {
		if arg.Passing == ir.ByValue {
			total += int(arg.Size)
		}
	}
	return total
}
