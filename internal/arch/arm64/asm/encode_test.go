package asm_test

import (
	"debug/elf"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"ww/internal/arch/arm64/asm"
	"ww/internal/arch/arm64/reloc"
	"ww/internal/arch/arm64/syntax"
	"ww/internal/backend/gas"
	"ww/internal/backend/mc"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/obj"
	"ww/internal/source"
)

// A sample is the text and the code of many instructions, one a line.
type sample struct {
	text  string
	lines []string
	obj.Piece
}

func everyForm(t *testing.T) (s sample) {
	n := 12
	if os.Getenv("WWTEST_LONG") != "" {
		n = 300
	}
	examples, missing := asm.EveryForm(rand.New(rand.NewPCG(1, 2)), n)
	if len(missing) > 0 {
		t.Fatalf("no operands fit %q", missing)
	}
	listing := &mc.Listing{Symbols: mc.NewSymbols(ir.NewModule(), reloc.Machine())}
	listing.Symbols.Named("elsewhere")
	b := asm.NewBuffer(listing)
	for _, example := range examples {
		b.Op(example.Op, example.Operands...)
	}
	s.text, s.Piece = string(listing.Text), b.Finish()
	s.lines = slices.DeleteFunc(slices.Collect(strings.Lines(s.text)), func(line string) bool { return strings.HasPrefix(line, "\t.") })
	return s
}

func word(code []byte, i int) uint32 { return binary.LittleEndian.Uint32(code[asm.InstSize*i:]) }

func (s *sample) compare(t *testing.T, code []byte, relocs map[uint32]uint32) {
	t.Helper()
	if len(code) != len(s.Bytes) {
		t.Fatalf("got %d bytes, want %d", len(code), len(s.Bytes))
	}
	own, differences := numbersOf(s.Relocs), 0
	for i := 0; i < len(s.lines) && differences < 20; i++ {
		at := uint32(asm.InstSize * i)
		if word(code, i) != word(s.Bytes, i) || relocs[at] != own[at] {
			t.Errorf("%q is %08x with relocation %d, but we make %08x with %d", s.lines[i], word(code, i), relocs[at], word(s.Bytes, i), own[at])
			differences++
		}
	}
}

// numbersOf returns the ELF number of each relocation, by offset.
func numbersOf(relocs []obj.Reloc) map[uint32]uint32 {
	numbers := map[uint32]uint32{}
	for _, r := range relocs {
		numbers[r.Offset] = reloc.Machine().Relocs[r.Kind].Number
	}
	return numbers
}

func assemble(text string) (*obj.Object, diag.List) {
	var diags diag.List
	syms := mc.NewSymbols(ir.NewModule(), reloc.Machine())
	gas.Assemble(syntax.New(), source.FromText("a.s", "a.s", text), syms, nil, &diags)
	return syms.Object, diags
}

func TestEveryFormIsParsedAsPrinted(t *testing.T) {
	s := everyForm(t)
	o, diags := assemble(s.text)
	for _, d := range diags {
		line, _ := d.File.LineAt(d.Start)
		t.Fatalf("%s: %s", line, d.Message)
	}
	s.compare(t, o.Pieces[0].Bytes, numbersOf(o.Pieces[0].Relocs))
}

func TestEveryFormAgreesWithGNU(t *testing.T) {
	const assembler = "aarch64-linux-gnu-as"
	if _, err := exec.LookPath(assembler); err != nil {
		t.Skip("needs " + assembler)
	}
	s, path := everyForm(t), filepath.Join(t.TempDir(), "a.o")
	command := exec.Command(assembler, "--fatal-warnings", "-o", path)
	command.Stdin = strings.NewReader(s.text)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%.4000s", err, output)
	}
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	contents := func(name string) []byte {
		data, err := f.Section(name).Data()
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	relocs := map[uint32]uint32{}
	for entry := range slices.Chunk(contents(".rela.text"), binary.Size(elf.Rela64{})) {
		relocs[word(entry, 0)] = word(entry, 2)
	}
	s.compare(t, contents(".text"), relocs)
}

// The disassembler prefers other aliases, so we must read its text back as the same word.
func TestEveryFormAgreesWithTheDisassembler(t *testing.T) {
	s, differences := everyForm(t), 0
	relocs := numbersOf(s.Relocs)
	for i := 0; i < len(s.lines) && differences < 30; i++ {
		name := strings.Fields(s.lines[i])[0]
		inst, err := arm64asm.Decode(s.Bytes[asm.InstSize*i:])
		text := arm64asm.GNUSyntax(inst)
		switch {
		case name == "udf":
			continue // it is nothing else
		case err != nil:
			t.Errorf("%q, %08x: %v", s.lines[i], word(s.Bytes, i), err)
		case relocs[uint32(asm.InstSize*i)] != 0:
			if !namesAlike(name, text) {
				t.Errorf("%q is read as %q", s.lines[i], text)
			}
			continue
		case name == "hint" || name == "mrs" || name == "msr":
			continue // it has other names for their numbers
		default:
			if o, diags := assemble(text); len(diags) == 0 && isSame(o.Pieces[0].Bytes, s.Bytes[asm.InstSize*i:]) {
				continue
			}
			t.Errorf("%q is read as %q, which is not %08x to us", s.lines[i], text, word(s.Bytes, i))
		}
		differences++
	}
}

// namesAlike allows for the aliases of an instruction whose number is still zero.
func namesAlike(name, text string) bool {
	other := strings.Fields(text)[0]
	return other == name || slices.Contains([]string{"mov", "cmp", "cmn", "b.cs", "b.cc"}, other)
}

// isSame allows for the several ways to move one number.
func isSame(a, b []byte) bool {
	x, _ := arm64asm.Decode(a)
	y, _ := arm64asm.Decode(b)
	return word(a, 0) == word(b, 0) || x.Op == arm64asm.MOV && x.String() == y.String()
}

// The words are those of GNU as.
func TestOtherSpellings(t *testing.T) {
	for text, want := range map[string][]uint32{
		"bic x0, x0, #15":            {0x927CEC00},
		"add x0, x1, x2, sxtw #2":    {0x8B22C820},
		"uxtb x0, w1":                {0x53001C20},
		"movi v0.16b, #-1":           {0x4F07E7E0},
		".hword 7; .inst 0xD65F03C0": {7, 0xD65F03C0},
		".inst 0xD65F03C0":           {0xD65F03C0},
	} {
		o, diags := assemble(text)
		if len(diags) > 0 {
			t.Errorf("%s: %s", text, diags[0].Message)
		} else if p := o.Pieces[0]; !slices.Equal(p.Bytes, reloc.Code(want...)) || p.Align != asm.InstSize {
			t.Errorf("%s is %x, aligned to %d, and not %08x", text, p.Bytes, p.Align, want)
		}
	}
}
