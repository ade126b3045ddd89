package arm64_test

import (
	"testing"

	"ww/internal/arch/arm64/asm"
	"ww/internal/arch/arm64/reloc"
	"ww/internal/arch/native"
	"ww/internal/ir/irgen"
	"ww/internal/obj"
	"ww/test/harness/emulate"
)

// run returns the result of a function.
func run(t *testing.T, write func(b *asm.Buffer)) uint64 {
	t.Helper()
	platform := emulate.Target("arm64")
	emulate.Require(t, platform)
	var b asm.Buffer
	write(&b)
	o, piece := &obj.Object{Machine: reloc.Machine()}, b.Finish()
	piece.Align = asm.InstSize
	o.Define(o.AddSym(obj.Symbol{Name: irgen.Entry}), obj.Global, piece)
	outcome, err := native.Run(platform, t.TempDir(), o)
	if err != nil {
		t.Fatal(err)
	}
	return outcome.Result
}

// Each branch is taken forwards, not taken, and taken backwards, over gaps at the edge of its reach. A gap traps.
func TestBranchesPastTheirRange(t *testing.T) {
	x0, x1 := asm.X.Of(asm.R0), asm.X.Of(asm.R0+1)
	for reach, ifZero := range map[int]func(*asm.Buffer, asm.Label){
		32 << 10: func(b *asm.Buffer, to asm.Label) { b.Op(asm.TBZ, x1, asm.Imm(40), asm.ToLabel(to)) },
		1 << 20:  func(b *asm.Buffer, to asm.Label) { b.Op(asm.CBZ, x1, asm.ToLabel(to)) },
		1<<20 + asm.InstSize: func(b *asm.Buffer, to asm.Label) {
			b.Op(asm.CMP, x1, asm.Imm(0))
			b.JumpIf(asm.Equal, to)
		},
	} {
		got := run(t, func(b *asm.Buffer) {
			b.MoveNumber(asm.R0, 0)
			for gap := reach - 12*asm.InstSize; gap <= reach; gap += asm.InstSize {
				ahead, behind, next := b.NewLabel(), b.NewLabel(), b.NewLabel()
				b.MoveNumber(x1.Reg, 0)
				ifZero(b, ahead)
				b.Bind(behind)
				b.Op(asm.ADD, x0, x0, asm.Imm(1))
				b.Jump(next)
				b.Zeros(gap)
				b.Bind(ahead)
				b.Op(asm.ADD, x0, x0, asm.Imm(100))
				b.MoveNumber(x1.Reg, 1<<40)
				ifZero(b, behind)
				b.MoveNumber(x1.Reg, 0)
				ifZero(b, behind)
				b.Trap()
				b.Bind(next)
			}
			b.Op(asm.RET)
		})
		if got != 13*101 {
			t.Errorf("with a reach of %d, got %d", reach, got)
		}
	}
}

func TestJumpTablePastItsRange(t *testing.T) {
	for _, gap := range []int{0, 1<<20 - 8*asm.InstSize, 1<<20 - 7*asm.InstSize, 17<<20 + 1000} {
		got := run(t, func(b *asm.Buffer) {
			wrong, right := b.NewLabel(), b.NewLabel()
			b.MoveNumber(asm.R0, 1)
			b.JumpThrough(b.JumpTable([]asm.Label{wrong, right}), asm.W.Of(asm.R0))
			b.Bind(wrong)
			b.Trap()
			b.Zeros(gap)
			b.Bind(right)
			b.MoveNumber(asm.R0, 42)
			b.Op(asm.RET)
		})
		if got != 42 {
			t.Errorf("with a gap of %d, got %d", gap, got)
		}
	}
}

func TestEveryNumberIsMadeWhole(t *testing.T) {
	halfwords := []uint64{0, 1, 0x1234, 0x8000, 0xFFFF}
	var want uint64
	got := run(t, func(b *asm.Buffer) {
		sum, number := asm.X.Of(asm.R0), asm.X.Of(asm.R0+1)
		b.MoveNumber(sum.Reg, 0)
		for i := range 5 * 5 * 5 * 5 {
			n := halfwords[i%5] | halfwords[i/5%5]<<16 | halfwords[i/25%5]<<32 | halfwords[i/125]<<48
			b.MoveNumber(number.Reg, n)
			b.Op(asm.ADD, sum, number, sum.With(asm.ShiftRight, 1))
			b.Op(asm.EOR, sum, sum, sum.With(asm.ShiftLeft, 7))
			b.MoveFloat(asm.V0, n)
			b.Move(asm.X, number.Reg, asm.V0)
			b.Op(asm.ADD, sum, sum, number)
			want = n + want>>1
			want = (want ^ want<<7) + n
		}
		b.Op(asm.RET)
	})
	if got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
}
