// Package gas reads a subset of the language of GNU as: labels, directives and
// expressions. An InstructionSet reads the instructions.
//
// Parsing sorts a file's statements into their sections, with expressions in
// postfix form, and learns where every name is defined. Then each section is
// emitted as one piece. An expression may use the distance between two labels,
// which only emitting can tell; in that case the file is emitted again with the
// last pass's offsets, until they stay the same.
package gas

import (
	"fmt"

	"ww/internal/backend/mc"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/obj"
	"ww/internal/source"
)

const maxPasses = 16

// An InstructionSet is a processor's part in assembling one file. Its methods report mistakes with Fail.
type InstructionSet interface {
	Dialect() Dialect
	// ParseInstruction parses a statement that starts with a word, and adds what it makes to the parser.
	ParseInstruction(p *Parser)
	// EndInstructions is called before a label, a directive and the end of the file.
	EndInstructions()
	// Modifier returns the meaning of the word after the @ in NAME@WORD.
	Modifier(word Token) Modifier
	// Output returns the buffer to which its statements append, and how to finish that.
	Output() (*mc.Buffer, mc.Encoder)
}

// A Dialect is how GNU as differs between processors, apart from instructions.
type Dialect struct {
	// Comment starts one anywhere in a line. At the start of a statement, # and // always do.
	Comment string
	// WordSize is the bytes in a .word.
	WordSize int
	// InstSize is the bytes in an .inst, or 0 if there is no such directive.
	InstSize int
	// AlignsByPower says that .align is .p2align, and not .balign.
	AlignsByPower bool
	// Synonyms gives other names for directives.
	Synonyms map[string]string
}

// A Modifier is an InstructionSet's number for what is meant of a symbol, such as its slot in the global offset table.
type Modifier uint8

// NoModifier means a symbol's address.
const NoModifier Modifier = 0

// A Span is a part of the file's text.
type Span struct{ Start, End source.Offset }

// A section becomes one piece.
type section struct {
	kind       obj.Kind
	statements []Statement
	labels     []*Symbol // by mc.Label
	piece      obj.Piece
}

// A Symbol is a label, a name for an expression, or a name defined elsewhere.
type Symbol struct {
	name    string // empty if the object has no use for it
	at      Span   // its definition, or else its first mention
	binding obj.Binding
	size    Expression // nil unless it is given

	// Of a label.
	section *section
	label   mc.Label
	offset  int64
	align   int64 // what the branches to it need, or 0

	// Of a name for an expression, whose value is good during one pass.
	equals Expression
	value  Value
	pass   int
	busy   bool

	id       obj.SymID
	inObject bool
}

func (s *Symbol) defined() bool { return s.section != nil || s.equals != nil }

// Binding returns who sees the symbol.
func (s *Symbol) Binding() obj.Binding { return s.binding }

// A unit is what is known about one file.
type unit struct {
	src      *source.File
	set      InstructionSet
	dialect  Dialect
	sections []*section
	symbols  []*Symbol // those with names in the text, in order of first mention
	byName   map[string]*Symbol
	diags    diag.List
}

// Assemble adds a file's pieces and symbols to an object, and to the listing
// unless that is nil, or else adds to diags.
func Assemble(set InstructionSet, src *source.File, syms *mc.Symbols, listing *mc.Listing, diags *diag.List) {
	u := &unit{src: src, set: set, dialect: set.Dialect(), byName: map[string]*Symbol{}}
	defer func() { *diags = append(*diags, u.diags...) }()
	parse(u, syms.Module)
	u.refuseClashes(syms)
	e := Emitter{unit: u, syms: syms}
	e.out, e.encoder = set.Output()
	e.settle()
	if len(u.diags) == 0 {
		e.defineSymbols()
	}
	if len(u.diags) == 0 && listing != nil {
		e.list(listing)
	}
}

// A mistake is the panic that abandons one statement.
type mistake struct {
	at      Span
	message string
}

// Fail abandons the statement in hand, and reports a mistake in it.
func Fail(at Span, format string, args ...any) { panic(mistake{at, fmt.Sprintf(format, args...)}) }

// try runs f, and reports the mistake that it finds, if any.
func (u *unit) try(f func()) (ok bool) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case mistake:
			u.report(r.at, r.message)
		default:
			panic(r)
		}
	}()
	f()
	return true
}

func (u *unit) report(at Span, message string) {
	if len(u.diags) <= diag.Limit {
		u.diags.Add(diag.Assemble, diag.Span{File: u.src, Start: at.Start, End: at.End}, message)
	}
}

// Text returns a part of the file.
func (u *unit) Text(at Span) string { return u.src.Text[at.Start:at.End] }

// refuseClashes reports the shared symbols that the package defines elsewhere too.
func (u *unit) refuseClashes(syms *mc.Symbols) {
	exported := func(s *Symbol) bool { return s != nil && s.defined() && s.binding != obj.Local }
	clashes := map[*Symbol]bool{}
	for i := range syms.Module.Syms {
		if other := &syms.Module.Syms[i]; other.Linkage.Defined() && other.Kind != ir.Function {
			clashes[u.byName[other.Name]] = true // the object does not have it yet
		}
	}
	for _, s := range u.symbols {
		if !exported(s) {
			continue
		}
		if id := syms.Named(s.name); clashes[s] || syms.Object.Syms[id].Binding.Defined() {
			u.report(s.at, fmt.Sprintf("%s is already defined by another file of this package", s.name))
		}
	}
}
