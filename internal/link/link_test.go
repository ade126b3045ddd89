package link_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ww/internal/arch/amd64"
	"ww/internal/arch/amd64/reloc"
	"ww/internal/diag"
	"ww/internal/link"
	"ww/internal/obj"
	"ww/internal/source"
	"ww/internal/srcpos"
)

// A builder makes an object from hexadecimal.
type builder struct{ *obj.Object }

func object(name string) builder { return builder{&obj.Object{Name: name}} }

func (b builder) sym(name string) obj.SymID {
	if i := slices.IndexFunc(b.Syms, func(s obj.Symbol) bool { return s.Name == name }); i >= 0 {
		return obj.SymID(i)
	}
	return b.AddSym(obj.Symbol{Name: name})
}

// A part appends to a piece.
type part func(builder, *obj.Piece)

func code(text string) part {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return func(_ builder, p *obj.Piece) { p.Bytes = append(p.Bytes, data...) }
}

func field(kind obj.RelocKind, name string, addend int64) part {
	return func(b builder, p *obj.Piece) {
		p.Relocs = append(p.Relocs, obj.Reloc{Offset: uint32(len(p.Bytes)), Kind: kind, Sym: b.sym(name), Addend: addend})
		p.Bytes = append(p.Bytes, bytes.Repeat([]byte{0xaa}, int(reloc.Machine().Relocs[kind].Size))...)
	}
}

func zeros(n uint64) part   { return func(_ builder, p *obj.Piece) { p.Zeros = n } }
func aligned(n uint32) part { return func(_ builder, p *obj.Piece) { p.Align = n } }

func line(n uint32) part {
	return func(b builder, p *obj.Piece) {
		if len(b.Files) == 0 {
			b.Files, b.Positions = []string{"main.ww"}, make([]srcpos.Position, 1)
		}
		p.Lines = append(p.Lines, obj.Line{Offset: uint32(len(p.Bytes)), Pos: srcpos.Pos(len(b.Positions))})
		b.Positions = append(b.Positions, srcpos.Position{Line: n})
	}
}

func (b builder) def(name string, binding obj.Binding, kind obj.Kind, parts ...part) builder {
	p := obj.Piece{Kind: kind}
	for _, add := range parts {
		add(b, &p)
	}
	b.Define(b.sym(name), binding, p)
	return b
}

// start defines an entry point that exits with what the parts leave in eax.
func (b builder) start(parts ...part) builder {
	return b.def(link.Entry, obj.Global, obj.Text, append(parts, code("89c7 b83c000000 0f05"))...)
}

// returning defines a function that returns n.
func (b builder) returning(name string, binding obj.Binding, n byte) builder {
	return b.def(name, binding, obj.Text, aligned(16), code(fmt.Sprintf("b8%02x000000 c3", n)))
}

func (b builder) optional(name string) builder {
	b.AddSym(obj.Symbol{Name: name, Binding: obj.Optional})
	return b
}

func call(name string) part {
	return func(b builder, p *obj.Piece) {
		code("e8")(b, p)
		field(reloc.Call32, name, -4)(b, p)
	}
}

func objectsOf(builders []builder) (objects []*obj.Object) {
	for _, b := range builders {
		objects = append(objects, b.Object)
	}
	return objects
}

func mustLink(t testing.TB, builders ...builder) []byte {
	t.Helper()
	exe, diags := link.Link(amd64.Link(), objectsOf(builders), link.Options{})
	if len(diags) > 0 {
		t.Fatal(describe(diags))
	}
	return exe
}

func describe(diags diag.List) (lines []string) {
	add := func(at diag.Span, message string) {
		if at.File != nil {
			message = fmt.Sprintf("%v: %s [%s]", at.File.Position(at.Start), message, at.File.Text[at.Start:at.End])
		}
		lines = append(lines, message)
	}
	for _, d := range diags {
		add(d.Span, d.Stage.String()+": "+d.Message)
		for _, n := range d.Notes {
			add(n.Span, n.Message)
		}
	}
	return lines
}

// An image is an executable as debug/elf reads it.
type image struct {
	*elf.File
	syms map[string]elf.Symbol
}

func inspect(t *testing.T, exe []byte) image {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(exe))
	if err != nil {
		t.Fatal(err)
	}
	syms, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	im := image{f, map[string]elf.Symbol{}}
	for _, s := range syms {
		im.syms[s.Name] = s
	}
	return im
}

func (im image) prog(typ elf.ProgType) elf.ProgHeader {
	if i := slices.IndexFunc(im.Progs, func(p *elf.Prog) bool { return p.Type == typ }); i >= 0 {
		return im.Progs[i].ProgHeader
	}
	return elf.ProgHeader{}
}

// words returns the n 64-bit words that are loaded at an address.
func (im image) words(addr uint64, n int) []uint64 {
	words := make([]uint64, n)
	for _, p := range im.Progs {
		if p.Type == elf.PT_LOAD && addr-p.Vaddr < p.Filesz {
			data := make([]byte, 8*n)
			p.ReadAt(data, int64(addr-p.Vaddr))
			binary.Decode(data, binary.LittleEndian, words)
		}
	}
	return words
}

