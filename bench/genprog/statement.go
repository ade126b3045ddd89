package main

import (
	"slices"
)

// mix folds the u64 operand x into the accumulator, losing nothing of either.
func (b *builder) mix(x text) {
	b.stmt(all(pick([]string{"acc = acc * $2 + $1", "acc = (acc ^ $1) * $2", "acc += $1"}), x, number(2*between(1, 5000)+1)))
}

// absorb mixes in the part of v that carrying fills.
func (b *builder) absorb(v *variable) {
	switch v.typ.kind {
	case record:
		b.mix(all("$1.$2", use(v), fieldName(0)))
	case union:
		b.match(v, 0)
	default:
		b.mix(b.load(v, u64))
	}
}

// leave ends the scope of all but the first n variables, absorbing the unread.
func (b *builder) leave(n int) {
	for _, v := range b.scope[n:] {
		if !v.read {
			b.absorb(v)
		}
	}
	if n > len(b.pkg.globals) { // the return statement still needs the outermost scope
		b.scope = b.scope[:n]
	}
}

func (b *builder) declare(t *typ, init text, mutable bool) *variable {
	name := b.fresh(map[kind]string{scalar: "n", enum: "mode", record: "rec", union: "res", array: "buf"}[t.kind])
	ww := "const $1 = $3"
	if mutable {
		ww = "let $2 = $3"
	}
	b.stmt(each(ww, "$2 = $3", "$1 := $3", name, b.pkg.declarator(name, t), init))
	return b.bind(name, t, mutable)
}

func (b *builder) local(t *typ) *variable { return b.declare(t, b.value(t), true) }

func (b *builder) call(f *function) {
	var args []text
	for _, t := range f.params {
		args = append(args, b.value(t))
	}
	x := all("$1($2)", b.pkg.funcName(f), join(args, ", "))
	if f.result.kind == scalar && chance(60) {
		b.mix(b.cast(x, f.result, u64))
	} else {
		b.absorb(b.declare(f.result, x, false))
	}
	b.cost += b.repeat * f.cost
	if b.indent == 1 {
		b.always = append(b.always, f)
	}
}

// callee picks an earlier function that is affordable here, or returns nil.
func (b *builder) callee() *function {
	for range 8 {
		pool := b.pkg.funcs[max(0, len(b.pkg.funcs)-60):]
		if len(b.pkg.imports) > 0 && chance(35) {
			pool = pick(b.pkg.imports).exports
		}
		if len(pool) == 0 {
			continue
		}
		f := pick(pool)
		hidden := slices.ContainsFunc(f.params, func(t *typ) bool { return !b.pkg.sees(t) })
		// Cheap calls stay allowed after the budget is spent, so long functions make some.
		if !hidden && b.pkg.sees(f.result) && b.repeat*f.cost <= max(callBudget-b.cost, callBudget/10) {
			return f
		}
	}
	return nil
}

// assign changes a variable or, failing that, the accumulator.
func (b *builder) assign() {
	v := b.find(func(v *variable) bool { return v.mutable })
	if chance(25) || v == b.pkg.globals[1] && chance(70) {
		b.mix(all("($1)", b.expr(u64, between(1, 2))))
		return
	}
	place, t := b.descend(v.name, v.typ)
	if t.kind == enum {
		b.stmt(all("$1 = $2", place, b.value(t)))
		return
	}
	b.stmt(all("$1 $2 $3", place, pick([]string{"=", "+=", "+=", "-=", "^="}), b.expr(t, between(1, 2))))
}

// statements generates at least one statement and about the given number of lines.
func (b *builder) statements(lines int) {
	for end := b.lines + max(lines, 1); b.lines < end; {
		b.cost += b.repeat
		if room := min(end-b.lines, 24); room >= 3 && b.indent <= maxNesting && chance(45) {
			b.compound(between(3, room) - 2)
			continue
		}
		switch roll := rng.Intn(100); {
		case roll < 20:
			t := pick(scalars)
			b.declare(t, b.expr(t, 2), chance(50))
		case roll < 30:
			b.local(b.pkg.someType(pick([]kind{enum, record, record, array})))
		case roll < 55:
			if f := b.callee(); f != nil {
				b.call(f)
			}
		default:
			b.assign()
		}
	}
}

// block generates statements in a scope of their own.
func (b *builder) block(lines int) {
	n := len(b.scope)
	b.statements(lines)
	b.leave(n)
}

