package codegen

// Selection is one walk, from the last instruction to the first, so every use
// of a value is seen before the value. A user either takes the value as an
// operand, which makes it needed, or folds its computation into itself, as an
// address mode does. A value that nobody needs gets no code.

import (
	"slices"

	"ww/internal/backend/frame"
	"ww/internal/backend/layout"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
	"ww/internal/reuse"
)

// A Tiler chooses one processor's instructions. Each method adds its own in the order in which they run.
type Tiler interface {
	// Last makes code for the last of some instructions, and perhaps for a few before
	// it. It returns how many it has dealt with. The rest of the block follows them.
	Last(insts, following []ir.Value) int
	// Entry pins the parameters that come in registers, calls AddLabel, and fetches the others.
	Entry(params []ir.Value)
	// Branch calls Edge for both edges, just before it adds the Step that ends the block.
	Branch(condition ir.Value)
	// Dispatch makes the operands of a switch, the first of which is its value.
	Dispatch(control ir.Value, sw Switch)
	Return(results []ir.Value)
	// TailCall makes a jump of a call, if the convention allows, and reports whether it did.
	TailCall(call *ir.Inst) bool
}

// A Selector works on one function after another, reusing its storage.
type Selector struct {
	Code
	Layout layout.Layout
	Info   []ValueInfo // by value

	// Where the walk is.
	Block ir.BlockID
	Epoch uint32
	pos   ir.Pos

	machine   *Machine
	tiler     Tiler
	verify    bool
	allocator *regalloc.Allocator
	hoister
	callees

	operands []regalloc.Operand // of the instruction being made
	visited  []ir.Value
}

// Init must come first. If verify is set, each register allocation is checked.
func (s *Selector) Init(machine *Machine, tiler Tiler, verify bool) {
	s.machine, s.tiler, s.verify = machine, tiler, verify
	s.allocator = regalloc.New(machine.Machine)
	s.Layout.IsCall = isCall
}

// Begin lays out a function, which it may modify. So may the caller then, but for its edges.
func (s *Selector) Begin(f *ir.Func) {
	s.Layout.DuplicateReturns(f)
	s.Layout.Compute(f)
	s.reset(f, len(f.Insts)+2*len(s.Layout.Order))
}

// Select chooses the function's instructions, and allocates their registers.
func (s *Selector) Select() {
	s.NewValue(regalloc.Value{})
	s.Blocks = reuse.Zeroed(s.Blocks, len(s.Layout.Order))
	s.resetHoister()
	s.survey()
	for i, b := range slices.Backward(s.Layout.Order) {
		block := &s.Blocks[i]
		block.First, block.FirstEdge = uint32(len(s.order)), uint32(len(s.Edges))
		s.selectBlock(b)
		block.End, block.EndEdge = uint32(len(s.order)), uint32(len(s.Edges))
	}
	s.turnForwards()
	s.Layout.Describe(&s.Func)
	s.Allocation = s.allocator.Allocate(&s.Func)
	if s.verify {
		if err := regalloc.Check(s.machine.Machine, &s.Func, s.Allocation); err != nil {
			panic(err)
		}
	}
	s.noteSpared()
}

// turnForwards puts the instructions in the order in which they run.
func (s *Selector) turnForwards() {
	slices.Reverse(s.order)
	n := uint32(len(s.order))
	for i := range s.Blocks {
		block := &s.Blocks[i]
		block.First, block.End = n-block.End, n-block.First
	}
	s.Insts = reuse.Dirty(s.Insts, int(n))
	for i, at := range s.order {
		s.Insts[i] = s.steps[at].Inst
	}
}

func (s *Selector) selectBlock(b ir.BlockID) {
	block := s.F.Block(b)
	s.Block, s.pos = b, block.Pos
	start := len(s.order)
	s.placeHoisted()
	rest := block.Insts
	if n := s.selectTailCall(block); n > 0 {
		rest = rest[:len(rest)-n]
	} else {
		s.selectExit(block)
	}
	slices.Reverse(s.order[start:])
	for len(rest) > 0 {
		v := rest[len(rest)-1]
		in, info := s.F.Inst(v), &s.Info[v]
		if in.Op.Is(ir.Writes) {
			s.Epoch--
		}
		if !in.Op.Is(ir.Effect) && (info.vreg == 0 || info.IsMade || frame.IsRemade(in.Op) || in.Op == ir.Result) {
			rest = rest[:len(rest)-1]
			continue
		}
		if len(s.shared) >= maxShared || len(s.shared) > 0 && isCall(s.F.Module, in) {
			s.startRun()
		}
		s.pos, start = s.F.Pos[v], len(s.order)
		rest = rest[:len(rest)-s.tiler.Last(rest, block.Insts[len(rest):])]
		slices.Reverse(s.order[start:])
	}
	s.startRun()
	s.Epoch--
	s.pos, start = ir.NoPos, len(s.order)
	if b == ir.Entry {
		s.tiler.Entry(block.Params)
	} else {
		for _, v := range block.Params {
			s.Operand(s.VRegOf(v), regalloc.Param)
		}
		s.AddLabel()
	}
	slices.Reverse(s.order[start:])
}

func (s *Selector) selectExit(b *ir.Block) {
	switch b.Exit {
	case ir.Unreachable:
		s.Add(Trap, 0)
	case ir.Return:
		s.tiler.Return(b.Results)
	case ir.Jump:
		s.Edge(0)
		s.Add(Jump, 0)
	case ir.Branch:
		s.tiler.Branch(b.Control)
	case ir.Switch:
		s.selectSwitch(b)
	}
}

// Edge gives the instruction being made an edge. Making its operands adds no
// other instruction, so their place is known.
func (s *Selector) Edge(succ int) {
	e := s.F.Blocks[s.Block].Succs[succ]
	s.Edges = append(s.Edges, regalloc.Edge{To: s.Layout.Index(e.To),
		Args: uint32(len(s.Operands) + len(s.operands)), Freq: s.Layout.EdgeFreq(s.Block, succ)})
	for _, v := range e.Args {
		s.Operand(s.VRegOf(v), regalloc.Pass)
	}
}

// Add completes an instruction, with the operands made since the last. The result is good until the next.
func (s *Selector) Add(kind Kind, detail uint32) *Step {
	step := Step{Kind: kind, Detail: detail, Pos: s.pos}
	step.First = uint32(len(s.Operands))
	s.Operands, s.operands = append(s.Operands, s.operands...), s.operands[:0]
	step.End = uint32(len(s.Operands))
	s.order = append(s.order, uint32(len(s.steps)))
	s.steps = append(s.steps, step)
	return &s.steps[len(s.steps)-1]
}

// AddLabel adds the instruction that starts a block.
func (s *Selector) AddLabel() { s.Add(Label, 0) }