func TestOnlyReachablePiecesAreKept(t *testing.T) {
	im := inspect(t, mustLink(t,
		object("a").start(call("used")).def("unused", obj.Global, obj.Text, call("missing"), call("unused")),
		object("b").def("used", obj.Global, obj.Text, field(obj.PC32, "datum", 0), field(obj.PC32, ".L1", 0)).
			def("datum", obj.Local, obj.Data, code("01")).def(".L1", obj.Local, obj.ReadOnly, code("02")).
			def("huge", obj.Global, obj.Zero, zeros(1<<40))))
	for name, want := range map[string]bool{link.Entry: true, "used": true, "datum": true, "unused": false, "huge": false, ".L1": false} {
		if _, got := im.syms[name]; got != want {
			t.Errorf("symbol %s listed: %v, want %v", name, got, want)
		}
	}
	if im.Entry != im.syms[link.Entry].Value {
		t.Errorf("entry is %#x, want %#x", im.Entry, im.syms[link.Entry].Value)
	}
	if got := im.Section(".symtab").Info; got != 2 {
		t.Errorf("local symbols end at %d, want 2", got)
	}
}

func TestSegments(t *testing.T) {
	im := inspect(t, mustLink(t, object("a").
		start(field(obj.PC32, "r", 0), field(obj.PC32, "d", 0), field(obj.PC32, "z", 0)).
		def("r", obj.Local, obj.ReadOnly, aligned(64), code("01")).
		def("d", obj.Local, obj.Data, aligned(obj.MaxAlign), code("02")).
		def("z", obj.Local, obj.Zero, aligned(32), zeros(1<<30))))
	var end uint64
	pageSize := amd64.Link().PageSize
	for i, want := range []struct {
		sym   string
		align uint64
		flags elf.ProgFlag
	}{{"r", 64, elf.PF_R}, {link.Entry, 1, elf.PF_R | elf.PF_X}, {"d", obj.MaxAlign, elf.PF_R | elf.PF_W}} {
		p, addr := im.Progs[1+i], im.syms[want.sym].Value
		if p.Flags != want.flags || addr-p.Vaddr >= p.Filesz || addr%want.align != 0 {
			t.Errorf("%s is at %#x, and its segment is %+v", want.sym, addr, p.ProgHeader)
		}
		if p.Vaddr%pageSize != p.Off%pageSize || p.Vaddr/pageSize <= (end-min(end, 1))/pageSize || p.Filesz > 1<<20 {
			t.Errorf("segment %+v follows one that ends at %#x", p.ProgHeader, end)
		}
		end = p.Vaddr + p.Memsz
	}
	if z := im.syms["z"]; z.Value+z.Size != end || z.Value%32 != 0 {
		t.Errorf("z is %+v, and memory ends at %#x", z, end)
	}
	if got := im.prog(elf.PT_GNU_STACK).Flags; got != elf.PF_R|elf.PF_W {
		t.Errorf("the stack is %v", got)
	}
}

func TestLinkerSymbols(t *testing.T) {
	hooks := func(name string) builder {
		return object(name).returning(name, obj.Global, 0).
			def("init", obj.Local, obj.InitArray, aligned(8), field(obj.Abs64, name, 0)).
			def("fini", obj.Local, obj.FiniArray, aligned(8), field(obj.Abs64, name, 1))
	}
	var fields []part
	for _, name := range []string{"ehdr_start", "init_array_start", "init_array_end", "fini_array_start", "fini_array_end"} {
		fields = append(fields, field(obj.Abs64, "__"+name, 0))
	}
	im := inspect(t, mustLink(t, hooks("z"), hooks("a"), object("main").start(fields...)))
	got, z, a := im.words(im.Entry, 5), im.syms["z"].Value, im.syms["a"].Value
	if ident := binary.LittleEndian.AppendUint64(nil, im.words(got[0], 1)[0]); string(ident[:4]) != elf.ELFMAG {
		t.Errorf("__ehdr_start points at %q", ident)
	}
	arrays := [][]uint64{im.words(got[1], int(got[2]-got[1])/8), im.words(got[3], int(got[4]-got[3])/8)}
	if diff := cmp.Diff([][]uint64{{z, a}, {z + 1, a + 1}}, arrays); diff != "" {
		t.Error(diff)
	}
}

