package irgen

import (
	"slices"

	"ww/internal/ir"
)

const (
	// maxCallCost bounds the instructions that one call site runs in one call of its function.
	maxCallCost = 10_000
	// maxRecursion is how deep a function calls itself.
	maxRecursion = 3
)

// A callee is a signature, and the functions that have it.
type callee struct {
	sig        ir.Sig
	pointers   []bool    // by argument: it is the address of reach writable bytes
	extras     []ir.Type // what every call passes to a variadic function
	resultSize int       // of the memory at its ResultPointer
	recursive  bool      // its first argument is how much deeper to go

	syms  []ir.SymID
	table ir.SymID // of their addresses
	cost  int
}

func (c *callee) add(arg ir.Arg, pointer bool) {
	c.sig.Args, c.pointers = append(c.sig.Args, arg), append(c.pointers, pointer)
}

func (g *generator) newCallee() *callee {
	c := &callee{sig: ir.Sig{Results: []ir.Type{ir.I64}}}
	switch g.IntN(8) {
	case 0:
		c.recursive = true
		c.add(ir.Arg{Type: ir.I32}, false)
	case 1:
		c.resultSize = pick(g, 24, 32, 40)
		c.add(ir.Arg{Type: ir.Ptr, Passing: ir.ResultPointer}, false)
	case 2:
		c.sig.Variadic = true
		for range g.IntN(14) {
			c.extras = append(c.extras, pick(g, ir.I32, ir.I64, ir.F64, ir.F64))
		}
	}
	floats := g.oneIn(5)
	for range pick(g, 0, 1, 2, 3, 5, 8, 16) {
		g.addArg(c, floats)
	}
	for c.resultSize == 0 && len(c.sig.Results) < ir.MaxResults && g.oneIn(2) {
		c.sig.Results = slices.Insert(c.sig.Results, g.IntN(2), g.anyType())
	}
	return c
}

func (g *generator) addArg(c *callee, floats bool) {
	t := g.anyType()
	if floats && !g.oneIn(4) {
		t = pick(g, ir.F32, ir.F64)
	}
	switch g.IntN(12) {
	case 0:
		c.add(ir.Arg{Type: t, Passing: ir.WithNext}, false)
		c.add(ir.Arg{Type: g.anyType()}, false)
	case 1:
		c.add(ir.Arg{Type: t, Passing: ir.OnStack}, false)
	case 2:
		c.add(ir.Arg{Type: ir.Ptr, Passing: ir.ByValue, Size: pick(g, 17+g.Uint32N(60), 24, 300)}, false)
	case 3, 4:
		c.add(ir.Arg{Type: ir.Ptr}, true)
	default:
		c.add(ir.Arg{Type: t}, false)
	}
}

// publish lets the functions written from now on call c.
func (g *generator) publish(c *callee) {
	if c.recursive {
		c.cost *= maxRecursion + 1
	}
	if len(c.syms) > 1 {
		c.table = g.addressTable(g.m.Syms[c.syms[0]].Name+".table", pick(g, ir.Constant, ir.Variable), c.syms)
	}
	g.callees = append(g.callees, c)
}

func (fn *body) receive(params []ir.Value) {
	for i, arg := range fn.self.sig.Args {
		switch {
		case arg.Passing == ir.ResultPointer:
			fn.resultPointer = params[i]
		case arg.Passing == ir.ByValue:
			fn.regions = append(fn.regions, region{base: params[i], size: int(arg.Size)})
		case fn.self.pointers[i]:
			fn.vars = append(fn.vars, variable{value: params[i], pointer: true})
		default:
			fn.vars = append(fn.vars, variable{value: params[i]})
		}
	}
	if fn.self.sig.Variadic {
		valist := fn.b.SlotAddr(fn.f.NewSlot(32, 8))
		fn.b.VaStart(valist)
		before := len(fn.f.Insts)
		for _, t := range fn.self.extras {
			fn.values = append(fn.values, fn.nextExtra(valist, t))
		}
		fn.cost -= len(fn.f.Insts) - before // so that later choices are the same for any sort of valist
	}
	if fn.fuel > 2 && fn.oneIn(2) {
		fn.outerEscaped = fn.b.Load(ir.Ptr, ir.Full, fn.b.SymAddr(fn.escaped), 0)
	}
}

// nextExtra reads an argument from a valist.
func (fn *body) nextExtra(valist ir.Value, t ir.Type) ir.Value {
	widen := pick(fn, ir.ZExt32, ir.SExt32) // either way, so that later choices are the same
	if fn.vaArg != nil {
		return fn.vaArg(&fn.b, valist, t)
	}
	const stackField, registersField = 8, 16
	field, step, end := int32(0), 8, 48
	if t.IsFloat() {
		field, step, end = 4, 16, 176
	}
	b := &fn.b
	used, stack := b.Load(ir.I32, ir.Full, valist, field), b.Load(ir.Ptr, ir.Full, valist, stackField)
	inRegister := b.Cmp(ir.ULt, used, fn.integer(ir.I32, end))
	saved := b.Binary(ir.Add, b.Load(ir.Ptr, ir.Full, valist, registersField), b.Unary(widen, ir.I64, used))
	b.Store(ir.Full, valist, field, b.Select(inRegister, fn.withInteger(ir.Add, used, step), used))
	b.Store(ir.Full, valist, stackField, b.Select(inRegister, stack, fn.withInteger(ir.Add, stack, 8)))
	return b.Load(t, ir.Full, b.Select(inRegister, saved, stack), 0)
}

