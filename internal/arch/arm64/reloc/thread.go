package reloc

// Code for a shared library finds a thread-local variable through a descriptor:
//
//	adrp  x0, :tlsdesc:S
//	ldr   x1, [x0, :tlsdesc_lo12:S]
//	add   x0, x0, :tlsdesc_lo12:S
//	blr   x1
//
// That leaves in x0 the variable's offset from the thread pointer. In a program the
// offset is fixed, so the first two become a load from a slot, and the others nothing.

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
)

func simplify(code []byte, r elf.Rela64) (simple elf.Rela64, absorbsNext bool, err error) {
	const pageToX0, loadToX0, nop = 0x90000000, 0xF9400000, 0xD503201F
	typ, word, becomes := elf.R_AARCH64(elf.R_TYPE64(r.Info)), uint32(nop), elf.R_AARCH64_NONE
	switch typ {
	case elf.R_AARCH64_TLSDESC_ADR_PAGE21:
		word, becomes = pageToX0, rules[ThreadSlotPage21].Number
	case elf.R_AARCH64_TLSDESC_LD64_LO12_NC:
		word, becomes = loadToX0, rules[ThreadSlotLow12].Number
	case elf.R_AARCH64_TLSDESC_ADD_LO12_NC, elf.R_AARCH64_TLSDESC_CALL:
	default:
		return r, false, nil
	}
	if r.Off > uint64(len(code)) || uint64(len(code))-r.Off < 4 {
		return r, false, fmt.Errorf("relocation %v is in code of an unknown form: compile the object with the default code model", typ)
	}
	binary.LittleEndian.PutUint32(code[r.Off:], word)
	r.Info = elf.R_INFO(elf.R_SYM64(r.Info), uint32(becomes))
	return r, false, nil
}
