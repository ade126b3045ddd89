package baseline

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/frame"
	"ww/internal/ir"
)

// maxSymbolOffset is how far past a symbol an instruction may refer. The far end
// of a large variable may be out of its reach.
const maxSymbolOffset = 1 << 12

// inFrame returns the memory at a place in the frame.
func (g *generator) inFrame(at int32) asm.Operand { return asm.Mem(asm.RSP, g.Depth+at) }

// address returns the memory at an offset from a pointer.
func (g *generator) address(pointer ir.Value, offset int32) asm.Operand {
	in := g.F.Inst(pointer)
	if g.Kind(pointer) == frame.Folded {
		return g.sum(in, offset)
	}
	if in.Op == ir.SymAddr && !g.F.Module.IsFar(in.Sym()) {
		if at := int64(in.Offset()) + int64(offset); 0 <= at && at < maxSymbolOffset {
			return asm.SymMem(g.syms.Of(in.Sym()), int32(at))
		}
	}
	return asm.Mem(g.base(pointer, offset))
}

// base returns a register and a displacement that add up to an offset from a pointer.
func (g *generator) base(pointer ir.Value, offset int32) (asm.Reg, int32) {
	if at, known := g.Plan.Locate(pointer, offset); known {
		return asm.RSP, g.Depth + at
	}
	return g.InRegister(pointer), offset
}

// sum returns the memory at an offset from the result of an Add.
func (g *generator) sum(add *ir.Inst, offset int32) asm.Operand {
	pointer, index, scale := add.Args[0], add.Args[1], uint8(1)
	if n, ok := g.number(index); ok && fits32(n+int64(offset)) {
		return g.address(pointer, int32(n)+offset)
	}
	if product := g.F.Inst(index); g.Kind(index) == frame.Folded {
		index, scale = product.Args[0], uint8(g.F.Inst(product.Args[1]).Bits())
	}
	base, displacement := g.base(pointer, offset)
	return asm.Indexed(base, g.InRegister(index), scale, displacement)
}
