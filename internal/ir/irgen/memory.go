package irgen

import "ww/internal/ir"

// reach is how many bytes can be used through a pointer whose origin is unknown.
const reach = 32

// A region is memory that holds numbers, and has been written.
type region struct {
	base     ir.Value
	size     int
	readOnly bool
	private  bool // its address must not be stored, passed or merged with another
	// fields, if not Void, is the type of most accesses, which are then aligned.
	fields ir.Type
}

func (fn *body) symbolRegion(sym ir.SymID) region {
	s := &fn.m.Syms[sym]
	return region{base: fn.b.SymAddr(sym), size: int(s.Size), readOnly: s.Kind == ir.Constant, private: s.Unaliased}
}

func (fn *body) newSlot(size int) region {
	return region{base: fn.b.SlotAddr(fn.f.NewSlot(uint32(size), pick[uint8](fn, 1, 4, 8, 8, 16))), size: size}
}

func (fn *body) declareRegions() {
	for range fn.IntN(min(fn.fuel, 4)) {
		r := fn.newSlot(pick(fn, 8, 12, 16, 24, reach, 40, 64, 200))
		if fn.oneIn(30) {
			r = fn.newSlot(9000)
		}
		if r.private = fn.oneIn(2); r.private {
			r.fields = fn.anyType()
		}
		fn.fill(r)
		fn.regions = append(fn.regions, r)
	}
}

// fill writes the whole of a region.
func (fn *body) fill(r region) {
	switch source := fn.region(1, false); {
	case source.size >= r.size && fn.oneIn(2):
		fn.b.CopyDisjoint(r.base, source.base, uint32(r.size))
	case r.size <= reach && r.size%8 == 0:
		for offset := 0; offset < r.size; {
			t := r.fields
			if t == ir.Void {
				t = pick(fn, ir.I64, ir.F64)
			}
			fn.b.Store(ir.Full, r.base, int32(offset), fn.observable(fn.operand(t)))
			offset += t.Size()
		}
	default:
		fn.b.Zero(r.base, uint32(r.size))
	}
}

// region returns one of at least the given size, which is at most reach.
func (fn *body) region(size int, write bool) region {
	for {
		var r region
		switch v := pick(fn, fn.vars...); {
		case v.pointer:
			r = region{base: v.value, size: reach}
		case len(fn.regions) > 0 && !fn.oneIn(4):
			r = pick(fn, fn.regions...)
		case fn.oneIn(5):
			r = region{base: fn.b.Load(ir.Ptr, ir.Full, fn.b.SymAddr(fn.escaped), 0), size: reach}
		default:
			r = fn.symbolRegion(pick(fn, fn.data...))
		}
		if r.size >= size && !(write && r.readOnly) {
			return r
		}
	}
}

// place returns where size bytes lie within a region, as an address and a displacement.
func (fn *body) place(r region, size int) (ir.Value, int32) {
	room := min(r.size-size, 100)
	if r.fields != ir.Void && !fn.oneIn(12) {
		return r.base, int32(fn.IntN(room+1) &^ (r.fields.Size() - 1))
	}
	addr := r.base
	if scale, count := pick(fn, 1, 2, 4, 8, 3, 12), pick(fn, 2, 4, 8); scale*(count-1) <= room && fn.oneIn(3) {
		addr = fn.element(addr, fn.index(count), scale)
		room -= scale * (count - 1)
	}
	offset := fn.IntN(room + 1)
	if !fn.oneIn(4) {
		offset &^= 3
	}
	if fn.oneIn(8) {
		shift := fn.IntN(r.size)
		return fn.withInteger(ir.Add, addr, min(shift, room)), int32(offset - min(shift, room))
	}
	return addr, int32(offset)
}

// index returns an I64 below count, which is a power of two.
func (fn *body) index(count int) ir.Value {
	x := fn.vars[0].value
	if len(fn.values) > 0 {
		if recent := pick(fn, fn.values...); !fn.f.TypeOf(recent).IsFloat() {
			x = recent
		}
	}
	return fn.widen(fn.withInteger(ir.And, x, count-1))
}

