package lower

import (
	"ww/internal/check"
	"ww/internal/ir"
	"ww/internal/syntax"
	"ww/internal/types"
)

// CounterTable is the symbol of the words in which runs of lines are counted.
// Whoever asks for coverage defines it.
const CounterTable = "__ww_cover"

// Cover makes the code of some files count each line as it is reached. By a
// file's name, firstCounter gives the index in CounterTable of its line 0.
func (l *Lowerer) Cover(firstCounter map[string]int) { l.firstCounter = firstCounter }

// count counts the line of a statement or an arm, unless the one before was on it too.
func (l *Lowerer) count(n syntax.Node) {
	if l.firstCounter == nil {
		return
	}
	first, isCovered := l.firstCounter[l.f.Src.Name]
	if line := l.file.Line(l.f.Start(n)); isCovered && line != l.countedLine {
		l.countedLine = line
		table, _ := l.named(CounterTable, ir.Symbol{Kind: ir.Variable, Linkage: ir.Imported})
		counter := pointedAt(l.word, l.advance(l.b.SymAddr(table), int64(first+line)*types.WordSize))
		l.setPart(counter, 0, l.advance(l.part(counter, 0), 1))
	}
}

// CountedLines returns, in no order and with repeats, the lines of a file on
// which a statement or an arm starts, outside its tests.
func CountedLines(f *syntax.File) (lines []int) {
	cursor := f.Src.Cursor()
	add := func(nodes ...syntax.Node) {
		for _, n := range nodes {
			if n != syntax.None && f.Kind(n) != syntax.Block && runs(f, n) {
				lines = append(lines, cursor.Line(f.Start(n)))
			}
		}
	}
	for i, decl := range f.Decls {
		if check.RoleOf(f, decl) == check.Test {
			continue
		}
		for n, last := f.DeclNodes(i); n < last; n++ {
			switch _, second, third := f.Binding(n); f.Kind(n) {
			case syntax.FuncDecl:
				add(third)
			case syntax.IfExpr, syntax.ForLoop:
				add(second, third)
			case syntax.Block:
				add(f.List(n)...)
			}
		}
	}
	return lines
}

// runs reports whether a statement does anything at run time.
func runs(f *syntax.File, n syntax.Node) bool {
	switch f.Kind(n) {
	case syntax.Bindings:
		return f.Op(n) != syntax.Def && !f.Has(n, syntax.IsStatic)
	case syntax.Builtin:
		return f.Op(n) != syntax.Assert || !f.Has(n, syntax.IsStatic)
	}
	return true
}
