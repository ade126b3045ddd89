package att_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ww/internal/arch/amd64"
	"ww/internal/arch/amd64/att"
	"ww/internal/arch/amd64/reloc"
	"ww/internal/arch/asmtest"
	"ww/internal/backend/gas"
	"ww/internal/backend/mc"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/link"
	"ww/internal/obj"
	"ww/internal/source"
)

var assemblers = asmtest.For("amd64")

func read(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func assemble(text string) (o *obj.Object, listed string, diags diag.List) {
	m := ir.NewModule()
	syms := mc.NewSymbols(m, reloc.Machine())
	listing := &mc.Listing{Symbols: syms}
	gas.Assemble(att.New(), source.NewFile("a.s", "a.s", []byte(text)), syms, listing, &diags)
	syms.Object.Files, syms.Object.Positions = m.Files, m.Positions
	return syms.Object, string(listing.Text), diags
}

func TestAgreesWithGNU(t *testing.T) {
	library, _ := filepath.Glob("../../../../lib/*/*_amd64.s")
	if len(library) == 0 {
		t.Fatal("the library's assembly files have moved")
	}
	for _, path := range append(library, "testdata/sample.s") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := read(t, path)
			asmtest.Compare(t, assemblers.Ours(t, text), assemblers.GNU(t, text))
		})
	}
}

