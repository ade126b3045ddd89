package link

import (
	"encoding/binary"

	"ww/internal/obj"
)

// These hold for every architecture.
const (
	// addressLimit keeps every address within reach of a signed 32-bit field.
	addressLimit = 1<<31 - 1
	slotSize     = 8
)

// An Arch is what the linker must know of a processor and its system.
type Arch struct {
	*obj.Machine
	// ImageBase is the address of the first byte of a program that cannot move.
	ImageBase uint64
	// PageSize is the largest that the system may use, and at least obj.MaxAlign.
	PageSize uint64
	// Trap fills the gaps between functions.
	Trap byte
	// Interpreter is the program that loads shared libraries.
	Interpreter string
	// Processor is the first word of a GNU triple, which names the directories of libraries.
	Processor string
	Bind      Bindings
	// UnwindUnits are those of code and of the stack, and the return address's column, as a CIE
	// has them. EntryUnwind is the call frame instructions that hold where a function starts.
	UnwindUnits, EntryUnwind []byte

	// Stub returns a function that jumps to the address in a slot, which its first relocation names.
	Stub func(slot obj.SymID) obj.Piece
	// ThreadOffset returns how far from the thread pointer a variable is, given
	// its offset in the template, and the template's size and alignment.
	ThreadOffset func(offset, size, align uint64) int64
	// NeedsSlot reports whether code with a relocation that is obj.ByGOT must stay so.
	NeedsSlot func(code []byte, r *obj.Reloc, isUnsettled bool) bool
	// Relocate fills a field in out, which is a copy of code, and reports whether the value fits.
	Relocate func(out, code []byte, r *obj.Reloc, at Addresses) (fits bool)
	Veneers  Veneers
}

// Bindings are the ELF numbers of what the loader is asked to do.
type Bindings struct {
	// These put an address in a stub's slot, a slot of the global offset table, and a word of data.
	Function, Slot, Word uint32
	// Copy copies a variable, and Thread puts a thread-local's offset in a slot.
	Copy, Thread uint32
	// Relative puts in a word an address in the file itself.
	Relative uint32
}

// Addresses are what a relocation's value is made from.
type Addresses struct {
	// Symbol is, for a thread-local one, its offset from the thread pointer.
	Symbol int64
	Field  int64
	// Slot is the symbol's in the global offset table, if it has one, and Table is where that starts.
	Slot, Table int64
	// IsUnsettled says that code must get the symbol from its slot: see isUnsettled.
	IsUnsettled bool
}

// typeOf returns what is true of a relocation's kind.
func (l *linker) typeOf(r *obj.Reloc) *obj.RelocType { return &l.arch.Relocs[r.Kind] }

// value returns a symbol's address, or for a thread-local one its offset from the thread pointer.
func (l *linker) value(s *symbol) int64 {
	if l.isThreadLocal(s) {
		return l.arch.ThreadOffset(l.address(s)-l.tls.Vaddr, l.tls.Memsz, l.tls.Align)
	}
	return int64(l.address(s))
}

// relocate fills r's field in out, the copy of p, and reports whether the value fits.
func (l *linker) relocate(out []byte, p *piece, r *obj.Reloc) bool {
	s := l.target(p, r)
	at := Addresses{Symbol: l.value(s), Field: int64(p.addr) + int64(r.Offset), IsUnsettled: l.isUnsettled(s)}
	if s.slot != 0 {
		at.Slot, at.Table = int64(l.slotAddress(s)), int64(l.ownPiece(gotPiece).addr)
	}
	if s.isAbsent() && l.typeOf(r).Access != obj.ByCall {
		at.Symbol = 0
	}
	if l.veneers != nil {
		at.Symbol = l.throughVeneer(p, r, at.Symbol)
	}
	return l.arch.Relocate(out, p.Bytes, r, at)
}

// PutData fills a field of a kind that every machine has, given its own address. It reports whether the value fits.
func PutData(field []byte, kind obj.RelocKind, value, here int64) (fits bool) {
	if kind == obj.PC32 || kind == obj.PC64 {
		value -= here
	}
	if kind.DataSize() == 8 {
		binary.LittleEndian.PutUint64(field, uint64(value))
		return true
	}
	binary.LittleEndian.PutUint32(field, uint32(value))
	if kind == obj.Abs32 {
		return value == int64(uint32(value))
	}
	return value == int64(int32(value))
}
