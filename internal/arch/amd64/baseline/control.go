package baseline

import (
	"ww/internal/arch/amd64/asm"
	"ww/internal/ir"
)

func (g *generator) Trap() { g.out.Op0(asm.UD2) }

func (g *generator) Jump(to asm.Label) { g.out.Jump(to) }

func (g *generator) Branch(v ir.Value, wanted bool, to asm.Label) {
	cond := g.test(v)
	if !wanted {
		cond = cond.Negated()
	}
	g.out.JumpIf(cond, to)
}

func (g *generator) Push() {
	g.out.Op1(asm.PUSH, asm.Unsized, asm.R(scratch))
	g.Depth += 8
}

func (g *generator) Pop() {
	g.out.Op1(asm.POP, asm.Unsized, asm.R(scratch))
	g.Depth -= 8
}

func (g *generator) BeginSwitch(v ir.Value) { g.TakeIn(asm.RAX, v) }

func (g *generator) JumpIfCase(t ir.Type, cond ir.Cond, n uint64, to asm.Label) {
	g.withCase(asm.CMP, t, n)
	g.out.JumpIf(asm.CondOf(cond), to)
}

// JumpThrough uses a table of the targets' distances from that table.
func (g *generator) JumpThrough(t ir.Type, low uint64, targets []asm.Label, otherwise asm.Label) {
	out, rax, rcx := g.out, asm.R(asm.RAX), asm.R(asm.RCX)
	g.withCase(asm.SUB, t, low) // which also clears the upper half of an I32
	g.JumpIfCase(t, ir.UGe, uint64(len(targets)), otherwise)
	out.Op2(asm.LEA, asm.Q, rcx, asm.LabelMem(out.JumpTable(targets)))
	out.Op2(asm.MOVSL, asm.Q, rax, asm.Indexed(asm.RCX, asm.RAX, 4, 0))
	out.Op2(asm.ADD, asm.Q, rax, rcx)
	out.Op1(asm.JMP, asm.Unsized, rax)
}

// withCase applies an instruction to RAX and a number of any size.
func (g *generator) withCase(op asm.Op, t ir.Type, bits uint64) {
	operand := asm.Imm(int64(bits))
	if !fits32(int64(bits)) {
		g.loadNumber(asm.RCX, bits)
		operand = asm.R(asm.RCX)
	}
	g.out.Op2(op, asm.SizeOf(t), asm.R(asm.RAX), operand)
}
