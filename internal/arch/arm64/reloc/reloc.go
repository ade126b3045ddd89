// Package reloc is the relocations of AArch64, from Arm's "ELF for the Arm 64-bit Architecture".
package reloc

import (
	"debug/elf"

	"ww/internal/obj"
)

// Each of these fills some bits of one instruction. An address takes two: one for
// its page of 4 KiB, and one for the rest. The kinds for loads and stores come
// in runs, for accesses of 1, 2, 4, 8 and 16 bytes.
const (
	Call26 = obj.FirstMachineReloc + iota
	Jump26
	Branch19
	Branch14
	Literal19
	Address21
	Page21
	Low12
	Access8
	Access16
	Access32
	Access64
	Access128

	// The large code model builds an address from four parts.
	Part0
	Part1
	Part2
	Part3

	// These are about the symbol's slot in the global offset table.
	SlotPage21
	SlotLow12
	SlotInTable15
	SlotLiteral19

	// These are about a symbol's offset from the thread pointer, or a slot that holds it.
	ThreadHigh12
	ThreadLow12
	ThreadOnly12
	ThreadPart0
	ThreadPart1
	ThreadInnerPart1
	ThreadPart2
	ThreadSlotPage21
	ThreadSlotLow12

	numKinds
)

// An Origin is what a value is measured from.
type Origin uint8

const (
	Zero      Origin = iota
	Here             // the instruction
	ThisPage         // its page, to the page of the value
	TablePage        // the page on which the global offset table starts
)

// A Rule says how to fill a field: with the value's bits from Shift on.
type Rule struct {
	Number elf.R_AARCH64
	Origin Origin
	Field  Field
	Shift  uint8
	// Bits, unless it is zero, keeps only so many low bits of the value. Otherwise all must fit.
	Bits   uint8
	Access obj.Access
	// IsExact says that the bits below Shift must be zeros.
	IsExact, IsThreadLocal bool
}

// RuleOf returns the rule for a kind that is this machine's own.
func RuleOf(kind obj.RelocKind) *Rule { return &rules[kind] }

var rules = [numKinds]Rule{
	Call26:    {Number: elf.R_AARCH64_CALL26, Origin: Here, Field: Words26, Shift: 2, IsExact: true, Access: obj.ByCall},
	Jump26:    {Number: elf.R_AARCH64_JUMP26, Origin: Here, Field: Words26, Shift: 2, IsExact: true, Access: obj.ByCall},
	Branch19:  {Number: elf.R_AARCH64_CONDBR19, Origin: Here, Field: Words19, Shift: 2, IsExact: true},
	Branch14:  {Number: elf.R_AARCH64_TSTBR14, Origin: Here, Field: Words14, Shift: 2, IsExact: true},
	Literal19: {Number: elf.R_AARCH64_LD_PREL_LO19, Origin: Here, Field: Words19, Shift: 2, IsExact: true},
	Address21: {Number: elf.R_AARCH64_ADR_PREL_LO21, Origin: Here, Field: Split21},
	Page21:    {Number: elf.R_AARCH64_ADR_PREL_PG_HI21, Origin: ThisPage, Field: Split21, Shift: 12},
	Low12:     {Number: elf.R_AARCH64_ADD_ABS_LO12_NC, Field: Unsigned12, Bits: 12},
	Access8:   {Number: elf.R_AARCH64_LDST8_ABS_LO12_NC, Field: Unsigned12, Bits: 12},
	Access16:  {Number: elf.R_AARCH64_LDST16_ABS_LO12_NC, Field: Unsigned12, Bits: 12, Shift: 1, IsExact: true},
	Access32:  {Number: elf.R_AARCH64_LDST32_ABS_LO12_NC, Field: Unsigned12, Bits: 12, Shift: 2, IsExact: true},
	Access64:  {Number: elf.R_AARCH64_LDST64_ABS_LO12_NC, Field: Unsigned12, Bits: 12, Shift: 3, IsExact: true},
	Access128: {Number: elf.R_AARCH64_LDST128_ABS_LO12_NC, Field: Unsigned12, Bits: 12, Shift: 4, IsExact: true},

	Part0: {Number: elf.R_AARCH64_MOVW_UABS_G0_NC, Field: Unsigned16, Bits: 16},
	Part1: {Number: elf.R_AARCH64_MOVW_UABS_G1_NC, Field: Unsigned16, Bits: 32, Shift: 16},
	Part2: {Number: elf.R_AARCH64_MOVW_UABS_G2_NC, Field: Unsigned16, Bits: 48, Shift: 32},
	Part3: {Number: elf.R_AARCH64_MOVW_UABS_G3, Field: Unsigned16, Shift: 48},

	SlotPage21:    {Number: elf.R_AARCH64_ADR_GOT_PAGE, Origin: ThisPage, Field: Split21, Shift: 12, Access: obj.ByGOT},
	SlotLow12:     {Number: elf.R_AARCH64_LD64_GOT_LO12_NC, Field: Unsigned12, Bits: 12, Shift: 3, Access: obj.ByGOT},
	SlotInTable15: {Number: elf.R_AARCH64_LD64_GOTPAGE_LO15, Origin: TablePage, Field: Unsigned12, Shift: 3, Access: obj.ByGOT},
	SlotLiteral19: {Number: elf.R_AARCH64_GOT_LD_PREL19, Origin: Here, Field: Words19, Shift: 2, Access: obj.ByGOT},

	ThreadHigh12:     {Number: elf.R_AARCH64_TLSLE_ADD_TPREL_HI12, Field: Unsigned12, Shift: 12, IsThreadLocal: true},
	ThreadLow12:      {Number: elf.R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, Field: Unsigned12, Bits: 12, IsThreadLocal: true},
	ThreadOnly12:     {Number: elf.R_AARCH64_TLSLE_ADD_TPREL_LO12, Field: Unsigned12, IsThreadLocal: true},
	ThreadPart0:      {Number: elf.R_AARCH64_TLSLE_MOVW_TPREL_G0_NC, Field: Unsigned16, Bits: 16, IsThreadLocal: true},
	ThreadPart1:      {Number: elf.R_AARCH64_TLSLE_MOVW_TPREL_G1, Field: Unsigned16, Shift: 16, IsThreadLocal: true},
	ThreadInnerPart1: {Number: elf.R_AARCH64_TLSLE_MOVW_TPREL_G1_NC, Field: Unsigned16, Bits: 32, Shift: 16, IsThreadLocal: true},
	ThreadPart2:      {Number: elf.R_AARCH64_TLSLE_MOVW_TPREL_G2, Field: Unsigned16, Shift: 32, IsThreadLocal: true},
	ThreadSlotPage21: {
		Number: elf.R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, Origin: ThisPage, Field: Split21, Shift: 12,
		Access: obj.ByGOT, IsThreadLocal: true,
	},
	ThreadSlotLow12: {
		Number: elf.R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, Field: Unsigned12, Bits: 12, Shift: 3,
		Access: obj.ByGOT, IsThreadLocal: true,
	},
}

