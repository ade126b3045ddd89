package amd64

// This file is what the linker must know of x86-64, from the System V ABI.

import (
	"debug/elf"
	"encoding/binary"

	"ww/internal/arch/amd64/asm"
	"ww/internal/arch/amd64/reloc"
	"ww/internal/link"
	"ww/internal/obj"
	"ww/internal/obj/elf64"
)

// Link returns how programs for Linux on x86-64 are linked.
func Link() *link.Arch {
	return &link.Arch{
		Machine:     reloc.Machine(),
		ImageBase:   0x400000,
		PageSize:    4096,
		Trap:        0xcc, // int3
		Interpreter: "/lib64/ld-linux-x86-64.so.2",
		Processor:   "x86_64",
		Bind: link.Bindings{
			Function: uint32(elf.R_X86_64_JMP_SLOT),
			Slot:     uint32(elf.R_X86_64_GLOB_DAT),
			Word:     uint32(elf.R_X86_64_64),
			Copy:     uint32(elf.R_X86_64_COPY),
			Thread:   uint32(elf.R_X86_64_TPOFF64),
			Relative: uint32(elf.R_X86_64_RELATIVE),
		},
		UnwindUnits:  asm.Unwinding().Units(),
		EntryUnwind:  asm.Unwinding().Entry(),
		Stub:         stub,
		ThreadOffset: threadOffset,
		NeedsSlot:    needsSlot,
		Relocate:     relocate,
	}
}

func stub(slot obj.SymID) obj.Piece {
	return obj.Piece{
		Kind:   obj.Text,
		Align:  8,
		Bytes:  []byte{0xff, 0x25, 0, 0, 0, 0}, // jmp *SLOT(%rip)
		Relocs: []obj.Reloc{{Offset: 2, Kind: obj.PC32, Sym: slot, Addend: -4}},
	}
}

// threadOffset is negative, since the thread pointer points just past the thread's block.
func threadOffset(offset, size, align uint64) int64 {
	return int64(offset - elf64.AlignUp(size, align))
}

// A relaxation rewrites an instruction that loads from the global offset table
// into one of the same length that has the value in itself.
type relaxation uint8

const (
	noRelaxation    relaxation = iota
	loadToAddress              // mov S@GOTPCREL(%rip), R becomes lea S(%rip), R
	directCall                 // call *S@GOTPCREL(%rip) becomes addr32 call S
	directJump                 // jmp *S@GOTPCREL(%rip) becomes nop; jmp S
	loadToImmediate            // mov S@GOTTPOFF(%rip), R becomes mov $T, R
)

// relaxationOf returns how the instruction that ends with r's field can do without a slot.
func relaxationOf(code []byte, r *obj.Reloc, isUnsettled bool) relaxation {
	if r.Addend != -4 || r.Offset < 2 || isUnsettled {
		return noRelaxation
	}
	opcode, modRM := code[r.Offset-2], code[r.Offset-1]
	isLoad := opcode == 0x8b && modRM&0xc7 == 0x05
	switch {
	case isLoad && (r.Kind == reloc.GOT32Relax || r.Kind == reloc.GOT32RelaxREX):
		return loadToAddress
	case r.Kind == reloc.GOT32Relax && opcode == 0xff && modRM == 0x15:
		return directCall
	case r.Kind == reloc.GOT32Relax && opcode == 0xff && modRM == 0x25:
		return directJump
	case isLoad && r.Kind == reloc.ThreadGOT32 && r.Offset >= 3 && code[r.Offset-3]&^4 == 0x48:
		return loadToImmediate
	}
	return noRelaxation
}

// rewrite changes the bytes of an instruction that come before its field.
func (x relaxation) rewrite(code []byte, field uint32) {
	switch x {
	case loadToAddress:
		code[field-2] = 0x8d
	case directCall:
		code[field-2], code[field-1] = 0x67, 0xe8
	case directJump:
		code[field-2], code[field-1] = 0x90, 0xe9
	case loadToImmediate:
		// The register moves from ModRM's reg to its r/m, and from REX.R to REX.B.
		code[field-3], code[field-2], code[field-1] = 0x48|code[field-3]>>2&1, 0xc7, 0xc0|code[field-1]>>3&7
	}
}

func needsSlot(code []byte, r *obj.Reloc, isUnsettled bool) bool {
	return relaxationOf(code, r, isUnsettled) == noRelaxation
}

func relocate(out, code []byte, r *obj.Reloc, at link.Addresses) (fits bool) {
	v := at.Symbol + r.Addend
	if r.Kind < obj.FirstMachineReloc {
		return link.PutData(out[r.Offset:], r.Kind, v, at.Field)
	}
	switch r.Kind {
	case reloc.Call32:
		v -= at.Field
	case reloc.GOT32, reloc.GOT32Relax, reloc.GOT32RelaxREX, reloc.ThreadGOT32:
		x := relaxationOf(code, r, at.IsUnsettled)
		x.rewrite(out, r.Offset)
		switch x {
		case noRelaxation:
			v = at.Slot + r.Addend - at.Field
		case loadToImmediate:
			v = at.Symbol
		default:
			v -= at.Field
		}
	}
	binary.LittleEndian.PutUint32(out[r.Offset:], uint32(v))
	return v == int64(int32(v))
}
