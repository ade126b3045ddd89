package isel

import (
	"math"

	"ww/internal/arch/amd64/asm"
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

	test test // the one in hand
	search
	faults    []faultStub
	divisions []divisionStub

	// flagsLive says that a comparison is waiting to be read.
	flagsLive bool
	// cleared says that the register of the next setIf holds zero.
	cleared bool
	// isWide says that SSE registers may hold wide vectors here.
	isWide bool
}

func (e *emitter) run() {
	sym := &e.F.Module.Syms[e.F.Sym]
	e.b.Reset()
	e.b.SetPos(sym.Pos)
	if e.hasAVX {
		e.b.Vex = asm.V128
	}
	if sym.Newer != 0 {
		e.b.Op2(asm.CMP, asm.B, asm.SymMem(e.syms.Named(ir.LevelVariable), 0), asm.Imm(int64(sym.NewerLevel)))
		e.b.Emit(asm.Inst{Op: asm.J, Cond: asm.AboveEqual, Dst: asm.ToSym(e.syms.Of(sym.Newer))})
	}
	e.EmitBlocks()
	e.emitStubs()
}

// loc returns a location as an operand. Only floats are read where they are constant.
func (e *emitter) loc(l regalloc.Loc) asm.Operand {
	switch l.Kind() {
	case regalloc.InReg:
		return asm.R(asm.Reg(l.Reg()))
	case regalloc.InSlot:
		return asm.Mem(asm.RBP, e.SpillOffset(l.Slot()))
	case regalloc.InConst:
		return e.literal(e.Consts[l.Const()])
	}
	return asm.R(scratch)
}

func (e *emitter) literal(c codegen.Constant) asm.Operand {
	if c.Op == ir.Splat {
		return e.b.Literal(c.Bits, c.Bits)
	}
	return e.b.Literal(c.Bits, 0)
}

func (e *emitter) regOf(id codegen.OperandID) asm.Reg { return asm.Reg(e.Reg(id)) }

func (e *emitter) arg(a arg) asm.Operand {
	base := asm.RBP
	switch a.kind {
	case absent:
		return asm.Operand{}
	case inOperand:
		return e.loc(e.Regs[a.base].Loc)
	case immediate:
		return asm.Imm(int64(a.disp))
	case literal:
		return e.loc(regalloc.ConstID(a.id).Loc())
	case atSym:
		return asm.SymMem(e.syms.Of(ir.SymID(a.id)), a.disp)
	case atBase:
		base = e.regOf(a.base)
	case atZero, atThread:
		base = asm.NoReg
	case atSlot:
		a.disp += e.SlotOffsets[a.id]
	case atIncoming:
		a.disp += mc.FrameRecordSize
	case atOutgoing:
		base = asm.RSP
	}
	m := asm.Mem(base, a.disp)
	if a.scale != 0 {
		m = asm.Indexed(base, e.regOf(a.index), a.scale, a.disp)
	}
	if a.kind == atThread {
		return m.WithSym(asm.ThreadRef, e.syms.Of(ir.SymID(a.id))).InFS()
	}
	return m
}

