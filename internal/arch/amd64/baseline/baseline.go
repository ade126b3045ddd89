// Package baseline is the templates of x86-64, for the code generator of -O0: see
// package template. "total += items[i]" becomes:
//
//	movq  i(%rsp), %rax
//	cmpq  length(%rsp), %rax
//	jae   failure
//	movq  data(%rsp), %rcx
//	movq  (%rcx,%rax,8), %rax
//	addq  total(%rsp), %rax
//	movq  %rax, total(%rsp)
//
// RBP links the frames, for debuggers and backtraces. The code reaches its own frame
// through RSP: each callee reloads RBP from memory, and accesses would wait for that.
package baseline

import (
	"ww/internal/arch/amd64/abi"
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend"
	"ww/internal/backend/frame"
	"ww/internal/backend/mc"
	"ww/internal/backend/template"
	"ww/internal/ir"
	"ww/internal/obj"
)

// scratch never holds a value. Loading a constant into an SSE register changes it.
const scratch = asm.R11

const integers, floats = template.Integers, template.Floats

// A generator implements template.Machine.
type generator struct {
	template.Generator[asm.Reg]
	syms     *mc.Symbols
	layouts  abi.Layouts
	out      *asm.Buffer
	failures []failure
}

// New returns a generator for the module whose symbols are given.
func New(syms *mc.Symbols, listing *mc.Listing) backend.Generator {
	const sse asm.RegSet = 0xffff << asm.X0
	g := &generator{syms: syms, out: asm.NewBuffer(listing)}
	rules := template.Rules[asm.Reg]{Scratch: scratch, Rules: frame.Rules{
		StackAlign:   abi.StackAlign,
		SaveAreaSize: 8*abi.NumIntArgs + 16*abi.NumFloatArgs,
		MaxScale:     8,
		StackArgs:    func(m *ir.Module, sig ir.SigID) int64 { return g.layouts.Of(m, sig).StackSize },
	}}
	rules.Classes[integers] = uint64(abi.CallerSaved &^ sse &^ (1 << scratch))
	rules.Classes[floats] = uint64(sse)
	g.Init(g, rules, &g.out.Buffer)
	return g
}

func (g *generator) Func(f *ir.Func) obj.Piece {
	g.out.Reset()
	g.failures = g.failures[:0]
	g.Begin(f)
	g.prologue()
	g.Blocks()
	for i := range g.failures {
		g.fail(&g.failures[i])
	}
	return g.out.FinishFunction()
}

func (g *generator) Inst(v ir.Value, in *ir.Inst) {
	switch in.Op {
	case ir.Nop:
	case ir.Store:
		g.store(in)
	case ir.Copy:
		g.copy(g.address(in.Args[0], 0), g.address(in.Args[1], 0), in.Size())
	case ir.Zero:
		g.zero(g.address(in.Args[0], 0), in.Size())
	case ir.Check:
		g.check(v, in)
	case ir.Call, ir.CallIndirect:
		g.call(in)
	case ir.VaStart:
		g.vaStart(in)
	default:
		g.Define(v, g.compute(in))
	}
}

func (g *generator) sizeOf(v ir.Value) asm.Size { return asm.SizeOf(g.F.TypeOf(v)) }

// number returns a constant that an instruction can hold.
func (g *generator) number(v ir.Value) (n int64, ok bool) {
	in := g.F.Inst(v)
	return in.Int(), in.Op == ir.Const && fits32(in.Int())
}

func fits32(n int64) bool { return n == int64(int32(n)) }
