// Package analysis answers the optimiser's questions about a function, and
// changes nothing.
//
// The graph and its loops are cached by the driver, and lent to each step that
// declares a need for them. The rest (Aliases, Invariance, LoopWrites, Ranges) are
// cheap enough for a pass to compute for itself, and never outlive it.
package analysis

import (
	"slices"

	"ww/internal/ir"
	"ww/internal/reuse"
	"ww/internal/target"
)

// A Func is the function in hand, and what is known around it.
type Func struct {
	F      *ir.Func
	Module *ir.Module
	Target *target.Target

	// CFG and Loops describe the function as the running step found it. Each is
	// nil unless the step needs it.
	CFG   *ir.CFG
	Loops *ir.Loops

	// Replaced holds the replacements that have yet to be applied to their uses.
	Replaced ir.Substitution
	Indexes  IndexNotes

	readOnly []bool // by symbol
}

// BeginModule forgets what was known of another module's functions.
func (f *Func) BeginModule(m *ir.Module, t *target.Target) {
	f.Module, f.Target, f.readOnly = m, t, f.readOnly[:0]
}

// Body returns the reachable blocks other than the entry, in reverse postorder.
func (f *Func) Body() []ir.BlockID { return f.CFG.Order[1:] }

// EachUse visits every use of a value in a reachable block, and None for each exit without a control.
func (f *Func) EachUse(visit func(ir.Value)) {
	for _, id := range f.Body() {
		f.F.EachUse(id, visit)
	}
}

// HasAny reports whether some instruction of a block has any of the traits.
func (f *Func) HasAny(b *ir.Block, traits ir.Traits) bool {
	return slices.ContainsFunc(b.Insts, func(v ir.Value) bool { return f.F.Insts[v].Op.Is(traits) })
}

// MarkReadOnly records that a call of the function in hand changes no memory that its caller can see.
func (f *Func) MarkReadOnly() { *reuse.Cell(&f.readOnly, f.F.Sym) = true }

// Clobbers reports whether in may change memory that its operands do not name.
func (f *Func) Clobbers(in *ir.Inst) bool {
	if in.Op == ir.Call {
		return !*reuse.Cell(&f.readOnly, in.Sym())
	}
	return in.Op.Is(ir.Writes) && !in.Op.Is(ir.WritesInPlace)
}

// MayStop reports whether control may fail to pass op.
func MayStop(op ir.Op) bool { return op.Is(ir.Effect) && !op.Is(ir.WritesInPlace) }

// IsSpeculatable reports whether in can neither fail nor be affected by where it is.
func (f *Func) IsSpeculatable(in *ir.Inst) bool {
	if in.Op.Is(ir.Divides) {
		divisor, ok := f.F.ConstBits(in.Args[1])
		return ok && divisor != 0
	}
	return in.Op.Is(ir.Pure)
}

// IsFunctionAddress reports whether in is the address of a function.
func (f *Func) IsFunctionAddress(in *ir.Inst) bool {
	return in.Op == ir.SymAddr && in.Offset() == 0 && f.Module.Syms[in.Sym()].Kind == ir.Function
}

// SoleArgument returns the one value, other than itself, that the edges give to
// param, the parameter at index i, or None.
func (f *Func) SoleArgument(edges []ir.Pred, i int, param ir.Value) ir.Value {
	only := ir.None
	for _, p := range edges {
		arg := f.Replaced.Of(f.F.Edge(p).Args[i])
		if arg == param || arg == only {
			continue
		}
		if only != ir.None {
			return ir.None
		}
		only = arg
	}
	return only
}

// CallWeight is the weight of a call without arguments.
const CallWeight = 3

// Weight estimates the machine instructions that a block becomes.
func (f *Func) Weight(b *ir.Block) int {
	total := max(len(b.Succs)-1, 0)
	for _, v := range b.Insts {
		switch in := f.F.Inst(v); {
		case in.Op.Is(ir.Free):
		case in.Op.Is(ir.Calls):
			total += CallWeight + len(f.F.CallArgs(in))
		case in.Op.Is(ir.Divides), in.Op == ir.Copy:
			total += 3
		default:
			total++
		}
	}
	return total
}
