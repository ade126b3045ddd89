package lower

// Arguments are lowered from left to right onto one stack, which nested calls share. Each is put
// in the form that the callee's convention asks for, and a large result is built in its
// destination.

import (
	"strings"

	"ww/internal/check"
	"ww/internal/ir"
	"ww/internal/syntax"
	"ww/internal/types"
)

// A callee is a function to call: at the address if there is one, else by name.
type callee struct {
	*convention
	sym     ir.SymID
	address ir.Value
}

func (l *Lowerer) callee(fn *check.Object) callee {
	return callee{convention: l.conventionOf(fn.Type), sym: l.symbolOf(fn)}
}

// call lowers a call. If dest is somewhere, the result is put there.
func (l *Lowerer) call(n syntax.Node, dest value) value {
	calleeNode, args := l.f.Applied(n)
	var c callee
	var t *types.Type
	var defaults []*check.Image
	if fn := l.body.Object(calleeNode); fn != nil && fn.Kind == check.Func {
		if op := intrinsic(fn); op != ir.Nop {
			return l.callIntrinsic(op, fn.Type.Elem, args)
		}
		if op := l.wrapped(fn); op != ir.Nop {
			return l.callIntrinsic(op, fn.Type.Elem, args)
		}
		if fn.Symbol == "ww.prefetch" && l.b.Mode == ir.Simplifying && len(args) == 1 && fn.Package.Path == "math" {
			l.b.Prefetch(l.scalar(args[0]))
			return value{typ: l.void}
		}
		if fn.Symbol == "test.measure" && l.object != nil {
			l.markBenchmark()
		}
		c = l.callee(fn)
		t = fn.Type
		defaults = fn.Defaults
	} else {
		fn := l.subject(calleeNode)
		c = callee{convention: l.conventionOf(fn.typ), address: l.address(fn)}
		t = fn.typ.Under()
	}
	if t.Variadic == types.CVariadic {
		var extras []*types.Type
		for _, arg := range args[min(len(args), len(t.Members)):] {
			extras = append(extras, l.body.FinalType(arg))
		}
		c.convention = l.withExtras(c.convention, extras)
	}
	mark := l.beginArguments(c)
	for i, param := range c.params {
		switch {
		case t.Variadic == types.SliceVariadic && i == len(c.params)-1 && !l.f.Has(n, syntax.Spreads):
			l.pass(param, l.pack(param.typ, args[min(i, len(args)):]))
		case i >= len(args):
			l.pass(param, l.constant(param.typ, defaults[i]))
		case param.mode == byReference:
			argument := l.temporary(param.typ)
			l.into(args[i], argument)
			l.pass(param, argument)
		case param.mode == onStack:
			l.pass(param, l.valueBefore(args[i], args[i+1:]...))
		default:
			l.pass(param, l.value(args[i]))
		}
	}
	l.at(n)
	return l.invoke(c, mark, dest)
}

// pack returns the slice that holds a call's variadic arguments.
func (l *Lowerer) pack(t *types.Type, args []syntax.Node) value {
	if len(args) == 0 {
		return l.stringConstant(t, "")
	}
	array := l.exposedSlot(l.info.Types.ArrayOf(t.Under().Elem, uint32(len(args))), exposedPack)
	if l.loops == 0 {
		l.buildElements(array, args)
	} else {
		l.replaceElements(array, args)
	}
	length := l.length(array)
	return slice(t, l.address(array), length, length)
}

// beginArguments returns where a call's arguments start in l.args.
func (l *Lowerer) beginArguments(c callee) (mark int) {
	mark = len(l.args)
	if c.result.mode == byReference {
		l.args = append(l.args, ir.None)
	}
	return mark
}

func (l *Lowerer) pass(how transfer, v value) {
	if how.mode == inParts {
		var values [maxParts]ir.Value
		l.split(values[:], v, how.parts, 0)
		l.args = append(l.args, values[:len(how.parts)]...)
		return
	}
	if !v.inMemory() || how.mode == byReference && v.ownership != owned {
		v = l.copyOf(v)
	}
	l.args = append(l.args, l.address(v))
}

