package check

// The edits that give a switch or a match its missing cases, for an editor to apply.

import (
	"slices"
	"strings"

	"ww/internal/diag"
	"ww/internal/source"
	"ww/internal/syntax"
	"ww/internal/types"
)

// caseEdits adds a case for each head, which is empty for the default.
// Its body has no value, and so suits a choice of any type.
func (c *checker) caseEdits(choice syntax.Node, heads ...string) []diag.Edit {
	clauses, at := c.f.List(choice), c.f.End(choice)-1
	if len(clauses) == 0 || c.f.Src.Text[at] != '}' || len(c.Diagnostics) > diag.Limit {
		return nil
	}
	last := clauses[len(clauses)-1]
	before, after := " ", ""
	if indent, isFirst := c.indentAt(at); isFirst {
		at -= source.Offset(len(indent))
		before, _ = c.indentAt(c.f.Start(last))
		after = "\n"
	} else {
		at = c.f.End(last)
	}
	var text strings.Builder
	for _, head := range heads {
		text.WriteString(before + strings.TrimSpace("case "+head) + ` => abort("unhandled");` + after)
	}
	return []diag.Edit{{Span: diag.Span{File: c.f.Src, Start: at, End: at}, Text: text.String()}}
}

// indentAt returns the space that starts an offset's line, and whether only that precedes the offset.
func (c *checker) indentAt(at source.Offset) (indent string, isFirst bool) {
	line, start := c.f.Src.LineAt(at)
	indent = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return indent, start+source.Offset(len(indent)) == at
}

// matchEdits adds a case for each type, and the imports that those need.
func (c *checker) matchEdits(match syntax.Node, m *matcher, missing []*types.Type) []diag.Edit {
	// An instance's types are not what its source should say.
	if c.instance != nil || len(c.Diagnostics) > diag.Limit {
		return nil
	}
	var heads []string
	var needed []syntax.ImportDecl
	namesPrivate := false
	qualifier := func(d *types.Decl) string {
		if d.Path == c.file.pkg.Path {
			return ""
		}
		namesPrivate = namesPrivate || !d.Exported
		for _, imp := range c.f.Imports {
			if pkg := c.file.pkg.Imports[imp.Path]; pkg != nil && pkg.Path == d.Path {
				return imp.Name + "."
			}
		}
		imp := syntax.ImportOf(d.Path)
		if !slices.Contains(needed, imp) {
			needed = append(needed, imp)
		}
		return imp.Name + "."
	}
	for _, t := range missing {
		heads = append(heads, m.casePrefix(t)+t.Spelt(qualifier))
	}
	edits := c.caseEdits(match, heads...)
	isOutOfReach := func(imp syntax.ImportDecl) bool {
		return !c.f.Admits(imp) || c.config.FindPackage == nil || c.config.FindPackage(imp.Name) != imp.Path
	}
	if edits == nil || namesPrivate || slices.ContainsFunc(needed, isOutOfReach) {
		return nil
	}
	return append(edits, c.f.ImportEdits(needed...)...)
}
