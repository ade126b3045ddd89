package isel

import (
	"ww/internal/arch/amd64/abi"
	"ww/internal/arch/amd64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/ir"
	"ww/internal/target"
)

// A selector implements codegen.Tiler.
type selector struct {
	codegen.Selector
	code
	layouts abi.Layouts
	vex     asm.Vex // of the vector operation in hand

	pieces  []piece
	scratch []ir.Value
}

func (s *selector) run(f *ir.Func) {
	s.Begin(f)
	s.scratch = factorProducts(f, s.Layout.Order, s.scratch)
	s.insts = s.insts[:0]
	s.hasAVX, s.hasBMI = f.Level >= target.AMD64V3, f.Level >= target.AMD64V3
	s.Select()
}

func (s *selector) Last(insts, following []ir.Value) int {
	v := insts[len(insts)-1]
	in := s.F.Inst(v)
	if s.IsAboutVectors(in) {
		s.selectVector(v, in)
		return 1
	}
	if s.selectCarry(insts) || s.selectWideProduct(insts) {
		return 1
	}
	switch in.Op {
	case ir.Select:
		return s.selectChoices(insts)
	case ir.SDiv, ir.UDiv, ir.SRem, ir.URem:
		s.selectDivision(insts)
	case ir.Cmp:
		s.selectCmp(v, in)
	case ir.Check:
		s.selectCheck(in)
	case ir.Load:
		s.selectLoad(v, in)
	case ir.Store:
		s.selectStore(in)
	case ir.Prefetch:
		s.add(inst{shape: plain, op: asm.PREFETCHT0, d: s.loaded(v)})
	case ir.Copy:
		s.copyBlock(s.match(in.Args[0], 0), s.match(in.Args[1], 0), in.Size(), in.Aux == ir.Disjoint)
	case ir.Zero:
		s.zeroBlock(s.match(in.Args[0], 0), in.Size())
	case ir.Call, ir.CallIndirect:
		s.selectCall(in, following)
	case ir.ThreadAddr:
		s.add(inst{shape: threadAddr, d: s.def(v), n: uint32(in.Sym())})
	default:
		s.selectArithmetic(v, in)
	}
	return 1
}

func (s *selector) Branch(condition ir.Value) {
	t := s.condition(condition, true)
	s.Edge(0)
	s.Edge(1)
	s.add(inst{shape: branch, test: t})
}

// add completes an instruction, with the operands made since the last.
func (s *selector) add(in inst) *codegen.Step {
	step := s.Add(in.shape.kind(), uint32(len(s.insts)))
	step.UsesFrame = in.d.needsFrame() || in.x.needsFrame() || in.y.needsFrame()
	in.vex = s.vex
	s.insts = append(s.insts, in)
	return step
}

func (s *selector) sizeOf(v ir.Value) asm.Size { return asm.SizeOf(s.F.TypeOf(v)) }
