package lower

// Without the optimiser, a debugger can be told where each variable is.
// Positions are numbered as code is made, so a scope's code is a range of them.

import (
	"slices"

	"ww/internal/check"
	"ww/internal/ir"
)

// A Scope is some variables, and the code that can see them.
type Scope struct {
	// Parent is the index of the scope around this one. The function's own is first.
	Parent int
	// First and End bound the positions of its code.
	First, End ir.Pos
	Variables  []Variable
}

// A Variable is a local, and where it is.
type Variable struct {
	*check.Object
	Slot   ir.SlotID
	Offset int32
	// Indirect says that the slot holds the variable's address.
	Indirect, IsParameter bool
}

type scopes struct {
	all     []Scope
	current int
	depth   int
}

// maxScopeDepth bounds the nesting that names declared again and again can cause.
const maxScopeDepth = 100

// Scopes returns those of the function that was built last, outer before inner.
// The next function overwrites them. There are none if the optimiser is to have it.
func (l *Lowerer) Scopes() []Scope { return l.all }

// Source returns the function that a symbol names, or nil if it was made up.
func (l *Lowerer) Source(sym ir.SymID) *check.Object { return l.definitions[sym].object }

// SymbolOf returns the symbol of one of the package's globals.
func (l *Lowerer) SymbolOf(o *check.Object) ir.SymID { return l.symbolOf(o) }

// nextPosition returns the number of the next position, which the next code will have.
func (l *Lowerer) nextPosition() ir.Pos {
	l.line = 0
	return ir.Pos(len(l.Module.Positions))
}

// openScope returns what closeScope needs.
func (l *Lowerer) openScope() (outerDepth int) {
	if l.b.Mode == ir.Literal {
		l.all = slices.Grow(l.all, 1)[:len(l.all)+1]
		s := &l.all[len(l.all)-1] // it may hold an earlier function's storage
		*s = Scope{Parent: l.current, First: l.nextPosition(), Variables: s.Variables[:0]}
		l.current = len(l.all) - 1
		l.depth++
	}
	return l.depth - 1
}

func (l *Lowerer) closeScope(outerDepth int) {
	for ; l.b.Mode == ir.Literal && l.depth > outerDepth; l.depth-- {
		l.all[l.current].End, l.current = l.nextPosition(), l.all[l.current].Parent
	}
}

func (l *Lowerer) noteVariable(o *check.Object, place value) {
	if l.b.Mode != ir.Literal || o.Name == "_" {
		return
	}
	v := Variable{Object: o, Slot: ir.SlotID(place.id), Offset: place.offset}
	if place.home != inSlot {
		pointer := l.copyOf(scalar(l.word, l.address(place)))
		v.Slot, v.Offset, v.Indirect = ir.SlotID(pointer.id), 0, true
	}
	if o.HidesLocal() && l.depth < maxScopeDepth && slices.ContainsFunc(l.all[l.current].Variables, func(other Variable) bool { return other.Name == o.Name }) {
		l.openScope()
	}
	l.all[l.current].Variables = append(l.all[l.current].Variables, v)
}

func (l *Lowerer) markParameters() {
	for i := 0; l.b.Mode == ir.Literal && i < len(l.all[0].Variables); i++ {
		l.all[0].Variables[i].IsParameter = true
	}
}
