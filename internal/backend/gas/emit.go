package gas

import (
	"fmt"
	"strings"

	"ww/internal/backend/mc"
	"ww/internal/obj"
)

// An Emitter turns the statements of a file into pieces.
type Emitter struct {
	*unit
	syms    *mc.Symbols
	out     *mc.Buffer
	encoder mc.Encoder

	pass    int
	padding int64
	// measured is the label that a distance was last taken from in this pass,
	// and moved says whether any label's offset has changed.
	measured *Symbol
	moved    bool

	// Of the current section.
	section  *section
	align    uint32
	hasData  bool  // since the last AlignCode
	zeros    int64 // at the end, and not yet in out or reserved
	zerosAt  Span
	reserved int64   // the size so far, if the section has no bytes
	offsets  []int64 // of the labels, likewise
}

// isTemporary reports whether a name is left out of the object.
func isTemporary(name string) bool { return strings.HasPrefix(name, ".L") }

// settle emits the file until the distances that it used are the true ones.
// Only the last pass's mistakes are real.
func (e *Emitter) settle() {
	if len(e.diags) > 0 {
		return
	}
	for e.emitAll(); e.measured != nil && e.moved; e.emitAll() {
		e.diags = e.diags[:0]
		if e.pass == maxPasses {
			e.report(e.measured.at, "the size of this code keeps changing with the distances between its own labels")
			return
		}
	}
}

func (e *Emitter) emitAll() {
	e.pass, e.padding, e.measured, e.moved = e.pass+1, 0, nil, false
	for _, s := range e.symbols {
		if s.equals != nil {
			e.try(func() { e.valueOf(s, 0) })
		}
	}
	for _, s := range e.sections {
		if len(s.statements) > 0 {
			e.emitSection(s)
		}
	}
}

func (e *Emitter) emitSection(s *section) {
	if e.out.Listing != nil {
		e.out.Listing.Section(&s.piece)
	}
	e.out.Reset()
	e.out.NewLabels(len(s.labels))
	e.section, e.align, e.zeros, e.reserved, e.offsets = s, 0, 0, 0, e.offsets[:0]
	e.hasData = false
	for _, statement := range s.statements {
		e.try(func() { statement.Emit(e) })
	}
	s.piece = e.out.Finish(e.encoder)
	s.piece.Kind, s.piece.Align, s.piece.Zeros = s.kind, e.align, uint64(e.reserved+e.zeros)
	if e.out.Listing != nil {
		e.out.Listing.Zeros(uint64(e.zeros))
	}
	for i, label := range s.labels {
		offset := e.offsets[i] + int64(e.out.Offset(label.label))
		e.moved, label.offset = e.moved || offset != label.offset, offset
		if label.align != 0 && offset%label.align != 0 {
			e.report(label.at, fmt.Sprintf("a branch cannot reach this label, which follows data: put .balign %d before it", label.align))
		}
	}
}

// Emit binds a label, even if the zeros before it are a mistake.
func (s *Symbol) Emit(e *Emitter) {
	e.try(e.FlushZeros)
	e.offsets = append(e.offsets, e.reserved)
	if listing := e.out.Listing; listing != nil && s.inObject {
		listing.Define(s.id, s.binding, s.section.kind)
	}
	e.out.Bind(s.label)
}

// LabelOf returns a symbol's label, if it is one in the section being emitted.
func (e *Emitter) LabelOf(s *Symbol) (label mc.Label, isHere bool) {
	return s.label, s.section == e.section
}

// NeedAlignment says that a branch leads to a label, which must therefore be at a multiple of n.
func (s *Symbol) NeedAlignment(n int64) { s.align = n }

// distance returns how far apart two labels of one section were when it was last emitted.
func (e *Emitter) distance(from, to *Symbol) int64 {
	e.measured = from
	return to.offset - from.offset
}

// SymbolID puts a symbol in the object.
func (e *Emitter) SymbolID(s *Symbol) obj.SymID {
	switch {
	case s.inObject:
	case !s.defined() || s.binding != obj.Local:
		s.id = e.syms.Named(s.name)
	case isTemporary(s.name):
		s.id = e.syms.Object.AddSym(obj.Symbol{Binding: obj.Local})
	default:
		s.id = e.syms.Object.AddSym(obj.Symbol{Name: s.name, Binding: obj.Local})
	}
	s.inObject = true
	return s.id
}

// defineSymbols adds the pieces to the object, and says where its symbols are.
func (e *Emitter) defineSymbols() {
	o := e.syms.Object
	for _, s := range e.symbols {
		switch {
		case s.equals != nil && s.binding != obj.Local:
			e.try(func() { e.exportAlias(s) })
		case s.section != nil && (s.binding != obj.Local || !isTemporary(s.name)):
			e.SymbolID(s)
		case s.inObject && s.binding == obj.Weak && o.Syms[s.id].Binding == obj.Undefined:
			o.Syms[s.id].Binding = obj.Optional
		}
	}
	pieces := map[*section]obj.PieceID{}
	for _, section := range e.sections {
		if len(section.statements) > 0 {
			pieces[section] = o.AddPiece(section.piece)
		}
		for _, s := range section.labels {
			if s.inObject {
				e.try(func() { e.define(s, pieces[section], s.offset) })
			}
		}
	}
	for _, s := range e.symbols {
		if s.equals != nil && s.inObject {
			label := s.value.Plus
			e.try(func() { e.define(s, pieces[label.section], label.offset+s.value.Number) })
		}
	}
}

func (e *Emitter) exportAlias(s *Symbol) {
	v := e.valueOf(s, 0)
	if v.Plus == nil || v.Plus.section == nil || v.Minus != nil || v.Modifier != NoModifier ||
		uint64(v.Plus.offset+v.Number) > v.Plus.section.piece.Size() {
		Fail(s.at, "other files can see %s only if it names a place in this file", s.name)
	}
	e.SymbolID(s)
	e.SymbolID(v.Plus)
}

func (e *Emitter) define(s *Symbol, piece obj.PieceID, offset int64) {
	o := e.syms.Object
	var size int64
	if s.size != nil {
		size = e.NumberIn(s.size, 0, int64(o.Pieces[piece].Size())-offset)
	}
	sym := &o.Syms[s.id]
	sym.Binding, sym.Piece, sym.Offset, sym.Size = s.binding, piece, uint64(offset), uint64(size)
}

// list emits the file once more, now that it is known which labels are symbols.
func (e *Emitter) list(listing *mc.Listing) {
	e.out.Listing = listing
	e.emitAll()
	for _, s := range e.symbols {
		if !s.inObject {
			continue
		}
		sym := &e.syms.Object.Syms[s.id]
		if s.equals != nil {
			listing.Alias(s.id, s.binding, s.value.Plus.id, s.value.Number)
		}
		if sym.Binding == obj.Optional {
			listing.Declare(s.id, sym.Binding)
		} else if s.defined() && s.size != nil {
			listing.Size(s.id, sym.Size)
		}
	}
}
