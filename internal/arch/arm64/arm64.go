// Package arm64 is the part that AArch64 plays in the back end and the linker.
//
//	abi       the calling convention
//	asm       the instructions: one table drives encoding, printing and matching
//	baseline  the code generator of -O0
//	isel      the optimising code generator
//	reloc     the relocations
//	syntax    instructions in assembly files
package arm64

import (
	"ww/internal/arch/arm64/baseline"
	"ww/internal/arch/arm64/isel"
	"ww/internal/arch/arm64/reloc"
	"ww/internal/arch/arm64/syntax"
	"ww/internal/backend"
	"ww/internal/backend/gas"
	"ww/internal/backend/mc"
	"ww/internal/obj"
)

// Backend implements backend.Arch.
type Backend struct{}

func (Backend) Machine() *obj.Machine                 { return reloc.Machine() }
func (Backend) NewInstructionSet() gas.InstructionSet { return syntax.New() }

func (Backend) NewBaseline(syms *mc.Symbols, listing *mc.Listing) backend.Generator {
	return baseline.New(syms, listing)
}

func (Backend) NewOptimizing(syms *mc.Symbols, listing *mc.Listing, verify bool) backend.Generator {
	return isel.New(syms, listing, verify)
}
