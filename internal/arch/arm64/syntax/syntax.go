// Package syntax reads the instructions of AArch64, as GNU as does.
package syntax

import (
	"strings"

	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/gas"
	"ww/internal/backend/mc"
	"ww/internal/ir"
	"ww/internal/obj"
)

// An instructionSet implements gas.InstructionSet.
type instructionSet struct {
	mnemonics asm.Mnemonics
	out       asm.Buffer
	operands  []asm.Operand
}

// New returns the instruction set, for one file.
func New() gas.InstructionSet { return &instructionSet{mnemonics: asm.NewMnemonics()} }

func (s *instructionSet) Dialect() gas.Dialect {
	return gas.Dialect{Comment: "//", WordSize: 4, InstSize: asm.InstSize, AlignsByPower: true, Synonyms: map[string]string{
		".hword": ".short", ".xword": ".quad", ".dword": ".quad",
		// Every instruction is always allowed.
		".arch": ".ident", ".arch_extension": ".ident", ".cpu": ".ident",
	}}
}

func (s *instructionSet) Output() (*mc.Buffer, mc.Encoder) { return &s.out.Buffer, asm.Encoder{} }

func (s *instructionSet) EndInstructions() {}

func (s *instructionSet) Modifier(t gas.Token) gas.Modifier {
	gas.Fail(t.Span, "arm64 has no @%s: a part of a symbol is written as in :lo12:name", t.Text)
	return gas.NoModifier
}

type instruction struct {
	set      *instructionSet
	op       asm.Op
	operands []operand
	at       gas.Span
	pos      ir.Pos
}

// An operand is an asm.Operand that lacks the values of its expressions, if it has any.
type operand struct {
	asm.Operand
	value, amount gas.Expression
}

func (s *instructionSet) ParseInstruction(p *gas.Parser) {
	t := p.Next()
	in := &instruction{set: s, at: t.Span}
	op, isKnown := s.mnemonics[t.Lowered()]
	if rest, isBranch := strings.CutPrefix(t.Lowered(), "b"); isBranch && !isKnown {
		cond, isCond := asm.CondNamed(strings.TrimPrefix(rest, "."))
		op, isKnown, in.operands = asm.BCond, isCond, []operand{{Operand: cond.Operand()}}
	}
	if !isKnown {
		gas.Fail(t.Span, "unknown instruction %s", p.Text(t.Span))
	}
	p.NeedBytes(t)
	p.List(func() { in.operands = append(in.operands, parser{p}.operand(op, len(in.operands))) })
	if !p.AtEnd() {
		p.Expected("a comma or the end of the statement")
	}
	in.op, in.pos = op, p.Position(t)
	p.Add(in)
}

func (in *instruction) Emit(e *gas.Emitter) {
	operands := in.set.operands[:0]
	for _, o := range in.operands {
		if o.amount != nil {
			o.Amount = uint8(e.NumberIn(o.amount, 0, 63))
		}
		if o.value != nil {
			o.Operand = in.complete(e, o)
		}
		operands = append(operands, o.Operand)
	}
	in.set.operands = operands
	e.AlignCode(asm.InstSize)
	in.set.out.SetPos(in.pos)
	if !in.set.out.Try(in.op, operands...) {
		gas.Fail(in.at, "%s has no form that takes these operands", e.Text(in.at))
	}
}

// complete gives an operand the value of its expression.
func (in *instruction) complete(e *gas.Emitter, o operand) asm.Operand {
	v, at := e.Evaluate(o.value), o.value.Span()
	switch needsSymbol := o.Kind == asm.Target || o.Ref != asm.NoRef; {
	case v.Minus != nil:
		gas.Fail(at, "only a label in the same section as the other can be subtracted here")
	case v.Plus == nil && needsSymbol:
		gas.Fail(at, "expected a label or a symbol here, not a number")
	case v.Plus == nil:
		return o.Plus(v.Number)
	case !needsSymbol:
		gas.Fail(at, "an instruction holds only a part of an address, such as :lo12:name")
	case v.Number != int64(int32(v.Number)):
		gas.Fail(at, "the offset %d does not fit in 32 signed bits", v.Number)
	}
	// The linker fills in the others, and says if they fall short.
	isBranch := asm.B <= in.op && in.op <= asm.TBNZ && o.Ref == asm.NoRef && v.Number == 0
	if label, isHere := e.LabelOf(v.Plus); isBranch && isHere && v.Plus.Binding() == obj.Local {
		v.Plus.NeedAlignment(asm.InstSize)
		return asm.ToLabel(label)
	}
	return o.WithSym(max(o.Ref, asm.SymRef), e.SymbolID(v.Plus), int32(v.Number))
}
