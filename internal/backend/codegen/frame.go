package codegen

// A frame holds, downwards from the frame pointer: the saved registers, the allocator's
// slots and the function's own, and the arguments of calls. What is small lies near
// the register through which the frame is reached, where offsets are short.
//
// A block is framed if it needs any of those or makes a call, or can follow a
// block that is. If some return is not framed, the prologue goes on the edges
// that lead from blocks that are not to blocks that are.

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"ww/internal/backend/mc"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
	"ww/internal/reuse"
)

// A Framer appends the code that makes a frame, in this order, and the code that removes it.
type Framer interface {
	// Link pushes the frame's first two words, and points the frame pointer at them.
	Link()
	// SaveRegisters pushes those that are Saved, the lowest at the highest address.
	SaveRegisters()
	GrowStack(size int32)
	Epilogue()
}

type stackFrame struct {
	Saved regalloc.RegSet
	// FrameSize is how far below the saved registers the stack pointer goes.
	FrameSize int32
	// SlotOffsets are from the frame pointer, by slot.
	SlotOffsets []int32

	spills int32 // the offset at which the allocator's slots end
	// isShrunk says that the prologue is on edges, if anywhere.
	isShrunk bool
	work     []uint32
}

const (
	stackAlign = 16
	// maxPrologues is how many copies there may be of one that saves registers.
	maxPrologues = 4
	// maxShrunkSize keeps a frame that is made on an edge too small to need a probe, which may destroy a register.
	maxShrunkSize = 2048
	smallSlot     = 64
)

// SavedSize returns how many bytes the saved registers take.
func (e *Emitter) SavedSize() int32 { return Word * int32(bits.OnesCount64(uint64(e.Saved))) }

// SpillOffset returns how far one of the allocator's slots is from the frame pointer.
func (e *Emitter) SpillOffset(slot uint32) int32 { return e.spills - e.SpillSize*int32(slot+1) }

func (e *Emitter) layOutFrame() {
	e.Saved = e.Allocation.Used & e.machine.Preserved
	for _, class := range e.machine.Regs {
		if e.machine.SavesPairs && bits.OnesCount64(uint64(e.Saved&class))%2 == 1 {
			e.Saved |= (e.machine.Preserved & class &^ e.Saved).First().Set()
		}
	}
	e.SlotOffsets = reuse.Zeroed(e.SlotOffsets, len(e.F.Slots))
	depth := int64(e.SavedSize())
	if e.machine.UsesStackPointer {
		depth = e.placeSlots(e.placeSlots(depth, false), true)
		depth = e.placeSpills(alignUp(depth, int64(e.SpillSize)))
	} else {
		depth = e.placeSlots(e.placeSlots(e.placeSpills(depth), true), false)
	}
	depth = alignUp(depth+e.Outgoing, stackAlign)
	if depth > math.MaxInt32-MaxOffset {
		panic(fmt.Sprintf("a frame cannot have %d bytes", depth))
	}
	e.FrameSize = int32(depth) - e.SavedSize()
}

// placeSpills and placeSlots take room below a depth, and return the new one.
func (e *Emitter) placeSpills(depth int64) int64 {
	e.spills = int32(-depth)
	return depth + int64(e.SpillSize)*int64(e.Allocation.Slots)
}

func (e *Emitter) placeSlots(depth int64, small bool) int64 {
	for i, slot := range e.F.Slots {
		if e.isSlotUsed[i] && small == (slot.Size <= smallSlot) {
			depth = alignUp(depth+int64(slot.Size), slotAlign(slot))
			e.SlotOffsets[i] = int32(-depth)
		}
	}
	return depth
}

// slotAlign keeps the accesses to a slot, a vector at a time, within cache lines.
func slotAlign(slot ir.Slot) int64 {
	if slot.Size >= 2*ir.VectorSize {
		return ir.VectorSize
	}
	return max(int64(slot.Align), 1)
}

func alignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

