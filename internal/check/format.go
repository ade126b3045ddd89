package check

import (
	"strings"

	"ww/internal/syntax"
	"ww/internal/types"
)

// A placeholder is one {...} of a format string.
type placeholder struct {
	text     string
	argument int
	letter   byte
}

// formatArguments checks a call of a function that ends in `format: str, args:
// fmt.arg...`, if the format is a constant and the arguments are written out.
func (c *checker) formatArguments(call syntax.Node, fn *Object) {
	at, args := formatParam(fn), c.f.List(call)
	if at < 0 || at >= len(args) || c.f.Has(call, syntax.Spreads) {
		return
	}
	format, known := c.String(args[at])
	if !known {
		return
	}
	placeholders, malformed := parseFormat(format)
	if malformed != "" {
		c.errorf(args[at], "the format has a malformed placeholder, %q", malformed).Fix = "write {{ for a brace"
		return
	}
	values := args[at+1:]
	used := make([]bool, len(values))
	for _, p := range placeholders {
		if p.argument >= len(values) {
			c.errorf(args[at], "the format needs %s, but is given %d", plural(argumentsNeeded(placeholders), "argument"), len(values))
			return
		}
		used[p.argument] = true
		if t := c.TypeOf(values[p.argument]); t != nil && !suits(p.letter, t) {
			c.errorf(values[p.argument], "the placeholder %s does not suit %s", p.text, t)
		}
	}
	for i, value := range values {
		if !used[i] {
			c.errorf(value, "the format has no placeholder for this argument").Fix = "add {} to the format"
			return
		}
	}
}

// formatParam returns which of a function's parameters is a format, or -1.
func formatParam(fn *Object) int {
	if fn == nil || fn.Kind != Func || fn.Type.Variadic != types.SliceVariadic || len(fn.Type.Members) < 2 {
		return -1
	}
	f, at := fn.body.File, len(fn.Type.Members)-2
	_, signature, _ := f.Binding(fn.node)
	arg := fn.Type.Members[at+1].Elem
	if f.Text(f.Operand(f.List(signature)[at])) != "format" || arg.Kind != types.Named || arg.Decl.Path != "fmt" || arg.Decl.Name != "arg" {
		return -1
	}
	return at
}

func argumentsNeeded(placeholders []placeholder) (n int) {
	for _, p := range placeholders {
		n = max(n, p.argument+1)
	}
	return n
}

// suits reports whether a placeholder's letter can format a value of the type.
func suits(letter byte, t *types.Type) bool {
	switch {
	case letter == 0 || t.Is(types.Tagged) || t.Is(types.Never) || t.Is(types.Pointer) || t.Is(types.Null):
		return true
	case letter == 'f' || letter == 'e':
		return t.IsFloat()
	}
	return t.IsInteger() || t.Storage().Kind == types.Rune
}

// parseFormat reads a format as package fmt does. It stops at a malformed placeholder.
func parseFormat(format string) (placeholders []placeholder, malformed string) {
	for next := 0; ; {
		var found bool
		if _, format, found = strings.Cut(format, "{"); !found {
			return placeholders, ""
		}
		if strings.HasPrefix(format, "{") {
			format = format[1:]
			continue
		}
		inside, rest, closed := strings.Cut(format, "}")
		p, ok := parsePlaceholder(inside)
		if !closed {
			return nil, "{" + inside
		} else if !ok {
			return nil, p.text
		}
		if p.argument < 0 {
			p.argument, next = next, next+1
		}
		placeholders, format = append(placeholders, p), rest
	}
}

// parsePlaceholder reads what stands between braces. The argument is -1 if it is the next.
func parsePlaceholder(inside string) (p placeholder, ok bool) {
	const digits, mostDigits = "0123456789", 9
	p = placeholder{text: "{" + inside + "}", argument: -1}
	index, modifiers, _ := strings.Cut(inside, ":")
	if strings.Trim(index, digits) != "" || len(index) > mostDigits {
		return p, false
	}
	for _, digit := range index {
		p.argument = 10*max(p.argument, 0) + int(digit-'0')
	}
	modifiers = strings.TrimLeft(strings.TrimLeft(modifiers, "-+0"), digits)
	if precision, found := strings.CutPrefix(modifiers, "."); found {
		modifiers = strings.TrimLeft(precision, digits)
	}
	if len(modifiers) == 1 && strings.Contains("xXobfe", modifiers) {
		p.letter, modifiers = modifiers[0], ""
	}
	return p, modifiers == ""
}
