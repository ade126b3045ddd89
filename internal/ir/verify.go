package ir

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// Verify returns an error that describes the first rule of the IR that f breaks,
// if it breaks any. It looks only at the blocks that the entry reaches, and
// takes time near linear in their size.
func Verify(f *Func) (err error) {
	v := &verifier{f: f, m: f.Module}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case violation:
			err = fmt.Errorf("%s%s", v.where(), r)
		default:
			panic(r)
		}
	}()
	v.function()
	return nil
}

// A violation is what the verifier panics with.
type violation string

type verifier struct {
	f    *Func
	m    *Module
	cfg  CFG
	defs []definition // by value

	// What is being checked: block's instruction number at, or its exit if at
	// is past them, or its parameters if at is negative.
	block *Block
	id    BlockID
	at    int
}

// A definition is where a value is made. Parameters are at -1.
type definition struct {
	placed bool
	block  BlockID
	at     int32
}

func (v *verifier) fail(format string, args ...any) { panic(violation(fmt.Sprintf(format, args...))) }

func (v *verifier) require(ok bool, message string) {
	if !ok {
		panic(violation(message))
	}
}

func (v *verifier) where() string {
	if v.block == nil {
		return ""
	}
	p := &printer{m: v.m, f: v.f}
	p.printf("b%d: ", v.id)
	switch {
	case v.at < 0:
		return p.out.String()
	case v.at < len(v.block.Insts):
		p.instruction(v.block.Insts[v.at:])
	default:
		p.exit(v.block)
	}
	return p.out.String() + ": "
}

func hasStrayEdge(f *Func) bool {
	for i := range f.Blocks {
		for _, e := range f.Blocks[i].Succs {
			if int(e.To) >= len(f.Blocks) {
				return true
			}
		}
	}
	return false
}

func hasList(f *Func, call *Inst) bool {
	at := int(call.Args[2])
	return at < len(f.Lists) && at+int(f.Lists[at]) < len(f.Lists)
}

func (v *verifier) function() {
	f := v.f
	v.require(len(f.Blocks) > 0, "the function has no entry")
	v.require(len(f.Insts) > 0 && f.Insts[None] == Inst{}, "instruction 0 is not a nop")
	v.require(len(f.Pos) == len(f.Insts), "positions and instructions differ in number")
	v.require(v.symbol(f.Sym).Kind == Function, "the symbol is not a function")
	v.require(!hasStrayEdge(f), "an edge leads to a block that does not exist")
	for i, slot := range f.Slots {
		if bits.OnesCount8(slot.Align) != 1 {
			v.fail("s%d has the alignment %d", i, slot.Align)
		}
	}
	v.cfg.Compute(f)
	v.defs = make([]definition, len(f.Insts))
	v.eachBlock(v.place)
	v.eachBlock(v.checkBlock)
}

func (v *verifier) eachBlock(visit func()) {
	for _, id := range v.cfg.Order {
		v.id, v.block, v.at = id, v.f.Block(id), -1
		visit()
	}
}

// place records the definitions in a block.
func (v *verifier) place() {
	for _, param := range v.block.Params {
		if in := v.define(param); in.Op != Param || BlockID(in.Args[0]) != v.id || !isValueType(in.Type) && !in.Type.IsVector() {
			v.fail("v%d is not a parameter of this block", param)
		}
	}
	for v.at = 0; v.at < len(v.block.Insts); v.at++ {
		v.define(v.block.Insts[v.at])
	}
}

func (v *verifier) define(value Value) *Inst {
	if value == None || int(value) >= len(v.defs) {
		v.fail("v%d does not exist", value)
	}
	if v.defs[value].placed {
		v.fail("v%d is also in b%d", value, v.defs[value].block)
	}
	v.defs[value] = definition{true, v.id, int32(v.at)}
	v.position(v.f.Pos[value])
	return v.f.Inst(value)
}

func (v *verifier) position(pos Pos) {
	v.require(int(pos) < len(v.m.Positions), "the position does not exist")
}

