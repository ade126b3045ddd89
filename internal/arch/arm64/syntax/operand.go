package syntax

import (
	"strconv"
	"strings"

	"ww/internal/arch/arm64/asm"
	"ww/internal/backend/gas"
)

type parser struct{ *gas.Parser }

// operand parses the one in some place. What a word means there depends on the operation.
func (p parser) operand(op asm.Op, place int) (o operand) {
	t := p.Peek(0)
	cond, isCond := asm.CondNamed(t.Lowered())
	keyword := asm.KeywordNamed(t.Lowered())
	switch {
	case p.Accept("["):
		return p.memory()
	case p.Accept("{"):
		o.Operand = p.list()
	case op.Takes(asm.Target, place):
		o = p.number(asm.Operand{Kind: asm.Target})
	case isCond && op.Takes(asm.Condition, place):
		p.Next()
		o.Operand = cond.Operand()
	case keyword.Kind == asm.Keyword && op.Takes(asm.Keyword, place):
		p.Next()
		o.Operand = keyword
	case p.seesRegister():
		o = p.modified(p.register())
	case op.Takes(asm.Float, place):
		o.Operand = p.float()
	default:
		o = p.modified(p.number(asm.Imm(0)))
	}
	return o
}

func (p parser) seesRegister() bool {
	_, shape, _ := asm.RegisterNamed(p.Peek(0).Lowered())
	return p.Peek(0).Kind == gas.Word && shape != asm.NoShape
}

// register parses one, or one of its lanes.
func (p parser) register() operand {
	if !p.seesRegister() {
		p.Expected("a register")
	}
	r, shape, isLane := asm.RegisterNamed(p.Next().Lowered())
	if !isLane {
		return operand{Operand: shape.Of(r)}
	}
	p.Expect("[")
	o := operand{Operand: shape.LaneOf(r, 0), amount: p.Expression()}
	p.Expect("]")
	return o
}

// number parses an expression, which may have # and the name of a part before it.
func (p parser) number(o asm.Operand) operand {
	p.Accept("#")
	if p.Accept(":") {
		if o.Ref = asm.RefNamed(p.Peek(0).Lowered()); o.Ref == asm.NoRef {
			p.Expected("a part such as lo12, got or tprel_hi12")
		}
		p.Next()
		p.Expect(":")
	}
	return operand{Operand: o, value: p.Expression()}
}

// float parses the rest of the statement, since the sign of an exponent is a token.
func (p parser) float() asm.Operand {
	p.Accept("#")
	at := p.Peek(0).Span
	at.End = at.Start
	for !p.AtEnd() {
		at.End = p.Next().End
	}
	x, err := strconv.ParseFloat(p.Text(at), 64)
	if err != nil || strings.ContainsAny(p.Text(at), "xX_") { // Go has more ways to write one
		gas.Fail(at, "expected a register or a float")
	}
	return asm.FloatImm(x)
}

// modified adds to an operand the shift or the extension that follows it, if any does.
func (p parser) modified(o operand) operand {
	modifier := asm.ModifierNamed(p.Peek(1).Lowered())
	if !p.Peek(0).Is(",") || p.Peek(1).Kind != gas.Word || modifier == asm.Unmodified || o.Kind == asm.Lane {
		return o
	}
	p.Next()
	p.Next()
	o.Modifier = modifier
	if p.Accept("#") || modifier < asm.FromU8 || !p.AtEnd() && !p.Peek(0).Is("]") {
		o.amount = p.Expression()
	}
	return o
}

// memory parses what follows a [.
func (p parser) memory() (o operand) {
	at, base := p.Peek(0).Span, p.register()
	if base.Shape != asm.X || base.Reg == asm.ZR {
		gas.Fail(at, "an address starts with sp or a 64-bit register, not %s", p.Text(at))
	}
	o.Operand = asm.Mem(base.Reg, 0)
	hasOffset := p.Accept(",")
	if hasOffset && p.seesRegister() {
		return p.indexed(base.Reg)
	} else if hasOffset {
		o = p.number(o.Operand)
	}
	p.Expect("]")
	if p.Accept("!") {
		o.Writeback = asm.PreIndex
	} else if !hasOffset && p.Accept(",") {
		o = p.number(o.Updating(asm.PostIndex))
	}
	return o
}

func (p parser) indexed(base asm.Reg) operand {
	at, o := p.Peek(0).Span, p.modified(p.register())
	if o.Shape != o.Modifier.IndexShape() {
		gas.Fail(at, "an index is a 64-bit register, or a 32-bit one with uxtw or sxtw")
	}
	p.Expect("]")
	o.Operand = asm.MemIndexed(base, o.Reg).With(o.Modifier, 0)
	return o
}

// list parses what follows a {: registers in a row, or the first and the last with a - between.
func (p parser) list() asm.Operand {
	const maxListed = 4
	o := p.register().Operand
	isList := o.Kind == asm.Register
	o.Kind, o.Amount = asm.List, 1
	for !p.Accept("}") {
		isRange := p.Accept("-")
		if !isRange {
			p.Expect(",")
		}
		at, next := p.Peek(0).Span, p.register()
		count := uint8(next.Reg-o.Reg)%32 + 1
		if !isList || next.Shape != o.Shape || count <= o.Amount || count > maxListed || !isRange && count != o.Amount+1 {
			gas.Fail(at, "a list has at most %d vector registers, of one shape and in a row", maxListed)
		}
		o.Amount = count
	}
	return o
}
