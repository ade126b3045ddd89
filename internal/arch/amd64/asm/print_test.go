package asm_test

import (
	"bytes"
	"strings"
	"testing"

	. "ww/internal/arch/amd64/asm"
	"ww/internal/arch/amd64/reloc"
	"ww/internal/arch/asmtest"
	"ww/internal/backend/mc"
	"ww/internal/ir"
	"ww/internal/obj"
)

var assemblers = asmtest.For("amd64")

func newListedBuffer() *Buffer {
	return &Buffer{Buffer: mc.Buffer{Listing: &mc.Listing{Symbols: mc.NewSymbols(ir.NewModule(), reloc.Machine())}}}
}

func TestEveryFormIsReadBack(t *testing.T) {
	const stride = 7 // shares no factor with the number of registers, so each is still met
	b := newListedBuffer()
	for i, in := range everyInst() {
		// GNU as has a shorter encoding for an exchange of RAX and another register,
		// and neither assembler lets a segment pass for part of LEA's sum.
		isSpecial := in.Op == XCHG && (in.Dst == R(RAX) || in.Src == R(RAX)) || in.Op == LEA && in.Src.IsInFS()
		if (i%stride == 0 || in.Src.Kind() == Absent) && !isSpecial {
			b.Bind(b.NewLabel())
			b.Emit(in)
		}
	}
	end := b.NewLabel()
	b.Bind(end)
	want, lines := b.Finish().Bytes, strings.Split(string(b.Listing.Text), "\n")
	assemblers.WithBoth(t, func(t *testing.T, assemble asmtest.Assembler) {
		var got []byte
		for _, p := range assemble(t, string(b.Listing.Text)).Pieces {
			got = append(got, p.Bytes...)
		}
		for l := range end {
			if from, to := b.Offset(l), b.Offset(l+1); !bytes.HasPrefix(got[from:], want[from:to]) {
				t.Fatalf("%s: got % .16x, want % x", lines[2*l+1], got[from:], want[from:to])
			}
		}
	})
}

func TestListingOfSymbolsAndLabels(t *testing.T) {
	b := newListedBuffer()
	syms, top, out := b.Listing.Symbols, b.NewLabel(), b.NewLabel()
	b.Bind(top)
	for _, name := range []string{"plain", "rax", "9lives", "$x", "é", "a.org/b.f[(int, *u8) | x]", `q"uo\te`, "a@PLT", "a;b#c"} {
		sym, thread := syms.Named(name), syms.Named(name+".thread")
		b.Call(sym)
		b.Op2(CMP, L, SymMem(sym, -8), Imm(1000))
		b.Op2(MOV, Q, R(R9), GOTMem(sym))
		b.Op2(LEA, Q, R(RAX), Mem(RAX, 4).WithSym(ThreadRef, thread))
		b.Op2(ADD, Q, R(RAX), Mem(RIP, 0).WithSym(ThreadGOTRef, thread))
		b.JumpIf(Sign, out)
		b.Align(16, 10)
		b.Op2(MULSD, Unsized, R(X3), b.Literal(uint64(len(name)), 0))
		b.Jump(top)
	}
	b.Op2(LEA, Q, R(RCX), LabelMem(b.JumpTable([]Label{top, out})))
	b.Bind(out)
	b.Emit(Inst{Op: STOS, Size: W, Prefix: Rep})
	b.Emit(Inst{Op: XADD, Size: W, Prefix: Lock, Dst: Mem(R8, 0).InFS(), Src: R(RAX)})
	b.Bytes([]byte("\"\\\n\x001\xff#;"))
	b.Address(obj.PC32, syms.Named("plain"), 3)
	syms.Object.AddPiece(b.Finish())
	assemblers.WithBoth(t, func(t *testing.T, assemble asmtest.Assembler) {
		asmtest.Compare(t, assemble(t, string(b.Listing.Text)), syms.Object)
	})
}