func (v *verifier) symbol(sym SymID) *Symbol {
	v.require(int(sym) < len(v.m.Syms), "the symbol does not exist")
	return &v.m.Syms[sym]
}

func (v *verifier) signature(id SigID) *Sig {
	v.require(int(id) < len(v.m.Sigs), "the signature does not exist")
	sig := &v.m.Sigs[id]
	v.require(len(sig.Results) <= MaxResults, "the signature has too many results")
	for _, t := range sig.Results {
		v.require(isValueType(t), "a result has no type")
	}
	for i, arg := range sig.Args {
		switch arg.Passing {
		case Anywhere, OnStack:
		case WithNext:
			v.require(i+1 < len(sig.Args) && sig.Args[i+1].Passing <= WithNext, "a withnext argument needs a plain one after it")
		case ByValue:
			v.require(arg.Type == Ptr, "a byvalue argument is not an address")
		case ResultPointer:
			v.require(arg.Type == Ptr && slices.Contains(sig.Results, Ptr), "a result pointer is not both passed and returned as an address")
		default:
			v.fail("argument %d is passed in no known way", i)
		}
	}
	return sig
}

// use checks that a value is available here, and returns its type.
func (v *verifier) use(value Value) Type {
	if int(value) >= len(v.defs) || !v.defs[value].placed {
		v.fail("v%d is in no reachable block", value)
	}
	def := v.defs[value]
	if def.block == v.id && int(def.at) >= v.at || !v.cfg.Dominates(def.block, v.id) {
		v.fail("v%d, in b%d, does not dominate this use", value, def.block)
	}
	t := v.f.TypeOf(value)
	if t == Void {
		v.fail("v%d has no value", value)
	}
	return t
}

func (v *verifier) useAs(value Value, want Type) {
	if got := v.use(value); got != want && !(got.IsVector() && got.Size() == want.Size()) {
		v.fail("v%d is an %s, not an %s", value, got, want)
	}
}

func (v *verifier) useAll(what string, values []Value, want int, typeAt func(int) Type) {
	if len(values) != want {
		v.fail("%d %s where %d are needed", len(values), what, want)
	}
	for i, value := range values {
		v.useAs(value, typeAt(i))
	}
}

func (v *verifier) checkBlock() {
	b := v.block
	if v.id == Entry {
		same := func(param Value, arg Arg) bool { return v.f.TypeOf(param) == arg.Type }
		v.require(slices.EqualFunc(b.Params, v.signature(v.f.Sig).Args, same), "the parameters differ from the signature")
	}
	for v.at = 0; v.at < len(b.Insts); v.at++ {
		v.instruction(v.f.Inst(b.Insts[v.at]))
	}
	v.exit(b)
}

func (v *verifier) exit(b *Block) {
	v.position(b.Pos)
	v.require(b.Exit == Branch || b.Exit == Switch || b.Control == None, "only a branch or a switch has a control")
	v.require(b.Exit == Switch || len(b.Cases) == 0, "only a switch has cases")
	v.require(b.Exit == Return || len(b.Results) == 0, "only a return has results")
	succs := 0
	switch b.Exit {
	case Unreachable:
	case Jump:
		succs = 1
	case Branch:
		succs = 2
		v.useAs(b.Control, I32)
	case Switch:
		succs = 1 + len(b.Cases)
		v.cases(b.Cases, v.use(b.Control))
	case Return:
		types := v.m.Sigs[v.f.Sig].Results
		v.useAll("results", b.Results, len(types), func(i int) Type { return types[i] })
	default:
		v.fail("no such exit")
	}
	if len(b.Succs) != succs {
		v.fail("%d successors where %d are needed", len(b.Succs), succs)
	}
	for _, e := range b.Succs {
		v.require(e.To != Entry, "an edge leads to the entry")
		params := v.f.Blocks[e.To].Params
		v.useAll("edge arguments", e.Args, len(params), func(i int) Type { return v.f.TypeOf(params[i]) })
	}
}

