package codegen

// This file makes the operands of the instruction in hand. Its result, if it
// has one, must be made first.
//
// A constant that must be in a register is put there just before its use or,
// in a loop, just before the loop. Where constants are dear, a run of instructions
// without a call shares its own, which are made at its start. The allocator makes
// one afresh if it cannot spare the register.

import (
	"ww/internal/backend/frame"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
	"ww/internal/reuse"
)

// An OperandID is an operand's place among those of its instruction.
type OperandID uint8

type hoister struct {
	hoisted map[hoistKey]regalloc.VReg
	// waiting is, by block, the head of a list of the constants to make at its end.
	waiting []uint32
	list    []hoistedConstant
	// shared are those of the run that the walk is in.
	shared []hoistedConstant
}

type hoistKey struct {
	Constant
	class regalloc.Class
	block ir.BlockID
}

type hoistedConstant struct {
	key  hoistKey
	vreg regalloc.VReg
	next uint32
}

func (s *Selector) resetHoister() {
	if s.hoisted == nil {
		s.hoisted = map[hoistKey]regalloc.VReg{}
	}
	for i := range s.list {
		delete(s.hoisted, s.list[i].key)
	}
	s.waiting, s.list = reuse.Zeroed(s.waiting, len(s.F.Blocks)), append(s.list[:0], hoistedConstant{})
}

// UseSlot gives a slot a place in the frame.
func (s *Selector) UseSlot(slot ir.SlotID) { s.isSlotUsed[slot] = true }

// AddConstant gives a constant a number.
func (s *Selector) AddConstant(c Constant) regalloc.ConstID {
	if c.Op == ir.SlotAddr {
		s.UseSlot(ir.SlotID(c.Bits))
	}
	s.Consts = append(s.Consts, c)
	return regalloc.ConstID(len(s.Consts) - 1)
}

// constantValue returns a value that has no definition yet, and may never need one.
func (s *Selector) constantValue(c Constant, class regalloc.Class) regalloc.VReg {
	return s.NewValue(regalloc.Value{Class: class, Const: s.AddConstant(c)})
}

// Number returns an integer that has no definition, for an operand that needs none.
func (s *Selector) Number(n uint64) regalloc.VReg { return s.constantValue(Number(n), regalloc.Int) }

// ConstantInReg returns a value that is defined as a constant.
func (s *Selector) ConstantInReg(c Constant, class regalloc.Class) regalloc.VReg {
	b, ok := s.blockBeforeLoop()
	if !ok && s.machine.HasDearConstants {
		return s.sharedConstant(hoistKey{Constant: c, class: class})
	} else if !ok {
		v := s.constantValue(c, class)
		s.define(v)
		return v
	}
	key := hoistKey{c, class, b}
	v, ok := s.hoisted[key]
	if !ok {
		v = s.constantValue(c, class)
		s.list = append(s.list, hoistedConstant{key, v, s.waiting[b]})
		s.hoisted[key], s.waiting[b] = v, uint32(len(s.list)-1)
	}
	return v
}

func (s *Selector) sharedConstant(key hoistKey) regalloc.VReg {
	for _, known := range s.shared {
		if known.key == key {
			return known.vreg
		}
	}
	s.shared = append(s.shared, hoistedConstant{key: key, vreg: s.constantValue(key.Constant, key.class)})
	return s.shared[len(s.shared)-1].vreg
}

// maxShared is how many constants end a run.
const maxShared = 8

// startRun defines the constants that the instructions since the last call of it share.
func (s *Selector) startRun() {
	for _, c := range s.shared {
		s.define(c.vreg)
	}
	s.shared = s.shared[:0]
}

// HoistsConstants reports whether those in registers are made ahead of a loop that the walk is in.
func (s *Selector) HoistsConstants() bool {
	_, ok := s.blockBeforeLoop()
	return ok
}

// maxLoopsCrossed is how many earlier loops a constant may be made ahead of.
const maxLoopsCrossed = 8

// blockBeforeLoop looks for a block that dominates the loop that the walk is
// in, and is in no loop but those around it. A cold block counts as in no loop.
func (s *Selector) blockBeforeLoop() (ir.BlockID, bool) {
	l := &s.Layout
	loop := l.Loops.Of(s.Block)
	if loop == ir.NoLoop || l.IsCold(s.Block) {
		return 0, false
	}
	for range maxLoopsCrossed {
		b := l.CFG.Idom(l.Loops.All[loop].Header)
		loop = l.Loops.Of(b)
		if loop == ir.NoLoop || l.Loops.Contains(loop, s.Block) {
			return b, true
		}
	}
	return 0, false
}

func (s *Selector) placeHoisted() {
	for i := s.waiting[s.Block]; i != 0; i = s.list[i].next {
		s.define(s.list[i].vreg)
	}
}

// define adds the definition of a constant ahead of the instruction in hand.
func (s *Selector) define(v regalloc.VReg) {
	inHand := s.operands
	s.operands = s.operands[len(inHand):]
	s.Operand(v, regalloc.DefAny)
	s.Add(Materialize, uint32(s.Values[v].Const))
	s.operands = inHand
}

// VRegOf makes a value needed. A constant gets no definition.
func (s *Selector) VRegOf(v ir.Value) regalloc.VReg {
	v = s.Resolve(v)
	info := &s.Info[v]
	if info.vreg == 0 {
		if in := s.F.Inst(v); frame.IsRemade(in.Op) {
			info.vreg = s.constantValue(ConstantOf(in), ClassOf(in.Type))
		} else {
			info.vreg = s.Temporary(ClassOf(in.Type))
		}
	}
	return info.vreg
}

// InReg is VRegOf for an operand that must be in a register.
func (s *Selector) InReg(v ir.Value) regalloc.VReg {
	if in := s.F.Inst(s.Resolve(v)); frame.IsRemade(in.Op) {
		return s.ConstantInReg(ConstantOf(in), ClassOf(in.Type))
	}
	return s.VRegOf(v)
}

// Temporary returns a new value.
func (s *Selector) Temporary(class regalloc.Class) regalloc.VReg {
	return s.NewValue(regalloc.Value{Class: class})
}

// Operand adds one to the instruction in hand.
func (s *Selector) Operand(v regalloc.VReg, role regalloc.Role) OperandID { return s.Pin(v, role, 0) }

// Pin is Operand for a role that names a register.
func (s *Selector) Pin(v regalloc.VReg, role regalloc.Role, reg regalloc.Reg) OperandID {
	s.operands = append(s.operands, regalloc.Operand{VReg: v, Role: role, Reg: reg})
	return OperandID(len(s.operands) - 1)
}

// Reuse asks that the result be where an operand is.
func (s *Selector) Reuse(id OperandID) { s.operands[id].Reuse = true }
