package stages

import (
	"strings"
	"testing"

	"ww/internal/arch/amd64/asm"
	"ww/internal/arch/amd64/reloc"
	"ww/internal/backend/mc"
	"ww/internal/ir"
	"ww/test/harness/emulate"
)

// Each stage has its own table of instructions, and most rows appear in no fixture.
func TestEveryInstruction(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"main.ww": "package all;",
		"all.s":   everyInstruction(),
	})
	s := newStages(t).workingFor(emulate.Target("amd64"))
	o := s.accept(t, dir, "w6c", "-O0", "-p", "all", "-o", out+"object", "-S", "main.ww", "all.s")
	if o["object"] == "" || !strings.Contains(o[stdout], "vpermd") {
		t.Error("the object or the listing is missing")
	}
}

func everyInstruction() string {
	listing := &mc.Listing{Symbols: mc.NewSymbols(ir.NewModule(), reloc.Machine())}
	b := &asm.Buffer{Buffer: mc.Buffer{Listing: listing}}
	operands := []asm.Operand{
		{}, asm.R(asm.RAX), asm.R(asm.RCX), asm.R(asm.R9), asm.R(asm.X2), asm.R(asm.X11),
		asm.Indexed(asm.R12, asm.RSI, 4, -8), asm.Imm(1), asm.Imm(100), asm.Imm(1000),
	}
	for op := asm.MOV; op < asm.NumOps; op++ {
		for _, dst := range operands {
			for _, src := range operands {
				emitVariants(b, asm.Inst{Op: op, Imm: 9, Dst: dst, Src: src})
			}
		}
	}
	return string(listing.Text)
}

// emitVariants appends an instruction with each size and each Vex that it may have.
func emitVariants(b *asm.Buffer, in asm.Inst) {
	for in.Vex = asm.Legacy; in.Vex <= asm.V256; in.Vex++ {
		in.With = asm.X13
		if in.Vex == asm.Legacy {
			in.With = asm.R13
		}
		for in.Size = asm.Unsized; in.Size <= asm.Q; in.Size++ {
			if !in.Valid() {
				continue
			}
			b.Emit(in)
			if in.Size == asm.Unsized {
				break
			}
		}
	}
}
