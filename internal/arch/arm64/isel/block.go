package isel

// This file emits loads and stores, two at a time where it can, and so copies and clears small blocks.

import (
	"math/bits"

	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// A piece is a part of a block that goes through one register.
type piece struct{ offset, size int }

const (
	// maxPieces is those of the largest block: its vectors, and one of each smaller size.
	maxPieces = codegen.MaxInlineBlock/ir.VectorSize + 4
	// numCarriers counts the vector registers that are not given to values.
	numCarriers = 2
)

// cut appends the pieces of a block, the largest first.
func cut(pieces []piece, size uint32, largest int) []piece {
	for at := 0; at < int(size); {
		n := min(largest, 1<<(bits.Len(uint(int(size)-at))-1))
		pieces, at = append(pieces, piece{at, n}), at+n
	}
	return pieces
}

// access emits a load or a store, and the next instruction too if that is its neighbour.
func (e *emitter) access(in *inst, value, at asm.Operand) {
	if e.isPaired {
		e.isPaired = false
		return
	}
	next := e.InHand + 1
	if step := e.Step(next); step.Kind == codegen.Plain && len(e.Allocation.Before(next)) == 0 {
		if other := &e.insts[step.Detail]; other.shape == access && other.op == in.op && e.args[other.first+1].lacks != symAddress {
			regs := e.OperandsOf(next)
			e.isPaired = e.pair(in.op, value, at, e.arg(e.args[other.first], regs), e.arg(e.args[other.first+1], regs))
		}
	}
	if !e.isPaired {
		e.b.Access(in.op, value, at)
	}
}

// pair emits one instruction for two accesses in a row, and reports whether there is one.
func (e *emitter) pair(op asm.Op, first, at, second, secondAt asm.Operand) bool {
	switch {
	case at.Kind != asm.Memory || at.Ref != asm.NoRef:
		return false
	case op == asm.STR:
		op = asm.STP
	case op == asm.LDR && first.Reg != second.Reg && first.Reg != at.Reg:
		op = asm.LDP
	default:
		return false
	}
	size := int64(first.Shape.Bits() / 8)
	return secondAt == at.Plus(size) && e.b.Try(op, first, second, at) || at == secondAt.Plus(size) && e.b.Try(op, second, first, secondAt)
}

// within returns a block's memory in a form that reaches all its pieces, for which it may set a register.
func (e *emitter) within(at asm.Operand, size uint32, r asm.Reg) asm.Operand {
	const anyReach, alignedReach = 256, 1024
	n := at.Value()
	if -anyReach <= n && n+int64(size) <= anyReach || n >= 0 && n%ir.VectorSize == 0 && n+int64(size) <= alignedReach {
		return at
	}
	e.b.AddressOf(r, at)
	return asm.Mem(r, 0)
}

// transfer loads or stores some pieces of a block. A function gives the register of each.
func (e *emitter) transfer(op asm.Op, at asm.Operand, pieces []piece, carrier func(i int) asm.Operand) {
	for i := 0; i < len(pieces); i++ {
		here := at.Plus(int64(pieces[i].offset))
		if i+1 < len(pieces) && e.pair(op, carrier(i), here, carrier(i+1), at.Plus(int64(pieces[i+1].offset))) {
			i++
		} else {
			e.b.Op(op, carrier(i), here)
		}
	}
}

// copyBlock loads all that it has holders for before it stores any. Without holders, it goes two pieces at a time.
func (e *emitter) copyBlock(to, from asm.Operand, size uint32) {
	holders := e.Regs
	for len(holders) > 0 && holders[0].Role != regalloc.DefEarly {
		holders = holders[1:]
	}
	from, to = e.within(from, size, asm.IP0), e.within(to, size, asm.IP1)
	var all [maxPieces]piece
	for pieces := cut(all[:0], size, ir.VectorSize); len(pieces) > 0; {
		n := min(len(pieces), max(len(holders), numCarriers))
		carrier := func(i int) asm.Operand {
			if len(holders) > 0 {
				return asm.Scalar(pieces[i].size).Of(asm.Reg(holders[i].Loc.Reg()))
			}
			return asm.Scalar(pieces[i].size).Of(spare + asm.Reg(i))
		}
		e.transfer(asm.LDR, from, pieces[:n], carrier)
		e.transfer(asm.STR, to, pieces[:n], carrier)
		pieces = pieces[n:]
	}
}

func (e *emitter) zeroBlock(to asm.Operand, size uint32) {
	const maxByWords = 32
	to = e.within(to, size, asm.IP0)
	var all [maxPieces]piece
	if size <= maxByWords && size%4 == 0 {
		pieces := cut(all[:0], size, codegen.Word)
		e.transfer(asm.STR, to, pieces, func(i int) asm.Operand { return asm.General(pieces[i].size).Of(asm.ZR) })
		return
	}
	e.b.MoveFloat(spare, 0)
	pieces := cut(all[:0], size, ir.VectorSize)
	e.transfer(asm.STR, to, pieces, func(i int) asm.Operand { return asm.Scalar(pieces[i].size).Of(spare) })
}
