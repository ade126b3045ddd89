package asm

import (
	"fmt"
	"strconv"
	"strings"

	"ww/internal/ir"
	"ww/internal/obj"
)

// A Listing is the text, in GNU's AT&T syntax, of what is appended to a Buffer.
type Listing struct {
	Text []byte
	// Symbols names the symbols and the positions.
	Symbols *Symbols
	// Piece sets this piece's labels apart from those of others in one file.
	Piece int
}

func (l *Listing) printf(format string, args ...any) { l.Text = fmt.Appendf(l.Text, format, args...) }

func (l *Listing) label(label Label) string { return fmt.Sprintf(".L%d_%d", l.Piece, label) }

func (l *Listing) symbol(sym obj.SymID) string { return Quote(l.Symbols.Object.Syms[sym].Name) }

func (l *Listing) bind(label Label) { l.printf("%s:\n", l.label(label)) }

func (l *Listing) position(pos ir.Pos) {
	m := l.Symbols.Module
	p := m.Positions[pos]
	l.printf("\t# %q line %d\n", m.Files[p.File], p.Line)
}

func (l *Listing) alignment(g *gap) {
	fill := ""
	if g.kind == bytePadding {
		fill = strconv.Itoa(int(g.fill))
	}
	switch {
	case g.limit == 0: // written out, this would mean no limit
	case g.limit < g.align-1:
		l.printf("\t.balign %d,%s,%d\n", g.align, fill, g.limit)
	case fill != "":
		l.printf("\t.balign %d,%s\n", g.align, fill)
	default:
		l.printf("\t.balign %d\n", g.align)
	}
}

var dataDirectives = [...]string{B: ".byte", W: ".short", L: ".long", Q: ".quad"}

func (l *Listing) integer(size Size, n uint64) { l.printf("\t%s %#x\n", dataDirectives[size], n) }

func (l *Listing) distance(to, from Label, addend int32) {
	l.printf("\t.long %s-%s%s\n", l.label(to), l.label(from), signed(int64(addend)))
}

func (l *Listing) address(kind obj.RelocKind, sym obj.SymID, addend int64) {
	size, relative := L, ""
	if kind.Size() == 8 {
		size = Q
	}
	if kind == obj.PC32 || kind == obj.PC64 {
		relative = "-."
	}
	l.printf("\t%s %s%s%s\n", dataDirectives[size], l.symbol(sym), relative, signed(addend))
}

func (l *Listing) bytes(data []byte) {
	const perLine = 64
	for ; len(data) > 0; data = data[min(perLine, len(data)):] {
		l.printf("\t.ascii \"")
		for _, c := range data[:min(perLine, len(data))] {
			if c < ' ' || c > '~' || c == '"' || c == '\\' {
				l.printf("\\%03o", c)
			} else {
				l.Text = append(l.Text, c)
			}
		}
		l.printf("\"\n")
	}
}

var prefixNames = [...]string{Lock - Lock: "lock", RepNE - Lock: "repne", Rep - Lock: "rep"}

const suffixes = " bwlq"

func (l *Listing) inst(in *Inst, f *form) {
	op := &table[in.Op]
	l.printf("\t")
	if in.Prefix != NoPrefix {
		l.printf("%s ", prefixNames[in.Prefix-Lock])
	}
	l.printf("%s", op.name)
	if op.traits&conditional != 0 {
		l.printf("%v", in.Cond)
	}
	if f.sizes.takesSize() {
		l.printf("%c", suffixes[in.Size])
	}
	if f.third != 0 {
		l.printf(" $%d,", in.Imm)
	}
	if in.Src.Kind() != Absent {
		l.printf(" %s,", l.operand(in.Src, f.src.width(in.Size)))
	}
	if in.Dst.Kind() != Absent {
		l.printf(" ")
		if op.traits&branch != 0 && f.dst != target {
			l.printf("*")
		}
		l.printf("%s", l.operand(in.Dst, f.dst.width(in.Size)))
	}
	l.printf("\n")
}

func (l *Listing) operand(o Operand, width Size) string {
	switch o.Kind() {
	case Register:
		return "%" + o.Reg().Name(width)
	case Immediate:
		return "$" + l.value(o)
	case Target:
		return l.value(o)
	}
	var text, registers string
	if o.inFS() {
		text = "%fs:"
	}
	if o.Reg() != NoReg {
		registers = "%" + o.Reg().String()
	}
	if o.Index() != NoReg {
		registers += fmt.Sprintf(",%%%v,%d", o.Index(), 1<<o.logScale())
	}
	if o.value != 0 || o.ref() != NoRef || registers == "" {
		text += l.value(o)
	}
	if registers != "" {
		text += "(" + registers + ")"
	}
	return text
}

var refSuffixes = [...]string{GOTRef: "@GOTPCREL", ThreadRef: "@tpoff", ThreadGOTRef: "@gottpoff"}

func (l *Listing) value(o Operand) string {
	switch o.ref() {
	case NoRef:
		return strconv.FormatInt(o.value, 10)
	case LabelRef:
		return l.label(Label(o.id)) + signed(o.value)
	}
	return l.symbol(obj.SymID(o.id)) + refSuffixes[o.ref()] + signed(o.value)
}

// signed returns what to write after an expression to add n to it.
func signed(n int64) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%+d", n)
}

// IsNameByte reports whether c may be part of a name that has no quotes.
func IsNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '.' || c == '$' || c >= 0x80
}

// Quote returns a symbol's name as it is written in assembly.
func Quote(name string) string {
	plain := name != "" && name != "." && name[0] != '$' && (name[0] < '0' || name[0] > '9')
	for i := 0; plain && i < len(name); i++ {
		plain = IsNameByte(name[i])
	}
	if plain {
		return name
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(name) + `"`
}
