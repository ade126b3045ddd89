package isel

import (
	"math/bits"

	"ww/internal/ir"
)

// This file reshapes the IR to suit the machine.

// isLEAFactor reports whether one LEA multiplies by n.
func isLEAFactor(n int64) bool { return n == 3 || n == 5 || n == 9 }

// factorProducts makes a product such as x*24 an LEA and a shift, which an
// address may then take as its scale. It returns its scratch for the next call.
func factorProducts(f *ir.Func, blocks []ir.BlockID, scratch []ir.Value) []ir.Value {
	for _, id := range blocks {
		b, copied := f.Block(id), 0
		scratch = scratch[:0]
		for j, v := range b.Insts {
			in := f.Insts[v]
			if in.Op != ir.Mul || f.Insts[in.Args[1]].Op != ir.Const {
				continue
			}
			n := f.Inst(in.Args[1]).Int()
			shift := bits.TrailingZeros64(uint64(n))
			if shift == 0 || !isLEAFactor(n>>shift) {
				continue
			}
			// Constants need no place in a block.
			number := func(n int64) ir.Value {
				return f.NewInst(ir.Inst{Op: ir.Const, Type: in.Type, Args: [3]ir.Value{ir.Value(n)}}, ir.NoPos)
			}
			product := f.NewInst(ir.Inst{Op: ir.Mul, Type: in.Type, Args: [3]ir.Value{in.Args[0], number(n >> shift)}}, f.Pos[v])
			count := number(int64(shift))
			f.Insts[v] = ir.Inst{Op: ir.Shl, Type: in.Type, Args: [3]ir.Value{product, count}}
			scratch, copied = append(append(scratch, b.Insts[copied:j]...), product), j
		}
		if len(scratch) > 0 {
			scratch = append(scratch, b.Insts[copied:]...)
			b.Insts = append(b.Insts[:0], scratch...)
		}
	}
	return scratch
}
