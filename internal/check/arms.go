package check

// A block, an if, an orelse, a switch, a match or a loop takes its value from one of
// several arms. Those nested in each other's arms share one join, which collects
// every innermost arm, so the whole nest has one type and, later, one
// destination.

import (
	"slices"

	"ww/internal/syntax"
	"ww/internal/types"
)

type joinMode uint8

const (
	discarded joinMode = iota // a statement: the arms are not combined
	required                  // each arm converts to the type
	inferred                  // the type is only a hint
)

type join struct {
	mode joinMode
	typ  *types.Type
	// arrivals counts the arms that complete, so far.
	arrivals int
	arms     []syntax.Node // that give a value
	hasVoid  bool
	// isPartial says that a static if may have left out an arm.
	isPartial bool
}

// statement checks an expression whose value is dropped, and reports whether it completes.
func (c *checker) statement(n syntax.Node) bool {
	if !c.f.HasArms(n) {
		j := join{mode: discarded} // which no target names, so it needs no allocation
		c.leaf(n, &j)
		return j.arrivals > 0
	}
	j := join{mode: discarded}
	c.arm(n, &j)
	return j.arrivals > 0
}

// requireArms checks arms that must each convert to t.
func (c *checker) requireArms(n syntax.Node, t *types.Type) {
	j := join{mode: required, typ: t}
	c.arm(n, &j)
	if j.arrivals == 0 {
		t = c.never
	}
	c.fact(n).typ = t.ID
	c.noteArms(n, t, &j)
}

// inferArms checks arms, and returns the hint if they all convert to it, or else their union.
func (c *checker) inferArms(n syntax.Node, hint *types.Type) *types.Type {
	keepErrors := c.unwrapped == n
	j := join{mode: inferred, typ: hint}
	c.arm(n, &j)
	if j.arrivals == 0 {
		return c.never
	}
	hint = j.typ // an orelse may have found one
	refusesHint := func(arm syntax.Node) bool {
		return !c.converts(arm, hint) || keepErrors && c.TypeOf(arm).HoldsError()
	}
	t := hint
	if hint == nil || j.hasVoid && !types.Assignable(c.void, hint) || slices.ContainsFunc(j.arms, refusesHint) {
		t = c.unionOfArms(&j)
	}
	for _, arm := range j.arms {
		c.convert(arm, t)
	}
	c.noteArms(n, t, &j)
	return t
}

// unionOfArms returns the type that holds every arm. Bare literals follow the one typed arm, if they can.
func (c *checker) unionOfArms(j *join) *types.Type {
	var members []*types.Type
	var literals []syntax.Node
	for _, arm := range j.arms {
		switch t := c.TypeOf(arm); {
		case t.IsUntyped():
			literals = append(literals, arm)
		case !slices.Contains(members, t):
			members = append(members, c.holdable(arm, t))
		}
	}
	if len(literals) > 0 {
		var shared *types.Type
		if typed := slices.DeleteFunc(slices.Clone(members), (*types.Type).IsUnit); len(typed) == 1 {
			shared = typed[0]
		}
		if shared == nil || slices.ContainsFunc(literals, func(n syntax.Node) bool { return !c.converts(n, shared) }) {
			shared = c.defaultType(literals...)
		}
		for _, literal := range literals {
			if t := c.settle(literal, shared); shared == nil || !shared.Is(types.Tagged) {
				members = append(members, t)
			}
		}
	}
	if j.hasVoid {
		members = append(members, c.void)
	}
	if len(members) == 1 {
		return members[0]
	}
	return c.u.OneOf(c.mergeNull(flatten(members)))
}

// flatten spreads the unions that have no name, so that ? and ! see their errors.
func flatten(members []*types.Type) (flat []*types.Type) {
	for _, m := range members {
		if m.Kind == types.Tagged {
			flat = append(flat, m.Members...)
		} else {
			flat = append(flat, m)
		}
	}
	return flat
}

