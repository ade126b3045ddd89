package gen

import (
	"fmt"
	"math"
	"slices"
)

// This file turns values of any type into the numbers that a program prints.

const multiplier = 1000003

// digestOf is what the text from digestText computes.
func digestOf(t *typ, v value) uint64 {
	var sum uint64
	switch t.kind {
	case floatKind:
		if math.IsNaN(v.float()) {
			return 1
		} else if t.width == 32 {
			return uint64(math.Float32bits(float32(v.float())))
		}
	case strKind:
		return uint64(len(v.text))*2 + truth(v.text == "abc").bits
	case taggedKind:
		return uint64(slices.Index(t.leaves(), v.member)) + multiplier*digestOf(v.member, v.parts[0])
	case pointerKind, nullableKind:
		if v.target != nil {
			return digestOf(t.base, *v.target)
		}
	case sliceKind:
		for _, item := range v.items {
			sum = sum*multiplier + digestOf(t.base, item)
		}
	}
	for i, part := range v.parts {
		sum = sum*multiplier + digestOf(t.part(i), part)
	}
	return sum + v.bits
}

func (g *generator) digest(x expr) expr {
	return mapped(g.digestText(x.t, x.code), g.u64, x, func(v value) value { return number(digestOf(x.t, v)) })
}

func (g *generator) digestText(t *typ, x code) code {
	switch {
	case t == g.u64:
		return x
	case t.kind == integerKind || t.kind == enumKind || t.kind == runeKind:
		return castLevel.code("%s: u64", x.within(castLevel))
	case t.kind == floatKind:
		return postfixLevel.code("float_bits(%s)", x)
	case t.kind == boolKind:
		return postfixLevel.code("(if (%s) 1u64 else 0u64)", x)
	case t.kind == pointerKind && t.base.kind == integerKind:
		return g.digestText(t.base, unaryLevel.code("*%s", x.within(unaryLevel)))
	}
	if g.digests[t] == "" {
		g.digests[t] = g.newName("digest")
		g.declare("fn %s(x: %s) u64 = %s;", g.digests[t], t, g.digestBody(t))
	}
	return postfixLevel.code("%s(%s)", g.digests[t], x)
}

func (g *generator) digestBody(t *typ) string {
	of := func(t *typ, x string) string { return g.digestText(t, code{text: x}).within(castLevel) }
	switch t.kind {
	case unitKind:
		return "0"
	case strKind:
		return `len(x): u64 * 2 + (if (x == "abc") 1u64 else 0u64)`
	case functionKind:
		return fmt.Sprintf("if (x == &%s) 0 else 1", t.functions[0].name)
	case pointerKind:
		return of(t.base, "*x")
	case nullableKind:
		return fmt.Sprintf("if (let p: *%s = x) %s else 0", t.base, of(t.base, "*p"))
	case arrayKind, sliceKind:
		return fmt.Sprintf("{\nlet sum = 0u64;\nfor (let item .. x) sum = sum * %d + %s;\nreturn sum;\n}", multiplier, of(t.base, "item"))
	case taggedKind:
		text := "match (x) {\n"
		for i, leaf := range t.leaves() {
			if leaf.kind == unitKind {
				text += fmt.Sprintf("case %s => yield %d;\n", leaf, i)
			} else {
				text += fmt.Sprintf("case let y: %s => yield %d + %d * %s;\n", leaf, i, multiplier, of(leaf, "y"))
			}
		}
		return text + "}"
	}
	text := of(t.parts[0], "x"+selector(t, 0))
	for i := 1; i < len(t.parts); i++ {
		text = fmt.Sprintf("(%s) * %d + %s", text, multiplier, of(t.parts[i], "x"+selector(t, i)))
	}
	return text
}

// observe prints a digest of x.
func (g *generator) observe(x expr) expr {
	g.names++
	place, digest := g.names, g.digest(x)
	return g.effect(postfixLevel.code("note(%#x, %s)", place, digest), func(fr *frame) { fr.note(place, digest.eval(fr).bits) })
}

// summary returns a digest of several variables.
func (g *generator) summary(variables []*variable) expr {
	sum := integerLiteral(g.u64, 1)
	for _, v := range variables {
		term := g.digest(v.read())
		if !g.newPart() {
			sum = binary(by(sum, "*", 31), "+", term)
		}
	}
	return sum
}

// observations makes variables matter: by printing them, or by adding them to one that outlives them.
func (g *generator) observations(variables []*variable) (list []statement) {
	sink := g.findVariable(func(v *variable) bool {
		return v.t.kind == integerKind && !v.t.isError && g.placeOf(v).mayAssign && !slices.Contains(variables, v)
	})
	for group := range slices.Chunk(variables, 4) {
		list = append(list, g.optional(func() statement {
			if sink != nil && g.isQuiet {
				return statement{expr: g.assign(g.placeOf(sink), "+", cast(g.summary(group), sink.t))}
			}
			return statement{expr: g.observe(g.summary(group))}
		}))
	}
	return list
}
