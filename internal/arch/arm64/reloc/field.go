package reloc

import "encoding/binary"

// A Field is the bits of an instruction that hold a number.
type Field uint8

const (
	// The first three are signed counts of instructions.
	Words26 Field = iota
	Words19
	Words14
	// Split21 is signed, and has its two lowest bits apart from the rest.
	Split21
	Unsigned12
	Unsigned16
)

var fields = [...]struct{ at, bits uint8 }{
	Words26: {0, 26}, Words19: {5, 19}, Words14: {5, 14}, Split21: {5, 21}, Unsigned12: {10, 12}, Unsigned16: {5, 16},
}

// Bits returns how many the field has.
func (f Field) Bits() uint8 { return fields[f].bits }

// Put returns an instruction with n in the field, and reports whether that fits.
func (f Field) Put(word uint32, n int64) (filled uint32, fits bool) {
	at, bits := fields[f].at, fields[f].bits
	fits = n>>bits == 0
	if f < Unsigned12 {
		fits = n>>(bits-1) == 0 || n>>(bits-1) == -1
	}
	if f == Split21 {
		const lowAt = 29
		word = word&^(3<<lowAt) | uint32(n)&3<<lowAt
		n, bits = n>>2, bits-2
	}
	mask := uint32(1)<<bits - 1
	return word&^(mask<<at) | uint32(n)&mask<<at, fits
}

// PageSize is that of the pages of addresses, whatever the system's is.
const PageSize = 4096

// Fill puts a value in the instruction that starts some code, and reports whether it fits.
// The other two addresses are the instruction's own, and that of the global offset table.
func (r *Rule) Fill(code []byte, value, here, table int64) (fits bool) {
	switch r.Origin {
	case Here:
		value -= here
	case ThisPage:
		value = value&^(PageSize-1) - here&^(PageSize-1)
	case TablePage:
		value -= table &^ (PageSize - 1)
	}
	if r.Bits != 0 {
		value &= 1<<r.Bits - 1
	}
	word, fits := r.Field.Put(binary.LittleEndian.Uint32(code), value>>r.Shift)
	binary.LittleEndian.PutUint32(code, word)
	return fits && (!r.IsExact || value&(1<<r.Shift-1) == 0)
}

// Code returns the bytes of some instructions.
func Code(words ...uint32) (code []byte) {
	for _, word := range words {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	return code
}
