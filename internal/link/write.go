package link

import (
	"debug/elf"
	"encoding/binary"
	"strings"

	"ww/internal/obj"
	"ww/internal/obj/elf64"
)

// write makes the file: headers, the loaded sections, the symbol table, one
// table of strings for symbols and sections alike, and the section headers.
func (l *linker) write() {
	var names elf64.Strings
	headers := l.sectionHeaders(&names)
	symtabAt := elf64.AlignUp(l.fileSize, 8)
	var symtab []byte
	if !l.opts.Strip {
		var locals uint32
		symtab, locals = l.symbolTable(&names)
		headers = append(headers, elf.Section64{
			Name: names.Add(".symtab"), Type: uint32(elf.SHT_SYMTAB), Off: symtabAt, Size: uint64(len(symtab)),
			Link: uint32(len(headers) + 1), Info: locals, Addralign: 8, Entsize: elf64.SymSize,
		})
	}
	strtabName, strtabIndex := names.Add(".strtab"), len(headers)
	namesAt := symtabAt + uint64(len(symtab))
	headersAt := elf64.AlignUp(namesAt+uint64(len(names)), 8)
	headers = append(headers, elf.Section64{
		Name: strtabName, Type: uint32(elf.SHT_STRTAB), Off: namesAt, Size: uint64(len(names)), Addralign: 1,
	})

	typ := elf.ET_EXEC
	if l.canMove() {
		typ = elf.ET_DYN
	}
	var entry uint64
	if !l.isSharedLibrary {
		entry = l.address(&l.syms[l.entry])
	}
	l.out = make([]byte, headersAt+uint64(len(headers))*elf64.SectionSize)
	elf64.PutHeader(l.out, elf.Header64{
		Type: uint16(typ), Machine: uint16(l.arch.ELF), Entry: entry,
		Phoff: elf64.HeaderSize, Phnum: uint16(len(l.progs)),
		Shoff: headersAt, Shnum: uint16(len(headers)), Shstrndx: uint16(strtabIndex),
	})
	for i, p := range l.progs {
		elf64.PutProg(l.out[elf64.HeaderSize+i*elf64.ProgSize:], p)
	}
	for _, k := range l.order {
		if !k.IsLoaded() {
			l.writeDebug(k)
		} else if k.HasBytes() {
			l.writeSection(k)
		}
	}
	l.writeSlots()
	l.writeLines()
	l.writeBacktrace()
	copy(l.out[symtabAt:], symtab)
	copy(l.out[namesAt:], names)
	for i, h := range headers {
		elf64.PutSection(l.out[headersAt+uint64(i)*elf64.SectionSize:], h)
	}
}

// contents returns the part of the file that holds a live piece.
func (l *linker) contents(p *piece) []byte {
	s := &l.sections[p.Kind]
	return l.out[s.offset+p.addr-s.addr:][:p.Size()]
}

func (l *linker) writeSection(k obj.Kind) {
	s := &l.sections[k]
	end := s.addr
	for _, id := range s.pieces {
		p := &l.pieces[id]
		for ; k == obj.Text && end < p.addr; end++ {
			l.out[s.offset+end-s.addr] = l.arch.Trap
		}
		end = p.addr + p.Size() + l.islands[p].behind
		out := l.contents(p)
		copy(out, p.Bytes)
		for i := range p.Relocs {
			if r := &p.Relocs[i]; !l.relocate(out, p, r) {
				l.outOfRange(p, r)
			}
		}
	}
}

func (l *linker) writeSlots() {
	for i, id := range l.got {
		if s := &l.syms[id]; !l.isUnsettled(s) {
			binary.LittleEndian.PutUint64(l.contents(l.ownPiece(gotPiece))[i*slotSize:], uint64(l.value(s)))
		}
	}
}

// sectionHeaders describes the sections that have pieces.
func (l *linker) sectionHeaders(names *elf64.Strings) []elf.Section64 {
	headers := make([]elf.Section64, 1)
	for _, k := range l.order {
		s, desc := &l.sections[k], k.Section()
		if len(s.pieces) == 0 {
			continue
		}
		h := elf.Section64{
			Name: names.Add(desc.Name), Type: uint32(desc.Type), Flags: uint64(desc.Flags),
			Addr: s.addr, Off: s.offset, Size: s.size, Addralign: s.align,
		}
		l.describeTable(k, &h)
		headers = append(headers, h)
	}
	return headers
}

// symbolTable lists the named symbols of the live pieces. The local ones come
// first, as ELF requires, and locals is where they end.
func (l *linker) symbolTable(names *elf64.Strings) (table []byte, locals uint32) {
	table = make([]byte, elf64.SymSize, (len(l.pieces)+1)*elf64.SymSize)
	for _, local := range [...]bool{true, false} {
		locals = uint32(len(table) / elf64.SymSize)
		for i := range l.syms {
			s := &l.syms[i]
			if (s.Binding == obj.Local) != local || s.def != symID(i) || !l.isListed(s) {
				continue
			}
			name := s.Name
			if s.in.isShared && l.pieces[s.home()].Kind == obj.Text {
				name += "@plt"
			}
			table = elf64.AppendSym(table, l.entryFor(s, names.Add(name)))
		}
	}
	return table, locals
}

// entryFor describes a defined symbol, for a symbol table.
func (l *linker) entryFor(s *symbol, name uint32) elf.Sym64 {
	kind, value := l.pieces[s.home()].Kind, l.address(s)
	if kind.ThreadLocal() {
		value -= l.tls.Vaddr
	}
	return elf.Sym64{
		Name: name, Info: elf.ST_INFO(s.Binding.SymBind(), kind.SymType()),
		Shndx: l.sections[kind].index, Value: value, Size: s.Size,
	}
}

// isListed reports whether a symbol is in the output and of use to a debugger.
func (l *linker) isListed(s *symbol) bool {
	return l.isLive(s) && !isAnonymous(s.Symbol)
}

// isAnonymous reports whether a symbol is a literal or an assembler's private label.
func isAnonymous(s *obj.Symbol) bool {
	return s.Binding == obj.Local && (s.Name == "" || strings.HasPrefix(s.Name, ".L"))
}
