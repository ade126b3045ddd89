package gas

import (
	"bytes"
	"math"

	"ww/internal/obj"
)

const (
	// maxZeros bounds what one section reserves.
	maxZeros = 1 << 40
	// maxPadding bounds the bytes that one file's fillings and alignments add
	// to the object, other than zeros at the end of a section.
	maxPadding = 64 << 20
)

// A text is the bytes of a string.
type text string

func (t text) Emit(e *Emitter) {
	e.FlushZeros()
	e.out.Bytes([]byte(t))
	e.hasData = true
}

type integer struct {
	size  int
	value Expression
	here  *Symbol // nil if the value is a plain number
}

func (n *integer) Emit(e *Emitter) {
	v, at := e.Evaluate(n.value), n.value.Span()
	e.FlushZeros()
	e.hasData = true
	switch bits := 8 * n.size; {
	case v.isNumber() && v.Number>>(bits-1) != -1 && uint64(v.Number)>>bits != 0:
		Fail(at, "%d does not fit in %d bits", v.Number, bits)
	case v.isNumber():
		e.out.Int(n.size, uint64(v.Number))
	case n.size < 4:
		Fail(at, "an address does not fit in %d bits", bits)
	case v.Plus == nil || v.Modifier != NoModifier || v.Minus != nil && v.Minus.section != e.section:
		Fail(at, "data can hold a symbol, plus a number, minus a label of this section, and no more")
	case v.Minus == nil:
		e.out.Address([...]obj.RelocKind{4: obj.Abs32, 8: obj.Abs64}[n.size], e.SymbolID(v.Plus), v.Number)
	default:
		kind := [...]obj.RelocKind{4: obj.PC32, 8: obj.PC64}[n.size]
		e.out.Address(kind, e.SymbolID(v.Plus), v.Number+e.distance(v.Minus, n.here))
	}
}

// A filling is a run of one byte.
type filling struct{ count, fill Expression }

func (f *filling) Emit(e *Emitter) {
	count, fill := e.NumberIn(f.count, 0, maxZeros-e.zeros), e.fillByte(f.fill)
	e.hasData = true
	if fill == 0 {
		e.zeros, e.zerosAt = e.zeros+count, f.count.Span()
		return
	}
	e.FlushZeros()
	e.pad(count, f.count.Span())
	e.out.Bytes(bytes.Repeat([]byte{fill}, int(count)))
}

type alignment struct {
	isPower             bool
	amount, fill, limit Expression
}

func (a *alignment) Emit(e *Emitter) {
	n, fill := a.bytes(e), e.fillByte(a.fill)
	limit := n - 1
	if a.limit != nil {
		if most := e.NumberIn(a.limit, 0, math.MaxInt64); most > 0 {
			limit = min(limit, most)
		}
	}
	e.align = max(e.align, uint32(n))
	if !e.section.kind.HasBytes() {
		if gap := -(e.reserved + e.zeros) & (n - 1); gap <= limit {
			e.zeros += gap
		}
		return
	}
	e.FlushZeros()
	e.pad(limit, a.amount.Span())
	if a.fill == nil && e.section.kind == obj.Text {
		e.out.Align(uint32(n), uint32(limit))
	} else {
		e.out.AlignWith(uint32(n), uint32(limit), fill)
	}
}

func (a *alignment) bytes(e *Emitter) int64 {
	const maxPower = 12 // of obj.MaxAlign
	if a.isPower {
		return 1 << e.NumberIn(a.amount, 0, maxPower)
	}
	n := max(e.NumberIn(a.amount, 0, obj.MaxAlign), 1)
	if n&(n-1) != 0 {
		Fail(a.amount.Span(), "the alignment %d is not a power of two", n)
	}
	return n
}

// NumberIn evaluates an expression that must be a number within limits.
func (e *Emitter) NumberIn(x Expression, least, most int64) int64 {
	n := e.number(x)
	if n < least || n > most {
		Fail(x.Span(), "expected a number from %d to %d, not %d", least, most, n)
	}
	return n
}

func (e *Emitter) fillByte(x Expression) byte {
	if x == nil {
		return 0
	}
	fill := byte(e.NumberIn(x, math.MinInt8, math.MaxUint8))
	if fill != 0 && !e.section.kind.HasBytes() {
		Fail(x.Span(), onlyZeros)
	}
	return fill
}

func (e *Emitter) pad(count int64, at Span) {
	if e.padding+count > maxPadding {
		Fail(at, "a file may have at most %d MiB of filling and alignment; large buffers go in .bss", maxPadding>>20)
	}
	e.padding += count
}

// A codeAlignment comes before instructions that are written as numbers.
type codeAlignment uint32

func (n codeAlignment) Emit(e *Emitter) { e.AlignCode(uint32(n)) }

// AlignCode comes before each instruction, in place of FlushZeros, if instructions must be aligned.
func (e *Emitter) AlignCode(n uint32) {
	e.FlushZeros()
	e.align = max(e.align, n)
	if e.hasData {
		e.out.AlignWith(n, n-1, 0)
		e.hasData = false
	}
}

// FlushZeros must be called before anything but zeros is added to a section.
func (e *Emitter) FlushZeros() {
	count := e.zeros
	e.zeros = 0
	if count == 0 {
		return
	}
	if e.section.kind.HasBytes() {
		e.pad(count, e.zerosAt)
		e.out.Zeros(int(count))
		return
	}
	e.reserved += count
	if e.reserved > maxZeros {
		e.reserved = 0
		Fail(e.zerosAt, "a section may reserve at most %d bytes", maxZeros)
	}
	if e.out.Listing != nil {
		e.out.Listing.Zeros(uint64(count))
	}
}
