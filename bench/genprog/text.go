package main

import (
	"fmt"
	"strings"
)

// A text is one fragment of source in each language.
type text [3]string

const (
	langWW = iota
	langC
	langGo
)

// each fills in one template per language; $1 to $9 stand for the arguments.
func each(ww, c, golang string, args ...any) text {
	t := text{ww, c, golang}
	for lang, s := range t {
		var b strings.Builder
		for i := 0; i < len(s); i++ {
			if s[i] != '$' {
				b.WriteByte(s[i])
				continue
			}
			i++
			if arg, ok := args[s[i]-'1'].(text); ok {
				b.WriteString(arg[lang])
			} else {
				fmt.Fprint(&b, args[s[i]-'1'])
			}
		}
		t[lang] = b.String()
	}
	return t
}

// all is each with the same template for every language.
func all(template string, args ...any) text { return each(template, template, template, args...) }

func join(parts []text, sep string) (t text) {
	for lang := range t {
		column := make([]string, len(parts))
		for i, p := range parts {
			column[i] = p[lang]
		}
		t[lang] = strings.Join(column, sep)
	}
	return t
}

func title(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
func number(n int) text     { return each("$1", "$1u", "$1", n) }

// A listing is indented source in each language.
type listing struct {
	src    [3][]byte
	indent int
	lines  int // of WW
}

// add appends a line in each language whose text is not empty.
func (l *listing) add(t text) {
	for lang, s := range t {
		if s != "" {
			l.src[lang] = append(l.src[lang], strings.Repeat("\t", l.indent)+s+"\n"...)
		}
	}
	if t[langWW] != "" {
		l.lines++
	}
}

func (l *listing) stmt(t text) { l.add(each("$1;", "$1;", "$1", t)) }
func (l *listing) open(t text) { l.add(t); l.indent++ }
func (l *listing) close()      { l.indent--; l.add(text{"};", "}", "}"}) }

// paragraph appends a blank line and then all of m.
func (l *listing) paragraph(m *listing) {
	for lang, s := range m.src {
		if len(s) > 0 {
			l.src[lang] = append(append(l.src[lang], '\n'), s...)
		}
	}
	l.lines += m.lines + 1
}
