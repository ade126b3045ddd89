package gen

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A level is how loosely an expression's text binds.
type level int

const (
	postfixLevel level = iota
	unaryLevel
	castLevel
	productLevel
	sumLevel
	shiftLevel
	andLevel
	xorLevel
	orLevel
	orderLevel
	equalityLevel
	logicalAndLevel
	logicalXorLevel
	logicalOrLevel
	loosestLevel
)

func levelOf(operator string) level {
	return productLevel + level(slices.IndexFunc(
		[]string{"* / %", "+ -", "<< >>", "&", "^", "|", "< <= > >=", "== !=", "&&", "^^", "||"},
		func(operators string) bool { return slices.Contains(strings.Fields(operators), operator) }))
}

// code is a piece of text, which knows when it needs parentheses.
type code struct {
	text  string
	level level
}

func (l level) code(format string, args ...any) code { return code{fmt.Sprintf(format, args...), l} }

func (c code) String() string { return c.text }

// within returns the text for a context that takes nothing looser than l.
func (c code) within(l level) string {
	if c.level > l {
		return "(" + c.text + ")"
	}
	return c.text
}

// operand returns the text for after a keyword, where a label or an else could be misread.
func (c code) operand() string { return c.within(logicalOrLevel) }

func joined[T any](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, separator)
}

func commas[T any](items []T) string { return joined(items, ", ") }

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

// needed returns the declarations that main leads to.
func needed(declarations []string) []string {
	byName := map[string]int{}
	for i, text := range declarations {
		all := words(text[:min(len(text), 80)])
		keyword := slices.IndexFunc(all, func(w string) bool { return slices.Contains([]string{"fn", "let", "const", "def", "type"}, w) })
		byName[all[keyword+1]] = i
	}
	kept := make([]string, len(declarations))
	for work := []string{"main"}; len(work) > 0; work = work[1:] {
		if i, ok := byName[work[0]]; ok && kept[i] == "" {
			kept[i] = declarations[i]
			work = append(work, words(kept[i])...)
		}
	}
	return slices.DeleteFunc(kept, func(text string) bool { return text == "" })
}

func indent(text string) string {
	lines := strings.Split(text, "\n")
	depth := 0
	for i, line := range lines {
		line = strings.TrimLeft(line, "\t")
		tabs := depth
		if strings.HasPrefix(line, "}") || strings.HasPrefix(line, "case") {
			tabs--
		}
		lines[i] = strings.Repeat("\t", tabs) + line
		depth += strings.Count(line, "{") - strings.Count(line, "}")
	}
	return strings.Join(lines, "\n")
}
