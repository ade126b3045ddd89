package interp

import (
	"bytes"
	"encoding/binary"
	"slices"

	"ww/internal/ir"
)

// Memory is a list of objects. An address is an object's index plus one in its
// upper half, and an offset in its lower half, so no access strays unnoticed
// from one object to another. Indexes are never reused.

// unwritten fills a new slot, so that a lost store shows.
const unwritten = 0xa5

type object struct {
	bytes    []byte // nil once freed
	readOnly bool
}

// Address returns where a symbol is, in any machine.
func Address(sym ir.SymID) uint64 { return (uint64(sym) + 1) << 32 }

func objectIndex(addr uint64) uint64 { return addr>>32 - 1 }

func (mc *Machine) loadSymbols() {
	for _, s := range mc.m.Syms {
		data := make([]byte, s.Size)
		copy(data, s.Bytes)
		for _, r := range s.Relocs {
			binary.LittleEndian.PutUint64(data[r.Offset:], Address(r.Sym)+uint64(r.Addend))
		}
		mc.objects = append(mc.objects, object{data, s.Kind == ir.Constant})
	}
}

// Allocate makes contents a part of memory, and returns its address.
func (mc *Machine) Allocate(contents []byte) uint64 {
	mc.objects = append(mc.objects, object{bytes: contents})
	return uint64(len(mc.objects)) << 32
}

func (mc *Machine) free(addr uint64) { mc.objects[objectIndex(addr)].bytes = nil }

// Bytes returns a range of memory itself. A range that is not within one object
// ends the Call in progress, or panics if there is none.
func (mc *Machine) Bytes(addr, size uint64) []byte {
	if size == 0 {
		return nil
	}
	if i := objectIndex(addr); i < uint64(len(mc.objects)) {
		data, offset := mc.objects[i].bytes, uint64(uint32(addr))
		if offset < uint64(len(data)) && size <= uint64(len(data))-offset {
			return data[offset : offset+size]
		}
	}
	undefined("the %d bytes at %#x are not in a live object", size, addr)
	return nil
}

func (mc *Machine) writable(addr, size uint64) []byte {
	data := mc.Bytes(addr, size)
	if size > 0 && mc.objects[objectIndex(addr)].readOnly {
		undefined("the constant %s is written", mc.m.Syms[objectIndex(addr)].Name)
	}
	return data
}

func (mc *Machine) functionAt(addr uint64) ir.SymID {
	i := objectIndex(addr)
	if uint32(addr) != 0 || i >= uint64(len(mc.m.Syms)) || mc.m.Syms[i].Kind != ir.Function {
		undefined("there is no function at %#x", addr)
	}
	return ir.SymID(i)
}

func (mc *Machine) load(addr uint64, w ir.Width, t ir.Type) uint64 {
	var word [8]byte
	copy(word[:], mc.Bytes(addr, uint64(w.Size(t))))
	bits := binary.LittleEndian.Uint64(word[:])
	switch w {
	case ir.S8:
		return uint64(int8(bits))
	case ir.S16:
		return uint64(int16(bits))
	}
	return bits
}

func (mc *Machine) store(addr uint64, size int, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(mc.writable(addr, uint64(size)), word[:])
}

func (mc *Machine) moveRoutine(args []uint64) []uint64 {
	copy(mc.writable(args[0], args[2]), mc.Bytes(args[1], args[2]))
	return args[:1]
}

func (mc *Machine) fillRoutine(args []uint64) []uint64 {
	data := mc.writable(args[0], args[2])
	for i := range data {
		data[i] = byte(args[1])
	}
	return args[:1]
}

// stackImage lays arguments out in words, as they would be on the stack.
func (mc *Machine) stackImage(kinds []ir.Arg, args []uint64) []byte {
	var image []byte
	for i, arg := range kinds {
		if arg.Passing == ir.ByValue {
			image = slices.Concat(image, mc.Bytes(args[i], uint64(arg.Size)), make([]byte, -arg.Size%8))
		} else {
			image = binary.LittleEndian.AppendUint64(image, args[i])
		}
	}
	return image
}

// startValist writes a System V valist whose registers are used up, so that
// every argument is read from the stack image.
func (mc *Machine) startValist(valist, image uint64) {
	const integersEnd, floatsEnd = 48, 176
	mc.store(valist, 4, integersEnd)
	mc.store(valist+4, 4, floatsEnd)
	mc.store(valist+8, 8, image)
	mc.store(valist+16, 8, 0)
}

func cString(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}
