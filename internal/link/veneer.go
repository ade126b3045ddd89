package link

// On some processors a call cannot reach all of a large program. It then goes to a
// veneer, a few instructions that can, which lies beside the piece that makes the call:
// ahead of it for a call in its first half, and else behind.
//
// Veneers move the code apart. So a call gets one if it would fall short even
// with one for every call, and a single pass settles them all.

import "ww/internal/obj"

// Veneers is how a processor extends its calls. Its zero value says that they reach everywhere.
type Veneers struct {
	// Reach is how far a call goes, either way, and Size that of a veneer.
	Reach, Size uint64
	// Write puts in out a veneer from one address to another.
	Write func(out []byte, here, to int64)
}

// islands is the room for veneers on each side of a piece.
type islands struct{ ahead, behind uint64 }

type veneering struct {
	islands map[*piece]islands
	// veneers gives how far a call's is from the start of its piece.
	veneers map[*obj.Reloc]int64
}

// veneerAlign is enough for an instruction.
const veneerAlign = 8

// addVeneers comes after the pieces have their offsets, and reports whether they need new ones.
func (l *linker) addVeneers() bool {
	text, v := &l.sections[obj.Text], &l.arch.Veneers
	if v.Reach == 0 || text.size < v.Reach || l.isArchive {
		return false
	}
	var growth uint64
	for _, id := range text.pieces {
		p := &l.pieces[id]
		growth += uint64(len(p.Relocs))*v.Size + 2*uint64(max(p.align, veneerAlign))
	}
	l.islands, l.veneers = map[*piece]islands{}, map[*obj.Reloc]int64{}
	for _, id := range text.pieces {
		p := &l.pieces[id]
		for i := range p.Relocs {
			r := &p.Relocs[i]
			distance := int64(l.address(l.target(p, r))) + r.Addend - int64(p.addr+uint64(r.Offset))
			isFar := uint64(max(distance, -distance))+growth >= v.Reach || !l.target(p, r).Binding.Defined()
			if l.typeOf(r).Access == obj.ByCall && isFar {
				l.addVeneer(p, r)
			}
		}
	}
	return true
}

func (l *linker) addVeneer(p *piece, r *obj.Reloc) {
	room, size := l.islands[p], l.arch.Veneers.Size
	if uint64(r.Offset) < p.Size()/2 {
		room.ahead += size
		l.veneers[r] = -int64(room.ahead)
	} else {
		room.behind = max(room.behind, -p.Size()%veneerAlign)
		l.veneers[r] = int64(p.Size() + room.behind)
		room.behind += size
	}
	l.islands[p] = room
}

// throughVeneer writes the veneer of a call, if it has one, and returns the symbol's address as the call must see it.
func (l *linker) throughVeneer(p *piece, r *obj.Reloc, symbol int64) int64 {
	offset, hasVeneer := l.veneers[r]
	if !hasVeneer {
		return symbol
	}
	text, here := &l.sections[obj.Text], int64(p.addr)+offset
	l.arch.Veneers.Write(l.out[text.offset+uint64(here)-text.addr:], here, symbol+r.Addend)
	return here - r.Addend
}
