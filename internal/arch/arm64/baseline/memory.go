package baseline

import (
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/frame"
	"ww/internal/backend/template"
	"ww/internal/ir"
)

// address returns the memory at an offset from a pointer that is not Folded.
func (g *generator) address(pointer ir.Value, offset int32) asm.Operand {
	if at, known := g.Plan.Locate(pointer, offset); known {
		return g.inFrame(at)
	}
	return asm.Mem(g.InRegister(pointer), int64(offset))
}

// accessed returns the memory of a Load or a Store, which may be at the scratch register.
func (g *generator) accessed(in *ir.Inst) asm.Operand {
	if g.Kind(in.Args[0]) != frame.Folded {
		return g.address(in.Args[0], in.Offset())
	}
	sum := g.F.Inst(in.Args[0])
	if n := g.F.Inst(sum.Args[1]); n.Op == ir.Const && n.Int() == int64(int32(n.Int())) {
		return g.address(sum.Args[0], in.Offset()).Plus(n.Int())
	}
	base, index := g.operand(sum.Args[0]), g.addend(sum.Args[1])
	if index.Kind == asm.Register && in.Offset() == 0 && (index.Amount == 0 || 1<<index.Amount == g.F.AccessSize(in)) {
		return asm.MemIndexed(base.Reg, index.Reg).With(index.Modifier, index.Amount)
	}
	g.out.Op(asm.ADD, asm.X.Of(scratch), base, index)
	return asm.Mem(scratch, int64(in.Offset()))
}

// read is the template of a Load.
func (g *generator) read(in *ir.Inst) asm.Operand {
	from := g.accessed(in)
	r := g.result(in.Type)
	g.out.Access(asm.LoadOp(in.Width()), r, from)
	return r
}

func (g *generator) store(in *ir.Inst) {
	to, value := g.accessed(in), g.F.Inst(in.Args[1])
	if value.Op == ir.Const && value.Bits() == 0 {
		g.out.Access(asm.StoreOp(in.Width()), holding(asm.ZR, value.Type), to)
	} else {
		g.out.Access(asm.StoreOp(in.Width()), g.operand(in.Args[1]), to)
	}
}

// copy reads all of the source before it writes, so the blocks may overlap.
func (g *generator) copy(dst, src asm.Operand, size uint32) {
	if size > template.MaxInline {
		g.callRoutine(ir.MoveRoutine, dst, src, size)
		return
	}
	c := template.Cut(size)
	var carriers [template.MaxChunks]asm.Operand
	for i := range c.Count {
		carriers[i] = asm.Scalar(int(c.Width)).Of(g.Allocate(template.Floats))
		g.out.Access(asm.LDR, carriers[i], src.Plus(int64(c.Offset(i))))
	}
	for i := range c.Count {
		g.out.Access(asm.STR, carriers[i], dst.Plus(int64(c.Offset(i))))
	}
}

func (g *generator) zero(dst asm.Operand, size uint32) {
	if size > template.MaxInline {
		g.callRoutine(ir.FillRoutine, dst, asm.Operand{}, size)
		return
	}
	c, zeros := template.Cut(size), g.Allocate(template.Floats)
	g.out.MoveFloat(zeros, 0)
	for i := range c.Count {
		g.out.Access(asm.STR, asm.Scalar(int(c.Width)).Of(zeros), dst.Plus(int64(c.Offset(i))))
	}
}

// callRoutine calls the runtime about a block. The second argument is the address of src, or zero if that is absent.
func (g *generator) callRoutine(name string, dst, src asm.Operand, size uint32) {
	g.SpillAll()
	g.out.AddressOf(scratch, dst) // which may depend on the second argument's register, as src may on the first's
	if src.Kind == asm.Absent {
		g.out.MoveNumber(asm.R0+1, 0)
	} else {
		g.out.AddressOf(asm.R0+1, src)
	}
	g.Move(ir.Ptr, asm.R0, scratch)
	g.out.MoveNumber(asm.R0+2, uint64(size))
	g.out.Op(asm.BL, asm.ToSym(g.syms.Named(name)))
}
