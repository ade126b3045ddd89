package baseline

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/template"
	"ww/internal/ir"
)

var loadOps = [...]asm.Op{ir.Full: asm.MOV, ir.U8: asm.MOVZB, ir.S8: asm.MOVSB, ir.U16: asm.MOVZW, ir.S16: asm.MOVSW}

// sizes holds the size of an integer with so many bytes.
var sizes = [...]asm.Size{1: asm.B, 2: asm.W, 4: asm.L, 8: asm.Q}

// read is the template of a Load.
func (g *generator) read(in *ir.Inst) asm.Reg {
	from := g.address(in.Args[0], in.Offset())
	r, op, size := g.Result(in.Type), loadOps[in.Width()], asm.SizeOf(in.Type)
	if r.IsSSE() {
		op = asm.MOVSS.ForFloat(size)
	}
	g.out.Op2(op, size, asm.R(r), from)
	return r
}

func (g *generator) store(in *ir.Inst) {
	value, size := in.Args[1], sizes[g.F.AccessSize(in)]
	to := g.address(in.Args[0], in.Offset())
	if n, ok := g.number(value); ok {
		if size < asm.L {
			n &= 1<<bitsIn(size) - 1
		}
		g.out.Op2(asm.MOV, size, to, asm.Imm(n))
		return
	}
	switch r := g.InRegister(value); {
	case to.Reg() == asm.RSP && to.Index() == asm.NoReg && size >= asm.L:
		g.out.StoreFrame(size, int32(to.Value()), r)
	case r.IsSSE():
		g.out.Op2(asm.MOVSS.ForFloat(size), size, to, asm.R(r))
	default:
		g.out.Op2(asm.MOV, size, to, asm.R(r))
	}
}

// mover returns how a part is moved, and the class of register that carries it.
func mover(c template.Chunks) (asm.Op, asm.Size, template.Class) {
	if c.Width == 16 {
		return asm.MOVUPS, asm.Unsized, floats
	}
	return asm.MOV, sizes[c.Width], integers
}

// copy reads all of the source before it writes, so the blocks may overlap.
func (g *generator) copy(dst, src asm.Operand, size uint32) {
	if size > template.MaxInline {
		g.callRoutine(ir.MoveRoutine, dst, asm.LEA, src, size)
		return
	}
	c := template.Cut(size)
	op, width, class := mover(c)
	var carriers [template.MaxChunks]asm.Reg
	for i := range c.Count {
		carriers[i] = g.Allocate(class)
		g.out.Op2(op, width, asm.R(carriers[i]), src.Plus(c.Offset(i)))
	}
	for i := range c.Count {
		g.out.Op2(op, width, dst.Plus(c.Offset(i)), asm.R(carriers[i]))
	}
}

func (g *generator) zero(dst asm.Operand, size uint32) {
	zeros := asm.Imm(0)
	if size > template.MaxInline {
		g.callRoutine(ir.FillRoutine, dst, asm.MOV, zeros, size)
		return
	}
	c := template.Cut(size)
	op, width, class := mover(c)
	if class == floats {
		zeros = asm.R(g.Allocate(floats))
		g.out.Op2(asm.XORPS, asm.Unsized, zeros, zeros)
	}
	for i := range c.Count {
		g.out.Op2(op, width, dst.Plus(c.Offset(i)), zeros)
	}
}

// callRoutine calls the runtime about a block. The second argument is what op makes of src.
func (g *generator) callRoutine(name string, dst asm.Operand, op asm.Op, src asm.Operand, size uint32) {
	g.SpillAll()
	g.out.Op2(asm.LEA, asm.Q, asm.R(scratch), dst) // which may depend on RSI, as src may on RDI
	g.out.Op2(op, asm.Q, asm.R(asm.RSI), src)
	g.Move(ir.Ptr, asm.RDI, scratch)
	g.loadNumber(asm.RDX, uint64(size))
	g.out.Call(g.syms.Named(name))
}
