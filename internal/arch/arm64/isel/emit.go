package isel

import (
	"math/bits"

	"ww/internal/arch/arm64/abi"
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/codegen"
	"ww/internal/backend/mc"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// An emitter implements codegen.Encoder.
type emitter struct {
	codegen.Emitter
	*code
	syms *mc.Symbols
	b    *asm.Buffer

	operands []asm.Operand // of the instruction in hand
	test     test
	search
	faults []faultStub
	// isPaired says that the last instruction has also made the next one's access.
	isPaired bool
}

func (e *emitter) run() {
	e.b.Reset()
	e.b.SetPos(e.F.Module.Syms[e.F.Sym].Pos)
	e.faults = e.faults[:0]
	e.EmitBlocks()
	e.EmitFaults()
}

// inFrame returns the memory at an offset from the frame pointer.
func (e *emitter) inFrame(offset int64) asm.Operand {
	return abi.InFrame(offset, e.SavedSize()+e.FrameSize)
}

// arg completes one, given its instruction's operands. For a symbol, that takes an instruction, and IP0.
func (e *emitter) arg(a arg, regs []regalloc.Operand) asm.Operand {
	switch a.lacks {
	case registers:
		if a.Kind == asm.Indexed {
			a.Index = asm.Reg(regs[a.Index].Loc.Reg())
		}
		a.Reg = asm.Reg(regs[a.Reg].Loc.Reg())
	case slotAddress:
		return e.inFrame(int64(e.SlotOffsets[a.id]) + a.Value())
	case incoming:
		return asm.Mem(asm.FP, mc.FrameRecordSize+a.Value())
	case outgoing:
		return asm.Mem(asm.SP, a.Value())
	case symAddress:
		return e.b.LoadPage(asm.IP0, e.syms.Of(ir.SymID(a.id)), int32(a.Value()))
	}
	return a.Operand
}

func (e *emitter) Emit(step *codegen.Step) {
	in, b, o := &e.insts[step.Detail], e.b, e.operands[:0]
	for _, a := range e.args[in.first:in.end] {
		o = append(o, e.arg(a, e.Regs))
	}
	e.operands = o
	switch in.shape {
	case plain:
		b.Op(in.op, o...)
	case access:
		e.access(in, o[0], o[1])
	case addressOf:
		b.AddressOf(o[0].Reg, o[1])
	case threadAddr:
		b.LoadThreadAddress(e.syms, o[0].Reg, ir.SymID(in.n))
	case truncate:
		b.Truncate(o[0].Reg, o[1])
	case fill:
		e.fill(o[0].Reg, uint64(o[1].Value()))
	case checked:
		e.check(ir.FaultID(in.n), o[0], o[1], asm.Cond(o[2].Value()))
	case copyBlock:
		e.copyBlock(o[0], o[1], in.n)
	case zeroBlock:
		e.zeroBlock(o[0], in.n)
	case atomic:
		e.atomic(ir.Atomic(in.n), in.op, o[0], o[1], o[2:])
	case call:
		e.transferControl(asm.BL, asm.BLR, in)
	case moveRoutine:
		b.Op(asm.BL, asm.ToSym(e.syms.Named(ir.MoveRoutine)))
	case fillRoutine:
		b.Op(asm.BL, asm.ToSym(e.syms.Named(ir.FillRoutine)))
	case branch:
		e.test = test{op: in.op}
		copy(e.test.operands[:], o)
	case tailCall:
		e.transferControl(asm.B, asm.BR, in)
	case ret:
		b.Op(asm.RET)
	}
}

func (e *emitter) transferControl(direct, indirect asm.Op, in *inst) {
	if len(e.operands) > 0 {
		e.b.Op(indirect, e.operands[0])
	} else {
		e.b.Op(direct, asm.ToSym(e.syms.Of(ir.SymID(in.n))))
	}
}

// fill puts the same bits in both halves of a vector.
func (e *emitter) fill(r asm.Reg, n uint64) {
	if e.b.Try(asm.MOVI, asm.V2D.Of(r), asm.Imm(int64(n))) {
		return
	}
	lane := codegen.Word
	for lane > 1 && bits.RotateLeft64(n, 4*lane) == n {
		lane /= 2
	}
	vector, first := asm.Lanes(lane).Of(r), n<<(64-8*lane)>>(64-8*lane)
	if !e.b.Try(asm.MOVI, vector, asm.Imm(int64(first))) {
		e.b.MoveNumber(asm.IP1, first)
		e.b.Op(asm.DUP, vector, asm.General(lane).Of(asm.IP1))
	}
}

func (e *emitter) Moves(moves []regalloc.Move) {
	for _, m := range moves {
		switch {
		case m.From.Kind() == regalloc.InConst:
			e.Materialize(m.To, e.Consts[m.From.Const()])
		case m.Swap:
			e.swap(regOf(m.To), regOf(m.From))
		case m.From.Kind() == regalloc.InSlot && m.To.Kind() == regalloc.InSlot:
			e.spill(asm.LDR, spare, m.From)
			e.spill(asm.STR, spare, m.To)
		case m.From.Kind() == regalloc.InSlot:
			e.spill(asm.LDR, regOf(m.To), m.From)
		case m.To.Kind() == regalloc.InSlot:
			e.spill(asm.STR, regOf(m.From), m.To)
		default:
			e.b.Move(asm.X, regOf(m.To), regOf(m.From))
		}
	}
}

func regOf(l regalloc.Loc) asm.Reg {
	if l == regalloc.Scratch {
		return scratch
	}
	return asm.Reg(l.Reg())
}

func (e *emitter) swap(a, b asm.Reg) {
	between := asm.IP0
	if a.IsVector() {
		between = spare
	}
	e.b.Move(asm.X, between, a)
	e.b.Move(asm.X, a, b)
	e.b.Move(asm.X, b, between)
}

// spill loads a register from one of the allocator's slots, or stores it there.
func (e *emitter) spill(op asm.Op, r asm.Reg, slot regalloc.Loc) {
	shape := asm.X
	if r.IsVector() {
		shape = asm.Scalar(int(e.SpillSize))
	}
	e.b.Access(op, shape.Of(r), e.inFrame(int64(e.SpillOffset(slot.Slot()))))
}

func (e *emitter) Materialize(to regalloc.Loc, c codegen.Constant) {
	if to.Kind() == regalloc.InSlot {
		e.loadConstant(asm.IP0, c)
		e.spill(asm.STR, asm.IP0, to)
	} else {
		e.loadConstant(regOf(to), c)
	}
}

func (e *emitter) loadConstant(r asm.Reg, c codegen.Constant) {
	switch {
	case c.Op == ir.SlotAddr:
		e.b.AddressOf(r, e.inFrame(int64(e.SlotOffsets[c.Bits])+int64(c.Offset)))
	case c.Op == ir.SymAddr:
		e.b.LoadAddress(e.syms, r, ir.SymID(c.Bits), c.Offset)
	case r.IsVector():
		e.b.MoveFloat(r, c.Bits)
	default:
		e.b.MoveNumber(r, c.Bits)
	}
}
