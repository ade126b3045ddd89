// Package mc collects machine code and data into the pieces of an object, and
// lists them as GNU assembly. It knows labels, alignment, relocations and lines;
// a processor's own package encodes the instructions.
package mc

import (
	"encoding/binary"

	"ww/internal/ir"
	"ww/internal/obj"
)

// A Label names a place in a Buffer. Labels that are made one after another have
// consecutive numbers.
type Label uint32

// A Buffer collects the code of one piece. Its zero value is ready to use, and
// it keeps its storage from one piece to the next.
//
// Jumps to labels and alignments are gaps, whose sizes are not known until
// Finish. Everything else is encoded once, into Code, as it comes.
type Buffer struct {
	// Listing, unless it is nil, is told of everything that is appended.
	Listing *Listing

	// Code is what has been appended, without the gaps. An encoder appends to it.
	Code []byte

	gaps   []gap
	labels []Place
	fixups []fixup
	relocs []obj.Reloc // with offsets into code
	lines  []line
	frames []frameChange
	pos    ir.Pos
	align  uint32

	tables       []jumpTable
	tableTargets []Label
	literals     []literal
	literalIndex map[[2]uint64]Label
}

// A Place is a point in the piece, told by what comes before it.
type Place struct{ code, gaps uint32 }

var unbound = Place{gaps: ^uint32(0)}

// A fixup is four bytes that will hold the distance to a label, plus an addend.
type fixup struct {
	field, from Place
	to          Label
	addend      int32
	isData      bool
}

type line struct {
	at  Place
	pos ir.Pos
}

type jumpTable struct {
	label      Label
	start, end int // in tableTargets
}

type literal struct {
	label Label
	bits  [2]uint64
}

// Reset empties the buffer for another piece.
func (b *Buffer) Reset() {
	b.Code, b.gaps, b.labels, b.fixups = b.Code[:0], b.gaps[:0], b.labels[:0], b.fixups[:0]
	b.relocs, b.lines, b.pos, b.align = b.relocs[:0], b.lines[:0], ir.NoPos, 0
	b.frames, b.tables, b.tableTargets = b.frames[:0], b.tables[:0], b.tableTargets[:0]
	for _, l := range b.literals {
		delete(b.literalIndex, l.bits)
	}
	b.literals = b.literals[:0]
}

// Here returns the place of what is appended next.
func (b *Buffer) Here() Place { return Place{uint32(len(b.Code)), uint32(len(b.gaps))} }

// NewLabel returns a label to be bound later.
func (b *Buffer) NewLabel() Label { return b.NewLabels(1) }

// NewLabels makes n labels and returns the first.
func (b *Buffer) NewLabels(n int) Label {
	first := Label(len(b.labels))
	for range n {
		b.labels = append(b.labels, unbound)
	}
	return first
}

// Bind makes a label name what is appended next.
func (b *Buffer) Bind(l Label) {
	b.labels[l] = b.Here()
	if b.Listing != nil {
		b.Listing.bind(l)
	}
}

// SetPos gives the position of the code to come. NoPos leaves it as it was.
func (b *Buffer) SetPos(pos ir.Pos) {
	if pos != b.pos && pos != ir.NoPos {
		b.addLine(pos)
	}
}

// SplitLine makes the code to come a line of its own, though its position be the same.
func (b *Buffer) SplitLine() { b.addLine(b.pos) }

func (b *Buffer) addLine(pos ir.Pos) {
	if n := len(b.lines); n > 0 && b.lines[n-1].at == b.Here() {
		b.lines = b.lines[:n-1]
	}
	b.pos, b.lines = pos, append(b.lines, line{b.Here(), pos})
	if b.Listing != nil {
		b.Listing.position(pos)
	}
}

// Align pads with no-operations up to a multiple of n, a power of two, unless
// that would take more than limit bytes.
func (b *Buffer) Align(n, limit uint32) { b.addAlignment(nopPadding, n, limit, 0) }

