package gen

import "slices"

// maxGrowth is the length past which a slice is not made to grow.
const maxGrowth = 12

// sequence returns an array or a slice of the given elements, which may be lent.
func (g *generator) sequence(element *typ, depth int) place {
	var t *typ
	isSequence := func(t *typ) bool { return t.base == element && (t.kind == arrayKind || t.kind == sliceKind) }
	if v := g.findVariable(func(v *variable) bool { return isSequence(v.t) }); v != nil {
		t = v.t
	} else if i := slices.IndexFunc(g.common, isSequence); i >= 0 {
		t = g.common[i]
	}
	if t != nil {
		if p, ok := g.findPlace(t, depth, func(p place) bool { return p.mayLend }); ok {
			return p
		}
	}
	return g.placeOf(g.newGlobal(g.arrayOf(2+g.IntN(9), element)))
}

// sliced returns p[from..to]. An end whose text is empty is left out.
func (g *generator) sliced(p place, from, to expr) expr {
	c := postfixLevel.code("%s[%s..%s]", p.within(postfixLevel), from.within(sumLevel), to.within(sumLevel))
	return expr{c, g.sliceOf(p.t.base), func(fr *frame) value {
		elements := p.elements(fr)
		low, high := uint64(0), uint64(len(elements))
		if from.text != "" {
			low = from.eval(fr).bits
		}
		if to.text != "" {
			high = to.eval(fr).bits
		}
		abortUnless(low <= high && high <= uint64(len(elements)))
		return value{items: elements[low:high]}
	}}
}

// view returns a slice that is not empty.
func (g *generator) view(element *typ, depth int) expr {
	p := g.sequence(element, depth)
	bound := func() expr {
		if p.t.kind == arrayKind {
			return by(g.expr(g.size, depth-1), "%", p.t.length)
		}
		return binary(g.expr(g.size, depth-1), "%", g.length(p.read()))
	}
	switch g.IntN(4) {
	case 0:
		return g.sliced(p, bound(), expr{})
	case 1:
		return g.sliced(p, expr{}, by(bound(), "+", 1))
	case 2:
		if p.t.kind == arrayKind {
			return g.window(p, 1+g.IntN(p.t.length))
		}
	}
	return g.sliced(p, expr{}, expr{})
}

// window returns n of an array's elements, between constant bounds.
func (g *generator) window(p place, n int) expr {
	from := uint64(g.IntN(p.t.length - n + 1))
	return g.sliced(p, plainLiteral(g.size, from), plainLiteral(g.size, from+uint64(n)))
}

// overwrite copies, fills or reverses a range of elements.
func (g *generator) overwrite() expr {
	g.depth++
	defer func() { g.depth-- }()
	element := g.ownedType()
	if v := g.findVariable(func(v *variable) bool { return v.t.kind == arrayKind || v.t.kind == sliceKind }); v != nil {
		element = v.t.base
	}
	to, from := g.sequence(element, 1), g.sequence(element, 1)
	switch {
	case !to.mayAssign || g.oneIn(5):
		return preludeCall("reverse", g.void, func(v []value) value {
			reversed := cloneAll(v[0].items)
			slices.Reverse(reversed)
			storeAll(v[0].items, reversed)
			return value{}
		}, g.view(element, 1))
	case to.t.kind == arrayKind && from.t.kind == arrayKind && !g.oneIn(3):
		n := 1 + g.IntN(min(to.t.length, from.t.length))
		dst, src := g.window(to, n), g.window(from, n)
		return g.effect(loosestLevel.code("%s = %s", dst, src), func(fr *frame) {
			items := src.eval(fr).items
			storeAll(dst.eval(fr).items, cloneAll(items))
		})
	}
	dst, x := g.sliced(to, expr{}, expr{}), g.expr(element, 1)
	return g.effect(loosestLevel.code("%s = [%s...]", dst, x.within(unaryLevel)), func(fr *frame) {
		v := x.eval(fr)
		items := dst.eval(fr).items
		storeAll(items, slices.Repeat([]value{v}, len(items)))
	})
}