func (v *verifier) cases(cases []uint64, t Type) {
	v.require(isInteger(t), "the control is not an integer")
	for i, c := range cases {
		v.require(i == 0 || cases[i-1] < c, "the cases are not distinct and increasing")
		v.require(t == I64 || c <= math.MaxUint32, "a case is not zero-extended")
	}
}

func (v *verifier) instruction(in *Inst) {
	v.require(in.Op >= Const && in.Op < NumOps, "this is not an operation that a block may hold")
	if in.Type.IsVector() || in.Op >= Splat {
		v.vector(in)
		return
	}
	v.require(in.Op.Is(Effect) && in.Type == Void || !in.Op.Is(Effect) && isValueType(in.Type), "the result's type is impossible")
	if in.Op == Result {
		v.result(in)
		return
	}
	for _, operand := range in.Operands() {
		v.require(!v.use(operand).IsVector() || in.Op == Store, "the operation needs a scalar")
	}
	if want := impliedType(v.f, in); want != Void && want != in.Type {
		v.fail("the result is an %s, not an %s", in.Type, want)
	}
	switch op := in.Op; {
	case op == Const:
		v.require(in.Type.Size() == 8 || in.Args[1] == 0, "the constant is not zero-extended")
	case op == SlotAddr:
		v.require(int(in.Slot()) < len(v.f.Slots), "the slot does not exist")
	case op == SymAddr || op == ThreadAddr:
		isThreadLocal := v.symbol(in.Sym()).Kind == ThreadLocal
		v.require(isThreadLocal == (op == ThreadAddr), "thread-local symbols, and no others, need threadaddr")
	case op == Cmp || op == Check:
		v.comparison(in)
	case op == Select:
		v.useAs(in.Args[0], I32)
		v.useAs(in.Args[2], in.Type)
	case op <= FSqrt:
		v.require(in.Type.IsFloat() == (op >= FAdd), "the operation does not apply to this type")
		v.useAs(in.Args[op.NumArgs()-1], in.Type)
	case op <= Bitcast:
		v.conversion(in)
	case op == Call || op == CallIndirect:
		v.call(in)
	default:
		v.access(in)
	}
}

func (v *verifier) vector(in *Inst) {
	v.require(v.f.MayHaveVectors(), "a variadic function has no vectors")
	a, b := in.Args[0], in.Args[1]
	if in.Op == EndWide {
		v.require(in.Type == Void, "the operation has no result")
		return
	}
	if in.Op == FirstLane {
		v.require((isInteger(in.Type) || in.Type.IsFloat()) && v.use(a).IsVector(), "the operation takes a vector to a number")
		return
	}
	v.require(in.Type.IsVector() && in.Op.Makes(in.Type), "the operation does not apply to this type")
	v.require(in.Type.IsWide() || in.Op != JoinLow && in.Op != JoinHigh, "only a wide vector has halves")
	switch lane := in.Type.LaneSize(); in.Op {
	case Load:
		v.useAs(a, Ptr)
		v.require(in.Width() == Full, "no such width")
	case Splat:
		t := v.use(a)
		v.require(in.Type.Half() == LanesOf(t) || isInteger(t) && in.Type.Half() <= I32x4, "the scalar does not fill a lane")
	case Shl, UShr, SShr, DropBytes:
		v.useAs(a, in.Type)
		v.useAs(b, I32)
		count, fixed := v.f.ConstBits(b)
		limit := 8 * uint64(lane)
		if in.Op == DropBytes {
			limit = VectorSize
		}
		v.require(fixed && count < limit, "the count is not a constant in range")
	default:
		for _, operand := range in.Operands() {
			v.useAs(operand, in.Type)
		}
	}
}

