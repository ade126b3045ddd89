// Package amd64 is the part that x86-64 plays in the back end and the linker.
//
//	abi       the calling convention
//	asm       the instructions: one table drives encoding, printing and matching
//	att       their syntax in assembly files
//	baseline  the code generator of -O0
//	isel      the optimising code generator
//	reloc     the relocations
package amd64

import (
	"ww/internal/arch/amd64/att"
	"ww/internal/arch/amd64/baseline"
	"ww/internal/arch/amd64/isel"
	"ww/internal/arch/amd64/reloc"
	"ww/internal/backend"
	"ww/internal/backend/gas"
	"ww/internal/backend/mc"
	"ww/internal/obj"
)

// Backend implements backend.Arch.
type Backend struct{}

func (Backend) Machine() *obj.Machine                 { return reloc.Machine() }
func (Backend) NewInstructionSet() gas.InstructionSet { return att.New() }

func (Backend) NewBaseline(syms *mc.Symbols, listing *mc.Listing) backend.Generator {
	return baseline.New(syms, listing)
}

func (Backend) NewOptimizing(syms *mc.Symbols, listing *mc.Listing, verify bool) backend.Generator {
	return isel.New(syms, listing, verify)
}
