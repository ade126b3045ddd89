// Package link joins objects into a position-independent executable, which is
// static unless there are C libraries (see libraries.go and dynamic.go), or into
// a library for C programs. All that it knows of the processor is in an Arch.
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

// cEntry takes the place of Entry in a program that has C libraries.
const cEntry = "__ww_c_start"

// libraryEntry is the one constructor of a library for C, and runs the init array.
const libraryEntry = "__ww_join_c"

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
	// Libraries define what the objects do not; the first to have a name provides it.
	Libraries []*obj.Library
	Loading
}

// Loading is what a program with C libraries asks of the system that loads it.
type Loading struct {
	// RunPath is the directories in which it looks for shared libraries. An
	// inherited one serves for their dependencies too, and comes before LD_LIBRARY_PATH.
	RunPath            []string
	IsRunPathInherited bool
	// ExportsAll offers the definitions of C objects to libraries that are opened later, as WW's always are.
	ExportsAll bool
	// AllowsUndefined lets a shared library use symbols that nothing defines.
	AllowsUndefined bool
	Stack           Stack
	// SOName is what programs will ask for, to get a shared library. The default is the name that they were linked with.
	SOName string
}

// Stack says whether code on the stack can run.
type Stack uint8

const (
	StackAsObjectsAsk Stack = iota
	ExecutableStack
	PlainStack
)

// Link returns the executable made of the objects, or the reasons why there is
// none. Init and fini arrays keep the order of the objects. A symbol may be
// undefined if only unreachable pieces refer to it.
//
// Unless an object does, the linker defines __ehdr_start, the address of the ELF
// header; __ww_lines (see lines.go); __ww_backtrace (see backtrace.go); and
// __init_array_start, __init_array_end and their fini counterparts; and __dso_handle.
// For a program with C libraries it defines more: see bounds.go.
func Link(arch *Arch, objects []*obj.Object, opts Options) ([]byte, diag.List) {
	l := newLinker(arch, opts, Entry)
	if len(opts.Libraries) > 0 {
		l.entryName, objects = cEntry, l.search(objects)
	}
	return l.link(objects)
}

// SharedLibrary returns one that exports the @symbol definitions of the objects,
// whose code must have been compiled for that.
func SharedLibrary(arch *Arch, objects []*obj.Object, opts Options) ([]byte, diag.List) {
	l := newLinker(arch, opts, libraryEntry)
	l.isSharedLibrary = true
	return l.link(l.search(objects))
}

func (l *linker) link(objects []*obj.Object) ([]byte, diag.List) {
	l.number(objects)
	return l.run(
		l.resolve, l.rankBounds, l.findExports, l.mark, l.checkShared, l.choosePlacement,
		l.markDebug, l.collectLines, l.collectBacktrace,
		l.makeTables, l.layOut, l.makeTables, l.write, l.writeBuildID,
	)
}

// makeTables runs twice: before the layout for their sizes, and after it for their addresses.
func (l *linker) makeTables() {
	l.makeBuildID()
	l.makeUnwind()
	l.makeDynamic()
	l.makeAddressIndex()
}

func newLinker(arch *Arch, opts Options, entryName string) *linker {
	return &linker{
		arch: arch, opts: opts, entryName: entryName,
		own: &input{Object: ownObject()}, files: map[sourceKey]*source.File{},
	}
}

