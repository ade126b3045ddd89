package mc

// Branch relaxation. Every jump to a label starts in its short form.
// A pass lays out the gaps, then lengthens the jumps that fall short. Jumps
// never shrink again, so the passes end, and real code needs two or three.
// Contrived code can lengthen one jump a pass; after maxPasses all jumps are
// made long, which keeps the cost linear.

import (
	"encoding/binary"
	"fmt"

	"ww/internal/obj"
)

const maxPasses = 24

// An Encoder writes the code that depends on the layout, for one processor.
type Encoder interface {
	// AppendJump appends a jump of the given size. The distance is from its end.
	AppendJump(out []byte, j Jump, size uint32, distance int32) []byte
	// AppendNops appends size bytes of instructions that do nothing.
	AppendNops(out []byte, size int) []byte
	// PutDistance completes the four bytes of an instruction that refers to a label.
	PutDistance(field []byte, distance int32)
	// Trap returns a byte that stops a program which runs into it.
	Trap() byte
}

// A Jump goes to a label, in a short form if that reaches and else in a long one.
type Jump struct {
	To Label
	// Form is the Encoder's own name for the jump, such as its condition.
	Form uint32
	// Short and Long are the sizes of the forms, in bytes.
	Short, Long uint8
	// ReachBits is the width of the signed distances that the short form reaches.
	// It measures them from Origin bytes before its end.
	ReachBits, Origin uint8
}

func (j *Jump) reaches(distance int32) bool {
	beyond := (distance + int32(j.Origin)) >> (j.ReachBits - 1)
	return beyond == 0 || beyond == -1
}

type gapKind uint8

const (
	jump gapKind = iota
	nopPadding
	bytePadding
)

// A gap is a part of the piece whose size depends on the layout.
type gap struct {
	at    uint32 // in Buffer.Code
	size  uint32
	total uint32 // the size of this gap and all before it
	kind  gapKind

	jump Jump

	fill         byte
	align, limit uint16
}

// AddJump appends a jump, and lists nothing.
func (b *Buffer) AddJump(j Jump) {
	b.gaps = append(b.gaps, gap{at: uint32(len(b.Code)), size: uint32(j.Short), kind: jump, jump: j})
}

func (b *Buffer) addAlignment(kind gapKind, n, limit uint32, fill byte) {
	g := gap{at: uint32(len(b.Code)), kind: kind, fill: fill, align: uint16(n), limit: uint16(min(limit, n-1))}
	b.align, b.gaps = max(b.align, n), append(b.gaps, g)
	if b.Listing != nil {
		b.Listing.alignment(&g)
	}
}

// Finish returns what has been appended, as a piece of kind Text that shares no
// storage with the buffer. Every label that is referred to must be bound.
func (b *Buffer) Finish(e Encoder) obj.Piece {
	b.appendTables(e.Trap())
	b.layOut()
	for pass := 0; b.lengthen(pass >= maxPasses); pass++ {
		b.layOut()
	}
	p := obj.Piece{Kind: obj.Text, Align: b.align, Bytes: b.fillGaps(e), Relocs: b.placeRelocs()}
	for _, f := range b.fixups {
		field, distance := p.Bytes[b.OffsetOf(f.field):], b.Offset(f.to)-b.OffsetOf(f.from)+uint32(f.addend)
		if f.isData {
			binary.LittleEndian.PutUint32(field, distance)
		} else {
			e.PutDistance(field, int32(distance))
		}
	}
	if len(b.lines) > 0 {
		p.Lines = make([]obj.Line, len(b.lines))
		for i, l := range b.lines {
			p.Lines[i] = obj.Line{Offset: b.OffsetOf(l.at), Pos: l.pos}
		}
	}
	return p
}

// Offset returns where a label is, between Finish and Reset.
func (b *Buffer) Offset(l Label) uint32 {
	at := b.labels[l]
	if at == unbound {
		panic(fmt.Sprintf("label %d is not bound", l))
	}
	return b.OffsetOf(at)
}

// OffsetOf returns where a place is, between Finish and Reset.
func (b *Buffer) OffsetOf(at Place) uint32 {
	if at.gaps == 0 {
		return at.code
	}
	return at.code + b.gaps[at.gaps-1].total
}

func (b *Buffer) layOut() {
	var total uint32
	for i := range b.gaps {
		g := &b.gaps[i]
		if g.kind != jump {
			g.size = -(g.at + total) & uint32(g.align-1)
			if g.size > uint32(g.limit) {
				g.size = 0
			}
		}
		total += g.size
		g.total = total
	}
}

// lengthen makes long the jumps that fall short, or all, and reports whether there were any.
func (b *Buffer) lengthen(all bool) (changed bool) {
	for i := range b.gaps {
		g := &b.gaps[i]
		if g.kind != jump || g.size == uint32(g.jump.Long) {
			continue
		}
		if all || !g.jump.reaches(b.displacement(g)) {
			g.size, changed = uint32(g.jump.Long), true
		}
	}
	return changed
}

func (b *Buffer) displacement(g *gap) int32 { return int32(b.Offset(g.jump.To) - (g.at + g.total)) }

func (b *Buffer) fillGaps(e Encoder) []byte {
	out := make([]byte, 0, b.OffsetOf(b.Here()))
	var copied uint32
	for i := range b.gaps {
		g := &b.gaps[i]
		out, copied = append(out, b.Code[copied:g.at]...), g.at
		switch g.kind {
		case nopPadding:
			out = e.AppendNops(out, int(g.size))
		case bytePadding:
			for range g.size {
				out = append(out, g.fill)
			}
		default:
			out = e.AppendJump(out, g.jump, g.size, b.displacement(g))
		}
	}
	return append(out, b.Code[copied:]...)
}

func (b *Buffer) placeRelocs() []obj.Reloc {
	if len(b.relocs) == 0 {
		return nil
	}
	placed := make([]obj.Reloc, len(b.relocs))
	var at Place
	for i, r := range b.relocs {
		at.code = r.Offset
		for int(at.gaps) < len(b.gaps) && b.gaps[at.gaps].at <= at.code {
			at.gaps++
		}
		placed[i] = r
		placed[i].Offset = b.OffsetOf(at)
	}
	return placed
}
