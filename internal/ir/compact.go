package ir

import "slices"

// Compact drops the instructions that have no effect and whose values nothing needs,
// and closes the gaps in the numbering. Two bodies that differed only in those are then equal.
func (f *Func) Compact() {
	f.SettleNotes()
	isNeeded := f.needed()
	numbers := make([]Value, len(f.Insts))
	renumber := func(values []Value) {
		for i, v := range values {
			values[i] = numbers[v]
		}
	}
	count := 0
	for v := range f.Insts {
		if isNeeded[v] {
			numbers[v] = Value(count)
			f.Insts[count], f.Pos[count] = f.Insts[v], f.Pos[v]
			count++
		}
	}
	f.Insts, f.Pos = f.Insts[:count], f.Pos[:count]
	f.Notes.renumber(numbers)
	for v := range f.Insts {
		in := &f.Insts[v]
		in.Renumber(numbers)
		if in.Op.Is(Calls) {
			renumber(f.CallArgs(in))
		}
	}
	for id := range f.Blocks {
		b := &f.Blocks[id]
		b.Insts = slices.DeleteFunc(b.Insts, func(v Value) bool { return !isNeeded[v] })
		b.Control = numbers[b.Control]
		renumber(b.Params)
		renumber(b.Insts)
		renumber(b.Results)
		for _, e := range b.Succs {
			renumber(e.Args)
		}
	}
}

// needed marks parameters, effects, what the exits of blocks read, and all that those are made from.
func (f *Func) needed() []bool {
	isNeeded := make([]bool, len(f.Insts))
	pending := []Value{None}
	for _, b := range f.Blocks {
		pending = append(pending, b.Control)
		pending = append(pending, b.Params...)
		pending = append(pending, b.Results...)
		for _, e := range b.Succs {
			pending = append(pending, e.Args...)
		}
		for _, v := range b.Insts {
			if f.Insts[v].Op.Is(Effect) {
				pending = append(pending, v)
			}
		}
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if isNeeded[v] {
			continue
		}
		isNeeded[v] = true
		in := f.Inst(v)
		pending = append(pending, in.Operands()...)
		if in.Op.Is(Calls) {
			pending = append(pending, f.CallArgs(in)...)
		}
	}
	return isNeeded
}