func (e *emitter) Emit(step *codegen.Step) {
	in := &e.insts[step.Detail]
	if in.shape == compare {
		e.prepareReader(e.InHand + 1)
	}
	b, d, x := e.b, e.arg(in.d), e.arg(in.x)
	e.isWide = e.isWide || in.vex == asm.V256
	switch in.shape {
	case plain, withImm:
		b.Emit(asm.Inst{Op: in.op, Size: in.size, Vex: in.vex, With: d.Reg(), Imm: int32(in.n), Dst: d, Src: x})
	case threeWay:
		b.Emit(asm.Inst{Op: in.op, Size: in.size, Vex: max(in.vex, asm.V128), With: e.arg(in.y).Reg(), Imm: int32(in.n), Dst: d, Src: x})
	case blend:
		mask := int32(e.regOf(codegen.OperandID(in.n)) - asm.X0)
		b.Emit(asm.Inst{Op: asm.PBLENDVB, Vex: max(in.vex, asm.V128), With: e.arg(in.y).Reg(), Imm: mask, Dst: d, Src: x})
	case endWide:
		b.Op0(asm.VZEROUPPER)
		e.isWide = false
	case withCarry:
		b.Op2(in.op, in.size, d, x)
		e.flagsLive = false
	case mulWide:
		b.Emit(asm.Inst{Op: asm.MULX, Size: in.size, With: e.arg(in.y).Reg(), Dst: d, Src: x})
	case inPlace:
		e.inPlace(in.op, in.size, d, x, e.arg(in.y))
	case commutative:
		y := e.arg(in.y)
		if x != d && mentions(y, d.Reg()) {
			x, y = y, x
		}
		if in.more {
			e.load(in.size, d, x)
			x, e.flagsLive = d, true
		}
		e.inPlace(in.op, in.size, d, x, y)
	case selfApplied:
		e.load(in.size, d, x)
		b.Op2(in.op, in.size, d, d)
	case fromInt:
		b.Op2(asm.XORPS, asm.Unsized, d, d)
		b.Op2(in.op, in.size, d, x)
	case threadAddr:
		b.LoadThreadAddress(e.syms, d.Reg(), ir.SymID(in.n))
	case compare:
		e.compare(in.op, in.size, x, e.arg(in.y))
		e.flagsLive = true
	case setIf:
		b.Set(in.cond, d)
		if !e.cleared {
			b.Op2(asm.MOVZB, asm.L, d, d)
		}
		e.flagsLive, e.cleared = false, false
	case moveIf:
		e.moveIf(in.cond, in.size, d, x)
		e.flagsLive = in.more
	case checked:
		e.check(in, x, e.arg(in.y))
	case divide:
		e.divide(in, x)
	case countBits:
		e.countBits(in.op, in.size, d, x, e.arg(in.y))
	case copyWide:
		e.copyWide(x, e.arg(in.y), int32(in.n), e.Regs[len(e.Regs)-int(in.end):])
	case zeroWide:
		b.Op2(asm.XORPS, asm.Unsized, asm.R(scratch), asm.R(scratch))
		for at := int32(0); at < int32(in.n); at += wide {
			b.Op2(asm.MOVUPS, asm.Unsized, x.Plus(min(at, int32(in.n)-wide)), asm.R(scratch))
		}
	case locked:
		e.locked(in.op, in.size, d, x)
	case loadFirst:
		b.Op2(in.op, in.size, asm.R(asm.RAX), d)
	case callSym:
		b.Call(e.syms.Of(ir.SymID(in.n)))
	case callIndirect:
		b.Op1(asm.CALL, asm.Unsized, d)
	case callRoutine:
		name := ir.MoveRoutine
		if in.more {
			name = ir.FillRoutine
		}
		b.Call(e.syms.Named(name))
	case branch:
		e.test, e.flagsLive = in.test, false
	case tailCall, ret:
		e.leave(in)
	}
}

func (e *emitter) Enter(block uint32) { e.isWide = e.mayStartWide(block) }

// mayStartWide reports whether wide vectors may be alive where a block starts.
func (e *emitter) mayStartWide(id uint32) bool {
	if e.SpillSize < 2*wide {
		return false
	}
	for i := e.Blocks[id].First; i < e.Blocks[id].End; i++ {
		if step := e.Step(i); step.Kind == codegen.Plain && e.insts[step.Detail].vex == asm.V256 || e.hasShape(i, endWide) {
			return true
		}
	}
	return false
}

// mentions reports whether an operand is a register, or has it in its address.
func mentions(o asm.Operand, r asm.Reg) bool {
	return o.Kind() == asm.Register && o.Reg() == r || o.Kind() == asm.Memory && (o.Reg() == r || o.Index() == r)
}

