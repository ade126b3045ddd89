// Package asmtest helps tests to assemble text, with our assembler or GNU's,
// and to compare the objects.
package asmtest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ww/internal/arch/amd64/att"
	amd64 "ww/internal/arch/amd64/reloc"
	arm64 "ww/internal/arch/arm64/reloc"
	"ww/internal/arch/arm64/syntax"
	"ww/internal/backend/gas"
	"ww/internal/backend/mc"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/obj"
	"ww/internal/source"
)

// An Assembler returns the object for a text, or ends the test.
type Assembler func(t *testing.T, text string) *obj.Object

// Assemblers are ours and GNU's, for one processor.
type Assemblers struct {
	machine *obj.Machine
	syntax  func() gas.InstructionSet
	// As is the name of GNU's.
	As string
}

// For returns the assemblers of a processor, such as amd64.
func For(arch string) Assemblers {
	a := Assemblers{amd64.Machine(), func() gas.InstructionSet { return att.New() }, "x86_64-linux-gnu-as"}
	if arch == "arm64" {
		a = Assemblers{arm64.Machine(), func() gas.InstructionSet { return syntax.New() }, "aarch64-linux-gnu-as"}
	}
	if arch == runtime.GOARCH {
		a.As = "as"
	}
	return a
}

// WithBoth runs a test once with each assembler.
func (a Assemblers) WithBoth(t *testing.T, test func(*testing.T, Assembler)) {
	t.Run("ours", func(t *testing.T) { test(t, a.Ours) })
	t.Run("gnu", func(t *testing.T) { test(t, a.GNU) })
}

// Ours is the toolchain's own Assembler.
func (a Assemblers) Ours(t *testing.T, text string) *obj.Object {
	t.Helper()
	var diags diag.List
	syms := mc.NewSymbols(ir.NewModule(), a.machine)
	gas.Assemble(a.syntax(), source.FromText("test.s", "test.s", text), syms, nil, &diags)
	for _, d := range diags {
		line, _ := d.File.LineAt(d.Start)
		t.Fatalf("%v: %s\n%s", d.File.Position(d.Start), d.Message, line)
	}
	return syms.Object
}

// GNU is the Assembler that runs as.
func (a Assemblers) GNU(t *testing.T, text string) *obj.Object {
	t.Helper()
	if _, err := exec.LookPath(a.As); err != nil {
		t.Skip("needs " + a.As)
	}
	path := filepath.Join(t.TempDir(), "test.o")
	as := exec.Command(a.As, "--fatal-warnings", "-o", path)
	as.Stdin = strings.NewReader(text)
	if output, err := as.CombinedOutput(); err != nil {
		t.Fatalf("as: %v\n%.2000s", err, output)
	}
	return Read(t, path)
}

// Read returns the object in a file, as read without any of the toolchain's code.
func Read(t *testing.T, path string) *obj.Object {
	t.Helper()
	o, err := readELF(path)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// Describe lists what an object gives the linker, one fact a line. It leaves out
// what an assembler is free to choose: the order and local names of symbols,
// empty pieces, and who fills in a piece's references to itself.
func Describe(o *obj.Object) []string {
	numbers, count := make([]int, len(o.Pieces)), 0
	for i := range o.Pieces {
		if o.Pieces[i].Size() > 0 {
			count++
			numbers[i] = count
		}
	}
	var facts []string
	for i := range o.Pieces {
		if numbers[i] != 0 {
			facts = append(facts, describePiece(o, obj.PieceID(i), numbers)...)
		}
	}
	var symbols []string
	for _, s := range o.Syms {
		if s.Binding > obj.Local {
			symbols = append(symbols, fmt.Sprintf("%s, binding %d, %d bytes at piece %d%+d", s.Name, s.Binding, s.Size, numbers[s.Piece], s.Offset))
		}
	}
	slices.Sort(symbols)
	return append(facts, symbols...)
}

func describePiece(o *obj.Object, id obj.PieceID, numbers []int) []string {
	p := &o.Pieces[id]
	facts := []string{fmt.Sprintf("piece %d: %s, %d bytes aligned to %d", numbers[id], p.Kind.Section().Name, p.Size(), p.Alignment())}
	contents, relocs := slices.Clone(p.Bytes), slices.Clone(p.Relocs)
	slices.SortFunc(relocs, func(a, b obj.Reloc) int { return int(a.Offset) - int(b.Offset) })
	for _, r := range relocs {
		s := o.Syms[r.Sym]
		target, relative := int64(s.Offset)+r.Addend, IsRelative(o.Machine, r.Kind)
		switch {
		case s.Binding != obj.Local:
			facts = append(facts, fmt.Sprintf("%#x: %v of %s%+d, binding %d", r.Offset, r.Kind, s.Name, r.Addend, s.Binding))
		case relative && s.Piece == id:
			PutDistance(o.Machine, contents, r, target)
		case relative:
			facts = append(facts, fmt.Sprintf("%#x: distance to piece %d%+d", r.Offset, numbers[s.Piece], target))
		default:
			facts = append(facts, fmt.Sprintf("%#x: %v of piece %d%+d", r.Offset, r.Kind, numbers[s.Piece], target))
		}
	}
	const perLine = 32
	contents = bytes.TrimRight(contents, "\x00")
	for at := 0; at < len(contents); at += perLine {
		facts = append(facts, fmt.Sprintf("%#x: % x", at, contents[at:min(at+perLine, len(contents))]))
	}
	return facts
}

// IsRelative reports whether a kind of relocation holds the distance from its field to its symbol.
func IsRelative(m *obj.Machine, kind obj.RelocKind) bool {
	switch {
	case kind < obj.FirstMachineReloc:
		return kind == obj.PC32
	case m == arm64.Machine():
		return arm64.RuleOf(kind).Origin == arm64.Here && arm64.RuleOf(kind).Access != obj.ByGOT
	}
	return kind == amd64.Call32
}

// PutDistance fills in such a relocation, for an offset in the same code.
func PutDistance(m *obj.Machine, code []byte, r obj.Reloc, to int64) {
	if m == arm64.Machine() && r.Kind >= obj.FirstMachineReloc {
		arm64.RuleOf(r.Kind).Fill(code[r.Offset:], to, int64(r.Offset), 0)
	} else {
		binary.LittleEndian.PutUint32(code[r.Offset:], uint32(to)-r.Offset)
	}
}

// Compare fails the test if the objects differ in what Describe lists.
func Compare(t *testing.T, got, want *obj.Object) {
	t.Helper()
	a, b := append(Describe(got), "the end"), append(Describe(want), "the end")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			t.Fatalf("the objects first differ at fact %d:\n got %s\nwant %s", i, a[i], b[i])
		}
	}
}
