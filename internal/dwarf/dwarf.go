// Package dwarf describes one package's object to debuggers, in DWARF 4.
//
// It claims to be C, whose expressions every debugger can evaluate. What C
// lacks is told with DWARF's own means, so that no script need be loaded: a
// slice is an array whose place and length are found at run time, and a tagged
// union is a struct with variants. lldb knows neither, so such a type has a second,
// plain description: see twoViews.
package dwarf

import (
	"strings"

	"ww/internal/debuginfo"
	"ww/internal/obj"
	"ww/internal/reuse"
	"ww/internal/source"
	"ww/internal/srcpos"
)

const (
	version     = 4
	addressSize = 8
	languageC99 = 0x0c
)

// The operations of location expressions.
const (
	opAddress       = 0x03
	opDeref         = 0x06
	opConstant8     = 0x0e
	opPlusConstant  = 0x23
	opFrameRelative = 0x91
	opObjectAddress = 0x97
	opThreadAddress = 0x9b
	opCallFrame     = 0x9c
)

// A Unit collects the description of an object as that is made.
type Unit struct {
	pkg    debuginfo.Package
	files  *[]string
	object *obj.Object

	entries, abbrevs, lines, ranges, locations section
	sections                                   []*section // those of them that the unit has
	typeTable
	scopeTables
	inlineTables
	cursors map[*source.File]*sourceFile
	// prologues are the functions whose first line is all prologue.
	prologues     []obj.SymID
	importedLines []obj.LineField
}

type sourceFile struct {
	source.Cursor
	number uint64
}

// NewUnit starts to describe an object. Its list of files may grow meanwhile.
func NewUnit(pkg debuginfo.Package, files *[]string, o *obj.Object) *Unit {
	u := &Unit{
		pkg: pkg, files: files, object: o, typeTable: newTypeTable(),
		cursors: map[*source.File]*sourceFile{},
	}
	u.sections = []*section{&u.entries, &u.abbrevs, &u.lines, &u.ranges}
	if pkg.IsOptimized {
		u.sections = append(u.sections, &u.locations)
	}
	for i, s := range u.sections {
		s.Kind = obj.DebugInfo + obj.Kind(i)
		s.sym = o.AddSym(obj.Symbol{Name: ".L" + strings.TrimPrefix(s.Kind.Section().Name, ".")})
	}
	u.writeAbbreviations()

	e := &u.entries
	e.open()
	e.u16(version)
	e.offset(&u.abbrevs, 0)
	e.u8(addressSize, byte(compileUnit))
	e.text("ww")
	e.u8(languageC99)
	e.text(pkg.Path)
	e.offset(&u.lines, 0)
	e.u64(0)
	// Finish puts the unit's ranges last, and corrects this.
	e.offset(&u.ranges, 0)
	return u
}

func (u *Unit) makeRoom() {
	for _, s := range u.sections {
		s.Bytes, s.Relocs = reuse.Roomy(s.Bytes), reuse.Roomy(s.Relocs)
	}
	u.refs = reuse.Roomy(u.refs)
}

// Function describes one that has just been compiled.
func (u *Unit) Function(fn debuginfo.Function, code debuginfo.Code) {
	u.makeRoom()
	e := &u.entries
	u.prologues = append(u.prologues, code.Sym)
	result := fn.Type.Elem
	if result.Size() == 0 {
		e.u8(byte(procedure))
		u.declaration(fn.Decl)
	} else {
		e.u8(byte(function))
		u.declaration(fn.Decl)
		u.typeRef(result, asValue)
	}
	u.extent(code)
	u.scopes(fn.Scopes, code)
	e.u8(0)
}

// extent writes where a function's code and its frame are.
func (u *Unit) extent(code debuginfo.Code) {
	u.entries.address(code.Sym, 0)
	u.entries.u32(uint32(code.Piece.Size()))
	u.entries.u8(1, opCallFrame)
}

// Global describes a variable of the package.
func (u *Unit) Global(v debuginfo.Decl, sym obj.SymID, isThreadLocal bool) {
	u.entries.u8(byte(global))
	u.declaration(v)
	u.typeRef(v.Type, asValue)
	switch {
	case !isThreadLocal:
		u.entries.symbolLocation(sym)
	case u.object.Machine.AvoidsThread64:
		u.entries.u8(0) // an empty expression
	default:
		u.entries.threadLocation(sym)
	}
}

func (s *section) symbolLocation(sym obj.SymID) {
	s.u8(1+addressSize, opAddress)
	s.address(sym, 0)
}

// threadLocation leaves it to the debugger to find the thread's block. An expression
// on the thread pointer would need no libc, but gdb 13 has no number for that register.
func (s *section) threadLocation(sym obj.SymID) {
	s.u8(2+addressSize, opConstant8)
	s.Relocs = append(s.Relocs, obj.Reloc{Offset: uint32(len(s.Bytes)), Kind: obj.Thread64, Sym: sym})
	s.u64(0)
	s.u8(opThreadAddress)
}

// declaration writes a name, a file and a line.
func (u *Unit) declaration(d debuginfo.Decl) {
	f := u.cursors[d.File]
	if f == nil {
		f = &sourceFile{Cursor: d.File.Cursor()}
		for i, name := range *u.files {
			if name == d.File.Name {
				f.number = uint64(i + 1)
			}
		}
		u.cursors[d.File] = f
	}
	u.entries.text(d.Name)
	u.entries.uleb(f.number)
	u.line(srcpos.FileID(f.number-1), uint32(f.Line(d.At)), d.IsImported)
}

// Finish adds the description to the object, which is otherwise complete. A file
// whose name starts with a key of moduleDirs is in that directory.
func (u *Unit) Finish(moduleDirs map[string]string) {
	u.writeOrigins()
	u.writeTypes()
	u.entries.u8(0)
	u.entries.close(0)
	u.entries.Relocs[2].Addend = int64(len(u.ranges.Bytes))
	code := codeWithLines(u.object)
	u.lines.lineProgram(u.object, code, u.prologues, moduleDirs)
	for _, id := range code {
		sym := &u.object.Syms[id]
		u.ranges.address(id, -int64(sym.Offset))
		u.ranges.address(id, int64(u.object.Pieces[sym.Piece].Size())-int64(sym.Offset))
	}
	u.ranges.endList()
	for _, s := range u.sections {
		u.object.Define(s.sym, obj.Local, s.Piece)
	}
}