// AlignWith is like Align, and pads with the given byte.
func (b *Buffer) AlignWith(n, limit uint32, fill byte) { b.addAlignment(bytePadding, n, limit, fill) }

// JumpTable returns the label of a table that Finish puts after the code. Its
// entries are 32 bits each: the signed distance from the table to a target.
func (b *Buffer) JumpTable(targets []Label) Label {
	l, start := b.NewLabel(), len(b.tableTargets)
	b.tableTargets = append(b.tableTargets, targets...)
	b.tables = append(b.tables, jumpTable{l, start, len(b.tableTargets)})
	return l
}

// Literal returns the label of sixteen aligned bytes, which Finish puts after the code.
func (b *Buffer) Literal(low, high uint64) Label {
	bits := [2]uint64{low, high}
	l, ok := b.literalIndex[bits]
	if !ok {
		if b.literalIndex == nil {
			b.literalIndex = map[[2]uint64]Label{}
		}
		l = b.NewLabel()
		b.literalIndex[bits], b.literals = l, append(b.literals, literal{l, bits})
	}
	return l
}

// Bytes appends data.
func (b *Buffer) Bytes(data []byte) {
	b.Code = append(b.Code, data...)
	if b.Listing != nil {
		b.Listing.bytes(data)
	}
}

// Zeros appends n zero bytes.
func (b *Buffer) Zeros(n int) {
	b.Code = append(b.Code, make([]byte, n)...)
	if b.Listing != nil {
		b.Listing.Zeros(uint64(n))
	}
}

// Int appends the low bytes of n as data.
func (b *Buffer) Int(size int, n uint64) {
	b.AppendInt(n, size)
	if b.Listing != nil {
		b.Listing.integer(size, n)
	}
}

// Address appends data that the linker fills in. The kind is Abs32, Abs64, PC32 or PC64.
func (b *Buffer) Address(kind obj.RelocKind, sym obj.SymID, addend int64) {
	b.AppendInt(0, int(kind.DataSize()))
	b.Relocate(kind, sym, addend)
	if b.Listing != nil {
		b.Listing.address(kind, sym, addend)
	}
}

// AppendInt appends the low bytes of n, and lists nothing.
func (b *Buffer) AppendInt(n uint64, size int) {
	b.Code = binary.LittleEndian.AppendUint64(b.Code, n)[:len(b.Code)+size]
}

// Relocate makes a relocation of the field that was just appended. The kinds
// that are a machine's own have four bytes.
func (b *Buffer) Relocate(kind obj.RelocKind, sym obj.SymID, addend int64) {
	size := uint32(4)
	if kind < obj.FirstMachineReloc {
		size = kind.DataSize()
	}
	b.relocs = append(b.relocs, obj.Reloc{Offset: uint32(len(b.Code)) - size, Kind: kind, Sym: sym, Addend: addend})
}

// ReferToLabel makes the four bytes of an instruction that were just appended hold their distance to a label.
func (b *Buffer) ReferToLabel(l Label, addend int64) {
	field := b.Here()
	field.code -= 4
	b.fixups = append(b.fixups, fixup{field: field, from: field, to: l, addend: int32(addend)})
}

// appendTables appends the jump tables and literals. The padding before them traps.
func (b *Buffer) appendTables(trap byte) {
	if len(b.literals) > 0 {
		b.AlignWith(16, 15, trap)
	} else if len(b.tables) > 0 {
		b.AlignWith(4, 3, trap)
	}
	for _, l := range b.literals {
		b.Bind(l.label)
		b.Int(8, l.bits[0])
		b.Int(8, l.bits[1])
	}
	for _, t := range b.tables {
		b.Bind(t.label)
		for _, to := range b.tableTargets[t.start:t.end] {
			b.fixups = append(b.fixups, fixup{field: b.Here(), from: b.labels[t.label], to: to, isData: true})
			b.AppendInt(0, 4)
			if b.Listing != nil {
				b.Listing.distance(to, t.label)
			}
		}
	}
}
