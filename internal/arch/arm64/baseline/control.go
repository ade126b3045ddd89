package baseline

import (
	"ww/internal/arch/arm64/abi"
	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/frame"
	"ww/internal/ir"
)

func (g *generator) Trap() { g.out.Trap() }

func (g *generator) Jump(to asm.Label) { g.out.Jump(to) }

func (g *generator) Branch(v ir.Value, wanted bool, to asm.Label) {
	switch isFolded := g.Kind(v) == frame.Folded; {
	case isFolded && wanted:
		g.out.JumpIf(g.test(v), to)
	case isFolded:
		g.out.JumpIf(g.test(v).Negated(), to)
	case wanted:
		g.out.Op(asm.CBNZ, g.operand(v), asm.ToLabel(to))
	default:
		g.out.Op(asm.CBZ, g.operand(v), asm.ToLabel(to))
	}
}

func (g *generator) Push() {
	g.out.Op(asm.STR, asm.X.Of(scratch), asm.Mem(asm.SP, -abi.StackAlign).Updating(asm.PreIndex))
	g.Depth += abi.StackAlign
}

func (g *generator) Pop() {
	g.out.Op(asm.LDR, asm.X.Of(scratch), asm.Mem(asm.SP, abi.StackAlign).Updating(asm.PostIndex))
	g.Depth -= abi.StackAlign
}

func (g *generator) BeginSwitch(v ir.Value) { g.switched = g.InRegister(v) }

func (g *generator) JumpIfCase(t ir.Type, cond ir.Cond, n uint64, to asm.Label) {
	g.out.CompareNumber(holding(g.switched, t), n)
	g.out.JumpIf(asm.CondOf(cond), to)
}

func (g *generator) JumpThrough(t ir.Type, low uint64, targets []asm.Label, otherwise asm.Label) {
	index := g.out.Distance(holding(g.switched, t), low)
	g.out.CompareNumber(index, uint64(len(targets)))
	g.out.JumpIf(asm.HigherOrSame, otherwise)
	g.out.JumpThrough(g.out.JumpTable(targets), index)
}
