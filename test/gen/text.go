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

func isSeparator(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }

func words(text string) []string { return strings.FieldsFunc(text, isSeparator) }

// declared returns the name that a declaration gives.
func declared(text string) string {
	all := words(text[:min(len(text), 80)])
	return all[1+slices.IndexFunc(all, func(w string) bool { return slices.Contains([]string{"fn", "let", "const", "def", "type"}, w) })]
}

// needed returns the declarations, with those that main does not lead to made empty.
func needed(declarations []string) []string {
	byName := map[string]int{}
	for i, text := range declarations {
		byName[declared(text)] = i
	}
	kept := make([]string, len(declarations))
	for work := []string{"main"}; len(work) > 0; work = work[1:] {
		if i, ok := byName[work[0]]; ok && kept[i] == "" {
			kept[i] = declarations[i]
			work = append(work, words(kept[i])...)
		}
	}
	return kept
}

func file(name string, declarations []string, imported string) string {
	declarations = slices.DeleteFunc(declarations, func(text string) bool { return text == "" })
	return fmt.Sprintf("package %s;\n\nimport %s;\n\n%s\n", name, imported, indent(strings.Join(declarations, "\n\n")))
}

// split moves the first n declarations to a library. It relies on no local having the name of one.
func split(declarations []string, n int) (main, library string) {
	declarations = needed(declarations)
	exported := map[string]bool{}
	for i, text := range declarations {
		if i >= n {
			declarations[i] = qualified(text, exported)
		} else if text != "" {
			exported[declared(text)], declarations[i] = true, "export "+text
		}
	}
	return file("main", declarations[n:], "random.library"), file("library", declarations[:n], "rt")
}

func qualified(text string, exported map[string]bool) string {
	var out strings.Builder
	for _, word := range words(text) {
		before, after, _ := strings.Cut(text, word)
		if exported[word] {
			word = "library." + word
		}
		out.WriteString(before + word)
		text = after
	}
	return out.String() + text
}

func indent(text string) string {
	lines := strings.Split(text, "\n")
	depth := 0
	for i, line := range lines {
		line = strings.TrimLeft(line, "\t")
		tabs := depth
		if strings.HasPrefix(line, "}") || strings.HasPrefix(line, "case") || line == "];" {
			tabs--
		}
		lines[i] = strings.Repeat("\t", tabs) + line
		depth += strings.Count(line, "{") + strings.Count(line, "[") - strings.Count(line, "}") - strings.Count(line, "]")
	}
	return strings.Join(lines, "\n")
}
