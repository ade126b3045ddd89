package arm64

// This file is what the linker must know of AArch64, from Arm's System V ABI.

import (
	"debug/elf"
	"encoding/binary"

	"ww/internal/arch/arm64/asm"
	"ww/internal/arch/arm64/reloc"
	"ww/internal/link"
	"ww/internal/obj"
	"ww/internal/obj/elf64"
)

// Link returns how programs for Linux on AArch64 are linked.
func Link() *link.Arch {
	return &link.Arch{
		Machine:     reloc.Machine(),
		ImageBase:   0x400000,
		PageSize:    64 << 10,
		Trap:        asm.Encoder{}.Trap(),
		Interpreter: "/lib/ld-linux-aarch64.so.1",
		Processor:   "aarch64",
		Bind: link.Bindings{
			Function: uint32(elf.R_AARCH64_JUMP_SLOT),
			Slot:     uint32(elf.R_AARCH64_GLOB_DAT),
			Word:     uint32(elf.R_AARCH64_ABS64),
			Copy:     uint32(elf.R_AARCH64_COPY),
			Thread:   uint32(elf.R_AARCH64_TLS_TPREL64),
			Relative: uint32(elf.R_AARCH64_RELATIVE),
		},
		UnwindUnits:  asm.Unwinding().Units(),
		EntryUnwind:  asm.Unwinding().Entry(),
		Stub:         stub,
		ThreadOffset: threadOffset,
		NeedsSlot:    needsSlot,
		Relocate:     relocate,
		Veneers:      link.Veneers{Reach: 128 << 20, Size: 3 * asm.InstSize, Write: writeVeneer},
	}
}

// The instructions of stubs and veneers, which may change x16.
const (
	pageToX16 = 0x90000010 // adrp x16, S
	loadX16   = 0xF9400210 // ldr x16, [x16, :lo12:S]
	addToX16  = 0x91000210 // add x16, x16, :lo12:S
	jumpToX16 = 0xD61F0200 // br x16
)

func stub(slot obj.SymID) obj.Piece {
	return obj.Piece{
		Kind:   obj.Text,
		Align:  asm.InstSize,
		Bytes:  reloc.Code(pageToX16, loadX16, jumpToX16),
		Relocs: []obj.Reloc{{Kind: reloc.Page21, Sym: slot}, {Offset: asm.InstSize, Kind: reloc.Access64, Sym: slot}},
	}
}

func writeVeneer(out []byte, here, to int64) {
	copy(out, reloc.Code(pageToX16, addToX16, jumpToX16))
	reloc.RuleOf(reloc.Page21).Fill(out, to, here, 0)
	reloc.RuleOf(reloc.Low12).Fill(out[asm.InstSize:], to, here, 0)
}

// threadOffset leaves room for the two words at the thread pointer.
func threadOffset(offset, _, align uint64) int64 { return int64(elf64.AlignUp(16, align) + offset) }

// needsSlot is false for the usual pair of instructions, if the symbol's place is known. Its
// load then becomes an addition. The runtime relies on that, until it has relocated the slots.
func needsSlot(_ []byte, r *obj.Reloc, isUnsettled bool) bool {
	return isUnsettled || r.Kind != reloc.SlotPage21 && r.Kind != reloc.SlotLow12
}

func relocate(out, _ []byte, r *obj.Reloc, at link.Addresses) (fits bool) {
	field, value := out[r.Offset:], at.Symbol+r.Addend
	if r.Kind < obj.FirstMachineReloc {
		return link.PutData(field, r.Kind, value, at.Field)
	}
	rule := reloc.RuleOf(r.Kind)
	switch {
	case rule.Access != obj.ByGOT:
	case needsSlot(nil, r, at.IsUnsettled):
		return rule.Fill(field, at.Slot, at.Field, at.Table) && r.Addend == 0
	case r.Kind == reloc.SlotLow12:
		const registers = 1<<10 - 1
		word := binary.LittleEndian.Uint32(field)
		binary.LittleEndian.PutUint32(field, addToX16&^registers|word&registers)
		rule = reloc.RuleOf(reloc.Low12)
	}
	return rule.Fill(field, value, at.Field, at.Table)
}
