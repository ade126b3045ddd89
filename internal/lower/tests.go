package lower

import (
	"ww/internal/check"
	"ww/internal/ir"
	"ww/internal/types"
)

// TestTable follows a package's path in the symbol of its table of tests: a
// slice of the runner's struct { name: str, file: str, line: size, body: *fn() void, kind: size }.
const TestTable = ".__wwtests"

// markBenchmark is for a function that holds a timed loop, such as a row's. Inlining it would lose the mark.
func (l *Lowerer) markBenchmark() {
	id := l.symbolOf(l.object)
	sym := &l.Module.Syms[id]
	sym.IsBenchmark, sym.NeverInline = true, true
}

// AddTests adds the package's tests to the module, and their table, in source order.
func (l *Lowerer) AddTests() {
	var descriptors, header record
	count := 0
	for _, fn := range l.info.Funcs {
		if fn.Role.IsTest() {
			at := fn.Span()
			descriptors.slice(l.text(fn.Name), len(fn.Name))
			descriptors.slice(l.text(at.File.Name), len(at.File.Name))
			descriptors.word(l.fileOf(at.File).Line(at.Start))
			descriptors.pointer(l.symbolOf(fn))
			descriptors.word(int(fn.Role - check.Test))
			count++
		}
	}
	items := l.newData(ir.Constant, descriptors.bytes, types.WordSize)
	l.Module.Syms[items].Relocs = descriptors.relocs
	header.slice(items, count)
	l.named(l.info.Package.Path+TestTable, ir.Symbol{
		Kind: ir.Constant, Linkage: ir.Global, Align: types.WordSize,
		Bytes: header.bytes, Size: uint64(len(header.bytes)), Relocs: header.relocs,
	})
}
