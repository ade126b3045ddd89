package codegen

// This file tells package locate where each instruction's code is, and what
// that code destroys which the allocator does not know of.

import (
	"cmp"
	"slices"

	"ww/internal/backend/locate"
	"ww/internal/backend/mc"
	"ww/internal/backend/regalloc"
	"ww/internal/debuginfo"
	"ww/internal/ir"
	"ww/internal/reuse"
)

// marks are where the emitter put things. They are kept only for a function that has variables.
type marks struct {
	instMarks []instMark // by instruction
	stubMarks []stubMark
	// If the instruction in hand ends in a copy of a block, its own code ends at copyStart.
	endsInCopy bool
	copyStart  mc.Place
}

// An instMark says where an instruction starts, after its moves, and ends. Those of a block are adjacent.
type instMark struct {
	own, end mc.Place
	// movesNext says that it includes the next instruction's moves.
	movesNext bool
	spoils    regalloc.RegSet
}

type stubMark struct {
	inst       uint32
	start, end mc.Place
}

func (e *Emitter) resetMarks() {
	e.instMarks, e.stubMarks = e.instMarks[:0], e.stubMarks[:0]
	if e.F.Notes.Parts > 1 {
		e.instMarks = reuse.Zeroed(e.instMarks, len(e.Insts))
	}
}

// mark says that an instruction's code ends here.
func (e *Emitter) mark(inst uint32, own mc.Place) {
	end := e.out.Here()
	if e.endsInCopy {
		end, e.endsInCopy = e.copyStart, false
	}
	if len(e.instMarks) > 0 {
		e.instMarks[inst] = instMark{own, end, e.MadeNextMoves, e.Spoils}
	}
}

// splitFirstLine comes after the function's first instruction, which
// debuggers are told is not of an inlined call.
func (e *Emitter) splitFirstLine(pos ir.Pos) {
	if e.F.Module.Positions[pos].Caller != ir.NoPos {
		e.out.SplitLine()
	}
}

// Frame says where the variables of the last function are, once its buffer is finished.
func (e *Emitter) Frame() debuginfo.Frame {
	l := &e.locator
	if len(e.instMarks) == 0 {
		return debuginfo.Frame{}
	}
	l.Insts = reuse.Dirty(l.Insts, len(e.Insts))
	for b := range e.Blocks {
		e.describeBlock(l.Insts, uint32(b))
	}
	l.Stubs, l.StubSpoils = l.Stubs[:0], e.machine.CallerSaved()
	for _, m := range e.stubMarks {
		l.Stubs = append(l.Stubs, locate.Stub{Inst: m.inst, Start: e.out.OffsetOf(m.start), End: e.out.OffsetOf(m.end)})
	}
	slices.SortFunc(l.Stubs, func(a, b locate.Stub) int { return cmp.Compare(a.Inst, b.Inst) })
	return debuginfo.Frame{Locations: l.Locate(e.F, e.selector.allocator, locatorTarget{e})}
}

func (e *Emitter) describeBlock(all []locate.Inst, b uint32) {
	block := &e.Blocks[b]
	pos, latest := ir.NoPos, ir.NoteID(0)
	if b == 0 {
		latest = e.F.Notes.Entry
	}
	end := e.out.OffsetOf(e.instMarks[block.First].own)
	for i := block.First; i < block.End; i++ {
		in, m, out := e.Step(i), &e.instMarks[i], &all[i]
		if in.Pos != pos && in.Pos != ir.NoPos {
			pos, latest = in.Pos, e.F.Module.Point(in.Pos).Latest
		}
		*out = locate.Inst{Start: end, Own: end, Latest: latest}
		end = e.out.OffsetOf(m.end)
		out.End = end
		if moves := e.Allocation.Before(i); len(moves) > 0 {
			out.Own, out.HasMoves = e.out.OffsetOf(m.own), true
			if slices.ContainsFunc(moves, borrows) {
				out.Spoils = e.machine.Borrowed
			}
		}
		if m.movesNext || in.Kind >= Call || in.Kind == Materialize {
			e.findSpoils(out, i, block)
		}
	}
}

func (e *Emitter) findSpoils(out *locate.Inst, i uint32, block *regalloc.Block) {
	switch in := e.Step(i); {
	case in.Kind == Call:
		// A callee that spares a register does not say so, and uses it on its way to an abort.
		out.Spoils = e.machine.CallerSaved()
	case e.instMarks[i].movesNext:
		e.spoil(out, e.Allocation.Before(i+1))
		out.Spoils |= e.instMarks[i].spoils
	case i == block.End-1:
		e.spoil(out, e.Allocation.Before(i)) // some may have come from the edges
		for edge := block.FirstEdge; edge < block.EndEdge; edge++ {
			e.spoil(out, e.Allocation.OnEdge(edge))
		}
	case in.Kind == Materialize && e.OperandsOf(i)[0].Loc.Kind() == regalloc.InSlot:
		out.Spoils |= e.machine.Borrowed
	}
}

func borrows(m regalloc.Move) bool {
	return m.From.Kind() == regalloc.InConst && m.To.Kind() == regalloc.InSlot
}

// spoil notes what some moves write.
func (e *Emitter) spoil(in *locate.Inst, moves []regalloc.Move) {
	for _, m := range moves {
		switch {
		case m.Swap:
			in.Spoils |= m.To.Reg().Set() | m.From.Reg().Set()
		case m.To.Kind() == regalloc.InReg:
			in.Spoils |= m.To.Reg().Set()
		case borrows(m):
			in.Spoils, in.SpoilsSlots = in.Spoils|e.machine.Borrowed, true
		case m.To.Kind() == regalloc.InSlot:
			in.SpoilsSlots = true
		}
	}
}

type locatorTarget struct{ *Emitter }

func (t locatorTarget) VRegOf(v ir.Value) (regalloc.VReg, bool) {
	vreg := t.selector.Info[t.selector.Resolve(v)].vreg
	return vreg, vreg != 0
}

func (t locatorTarget) Describe(l regalloc.Loc) debuginfo.Location {
	if l.Kind() == regalloc.InSlot {
		offset := t.SpillOffset(l.Slot()) - mc.FrameRecordSize
		return debuginfo.Location{Kind: debuginfo.InFrame, Value: int64(offset)}
	}
	return debuginfo.Location{Kind: debuginfo.InRegister, Value: int64(t.machine.Unwinding.Columns[l.Reg()])}
}
