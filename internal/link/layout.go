package link

import (
	"debug/elf"

	"ww/internal/obj"
	"ww/internal/obj/elf64"
)

// An executable has three loaded segments, each a run of sections:
//
//	read-only   headers .rodata
//	executable  .text
//	writable    .tdata .tbss .init_array .fini_array .data .bss
//
// They follow each other in the file without padding to a page. Each is mapped
// one page further from its offset than the last, so none shares a page of memory.

// A section holds the live pieces of one kind.
type section struct {
	pieces             []pieceID
	align              uint64
	addr, offset, size uint64
}

type layout struct {
	sections [obj.NumKinds]section
	// order is the kinds in order of address.
	order []obj.Kind
	progs []elf.Prog64
	// tls is the template of each thread's variables. Its Align is 0 if there are none.
	tls elf.Prog64
	// fileSize is where the loaded part of the file ends.
	fileSize uint64
}

// maxProgs is how many program headers there is room for: three segments, the
// thread-local template and the stack's permissions.
const maxProgs = 5

// layOut gives every live piece its address.
func (l *linker) layOut() {
	if !l.gather() {
		l.tooLarge()
		return
	}
	l.fileSize = elf64.HeaderSize + maxProgs*elf64.ProgSize
	l.segment(elf.PF_R, 0, obj.ReadOnly)
	l.segment(elf.PF_R|elf.PF_X, 1, obj.Text)
	end := l.segment(elf.PF_R|elf.PF_W, 2, obj.ThreadData, obj.ThreadZero, obj.InitArray, obj.FiniArray, obj.Data, obj.Zero)
	if end > addressLimit {
		l.tooLarge()
		return
	}
	l.threadTemplate()
	l.layOutDebug()
	l.progs = append(l.progs, elf.Prog64{Type: uint32(elf.PT_GNU_STACK), Flags: uint32(elf.PF_R | elf.PF_W), Align: 16})

	inits, finis := &l.sections[obj.InitArray], &l.sections[obj.FiniArray]
	l.ownPiece(headerMarker).addr = imageBase
	l.ownPiece(initStartMarker).addr, l.ownPiece(initEndMarker).addr = inits.addr, inits.addr+inits.size
	l.ownPiece(finiStartMarker).addr, l.ownPiece(finiEndMarker).addr = finis.addr, finis.addr+finis.size
}

// gather sorts the live pieces into sections, leaving in each piece's address
// its offset in its section. It reports whether each section alone can fit.
func (l *linker) gather() bool {
	for k := range l.sections {
		l.sections[k].align = 1
	}
	for i := range l.pieces {
		p := &l.pieces[i]
		if !p.live {
			continue
		}
		s := &l.sections[p.Kind]
		p.addr = elf64.AlignUp(s.size, p.Alignment())
		s.pieces, s.align, s.size = append(s.pieces, pieceID(i)), max(s.align, p.Alignment()), p.addr+p.Size()
		if p.Zeros > addressLimit || s.size > addressLimit {
			return false
		}
	}
	// The two thread-local sections are one block, aligned for its strictest member.
	data, zero := &l.sections[obj.ThreadData], &l.sections[obj.ThreadZero]
	data.align = max(data.align, zero.align)
	return data.size+zero.size <= addressLimit
}

// segment places sections at the end of the file, as the index'th loaded
// segment, and returns the address at which they end.
func (l *linker) segment(flags elf.ProgFlag, index uint64, kinds ...obj.Kind) uint64 {
	bias := imageBase + index*pageSize
	var start uint64
	if index > 0 {
		l.fileSize = elf64.AlignUp(l.fileSize, l.sections[kinds[0]].align)
		start = l.fileSize
	}
	end := l.fileSize
	for _, k := range kinds {
		s := &l.sections[k]
		s.offset = elf64.AlignUp(end, s.align)
		s.addr = bias + s.offset
		for _, id := range s.pieces {
			l.pieces[id].addr += s.addr
		}
		// Each thread's zeros are made at run time, so the template's take no room.
		if k != obj.ThreadZero {
			end = s.offset + s.size
		}
		if k.HasBytes() {
			l.fileSize = end
		}
	}
	l.order = append(l.order, kinds...)
	if end > start {
		l.progs = append(l.progs, elf.Prog64{
			Type: uint32(elf.PT_LOAD), Flags: uint32(flags), Align: pageSize,
			Off: start, Vaddr: bias + start, Filesz: l.fileSize - start, Memsz: end - start,
		})
	}
	return bias + end
}

func (l *linker) threadTemplate() {
	data, zero := &l.sections[obj.ThreadData], &l.sections[obj.ThreadZero]
	if len(data.pieces)+len(zero.pieces) == 0 {
		return
	}
	l.tls = elf.Prog64{
		Type: uint32(elf.PT_TLS), Flags: uint32(elf.PF_R), Align: data.align,
		Off: data.offset, Vaddr: data.addr, Filesz: data.size, Memsz: zero.addr + zero.size - data.addr,
	}
	l.progs = append(l.progs, l.tls)
}

// address returns where a resolved symbol is. A thread-local one is in the template.
func (l *linker) address(s *symbol) uint64 {
	if !s.Binding.Defined() {
		return 0
	}
	return l.pieces[s.home()].addr + s.Offset
}

func (l *linker) isThreadLocal(s *symbol) bool {
	return s.Binding.Defined() && l.pieces[s.home()].Kind.ThreadLocal()
}