// leave folds the function's state into its results, and returns them.
func (fn *body) leave() {
	for _, v := range fn.vars[1:] {
		if !v.pointer {
			fn.fold(v.value)
		}
	}
	for _, r := range fn.regions {
		if fn.oneIn(2) {
			fn.foldRegion(r)
		}
	}
	if fn.outerEscaped != ir.None { // it may point into this frame
		fn.b.Store(ir.Full, fn.b.SymAddr(fn.escaped), 0, fn.outerEscaped)
	}
	results := make([]ir.Value, len(fn.self.sig.Results))
	for i, t := range fn.self.sig.Results {
		results[i] = fn.operand(t)
	}
	results[slices.Index(fn.self.sig.Results, ir.I64)] = fn.vars[0].value
	if fn.resultPointer != ir.None {
		fn.fill(region{base: fn.resultPointer, size: fn.self.resultSize})
		fn.b.Store(ir.Full, fn.resultPointer, 8, fn.vars[0].value)
		results[0] = fn.resultPointer
	}
	fn.b.Return(results)
}

// recurse calls the function itself if depth is not zero, perhaps as the last thing it does.
func (fn *body) recurse(depth ir.Value) {
	deeper, on, outer := fn.newJoin(), fn.newJoin(), fn.scope
	fn.branch(fn.b.Cmp(ir.Ne, depth, fn.integer(ir.I32, 0)), deeper, on)
	fn.start(deeper)
	args := fn.arguments(fn.self)
	args[0] = fn.withInteger(ir.Sub, depth, 1)
	fn.m.Syms[fn.f.Sym].Refs++
	results := fn.b.Call(fn.f.Sym, fn.f.Sig, args)
	if count := len(fn.self.sig.Results); fn.oneIn(2) {
		fn.b.Return(results[:count])
	} else {
		for _, x := range results[:count] {
			fn.fold(x)
		}
		fn.jump(on)
	}
	fn.scope = outer
	fn.start(on)
}

func (fn *body) affordableCall() {
	if len(fn.callees) > 0 {
		if c := pick(fn, fn.callees...); c.cost*fn.trips <= maxCallCost {
			fn.call(c)
		}
	}
}

func (fn *body) arguments(c *callee) []ir.Value {
	args := make([]ir.Value, len(c.sig.Args))
	for i, arg := range c.sig.Args {
		switch {
		case c.recursive && i == 0:
			args[i] = fn.withInteger(ir.And, fn.operand(ir.I32), maxRecursion)
		case arg.Passing == ir.ResultPointer:
			args[i] = fn.newSlot(c.resultSize).base
		case arg.Passing == ir.ByValue:
			r := fn.region(1, false)
			if r.size < int(arg.Size) || r.private {
				r = fn.newSlot(int(arg.Size))
				fn.fill(r)
			}
			args[i] = fn.address(r, int(arg.Size))
		case c.pointers[i]:
			args[i] = fn.sharedPointer()
		default:
			args[i] = fn.expression(arg.Type, fn.IntN(2))
		}
	}
	return args
}

func (fn *body) call(c *callee) {
	fn.cost += c.cost * fn.trips
	sig, args := c.sig, fn.arguments(c)
	for _, t := range c.extras {
		sig.Args = append(slices.Clip(sig.Args), ir.Arg{Type: t})
		args = append(args, fn.observable(fn.operand(t)))
	}
	var results ir.Results
	if id := fn.m.InternSig(sig); len(c.syms) > 1 || fn.oneIn(8) {
		results = fn.b.CallIndirect(fn.calleeAddress(c), id, args)
	} else {
		results = fn.b.Call(fn.mention(c.syms[0]), id, args)
	}
	if c.resultSize > 0 {
		fn.foldRegion(region{base: pick(fn, args[0], results[0]), size: c.resultSize})
	} else {
		fn.values = append(fn.values, results[:len(sig.Results)]...)
	}
}

func (fn *body) mention(sym ir.SymID) ir.SymID {
	fn.m.Syms[sym].Refs++
	return sym
}

func (fn *body) calleeAddress(c *callee) ir.Value {
	first := fn.b.SymAddr(fn.mention(c.syms[0]))
	if len(c.syms) == 1 {
		return first
	}
	return pick(fn,
		fn.b.Select(fn.condition(1), first, fn.b.SymAddr(fn.mention(c.syms[1]))),
		fn.b.Load(ir.Ptr, ir.Full, fn.element(fn.b.SymAddr(c.table), fn.index(2), 8), 0))
}