// run takes the steps until one fails.
func (l *linker) run(steps ...func()) ([]byte, diag.List) {
	for _, step := range steps {
		if len(l.diags) == 0 {
			step()
		}
	}
	if len(l.diags) > 0 {
		return nil, l.diags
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
	// isShared says that the object only stands in for a shared library.
	isShared bool
	// isAbsent says that the library is imaginary: see standInForAbsent.
	isAbsent bool
}

type piece struct {
	*obj.Piece
	in *input
	// Kind is the piece's own, unless the linker has moved it to another section.
	Kind obj.Kind
	live bool
	// rank orders the pieces of a section, least first.
	rank int32
	// align is the piece's own alignment, or the strictest that a common symbol asks for.
	align uint32
	addr  uint64
}

type symbol struct {
	*obj.Symbol
	in *input
	// def is the symbol that stands for all with this name: the definition that
	// won, or else the first mention.
	def symID
	// slot is one more than the symbol's index in the global offset table, or 0.
	slot uint32
	// use is how the program refers to a shared library's symbol.
	use sharedUse
	// dynamicIndex is the symbol's place in the loader's table.
	dynamicIndex uint32
	// isExported says that it is among linker.exports.
	isExported bool
}

type linker struct {
	arch  *Arch
	opts  Options
	diags diag.List
	files map[sourceKey]*source.File

	pieces []piece
	syms   []symbol
	// own holds what the linker itself defines. It is the last input.
	own       *input
	entryName string
	entry     symID
	// isArchive leaves undefined symbols, and the global offset table, to a later link.
	isArchive       bool
	isSharedLibrary bool
	placement
	// exports are the definitions that shared libraries, or the users of an archive, may refer to.
	exports []symID
	shared  []*sharedLibrary
	// versionNeeds counts the libraries that must have certain versions.
	versionNeeds int
	got          []symID
	fixups       []fixup
	bounds       []bound
	sets         map[string]*set
	lines        []tracedLine
	backtraced   []*symbol

	layout
	veneering
	out []byte
}

// number lists the pieces and symbols of the objects, the shared libraries and the linker itself.
func (l *linker) number(objects []*obj.Object) {
	var inputs []*input
	for _, o := range objects {
		inputs = append(inputs, &input{Object: o})
	}
	for _, library := range l.shared {
		inputs = append(inputs, &library.input)
	}
	inputs = append(inputs, l.own)

	var pieces, syms int
	for _, in := range inputs {
		pieces, syms = pieces+len(in.Pieces), syms+len(in.Syms)
	}
	l.pieces, l.syms = make([]piece, 0, pieces), make([]symbol, 0, syms)
	for _, in := range inputs {
		l.add(in)
	}
	for _, shared := range l.shared {
		for _, im := range shared.imports {
			l.syms[shared.firstSym+symID(im.sym)].use.isProtected = im.IsProtected
		}
	}
}

func (l *linker) add(in *input) {
	in.firstPiece, in.firstSym = pieceID(len(l.pieces)), symID(len(l.syms))
	for i := range in.Pieces {
		p := &in.Pieces[i]
		l.pieces = append(l.pieces, piece{Piece: p, in: in, Kind: p.Kind, rank: -int32(p.Priority), align: uint32(p.Alignment())})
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
	handlePiece
	addressIndexPiece
	// firstTable starts a run with one piece of each kind from obj.Unwind on.
	firstTable
)

func ownObject() *obj.Object {
	o := &obj.Object{Name: "the linker"}
	define := func(name string, p obj.Piece) { o.Define(o.AddSym(obj.Symbol{Name: name, Hidden: true}), obj.Weak, p) }
	define("_GLOBAL_OFFSET_TABLE_", obj.Piece{Kind: obj.Relocated, Align: slotSize})
	define("__ww_lines", obj.Piece{Kind: obj.ReadOnly, Align: lineFieldSize})
	define("__ww_backtrace", obj.Piece{Kind: obj.ReadOnly, Align: lineFieldSize})
	define("__ehdr_start", obj.Piece{Kind: obj.ReadOnly})
	define("__init_array_start", obj.Piece{Kind: obj.InitArray})
	define("__init_array_end", obj.Piece{Kind: obj.InitArray})
	define("__fini_array_start", obj.Piece{Kind: obj.FiniArray})
	define("__fini_array_end", obj.Piece{Kind: obj.FiniArray})
	define("__dso_handle", obj.Piece{Kind: obj.ReadOnly, Align: slotSize, Zeros: slotSize})
	o.AddPiece(obj.Piece{Kind: obj.DebugAddresses})
	o.AddPiece(obj.Piece{Kind: obj.Unwind})
	for k := obj.UnwindIndex; k < obj.NumLinkedKinds; k++ {
		o.AddPiece(obj.Piece{Kind: k, Align: slotSize})
	}
	o.Pieces[tablePiece(obj.BuildID)].Align = noteAlign
	return o
}

func tablePiece(k obj.Kind) obj.PieceID { return firstTable + obj.PieceID(k-obj.Unwind) }

// table returns the linker's own piece of a kind from obj.Unwind on.
func (l *linker) table(k obj.Kind) *piece { return l.ownPiece(tablePiece(k)) }

// setTable gives such a piece its contents, and keeps it if there are any.
func (l *linker) setTable(k obj.Kind, contents []byte) {
	l.table(k).Bytes, l.table(k).live = contents, len(contents) > 0
}

func (l *linker) ownPiece(id obj.PieceID) *piece { return &l.pieces[l.own.firstPiece+pieceID(id)] }

// home returns the number of the piece that a defined symbol lies in.
func (s *symbol) home() pieceID { return s.in.firstPiece + pieceID(s.Piece) }

// mention returns the symbol that a relocation of p names, before resolution.
func (l *linker) mention(p *piece, r *obj.Reloc) *symbol { return &l.syms[p.in.firstSym+symID(r.Sym)] }

// target returns the symbol that a relocation of p resolves to.
func (l *linker) target(p *piece, r *obj.Reloc) *symbol { return &l.syms[l.mention(p, r).def] }
