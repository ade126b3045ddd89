package asmtest

import (
	"debug/elf"
	"encoding/binary"
	"strings"

	amd64 "ww/internal/arch/amd64/reloc"
	arm64 "ww/internal/arch/arm64/reloc"
	"ww/internal/obj"
)

// readELF reads a relocatable file with the standard library alone. Piece i is
// section i, and empty if that takes no memory; symbol i is ELF's symbol i+1.
func readELF(path string) (*obj.Object, error) {
	f, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	o := &obj.Object{Machine: amd64.Machine(), Pieces: make([]obj.Piece, len(f.Sections))}
	if f.Machine == elf.EM_AARCH64 {
		o.Machine = arm64.Machine()
	}
	for i, s := range f.Sections {
		var data []byte
		if s.Type != elf.SHT_NOBITS {
			if data, err = s.Data(); err != nil {
				return nil, err
			}
		}
		if p := &o.Pieces[i]; isPiece(s) {
			p.Kind, p.Align, p.Bytes, p.Zeros = kindOf(s), uint32(s.Addralign), data, s.Size-uint64(len(data))
		} else if s.Type == elf.SHT_RELA && isPiece(f.Sections[s.Info]) {
			if o.Pieces[s.Info].Relocs, err = readRelocs(o.Machine, data); err != nil {
				return nil, err
			}
		}
	}
	symbols, err := f.Symbols()
	if err != nil && err != elf.ErrNoSymbols {
		return nil, err
	}
	for _, s := range symbols {
		o.AddSym(obj.Symbol{Name: s.Name, Binding: bindingOf(s), Piece: obj.PieceID(s.Section), Offset: s.Value, Size: s.Size})
	}
	return o, nil
}

// isPiece leaves out the unwind table, which our assembler does not make.
func isPiece(s *elf.Section) bool { return s.Flags&elf.SHF_ALLOC != 0 && s.Name != ".eh_frame" }

// kindOf returns obj.NumKinds for a section that is like none of ours.
func kindOf(s *elf.Section) (kind obj.Kind) {
	if strings.HasPrefix(s.Name, ".data.rel.ro") {
		return obj.ReadOnly
	}
	for kind < obj.NumKinds && (!kind.IsLoaded() || kind.Section().Type != s.Type || kind.Section().Flags != s.Flags) {
		kind++
	}
	return kind
}

func bindingOf(s elf.Symbol) obj.Binding {
	switch weak := elf.ST_BIND(s.Info) == elf.STB_WEAK; {
	case s.Section == elf.SHN_UNDEF && weak:
		return obj.Optional
	case s.Section == elf.SHN_UNDEF:
		return obj.Undefined
	case weak:
		return obj.Weak
	case elf.ST_BIND(s.Info) == elf.STB_GLOBAL:
		return obj.Global
	}
	return obj.Local
}

func readRelocs(m *obj.Machine, data []byte) (relocs []obj.Reloc, err error) {
	entries := make([]elf.Rela64, len(data)/binary.Size(elf.Rela64{}))
	_, err = binary.Decode(data, binary.LittleEndian, entries)
	for _, r := range entries {
		kind, sym := m.KindOf(elf.R_TYPE64(r.Info)), obj.SymID(elf.R_SYM64(r.Info)-1)
		relocs = append(relocs, obj.Reloc{Offset: uint32(r.Off), Kind: kind, Sym: sym, Addend: r.Addend})
	}
	return relocs, err
}