func TestWindowsFile(t *testing.T) {
	text := read(t, "testdata/sample.s")
	got, _, _ := assemble("\ufeff" + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\r\n"))
	asmtest.Compare(t, got, assemblers.Ours(t, text))
}

func TestDistancesSettle(t *testing.T) {
	// The number is too big for a byte only once the jump has grown.
	const text = "a: add $c-a, %rcx; jmp d; .skip 120, 1; c: .skip 9, 1; d:"
	want := assemblers.Ours(t, "add $132, %rcx; jmp d; .skip 129, 1; d:")
	asmtest.Compare(t, assemblers.Ours(t, text), want)
}

func TestLines(t *testing.T) {
	o, _, _ := assemble("nop\n\n# two more\nnop; nop\nret")
	for offset, want := range []uint32{1, 4, 4, 5} {
		if got := o.Positions[o.Pieces[0].PosAt(uint32(offset))].Line; got != want {
			t.Errorf("offset %d is on line %d, want %d", offset, got, want)
		}
	}
}

var mistakes = []struct{ text, want string }{
	{"frob %rax", "1:1: unknown instruction frob"},
	{"nop\n\t.frob", "2:2: unknown directive .frob"},
	{"mov %rax, %ecx", "1:1: mov does not take %rax and %ecx"},
	{"movl %rax, %rcx", "1:1: movl does not take %rax and %rcx"},
	{"mov (%rax), (%rcx)", "1:1: mov does not take memory and memory"},
	{"add $0x80000000, %rax", "1:1: add does not take the number 2147483648 and %rax"},
	{"pshufd $256, %xmm0, %xmm0", "1:1: pshufd does not take the number 256, %xmm0 and %xmm0"},
	{"imul $0x100000000, %rax, %rax", "1:1: imul does not take"},
	{"shl %dl, %eax", "1:1: shl does not take"},
	{"mov $x, %al", "1:1: mov does not take an address and %al"},
	{"push", "1:1: push does not take an empty list of operands"},
	{"mov $1, (%rax)", "1:1: mov needs a size suffix here"},
	{"movzx (%rax), %eax", "1:1: movzx needs a size suffix here"},
	{"mov %ah, %al", "1:5: unknown register %ah"},
	{"mov %rax %rcx", "1:10: expected a comma or the end of the statement, found %"},
	{"mov (%eax), %al", "1:7: an address needs 64-bit registers, not %eax"},
	{"mov (%rax,%rsp), %al", "1:12: %rsp cannot be an index"},
	{"mov (%rip,%rax), %al", "1:12: an address relative to %rip cannot have an index"},
	{"mov (%rax,%rax,3), %al", "1:16: expected a scale of 1, 2, 4 or 8, found 3"},
	{"mov (%rax", `1:10: expected ")" at the end of the statement`},
	{"mov 0x80000000(%rax), %al", "1:5: the offset 2147483648 does not fit"},
	{"mov %gs:0, %rax", "1:6: the only segment is %fs"},
	{"mov x@GOTPCREL, %rax", "1:5: @GOTPCREL and @gottpoff go with (%rip)"},
	{"mov x@tpoff(%rip), %rax", "1:5: @tpoff does not go with (%rip)"},
	{"call x@got", "1:8: expected PLT, GOTPCREL, tpoff or gottpoff after @"},
	{"jmp %rax", "1:5: an indirect jump or call needs a *"},
	{"jmp 16", "1:5: expected a label or a symbol to branch to"},
	{"jmp 1f", "1:5: no label 1: comes after this"},
	{"jmp 1b; 1:", "1:5: no label 1: comes before this"},
	{"jmp .Lgone", "1:5: the local label .Lgone is not defined"},
	{"lock add %eax, %ecx", "1:6: lock needs an instruction that reads and writes memory"},
	{"lea %fs:8, %rax", "1:1: lea ignores %fs"},
	{"rep nop", "1:5: nop cannot be repeated"},
	{"rep", "1:1: expected an instruction after rep"},
	{"a:\na:", "2:1: a is already defined, on line 1"},
	{".set a, b\n.set b, a\n.byte a", "1:6: a is defined in terms of itself"},
	{".globl a\na = 1", "2:1: other files can see a only if it names a place"},
	{"a: nop\n.size a, 2", "2:10: expected a number from 0 to 1, not 2"},
	{".byte 256", "1:7: 256 does not fit in 8 bits"},
	{".short -32769", "1:8: -32769 does not fit in 16 bits"},
	{".byte x", "1:7: an address does not fit in 8 bits"},
	{".quad 18446744073709551616", "1:7: 18446744073709551616 is not a number"},
	{".quad x + y", "1:9: two addresses cannot be added"},
	{".quad x - y", "1:7: data can hold a symbol"},
	{".quad x * 2", "1:9: * needs numbers"},
	{".quad 1 / 0", "1:9: division by zero"},
	{".quad " + strings.Repeat("(", 1e5), "1:208: this expression is nested more than 200 deep"},
	{`.ascii "a`, "1:8: this string has no closing quote"},
	{`.ascii "\q"`, "1:8: unknown escape"},
	{"nop /* a", "1:5: this comment has no closing */"},
	{"\x00", `1:1: unexpected character '\x00'`},
	{".balign 3", "1:9: the alignment 3 is not a power of two"},
	{".p2align 13", "1:10: expected a number from 0 to 12"},
	{".zero -1", "1:7: expected a number from 0 to"},
	{".zero x", "1:7: expected a number here, not an address"},
	{".zero 1<<39; a: nop", "1:7: a file may have at most 64 MiB of filling"},
	{".bss; nop", "1:7: this section holds only zeros"},
	{".bss; .skip 1, 1", "1:16: this section holds only zeros"},
	{".section odd", "1:10: the section odd needs flags"},
	{".section .init_array.5", "1:10: .init_array takes no priority"},
	{"a: .skip b-a+1, 1; b:", "1:1: the size of this code keeps changing"},
}

func TestMistakes(t *testing.T) {
	for _, c := range mistakes {
		_, _, diags := assemble(c.text)
		var got []string
		for _, d := range diags {
			got = append(got, fmt.Sprintf("%v: %s", d.File.Position(d.Start), d.Message))
		}
		if len(got) != 1 || diags[0].Stage != diag.Assemble || !strings.HasPrefix(got[0], "a.s:"+c.want) {
			t.Errorf("%.40q: got %q, want %s", c.text, got, c.want)
		}
	}
}

func TestEveryBadLineIsReported(t *testing.T) {
	if _, _, diags := assemble("frob\nnop\n.frob; mov %rax"); len(diags) != 2 {
		t.Errorf("got %d diagnostics for two lines that do not parse", len(diags))
	}
	if _, _, diags := assemble(strings.Repeat("mov %rax\n", 1000)); len(diags) != diag.Limit+1 {
		t.Errorf("got %d diagnostics, want one past the limit", len(diags))
	}
}

// Any text gives diagnostics within it, or else an object that can be stored and
// linked, and a listing that assembles.
func FuzzAssemble(f *testing.F) {
	f.Add(read(f, "testdata/sample.s"))
	f.Add("ja \"\xb0\"; jmp \"two\\nlines\"; call \"a\\0b\"") // names that a listing must quote
	for _, c := range mistakes {
		f.Add(c.text[:min(len(c.text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		o, listing, diags := assemble(text)
		for _, d := range diags {
			if d.Start > d.End || int(d.End) > len(d.File.Text) {
				t.Fatalf("%s: at %d to %d", d.Message, d.Start, d.End)
			}
		}
		var size uint64
		for _, p := range o.Pieces {
			size += p.Size()
		}
		if len(diags) > 0 || size > 1<<20 {
			return
		}
		assemblers.Ours(t, listing)
		if _, err := obj.Decode(obj.Encode(o), reloc.Machine()); err != nil {
			t.Fatal(err)
		}
		link.Link(amd64.Link(), []*obj.Object{o}, link.Options{})
	})
}