// load puts a value of the given size in a register, unless it is there.
func (e *emitter) load(size asm.Size, d, x asm.Operand) {
	switch {
	case d == x:
	case !d.Reg().IsSSE():
		e.b.Op2(asm.MOV, size, d, x)
	case x.Kind() == asm.Register:
		e.b.Op2(asm.MOVAPS, asm.Unsized, d, x)
	default:
		e.b.Op2(asm.MOVSS.ForFloat(size), asm.Unsized, d, x)
	}
}

// inPlace sets d to x op y. LEA saves the move where it can.
func (e *emitter) inPlace(op asm.Op, size asm.Size, d, x, y asm.Operand) {
	if op == asm.SHL && y == asm.Imm(1) && x.Kind() == asm.Register {
		op, y = asm.ADD, x
	}
	switch apart := d != x && x.Kind() == asm.Register; {
	case apart && op == asm.ADD && y.Kind() == asm.Register:
		e.b.Op2(asm.LEA, size, d, asm.Indexed(x.Reg(), y.Reg(), 1, 0))
	case apart && op == asm.ADD && y.Kind() == asm.Immediate:
		e.b.Op2(asm.LEA, size, d, asm.Mem(x.Reg(), int32(y.Value())))
	default:
		e.load(size, d, x)
		e.b.Op2(op, size, d, y)
	}
}

func (e *emitter) compare(op asm.Op, size asm.Size, x, y asm.Operand) {
	if op == asm.CMP && x.Kind() == asm.Register && y == asm.Imm(0) {
		op, y = asm.TEST, x
	}
	e.b.Op2(op, size, x, y)
}

func (e *emitter) moveIf(cond asm.Cond, size asm.Size, d, x asm.Operand) {
	if !d.Reg().IsSSE() {
		e.b.MoveIf(cond, size, d.Reg(), x)
		return
	}
	skip := e.b.NewLabel()
	e.b.JumpIf(cond.Negated(), skip)
	e.load(size, d, x)
	e.b.Bind(skip)
}

func (e *emitter) divide(in *inst, by asm.Operand) {
	if in.op == asm.DIV {
		e.b.Op2(asm.XOR, asm.L, asm.R(asm.RDX), asm.R(asm.RDX))
		e.b.Op1(asm.DIV, in.size, by)
		return
	}
	var done asm.Label
	if in.more {
		done = e.divertMinusOne(in.size, by)
	}
	if in.size == asm.Q {
		e.b.Op0(asm.CQTO)
	} else {
		e.b.Op0(asm.CLTD)
	}
	e.b.Op1(asm.IDIV, in.size, by)
	if in.more {
		e.b.Bind(done)
	}
}

// countBits scans for a bit, and puts in what stands for the width if there is none.
func (e *emitter) countBits(op asm.Op, size asm.Size, d, x, none asm.Operand) {
	width := int64(8 * size.Bytes())
	if op == asm.BSR {
		e.b.Op2(asm.MOV, asm.L, none, asm.Imm(2*width-1))
	} else {
		e.b.Op2(asm.MOV, asm.L, none, asm.Imm(width))
	}
	e.load(size, d, x)
	e.b.Op2(op, size, d, d)
	e.b.MoveIf(asm.Equal, asm.L, d.Reg(), none)
	if op == asm.BSR {
		e.b.Op2(asm.XOR, asm.L, d, asm.Imm(width-1))
	}
}

// copyWide loads the first parts of a block into the holders, and stores them
// only when all the rest has been loaded.
func (e *emitter) copyWide(to, from asm.Operand, size int32, holders []regalloc.Operand) {
	for i, h := range holders {
		e.b.Op2(asm.MOVUPS, asm.Unsized, e.loc(h.Loc), from.Plus(int32(i)*wide))
	}
	for at := int32(len(holders)) * wide; at < size; at += wide {
		e.b.Op2(asm.MOVUPS, asm.Unsized, asm.R(scratch), from.Plus(min(at, size-wide)))
		e.b.Op2(asm.MOVUPS, asm.Unsized, to.Plus(min(at, size-wide)), asm.R(scratch))
	}
	for i, h := range holders {
		e.b.Op2(asm.MOVUPS, asm.Unsized, to.Plus(int32(i)*wide), e.loc(h.Loc))
	}
}

