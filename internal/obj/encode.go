package obj

// An object file is an ordinary ELF relocatable file, with these sections:
//
//	.strtab          the names of symbols and of sections
//	.symtab
//	.symtab_shndx    only if there are more sections than 16 bits can number
//	.ww.meta         what ELF has no place for; other linkers drop it
//	.note.GNU-stack  says that the stack need not be executable
//	one section for each piece, in order, each followed by its relocations
//
// .ww.meta is a run of varints:
//
//	the format's version
//	the numbers of pieces, lines, symbols, files and positions
//	for each file, its name
//	for each position, its file, line and caller
//	for each piece, its Zeros, the length and bytes of its Unwind, its number of
//	    lines, and each line's offset and position as differences from the line before
//	for each symbol, its position and its symClass, and if unlisted its name
//	the name of each library, up to the end of the section
//
// Names are offsets into .strtab.

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"

	"ww/internal/obj/elf64"
)

// formatVersion changes whenever objects written before must not be linked with
// those written after: with the file format, the calling convention or type layout.
const formatVersion = 3

const (
	strtabIndex = 1
	symtabIndex = 2
	metaName    = ".ww.meta"
	// sectionExclude is SHF_EXCLUDE, which debug/elf lacks.
	sectionExclude = 1 << 31
	// relocatedReadOnly is where other linkers expect constants that hold
	// addresses. It is writable until the loader has filled them in.
	relocatedReadOnly = ".data.rel.ro"
)

// A symClass says which part of .symtab holds a symbol. ELF puts the local
// symbols first; within a part they keep the model's order.
type symClass uint8

const (
	localSym symClass = iota
	sharedSym
	// Undefined symbols that nothing refers to are not in .symtab, where they
	// would pull members out of archives and clash with thread-local definitions.
	unlistedSym
	unlistedOptionalSym
	classBits = 2
)

type encoder struct {
	*Object
	out     []byte
	names   elf64.Strings
	nameOf  map[string]uint32 // of sections, which share a few
	headers []elf.Section64

	sectionOf []uint32 // by PieceID
	syms      []encodedSym
	extended  bool // there is a .symtab_shndx
}

type encodedSym struct {
	index       uint32
	class       symClass
	used, isTLS bool
}

// Encode returns the file that holds the object, which must be within MaxContents.
func Encode(o *Object) []byte { return EncodeIn(nil, o) }

// EncodeIn is Encode, in the given storage if the file fits there.
func EncodeIn(storage []byte, o *Object) []byte {
	e := &encoder{Object: o, nameOf: map[string]uint32{}, extended: 2*len(o.Pieces)+8 >= int(elf.SHN_LORESERVE)}
	e.out = slices.Grow(storage[:0], sizeHint(o))
	e.grow(elf64.HeaderSize)
	e.headers = make([]elf.Section64, symtabIndex+1, 2*len(o.Pieces)+8)
	locals := e.numberSymbols()

	var shndxIndex int
	if e.extended {
		shndxIndex = len(e.headers)
		e.headers = append(e.headers, elf.Section64{})
	}
	e.add(metaName, elf.Section64{Type: uint32(elf.SHT_PROGBITS), Flags: sectionExclude}, e.meta())
	e.add(".note.GNU-stack", elf.Section64{Type: uint32(elf.SHT_PROGBITS)}, nil)
	for i := range o.Pieces {
		e.piece(&o.Pieces[i])
	}

	symtab, shndx := e.symbolTable()
	e.headers[symtabIndex] = e.place(".symtab", elf.Section64{
		Type: uint32(elf.SHT_SYMTAB), Link: strtabIndex, Info: locals, Addralign: 8, Entsize: elf64.SymSize,
	}, symtab)
	if e.extended {
		e.headers[shndxIndex] = e.place(".symtab_shndx", elf.Section64{
			Type: uint32(elf.SHT_SYMTAB_SHNDX), Link: symtabIndex, Addralign: 4, Entsize: 4,
		}, shndx)
	}
	e.sectionName(".strtab") // the table must hold its own name before it is placed
	e.headers[strtabIndex] = e.place(".strtab", elf.Section64{Type: uint32(elf.SHT_STRTAB)}, e.names)
	e.writeHeaders()
	return e.out
}

