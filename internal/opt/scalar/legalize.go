package scalar

import (
	"math"
	"slices"

	"ww/internal/ir"
	"ww/internal/opt/edit"
)

// This file is the last word on operations that were kept whole for the optimiser's
// sake. It writes them out for a back end that lacks them: for any target, if the
// function is variadic, since the code of those comes from templates.

// Legalize is the step that does so. Replacements must then be applied.
func Legalize(e *edit.Editor) (changes edit.Changes) {
	hasTemplates := !e.F.MayHaveVectors()
	isLacking := func(v ir.Value) bool {
		switch e.F.Insts[v].Op {
		case ir.Saturate:
			return hasTemplates || !e.Target.HasSaturation
		case ir.PopCount:
			return hasTemplates || !e.Target.HasPopCount
		case ir.Prefetch:
			return hasTemplates
		}
		return false
	}
	for _, id := range e.Body() {
		if !slices.ContainsFunc(e.F.Blocks[id].Insts, isLacking) {
			continue
		}
		insts := slices.Clone(e.F.Blocks[id].Insts)
		e.F.Blocks[id].Insts = e.F.Blocks[id].Insts[:0]
		for _, v := range insts {
			in := e.F.Insts[v]
			e.Pos = e.F.Pos[v]
			switch {
			case !isLacking(v):
				e.Keep(v)
			case in.Op == ir.PopCount:
				e.Replaced.Replace(v, e.Fold.CountBits(in.Args[0]))
			case in.Op == ir.Saturate:
				id = saturate(e, id, in.Args[0])
				e.Replaced.Replace(v, e.F.Blocks[id].Params[0])
			}
		}
		e.Flush(id)
		changes = edit.Reshaped
	}
	return changes
}

// saturate ends a block with the conversion of x. It returns the block that goes on, whose parameter is the result.
func saturate(e *edit.Editor, id ir.BlockID, x ir.Value) ir.BlockID {
	f, fo := e.F, &e.Fold
	rest, rare := e.TakeExit(id), f.NewBlock()
	f.NewParam(rest, ir.I32)
	f.Blocks[rare].Cold, f.Blocks[rare].Pos = true, e.Pos
	give := func(result ir.Value) ir.Edge { return ir.Edge{To: rest, Args: f.NewArgs([]ir.Value{result})} }

	whole := fo.Unary(ir.FToI, ir.I64, x)
	word := fo.Resize(whole, ir.I32)
	e.Branch(id, fo.Cmp(ir.Eq, fo.Unary(ir.SExt32, ir.I64, word), whole), give(word), ir.Edge{To: rare})

	zero := fo.Const(f.TypeOf(x), 0)
	notHigh := fo.Select(fo.Cmp(ir.Lt, x, zero), fo.Const(ir.I32, 1<<31), fo.Const(ir.I32, 0))
	f.Block(rare).JumpTo(give(fo.Select(fo.Cmp(ir.Gt, x, zero), fo.Const(ir.I32, math.MaxInt32), notHigh)))
	e.Flush(rare)
	return rest
}
