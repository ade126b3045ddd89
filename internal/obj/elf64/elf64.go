// Package elf64 writes and reads the fixed-size records of a little-endian ELF
// file. It does for them what encoding/binary would, without reflection: an
// object has a few records for every function.
package elf64

import (
	"debug/elf"
	"encoding/binary"
)

// The sizes of the records, in bytes.
const (
	HeaderSize  = 64
	ProgSize    = 56
	SectionSize = 64
	SymSize     = 24
	RelaSize    = 24
	DynSize     = 16
)

// Ident is how every file starts: 64 bits, little-endian, ELF version 1.
const Ident = elf.ELFMAG + "\x02\x01\x01"

// Unversioned is the version number of a global symbol that has no version.
const Unversioned = 1

// AlignUp rounds n up to a multiple of align, a power of two.
func AlignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }

// PutHeader writes h at the start of b, filling in the fields that never vary.
func PutHeader(b []byte, h elf.Header64) {
	le := binary.LittleEndian
	copy(b, Ident)
	le.PutUint16(b[16:], h.Type)
	le.PutUint16(b[18:], h.Machine)
	le.PutUint32(b[20:], uint32(elf.EV_CURRENT))
	le.PutUint64(b[24:], h.Entry)
	le.PutUint64(b[32:], h.Phoff)
	le.PutUint64(b[40:], h.Shoff)
	le.PutUint16(b[52:], HeaderSize)
	if h.Phnum > 0 {
		le.PutUint16(b[54:], ProgSize)
	}
	le.PutUint16(b[56:], h.Phnum)
	le.PutUint16(b[58:], SectionSize)
	le.PutUint16(b[60:], h.Shnum)
	le.PutUint16(b[62:], h.Shstrndx)
}

// Header reads the fields that say what a file is and where its sections are.
func Header(b []byte) elf.Header64 {
	le := binary.LittleEndian
	return elf.Header64{
		Type: le.Uint16(b[16:]), Machine: le.Uint16(b[18:]),
		Shoff: le.Uint64(b[40:]), Shnum: le.Uint16(b[60:]), Shstrndx: le.Uint16(b[62:]),
	}
}

// PutProg writes a program header at the start of b.
func PutProg(b []byte, p elf.Prog64) {
	le := binary.LittleEndian
	le.PutUint32(b, p.Type)
	le.PutUint32(b[4:], p.Flags)
	le.PutUint64(b[8:], p.Off)
	le.PutUint64(b[16:], p.Vaddr)
	le.PutUint64(b[24:], p.Vaddr)
	le.PutUint64(b[32:], p.Filesz)
	le.PutUint64(b[40:], p.Memsz)
	le.PutUint64(b[48:], p.Align)
}

// PutSection writes a section header at the start of b.
func PutSection(b []byte, s elf.Section64) {
	le := binary.LittleEndian
	le.PutUint32(b, s.Name)
	le.PutUint32(b[4:], s.Type)
	le.PutUint64(b[8:], s.Flags)
	le.PutUint64(b[16:], s.Addr)
	le.PutUint64(b[24:], s.Off)
	le.PutUint64(b[32:], s.Size)
	le.PutUint32(b[40:], s.Link)
	le.PutUint32(b[44:], s.Info)
	le.PutUint64(b[48:], s.Addralign)
	le.PutUint64(b[56:], s.Entsize)
}

// Section reads the section header at the start of b.
func Section(b []byte) elf.Section64 {
	le := binary.LittleEndian
	return elf.Section64{
		Name: le.Uint32(b), Type: le.Uint32(b[4:]), Flags: le.Uint64(b[8:]),
		Addr: le.Uint64(b[16:]), Off: le.Uint64(b[24:]), Size: le.Uint64(b[32:]),
		Link: le.Uint32(b[40:]), Info: le.Uint32(b[44:]),
		Addralign: le.Uint64(b[48:]), Entsize: le.Uint64(b[56:]),
	}
}

// AppendSym appends a symbol.
func AppendSym(b []byte, s elf.Sym64) []byte {
	le := binary.LittleEndian
	b = append(le.AppendUint32(b, s.Name), s.Info, s.Other)
	return le.AppendUint64(le.AppendUint64(le.AppendUint16(b, s.Shndx), s.Value), s.Size)
}

// Sym reads the symbol at the start of b.
func Sym(b []byte) elf.Sym64 {
	le := binary.LittleEndian
	return elf.Sym64{
		Name: le.Uint32(b), Info: b[4], Other: b[5], Shndx: le.Uint16(b[6:]),
		Value: le.Uint64(b[8:]), Size: le.Uint64(b[16:]),
	}
}

// PutRela writes a relocation at the start of b.
func PutRela(b []byte, r elf.Rela64) {
	le := binary.LittleEndian
	le.PutUint64(b, r.Off)
	le.PutUint64(b[8:], r.Info)
	le.PutUint64(b[16:], uint64(r.Addend))
}

// Rela reads the relocation at the start of b.
func Rela(b []byte) elf.Rela64 {
	le := binary.LittleEndian
	return elf.Rela64{Off: le.Uint64(b), Info: le.Uint64(b[8:]), Addend: int64(le.Uint64(b[16:]))}
}

// Strings is a string table being built. Its zero value is ready to use.
type Strings []byte

// Add appends a string and returns its offset.
func (t *Strings) Add(s string) uint32 {
	if len(*t) == 0 {
		*t = append(*t, 0)
	}
	if s == "" {
		return 0
	}
	offset := len(*t)
	*t = append(append(*t, s...), 0)
	return uint32(offset)
}
