package baseline

import (
	"ww/internal/arch/arm64/abi"
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/mc"
	"ww/internal/ir"
)

func (g *generator) prologue() {
	sig, layout := &g.F.Module.Sigs[g.F.Sig], g.layouts.Of(g.F.Module, g.F.Sig)
	g.out.Link()
	abi.GrowStack(g.out, g.Depth)
	if sig.Variadic {
		g.saveArgumentRegisters()
	}
	params := g.F.Block(ir.Entry).Params
	for i, at := range layout.Args {
		if !at.OnStack() {
			g.Define(params[i], at.Reg)
		}
	}
	for i, at := range layout.Args {
		if at.OnStack() {
			g.Define(params[i], g.fetch(sig.Args[i], asm.Mem(asm.FP, mc.FrameRecordSize+int64(at.Offset))))
		}
	}
	g.Unlock()
}

// fetch returns a register with an argument that came on the stack.
func (g *generator) fetch(arg ir.Arg, from asm.Operand) asm.Reg {
	r := g.result(arg.Type)
	if arg.Passing == ir.ByValue {
		g.out.AddressOf(r.Reg, from)
	} else {
		g.out.Access(asm.LDR, r, from)
	}
	return r.Reg
}

func (g *generator) Return(results []ir.Value) {
	for i, r := range g.layouts.Of(g.F.Module, g.F.Sig).Results {
		g.TakeIn(r, results[i])
	}
	abi.ShrinkStack(g.out, g.Depth, g.Depth)
	g.out.Unlink()
	g.out.Op(asm.RET)
	g.out.SetFrame(mc.Frame{Stage: mc.Linked})
}

// call stores the stack arguments first, since copying one may itself be a call.
func (g *generator) call(in *ir.Inst) {
	m, args := g.F.Module, g.F.CallArgs(in)
	sig, layout := &m.Sigs[in.Sig()], g.layouts.Of(m, in.Sig())
	for i, at := range layout.Args {
		switch to := asm.Mem(asm.SP, int64(at.Offset)); {
		case sig.Args[i].Passing == ir.ByValue:
			g.copy(to, g.address(args[i], 0), sig.Args[i].Size)
		case at.OnStack():
			g.out.Access(asm.STR, g.operand(args[i]), to)
		}
		g.Unlock()
	}
	for i, at := range layout.Args {
		if !at.OnStack() {
			g.TakeIn(at.Reg, args[i])
		}
	}
	if in.Op == ir.Call {
		g.SpillAll()
		g.out.Op(asm.BL, asm.ToSym(g.syms.Of(in.Sym())))
		return
	}
	g.Load(scratch, in.Args[0])
	g.SpillAll()
	g.out.Op(asm.BLR, asm.X.Of(scratch))
}

// The save area has the general argument registers, and then the others.
const (
	intsTop   = 8 * abi.NumArgs
	floatsTop = intsTop + abi.SavedFloatSize*abi.NumArgs
)

func (g *generator) saveArgumentRegisters() {
	g.out.AddressOf(scratch, g.inFrame(g.Plan.SaveArea))
	for i := asm.Reg(0); i < abi.NumArgs; i += 2 {
		g.out.Op(asm.STP, asm.X.Of(asm.R0+i), asm.X.Of(asm.R0+i+1), asm.Mem(scratch, 8*int64(i)))
		g.out.Op(asm.STP, asm.Q.Of(asm.V0+i), asm.Q.Of(asm.V0+i+1), asm.Mem(scratch, intsTop+abi.SavedFloatSize*int64(i)))
	}
}

func (g *generator) vaStart(in *ir.Inst) {
	layout, list := g.layouts.Of(g.F.Module, g.F.Sig), g.address(in.Args[0], 0)
	point := func(field int64, to asm.Operand) {
		g.out.AddressOf(scratch, to)
		g.out.Access(asm.STR, asm.X.Of(scratch), list.Plus(field))
	}
	count := func(field int64, used, size int) {
		g.out.MoveNumber(scratch, uint64(uint32((used-abi.NumArgs)*size)))
		g.out.Access(asm.STR, asm.W.Of(scratch), list.Plus(field))
	}
	point(abi.VaStack, asm.Mem(asm.FP, mc.FrameRecordSize+layout.StackSize))
	point(abi.VaIntTop, g.inFrame(g.Plan.SaveArea+intsTop))
	point(abi.VaFloatTop, g.inFrame(g.Plan.SaveArea+floatsTop))
	count(abi.VaIntOffset, layout.Ints, 8)
	count(abi.VaFloatOffset, layout.Floats, abi.SavedFloatSize)
}
