package link

import (
	"cmp"
	"slices"

	"ww/internal/obj"
)

const unwindFieldSize = 4

// makeUnwindIndex makes .eh_frame_hdr, which an unwinder searches by address for
// the FDE of a C function, and the empty record that ends .eh_frame.
func (l *linker) makeUnwindIndex() {
	type entry struct{ code, fde uint64 }
	var entries []entry
	for i := range l.pieces {
		if p := &l.pieces[i]; p.live && p.Kind == obj.Unwind && p.in != l.own {
			r := &p.Relocs[0]
			entries = append(entries, entry{l.address(l.target(p, r)) + uint64(r.Addend), p.addr + uint64(p.FDE())})
		}
	}
	if len(entries) == 0 || len(l.opts.Libraries) == 0 {
		return
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.code, b.code) })

	// Version 1, then how the fields are encoded: the address of .eh_frame is
	// relative to its field, the count is plain, and entries are relative to the index.
	index, at := []byte{1, 0x1b, 0x03, 0x3b}, l.table(obj.UnwindIndex).addr
	index = appendFields(index, uint32(l.sections[obj.Unwind].addr-at-unwindFieldSize), uint32(len(entries)))
	for _, e := range entries {
		index = appendFields(index, uint32(e.code-at), uint32(e.fde-at))
	}
	l.setTable(obj.UnwindIndex, index)
	l.setTable(obj.Unwind, make([]byte, unwindFieldSize))
}
