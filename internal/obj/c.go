package obj

// An object from a C compiler is read into the same model as our own. Each
// loaded section is a piece, and all else is left out, debug information too.
// What the model lacks is translated:
//
//   - A symbol in a COMDAT group is weak. The copies that lose are then
//     unreachable, and are dropped like any dead code.
//   - A common symbol gets a piece of its own.
//   - .eh_frame is cut into one piece a function (unwind.go).
//   - An .init or .fini section becomes a function in the init or fini array.
//   - The machine rewrites code whose relocations it has no kind for.

import (
	"bytes"
	"debug/elf"
	"slices"
	"strconv"
	"strings"

	"ww/internal/obj/elf64"
)

const madeWithLTO = "the object file was compiled with -flto, and holds no machine code: compile it without, or add -ffat-lto-objects"

func (d *decoder) readC() {
	d.IsC, d.pieceOf = true, make([]PieceID, d.sections())
	var total uint64 // sections do not overlap, which bounds the work below
	for i := range d.sections() {
		s := d.section(i)
		if elf.SectionType(s.Type) != elf.SHT_NOBITS && i > 0 {
			total += uint64(len(d.contents(s)))
			check(total <= uint64(len(d.data)), "size of a section")
		}
		if elf.SectionFlag(s.Flags)&elf.SHF_ALLOC != 0 && elf.SectionType(s.Type) != elf.SHT_NOTE {
			d.pieceOf[i] = d.AddPiece(d.cPiece(s)) + 1
		}
		if elf.SectionFlag(s.Flags)&elf.SHF_EXECINSTR != 0 && d.name(uint64(s.Name)) == ".note.GNU-stack" {
			d.RunsOnStack = true
		}
	}
	d.readCSymbols()
	for i := range d.sections() {
		if s := d.section(i); elf.SectionType(s.Type) == elf.SHT_RELA {
			check(int(s.Info) < d.sections(), "section index")
			if id := d.pieceOf[s.Info]; id != 0 {
				d.readCRelocs(&d.Pieces[id-1], d.contents(s))
			}
		}
	}
	for id := range len(d.Pieces) {
		if p := d.Pieces[id]; p.Kind == Unwind {
			d.Pieces[id].Kind = ReadOnly
			d.splitUnwind(p)
		}
	}
	for i, id := range d.pieceOf {
		if id == 0 || d.Pieces[id-1].Kind != Text {
			continue
		}
		switch d.name(uint64(d.section(i).Name)) {
		case ".init":
			d.callFragment(id-1, InitArray)
		case ".fini":
			d.callFragment(id-1, FiniArray)
		}
	}
}

// callFragment makes a function of code that is written for the middle of one, and lists it in an array.
func (d *decoder) callFragment(id PieceID, array Kind) {
	d.Pieces[id].Bytes = slices.Concat(d.Pieces[id].Bytes, []byte(d.Machine.FragmentEpilogue))
	fragment := d.AddSym(Symbol{Binding: Local, Piece: id})
	function := d.AddSym(Symbol{})
	d.Define(function, Local, d.Machine.FragmentPrologue(fragment))
	d.AddPiece(Piece{
		Kind: array, Align: 8, Priority: FragmentPriority,
		Bytes: make([]byte, 8), Relocs: []Reloc{{Kind: Abs64, Sym: function}},
	})
}

// isIdentifier reports whether C can spell a section's name.
func isIdentifier(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool {
		return c != '_' && (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')
	})
}

func (d *decoder) cPiece(s elf.Section64) Piece {
	p := Piece{Kind: d.kind(s), Align: checkAlignment(s.Addralign)}
	if p.Kind.HasBytes() {
		p.Bytes = d.contents(s)
	} else {
		p.Zeros = s.Size
	}
	switch name := d.name(uint64(s.Name)); {
	case name == ".eh_frame":
		p.Kind = Unwind
	case strings.HasPrefix(name, ".ctors"), strings.HasPrefix(name, ".dtors"):
		refuse("section %s is obsolete: compile the object with a newer compiler", name)
	case elf.SectionType(s.Type) == elf.SHT_PREINIT_ARRAY, name == ".preinit_array":
		p.Kind, p.Priority = InitArray, PreinitPriority
	case p.Kind == InitArray, strings.HasPrefix(name, ".init_array"):
		p.Kind, p.Priority = InitArray, priorityOf(name)
	case p.Kind == FiniArray, strings.HasPrefix(name, ".fini_array"):
		p.Kind, p.Priority = FiniArray, priorityOf(name)
	case isIdentifier(name) && !p.Kind.ThreadLocal():
		p.Set = name
	}
	if p.Priority > 0 {
		p.Align = 8 // any more would leave holes in the array
	}
	return p
}