// mergeNull turns null and *T, or *T and nullable *T, into nullable *T.
func (c *checker) mergeNull(members []*types.Type) []*types.Type {
	null := slices.Contains(members, c.u.Basic(types.Null))
	merged := false
	for i, m := range members {
		if m.Kind == types.Pointer && (null || slices.Contains(members, c.u.NullablePointerTo(m.Elem))) {
			members[i], merged = c.u.NullablePointerTo(m.Elem), true
		}
	}
	return slices.DeleteFunc(members, func(m *types.Type) bool { return merged && m.Kind == types.Null })
}

// arm checks an expression that gives its value to the join.
func (c *checker) arm(n syntax.Node, j *join) {
	switch kind := c.f.Kind(n); {
	case kind == syntax.Paren && c.f.HasArms(n):
		c.arm(c.f.Operand(n), j)
	case kind == syntax.Labeled:
		label, inner := c.f.Operands(n)
		c.control(inner, label, j)
	case c.f.HasArms(n) && kind != syntax.Paren:
		c.control(n, syntax.None, j)
	default:
		c.leaf(n, j)
	}
}

// control checks a construct that has arms.
func (c *checker) control(n, label syntax.Node, j *join) {
	switch c.f.Kind(n) {
	case syntax.Block:
		c.block(n, label, j)
	case syntax.IfExpr:
		c.ifExpr(n, j)
	case syntax.OrElse:
		c.orElse(n, j)
	case syntax.ForLoop:
		if c.f.Has(n, syntax.IsStatic) {
			c.staticLoop(n, label, j)
		} else {
			c.loop(n, label, j)
		}
	default:
		c.targets = append(c.targets, target{kind: choiceTarget, node: n, label: label, join: j})
		if c.f.Kind(n) == syntax.SwitchExpr {
			c.switchExpr(n, j)
		} else {
			c.matchExpr(n, j)
		}
		c.popTarget()
	}
}

// leaf checks an arm that has none of its own.
func (c *checker) leaf(n syntax.Node, j *join) {
	c.expr(n, j.typ)
	c.arrive(n, j)
}

// arrive gives the join a leaf that has been checked.
func (c *checker) arrive(n syntax.Node, j *join) {
	t := c.TypeOf(n)
	if t.Is(types.Never) {
		return
	}
	j.arrivals++
	switch j.mode {
	case required:
		c.convert(n, j.typ)
		j.arms = append(j.arms, n)
	case inferred:
		j.arms = append(j.arms, n)
	case discarded:
		if t.IsUntyped() {
			c.settle(n, nil)
		} else if c.holdable(n, t).HoldsError() {
			c.errorf(n, "this may be an error, which must not be ignored: its type is %s", t).
				Fix = "handle it with '?', '!' or 'match', or discard it with '_ = ...'"
		}
	}
}

// voidArm notes that control reaches the join from n without a value.
func (c *checker) voidArm(n syntax.Node, j *join) {
	j.arrivals++
	j.hasVoid = true
	if j.mode != required || types.Assignable(c.void, j.typ) {
		return
	}
	switch at := c.f.Span(n); c.f.Kind(n) {
	case syntax.Block:
		if c.f.Op(n) != syntax.Case {
			at.Start = at.End - 1
		}
		fix := "give it one with 'yield'"
		if c.fn != nil && c.result() == j.typ {
			fix = "give it one with 'return' or 'yield'"
		}
		c.errorAt(at, "expected %s, but the block can end without a value", j.typ).Fix = fix
	case syntax.IfExpr:
		c.errorAt(at, "expected %s, but an 'if' without 'else' can give void", j.typ)
	case syntax.ForLoop:
		c.errorAt(at, "expected %s, but a loop without 'else' can give void", j.typ)
	default:
		c.errorAt(at, "expected %s, but '%s' has no value", j.typ, c.f.Op(n))
	}
}
