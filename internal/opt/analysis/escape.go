package analysis

import (
	"math"

	"ww/internal/ir"
	"ww/internal/reuse"
)

// This file is escape analysis. One walk in reverse postorder finds the object
// that each address was computed from, and how each object's address is used. An
// address that goes anywhere but into a sum, a comparison or an access escapes.

// MaxSplitSize is the size, in bytes, of the largest slot that scalar replacement takes apart.
const MaxSplitSize = 256

// An Object is a slot, or a symbol that is not foreign.
type Object int32

// UnknownObject may be any memory. A slot is itself plus 1, and a symbol its complement.
const UnknownObject Object = 0

// IsSlot reports whether obj is in the function's frame.
func (obj Object) IsSlot() bool { return obj > 0 }

// Slot returns the slot that obj is.
func (obj Object) Slot() ir.SlotID { return ir.SlotID(obj - 1) }

func (obj Object) isSymbol() bool { return obj < 0 }
func (obj Object) sym() ir.SymID  { return ir.SymID(^obj) }

// An Origin is the object that an address was computed from, and how far into it the address is.
type Origin struct {
	Object Object
	Offset int32
}

// UnknownOffset is the offset of an address to which a variable was added.
const UnknownOffset = math.MinInt32

// IsExact reports whether both the object and the offset are known.
func (o Origin) IsExact() bool { return o.Object != UnknownObject && o.Offset != UnknownOffset }

// Usage is the ways in which a function uses an object's address.
type Usage uint8

const (
	Escapes   Usage = 1 << iota // it is stored, passed on, or computed with
	Irregular                   // it is compared, or an unknown amount is added to it
	IsRead
)

// Aliases says which accesses of a function may touch the same memory. The zero
// value is ready, and its storage is reused.
type Aliases struct {
	f       *Func
	origins []Origin // by value
	slots   []Usage
	escaped []uint32 // by symbol: the last epoch in which its address escaped
	epoch   uint32
}

// Compute describes a function as it is now.
func (a *Aliases) Compute(f *Func) {
	a.f = f
	a.epoch++
	a.origins = reuse.Zeroed(a.origins, len(f.F.Insts))
	a.slots = reuse.Zeroed(a.slots, len(f.F.Slots))
	for _, id := range f.CFG.Order {
		b := f.F.Block(id)
		for _, v := range b.Insts {
			in := f.F.Inst(v)
			x, y, z := in.Padded()
			usesAddress := a.origins[x].Object|a.origins[y].Object|a.origins[z].Object != UnknownObject
			// Only what has no operands makes an address from nothing.
			if usesAddress || x == ir.None || in.Op.Is(ir.Calls) {
				a.visit(v, in)
			}
		}
		a.use(b.Control, Escapes)
		a.escapeAll(b.Results)
		for i := range b.Succs {
			a.escapeAll(b.Succs[i].Args)
		}
	}
}

func (a *Aliases) visit(v ir.Value, in *ir.Inst) {
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case ir.Const, ir.Zero:
	case ir.SlotAddr, ir.SymAddr, ir.ThreadAddr:
		a.origins[v] = a.derive(in)
	case ir.Add, ir.Sub:
		a.origins[v] = a.derive(in)
		if a.origins[v].Object == UnknownObject {
			a.escapeAll(in.Operands())
		} else if a.origins[v].Offset == UnknownOffset {
			a.use(v, Irregular)
		}
	case ir.Load:
		a.use(x, IsRead)
	case ir.Store:
		a.use(y, Escapes)
	case ir.Copy:
		a.use(y, IsRead)
	case ir.Cmp:
		a.use(x, Irregular)
		a.use(y, Irregular)
	default:
		a.escapeAll(in.Operands())
		if in.Op.Is(ir.Calls) {
			a.escapeAll(a.f.F.CallArgs(in))
		}
	}
}

func (a *Aliases) escapeAll(values []ir.Value) {
	for _, v := range values {
		a.use(v, Escapes)
	}
}

func (a *Aliases) use(v ir.Value, how Usage) {
	if obj := a.origins[v].Object; obj != UnknownObject {
		a.record(obj, how)
	}
}

func (a *Aliases) record(obj Object, how Usage) {
	if obj.IsSlot() {
		a.slots[obj.Slot()] |= how
	} else if how == Escapes {
		*reuse.Cell(&a.escaped, obj.sym()) = a.epoch
	}
}

// derive returns the origin of what in computes, given those of its operands.
func (a *Aliases) derive(in *ir.Inst) Origin {
	switch in.Op {
	case ir.SlotAddr:
		return Origin{Object(in.Slot()) + 1, in.Offset()}
	case ir.SymAddr, ir.ThreadAddr:
		// A foreign symbol may be another name for any memory.
		if a.f.Module.Syms[in.Sym()].Linkage != ir.Foreign {
			return Origin{^Object(in.Sym()), in.Offset()}
		}
	case ir.Add, ir.Sub:
		return a.deriveSum(in)
	}
	return Origin{}
}

func (a *Aliases) deriveSum(in *ir.Inst) Origin {
	left, right := a.OriginOf(in.Args[0]), a.OriginOf(in.Args[1])
	if right.Object != UnknownObject {
		if left.Object != UnknownObject || in.Op == ir.Sub {
			return Origin{}
		}
		return Origin{right.Object, UnknownOffset}
	}
	step := a.f.F.Inst(in.Args[1])
	if in.Op == ir.Add && step.Op == ir.Const && left.Offset != UnknownOffset {
		if sum := int64(left.Offset) + step.Int(); sum == int64(int32(sum)) {
			return Origin{left.Object, int32(sum)}
		}
	}
	return Origin{left.Object, UnknownOffset}
}

// OriginOf returns the origin of v. A value made since Compute must be a leaf,
// or have been given to Adopt.
func (a *Aliases) OriginOf(v ir.Value) Origin {
	if int(v) < len(a.origins) && a.origins[v].Object != UnknownObject {
		return a.origins[v]
	}
	if in := a.f.F.Inst(v); in.Op.Is(ir.Leaf) {
		return a.derive(in)
	}
	return Origin{}
}

// Adopt finds the origin of a value that is new or has new operands.
func (a *Aliases) Adopt(v ir.Value) {
	if from := a.derive(a.f.F.Inst(v)); from.Object != UnknownObject {
		*reuse.Cell(&a.origins, v) = from
	}
}

// SlotUsage returns how each slot is used.
func (a *Aliases) SlotUsage() []Usage { return a.slots }

// SizeOf returns the size of a known object, or 0 if another package defines it.
func (a *Aliases) SizeOf(obj Object) int64 {
	if obj.IsSlot() {
		return int64(a.f.F.Slots[obj.Slot()].Size)
	}
	return int64(a.f.Module.Syms[obj.sym()].Size)
}

func (a *Aliases) isConstant(obj Object) bool {
	return obj.isSymbol() && a.f.Module.Syms[obj.sym()].Kind == ir.Constant
}

// escapes reports whether this function lets the address of a known object escape.
func (a *Aliases) escapes(obj Object) bool {
	if obj.IsSlot() {
		return a.slots[obj.Slot()]&Escapes != 0
	}
	return *reuse.Cell(&a.escaped, obj.sym()) == a.epoch
}

// isPrivate reports whether only addresses with this origin can change the object.
func (a *Aliases) isPrivate(obj Object) bool {
	switch {
	case obj == UnknownObject:
		return false
	case obj.IsSlot():
		return !a.escapes(obj)
	}
	return a.isConstant(obj) || a.f.Module.Syms[obj.sym()].Unaliased && !a.escapes(obj)
}
