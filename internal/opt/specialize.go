package opt

import (
	"fmt"
	"math/bits"
	"slices"

	"ww/internal/ir"
)

// This file gives a function that calls one of its parameters, and is too large
// to inline, a copy of its own for each function that is passed there. The copy
// keeps the signature. In it the call is direct and can be inlined, and calls
// that pass the parameter on are specialised in turn.

const (
	maxSpecializedSize = 1500
	maxVariants        = 256 // in a module
)

// A variant is a function with one parameter fixed to the address of another.
type variant struct {
	of     ir.SymID
	param  int
	target ir.SymID
	body   *template
}

// paramsCalledBy returns the set of this function's parameters that a call may call.
func (o *optimizer) paramsCalledBy(call *ir.Inst) (set uint64) {
	note := func(v ir.Value) {
		if i := slices.Index(o.f.Blocks[ir.Entry].Params, v); i >= 0 {
			set |= 1 << i
		}
	}
	if call.Op == ir.CallIndirect {
		note(call.Args[0])
		return set
	}
	args := o.f.CallArgs(call)
	for called := o.summary(call.Sym()).calledParams; called != 0; called &= called - 1 {
		if i := bits.TrailingZeros64(called); i < len(args) {
			note(args[i])
		}
	}
	return set
}

func (o *optimizer) specializeCalls() {
	if !slices.ContainsFunc(o.f.Blocks[ir.Entry].Insts, func(v ir.Value) bool { return o.isFunction(o.f.Inst(v)) }) {
		return
	}
	for _, id := range o.body() {
		for _, v := range o.f.Blocks[id].Insts {
			if call := o.f.Inst(v); call.Op == ir.Call && !o.f.Blocks[id].Cold {
				o.specialize(call)
			}
		}
	}
}

func (o *optimizer) specialize(call *ir.Inst) {
	callee := *o.summary(call.Sym())
	if callee.template == nil || callee.template.Sig != call.Sig() {
		return
	}
	for i, arg := range o.f.CallArgs(call) {
		target := o.f.Inst(arg)
		if callee.calledParams>>i&1 == 0 || !o.isFunction(target) || !o.m.Syms[target.Sym()].HasBody {
			continue
		}
		v := variant{call.Sym(), i, target.Sym(), callee.template}
		sym, exists := o.variants[v]
		if !exists {
			if len(o.variants) == maxVariants {
				return
			}
			original := o.m.Syms[v.of]
			name := fmt.Sprintf("%s.%d", original.Name, len(o.variants)+1)
			sym = o.m.AddSym(ir.Symbol{Name: name, Kind: ir.Function, Linkage: ir.Local, Pos: original.Pos, HasBody: true})
			o.variants[v] = sym
			*o.summary(sym) = summary{variant: &v}
		}
		call.Args[0] = ir.Value(sym)
		return
	}
}

func (o *optimizer) buildVariant(sym ir.SymID, v *variant, f *ir.Func) {
	f.CopyFrom(&v.body.Func)
	f.Sym = sym
	o.begin(f)
	target := o.fold.Leaf(ir.Inst{Op: ir.SymAddr, Type: ir.Ptr, Args: [3]ir.Value{ir.Value(v.target)}})
	o.subst.Replace(f.Blocks[ir.Entry].Params[v.param], target)
	o.subst.Apply(f, o.graph().Order)
}
