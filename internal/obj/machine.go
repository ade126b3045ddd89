package obj

import "debug/elf"

// RelocKind is how a relocation computes its field. The first few mean the same
// on every machine; below, S is the symbol's address, A the addend and P the
// field's own address. Each machine numbers the rest for itself.
type RelocKind uint16

const (
	NoReloc RelocKind = iota
	Abs64             // S + A
	Abs32             // S + A, zero-extended
	PC32              // S + A - P
	PC64              // S + A - P
	// Thread64, in debug information, is A plus the offset of S among its file's thread-local variables.
	Thread64
	FirstMachineReloc
)

// DataSize returns the bytes in the field of a kind that every machine has.
func (k RelocKind) DataSize() uint32 {
	return [...]uint32{Abs64: 8, Abs32: 4, PC32: 4, PC64: 8, Thread64: 8}[k]
}

// Access is how a relocation's code or datum gets at its symbol.
type Access uint8

const (
	// Direct access holds the address itself, or the offset from the thread pointer.
	Direct Access = iota
	// ByCall is a call or a jump, for which a stub will do.
	ByCall
	// ByGOT reads the symbol's slot in the global offset table.
	ByGOT
)

// A RelocType is what is true of one kind of relocation.
type RelocType struct {
	// Number is the kind's in ELF files.
	Number uint32
	// Size is the bytes in the field.
	Size   uint32
	Access Access
	// IsThreadLocal says that the symbol must be.
	IsThreadLocal bool
	// IsAbsolute says that the field depends on where the program is loaded.
	IsAbsolute bool
}

// A Machine is what reading and writing objects must know of a processor. It is never changed.
type Machine struct {
	// Name is what messages call it.
	Name string
	ELF  elf.Machine
	// Relocs is by RelocKind.
	Relocs []RelocType
	// RelocName returns what the ABI calls the relocation with a number.
	RelocName func(number uint32) string
	// Markers are the names of local symbols that only tell code from data.
	Markers []string
	// AvoidsThread64 says that GNU ld refuses an object with that kind, so none is made.
	AvoidsThread64 bool

	// Simplify is given each relocation of a C object that is not among Relocs.
	// It may rewrite the code, and return one that is, or one with the number 0.
	// If absorbsNext is set, the relocation that follows is to be dropped.
	Simplify func(code []byte, r elf.Rela64) (simple elf.Rela64, absorbsNext bool, err error)
	// FragmentPrologue returns code that starts a function and jumps to a
	// fragment, such as an .init section. FragmentEpilogue ends that function.
	FragmentPrologue func(fragment SymID) Piece
	FragmentEpilogue string
}

// KindOf returns the kind with an ELF number, or NoReloc.
func (m *Machine) KindOf(number uint32) RelocKind {
	for kind := range m.Relocs {
		if m.Relocs[kind].Number == number {
			return RelocKind(kind)
		}
	}
	return NoReloc
}
