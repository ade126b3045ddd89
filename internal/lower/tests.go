package lower

import (
	"encoding/binary"

	"ww/internal/check"
	"ww/internal/ir"
	"ww/internal/types"
)

// TestTable follows a package's path in the symbol of its table of tests: a
// slice of the runner's struct { name: str, file: str, line: size, body: *fn() void }.
const TestTable = ".__wwtests"

// AddTests adds the package's @test functions to the module, and their table, in source order.
func (l *Lowerer) AddTests() {
	var descriptors, header record
	count := 0
	for _, fn := range l.info.Funcs {
		if fn.Role == check.Test {
			at := fn.Span()
			descriptors.slice(l.text(fn.Name), len(fn.Name))
			descriptors.slice(l.text(at.File.Name), len(at.File.Name))
			descriptors.word(l.fileOf(at.File).Line(at.Start))
			descriptors.pointer(l.symbolOf(fn))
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

// A record is static data that is laid out a word at a time.
type record struct {
	bytes  []byte
	relocs []ir.Reloc
}

func (r *record) word(n int) { r.bytes = binary.LittleEndian.AppendUint64(r.bytes, uint64(n)) }

func (r *record) pointer(to ir.SymID) {
	r.relocs = append(r.relocs, ir.Reloc{Offset: uint32(len(r.bytes)), Sym: to})
	r.word(0)
}

// slice adds a slice or a string that owns nothing.
func (r *record) slice(data ir.SymID, length int) {
	r.pointer(data)
	r.word(length)
	r.word(0)
}
