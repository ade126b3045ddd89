package main

import (
	"fmt"
	"slices"
	"strings"
)

type kind int

const (
	scalar kind = iota
	enum
	record
	union
	array
	slice
	pointer
)

type typ struct {
	kind    kind
	pkg     *pkg // of an enum, record or union
	name    string
	n       int    // bits of a scalar, values of an enum, elements of an array
	elem    *typ   // of an array, slice or pointer
	members []*typ // fields or variants; the first is always u64, and nil is void
}

var (
	u32     = &typ{kind: scalar, n: 32}
	u64     = &typ{kind: scalar, n: 64}
	scalars = []*typ{u32, u64}
)

func fieldName(i int) text { return each("$1", "$1", "$2", fields[i], title(fields[i])) }

type function struct {
	pkg      *pkg
	name     string
	exported bool
	params   []*typ
	result   *typ
	cost     int  // upper bound on the statements run by one call
	certain  bool // some other function always calls it
}

type pkg struct {
	name     string
	imports  []*pkg
	types    []*typ
	globals  []*variable
	funcs    []*function // what ordinary functions may call
	exports  []*function // likewise from other packages
	entry    *function
	header   listing // C only
	body     listing
	lastName int
}

// shapes holds every function generated so far, less its names and numbers.
var shapes = map[string]bool{}

func (p *pkg) fresh(stem string) string {
	p.lastName++
	return fmt.Sprint(stem, p.lastName)
}

// qualify spells a name that owner exports, as seen from p.
func (p *pkg) qualify(owner *pkg, name string) text {
	if owner == p {
		return each("$2", "$1_$2", "$3", owner.name, name, title(name))
	}
	return each("$1.$2", "$1_$2", "$1.$3", owner.name, name, title(name))
}

func (p *pkg) funcName(f *function) text {
	if f.exported {
		return p.qualify(f.pkg, f.name)
	}
	return all(f.name)
}

func (p *pkg) typeName(t *typ) text {
	switch t.kind {
	case scalar:
		return each("u$1", "uint$1_t", "uint$1", t.n)
	case array:
		return each("[$1]$2", "$2", "[$1]$2", t.n, p.typeName(t.elem))
	case slice:
		return each("[]$1", "$1 *", "[]$1", p.typeName(t.elem))
	case pointer:
		return each("*$1", "$1 *", "*$1", p.typeName(t.elem))
	}
	return p.qualify(t.pkg, t.name)
}

// declarator spells a name with its type.
func (p *pkg) declarator(name text, t *typ) text {
	c := map[kind]string{array: "$2 $1[$3]", slice: "$2$1, size_t $1_len", pointer: "$2$1"}[t.kind]
	if c == "" {
		c = "$2 $1"
	}
	return each("$1: $2", c, "$1 $2", name, p.typeName(t), t.n)
}

func (p *pkg) label(t *typ, i int) text {
	return each("$1.$2", "$1_$2", "$1_$2", p.typeName(t), labels[i])
}

// sees reports whether p can name t and everything t is made of.
func (p *pkg) sees(t *typ) bool {
	if t.elem != nil {
		return p.sees(t.elem)
	}
	return t.pkg == nil || t.pkg == p || slices.Contains(p.imports, t.pkg)
}

// recent picks one of the last few types of the given kind in p.
func (p *pkg) recent(k kind) *typ {
	var found []*typ
	for _, t := range p.types[max(0, len(p.types)-24):] {
		if t.kind == k {
			found = append(found, t)
		}
	}
	return pick(found)
}

// someType picks a type of the given kind that p can use.
func (p *pkg) someType(k kind) *typ {
	switch k {
	case scalar:
		return pick(scalars)
	case array:
		return &typ{kind: array, n: between(3, 8), elem: pick(scalars)}
	case slice:
		return &typ{kind: slice, elem: pick(scalars)}
	case pointer:
		return &typ{kind: pointer, elem: p.someType(record)}
	}
	if len(p.imports) > 0 && chance(20) {
		return pick(p.imports).recent(k)
	}
	return p.recent(k)
}

// declareType adds a new enum, record or union, made of p's own types.
func (p *pkg) declareType(k kind) {
	t := &typ{kind: k, pkg: p, name: p.fresh(pick(nouns) + map[kind]string{enum: "_kind", union: "_result"}[k])}
	name := p.typeName(t)
	var l listing
	switch k {
	case enum:
		t.n = between(3, len(labels))
		l.open(each("export type $1 = enum u32 {", "typedef enum {", "type $1 uint32\n\nconst (", name))
		l.add(each("$1,", "$2,", "$2 $3 = iota", labels[0], p.label(t, 0), name))
		for i := 1; i < t.n; i++ {
			l.add(each("$1,", "$2,", "$2", labels[i], p.label(t, i)))
		}
		l.indent--
		l.add(each("};", "} $1;", ")", name))
	case record:
		t.members = []*typ{u64}
		for range between(1, 5) {
			m := p.someType(pick([]kind{scalar, scalar, scalar, scalar, array}))
			if other := pick(p.types); chance(30) && other.kind != union && len(other.members) < 4 {
				m = other
			}
			t.members = append(t.members, m)
		}
		l.open(each("export type $1 = struct {", "typedef struct {", "type $1 struct {", name))
		for i, m := range t.members {
			l.add(each("$1,", "$1;", "$1", p.declarator(fieldName(i), m)))
		}
		l.indent--
		l.add(each("};", "} $1;", "}", name))
	case union:
		optional := []*typ{u32, p.recent(record), nil}
		t.members = []*typ{u64}
		for _, i := range rng.Perm(len(optional))[:between(1, len(optional))] {
			t.members = append(t.members, optional[i])
		}
		var variants, payloads []text
		for i, m := range t.members {
			if m == nil {
				variants = append(variants, all("void"))
				continue
			}
			variants = append(variants, p.typeName(m))
			payloads = append(payloads, p.declarator(each("", "v$1", "V$1", i), m))
		}
		l.add(each("export type $1 = ($2);",
			"typedef struct {\n\tuint32_t tag;\n\tunion { $3; };\n} $1;",
			"type $1 struct {\n\tTag uint32\n\t$4\n}",
			name, join(variants, " | "), join(payloads, "; "), join(payloads, "\n\t")))
	}
	p.header.paragraph(&l)
	l.src[langC] = nil
	p.body.paragraph(&l)
	p.types = append(p.types, t)
}