func (e *emitter) Moves(moves []regalloc.Move) {
	scratchHeld := false
	for _, m := range moves {
		if m.From.Kind() == regalloc.InConst {
			e.Materialize(m.To, e.Consts[m.From.Const()])
			continue
		}
		to, from := e.loc(m.To), e.loc(m.From)
		switch betweenSlots := to.Kind() == asm.Memory && from.Kind() == asm.Memory; {
		case m.Swap && to.Reg().IsGeneral():
			e.b.Op2(asm.XCHG, asm.Q, to, from)
		case m.Swap:
			e.move(asm.R(scratch), to)
			e.move(to, from)
			e.move(from, asm.R(scratch))
		case betweenSlots && scratchHeld:
			for at := int32(0); at < e.SpillSize; at += codegen.Word {
				e.b.Op1(asm.PUSH, asm.Unsized, from.Plus(at))
				e.b.Op1(asm.POP, asm.Unsized, to.Plus(at))
			}
		case betweenSlots:
			e.move(asm.R(scratch), from)
			e.move(to, asm.R(scratch))
		default:
			e.move(to, from)
			scratchHeld = m.To == regalloc.Scratch || scratchHeld && m.From != regalloc.Scratch
		}
	}
}

// move copies a value between places that are not both in memory.
func (e *emitter) move(to, from asm.Operand) {
	op := asm.MOV
	switch toSSE, fromSSE := to.Reg().IsSSE(), from.Reg().IsSSE(); {
	case e.isWide && (toSSE && fromSSE || (toSSE || fromSSE) && to.Kind() != from.Kind()):
		e.b.Emit(asm.Inst{Op: asm.MOVUPS, Vex: asm.V256, Dst: to, Src: from})
		return
	case toSSE && fromSSE:
		op = asm.MOVAPS
	case (toSSE || fromSSE) && to.Kind() == from.Kind():
		op = asm.MOVQ
	case (toSSE || fromSSE) && e.SpillSize >= wide:
		op = asm.MOVUPS
	case toSSE || fromSSE:
		op = asm.MOVSD
	}
	e.b.Op2(op, asm.Q, to, from)
}

func (e *emitter) Materialize(l regalloc.Loc, c codegen.Constant) {
	switch to := e.loc(l); {
	case to.Kind() == asm.Register:
		e.loadConstant(to.Reg(), c)
	case c.Op == ir.Const && c.Bits == uint64(int32(c.Bits)):
		e.b.Op2(asm.MOV, asm.Q, to, asm.Imm(int64(c.Bits)))
	default:
		// No register is free, so one is borrowed.
		rax := asm.R(asm.RAX)
		e.b.Op1(asm.PUSH, asm.Unsized, rax)
		e.loadConstant(asm.RAX, c)
		e.move(to, rax)
		e.b.Op1(asm.POP, asm.Unsized, rax)
	}
}

func (e *emitter) loadConstant(reg asm.Reg, c codegen.Constant) {
	switch to := asm.R(reg); {
	case c.Op == ir.SlotAddr:
		e.b.Op2(asm.LEA, asm.Q, to, asm.Mem(asm.RBP, e.SlotOffsets[c.Bits]+c.Offset))
	case c.Op == ir.SymAddr:
		e.b.LoadAddress(e.syms, reg, ir.SymID(c.Bits), c.Offset)
	case reg.IsSSE() && c.Bits == 0:
		e.b.Op2(asm.XORPS, asm.Unsized, to, to)
	case reg.IsSSE():
		e.b.Op2(asm.MOVSD, asm.Unsized, to, e.literal(c))
	case c.Bits == 0 && !e.flagsLive:
		e.b.Op2(asm.XOR, asm.L, to, to)
	case c.Bits <= math.MaxUint32:
		e.b.Op2(asm.MOV, asm.L, to, asm.Imm(int64(c.Bits)))
	default:
		e.b.Op2(asm.MOV, asm.Q, to, asm.Imm(int64(c.Bits)))
	}
}