// invoke calls a function with the arguments from mark on.
func (l *Lowerer) invoke(c callee, mark int, dest value) value {
	if c.result.mode == byReference {
		if dest.typ == nil {
			dest = l.temporary(c.result.typ)
		}
		l.args[mark] = l.address(dest)
	}
	if size := c.stackSize(); size > l.outgoing {
		l.reserve(size - l.outgoing)
		l.outgoing = size
	}
	var results ir.Results
	maybeC := c.followsC
	if c.address != ir.None {
		results = l.b.CallIndirect(c.address, c.sig, l.args[mark:])
	} else {
		results = l.b.Call(c.sym, c.sig, l.args[mark:])
		maybeC = l.Module.Syms[c.sym].Linkage == ir.Foreign
	}
	l.args = l.args[:mark]
	if c.result.mode == byReference {
		return dest
	}
	v := l.received(c.result, results[:], maybeC)
	if dest.typ != nil {
		l.store(dest, v)
	}
	return v
}

// callWith calls a function on values that are ready.
func (l *Lowerer) callWith(c callee, args ...value) value {
	mark := l.beginArguments(c)
	for i, arg := range args {
		l.pass(c.params[i], arg)
	}
	return l.invoke(c, mark, nowhere)
}

// intrinsic returns the one instruction that a function stands for, or Nop.
func intrinsic(fn *check.Object) ir.Op {
	if !fn.Named || fn.Defined {
		return ir.Nop
	}
	t := fn.Type.Elem
	op, fits := ir.Nop, t.IsInteger() && t.Size() >= 4
	switch fn.Symbol {
	case "ww.sqrt":
		op = ir.FSqrt
		fits = t.IsFloat()
	case "ww.abs":
		op = ir.FAbs
		fits = t.IsFloat()
	case "ww.leading_zeros":
		op = ir.LeadingZeros
	case "ww.trailing_zeros":
		op = ir.TrailingZeros
	case "ww.byte_swap":
		op = ir.ByteSwap
	case "ww.multiply_high":
		op = ir.UMulHigh
	}
	for _, param := range fn.Type.Members {
		fits = fits && param == t
	}
	if !fits || len(fn.Type.Members) != op.NumArgs() || fn.Defaults != nil || fn.Type.Variadic != types.NotVariadic {
		return ir.Nop
	}
	return op
}

// wrapped returns the instruction that a function of the standard library only wraps, or Nop.
// Without the optimiser, nothing else would spare other packages the call.
func (l *Lowerer) wrapped(fn *check.Object) (op ir.Op) {
	switch fn.Symbol {
	case "math.sqrtf32", "math.sqrtf64":
		op = ir.FSqrt
	case "math.absf32", "math.absf64":
		op = ir.FAbs
	case "math.mulwide":
		op = ir.UMulHigh
	default:
		return ir.Nop
	}
	if l.b.Mode != ir.Literal || fn.Named || !l.isImported(fn) || !strings.HasPrefix(fn.Body().File.Src.Name, "std/") {
		return ir.Nop
	}
	return op
}

func (l *Lowerer) callIntrinsic(op ir.Op, t *types.Type, args []syntax.Node) value {
	x := l.scalar(args[0])
	if t.Is(types.Tuple) { // both halves of a product
		y := l.scalar(args[1])
		high := l.b.Binary(op, x, y)
		return value{typ: t, parts: [maxParts]ir.Value{high, l.b.Binary(ir.Mul, x, y)}}
	}
	if len(args) == 2 {
		return scalar(t, l.b.Binary(op, x, l.scalar(args[1])))
	}
	return scalar(t, l.b.Unary(op, scalarPart(t).typ, x))
}

// vaarg reads the next extra argument of a C-style variadic function.
func (l *Lowerer) vaarg(list syntax.Node, t *types.Type) value {
	passed := t
	switch t.Under().Kind {
	case types.F32:
		passed = l.info.Types.Basic(types.F64)
	case types.Valist:
		passed = l.info.Types.PointerTo(t)
	}
	address, v := l.exposed(l.subject(list)), l.temporary(passed)
	l.abi.VaArg(&l.b, address, l.address(v), passed)
	if t.Is(types.Valist) {
		return pointedAt(t, l.part(v, 0)).view()
	}
	return l.convert(v, t)
}
