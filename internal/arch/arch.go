// Package arch finds the code for a target's processor. The packages below this
// one are the only ones that know a register, an instruction or a relocation.
package arch

import (
	"ww/internal/arch/amd64"
	amd64abi "ww/internal/arch/amd64/abi"
	"ww/internal/arch/arm64"
	arm64abi "ww/internal/arch/arm64/abi"
	"ww/internal/backend"
	"ww/internal/callconv"
	"ww/internal/link"
	"ww/internal/target"
)

// An Arch is a processor's part in each stage.
type Arch struct {
	Convention callconv.Convention
	Backend    backend.Arch
	Link       *link.Arch
}

// Of returns the code for a target.
func Of(t *target.Target) *Arch {
	switch t.Arch {
	case "amd64":
		return &Arch{Convention: amd64abi.SystemV{}, Backend: amd64.Backend{}, Link: amd64.Link()}
	case "arm64":
		return &Arch{Convention: arm64abi.AAPCS64{}, Backend: arm64.Backend{}, Link: arm64.Link()}
	}
	panic("there is no code for " + t.String())
}
