// Package format lays WW source out in the one standard style.
//
// Only white space changes. A walk over the tree marks the tokens whose role
// their spelling does not show, such as a * that multiplies. One pass over the
// tokens and comments then decides each gap. Statements and cases get lines of
// their own; within them, lines break where the author broke them.
package format

import (
	"bytes"

	"ww/internal/diag"
	"ww/internal/source"
	"ww/internal/syntax"
)

// Source returns a file in the standard style, or else why it does not parse.
func Source(src *source.File) ([]byte, diag.List) {
	var diags diag.List
	f := syntax.Parse(src, &diags)
	if len(diags) > 0 {
		return nil, diags
	}
	p := printer{text: src.Text, tokens: marked(f), comments: f.Comments, frames: []frame{{statements: true}}}
	p.print()
	// A CR that is left in a literal must not be read as half of a line ending.
	return bytes.ReplaceAll(p.out, []byte("\r\n"), []byte("\r\r\n")), nil
}