func (v *verifier) comparison(in *Inst) {
	t := v.f.TypeOf(in.Args[0])
	v.useAs(in.Args[1], t)
	v.require(in.Aux <= uint16(Ge) || in.Aux <= uint16(UGe) && isInteger(t), "the comparison does not apply to this type")
	if in.Op == Check {
		v.require(isInteger(t), "a check needs integers")
		v.require(int(in.Fault()) < len(v.m.Faults), "the fault does not exist")
		v.symbol(v.m.Faults[in.Fault()].File)
	}
}

func (v *verifier) conversion(in *Inst) {
	if from, _ := conversionTypes(in.Op); from != Void {
		v.useAs(in.Args[0], from)
	} else if in.Op != Bitcast {
		v.require(v.f.TypeOf(in.Args[0]).IsFloat() == (in.Op != IToF) && in.Type.IsFloat() == (in.Op == IToF),
			"the conversion does not apply to these types")
	}
}

func (v *verifier) access(in *Inst) {
	v.useAs(in.Args[0], Ptr)
	switch in.Op {
	case Load:
		v.require(in.Aux <= uint16(S16), "no such width")
	case Store:
		v.require(in.Aux == uint16(Full) || in.Aux == uint16(U8) || in.Aux == uint16(U16), "a store has no such width")
		if in.Width() != Full {
			v.useAs(in.Args[1], I32)
		}
	case Copy:
		v.useAs(in.Args[1], Ptr)
		v.require(in.Aux <= Disjoint, "no such kind of copy")
	case VaStart:
		v.require(v.m.Sigs[v.f.Sig].Variadic, "the function is not variadic")
	}
}

func (v *verifier) call(in *Inst) {
	if in.Op == Call {
		v.require(v.symbol(in.Sym()).Kind == Function, "the callee is not a function")
	} else {
		v.useAs(in.Args[0], Ptr)
	}
	v.require(hasList(v.f, in), "the argument list does not exist")
	args := v.signature(in.Sig()).Args
	v.useAll("arguments", v.f.CallArgs(in), len(args), func(i int) Type { return args[i].Type })
}

// result checks that a Result follows its call, with only earlier results between them.
func (v *verifier) result(in *Inst) {
	const misplaced = "a result must follow its call, in order"
	v.require(v.at > 0, misplaced)
	before := v.block.Insts[v.at-1]
	if prev := v.f.Inst(before); prev.Op == Result {
		v.require(prev.Args[0] == in.Args[0] && prev.Index() < in.Index(), misplaced)
	} else {
		v.require(before == in.Args[0] && (prev.Op == Call || prev.Op == CallIndirect), misplaced)
	}
	types := v.m.Sigs[v.f.Inst(in.Args[0]).Sig()].Results
	v.require(in.Index() < len(types) && types[in.Index()] == in.Type, "the call has no such result")
}

func isInteger(t Type) bool   { return t == I32 || t == I64 }
func isValueType(t Type) bool { return I32 <= t && t <= F64 }

// conversionTypes returns the types of a conversion that has only one form, or Void.
func conversionTypes(op Op) (from, to Type) {
	switch op {
	case SExt8, SExt16, ZExt8, ZExt16:
		return I32, I32
	case SExt32, ZExt32:
		return I32, I64
	case Trunc:
		return I64, I32
	case FExt:
		return F32, F64
	case FTrunc:
		return F64, F32
	}
	return Void, Void
}

// impliedType returns the type that an instruction's operation and operands
// give its result, or Void if they leave it open or there is no result.
func impliedType(f *Func, in *Inst) Type {
	switch op := in.Op; {
	case op == SlotAddr || op == SymAddr || op == ThreadAddr:
		return Ptr
	case Add <= op && op <= FSqrt:
		return f.TypeOf(in.Args[0])
	case op == Cmp || op == Saturate || op == Load && in.Width() != Full:
		return I32
	case op == Select:
		return f.TypeOf(in.Args[1])
	case op == FToI:
		return I64
	case op == Bitcast:
		return elementOrZero([]Type{I32: F32, I64: F64, F32: I32, F64: I64}, int(f.TypeOf(in.Args[0])))
	}
	_, to := conversionTypes(in.Op)
	return to
}
