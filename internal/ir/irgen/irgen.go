// Package irgen makes random modules to test passes and code generators with.
//
// A module is valid, ends within some hundreds of thousands of steps, and does
// nothing undefined. Its function Entry folds what the module computes into one
// number, which depends on no address and on the bits of no NaN. About one
// module in ten ends in a failed Check instead.
//
// Each function is written top to bottom as a structured program. Its variables
// are SSA values that are renamed on assignment, and become block parameters
// where paths meet. Other values stay usable until their scope ends.
package irgen

import (
	"fmt"
	"math/rand/v2"

	"ww/internal/ir"
	"ww/internal/ir/irgen/swarm"
)

// Entry is the name of the function, without parameters, that returns a module's I64 result.
const Entry = "main"

// Generate returns the module for a seed, and the bodies of its functions.
// Its valists are those of System V, as the interpreter's are.
func Generate(seed uint64) (*ir.Module, []*ir.Func) { return GenerateWith(seed, nil) }

// A VaArg appends the code that reads the next argument of a valist.
type VaArg func(b *ir.Builder, valist ir.Value, t ir.Type) ir.Value

// GenerateWith is Generate for another sort of valist. The module has the same outcome.
func GenerateWith(seed uint64, vaArg VaArg) (*ir.Module, []*ir.Func) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), mix: swarm.New(seed), m: ir.NewModule(), vaArg: vaArg}
	g.mayFault = g.oneIn(5)
	g.declareData()
	for i := range 1 + g.IntN(6) {
		c := g.newCallee()
		for twin := range 1 + g.IntN(4)/3 {
			g.define(c, fmt.Sprintf("f%d_%d", i, twin), pick(g, ir.Local, ir.Local, ir.Global, ir.Weak))
		}
		g.publish(c)
	}
	g.define(&callee{sig: ir.Sig{Results: []ir.Type{ir.I64}}}, Entry, ir.Global)
	return g.m, g.funcs
}

type generator struct {
	*rand.Rand
	mix      *swarm.Mix
	m        *ir.Module
	funcs    []*ir.Func
	callees  []*callee
	vaArg    VaArg
	mayFault bool

	file ir.SymID
	// escaped holds the address of at least reach bytes, which any function may use.
	escaped ir.SymID
	data    []ir.SymID
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](r interface{ IntN(int) int }, choices ...T) T { return choices[r.IntN(len(choices))] }

// feature is IntN, with this module's own leanings on the topic.
func (g *generator) feature(topic string, n int) int { return g.mix.IntN(g.Rand, topic, n) }

// favour is pick, with this module's own leanings on the topic.
func favour[T any](g *generator, topic string, choices ...T) T {
	return swarm.Pick(g.mix, g.Rand, topic, choices...)
}

func (g *generator) anyType() ir.Type { return pick(g, ir.I32, ir.I32, ir.I64, ir.I64, ir.F32, ir.F64) }

func (g *generator) integerType() ir.Type { return pick(g, ir.I32, ir.I64) }

func (g *generator) declareData() {
	g.m.Files = []string{"random.ww"}
	g.file = g.m.AddSym(ir.Symbol{Name: "file", Kind: ir.Constant, Linkage: ir.Local, Bytes: []byte("random.ww\x00"), Size: 10, Align: 1})
	for i, kind := range []ir.SymKind{ir.Variable, ir.Variable, ir.Variable, ir.Constant, ir.ThreadLocal} {
		s := ir.Symbol{Name: fmt.Sprint("data", i), Kind: kind, Linkage: pick(g, ir.Local, ir.Global), Align: 8}
		s.Size, s.Unaliased = uint64(pick(g, reach, 48, 64, 320)), i == 2
		if kind != ir.ThreadLocal {
			for range s.Size - pick[uint64](g, 0, 0, 8) {
				s.Bytes = append(s.Bytes, byte(g.Uint32()))
			}
		}
		g.data = append(g.data, g.m.AddSym(s))
	}
	g.escaped = g.addressTable("escaped", ir.Variable, g.data[:1])
}

func (g *generator) addressTable(name string, kind ir.SymKind, targets []ir.SymID) ir.SymID {
	s := ir.Symbol{Name: name, Kind: kind, Linkage: ir.Local, Bytes: make([]byte, 8*len(targets)), Size: uint64(8 * len(targets)), Align: 8}
	for i, sym := range targets {
		s.Relocs = append(s.Relocs, ir.Reloc{Offset: uint32(8 * i), Sym: sym})
	}
	return g.m.AddSym(s)
}

// A body is the state of the function being written.
type body struct {
	*generator
	b    ir.Builder
	f    *ir.Func
	self *callee

	block ir.BlockID
	vars  []variable // the first is the hash of what has been computed
	scope
	loops []*loop

	resultPointer, outerEscaped ir.Value
	fuel                        int // statements still to write
	nesting                     int
	// cost bounds the instructions run so far, given that this place runs at most trips times.
	cost, trips int
}

type variable struct {
	value   ir.Value
	pointer bool // to at least reach writable bytes
	frozen  bool // by an enclosing loop that does not carry it
}

// A scope lists what may be used here, since it dominates this place.
type scope struct {
	values      []ir.Value // numbers: never addresses
	regions     []region
	comparisons []ir.Value
}

