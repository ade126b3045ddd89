package amd64_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"ww/internal/arch/amd64"
	"ww/internal/arch/asmtest"
	"ww/internal/backend"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/ir/irgen"
	"ww/internal/obj"
	"ww/internal/source"
)

var assemblers = asmtest.For("amd64")

func parse(t *testing.T, text string) (*ir.Module, []*ir.Func) {
	t.Helper()
	m, funcs, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return m, funcs
}

func build(m *ir.Module, funcs []*ir.Func, options backend.Options, assembly ...string) (*obj.Object, diag.List) {
	var diags diag.List
	b := backend.New(amd64.Backend{}, m, options)
	for _, f := range funcs {
		b.Func(f)
	}
	for _, text := range assembly {
		b.Assemble(source.FromText("a.s", "a.s", text), &diags)
	}
	return b.Finish(), diags
}

func checkListing(t *testing.T, assemble asmtest.Assembler, m *ir.Module, funcs []*ir.Func, optimize bool, assembly ...string) {
	t.Helper()
	var listing strings.Builder
	o, diags := build(m, funcs, backend.Options{Optimize: optimize, Verify: true, Listing: &listing}, assembly...)
	for _, d := range diags {
		t.Fatal(d.Message)
	}
	asmtest.Compare(t, assemble(t, withExchangesAsBytes(t, listing.String())), o)
}

// withExchangesAsBytes spells out each exchange of RAX and another register, for which GNU as has a shorter encoding.
func withExchangesAsBytes(t *testing.T, listing string) string {
	exchange := regexp.MustCompile(`xchgq (%rax, %r\w+|%r\w+, %rax)`)
	return exchange.ReplaceAllStringFunc(listing, func(text string) string {
		code := assemblers.Ours(t, text).Pieces[0].Bytes
		return fmt.Sprintf(".byte %d, %d, %d", code[0], code[1], code[2])
	})
}

func TestListingGivesTheSameCode(t *testing.T) {
	assemblers.WithBoth(t, func(t *testing.T, assemble asmtest.Assembler) {
		for seed := range uint64(20) {
			m, funcs := irgen.Generate(seed)
			checkListing(t, assemble, m, funcs, seed%2 == 1)
		}
	})
}

const data = `
local constant @text bytes "a\"\x00b" size 9
global constant @pointers size 24 align 8 reloc 8 @text+2 reloc 0 @outside
global variable @some size 4096 align 16 bytes "\x01\x00"
weak variable @none size 100 align 4 bytes "\x00\x00"
global threadlocal @mine size 8 align 8 bytes "\x07"
local threadlocal @blank size 8 align 8
foreign variable @outside
init @first
init @second
fini @first
local func @first() {
	return
}
local func @second() {
	return
}
`

func TestData(t *testing.T) {
	m, funcs := parse(t, data)
	o, _ := build(m, funcs, backend.Options{})
	type shape struct {
		kind         obj.Kind
		bytes, zeros uint64
	}
	got := map[string]shape{}
	for _, s := range o.Syms {
		if p := o.Pieces[s.Piece]; s.Binding.Defined() {
			got[s.Name] = shape{p.Kind, uint64(len(p.Bytes)), p.Zeros}
		}
	}
	for name, want := range map[string]shape{
		"text": {obj.ReadOnly, 4, 5}, "pointers": {obj.ReadOnly, 16, 8}, "some": {obj.Data, 1, 4095},
		"none": {obj.Zero, 0, 100}, "mine": {obj.ThreadData, 1, 7}, "blank": {obj.ThreadZero, 0, 8},
	} {
		if got[name] != want {
			t.Errorf("%s is %v, want %v", name, got[name], want)
		}
	}
	arrays := map[obj.Kind]string{}
	for _, p := range o.Pieces {
		for _, r := range p.Relocs {
			arrays[p.Kind] += o.Syms[r.Sym].Name + " "
		}
	}
	if arrays[obj.InitArray] != "first second " || arrays[obj.FiniArray] != "first " {
		t.Errorf("the pieces refer to %v", arrays)
	}
}

// The files and the module all have a private "first".
func TestListingOfDataAndAssembly(t *testing.T) {
	sample, err := os.ReadFile("att/testdata/sample.s")
	if err != nil {
		t.Fatal(err)
	}
	const private = "first: lea 1f(%rip), %rax; call first; .data; 1: .quad first"
	assemblers.WithBoth(t, func(t *testing.T, assemble asmtest.Assembler) {
		m, funcs := parse(t, data)
		checkListing(t, assemble, m, funcs, false, private, "nop;"+private)
		m, funcs = parse(t, "")
		checkListing(t, assemble, m, funcs, false, string(sample))
	})
}

func TestClashingDefinitions(t *testing.T) {
	for name, files := range map[string][]string{
		"second": {".globl second; second: ret"},
		"some":   {".weak some; some: ret"},
		"twice":  {".globl twice; twice: ret", ".globl twice; twice: ret"},
	} {
		m, funcs := parse(t, data)
		_, diags := build(m, funcs, backend.Options{}, files...)
		if len(diags) != 1 || !strings.HasPrefix(diags[0].Message, name+" is already defined") {
			t.Errorf("%s: got %v", name, diags)
		}
	}
}