// sizeHint returns about the size of the object's file, erring high.
func sizeHint(o *Object) int {
	n := 1024 + 8*len(o.Positions)
	for i := range o.Pieces {
		p := &o.Pieces[i]
		n += 2*elf64.SectionSize + 24 + len(p.Bytes) + len(p.Unwind) + elf64.RelaSize*len(p.Relocs) + 4*len(p.Lines)
		if p.Kind.HasBytes() {
			n += int(p.Zeros)
		}
	}
	for i := range o.Syms {
		n += elf64.SymSize + 8 + len(o.Syms[i].Name)
	}
	return n
}

// numberSymbols gives each symbol its class and its index in .symtab, and
// returns where the local ones end.
func (e *encoder) numberSymbols() (locals uint32) {
	e.syms = make([]encodedSym, len(e.Syms))
	for i := range e.Pieces {
		for _, r := range e.Pieces[i].Relocs {
			e.syms[r.Sym].used, e.syms[r.Sym].isTLS = true, e.Machine.Relocs[r.Kind].IsThreadLocal
		}
	}
	locals = 1
	for i := range e.Syms {
		if e.Syms[i].Binding == Local {
			e.syms[i].index = locals
			locals++
		}
	}
	next := locals
	for i := range e.Syms {
		switch s, binding := &e.syms[i], e.Syms[i].Binding; {
		case binding == Local:
			s.class = localSym
		case binding.Defined() || s.used:
			s.class, s.index = sharedSym, next
			next++
		case binding == Optional:
			s.class = unlistedOptionalSym
		default:
			s.class = unlistedSym
		}
	}
	return locals
}

func (e *encoder) meta() []byte {
	lines := 0
	for i := range e.Pieces {
		lines += len(e.Pieces[i].Lines)
	}
	const usualPositionSize, usualLineSize = 6, 4
	b := make([]byte, 0, usualPositionSize*len(e.Positions)+usualLineSize*lines)
	put := func(values ...uint64) {
		for _, v := range values {
			b = binary.AppendUvarint(b, v)
		}
	}
	put(formatVersion, uint64(len(e.Pieces)), uint64(lines), uint64(len(e.Syms)), uint64(len(e.Files)), uint64(len(e.Positions)))
	for _, file := range e.Files {
		put(uint64(e.names.Add(file)))
	}
	for _, p := range e.Positions {
		put(uint64(p.File), uint64(p.Line), uint64(p.Caller))
	}
	for i := range e.Pieces {
		p := &e.Pieces[i]
		put(p.Zeros, uint64(len(p.Unwind)))
		b = append(b, p.Unwind...)
		put(uint64(len(p.Lines)))
		var last Line
		for _, l := range p.Lines {
			put(uint64(l.Offset - last.Offset))
			b = binary.AppendVarint(b, int64(l.Pos)-int64(last.Pos))
			last = l
		}
	}
	for i, s := range e.syms {
		put(uint64(e.Syms[i].Pos)<<classBits | uint64(s.class))
		if s.class >= unlistedSym {
			put(uint64(e.names.Add(e.Syms[i].Name)))
		}
	}
	for _, library := range e.Libraries {
		put(uint64(e.names.Add(library)))
	}
	return b
}