// declareOwner declares a slice that can be resized, on the heap or in an array that has no other use.
func (g *generator) declareOwner() statement {
	element, length := g.ownedType(), 1+g.IntN(3)
	v := g.newLocal(g.sliceOf(element))
	v.owns = true
	defer g.bring(v)
	if g.oneIn(3) {
		v.capacity = length + g.IntN(8)
	}
	items := g.arrayLiteral(g.arrayOf(max(length, v.capacity), element), g.operands(1))
	var c code
	switch {
	case v.capacity > 0:
		c = loosestLevel.code("let %s_room: %s = %s, %[1]s = %[1]s_room[..%[4]d]", v, items.t, items, length)
	case g.oneIn(2):
		c = loosestLevel.code("let %s: %s = alloc((%s)[..]...)!;\ndefer free(%[1]s)", v, v.t, annotated(items))
	default:
		c = loosestLevel.code("let %s: %s = alloc(%s, %d)!;\ndefer free(%[1]s)", v, v.t, items, length)
	}
	return statement{declares: []*variable{v}, expr: g.effect(c, func(fr *frame) {
		v.cell(fr).items = items.eval(fr).parts[:length]
	})}
}

// resize appends to, inserts in or deletes from a slice, if there is one to do that to.
func (g *generator) resize() expr {
	v := g.findVariable(func(v *variable) bool { return v.owns && v.depth == g.depth })
	if v == nil {
		return g.assignment()
	}
	g.depth++
	defer func() { g.depth-- }()
	length, prefix := g.length(v.read()), ""
	if v.capacity > 0 {
		prefix = "static "
	}
	// The index is an atom, since the order of it and the values is open.
	at := binary(g.atom(g.size), "%", length)
	if g.oneIn(4) {
		return g.when(g.compare(length, ">", plainLiteral(g.size, 1)), g.deletion(prefix, v, at))
	}
	text, added := g.additions(v)
	c := postfixLevel.code("%sappend(%s, %s)", prefix, v, text)
	if g.oneIn(3) {
		at = binary(g.input(g.size), "%", by(length, "+", 1))
		c = postfixLevel.code("%sinsert(%s[%s], %s)", prefix, v, at, text)
	} else {
		at = length
	}
	grow := expr{c, g.bool, func(fr *frame) value {
		items, cell := cloneAll(added(fr)), v.cell(fr)
		if v.capacity > 0 && len(cell.items)+len(items) > v.capacity {
			return truth(false)
		}
		cell.items = slices.Insert(slices.Clone(cell.items), int(at.eval(fr).bits), items...)
		return truth(true)
	}}
	if v.capacity > 0 {
		grow.code = castLevel.code("%s is void", c)
		return g.observe(grow)
	}
	grow.text += "!"
	return g.when(g.compare(length, "<", plainLiteral(g.size, maxGrowth)), grow)
}

func (g *generator) deletion(prefix string, v *variable, at expr) expr {
	isRange := g.oneIn(3)
	c := postfixLevel.code("%sdelete(%s[%s])", prefix, v, at)
	if isRange {
		c = postfixLevel.code("%sdelete(%s[..%s])", prefix, v, at)
	}
	return g.effect(c, func(fr *frame) {
		i, cell := int(at.eval(fr).bits), v.cell(fr)
		if isRange {
			cell.items = cell.items[i:]
		} else {
			cell.items = slices.Delete(cell.items, i, i+1)
		}
	})
}

// additions returns the last arguments of an append or an insert, and the items that they stand for.
func (g *generator) additions(v *variable) (string, func(*frame) []value) {
	if g.oneIn(3) {
		x := pick(g, v.read(), g.view(v.t.base, 1))
		return x.within(postfixLevel) + "...", func(fr *frame) []value { return x.eval(fr).items }
	}
	x, n := g.expr(v.t.base, 2), pick(g, 1, 1, 1, 3)
	text := x.text
	if n > 1 {
		text = "[" + x.within(unaryLevel) + "...], 3"
	}
	return text, func(fr *frame) []value { return slices.Repeat([]value{x.eval(fr)}, n) }
}