func (e *Emitter) findFramedBlocks() {
	for b := range uint32(len(e.Blocks)) {
		block := &e.Blocks[b]
		if !e.plan.Blocks[b].IsFramed && e.blockNeedsFrame(block) {
			e.markFramed(b)
		}
		for edge := block.FirstEdge; edge < block.EndEdge && !e.plan.Blocks[b].IsFramed; edge++ {
			if e.movesNeedFrame(e.Allocation.OnEdge(edge)) {
				e.markFramed(e.Edges[edge].To)
			}
		}
	}
	prologues, escapes := 0, false
	for b := range e.Blocks {
		if block := &e.Blocks[b]; !e.plan.Blocks[b].IsFramed {
			escapes = escapes || e.Step(block.End-1).Kind == Leave
			for _, edge := range e.Edges[block.FirstEdge:block.EndEdge] {
				if e.plan.Blocks[edge.To].IsFramed && !e.Blocks[edge.To].Aborts {
					prologues++
				}
			}
		}
	}
	e.isShrunk = escapes && e.FrameSize < maxShrunkSize && (e.Saved == 0 || prologues <= maxPrologues)
	if !e.isShrunk {
		e.markFramed(0)
	}
}

func (e *Emitter) markFramed(b uint32) {
	if e.plan.Blocks[b].IsFramed {
		return
	}
	e.plan.Blocks[b].IsFramed = true
	for e.work = append(e.work[:0], b); len(e.work) > 0; {
		block := &e.Blocks[e.work[len(e.work)-1]]
		e.work = e.work[:len(e.work)-1]
		for _, edge := range e.Edges[block.FirstEdge:block.EndEdge] {
			if !e.plan.Blocks[edge.To].IsFramed {
				e.plan.Blocks[edge.To].IsFramed, e.work = true, append(e.work, edge.To)
			}
		}
	}
}

func (e *Emitter) blockNeedsFrame(b *regalloc.Block) bool {
	for i := b.First; i < b.End; i++ {
		step := e.Step(i)
		if step.Kind == Call || step.UsesFrame || e.movesNeedFrame(e.Allocation.Before(i)) ||
			step.Kind == Materialize && e.Consts[step.Detail].Op == ir.SlotAddr {
			return true
		}
		for _, op := range e.OperandsOf(i) {
			if op.Role != regalloc.Pass && e.locNeedsFrame(op.Loc) {
				return true
			}
		}
	}
	return false
}

func (e *Emitter) movesNeedFrame(moves []regalloc.Move) bool {
	return slices.ContainsFunc(moves, func(m regalloc.Move) bool { return e.locNeedsFrame(m.From) || e.locNeedsFrame(m.To) })
}

func (e *Emitter) locNeedsFrame(l regalloc.Loc) bool {
	switch l.Kind() {
	case regalloc.InReg:
		return e.machine.Preserved.Has(l.Reg())
	case regalloc.InConst:
		return e.Consts[l.Const()].Op == ir.SlotAddr
	}
	return l.Kind() == regalloc.InSlot
}

// describeFrame tells debuggers that the code to come has a block's frame.
func (e *Emitter) describeFrame(b uint32) {
	switch {
	case !e.plan.Blocks[b].IsFramed:
		e.out.SetFrame(mc.Frame{})
	case e.Blocks[b].Aborts && e.isShrunk:
		e.out.SetFrame(mc.Frame{Stage: mc.Linked, Lost: uint64(e.Saved)})
	default:
		e.out.SetFrame(mc.Frame{Stage: mc.Linked, Saved: uint64(e.Saved)})
	}
}

// prologue makes the frame for a block. On an edge it saves nothing that would never be restored.
// A function that never returns does save, so that debuggers find its callers' variables.
func (e *Emitter) prologue(b uint32) {
	e.out.SetFrame(mc.Frame{})
	e.encoder.Link()
	size := e.FrameSize
	if e.Blocks[b].Aborts && e.isShrunk {
		size += e.SavedSize()
	} else {
		e.encoder.SaveRegisters()
	}
	e.describeFrame(b)
	e.encoder.GrowStack(size)
}
