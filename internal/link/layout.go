package link

import (
	"cmp"
	"debug/elf"
	"slices"

	"ww/internal/obj"
	"ww/internal/obj/elf64"
)

// An executable has four loaded segments, each a run of sections:
//
//	read-only   headers, the build ID, the loader's tables, .eh_frame_hdr .eh_frame .rodata
//	executable  .text
//	relocated   .tdata .tbss .init_array .fini_array .dynamic .data.rel.ro
//	writable    .data .bss
//
// The third becomes read-only once it has been relocated.
//
// They follow each other in the file without padding to a page. Each is mapped
// one page further from its offset than the last, so none shares a page of memory.

// A section holds the live pieces of one kind.
type section struct {
	pieces             []pieceID
	index              uint16 // of its header; only a section with pieces has one
	align              uint64
	addr, offset, size uint64
}

type layout struct {
	sections [obj.NumLinkedKinds]section
	// order is the kinds in order of address.
	order []obj.Kind
	progs []elf.Prog64
	// tls is the template of each thread's variables. Its Align is 0 if there are none.
	tls elf.Prog64
	// fileSize is where the loaded part of the file ends.
	fileSize uint64
}

// maxProgs is how many program headers there is room for: the headers themselves,
// .interp, four segments, the thread-local template, the stack's permissions, the
// build ID, .eh_frame_hdr, .dynamic and what becomes read-only.
const maxProgs = 12

// layOut gives every live piece its address.
func (l *linker) layOut() {
	if !l.gather() {
		l.tooLarge()
		return
	}
	l.fileSize = elf64.HeaderSize + maxProgs*elf64.ProgSize
	l.segment(elf.PF_R, 0, obj.BuildID, obj.Interpreter, obj.DynamicHash, obj.DynamicSyms, obj.DynamicNames,
		obj.Versions, obj.VersionNeeds, obj.DynamicRelocs, obj.StubRelocs, obj.UnwindIndex, obj.Unwind, obj.ReadOnly)
	l.segment(elf.PF_R|elf.PF_X, 1, obj.Text)
	relocatedEnd := l.segment(elf.PF_R|elf.PF_W, 2, obj.ThreadData, obj.ThreadZero, obj.InitArray, obj.FiniArray, obj.Dynamic, obj.Relocated)
	l.padRelocated(relocatedEnd)
	end := l.segment(elf.PF_R|elf.PF_W, 3, obj.Data, obj.Zero)
	if end > addressLimit {
		l.tooLarge()
		return
	}
	l.threadTemplate()
	l.layOutDebug()
	l.progs = append(l.progs, elf.Prog64{Type: uint32(elf.PT_GNU_STACK), Flags: uint32(l.stackFlags()), Align: 16})
	l.tableProgs(relocatedEnd)
	index := uint16(0)
	for _, k := range l.order {
		if s := &l.sections[k]; len(s.pieces) > 0 {
			index++
			s.index = index
		}
	}

	inits, finis := &l.sections[obj.InitArray], &l.sections[obj.FiniArray]
	l.ownPiece(headerMarker).addr = l.base
	l.ownPiece(initStartMarker).addr, l.ownPiece(initEndMarker).addr = inits.addr+l.preinitSize(), inits.addr+inits.size
	l.ownPiece(finiStartMarker).addr, l.ownPiece(finiEndMarker).addr = finis.addr, finis.addr+finis.size
}

func (l *linker) stackFlags() elf.ProgFlag {
	isAsked := slices.ContainsFunc(l.sections[obj.Text].pieces, func(id pieceID) bool { return l.pieces[id].in.RunsOnStack })
	if l.opts.Stack == ExecutableStack || l.opts.Stack == StackAsObjectsAsk && isAsked {
		return elf.PF_R | elf.PF_W | elf.PF_X
	}
	return elf.PF_R | elf.PF_W
}

// preinitSize returns how much of the start of the init array the loader calls, and not the program.
func (l *linker) preinitSize() (size uint64) {
	for i := 0; i < len(l.pieces) && len(l.shared) > 0; i++ {
		if p := &l.pieces[i]; p.Priority == obj.PreinitPriority {
			size += p.Size()
		}
	}
	return size
}

// gather sorts the live pieces into sections, leaving in each piece's address
// its offset in its section. It reports whether each section alone can fit.
func (l *linker) gather() bool {
	for i := range l.pieces {
		if p := &l.pieces[i]; p.live {
			l.sections[p.Kind].pieces = append(l.sections[p.Kind].pieces, pieceID(i))
		}
	}
	for k := range l.sections {
		l.sortPieces(l.sections[k].pieces)
		if !l.pack(&l.sections[k]) {
			return false
		}
	}
	if l.addVeneers() && !l.pack(&l.sections[obj.Text]) {
		return false
	}
	// The two thread-local sections are one block, aligned for its strictest member.
	data, zero := &l.sections[obj.ThreadData], &l.sections[obj.ThreadZero]
	data.align = max(data.align, zero.align)
	return data.size+zero.size <= addressLimit
}

