// Package link joins objects into a static executable at a fixed address.
//
// It resolves names to definitions, marks the pieces that the entry point and
// the init and fini arrays can reach, gives those addresses, and then copies and
// relocates each into one buffer. Every step is linear and visits objects,
// pieces and symbols in the order given, so equal inputs give equal bytes.
//
// The pieces of all objects are numbered in one sequence and the symbols in
// another. Only resolution looks at names; later steps index arrays.
package link

import (
	"ww/internal/diag"
	"ww/internal/obj"
	"ww/internal/source"
)

// Entry is the symbol at which a program starts.
const Entry = "_start"

// Options are the settings of one link.
type Options struct {
	// Source returns the text of one of an object's Files, so that a diagnostic
	// can point into it. Where Source or its result is nil, a note gives the
	// file's name and the line instead.
	Source func(o *obj.Object, file string) *source.File
	// Traced names the source files whose lines are in the table __ww_lines.
	Traced []string
	// Strip leaves out debug information and the symbol table, and empties __ww_backtrace.
	Strip bool
}

// Link returns the executable made of the objects, or the reasons why there is
// none. Init and fini arrays keep the order of the objects. A symbol may be
// undefined if only unreachable pieces refer to it.
//
// Unless an object does, the linker defines __ehdr_start, the address of the ELF
// header; __ww_lines (see lines.go); __ww_backtrace (see backtrace.go); and
// __init_array_start, __init_array_end and their fini counterparts.
func Link(objects []*obj.Object, opts Options) ([]byte, diag.List) {
	l := newLinker(objects, opts)
	for _, step := range [...]func(){l.resolve, l.mark, l.markDebug, l.collectLines, l.collectBacktrace, l.layOut, l.write} {
		if step(); len(l.diags) > 0 {
			return nil, l.diags
		}
	}
	return l.out, nil
}

type (
	pieceID uint32 // an index into linker.pieces
	symID   uint32 // an index into linker.syms
)

// An input is an object and where its numbering starts.
type input struct {
	*obj.Object
	firstPiece pieceID
	firstSym   symID
}

type piece struct {
	*obj.Piece
	in   *input
	live bool
	addr uint64
}

type symbol struct {
	*obj.Symbol
	in *input
	// def is the symbol that stands for all with this name: the definition that
	// won, or else the first mention.
	def symID
	// slot is one more than the symbol's index in the global offset table, or 0.
	slot uint32
}

type linker struct {
	opts  Options
	diags diag.List
	files map[sourceKey]*source.File

	pieces []piece
	syms   []symbol
	// own holds what the linker itself defines. It is the last input.
	own        *input
	entry      symID
	got        []symID
	lines      []tracedLine
	backtraced []*symbol

	layout
	out []byte
}

func newLinker(objects []*obj.Object, opts Options) *linker {
	inputs := make([]input, len(objects)+1)
	for i, o := range objects {
		inputs[i].Object = o
	}
	l := &linker{opts: opts, files: map[sourceKey]*source.File{}, own: &inputs[len(objects)]}
	l.own.Object = ownObject()

	var pieces, syms int
	for _, in := range inputs {
		pieces, syms = pieces+len(in.Pieces), syms+len(in.Syms)
	}
	l.pieces, l.syms = make([]piece, 0, pieces), make([]symbol, 0, syms)
	for i := range inputs {
		l.add(&inputs[i])
	}
	return l
}

func (l *linker) add(in *input) {
	in.firstPiece, in.firstSym = pieceID(len(l.pieces)), symID(len(l.syms))
	for i := range in.Pieces {
		l.pieces = append(l.pieces, piece{Piece: &in.Pieces[i], in: in})
	}
	for i := range in.Syms {
		l.syms = append(l.syms, symbol{Symbol: &in.Syms[i], in: in, def: symID(len(l.syms))})
	}
}

// The pieces of the linker's own object, and their symbols. All but the
// tables are empty markers, which layOut moves to the places they name.
const (
	gotPiece obj.PieceID = iota
	linesPiece
	backtracePiece
	headerMarker
	initStartMarker
	initEndMarker
	finiStartMarker
	finiEndMarker
)

func ownObject() *obj.Object {
	o := &obj.Object{Name: "the linker"}
	define := func(name string, p obj.Piece) { o.Define(o.AddSym(obj.Symbol{Name: name}), obj.Weak, p) }
	define("_GLOBAL_OFFSET_TABLE_", obj.Piece{Kind: obj.ReadOnly, Align: slotSize})
	define("__ww_lines", obj.Piece{Kind: obj.ReadOnly, Align: lineFieldSize})
	define("__ww_backtrace", obj.Piece{Kind: obj.ReadOnly, Align: lineFieldSize})
	define("__ehdr_start", obj.Piece{Kind: obj.ReadOnly})
	define("__init_array_start", obj.Piece{Kind: obj.InitArray})
	define("__init_array_end", obj.Piece{Kind: obj.InitArray})
	define("__fini_array_start", obj.Piece{Kind: obj.FiniArray})
	define("__fini_array_end", obj.Piece{Kind: obj.FiniArray})
	return o
}

func (l *linker) ownPiece(id obj.PieceID) *piece { return &l.pieces[l.own.firstPiece+pieceID(id)] }

// home returns the number of the piece that a defined symbol lies in.
func (s *symbol) home() pieceID { return s.in.firstPiece + pieceID(s.Piece) }

// mention returns the symbol that a relocation of p names, before resolution.
func (l *linker) mention(p *piece, r *obj.Reloc) *symbol { return &l.syms[p.in.firstSym+symID(r.Sym)] }

// target returns the symbol that a relocation of p resolves to.
func (l *linker) target(p *piece, r *obj.Reloc) *symbol { return &l.syms[l.mention(p, r).def] }
