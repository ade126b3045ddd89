package gas

import (
	"cmp"
	"strings"

	"ww/internal/obj"
)

func (p *Parser) directive(t Token) {
	switch name := cmp.Or(p.dialect.Synonyms[t.Lowered()], t.Lowered()); name {
	case ".text", ".data", ".rodata", ".bss":
		kind, _ := kindNamed(name)
		p.enter(name, kind)
	case ".section":
		p.sectionDirective()
	case ".globl", ".global":
		p.bind(obj.Global)
	case ".weak":
		p.bind(obj.Weak)
	case ".set", ".equ":
		p.equate(",")
	case ".size":
		s := p.symbol()
		p.Expect(",")
		s.size = p.Expression()
	case ".byte":
		p.integers(t, 1)
	case ".word":
		p.integers(t, p.dialect.WordSize)
	case ".short", ".value":
		p.integers(t, 2)
	case ".long", ".int":
		p.integers(t, 4)
	case ".quad":
		p.integers(t, 8)
	case ".inst":
		p.encodedInstructions(t)
	case ".ascii":
		p.strings(t, "")
	case ".asciz", ".string":
		p.strings(t, "\x00")
	case ".zero", ".skip", ".space":
		p.Add(&filling{count: p.Expression(), fill: p.optionalExpression()})
	case ".balign", ".align", ".p2align":
		isPower := name == ".p2align" || name == ".align" && p.dialect.AlignsByPower
		p.Add(&alignment{isPower, p.Expression(), p.optionalExpression(), p.optionalExpression()})
	case ".type", ".file", ".ident":
		p.skipRest() // a symbol's type follows from its section
	default:
		if !strings.HasPrefix(name, ".cfi_") {
			Fail(t.Span, "unknown directive %s", t.Text)
		}
		p.skipRest()
	}
}

func (p *Parser) skipRest() { p.tokens = p.tokens[len(p.tokens)-1:] }

// optionalExpression parses a later argument, which may be missing or empty.
func (p *Parser) optionalExpression() Expression {
	if !p.Accept(",") || p.Peek(0).Is(",") {
		return nil
	}
	return p.Expression()
}

func (p *Parser) bind(binding obj.Binding) {
	for more := true; more; more = p.Accept(",") {
		s := p.symbol()
		s.binding = max(s.binding, binding)
	}
}

func (p *Parser) enter(name string, kind obj.Kind) {
	p.section = p.sectionByName[name]
	if p.section == nil {
		p.section = &section{kind: kind}
		p.sectionByName[name], p.sections = p.section, append(p.sections, p.section)
	}
}

// sectionDirective parses a name, and then perhaps "flags", @type and more.
func (p *Parser) sectionDirective() {
	if kind := p.Peek(0).Kind; kind != Word && kind != Quoted {
		p.Expected("the name of a section")
	}
	name := p.Next()
	for !p.AtEnd() && !p.Peek(0).Is(",") && p.Peek(0).Start == name.End {
		part := p.Next() // as in .note.GNU-stack
		name.Text, name.End = p.Text(Span{name.Start, part.End}), part.End
	}
	kind, known := kindNamed(name.Text)
	if p.Accept(",") {
		if p.Peek(0).Kind != Quoted {
			p.Expected(`flags in quotes, such as "aw"`)
		}
		if flags := p.Next().Text; !known && strings.Contains(flags, "a") {
			kind, known = kindFlagged(flags, p.Peek(2).Text == "nobits"), true
		}
		p.skipRest()
	}
	switch {
	case (kind == obj.InitArray || kind == obj.FiniArray) && name.Text != kind.Section().Name:
		Fail(name.Span, "%s takes no priority", kind.Section().Name)
	case name.Text == ".note.GNU-stack": // no stack is executable
		kind = obj.ReadOnly
	case !known && p.sectionByName[name.Text] == nil:
		Fail(name.Span, `the section %s needs flags: "a", "aw" or "ax"`, name.Text)
	}
	p.enter(name.Text, kind)
}

// kindNamed returns the kind of a well-known section, or of a part of one.
func kindNamed(name string) (kind obj.Kind, known bool) {
	within := func(whole string) bool { return name == whole || strings.HasPrefix(name, whole+".") }
	if within(".data.rel.ro") {
		return obj.ReadOnly, true
	}
	for kind := obj.Text; kind.IsLoaded(); kind++ {
		if within(kind.Section().Name) {
			return kind, true
		}
	}
	return 0, false
}

func kindFlagged(flags string, noBits bool) obj.Kind {
	switch thread := strings.Contains(flags, "T"); {
	case strings.Contains(flags, "x"):
		return obj.Text
	case thread && noBits:
		return obj.ThreadZero
	case thread:
		return obj.ThreadData
	case noBits:
		return obj.Zero
	case strings.Contains(flags, "w"):
		return obj.Data
	}
	return obj.ReadOnly
}

const onlyZeros = "this section holds only zeros: reserve them with .zero"

// NeedBytes fails if the current section holds only zeros.
func (p *Parser) NeedBytes(t Token) {
	if !p.section.kind.HasBytes() {
		Fail(t.Span, onlyZeros)
	}
}

func (p *Parser) integers(t Token, size int) {
	p.NeedBytes(t)
	p.List(func() {
		n := &integer{size: size, value: p.Expression()}
		if len(n.value) > 1 || n.value[0].value.Plus != nil {
			n.here = p.here(t.Span)
		}
		p.Add(n)
	})
}

func (p *Parser) encodedInstructions(t Token) {
	if p.dialect.InstSize == 0 {
		Fail(t.Span, "unknown directive %s", t.Text)
	}
	p.Add(codeAlignment(p.dialect.InstSize))
	p.integers(t, p.dialect.InstSize)
}

func (p *Parser) strings(t Token, terminator string) {
	p.NeedBytes(t)
	p.List(func() {
		if p.Peek(0).Kind != Quoted {
			p.Expected("a string")
		}
		p.Add(text(p.Next().Text + terminator))
	})
}