// priorityOf returns the Priority of a section such as .init_array or .init_array.00200.
func priorityOf(name string) uint32 {
	n, err := strconv.ParseUint(name[strings.LastIndexByte(name, '.')+1:], 10, 16)
	if err != nil {
		n = Unnumbered
	}
	return NumberedPriority(uint32(n))
}

// readCSymbols keeps the numbering of .symtab. A symbol in no piece is undefined.
func (d *decoder) readCSymbols() {
	d.Syms = make([]Symbol, len(d.symtab)/elf64.SymSize)
	names := d.stringTable(d.symNamesIndex)
	for i := range d.Syms {
		s, entry := &d.Syms[i], elf64.Sym(d.symtab[i*elf64.SymSize:])
		s.Name, s.Size = d.nameIn(names, uint64(entry.Name)), entry.Size
		visibility := elf.ST_VISIBILITY(entry.Other)
		s.Hidden = visibility == elf.STV_HIDDEN || visibility == elf.STV_INTERNAL
		bind, index := elf.ST_BIND(entry.Info), elf.SectionIndex(entry.Shndx)
		switch {
		case s.Name == "__gnu_lto_slim":
			refuse(madeWithLTO)
		case index == elf.SHN_UNDEF:
			if bind == elf.STB_WEAK {
				s.Binding = Optional
			}
		case elf.ST_TYPE(entry.Info) == elf.STT_GNU_IFUNC:
			refuse("'%s' is an indirect function (ifunc), which only a shared library may define", s.Name)
		case index == elf.SHN_COMMON:
			d.Define(SymID(i), Common, Piece{Kind: Zero, Align: checkAlignment(entry.Value), Zeros: entry.Size})
		case index < elf.SHN_LORESERVE || index == elf.SHN_XINDEX:
			d.defineC(s, entry, d.sectionOf(entry, i))
		}
		if bind == elf.STB_LOCAL && !s.Binding.Defined() {
			s.Name = "" // it must not take on another object's definition
		}
		if stem, _, _ := strings.Cut(s.Name, "."); bind == elf.STB_LOCAL && slices.Contains(d.Machine.Markers, stem) {
			s.Name = ""
		}
	}
}

func (d *decoder) defineC(s *Symbol, entry elf.Sym64, section int) {
	isGrouped := elf.SectionFlag(d.section(section).Flags)&elf.SHF_GROUP != 0
	switch bind := elf.ST_BIND(entry.Info); {
	case d.pieceOf[section] == 0:
		return
	case bind == elf.STB_LOCAL:
		s.Binding = Local
	case bind == elf.STB_GLOBAL && !isGrouped:
		s.Binding = Global
	default:
		s.Binding = Weak
	}
	s.Piece, s.Offset = d.pieceAt(section), entry.Value
	// NAME@@VERSION is what NAME means. The object may define plain NAME too.
	if name, _, isDefault := strings.Cut(s.Name, "@@"); isDefault && s.Binding != Local {
		s.Name, s.Binding = name, Weak
	}
}

func (d *decoder) readCRelocs(p *Piece, table []byte) {
	check(p.Relocs == nil, "relocation")
	p.Relocs = make([]Reloc, 0, len(table)/elf64.RelaSize)
	isCopy := false
	for at := 0; at+elf64.RelaSize <= len(table); at += elf64.RelaSize {
		r := elf64.Rela(table[at:])
		if number := elf.R_TYPE64(r.Info); number != 0 && d.Machine.KindOf(number) == NoReloc {
			if !isCopy {
				p.Bytes, isCopy = bytes.Clone(p.Bytes), true
			}
			simple, absorbsNext, err := d.Machine.Simplify(p.Bytes, r)
			if err != nil {
				refuse("%v", err)
			}
			if absorbsNext {
				at += elf64.RelaSize
			}
			r = simple
		}
		if elf.R_TYPE64(r.Info) != 0 {
			p.Relocs = append(p.Relocs, d.cReloc(p, r))
		}
	}
}

func (d *decoder) cReloc(p *Piece, r elf.Rela64) Reloc {
	number, sym := elf.R_TYPE64(r.Info), elf.R_SYM64(r.Info)
	kind := d.Machine.KindOf(number)
	if kind == NoReloc {
		const advice = "compile the object with the default code model and thread-local dialect"
		refuse("relocation %s is not supported: %s", d.Machine.RelocName(number), advice)
	}
	check(0 < sym && int(sym) < len(d.Syms) && d.holdsField(p, r.Off, kind), "relocation")
	return Reloc{Offset: uint32(r.Off), Kind: kind, Sym: SymID(sym), Addend: r.Addend}
}