func TestThreadTemplate(t *testing.T) {
	im := inspect(t, mustLink(t, object("a").
		start(field(reloc.ThreadOffset32, "d", 1), field(reloc.ThreadOffset32, "z", 0)).
		def("z", obj.Global, obj.ThreadZero, aligned(64), zeros(8)).
		def("d", obj.Global, obj.ThreadData, aligned(4), code("07000000"))))
	tls := im.prog(elf.PT_TLS)
	if tls.Align != 64 || tls.Vaddr%64 != 0 || tls.Filesz != 4 || tls.Memsz != 72 || uint32(im.words(tls.Vaddr, 1)[0]) != 7 {
		t.Errorf("the template is %+v", tls)
	}
	if w := im.words(im.Entry, 1)[0]; int32(w) != -127 || int32(w>>32) != -64 {
		t.Errorf("offsets are %d and %d, want -127 and -64", int32(w), int32(w>>32))
	}
	if z := im.syms["z"]; z.Value != 64 || elf.ST_TYPE(z.Info) != elf.STT_TLS {
		t.Errorf("z is %+v", z)
	}
}

func TestDiagnostics(t *testing.T) {
	main := source.NewFile("main.ww", "src/main.ww", []byte("one\n\t two \nthree"))
	withSource := link.Options{Source: func(*obj.Object, string) *source.File { return main }}
	caller := func() builder {
		return object("a.o").start(line(1), code("90"), line(2), call("f"), line(3), call("f"))
	}
	for name, c := range map[string]struct {
		objects []builder
		opts    link.Options
		want    []string
	}{
		"no entry":    {want: []string{"link: undefined symbol '_start', where a program starts"}},
		"with source": {[]builder{caller()}, withSource, []string{"src/main.ww:2:3: link: undefined symbol 'f' [two]"}},
		"with line":   {[]builder{caller()}, link.Options{}, []string{"link: undefined symbol 'f'", "used in main.ww:2"}},
		"local is private": {[]builder{object("a.o").start(call("f")), object("b.o").returning("f", obj.Local, 0)}, withSource,
			[]string{"link: undefined symbol 'f'", "used in a.o"}},
		"optional elsewhere": {[]builder{object("a.o").optional("f"), object("b.o").start(call("f"))}, link.Options{},
			[]string{"link: undefined symbol 'f'", "used in b.o"}},
		"duplicate": {[]builder{caller(), object("b.o").returning("f", obj.Global, 0), object("c.o").returning("f", obj.Global, 0)}, link.Options{},
			[]string{"link: duplicate symbol 'f'", "defined in c.o", "also defined in b.o"}},
		"thread-local": {[]builder{object("a.o").start(field(obj.PC32, "v", 0)), object("b.o").def("v", obj.Global, obj.ThreadZero)}, link.Options{},
			[]string{"link: symbol 'v' is thread-local, but is used as an ordinary one", "used in a.o", "defined in b.o"}},
		"not thread-local": {[]builder{object("a.o").start(field(reloc.ThreadOffset32, "v", 0)).def("v", obj.Global, obj.Zero)}, link.Options{},
			[]string{"link: symbol 'v' is not thread-local, but is used as if it were", "used in a.o", "defined in a.o"}},
		"far addend": {[]builder{object("a.o").start(field(reloc.Abs32Signed, link.Entry, 1<<31))}, link.Options{},
			[]string{"link: the address '_start+2147483648' does not fit in its field (R_X86_64_32S)", "used in a.o"}},
		"one huge datum": {[]builder{object("a.o").start(field(obj.PC32, "v", 0)).def("v", obj.Local, obj.Zero, zeros(1<<64-1))}, link.Options{},
			[]string{"link: the program's code and data do not fit in 2 GiB: 'v' takes 18446744073709551615 bytes", "defined in a.o"}},
		"two large data": {[]builder{object("a.o").start(field(obj.PC32, "v", 0), field(obj.PC32, "w", 0)).
			def("v", obj.Local, obj.Zero, zeros(1<<30)).def("w", obj.Local, obj.Data, code("01"), zeros(1<<30))}, link.Options{},
			[]string{"link: the program's code and data do not fit in 2 GiB: 'w' takes 1073741825 bytes", "defined in a.o"}},
	} {
		exe, diags := link.Link(amd64.Link(), objectsOf(c.objects), c.opts)
		if diff := cmp.Diff(c.want, describe(diags)); diff != "" || exe != nil {
			t.Errorf("%s: %d bytes of output; %s", name, len(exe), diff)
		}
	}
}

// chain returns objects whose functions each call the next.
func chain(objects, functions int) []builder {
	all := []builder{object("main").start(call("p0.f0"))}
	for p := range objects {
		b := object(fmt.Sprint(p))
		for f := range functions {
			next := fmt.Sprintf("p%d.f%d", (p+(f+1)/functions)%objects, (f+1)%functions)
			b.def(fmt.Sprintf("p%d.f%d", p, f), obj.Global, obj.Text, aligned(16), code(strings.Repeat("90", 200)), call(next))
		}
		all = append(all, b)
	}
	return all
}

func TestLinkingTwiceGivesTheSameBytes(t *testing.T) {
	objects := chain(5, 20)
	if !bytes.Equal(mustLink(t, objects...), mustLink(t, objects...)) {
		t.Error("the outputs differ")
	}
}

func BenchmarkLink(b *testing.B) {
	objects := chain(100, 100)
	for b.Loop() {
		mustLink(b, objects...)
	}
}
