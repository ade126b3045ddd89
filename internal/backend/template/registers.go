package template

// Registers are given out as the code is made, and only within a block. A value
// stays in the register where it was computed until its last use. If the register
// is wanted before that, or a call comes, the value goes to its home in the frame.
//
// The invariants:
//
//   - A value that is still to be used is in its home, unless its register is dirty.
//   - No register holds a value at the start of a block, but for the arguments at the
//     entry, nor after a call.
//   - A register that a template has been given is locked until the template ends, so
//     asking for another never disturbs it. A template that needs particular registers
//     claims them before it asks for any other.
//   - A template asks once for each operand, which counts as its use. Only values
//     that are Remade may be skipped, since no register ever holds those.
//   - The upper half of a register that holds an I32 is garbage.
//   - Nothing in this file changes the flags.

import (
	"fmt"
	"math/bits"

	"ww/internal/backend/frame"
	"ww/internal/ir"
)

// Class is a kind of register.
type Class uint8

const (
	Integers Class = iota
	Floats
	numClasses
)

// ClassOf returns the class of the registers that hold a type.
func ClassOf(t ir.Type) Class {
	if t.IsFloat() {
		return Floats
	}
	return Integers
}

// The sets have a bit for each register.
type registers[R Register] struct {
	held, dirty, locked uint64
	content             [64]ir.Value // of those that are held
	lastIn              []R          // by value
}

func has[R Register](set uint64, r R) bool { return set>>r&1 != 0 }

// Unlock ends a template.
func (g *Generator[R]) Unlock() { g.locked = 0 }

// forget empties all registers. What is still needed must be in its home.
func (g *Generator[R]) forget() { g.held, g.dirty, g.locked = 0, 0, 0 }

// Find returns the register that holds a value, if there is one.
func (g *Generator[R]) Find(v ir.Value) (r R, found bool) {
	r = g.lastIn[v]
	return r, has(g.held, r) && g.content[r] == v
}

func (g *Generator[R]) hold(r R, v ir.Value) {
	g.held |= 1 << r
	g.content[r], g.lastIn[v] = v, r
}

func (g *Generator[R]) release(r R) {
	g.held &^= 1 << r
	g.dirty &^= 1 << r
}

// spill makes a register vacant, without changing its bits.
func (g *Generator[R]) spill(r R) {
	if has(g.dirty, r) {
		g.sendHome(g.content[r], r)
	}
	g.release(r)
}

func (g *Generator[R]) sendHome(v ir.Value, from R) {
	g.machine.StoreHome(g.F.TypeOf(v), g.Plan.Values[v].Home, from)
}

// SpillAll prepares for a call.
func (g *Generator[R]) SpillAll() {
	for g.held != 0 {
		g.spill(R(bits.TrailingZeros64(g.held)))
	}
}

// Allocate returns a register that the template may change.
func (g *Generator[R]) Allocate(class Class) R {
	choices := g.rules.Classes[class] &^ g.locked
	if vacant := choices &^ g.held; vacant != 0 {
		choices = vacant
	}
	r := R(bits.TrailingZeros64(choices))
	g.spill(r)
	g.locked |= 1 << r
	return r
}

// Result is Allocate for a template's last instruction. It may give the register of an operand.
func (g *Generator[R]) Result(t ir.Type) R {
	g.Unlock()
	return g.Allocate(ClassOf(t))
}

// Claim is Allocate for one particular register, whose bits it does not change. Any
// value there moves to a high register, which is seldom claimed, or to its home.
func (g *Generator[R]) Claim(r R) {
	if has(g.locked, r) {
		panic(fmt.Sprintf("a template claims %v after it was given out", r))
	}
	g.locked |= 1 << r
	if v := g.content[r]; has(g.dirty, r) {
		t := g.F.TypeOf(v)
		if vacant := g.rules.Classes[ClassOf(t)] &^ g.held &^ g.locked; vacant != 0 {
			refuge := R(bits.Len64(vacant) - 1)
			g.machine.Move(t, refuge, r)
			g.release(r)
			g.hold(refuge, v)
			g.dirty |= 1 << refuge
		}
	}
	g.spill(r)
}

// Define says that a value has been computed, in a register of either class.
func (g *Generator[R]) Define(v ir.Value, r R) {
	if g.Plan.Values[v].Uses == 0 {
		return
	}
	if t := g.F.TypeOf(v); !has(g.rules.Classes[ClassOf(t)], r) {
		from := r
		r = g.Allocate(ClassOf(t))
		g.machine.Move(t, r, from)
	}
	g.hold(r, v)
	if g.Kind(v) == frame.Lasting {
		g.sendHome(v, r)
	} else {
		g.dirty |= 1 << r
	}
}

// Use counts a use of a value, and makes its register vacant after the last.
func (g *Generator[R]) Use(v ir.Value) {
	value := &g.Plan.Values[v]
	value.Uses--
	if r, found := g.Find(v); found && value.Uses == 0 {
		g.release(r)
	}
}

// Load copies a value to the scratch register, or to one of either class that the template has been given.
func (g *Generator[R]) Load(r R, v ir.Value) {
	if from, found := g.Find(v); found {
		g.machine.Move(g.F.TypeOf(v), r, from)
	} else if value := &g.Plan.Values[v]; value.Kind != frame.Remade {
		g.machine.LoadHome(g.F.TypeOf(v), r, value.Home)
	} else {
		g.machine.Remake(r, g.F.Inst(v))
	}
	g.Use(v)
}

// InRegister returns a register that holds a value. The template must not change it.
func (g *Generator[R]) InRegister(v ir.Value) R {
	if r, found := g.Find(v); found {
		g.locked |= 1 << r
		g.Use(v)
		return r
	}
	r := g.Allocate(ClassOf(g.F.TypeOf(v)))
	g.Load(r, v)
	if value := &g.Plan.Values[v]; value.Kind != frame.Remade && value.Uses > 0 {
		g.hold(r, v)
	}
	return r
}

// Take returns a register of the class that holds a value, and that the template may change.
func (g *Generator[R]) Take(class Class, v ir.Value) R {
	if r, found := g.Find(v); found && has(g.rules.Classes[class]&^g.locked, r) && g.Plan.Values[v].Uses == 1 {
		return g.InRegister(v)
	}
	r := g.Allocate(class)
	g.Load(r, v)
	return r
}

// TakeIn is Take for one particular register.
func (g *Generator[R]) TakeIn(r R, v ir.Value) {
	if at, found := g.Find(v); found && at == r {
		g.Use(v)
		g.Claim(r)
		return
	}
	g.Claim(r)
	g.Load(r, v)
}
