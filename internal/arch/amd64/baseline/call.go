package baseline

import (
	"ww/internal/arch/amd64/abi"
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/mc"
	"ww/internal/ir"
)

func (g *generator) prologue() {
	f, out := g.F, g.out
	sig, layout := &f.Module.Sigs[f.Sig], g.layouts.Of(f.Module, f.Sig)
	out.Link()
	abi.GrowStack(out, g.Plan.Size)
	if sig.Variadic {
		g.saveArgumentRegisters()
	}
	params := f.Block(ir.Entry).Params
	for i, at := range layout.Args {
		if !at.OnStack() {
			g.Define(params[i], at.Reg)
		}
	}
	for i, at := range layout.Args {
		if at.OnStack() {
			op := asm.MOV
			if sig.Args[i].Passing == ir.ByValue {
				op = asm.LEA
			}
			g.Define(params[i], g.produce(op, asm.Q, asm.Mem(asm.RBP, mc.FrameRecordSize+at.Offset)))
		}
	}
	g.Unlock()
}

func (g *generator) Return(results []ir.Value) {
	for i, r := range g.layouts.Of(g.F.Module, g.F.Sig).Results {
		g.TakeIn(r, results[i])
	}
	// LEAVE would make RSP wait for RBP.
	if g.Depth > 0 {
		g.out.Op2(asm.ADD, asm.Q, asm.R(asm.RSP), asm.Imm(int64(g.Depth)))
	}
	g.out.Op1(asm.POP, asm.Unsized, asm.R(asm.RBP))
	g.out.SetFrame(mc.Frame{})
	g.out.Op0(asm.RET)
	g.out.SetFrame(mc.Frame{Stage: mc.Linked})
}

// call stores the stack arguments first, since copying one may itself be a call.
func (g *generator) call(in *ir.Inst) {
	m, args := g.F.Module, g.F.CallArgs(in)
	sig, layout := &m.Sigs[in.Sig()], g.layouts.Of(m, in.Sig())
	for i, at := range layout.Args {
		if at.OnStack() {
			g.passOnStack(asm.Mem(asm.RSP, at.Offset), sig.Args[i], args[i])
			g.Unlock()
		}
	}
	for i, at := range layout.Args {
		if !at.OnStack() {
			g.TakeIn(at.Reg, args[i])
		}
	}
	if in.Op == ir.CallIndirect {
		g.Load(scratch, in.Args[0])
	}
	g.SpillAll()
	if sig.Variadic {
		g.loadNumber(asm.RAX, uint64(layout.Floats))
	}
	if in.Op == ir.Call {
		g.out.Call(g.syms.Of(in.Sym()))
	} else {
		g.out.Op1(asm.CALL, asm.Unsized, asm.R(scratch))
	}
}

func (g *generator) passOnStack(dst asm.Operand, arg ir.Arg, v ir.Value) {
	if arg.Passing == ir.ByValue {
		g.copy(dst, g.address(v, 0), arg.Size)
		return
	}
	g.Load(scratch, v)
	g.out.Op2(asm.MOV, asm.Q, dst, asm.R(scratch))
}

// intsSaved and floatsSaved are offsets in the save area, after so many registers.
func intsSaved(n int) int32   { return 8 * int32(n) }
func floatsSaved(n int) int32 { return intsSaved(abi.NumIntArgs) + 16*int32(n) }

func (g *generator) saveArgumentRegisters() {
	area := g.inFrame(g.Plan.SaveArea)
	for i := range abi.NumIntArgs {
		g.out.Op2(asm.MOV, asm.Q, area.Plus(intsSaved(i)), asm.R(abi.IntArg(i)))
	}
	for i := range abi.NumFloatArgs {
		g.out.Op2(asm.MOVAPS, asm.Unsized, area.Plus(floatsSaved(i)), asm.R(asm.X0+asm.Reg(i)))
	}
}

// vaStart fills in System V's va_list: where the next integer and the next float
// are in the save area, the next argument on the stack, and the save area itself.
func (g *generator) vaStart(in *ir.Inst) {
	out, layout, pointer := g.out, g.layouts.Of(g.F.Module, g.F.Sig), asm.R(scratch)
	list := g.address(in.Args[0], 0)
	out.Op2(asm.MOV, asm.L, list, asm.Imm(int64(intsSaved(layout.Ints))))
	out.Op2(asm.MOV, asm.L, list.Plus(4), asm.Imm(int64(floatsSaved(layout.Floats))))
	out.Op2(asm.LEA, asm.Q, pointer, asm.Mem(asm.RBP, mc.FrameRecordSize+int32(layout.StackSize)))
	out.Op2(asm.MOV, asm.Q, list.Plus(8), pointer)
	out.Op2(asm.LEA, asm.Q, pointer, g.inFrame(g.Plan.SaveArea))
	out.Op2(asm.MOV, asm.Q, list.Plus(16), pointer)
}
