package asm

// This file is the names of things in assembly text: it prints instructions, and tells the parser what words mean.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"ww/internal/backend/mc"
)

// A printer lists instructions.
type printer struct{ *mc.Listing }

func (l printer) inst(op Op, operands []Operand) {
	for _, o := range operands {
		if o.Ref > LabelRef {
			l.AliasIfAwkward(o.sym(), `\`)
		}
	}
	if op.isExtension() {
		l.Printf("\t.arch armv8-a+crc+crypto\n")
	}
	l.Printf("\t%v", op)
	if op == BCond {
		l.Printf("%v", Cond(operands[0].value))
		operands = operands[1:]
	}
	separator := " "
	for _, o := range operands {
		l.Printf("%s%s", separator, l.operand(o))
		separator = ", "
	}
	l.Printf("\n")
}

func (l printer) operand(o Operand) string {
	switch o.Kind {
	case Register:
		return o.Reg.name(o.Shape) + o.modification()
	case Lane:
		return fmt.Sprintf("v%d.%v[%d]", o.Reg.number(), o.Shape, o.Amount)
	case List:
		var names []string
		for i := range Reg(o.Amount) {
			names = append(names, (V0 | (o.Reg+i)&31).name(o.Shape))
		}
		return "{" + strings.Join(names, ", ") + "}"
	case Immediate:
		return l.number(o) + o.modification()
	case Float:
		return "#" + strconv.FormatFloat(math.Float64frombits(uint64(o.value)), 'f', -1, 64) + pointIfWhole(o)
	case Memory:
		return l.memory(o)
	case Indexed:
		return fmt.Sprintf("[%v, %s%s]", o.Reg, o.Index.name(o.Modifier.IndexShape()), o.modification())
	case Target:
		return l.reference(o)
	case Condition:
		return Cond(o.value).String()
	}
	return keywords[o.value].name
}

// pointIfWhole keeps a float from looking like its own bits.
func pointIfWhole(o Operand) string {
	if x := math.Float64frombits(uint64(o.value)); x == math.Trunc(x) {
		return ".0"
	}
	return ""
}

// IndexShape returns how an index with this modifier is written.
func (m Modifier) IndexShape() Shape {
	if m.isOfWord() {
		return W
	}
	return X
}

func (o Operand) modification() string {
	switch {
	case o.Modifier == Unmodified, o.Kind == Indexed && o.Modifier == ShiftLeft && o.Amount == 0:
		return ""
	case o.Modifier >= FromU8 && o.Amount == 0:
		return ", " + modifierNames[o.Modifier]
	}
	return fmt.Sprintf(", %s #%d", modifierNames[o.Modifier], o.Amount)
}

func (l printer) number(o Operand) string {
	switch {
	case o.Ref != NoRef:
		return "#" + l.reference(o)
	case math.MinInt16 <= o.value && o.value <= math.MaxUint16:
		return fmt.Sprintf("#%d", o.value)
	}
	return fmt.Sprintf("#%#x", uint64(o.value))
}

func (l printer) memory(o Operand) string {
	switch {
	case o.Writeback == PostIndex:
		return fmt.Sprintf("[%v], %s", o.Reg, l.number(o))
	case o.Writeback == PreIndex:
		return fmt.Sprintf("[%v, %s]!", o.Reg, l.number(o))
	case o.value == 0 && o.Ref == NoRef:
		return fmt.Sprintf("[%v]", o.Reg)
	}
	return fmt.Sprintf("[%v, %s]", o.Reg, l.number(o))
}

func (l printer) reference(o Operand) string {
	if o.Ref == LabelRef {
		return l.Label(o.label())
	}
	text := l.Operand(o.sym()) + mc.Signed(o.addend())
	if o.Ref == SymRef {
		return text
	}
	return ":" + refNames[o.Ref] + ":" + text
}

// Mnemonics finds operations by name, in lower case.
type Mnemonics map[string]Op

// NewMnemonics returns them all, but for BCond.
func NewMnemonics() Mnemonics {
	m := Mnemonics{"not": MVN}
	for op := range numOps {
		m[op.String()] = op
	}
	delete(m, BCond.String())
	return m
}

// Takes reports whether some form of an operation has an operand of a kind in a place.
func (op Op) Takes(kind Kind, place int) bool {
	return slices.ContainsFunc(table[op].forms, func(f form) bool {
		return place < len(f.fields) && f.fields[place].class.kind() == kind
	})
}

// RegisterNamed returns a register and its shape, which is NoShape if there is none. A lane's name has no index yet.
func RegisterNamed(name string) (r Reg, s Shape, isLane bool) {
	for _, other := range [...]struct {
		name  string
		reg   Reg
		shape Shape
	}{{"sp", SP, X}, {"wsp", SP, W}, {"xzr", ZR, X}, {"wzr", ZR, W}, {"fp", FP, X}, {"lr", LR, X}, {"ip0", IP0, X}, {"ip1", IP1, X}} {
		if name == other.name {
			return other.reg, other.shape, false
		}
	}
	if name == "" {
		return 0, NoShape, false
	}
	digits, shapeName, isVector := strings.Cut(name[1:], ".")
	if !isVector {
		shapeName = name[:1]
	}
	n, err := strconv.ParseUint(digits, 10, 5)
	s = Shape(max(slices.Index(shapeNames[:], shapeName), 0))
	if err != nil || digits != strconv.FormatUint(n, 10) || isVector != (name[0] == 'v') || s < Byte && (isVector || n == 31) {
		return 0, NoShape, false
	}
	if s < Byte {
		return Reg(n), s, false
	}
	return V0 + Reg(n), s, isVector && s < V8B
}

// CondNamed returns a condition, and reports whether there is one.
func CondNamed(name string) (Cond, bool) {
	switch name {
	case "cs":
		return HigherOrSame, true
	case "cc":
		return Lower, true
	}
	i := slices.Index(condNames[:], name)
	return Cond(i), i >= 0
}

// ModifierNamed returns Unmodified if there is none.
func ModifierNamed(name string) Modifier {
	return Modifier(max(slices.Index(modifierNames[:], name), 0))
}

// RefNamed takes the word between the colons of :lo12: and its like. It returns NoRef if there is none.
func RefNamed(name string) Ref { return Ref(max(slices.Index(refNames[:], name), 0)) }

// KeywordNamed returns an Absent operand if there is none.
func KeywordNamed(name string) Operand {
	if i := slices.IndexFunc(keywords[:], func(k keyword) bool { return k.name == name }); i >= 0 {
		return Operand{Kind: Keyword, value: int64(i)}
	}
	return Operand{}
}