// compound generates a branch or a loop around about the given number of lines.
func (b *builder) compound(lines int) {
	switch roll := rng.Intn(100); {
	case roll < 30 && b.repeat <= 8:
		b.loop(lines)
	case roll < 48 && lines >= 6:
		b.choose(lines)
	case roll < 56 && lines >= 6:
		if v := b.find(func(v *variable) bool { return v.typ.kind == union }); v != nil {
			b.match(v, lines)
		}
	case roll < 62 && (b.canBreak || chance(30)):
		b.open(each("if ($1) {", "if ($1) {", "if $1 {", b.condition()))
		if b.canBreak {
			b.stmt(all(pick([]string{"break", "continue"})))
		} else {
			b.stmt(all("return $1", b.carrying(b.fn.result)))
			b.returnsEarly = true
		}
		b.close()
	default:
		arms := min(between(1, 3), (lines+1)/2)
		b.open(each("if ($1) {", "if ($1) {", "if $1 {", b.condition()))
		for i := range arms {
			if i > 0 {
				b.indent--
				if i == arms-1 {
					b.open(all("} else {"))
				} else {
					b.open(each("} else if ($1) {", "} else if ($1) {", "} else if $1 {", b.condition()))
				}
			}
			b.block((lines+1)/arms - 1)
		}
		b.close()
	}
}

func (b *builder) loop(lines int) {
	outer, repeat, canBreak := len(b.scope), b.repeat, b.canBreak
	name := b.fresh("k")
	items := b.find(func(v *variable) bool { return v.typ.kind == slice || v.typ.kind == array && v.mutable })
	switch {
	case items != nil && chance(50):
		count := all("$1_len", items.name)
		if items.typ.kind == array {
			count = all("$1", items.typ.n)
		}
		item := b.bind(b.fresh("item"), items.typ.elem, false)
		b.open(each("for (let $1 .. $2[..]) {", "for (size_t $3 = 0; $3 < $4; $3++) {", "for _, $1 := range $2[:] {",
			item.name, use(items), name, count))
		b.add(each("", "$1 = $2[$3];", "", b.pkg.declarator(item.name, item.typ), items.name, name))
		b.repeat *= 8
	case chance(25):
		b.stmt(each("let $1 = $2 & 255", "uint32_t $1 = $2 & 255", "$1 := $2 & 255", name, b.operand(u32, 1)))
		b.open(each("for ($1 > 0) {", "while ($1 > 0) {", "for $1 > 0 {", name))
		b.stmt(all("$1 $2", name, pick([]string{">>= 2", "/= 5"})))
		b.bind(name, u32, false).read = true
		b.repeat *= 4
	default:
		n := between(2, 6)
		limit := number(n)
		if chance(60) {
			limit = all("$1 % $2", b.operand(u32, 0), number(n+1))
		}
		// The limit may change as the loop runs, but never exceeds n.
		b.open(each("for (let $1 = 0u32; $1 < $2; $1 += 1) {", "for (uint32_t $1 = 0; $1 < $2; $1++) {",
			"for $1 := uint32(0); $1 < $2; $1++ {", name, limit))
		b.bind(name, u32, false).read = true
		b.repeat *= n
	}
	b.canBreak = true
	b.statements(lines)
	b.leave(outer)
	b.close()
	b.repeat, b.canBreak = repeat, canBreak
}

// arm generates one case of a switch or match.
func (b *builder) arm(head text, body func()) {
	canBreak := b.canBreak
	b.canBreak = false
	b.open(head)
	body()
	b.add(text{langC: "break;"})
	b.indent--
	b.add(text{langC: "}"})
	b.canBreak = canBreak
}

// choose generates a switch on an enum or on a small integer.
func (b *builder) choose(lines int) {
	var subject text
	var cases []text
	if v := b.find(func(v *variable) bool { return v.typ.kind == enum }); v != nil {
		subject = use(v)
		for i := range v.typ.n {
			cases = append(cases, b.pkg.label(v.typ, i))
		}
	} else {
		n := between(3, 9)
		subject = all("$1 % $2", b.operand(pick(scalars), 1), number(n))
		for i := range n {
			cases = append(cases, all("$1", i))
		}
	}
	arms := min(len(cases), lines/2, between(3, 7))
	body := func() { b.block(lines/arms - 1) }
	b.add(each("switch ($1) {", "switch ($1) {", "switch $1 {", subject))
	for _, i := range rng.Perm(len(cases))[:arms-1] {
		b.arm(each("case $1 =>", "case $1: {", "case $1:", cases[i]), body)
	}
	b.arm(text{"case =>", "default: {", "default:"}, body)
	b.add(text{"};", "}", "}"})
}

// match takes the union v apart, absorbing whichever variant it holds.
func (b *builder) match(v *variable, lines int) {
	b.add(each("match ($1) {", "switch ($1.tag) {", "switch $1.Tag {", use(v)))
	for i, m := range v.typ.members {
		if m == nil {
			b.arm(each("case void =>", "case $1: {", "case $1:", i), func() { b.mix(constant()) })
			continue
		}
		name := b.fresh("got")
		binding := b.pkg.declarator(name, m)
		b.arm(each("case let $2 =>", "case $1: {", "case $1:", i, binding), func() {
			outer := len(b.scope)
			b.add(each("", "$1 = $3.v$4;", "$2 := $3.V$4", binding, name, v.name, i))
			b.absorb(b.bind(name, m, false))
			if n := lines/len(v.typ.members) - 2; n > 0 {
				b.statements(n)
			}
			b.leave(outer)
		})
	}
	b.add(text{"};", "}", "}"})
}
