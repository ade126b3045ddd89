package codegen

// This file emits blocks and the jumps between them, as layout.Flow plans.

import (
	"ww/internal/backend/layout"
	"ww/internal/backend/locate"
	"ww/internal/backend/mc"
	"ww/internal/backend/regalloc"
	"ww/internal/reuse"
)

// An Encoder appends one processor's instructions, once their registers are known.
type Encoder interface {
	// Enter says that the code to come is a block's, or that of an edge to it.
	Enter(block uint32)
	// AlignLoop comes before the first block of an innermost loop.
	AlignLoop(regalloc.Loop)
	// Emit appends the step in hand, which the Tiler added. For a Branch it only makes the test in hand.
	Emit(*Step)
	// Moves and Materialize leave the outcome of any comparison alone.
	Moves([]regalloc.Move)
	Materialize(to regalloc.Loc, c Constant)

	Jump(to mc.Label)
	// JumpIf jumps if the test in hand has the wanted outcome.
	JumpIf(wanted bool, to mc.Label)
	Trap()

	Searcher
	Framer
	Reporter
}

// An Emitter works on one function after another, reusing its storage.
type Emitter struct {
	*Code
	stackFrame

	// InHand is the instruction being emitted, and Regs are its operands.
	InHand uint32
	Regs   []regalloc.Operand
	// An Encoder that makes the next instruction's moves along with this one says so.
	// It adds to Spoils any other register that it writes ahead of time.
	MadeNextMoves bool
	Spoils        regalloc.RegSet

	selector *Selector
	machine  *Machine
	encoder  Encoder
	out      *mc.Buffer

	plan    layout.Flow
	detours []detour // by edge
	// firstLabel is that of block 0. The other blocks' labels follow it.
	firstLabel mc.Label
	// The block being emitted, and the one that will follow.
	current, next uint32
	// repeats counts the copies of blocks.
	repeats int

	tables      map[tableKey]mc.Label
	tableLabels []mc.Label
	stubs
	marks
	locator locate.Locator
}

// A detour is an edge's work, out of line.
type detour struct {
	isUsed bool
	label  mc.Label
}

// Init must come first.
func (e *Emitter) Init(s *Selector, encoder Encoder, out *mc.Buffer) {
	e.Code, e.selector, e.machine = &s.Code, s, s.machine
	e.encoder, e.out = encoder, out
	e.tables = map[tableKey]mc.Label{}
}

// EmitBlocks appends the code of the function that was last selected. EmitFaults must follow.
func (e *Emitter) EmitBlocks() {
	e.resetMarks()
	clear(e.tables)
	e.layOutFrame()
	e.planFlow()
	if !e.isShrunk {
		e.prologue(0)
	}
	for i, b := range e.plan.Sequence {
		// No edge leads to the entry, so it serves when nothing follows.
		e.current, e.next = b, e.plan.Sequence[(i+1)%len(e.plan.Sequence)]
		e.emitBlock(&e.Blocks[b], &e.plan.Blocks[b])
	}
	for i := range e.detours {
		if d := e.detours[i]; d.isUsed {
			e.out.Bind(d.label)
			e.describeFrame(e.Edges[i].To)
			e.take(uint32(i), false)
		}
	}
}

// Reg returns the register of one of the operands in hand.
func (e *Emitter) Reg(id OperandID) regalloc.Reg { return e.Regs[id].Loc.Reg() }

func (e *Emitter) planFlow() {
	e.plan.Reset(&e.Func, e.Allocation)
	e.detours = reuse.Zeroed(e.detours, len(e.Edges))
	e.firstLabel = e.out.NewLabels(len(e.Blocks))
	e.repeats = 0
	e.findFramedBlocks()
	for b := range e.Blocks {
		switch block, planned := &e.Blocks[b], &e.plan.Blocks[b]; e.Step(block.End - 1).Kind {
		case Jump:
			planned.Exit, planned.IsIdle = layout.Jump, e.isIdle(block)
		case Dispatch:
			planned.Exit = layout.Switch
		}
	}
	e.plan.Compute()
}

// isIdle reports whether none of a block's instructions but its exit has any code.
func (e *Emitter) isIdle(block *regalloc.Block) bool {
	for i := block.First + 1; i < block.End; i++ {
		vanishes := i == block.End-1 || e.Step(i).Kind == Materialize && e.OperandsOf(i)[0].Loc.Kind() == regalloc.InConst
		if !vanishes || len(e.Allocation.Before(i)) > 0 {
			return false
		}
	}
	return true
}

func (e *Emitter) emitBlock(b *regalloc.Block, state *layout.Block) {
	e.describeFrame(e.current)
	if state.IsAligned {
		e.encoder.AlignLoop(e.Loops[b.Loop])
	}
	if state.Preds > 0 {
		e.out.Bind(e.firstLabel + mc.Label(e.current))
	}
	if state.Preds == 1 {
		e.doWork(state.Entry)
	}
	start := e.out.Here()
	if e.current == 0 {
		start = mc.Place{} // the prologue is the entry's label
	}
	e.mark(b.First, start)
	e.emitCode(b)
}

// emitCode emits the instructions of the current block.
func (e *Emitter) emitCode(b *regalloc.Block) {
	e.encoder.Enter(e.current)
	for i := b.First + 1; i < b.End; i++ {
		step := e.Step(i)
		e.out.SetPos(step.Pos)
		isFirst := len(e.out.Code) == 0
		if moves := e.Allocation.Before(i); len(moves) > 0 && !e.MadeNextMoves {
			e.encoder.Moves(moves)
		}
		own := e.out.Here()
		e.InHand, e.Regs = i, e.Operands[step.First:step.End]
		e.MadeNextMoves, e.Spoils = false, 0
		e.emitStep(step, b)
		e.mark(i, own)
		if isFirst && len(e.out.Code) > 0 {
			e.splitFirstLine(step.Pos)
		}
	}
}