func (e *encoder) piece(p *Piece) {
	s := p.Kind.Section()
	if p.Kind == ReadOnly && len(p.Relocs) > 0 {
		s.Name, s.Flags = relocatedReadOnly, s.Flags|elf.SHF_WRITE
	}
	if p.Priority > 0 {
		s.Name += fmt.Sprintf(".%05d", Unnumbered+1-p.Priority)
	}
	index := uint32(len(e.headers))
	e.sectionOf = append(e.sectionOf, index)
	e.add(s.Name, elf.Section64{Type: uint32(s.Type), Flags: uint64(s.Flags), Addralign: uint64(p.Align)}, p.Bytes)
	e.headers[index].Size = p.Size()
	if p.Kind.HasBytes() {
		e.grow(int(p.Zeros))
	}
	if len(p.Relocs) == 0 {
		return
	}

	e.add(".rela"+s.Name, elf.Section64{
		Type: uint32(elf.SHT_RELA), Flags: uint64(elf.SHF_INFO_LINK), Link: symtabIndex, Info: index,
		Addralign: 8, Entsize: elf64.RelaSize,
	}, nil)
	table := e.grow(len(p.Relocs) * elf64.RelaSize)
	e.headers[index+1].Size = uint64(len(table))
	for i, r := range p.Relocs {
		info := elf.R_INFO(e.syms[r.Sym].index, e.Machine.Relocs[r.Kind].Number)
		elf64.PutRela(table[i*elf64.RelaSize:], elf.Rela64{Off: uint64(r.Offset), Info: info, Addend: r.Addend})
	}
}

// symbolTable returns .symtab, and the section numbers that its entries are too narrow for.
func (e *encoder) symbolTable() (symtab, shndx []byte) {
	symtab, shndx = make([]byte, elf64.SymSize, (len(e.Syms)+1)*elf64.SymSize), make([]byte, 4)
	for _, class := range [...]symClass{localSym, sharedSym} {
		for i := range e.Syms {
			if e.syms[i].class != class {
				continue
			}
			s, typ := &e.Syms[i], elf.STT_NOTYPE
			entry := elf.Sym64{Name: e.names.Add(s.Name)}
			var wide uint32
			if s.Binding.Defined() {
				typ = e.Pieces[s.Piece].Kind.SymType()
				entry.Value, entry.Size, entry.Shndx = s.Offset, s.Size, uint16(e.sectionOf[s.Piece])
				if index := e.sectionOf[s.Piece]; index >= uint32(elf.SHN_LORESERVE) {
					entry.Shndx, wide = uint16(elf.SHN_XINDEX), index
				}
			} else if e.syms[i].isTLS {
				typ = elf.STT_TLS
			}
			entry.Info = elf.ST_INFO(s.Binding.SymBind(), typ)
			symtab = elf64.AppendSym(symtab, entry)
			if e.extended {
				shndx = binary.LittleEndian.AppendUint32(shndx, wide)
			}
		}
	}
	return symtab, shndx
}

func (e *encoder) writeHeaders() {
	e.align(8)
	h := elf.Header64{
		Type: uint16(elf.ET_REL), Machine: uint16(e.Machine.ELF),
		Shoff: uint64(len(e.out)), Shnum: uint16(len(e.headers)), Shstrndx: strtabIndex,
	}
	if len(e.headers) >= int(elf.SHN_LORESERVE) {
		h.Shnum, e.headers[0].Size = 0, uint64(len(e.headers))
	}
	elf64.PutHeader(e.out, h)
	for _, s := range e.headers {
		elf64.PutSection(e.grow(elf64.SectionSize), s)
	}
}

// add appends a section.
func (e *encoder) add(name string, h elf.Section64, contents []byte) {
	e.headers = append(e.headers, e.place(name, h, contents))
}

// place appends a section's contents to the file, and completes its header.
func (e *encoder) place(name string, h elf.Section64, contents []byte) elf.Section64 {
	// Tables are aligned for readers that map the file. Pieces are only ever copied.
	if h.Entsize > 0 {
		e.align(h.Addralign)
	}
	h.Name, h.Off, h.Size = e.sectionName(name), uint64(len(e.out)), uint64(len(contents))
	e.out = append(e.out, contents...)
	return h
}

func (e *encoder) sectionName(name string) uint32 {
	offset, ok := e.nameOf[name]
	if !ok {
		offset = e.names.Add(name)
		e.nameOf[name] = offset
	}
	return offset
}

// grow appends n zeros to the file and returns them.
func (e *encoder) grow(n int) []byte {
	e.out = append(e.out, make([]byte, n)...)
	return e.out[len(e.out)-n:]
}

func (e *encoder) align(to uint64) { e.grow(int(elf64.AlignUp(uint64(len(e.out)), to)) - len(e.out)) }
