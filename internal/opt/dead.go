package opt

import (
	"slices"

	"ww/internal/ir"
)

// removeDeadCode drops the instructions that nothing needs.
func (o *optimizer) removeDeadCode() {
	f := o.f
	live := make([]bool, len(f.Insts))
	var work []ir.Value
	for i := range f.Blocks {
		b := &f.Blocks[i]
		work = append(append(work, b.Control), b.Results...)
		for _, e := range b.Succs {
			work = append(work, e.Args...)
		}
		for _, v := range b.Insts {
			if f.Insts[v].Op.Is(ir.Effect) {
				work = append(work, v)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if in := f.Inst(v); !live[v] {
			live[v] = true
			work = append(work, in.Operands()...)
			if in.Op == ir.Call || in.Op == ir.CallIndirect {
				work = append(work, f.CallArgs(in)...)
			}
		}
	}
	for i := range f.Blocks {
		b := &f.Blocks[i]
		b.Insts = slices.DeleteFunc(b.Insts, func(v ir.Value) bool { return !live[v] })
	}
}