// Machine returns how objects for AArch64 are read and written.
func Machine() *obj.Machine { return &machine }

var machine = obj.Machine{
	Name:             "AArch64",
	ELF:              elf.EM_AARCH64,
	Relocs:           relocTypes(),
	RelocName:        func(number uint32) string { return elf.R_AARCH64(number).String() },
	Markers:          []string{"$x", "$d"},
	AvoidsThread64:   true,
	Simplify:         simplify,
	FragmentPrologue: fragmentPrologue,
	FragmentEpilogue: string(Code(0xA8C17BFD, 0xD65F03C0)), // ldp x29, x30, [sp], #16; ret
}

func relocTypes() []obj.RelocType {
	types := []obj.RelocType{
		obj.Abs64:    {Number: uint32(elf.R_AARCH64_ABS64), Size: 8, IsAbsolute: true},
		obj.Abs32:    {Number: uint32(elf.R_AARCH64_ABS32), Size: 4, IsAbsolute: true},
		obj.PC32:     {Number: uint32(elf.R_AARCH64_PREL32), Size: 4},
		obj.PC64:     {Number: uint32(elf.R_AARCH64_PREL64), Size: 8},
		obj.Thread64: {Number: uint32(elf.R_AARCH64_TLS_DTPREL64), Size: 8, IsThreadLocal: true},
	}
	for _, r := range rules[obj.FirstMachineReloc:] {
		// A program moves by whole pages, which leaves the low bits of its addresses as they are.
		isAbsolute := r.Field == Unsigned16 && !r.IsThreadLocal
		types = append(types, obj.RelocType{
			Number: uint32(r.Number), Size: 4, Access: r.Access, IsThreadLocal: r.IsThreadLocal, IsAbsolute: isAbsolute,
		})
	}
	return types
}

func fragmentPrologue(fragment obj.SymID) obj.Piece {
	return obj.Piece{
		Kind:   obj.Text,
		Align:  4,
		Bytes:  Code(0xA9BF7BFD, 0x910003FD, 0x14000000), // stp x29, x30, [sp, #-16]!; mov x29, sp; b FRAGMENT
		Relocs: []obj.Reloc{{Offset: 8, Kind: Jump26, Sym: fragment}},
	}
}
