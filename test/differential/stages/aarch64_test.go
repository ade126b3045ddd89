package stages

// Each stage has its own table of arm64's instructions, and its own parser of their operands.

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"ww/internal/arch/arm64/asm"
	"ww/internal/arch/arm64/reloc"
	"ww/internal/backend/mc"
	"ww/internal/ir"
	"ww/test/harness/emulate"
)

func arm64Stages(t *testing.T) *stages { return newStages(t).workingFor(emulate.Target("arm64")) }

// arm64Operands returns some of each kind, for one place in an instruction.
func arm64Operands(place int) []asm.Operand {
	r, v := asm.R0+asm.Reg(3+7*place), asm.V0+asm.Reg(30-7*place)
	operands := []asm.Operand{
		asm.W.Of(r), asm.X.Of(r), asm.X.Of(asm.SP), asm.W.Of(asm.ZR),
		asm.X.Of(r).With(asm.ShiftSigned, 33), asm.W.Of(r).With(asm.Rotate, 5), asm.W.Of(r).With(asm.FromI16, 2),
		asm.Imm(8).With(asm.ShiftLeft, 16), asm.Imm(0).WithSym(asm.LowRef, 0, 4), asm.Imm(0).WithSym(asm.ThreadHighRef, 0, 0),
		asm.FloatImm(0), asm.FloatImm(-2.5), asm.ToSym(0), asm.ToSym(0).WithSym(asm.SlotRef, 0, 0), asm.Higher.Operand(),
		asm.Mem(r, 0), asm.Mem(asm.SP, 48), asm.Mem(r, -16).Updating(asm.PreIndex), asm.Mem(r, 32).Updating(asm.PostIndex),
		asm.Mem(r, 0).WithSym(asm.LowRef, 0, 0), asm.MemIndexed(r, r+1), asm.MemIndexed(r, r+1).With(asm.FromI32, 2),
		asm.KeywordNamed("fpcr"), asm.KeywordNamed("ishst"), asm.KeywordNamed("pldl2keep"),
	}
	for _, n := range []int64{0, 1, 7, 40, 0x7000, -3, 0xFF00FF, ^0xFF00} {
		operands = append(operands, asm.Imm(n))
	}
	for shape := asm.Byte; shape <= asm.V1Q; shape++ {
		operands = append(operands, shape.Of(v), shape.LaneOf(v, 1), asm.Operand{Kind: asm.List, Shape: shape, Reg: v, Amount: 2})
	}
	return operands
}

// everyArm64Instruction returns a line for each mnemonic with each list of those operands that it takes.
func everyArm64Instruction() string {
	const maxOperands = 4
	listing := &mc.Listing{Symbols: mc.NewSymbols(ir.NewModule(), reloc.Machine())}
	listing.Symbols.Named("elsewhere")
	b := asm.NewBuffer(listing)
	for _, op := range append(slices.Sorted(maps.Values(asm.NewMnemonics())), asm.BCond) {
		var choices [maxOperands + 1][]asm.Operand
		for place := range maxOperands {
			choices[place] = slices.DeleteFunc(arm64Operands(place), func(o asm.Operand) bool { return !op.Takes(o.Kind, place) })
		}
		var extend func(operands []asm.Operand)
		extend = func(operands []asm.Operand) {
			b.Try(op, operands...)
			for _, o := range choices[len(operands)] {
				extend(append(operands, o))
			}
		}
		extend(make([]asm.Operand, 0, maxOperands))
	}
	return string(listing.Text)
}

func TestEveryArm64Instruction(t *testing.T) {
	const layout = `
		first: tbz x1, #35, 1f; cbnz w2, 1f; b.ge 1f; bl 1f
		.byte 1; bcs first; .hword 2; .p2align 4; .inst 3; .xword first; .zero 1 << 20; nop
		1: b.lo first; ld1 {v30.4s - v1.4s}, [fp], #64`
	text := everyArm64Instruction()
	for name := range asm.NewMnemonics() {
		if name != "not" && !strings.Contains(text, "\t"+name+" ") && !strings.Contains(text, "\t"+name+"\n") {
			t.Errorf("no operands fit %s", name)
		}
	}
	dir := writeFiles(t, map[string]string{"main.ww": "package all;", "all.s": text, "layout.s": layout})
	arm64Stages(t).accept(t, dir, "w6c", "-O0", "-p", "all", "-o", out+"object", "-S", "main.ww", "all.s", "layout.s")
}

// TestDamagedArm64Instructions requires that the stages refuse the same operands, in the same words.
func TestDamagedArm64Instructions(t *testing.T) {
	lines := []string{
		"add x0, x1, @plt", "b f@plt", "juggle", "b.xx f", "add x0, x1, :high:f", "ldr x0, [w1]", "ldr x0, [x1, w2]", "ldr x0, [1]",
		"ld1 {v0.4s, v2.4s}, [x0]", "fmov d0, #one", "fmov d0, #0x1p0", "b 4", "mov x0, f", "b f - g", "b f + (1 << 40)",
		"add x0, x1, x2, lsl #64", "add x0, x1 x2", "mov v0.s, w1", "mov x31, x01", "ADD W0, W1, W2, UXTB",
	}
	count := 20
	if isLong() {
		count = 5000
	}
	sound, random := strings.Split(everyArm64Instruction(), "\n"), rand.New(rand.NewPCG(1, 2))
	words := func() []string { return token.FindAllString(sound[random.IntN(len(sound)-1)], -1) }
	for range count {
		damaged, donor := words(), words()
		damaged[random.IntN(len(damaged))] = donor[random.IntN(len(donor))] + " "
		lines = append(lines, strings.Join(damaged, ""))
	}
	s := arm64Stages(t)
	for _, line := range lines {
		o := s.agree(t, writeFiles(t, map[string]string{"a.s": line}), "w6a", "-o", out+"object", "a.s")
		if !o.succeeded() && o[status] != "exit status 1" {
			t.Errorf("%s: %s\n%s", line, o[status], o[stderr])
		}
	}
}

// TestArm64Distances has a jump table that an ADR cannot reach, and in a long run calls that a BL cannot.
func TestArm64Distances(t *testing.T) {
	var cases strings.Builder
	for i := range 8 {
		fmt.Fprintf(&cases, "case %d => %s", i, strings.Repeat("*a = *b; ", 2200))
	}
	dir := writeFiles(t, map[string]string{
		"table.ww":    "package a; export fn f(n: int, a: *[16]u64, b: *[16]u64) void = switch (n) { " + cases.String() + "case => void; };",
		"far/main.ww": `package main; @symbol("far") fn far() int; fn main() int = far();`,
		"far/far.s":   ".globl far; far: b 1f; .zero 130 << 20\n.section .text.end, \"ax\"; 1: cbz x0, 2f; b far; 2: ret",
	})
	s := arm64Stages(t)
	s.accept(t, dir, "w6c", "-O0", "-p", "a", "-o", out+"object", "table.ww")
	if isLong() {
		s.accept(t, dir, "ww", "build", "-O0", "-o", out+"program", "./far")
	}
}
