package isel

// This file is the tests of a switch: see codegen.Searcher.

import (
	"math"
	"slices"

	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/cluster"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

func (s *selector) Dispatch(control ir.Value, sw codegen.Switch) {
	s.reg(control)
	if needsSpares(s.Clusters.All[sw.First:sw.End]) {
		s.spare(regalloc.Int)
		s.spare(regalloc.Int)
	}
}

func needsSpares(clusters []cluster.Cluster) bool {
	return slices.ContainsFunc(clusters, func(c cluster.Cluster) bool { return c.Low != c.High || c.High > math.MaxInt32 })
}

// A search is the switch in hand.
type search struct {
	size            asm.Size
	x, index, spare asm.Operand
	isWhole         bool
}

func (e *emitter) BeginSwitch(sw codegen.Switch) {
	e.search = search{size: asm.SizeOf(sw.Type), x: asm.R(e.regOf(0)), isWhole: sw.IsWhole}
	if needsSpares(e.Clusters.All[sw.First:sw.End]) {
		e.index, e.spare = asm.R(e.regOf(1)), asm.R(e.regOf(2))
	}
}

// caseNumber returns n as an immediate, or else in the spare register.
func (e *emitter) caseNumber(n uint64) asm.Operand {
	if e.size == asm.L || n == uint64(int32(n)) {
		return asm.Imm(int64(int32(n)))
	}
	e.b.Op2(asm.MOV, asm.Q, e.spare, asm.Imm(int64(n)))
	return e.spare
}

// offsetIn returns where TestWithin leaves the value minus the cluster's lowest.
func (e *emitter) offsetIn(c cluster.Cluster) asm.Operand {
	if c.Low == 0 && (e.isWhole || c.Kind != cluster.ByTable) {
		return e.x
	}
	return e.index
}

func (e *emitter) TestAtLeast(n uint64) {
	e.b.Op2(asm.CMP, e.size, e.x, e.caseNumber(n))
	e.test = test{cond: asm.AboveEqual}
}

func (e *emitter) TestWithin(c cluster.Cluster) {
	if c.Low == c.High {
		e.compare(asm.CMP, e.size, e.x, e.caseNumber(c.Low))
		e.test = test{cond: asm.Equal}
		return
	}
	offset := e.offsetIn(c)
	if offset != e.x {
		e.b.Op2(asm.MOV, e.size, offset, e.x)
	}
	if c.Low != 0 {
		e.b.Op2(asm.SUB, e.size, offset, e.caseNumber(c.Low))
	}
	e.b.Op2(asm.CMP, e.size, offset, e.caseNumber(c.High-c.Low))
	e.test = test{cond: asm.BelowEqual}
}

func (e *emitter) TestMask(c cluster.Cluster, mask uint64) {
	e.loadConstant(e.spare.Reg(), codegen.Number(mask))
	e.b.Op2(asm.BT, asm.Q, e.spare, e.offsetIn(c))
	e.test = test{cond: asm.Below}
}

func (e *emitter) JumpThrough(c cluster.Cluster, table asm.Label) {
	e.b.Op2(asm.LEA, asm.Q, e.spare, asm.LabelMem(table))
	e.b.Op2(asm.MOVSL, asm.Q, e.index, asm.Indexed(e.spare.Reg(), e.offsetIn(c).Reg(), 4, 0))
	e.b.Op2(asm.ADD, asm.Q, e.index, e.spare)
	e.b.Op1(asm.JMP, asm.Unsized, e.index)
}