func (e *Emitter) emitStep(step *Step, b *regalloc.Block) {
	switch step.Kind {
	case Materialize:
		if to := e.Regs[0].Loc; to.Kind() != regalloc.InConst {
			e.encoder.Materialize(to, e.Consts[step.Detail])
		}
	case Jump:
		e.take(b.FirstEdge, true)
	case Branch:
		e.encoder.Emit(step)
		e.branch(b.FirstEdge, b.FirstEdge+1)
	case Dispatch:
		e.dispatch(e.switches[step.Detail], b)
	case Leave:
		if e.plan.Blocks[e.current].IsFramed {
			e.encoder.Epilogue()
			e.out.SetFrame(mc.Frame{})
		}
		e.encoder.Emit(step)
	case Trap:
		e.encoder.Trap()
	default:
		e.encoder.Emit(step)
	}
}

func (e *Emitter) doWork(edge uint32) {
	e.encoder.Enter(e.Edges[edge].To)
	if e.plan.Edges[edge].HasPrologue {
		e.prologue(e.Edges[edge].To)
	}
	e.encoder.Moves(e.Allocation.OnEdge(edge))
}

// take emits an edge's work and its jump, unless it may and can fall through.
func (e *Emitter) take(edge uint32, mayFall bool) {
	if e.plan.Edges[edge].HasWork {
		e.doWork(edge)
	}
	switch to := e.plan.TargetOf(edge); {
	case mayFall && to == e.next:
	case mayFall && e.machine.RepeatsDispatch && e.isWorthRepeating(to):
		e.repeat(to)
	default:
		e.encoder.Jump(e.firstLabel + mc.Label(to))
	}
}

// An interpreter's cases each get a copy of the code that finds the next, in place of a jump
// to it. That saves a taken branch, and gives each case a prediction of its own.
const maxRepeatedInsts, maxRepeats, minRepeatedCases = 24, 96, 6

// repeat emits a copy of a block, in which debuggers are told of no variable.
func (e *Emitter) repeat(id uint32) {
	start, current, marks := e.out.Here(), e.current, e.instMarks
	e.current, e.instMarks = id, nil
	e.emitCode(&e.Blocks[id])
	e.current, e.instMarks = current, marks
	e.copyStart, e.endsInCopy = start, true
}

// isWorthRepeating reports whether a block is a short way to the switch that leads to the current one.
func (e *Emitter) isWorthRepeating(to uint32) bool {
	from, state := &e.Blocks[e.current], &e.plan.Blocks[to]
	if e.repeats == maxRepeats || from.Loop == 0 || from.Loop != e.Blocks[to].Loop || state.Preds == 1 || to == e.current ||
		from.Freq < e.Blocks[to].Freq/(8*maxRepeats) || !e.leadsToDispatch(to, maxRepeatedInsts) {
		return false
	}
	e.repeats++
	return true
}

// leadsToDispatch reports whether a block ends in a large switch within so many
// instructions, or else tests whether to go round the loop to one that does.
func (e *Emitter) leadsToDispatch(id, room uint32) bool {
	b := &e.Blocks[id]
	if b.End-b.First > room {
		return false
	}
	switch exit := e.Step(b.End - 1); exit.Kind {
	case Dispatch:
		sw := e.switches[exit.Detail]
		return sw.End-sw.First == 1 && b.EndEdge-b.FirstEdge > minRepeatedCases
	case Branch:
		for _, edge := range e.Edges[b.FirstEdge:b.EndEdge] {
			if edge.To < id && e.Blocks[edge.To].Loop == b.Loop && e.leadsToDispatch(edge.To, room-(b.End-b.First)) {
				return true
			}
		}
	}
	return false
}

// labelOfEdge returns where to jump to take an edge.
func (e *Emitter) labelOfEdge(edge uint32) mc.Label {
	if !e.plan.Edges[edge].HasWork {
		return e.firstLabel + mc.Label(e.plan.TargetOf(edge))
	}
	if !e.detours[edge].isUsed {
		e.detours[edge] = detour{isUsed: true, label: e.out.NewLabel()}
	}
	return e.detours[edge].label
}

// rareShare is the share of a block's runs below which an edge's work goes out of line.
const rareShare = 0.25

// branch takes the first edge if the test in hand holds.
func (e *Emitter) branch(taken, other uint32) {
	wanted := true
	if e.prefersToJump(other, taken) {
		wanted, taken, other = false, other, taken
	}
	if !e.plan.Edges[taken].HasWork || e.Edges[taken].Freq < e.Blocks[e.current].Freq*rareShare {
		e.encoder.JumpIf(wanted, e.labelOfEdge(taken))
	} else if !e.plan.Edges[other].HasWork {
		e.encoder.JumpIf(!wanted, e.labelOfEdge(other))
		e.take(taken, true)
		return
	} else {
		skip := e.out.NewLabel()
		e.encoder.JumpIf(!wanted, skip)
		e.take(taken, false)
		e.out.Bind(skip)
		e.describeFrame(e.current)
	}
	e.take(other, true)
}

// prefersToJump reports whether edge a, rather than b, should have the conditional jump.
func (e *Emitter) prefersToJump(a, b uint32) bool {
	toA, toB := e.plan.TargetOf(a), e.plan.TargetOf(b)
	switch {
	case (toA == e.next) != (toB == e.next):
		return toB == e.next
	case e.plan.Edges[a].HasWork != e.plan.Edges[b].HasWork:
		return e.plan.Edges[b].HasWork
	}
	return e.Edges[a].Freq > e.Edges[b].Freq
}