func (fn *body) widen(x ir.Value) ir.Value {
	if fn.f.TypeOf(x) == ir.I32 {
		return fn.b.Unary(pick(fn, ir.ZExt32, ir.SExt32), ir.I64, x)
	}
	return x
}

func (fn *body) element(base, index ir.Value, scale int) ir.Value {
	offset := fn.withInteger(ir.Mul, index, scale)
	if fn.oneIn(4) {
		return fn.b.Binary(ir.Add, offset, base)
	}
	return fn.b.Binary(ir.Add, base, offset)
}

func (fn *body) address(r region, size int) ir.Value {
	addr, offset := fn.place(r, size)
	if offset == 0 {
		return addr
	}
	return fn.withInteger(ir.Add, addr, int(offset))
}

// sharedPointer returns the address of reach writable bytes, which may go anywhere.
func (fn *body) sharedPointer() ir.Value {
	for {
		if r := fn.region(reach, true); !r.private {
			return fn.address(r, reach)
		}
	}
}

func (fn *body) derivePointer() {
	p := fn.sharedPointer()
	switch fn.IntN(4) {
	case 0:
		p = fn.b.Select(fn.condition(1), p, fn.sharedPointer())
	case 1:
		cell := fn.newSlot(8).base
		fn.b.Store(ir.Full, cell, 0, p)
		p = fn.b.Load(ir.Ptr, ir.Full, cell, 0)
	case 2:
		if fn.outerEscaped != ir.None {
			fn.b.Store(ir.Full, fn.b.SymAddr(fn.escaped), 0, p)
		}
	}
	fn.regions = append(fn.regions, region{base: p, size: reach})
}

func (fn *body) width(t ir.Type) ir.Width {
	if t == ir.I32 && fn.oneIn(2) {
		return pick(fn, ir.U8, ir.S8, ir.U16, ir.S16)
	}
	return ir.Full
}

func (fn *body) load(t ir.Type) ir.Value {
	w := fn.width(t)
	addr, offset := fn.place(fn.region(w.Size(t), false), w.Size(t))
	return fn.b.Load(t, w, addr, offset)
}

func (fn *body) store() {
	r, t := fn.region(8, true), fn.anyType()
	if r.fields != ir.Void && !fn.oneIn(6) {
		t = r.fields
	}
	w := fn.width(t)
	addr, offset := fn.place(r, t.Size())
	fn.b.Store(w, addr, offset, fn.observable(fn.second(t, 2)))
	if fn.oneIn(3) { // read it back, after something that may overwrite it
		pick(fn, fn.update, fn.copy, fn.zero, fn.affordableCall, fn.assign)()
		fn.values = append(fn.values, fn.b.Load(t, fn.width(t), addr, offset))
	}
}

func (fn *body) update() {
	t := fn.integerType()
	w := fn.width(t)
	addr, offset := fn.place(fn.region(w.Size(t), true), w.Size(t))
	old := fn.b.Load(t, w, addr, offset)
	if fn.oneIn(5) {
		fn.store()
	}
	fn.b.Store(w, addr, offset, fn.b.Binary(pick(fn, ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor), old, fn.second(t, 1)))
}

func (fn *body) span(limit int) int {
	return min(limit, pick(fn, 1+fn.IntN(limit), 1+fn.IntN(20), 8*fn.IntN(5), limit))
}

func (fn *body) copy() {
	to := fn.region(1, true)
	from := pick(fn, to, fn.region(1, false), fn.region(1, false))
	size := fn.span(min(to.size, from.size))
	dst, src := fn.address(to, size), fn.address(from, size)
	if from.readOnly {
		fn.b.CopyDisjoint(dst, src, uint32(size))
	} else {
		fn.b.Copy(dst, src, uint32(size))
	}
}

func (fn *body) zero() {
	r := fn.region(1, true)
	size := fn.span(r.size)
	fn.b.Zero(fn.address(r, size), uint32(size))
}

// foldRegion mixes the first bytes of a region into the hash.
func (fn *body) foldRegion(r region) {
	t := r.fields
	if t == ir.Void {
		t = ir.I64
	}
	for offset := 0; offset+t.Size() <= min(r.size, 64); offset += t.Size() {
		fn.fold(fn.b.Load(t, ir.Full, r.base, int32(offset)))
	}
}
