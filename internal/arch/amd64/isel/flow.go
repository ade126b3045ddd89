package isel

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// This file emits jumps, and what goes with them.

const (
	// An innermost loop without calls starts on a multiple of fetchBlock, if that takes at most
	// maxPadding bytes. One that would fit in a cacheLine is kept within one.
	fetchBlock, maxPadding, cacheLine = 16, 10, 64
	// The usual sizes of an instruction and of a check.
	instBytes, checkBytes = 4, 10
)

func (e *emitter) AlignLoop(loop regalloc.Loop) {
	size := uint32(0)
	for i := e.Blocks[loop.First].First; i < e.Blocks[loop.End-1].End; i++ {
		if e.Step(i).Kind == codegen.Call {
			return
		}
		size += instBytes * uint32(len(e.Allocation.Before(i))+1)
		if e.hasShape(i, checked) {
			size += checkBytes - instBytes
		}
	}
	if size <= cacheLine {
		e.b.Align(cacheLine, size)
	}
	e.b.Align(fetchBlock, maxPadding)
}

// hasShape reports whether an instruction has a shape that ends no block and makes no call.
func (e *emitter) hasShape(i uint32, s shape) bool {
	step := e.Step(i)
	return step.Kind == codegen.Plain && e.insts[step.Detail].shape == s
}

// prepareReader does ahead of a comparison what it can for the next instruction.
// A comparison and a branch are fastest side by side, and SETcc into a register that is already clear.
func (e *emitter) prepareReader(next uint32) {
	moves := e.Allocation.Before(next)
	if !e.sparesOperands(moves) {
		return
	}
	e.Moves(moves)
	e.MadeNextMoves = true
	if e.hasShape(next, setIf) {
		d := e.OperandsOf(next)[0].Loc
		e.Spoils = d.Reg().Set()
		e.cleared = e.sparesOperands([]regalloc.Move{{To: d}})
		if e.cleared {
			e.loadConstant(asm.Reg(d.Reg()), codegen.Number(0))
		}
	}
}

// sparesOperands reports whether moves change nothing that the instruction in hand reads.
func (e *emitter) sparesOperands(moves []regalloc.Move) bool {
	for _, m := range moves {
		for _, op := range e.Regs {
			if m.To == op.Loc || m.Swap && m.From == op.Loc {
				return false
			}
		}
	}
	return true
}

func (e *emitter) leave(in *inst) {
	switch {
	case in.shape == ret:
		e.b.Op0(asm.RET)
	case in.d.kind == absent:
		e.b.Op1(asm.JMP, asm.Unsized, asm.ToSym(e.syms.Of(ir.SymID(in.n))))
	default:
		e.b.Op1(asm.JMP, asm.Unsized, e.arg(in.d))
	}
}

func (e *emitter) Trap() { e.b.Op0(asm.UD2) }

func (e *emitter) Jump(to asm.Label) { e.b.Jump(to) }

func (e *emitter) JumpIf(wanted bool, to asm.Label) {
	t := e.test
	if !wanted {
		t = t.negated()
	}
	switch {
	case !t.ordered:
		e.b.JumpIf(t.cond, to)
	case t.cond == asm.NotEqual:
		e.b.JumpIf(asm.NotEqual, to)
		e.b.JumpIf(asm.Parity, to)
	default:
		unordered := e.b.NewLabel()
		e.b.JumpIf(asm.Parity, unordered)
		e.b.JumpIf(asm.Equal, to)
		e.b.Bind(unordered)
	}
}
