package opt

import (
	"ww/internal/ir"
	"ww/internal/opt/edit"
	"ww/internal/opt/vector"
)

// This file is function multiversioning. Where the target has a newer level, a function
// that would gain by it is copied after the late passes, and each copy gets the last
// passes for its own level. The back end makes the first start by going to the second,
// on a processor that can run it.

// A second version is worth its size if the work that gains, counting more in each loop,
// is at least minGain, and at least a gainShare'th of all that the function has.
const minGain, gainShare = 4, 32

// complete takes the function in hand through the late and the last passes, and emits it.
func (s *scheduler) complete(f *ir.Func) {
	d := s.driver
	d.runAll(s.pipeline.late)
	var newer *ir.Func
	gains, mayGain := s.prospects()
	if gains || mayGain {
		newer = s.spare.take()
		newer.CopyFrom(f)
		defer s.spare.release(newer)
	}
	f.Level = s.target.Level
	d.runAll(s.pipeline.last)
	if newer != nil {
		d.begin(newer)
		d.editor.Target, d.reported, newer.Level = s.target.Newer, 0, s.target.Newer.Level
		d.runAll(s.pipeline.last)
		d.editor.Target = s.target
		if gains || d.reported&edit.NewVectors != 0 {
			newer.Sym = s.addVersion(f.Sym, newer.Level)
			s.emitAfterCallees(newer)
		}
	}
	s.emitAfterCallees(f)
}

// prospects says whether the function in hand surely gains by a second version, or may.
func (s *scheduler) prospects() (gains, mayGain bool) {
	e := &s.driver.editor
	if s.target.Newer == nil || !e.F.MayHaveVectors() || s.module.Syms[e.F.Sym].IsCold {
		return false, false
	}
	s.driver.lend(loops)
	var size, bits, vectors int
	for _, id := range e.Body() {
		b, depth := e.F.Block(id), e.Loops.Depth(id)
		if b.Cold {
			continue
		}
		size += e.Weight(b)
		bits += bitWork(e.F, b, depth > 0) * (1 + depth*depth)
		if e.Loops.IsHeader(id) && vector.IsCandidate(&e.Func, id) && e.HasAny(b, ir.Reads) {
			vectors += e.Weight(b) * depth * depth
		}
	}
	least := max(minGain, size/gainShare)
	return bits >= least, vectors >= least
}

// bitWork weighs the operations of a block that newer processors do better.
func bitWork(f *ir.Func, b *ir.Block, isInLoop bool) (total int) {
	for _, v := range b.Insts {
		switch in := f.Inst(v); in.Op {
		case ir.PopCount:
			total += 8
		case ir.LeadingZeros, ir.TrailingZeros:
			total += 2
		case ir.Shl, ir.UShr, ir.SShr:
			if isInLoop && f.Insts[in.Args[1]].Op != ir.Const {
				total++
			}
		case ir.RotL, ir.RotR, ir.UMulHigh:
			if isInLoop {
				total++
			}
		}
	}
	return total
}

func (s *scheduler) addVersion(sym ir.SymID, level ir.Level) ir.SymID {
	older := s.module.Syms[sym]
	newer := s.module.AddSym(ir.Symbol{
		Name: older.Name + ir.NewerSuffix, Kind: ir.Function, Linkage: ir.Local, Pos: older.Pos,
	})
	s.module.Syms[sym].Newer, s.module.Syms[sym].NewerLevel = newer, level
	return newer
}