// declareGroup adds a few related types, a lookup table and a counter.
func (p *pkg) declareGroup() {
	for _, k := range []kind{enum, record, record, union} {
		p.declareType(k)
	}
	table := &variable{name: all(p.fresh("table")), typ: p.someType(array)}
	counter := &variable{name: all(p.fresh("counter")), typ: pick(scalars), mutable: true}
	var items []text
	for range table.typ.n {
		items = append(items, number(rng.Intn(1<<30)))
	}
	var l listing
	l.stmt(each("const $1 = [$2]", "static const $1 = {$2}", "var $3 = $4{$2}",
		p.declarator(table.name, table.typ), join(items, ", "), table.name, p.typeName(table.typ)))
	l.stmt(each("let $1 = $2", "static $1 = $2", "var $1 = $2", p.declarator(counter.name, counter.typ), constant()))
	p.body.paragraph(&l)
	p.globals = []*variable{table, counter}
}

// define generates the body of f, retrying until its shape is a new one.
func (p *pkg) define(f *function, fill func(*builder)) {
	for {
		b := &builder{pkg: p, fn: f, scope: slices.Clone(p.globals), repeat: 1}
		signature := b.signature()
		b.open(each("$1 = {", "$1 {", "$1 {", signature))
		b.stmt(each("let acc = $1u64", "uint64_t acc = $1u", "acc := uint64($1)", between(1, 9999)))
		fill(b)
		b.leave(len(p.globals))
		b.stmt(all("return $1", b.carrying(f.result)))
		b.close()

		_, body, _ := strings.Cut(string(b.src[langWW]), "\n")
		shape := strings.Map(func(r rune) rune {
			if r > ' ' && !strings.ContainsRune("(){}[]<>=!+-*/%&|^~.,:;", r) {
				return -1
			}
			return r
		}, body)
		if shapes[shape] {
			continue
		}
		shapes[shape] = true
		f.cost = b.cost
		for _, callee := range b.always {
			callee.certain = callee.certain || !b.returnsEarly
		}
		if f.exported {
			p.header.stmt(signature)
		}
		p.body.paragraph(&b.listing)
		return
	}
}

// ordinary adds a function of random signature and size.
func (p *pkg) ordinary() {
	f := &function{pkg: p, name: p.fresh(pick(verbs) + "_" + pick(nouns)), exported: true, params: []*typ{pick(scalars)}, result: u64}
	if len(p.funcs) > 0 { // the first is one that any importer can call
		f.exported = chance(35)
		f.result = p.someType(pick([]kind{scalar, scalar, scalar, record, union}))
		for range between(0, 3) {
			f.params = append(f.params, p.someType(pick([]kind{scalar, scalar, scalar, enum, record, union, slice, pointer, pointer})))
		}
	}
	lines := pick([]int{between(3, 8), between(6, 20), between(15, 45)})
	if len(p.funcs)%200 == 40 {
		lines = 290
	}
	p.define(f, func(b *builder) { b.statements(lines) })
	p.funcs = append(p.funcs, f)
	if f.exported {
		p.exports = append(p.exports, f)
	}
}

// driver adds a function that calls each of the callees.
func (p *pkg) driver(name string, exported bool, callees []*function) *function {
	f := &function{pkg: p, name: name, exported: exported, params: []*typ{u64}, result: u64}
	p.define(f, func(b *builder) {
		for _, callee := range callees {
			b.call(callee)
		}
	})
	return f
}

// generate fills p with about the given number of lines.
func (p *pkg) generate(lines int) {
	// Drivers will take about two lines for each function.
	for len(p.funcs) == 0 || p.body.lines+2*len(p.funcs) < lines {
		if len(p.funcs)%25 == 0 {
			p.declareGroup()
		}
		p.ordinary()
	}
	pending := slices.DeleteFunc(slices.Clone(p.funcs), func(f *function) bool { return f.certain })
	for _, q := range p.imports {
		pending = append(pending, q.exports[0]) // Go insists that imports be used
	}
	for len(pending) > fanOut {
		n := between(fanOut/2, fanOut)
		pending = append(pending[n:], p.driver(p.fresh("drive"), false, pending[:n]))
	}
	p.entry = p.driver("run", true, pending)
}
