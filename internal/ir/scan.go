package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A textLine is the tokens of one line of the text form that have yet to be read.
type textLine struct {
	number int
	tokens []string
}

// A textError is what the parser panics with, and Parse returns.
type textError struct {
	line    int
	message string
}

func (e textError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.message) }

// scanLines splits text into tokens, leaving out comments and empty lines.
func scanLines(text string) []textLine {
	var lines []textLine
	for i, rest := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		l := textLine{number: i + 1}
		for rest = strings.TrimSpace(rest); rest != "" && !strings.HasPrefix(rest, "//"); {
			n := l.tokenLength(rest)
			l.tokens, rest = append(l.tokens, rest[:n]), strings.TrimLeft(rest[n:], " \t")
		}
		if len(l.tokens) > 0 {
			lines = append(lines, l)
		}
	}
	return lines
}

func (l *textLine) tokenLength(s string) int {
	switch {
	case s[0] == '"':
		quoted, err := strconv.QuotedPrefix(s)
		if err != nil {
			l.fail("malformed string")
		}
		return len(quoted)
	case isNumber(s):
		n := 1 + wordLength(s[1:])
		if s[n-1] == 'e' && !strings.Contains(s[:n], "x") && isNumber(s[n:]) {
			n += 1 + wordLength(s[n+1:]) // a signed exponent
		}
		return n
	}
	return max(wordLength(s), 1)
}

func wordLength(s string) int {
	n := strings.IndexFunc(s, func(c rune) bool {
		return !('a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '.' || c == '$')
	})
	if n < 0 {
		return len(s)
	}
	return n
}

// isNumber reports whether s starts with a digit, perhaps after a sign.
func isNumber(s string) bool {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		s = s[1:]
	}
	return s != "" && '0' <= s[0] && s[0] <= '9'
}

func (l *textLine) fail(format string, args ...any) {
	panic(textError{l.number, fmt.Sprintf(format, args...)})
}

func (l *textLine) expected(what string) {
	if len(l.tokens) == 0 {
		l.fail("expected %s, found the end of the line", what)
	}
	l.fail("expected %s, found %q", what, l.peek())
}

func (l *textLine) peek() string {
	if len(l.tokens) == 0 {
		return ""
	}
	return l.tokens[0]
}

func (l *textLine) next() string {
	token := l.peek()
	l.tokens = l.tokens[min(1, len(l.tokens)):]
	return token
}

func (l *textLine) accept(token string) bool {
	if l.peek() != token {
		return false
	}
	l.next()
	return true
}

func (l *textLine) expect(token string) {
	if !l.accept(token) {
		l.expected(strconv.Quote(token))
	}
}

// atEnd reports whether nothing but a position is left.
func (l *textLine) atEnd() bool { return len(l.tokens) == 0 || l.peek() == "!" }

func (l *textLine) name() string {
	if wordLength(l.peek()) == 0 || isNumber(l.peek()) {
		l.expected("a name")
	}
	return l.next()
}

func (l *textLine) quoted() string {
	s, err := strconv.Unquote(l.peek())
	if err != nil {
		l.expected("a string")
	}
	l.next()
	return s
}

func (l *textLine) symbolName() string {
	l.expect("@")
	if wordLength(l.peek()) > 0 {
		return l.next()
	}
	return l.quoted()
}

func (l *textLine) unsigned(bits int) uint64 {
	n, err := strconv.ParseUint(l.peek(), 0, bits)
	if err != nil {
		l.expected(fmt.Sprintf("an unsigned %d-bit number", bits))
	}
	l.next()
	return n
}

// offset reads a signed number, if one is next.
func (l *textLine) offset(bits int) int64 {
	if !isNumber(l.peek()) {
		return 0
	}
	n, err := strconv.ParseInt(l.peek(), 0, bits)
	if err != nil {
		l.expected(fmt.Sprintf("a signed %d-bit offset", bits))
	}
	l.next()
	return n
}

// list reads items up to a closing parenthesis.
func (l *textLine) list(item func()) {
	for first := true; !l.accept(")"); first = false {
		if !first {
			l.expect(",")
		}
		item()
	}
}

// keyword reads one of names, if one is next, and returns its index.
func keyword[T ~uint8](l *textLine, names []string) (T, bool) {
	i := slices.Index(names, l.peek())
	if i < 0 {
		return 0, false
	}
	l.next()
	return T(i), true
}

func (l *textLine) optionalType() Type {
	t, _ := keyword[Type](l, typeNames[:])
	return t
}

func (l *textLine) valueType() Type {
	t := l.optionalType()
	if t == Void {
		l.expected("a type")
	}
	return t
}
