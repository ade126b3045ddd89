// Package template is what the code generators of -O0 share. Each makes one pass over
// a function, with a template for each IR instruction.
//
// Package frame has planned how each value is kept. A template asks registers.go for
// its operands, appends a few instructions, and says which register has its result.
// Variables live in their slots and each assignment is a store, so a debugger can read
// and change them at any statement. control.go makes the jumps between blocks.
//
// The optimiser is tested against this code, so the two share no rule of selection.
package template

import (
	"math/bits"

	"ww/internal/backend/frame"
	"ww/internal/backend/mc"
	"ww/internal/debuginfo"
	"ww/internal/ir"
	"ww/internal/reuse"
)

// A Register is a processor's own type for them. Those that hold values are numbered below 64.
type Register interface{ ~uint8 }

// A Machine appends the instructions of one processor.
type Machine[R Register] interface {
	// Inst appends the template of an instruction, and defines its value.
	Inst(v ir.Value, in *ir.Inst)
	Return(results []ir.Value)
	Trap()

	// Move copies between registers of either class. It and the next three leave the flags alone.
	Move(t ir.Type, to, from R)
	// LoadHome and StoreHome take an offset from the frame pointer.
	LoadHome(t ir.Type, to R, home int32)
	StoreHome(t ir.Type, home int32, from R)
	// Remake puts a constant, or the address of a slot or a symbol, in a register.
	Remake(to R, in *ir.Inst)
	// Push and Pop move a word between the scratch register and the stack.
	Push()
	Pop()

	Jump(to mc.Label)
	// Branch jumps if a bool has the wanted value.
	Branch(v ir.Value, wanted bool, to mc.Label)
	// BeginSwitch takes the value that the next two are about. They may change any register.
	BeginSwitch(v ir.Value)
	// JumpIfCase jumps if the value compares so with a number.
	JumpIfCase(t ir.Type, cond ir.Cond, n uint64, to mc.Label)
	// JumpThrough goes to the target at the value minus low, or if there is none, elsewhere.
	JumpThrough(t ir.Type, low uint64, targets []mc.Label, otherwise mc.Label)
}

// Rules are what is fixed for one processor.
type Rules[R Register] struct {
	frame.Rules
	// Classes has a bit for each register that holds values. None has to be saved for the caller.
	Classes [numClasses]uint64
	// Scratch is an integer register that never holds a value.
	Scratch R
}

// A Generator works on one function after another. A processor's own embeds it.
type Generator[R Register] struct {
	F    *ir.Func
	Plan frame.Frame
	// Depth is how far the stack pointer is below the frame pointer.
	Depth int32

	machine Machine[R]
	rules   Rules[R]
	out     *mc.Buffer
	registers[R]
	// firstBlock is the label of block 0. The other blocks' labels follow it.
	firstBlock mc.Label
	detours    []detour
	table      []mc.Label
}

// Init must come first.
func (g *Generator[R]) Init(machine Machine[R], rules Rules[R], out *mc.Buffer) {
	g.machine, g.rules, g.out = machine, rules, out
}

// Begin starts on a function. Its prologue comes next.
func (g *Generator[R]) Begin(f *ir.Func) {
	g.F = f
	g.Plan.LayOut(f, &g.rules.Rules)
	g.Depth = g.Plan.Size
	g.lastIn = reuse.Zeroed(g.lastIn, len(f.Insts))
	g.out.SetPos(f.Module.Syms[f.Sym].Pos)
	g.firstBlock = g.out.NewLabels(len(f.Blocks))
}

// Blocks appends the code of all the function's blocks.
func (g *Generator[R]) Blocks() {
	blocks := g.Plan.Blocks
	for i, b := range blocks {
		next := ir.Entry // to which no edge leads
		if i+1 < len(blocks) {
			next = blocks[i+1]
		}
		g.block(b, next)
	}
}

// Frame describes the last function's.
func (g *Generator[R]) Frame() debuginfo.Frame {
	return debuginfo.Frame{Slots: g.Plan.Slots, SlotBase: -mc.FrameRecordSize}
}

func (g *Generator[R]) block(b, next ir.BlockID) {
	block := g.F.Block(b)
	g.out.Bind(g.label(b))
	for _, v := range block.Insts {
		if in := g.F.Inst(v); in.Type == ir.Void || g.Kind(v) >= frame.Temporary {
			g.out.SetPos(g.F.Pos[v])
			g.machine.Inst(v, in)
			g.Unlock()
		}
	}
	g.out.SetPos(block.Pos)
	g.exit(block, next)
	g.forget()
}

func (g *Generator[R]) label(b ir.BlockID) mc.Label { return g.firstBlock + mc.Label(b) }

// Kind returns how a value is kept.
func (g *Generator[R]) Kind(v ir.Value) frame.Kind { return g.Plan.Values[v].Kind }

// Logarithm returns n if v is the constant 1<<n, and less than 1<<31.
func (g *Generator[R]) Logarithm(v ir.Value) (n int64, ok bool) {
	in := g.F.Inst(v)
	return int64(bits.TrailingZeros64(in.Bits())), in.Op == ir.Const && in.Bits() < 1<<31 && bits.OnesCount64(in.Bits()) == 1
}
