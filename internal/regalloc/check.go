package regalloc

import (
	"fmt"
	"maps"
	"slices"
)

// This file checks an allocation by running it on symbols. A state says which
// values each location is sure to hold: several, since a parameter is another
// name for its argument. States are intersected where paths meet, until none
// changes, and every use must find its value where its operand says.

// A symbol is a VReg or, for a constant, its Loc.
type symbol uint32

// A state's lists are shared, and never modified.
type state map[Loc][]symbol

type checker struct {
	machine Machine
	f       *Func
	result  *Result
	entries []state // by block; nil until it is reached
	stale   []bool
	aborts  bool // the block in hand
}

// Check returns an error unless every operand of an allocated function obeys
// its role, and holds its value on every path.
func Check(m Machine, f *Func, r *Result) error {
	c := checker{m, f, r, make([]state, len(f.Blocks)), make([]bool, len(f.Blocks)), false}
	c.entries[0], c.stale[0] = state{}, true
	for slices.Contains(c.stale, true) {
		for b := range f.Blocks {
			if !c.stale[b] {
				continue
			}
			c.stale[b], c.aborts = false, f.Blocks[b].Aborts
			if err := c.block(&f.Blocks[b], maps.Clone(c.entries[b])); err != nil {
				return fmt.Errorf("register allocation: block %d: %w", b, err)
			}
		}
	}
	return nil
}

func (c *checker) symbolOf(v VReg) symbol {
	if id := c.f.Values[v].Const; id != NoConst {
		return symbol(id.Loc())
	}
	return symbol(v)
}

func (s state) at(l Loc) []symbol {
	if l.Kind() == InConst {
		return []symbol{symbol(l)}
	}
	return s[l]
}

func (s state) destroy(regs RegSet) {
	for ; regs != 0; regs = regs.Rest() {
		delete(s, regs.First().Loc())
	}
}

func (c *checker) block(b *Block, s state) error {
	for inst := b.First; inst < b.End; inst++ {
		if err := c.inst(inst, s); err != nil {
			return fmt.Errorf("instruction %d: %w", inst, err)
		}
	}
	for e := b.FirstEdge; e < b.EndEdge; e++ {
		taken := maps.Clone(s)
		if err := c.moves(c.result.OnEdge(e), taken); err != nil {
			return fmt.Errorf("edge %d: %w", e, err)
		}
		c.bind(c.f.Edges[e], taken)
		c.meet(c.f.Edges[e].To, taken)
	}
	return nil
}

func (c *checker) moves(moves []Move, s state) error {
	for _, m := range moves {
		if m.To.Kind() == InConst || m.To.Kind() == InSlot && m.To.Slot() >= c.result.Slots ||
			m.To.Kind() == InReg && !c.result.Written.Has(m.To.Reg()) && !c.aborts ||
			m.Swap && (m.From.Kind() != InReg || m.To.Kind() != InReg) {
			return fmt.Errorf("bad move %+v", m)
		}
		moved := s.at(m.From)
		if m.Swap {
			s[m.From] = s[m.To]
		}
		s[m.To] = moved
	}
	delete(s, Scratch)
	return nil
}

func (c *checker) inst(inst uint32, s state) error {
	if err := c.moves(c.result.Before(inst), s); err != nil {
		return err
	}
	in, operands := &c.f.Insts[inst], c.f.OperandsOf(inst)
	destroyed := in.Scratch
	for _, op := range operands {
		if !c.obeys(op, operands[0]) {
			return fmt.Errorf("v%d cannot be in %v", op.VReg, op.Loc)
		}
		if op.Role == DefEarly {
			destroyed |= op.Loc.Reg().Set()
		}
	}
	for _, op := range operands {
		if op.Role.IsDef() || op.Role == Pass {
			continue
		}
		overwritten := op.Role != UseTied && op.Loc.Kind() == InReg && destroyed.Has(op.Loc.Reg())
		if overwritten || !slices.Contains(s.at(op.Loc), c.symbolOf(op.VReg)) {
			return fmt.Errorf("v%d is not in %v", op.VReg, op.Loc)
		}
	}
	for _, op := range operands {
		if op.Role.IsDef() && op.Role != Param && op.Loc.Kind() != InConst {
			s[op.Loc] = []symbol{c.symbolOf(op.VReg)}
		}
	}
	lost := in.Scratch | in.Clobbers
	for _, op := range operands {
		if op.Role == DefFixed {
			lost &^= op.Reg.Set()
		}
	}
	if !c.aborts && lost&^c.result.Written != 0 {
		return fmt.Errorf("%v is destroyed unannounced", (lost &^ c.result.Written).First().Loc())
	}
	s.destroy(lost)
	return nil
}

func (c *checker) obeys(op, first Operand) bool {
	switch {
	case op.Role == Param || op.Role == Pass:
		return true
	case op.Role == UseFixed || op.Role == DefFixed:
		return op.Loc == op.Reg.Loc()
	case op.Role == UseTied:
		return op.Loc == first.Loc && first.Role == DefEarly
	case op.Loc.Kind() == InReg:
		return (c.machine.Regs[c.f.Values[op.VReg].Class] & c.result.Used).Has(op.Loc.Reg())
	}
	return !op.Role.needsReg() && op.Loc != Nowhere
}

// bind makes each parameter another name for its argument, and no longer for
// what it was the last time round.
func (c *checker) bind(e Edge, s state) {
	params, args := c.f.bindings(e)
	if len(params) == 0 {
		return
	}
	rebound, aliases := map[symbol]bool{}, map[symbol][]Operand{}
	for i, p := range params {
		rebound[symbol(p.VReg)] = true
		arg := c.symbolOf(args[i].VReg)
		aliases[arg] = append(aliases[arg], p)
	}
	for loc, held := range s {
		var now []symbol
		for _, sym := range held {
			if !rebound[sym] {
				now = append(now, sym)
			}
			for _, p := range aliases[sym] {
				if p.Loc == loc {
					now = append(now, symbol(p.VReg))
				}
			}
		}
		s[loc] = now
	}
}

func (c *checker) meet(b uint32, s state) {
	entry := c.entries[b]
	if entry == nil {
		c.entries[b], c.stale[b] = s, true
		return
	}
	for loc, held := range entry {
		lacks := func(sym symbol) bool { return !slices.Contains(s[loc], sym) }
		if slices.ContainsFunc(held, lacks) {
			entry[loc], c.stale[b] = slices.DeleteFunc(slices.Clone(held), lacks), true
		}
	}
}
