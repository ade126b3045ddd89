package isel

import (
	"slices"

	"ww/internal/arch/arm64/abi"
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// A selector implements codegen.Tiler.
type selector struct {
	codegen.Selector
	code
	layouts abi.Layouts
}

func (s *selector) run(f *ir.Func) {
	s.Begin(f)
	s.insts, s.args = s.insts[:0], s.args[:0]
	s.Select()
}

func (s *selector) Last(insts, following []ir.Value) int {
	v := insts[len(insts)-1]
	in := s.F.Inst(v)
	switch in.Op {
	case ir.Select:
		return s.selectChoices(s.Choices(insts))
	case ir.SDiv, ir.UDiv, ir.SRem, ir.URem:
		s.selectDivision(insts)
	case ir.Cmp:
		cond := s.compare(in)
		s.op(asm.CSET, s.def(v), when(cond))
	case ir.Check:
		s.selectCheck(in)
	case ir.Load:
		s.add(access, asm.LoadOp(in.Width()), 0, s.def(v), s.accessed(in))
	case ir.Store:
		s.add(access, asm.StoreOp(in.Width()), 0, s.stored(s.Stored(in)), s.accessed(in))
	case ir.Prefetch:
		s.add(access, asm.PRFM, 0, whole(asm.ForLoading()), s.memory(in.Args[0], in.Offset(), codegen.Word))
	case ir.Copy:
		s.selectCopy(s.based(in.Args[0], 0), s.based(in.Args[1], 0), in.Size(), in.Aux == ir.Disjoint)
	case ir.Zero:
		s.selectZero(s.based(in.Args[0], 0), in.Size())
	case ir.Call, ir.CallIndirect:
		s.selectCall(in, following)
	case ir.ThreadAddr:
		s.add(threadAddr, 0, uint32(in.Sym()), s.def(v))
	default:
		if s.IsAboutVectors(in) {
			s.selectVector(v, in)
		} else {
			s.selectArithmetic(v, in)
		}
	}
	return 1
}

// Dispatch needs no more registers than IP0 and IP1.
func (s *selector) Dispatch(control ir.Value, _ codegen.Switch) { s.reg(control) }

// add completes an instruction, with the operands made since the last.
func (s *selector) add(how shape, op asm.Op, n uint32, args ...arg) *codegen.Step {
	step := s.Add(how.kind(), uint32(len(s.insts)))
	step.UsesFrame = slices.ContainsFunc(args, arg.needsFrame)
	first := uint32(len(s.args))
	s.args = append(s.args, args...)
	s.insts = append(s.insts, inst{how, op, n, first, uint32(len(s.args))})
	return step
}

// op is add for a plain instruction.
func (s *selector) op(op asm.Op, args ...arg) { s.add(plain, op, 0, args...) }

// The rest make the operands of the instruction in hand. Its result, if it has one, must be made first.

func (s *selector) operand(v regalloc.VReg, role regalloc.Role, shape asm.Shape) arg {
	return arg{Operand: shape.Of(asm.Reg(s.Operand(v, role))), lacks: registers}
}

func (s *selector) shapeOf(v ir.Value) asm.Shape { return asm.ShapeOf(s.F.TypeOf(v)) }

// def returns the register of a result. That of a vector is in the shape that a load has.
func (s *selector) def(v ir.Value) arg { return s.operand(s.VRegOf(v), regalloc.Def, s.scalarShape(v)) }

func (s *selector) reg(v ir.Value) arg { return s.operand(s.InReg(v), regalloc.Use, s.scalarShape(v)) }

func (s *selector) scalarShape(v ir.Value) asm.Shape { return min(s.shapeOf(v), asm.Q) }

// regOrZero is reg for an integer, in a place that may have ZR.
func (s *selector) regOrZero(v ir.Value) arg {
	if s.IsInt(v, 0) {
		return whole(s.shapeOf(v).Of(asm.ZR))
	}
	return s.reg(v)
}

// A temporary carries a value from one instruction to another, in one shape.
type temporary struct {
	vreg  regalloc.VReg
	shape asm.Shape
}

func (s *selector) temporary(shape asm.Shape) temporary {
	class := regalloc.Int
	if shape > asm.X {
		class = regalloc.Float
	}
	return temporary{s.Temporary(class), shape}
}

func (s *selector) write(t temporary) arg { return s.operand(t.vreg, regalloc.Def, t.shape) }
func (s *selector) read(t temporary) arg  { return s.operand(t.vreg, regalloc.Use, t.shape) }