func (g *generator) define(c *callee, name string, linkage ir.Linkage) {
	sym := g.m.AddSym(ir.Symbol{Name: name, Kind: ir.Function, Linkage: linkage, HasBody: true})
	fn := &body{generator: g, f: new(ir.Func), self: c, trips: 1, fuel: pick(g, 2, 6, 20, 40)}
	params := fn.b.Begin(fn.f, g.m, sym, g.m.InternSig(c.sig))
	fn.vars = []variable{{value: fn.constant(ir.I64)}}
	fn.receive(params)
	fn.declareRegions()
	fn.declareVars()
	if c.recursive {
		fn.recurse(params[0])
	}
	for fn.fuel > 0 {
		fn.statement()
	}
	if name == Entry {
		fn.finishProgram()
	}
	fn.foldSince(0)
	fn.leave()
	fn.b.End()

	c.syms, g.funcs = append(c.syms, sym), append(g.funcs, fn.f)
	c.cost = max(c.cost, fn.cost+len(fn.f.Insts))
}

func (fn *body) declareVars() {
	for range min(fn.fuel, pick(fn, 2, 5, 12, 36)) {
		if fn.oneIn(6) {
			fn.vars = append(fn.vars, variable{value: fn.sharedPointer(), pointer: true})
		} else {
			t := fn.anyType()
			fn.vars = append(fn.vars, variable{value: pick(fn, fn.load, fn.load, fn.operand)(t)})
		}
	}
}

// finishProgram calls every function, and folds in what they left in memory.
func (fn *body) finishProgram() {
	for _, c := range fn.callees {
		fn.call(c)
	}
	for _, sym := range fn.data {
		if r := fn.symbolRegion(sym); !r.readOnly {
			fn.foldRegion(r)
		}
	}
}

func (fn *body) statement() {
	fn.fuel--
	fn.b.Pos = fn.m.AddPosition(ir.Position{Line: uint32(len(fn.m.Positions))})
	before := len(fn.f.Insts)
	switch n := fn.feature("statement", 20); {
	case n < 4 && fn.nesting < 4:
		fn.nesting++
		favour(fn.generator, "control", fn.conditional, fn.conditional, fn.flaggedConditional, fn.multiway, fn.countedLoop, fn.countedLoop, fn.tangle)()
		fn.nesting--
		return
	case n < 5:
		fn.earlyExit()
	case n < 7:
		fn.affordableCall()
	case n < 11:
		favour(fn.generator, "access", fn.store, fn.store, fn.update, fn.copy, fn.zero, fn.derivePointer, fn.storeBytes)()
	case n < 12:
		fn.check()
	case n < 13:
		fn.swapVars()
	default:
		fn.assign()
	}
	fn.cost += fn.trips * (len(fn.f.Insts) - before)
}

func (fn *body) assign() {
	v := &fn.vars[fn.IntN(len(fn.vars))]
	switch {
	case v == &fn.vars[0] || v.frozen:
		fn.values = append(fn.values, fn.expression(fn.anyType(), 3))
	case v.pointer:
		v.value = fn.sharedPointer()
	default:
		t := fn.f.TypeOf(v.value)
		combine := pick(fn, ir.Add, ir.Sub, ir.Xor)
		if t.IsFloat() {
			combine = pick(fn, ir.FAdd, ir.FSub)
		}
		if x := fn.expression(t, fn.IntN(4)); fn.oneIn(2) {
			v.value = fn.b.Binary(combine, v.value, x)
		} else {
			fn.values, v.value = append(fn.values, v.value), x
		}
	}
}

// swapVars rotates the values of like variables, which makes cycles of moves on edges.
func (fn *body) swapVars() {
	var previous *variable
	t := fn.anyType()
	for i := 1; i < len(fn.vars); i++ {
		if v := &fn.vars[i]; !v.frozen && !v.pointer && fn.f.TypeOf(v.value) == t && fn.IntN(3) > 0 {
			if previous != nil {
				v.value, previous.value = previous.value, v.value
			}
			previous = v
		}
	}
}

// fold mixes a number into the hash.
func (fn *body) fold(x ir.Value) {
	if t := fn.f.TypeOf(x); t.IsFloat() {
		x = fn.b.Unary(ir.Bitcast, sameSize(t), fn.observable(x))
	}
	if fn.f.TypeOf(x) == ir.I32 {
		x = fn.b.Unary(pick(fn, ir.ZExt32, ir.SExt32), ir.I64, x)
	}
	hash := fn.b.Binary(ir.Mul, fn.vars[0].value, fn.b.Const(ir.I64, pick[uint64](fn, 9, 31, 1000003)))
	fn.vars[0].value = fn.b.Binary(pick(fn, ir.Add, ir.Xor), hash, x)
}

// foldSince mixes in the values of the scope from the given one on. It skips a
// few, to leave some dead code.
func (fn *body) foldSince(first int) {
	before := len(fn.f.Insts)
	for _, x := range fn.values[first:] {
		if !fn.oneIn(10) {
			fn.fold(x)
		}
	}
	fn.cost += fn.trips * (len(fn.f.Insts) - before)
}
