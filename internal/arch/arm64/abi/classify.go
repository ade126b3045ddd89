package abi

import (
	"ww/internal/callconv"
	"ww/internal/ir"
	"ww/internal/types"
)

// AAPCS64 is the C convention as it applies to source types.
type AAPCS64 struct{}

// maxFloats is the most members of a homogeneous aggregate.
const maxFloats = 4

// Classify gives a vector register to each float of a value that is just a few of one
// size. Any other small value has a general register for each eight bytes.
func (AAPCS64) Classify(t *types.Type) callconv.Class {
	var parts []callconv.Part
	if float := onlyFloat(t); float != ir.Void && t.Size() <= maxFloats*uint32(float.Size()) {
		for at := uint32(0); at < t.Size(); at += uint32(float.Size()) {
			parts = append(parts, callconv.Part{Offset: at, Type: float})
		}
		return callconv.Class{Mode: callconv.InRegisters, Parts: parts}
	}
	if t.Size() > 2*word {
		return callconv.Class{Mode: callconv.ByReference}
	}
	for at := uint32(0); at < t.Size(); at += word {
		part := callconv.Part{Offset: at, Type: ir.I64}
		if t.Size()-at <= 4 {
			part.Type = ir.I32
		}
		parts = append(parts, part)
	}
	return callconv.Class{Mode: callconv.InRegisters, Parts: parts}
}

// onlyFloat returns the one type of float that t is filled with, or else Void.
// Like gcc, it overlooks an empty struct but not an empty array.
func onlyFloat(t *types.Type) (float ir.Type) {
	t = t.Under()
	switch {
	case t.Kind == types.F32:
		return ir.F32
	case t.Kind == types.F64:
		return ir.F64
	case t.Kind == types.Array && t.Len > 0:
		return onlyFloat(t.Elem)
	}
	var end uint32
	for _, f := range t.Fields {
		if f.Type.Size() == 0 && f.Type.Under().Kind != types.Array {
			continue
		}
		own := onlyFloat(f.Type)
		if own == ir.Void || float != ir.Void && own != float || f.Offset > end {
			return ir.Void
		}
		float, end = own, max(end, f.Offset+f.Type.Size())
	}
	if end != t.Size() {
		return ir.Void
	}
	return float
}

// The fields of a valist. Each class of registers is saved just below its top,
// and its offset is negative until they are used up.
const (
	VaStack       = 0
	VaIntTop      = 8
	VaFloatTop    = 16
	VaIntOffset   = 24
	VaFloatOffset = 28

	// SavedFloatSize is the room that a variadic function gives each vector register.
	SavedFloatSize = 16
)

// VaArg copies the next argument of a valist to dst. It is among the saved
// registers if all that it needs are left, and otherwise on the stack.
func (c AAPCS64) VaArg(b *ir.Builder, list, dst ir.Value, t *types.Type) {
	class := c.Classify(t)
	if class.Mode == callconv.ByReference {
		nextArgument(b, list, []callconv.Part{{Type: ir.Ptr}}, word, func(_ callconv.Part, address ir.Value) {
			b.CopyDisjoint(dst, address, t.Size())
		})
	} else if len(class.Parts) > 0 {
		nextArgument(b, list, class.Parts, t.Size(), func(part callconv.Part, v ir.Value) {
			b.Store(ir.Full, dst, int32(part.Offset), v)
		})
	}
}

// nextArgument reads each part of an argument of some size, and moves the valist on.
func nextArgument(b *ir.Builder, list ir.Value, parts []callconv.Part, size uint32, take func(callconv.Part, ir.Value)) {
	add := func(x ir.Value, n int64) ir.Value { return b.Binary(ir.Add, x, b.Const(b.Func.TypeOf(x), uint64(n))) }
	topField, offsetField, step := int32(VaIntTop), int32(VaIntOffset), int64(word)
	if parts[0].Type.IsFloat() {
		topField, offsetField, step = VaFloatTop, VaFloatOffset, SavedFloatSize
	}
	stack, offset := b.Load(ir.Ptr, ir.Full, list, VaStack), b.Load(ir.I32, ir.Full, list, offsetField)
	saved := b.Binary(ir.Add, b.Load(ir.Ptr, ir.Full, list, topField), b.Unary(ir.SExt32, ir.I64, offset))
	zero, after := b.Const(ir.I32, 0), add(offset, step*int64(len(parts)))
	fits := b.Cmp(ir.Le, after, zero)
	for i, part := range parts {
		from := b.Select(fits, add(saved, int64(i)*step), add(stack, int64(part.Offset)))
		take(part, b.Load(part.Type, ir.Full, from, 0))
	}
	b.Store(ir.Full, list, offsetField, b.Select(fits, after, zero))
	b.Store(ir.Full, list, VaStack, b.Select(fits, stack, add(stack, alignUp(int64(size), word))))
}
