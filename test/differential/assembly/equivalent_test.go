package assembly

// Two assemblers may choose different bytes for the same code: the length of a
// jump across padding, the padding that follows from that, the form of xchg, and
// whether a function's reference to itself is left to the linker. A function
// whose bytes differ is therefore disassembled, by Go's x86asm, to a text in
// which places are instruction numbers, and the texts are compared instead.
// On arm64 only the last of those is a choice.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"ww/internal/arch/amd64/reloc"
	"ww/internal/arch/asmtest"
	"ww/internal/obj"
)

// wantEquivalent changes the objects.
func wantEquivalent(t *testing.T, got, want *obj.Object) {
	t.Helper()
	a, b := functions(got), functions(want)
	for i := range min(len(a), len(b)) {
		switch p, q := &got.Pieces[a[i]], &want.Pieces[b[i]]; {
		case got.Machine != reloc.Machine():
			p.Relocs, q.Relocs = resolveOwn(got, a[i]), resolveOwn(want, b[i])
		case !bytes.Equal(p.Bytes, q.Bytes):
			disassemble(t, got, a[i])
			disassemble(t, want, b[i])
		}
	}
	asmtest.Compare(t, got, want)
}

func functions(o *obj.Object) (ids []obj.PieceID) {
	for i, p := range o.Pieces {
		if p.Kind == obj.Text && len(p.Bytes) > 0 {
			ids = append(ids, obj.PieceID(i))
		}
	}
	return ids
}

type instruction struct {
	x86asm.Inst
	// target is the offset in the function that it refers to, or -1.
	target int
	relocs []obj.Reloc
}

// A function is code, followed by the jump tables and literals that the code refers to.
type function struct {
	code []instruction
	// number gives the instruction at an offset, or the one after the padding there.
	number map[int]int
	// isTable has an entry for the offset of each datum.
	isTable map[int]bool
}

// disassemble replaces a piece's bytes with text, and moves its relocations to their lines.
func disassemble(t *testing.T, o *obj.Object, id obj.PieceID) {
	p := &o.Pieces[id]
	f := decode(t, p.Bytes, resolveOwn(o, id))
	data := slices.Sorted(maps.Keys(f.isTable))
	var text []byte
	p.Relocs = nil
	for _, in := range f.code {
		for _, r := range in.relocs {
			r.Offset = uint32(len(text))
			p.Relocs = append(p.Relocs, r)
		}
		text = fmt.Appendf(text, "%v", in.Inst)
		if slices.Contains(data, in.target) {
			text = fmt.Appendf(text, " datum %d", slices.Index(data, in.target))
		} else if in.target >= 0 {
			text = fmt.Appendf(text, " to %d", f.numberAt(t, in.target))
		}
		text = append(text, '\n')
	}
	for i, start := range data {
		item := p.Bytes[start:append(data, len(p.Bytes))[i+1]]
		if !f.isTable[start] {
			text = fmt.Appendf(text, "%x, aligned %t\n", item[:16], start%16 == 0)
			continue
		}
		// Targets come before the table, unlike the padding that may follow it.
		for ; len(item) >= 4 && int16(binary.LittleEndian.Uint16(item[2:])) == -1; item = item[4:] {
			text = fmt.Appendf(text, "case %d\n", f.numberAt(t, start+int(int32(binary.LittleEndian.Uint32(item)))))
		}
	}
	for i := range o.Syms {
		if s := &o.Syms[i]; s.Binding.Defined() && s.Piece == id && s.Offset == 0 && s.Size == p.Size() {
			s.Size = uint64(len(text))
		}
	}
	p.Bytes = text
}

// resolveOwn fills in a piece's references to itself, and returns its other relocations.
func resolveOwn(o *obj.Object, id obj.PieceID) []obj.Reloc {
	p := &o.Pieces[id]
	return slices.DeleteFunc(slices.Clone(p.Relocs), func(r obj.Reloc) bool {
		s := o.Syms[r.Sym]
		isOwn := s.Binding.Defined() && s.Piece == id && asmtest.IsRelative(o.Machine, r.Kind)
		if isOwn {
			asmtest.PutDistance(o.Machine, p.Bytes, r, int64(s.Offset)+r.Addend)
		}
		return isOwn
	})
}

func decode(t *testing.T, code []byte, relocs []obj.Reloc) *function {
	f := &function{number: map[int]int{}, isTable: map[int]bool{}}
	for at, end := 0, len(code); at < end; {
		inst, err := x86asm.Decode(code[at:end], 64)
		if err != nil {
			t.Fatalf("cannot decode % x: %v", code[at:min(at+15, end)], err)
		}
		in, next := instruction{Inst: inst, target: -1}, at+inst.Len
		for _, r := range relocs {
			if at <= int(r.Offset) && int(r.Offset) < next {
				in.relocs = append(in.relocs, r)
			}
		}
		if in.relocs == nil && in.takeTarget(next) && in.target >= next {
			f.isTable[in.target], end = in.Op == x86asm.LEA, min(end, in.target)
		}
		if in.Op == x86asm.XCHG && in.Args[0].String() > in.Args[1].String() {
			in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
		}
		f.number[at], at = len(f.code), next
		if in.Op != x86asm.NOP {
			f.code = append(f.code, in)
		}
	}
	return f
}

// takeTarget moves a relative operand's distance to target, and reports whether the operand is in memory.
func (in *instruction) takeTarget(next int) (isMemory bool) {
	for i, arg := range in.Args {
		switch arg := arg.(type) {
		case x86asm.Rel:
			in.target, in.Args[i] = next+int(arg), x86asm.Rel(0)
		case x86asm.Mem:
			if arg.Base == x86asm.RIP {
				in.target, in.Args[i] = next+int(int32(arg.Disp)), x86asm.Mem{Base: x86asm.RIP}
				return true
			}
		}
	}
	return false
}

func (f *function) numberAt(t *testing.T, offset int) int {
	n, ok := f.number[offset]
	if !ok {
		t.Fatalf("no instruction starts at the target %#x", offset)
	}
	return n
}

func TestDisassemblyHidesOnlyAnAssemblersChoices(t *testing.T) {
	describe := func(code string) []string {
		o := asmtest.For("amd64").Ours(t, code)
		disassemble(t, o, functions(o)[0])
		return asmtest.Describe(o)
	}
	const base = "je 1f; inc %eax; 1: xchg %rax, %rdx; call f; ret"
	for code, same := range map[string]bool{
		".byte 0x0f, 0x84; .long 3; inc %eax; nop; .byte 0x48, 0x92; call f; ret": true,
		"jne 1f; inc %eax; 1: xchg %rax, %rdx; call f; ret":                       false,
		"je 1f; 1: inc %eax; xchg %rax, %rdx; call f; ret":                        false,
		"je 1f; inc %rax; 1: xchg %rax, %rdx; call f; ret":                        false,
		"je 1f; inc %eax; 1: xchg %rax, %rdx; call g; ret":                        false,
	} {
		if slices.Equal(describe(code), describe(base)) != same {
			t.Errorf("%q: want equivalent to be %t", code, same)
		}
	}
}