// pack gives the pieces of a section their offsets, and reports whether they can fit.
func (l *linker) pack(s *section) bool {
	s.align, s.size = 1, 0
	for _, id := range s.pieces {
		p := &l.pieces[id]
		room := l.islands[p]
		p.addr = elf64.AlignUp(s.size+room.ahead, uint64(p.align))
		s.align, s.size = max(s.align, uint64(p.align)), p.addr+p.Size()+room.behind
		if p.Zeros > addressLimit || s.size > addressLimit {
			return false
		}
	}
	return true
}

// sortPieces puts the pieces of a section in order of rank.
func (l *linker) sortPieces(pieces []pieceID) {
	if !slices.ContainsFunc(pieces, func(id pieceID) bool { return l.pieces[id].rank != 0 }) {
		return
	}
	slices.SortStableFunc(pieces, func(a, b pieceID) int { return cmp.Compare(l.pieces[a].rank, l.pieces[b].rank) })
	// The fini array runs backwards, but .fini sections run in the order of their objects.
	fragments := 0
	for _, id := range pieces {
		if p := &l.pieces[id]; p.Kind == obj.FiniArray && p.Priority == obj.FragmentPriority {
			fragments++
		}
	}
	slices.Reverse(pieces[:fragments])
}

// segment places sections at the end of the file, as the index'th loaded
// segment, and returns the address at which they end.
func (l *linker) segment(flags elf.ProgFlag, index uint64, kinds ...obj.Kind) uint64 {
	bias := l.base + index*l.arch.PageSize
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
			Type: uint32(elf.PT_LOAD), Flags: uint32(flags), Align: l.arch.PageSize,
			Off: start, Vaddr: bias + start, Filesz: l.fileSize - start, Memsz: end - start,
		})
	}
	return bias + end
}

// padRelocated maps all of that segment's last page, which is protected whole. The system's pages may be smaller.
func (l *linker) padRelocated(end uint64) {
	if last := &l.progs[len(l.progs)-1]; last.Vaddr+last.Memsz == end && l.arch.PageSize > obj.MaxAlign {
		last.Memsz = elf64.AlignUp(end, l.arch.PageSize) - last.Vaddr
	}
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

// tableProgs adds the headers that lead to tables. Two must come before any loaded segment.
func (l *linker) tableProgs(relocatedEnd uint64) {
	prog := func(typ elf.ProgType, flags elf.ProgFlag, s section) elf.Prog64 {
		return elf.Prog64{
			Type: uint32(typ), Flags: uint32(flags),
			Off: s.offset, Vaddr: s.addr, Filesz: s.size, Memsz: s.size, Align: s.align,
		}
	}
	l.progs = append(l.progs, prog(elf.PT_NOTE, elf.PF_R, l.sections[obj.BuildID]))
	if l.table(obj.UnwindIndex).live {
		l.progs = append(l.progs, prog(elf.PT_GNU_EH_FRAME, elf.PF_R, l.sections[obj.UnwindIndex]))
	}
	if l.table(obj.Dynamic).live {
		l.progs = append(l.progs, prog(elf.PT_DYNAMIC, elf.PF_R|elf.PF_W, l.sections[obj.Dynamic]))
	}
	if relocated := l.sections[obj.ThreadData]; relocatedEnd > relocated.addr {
		relocated.size, relocated.align = relocatedEnd-relocated.addr, 1
		protected := prog(elf.PT_GNU_RELRO, elf.PF_R, relocated)
		// Only whole pages are protected, and the rest of the last is not in use.
		protected.Memsz = elf64.AlignUp(relocatedEnd, l.arch.PageSize) - relocated.addr
		l.progs = append(l.progs, protected)
	}
	if l.table(obj.Interpreter).live {
		l.progs = slices.Insert(l.progs, 0, prog(elf.PT_INTERP, elf.PF_R, l.sections[obj.Interpreter]))
	}
	headers := section{
		offset: elf64.HeaderSize, addr: l.base + elf64.HeaderSize, size: uint64(len(l.progs)+1) * elf64.ProgSize, align: 8,
	}
	l.progs = slices.Insert(l.progs, 0, prog(elf.PT_PHDR, elf.PF_R, headers))
}

// slotAddress returns where a symbol's slot in the global offset table is.
func (l *linker) slotAddress(s *symbol) uint64 {
	return l.ownPiece(gotPiece).addr + uint64(s.slot-1)*slotSize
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
