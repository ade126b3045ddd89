package syntax

import (
	"ww/internal/diag"
	"ww/internal/source"
)

// A Located is a token and where its text is.
type Located struct {
	Token
	Start, End source.Offset
}

// Tokens returns those of a file, ending with EOF, for tools that work on its text.
func Tokens(src *source.File) []Located {
	s := scanner{file: src, src: src.Text, names: newNameTable(), diags: new(diag.List)}
	var tokens []Located
	for s.tok != EOF {
		s.scan()
		tokens = append(tokens, Located{s.tok, s.start, s.end})
	}
	return tokens
}
