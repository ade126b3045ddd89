package ir

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxTextNumber is the largest N for which vN or bN keeps its number.
const maxTextNumber = 1 << 22

type funcParser struct {
	*parser
	f      *Func
	lines  []textLine
	values map[string]Value
	blocks map[string]BlockID
	slots  map[string]SlotID

	l     *textLine
	block BlockID
	open  bool // the block has no exit yet
}

// header reads a function's parameters and results.
func (p *parser) header(item *textItem) *funcParser {
	fp := &funcParser{
		parser: p, f: new(Func), lines: item.body, l: &item.textLine, open: true,
		values: map[string]Value{}, blocks: map[string]BlockID{"b0": Entry}, slots: map[string]SlotID{},
	}
	fp.f.Reset(p.m, item.sym, 0)
	fp.f.NewBlock()
	fp.reserveNumbers(item.tokens)
	for _, l := range item.body {
		fp.reserveNumbers(l.tokens)
	}
	fp.f.Sig = p.m.InternSig(item.signature(func(int) Type { return fp.param(Entry) }))
	p.sigs[item.sym] = fp.f.Sig
	return fp
}

// numberIn returns the N of a name such as vN, or 0.
func numberIn(name, prefix string) uint32 {
	digits, ok := strings.CutPrefix(name, prefix)
	if !ok || !isNumber(digits) || digits[0] == '0' {
		return 0
	}
	n, err := strconv.ParseUint(digits, 10, 32)
	if err != nil || n > maxTextNumber {
		return 0
	}
	return uint32(n)
}

func (p *funcParser) reserveNumbers(tokens []string) {
	for _, token := range tokens {
		for n := numberIn(token, "v"); len(p.f.Insts) <= int(n); {
			p.f.NewInst(Inst{}, NoPos)
		}
		for n := numberIn(token, "b"); len(p.f.Blocks) <= int(n); {
			p.f.NewBlock()
		}
	}
}

// define makes an instruction, whose name may be empty.
func (p *funcParser) define(name string, in Inst) Value {
	if p.values[name] != None {
		p.l.fail("%s is defined twice", name)
	}
	v := Value(numberIn(name, "v"))
	if v == None {
		v = p.f.NewInst(in, NoPos)
	}
	p.f.Insts[v] = in
	if name != "" {
		p.values[name] = v
	}
	return v
}

func (p *funcParser) add(name string, in Inst) Value {
	v := p.define(name, in)
	b := p.f.Block(p.block)
	b.Insts = append(b.Insts, v)
	return v
}

func (p *funcParser) param(b BlockID) Type {
	name, t := p.l.name(), p.l.valueType()
	v := p.define(name, Inst{Op: Param, Type: t, Args: [3]Value{Value(b)}})
	p.f.Blocks[b].Params = append(p.f.Blocks[b].Params, v)
	return t
}

func (p *funcParser) parse() *Func {
	labels := p.declareLabels()
	for i := range p.lines {
		p.l = &p.lines[i]
		b, isLabel := labels[i]
		switch {
		case isLabel && p.open && b != Entry:
			p.l.fail("the block above has no exit")
		case isLabel:
			p.block, p.open = b, true
		case len(p.l.tokens) > 0:
			p.statement()
		}
	}
	if p.open {
		p.l.fail("the last block has no exit")
	}
	return p.f
}

// declareLabels reads the lines that hold slots and labels, and returns the block of each label.
func (p *funcParser) declareLabels() map[int]BlockID {
	labels := map[int]BlockID{}
	first := true
	for i := range p.lines {
		p.l = &p.lines[i]
		if p.l.peek() == "slot" && !slices.Contains(p.l.tokens, "=") && len(p.l.tokens) > 2 {
			p.slot()
			continue
		}
		if p.l.tokens[len(p.l.tokens)-1] == ":" {
			labels[i] = p.label(first)
		}
		first = false
	}
	return labels
}

func (p *funcParser) slot() {
	p.l.expect("slot")
	name, size, align := p.l.name(), p.l.unsigned(32), uint64(8)
	if p.l.accept("align") {
		align = p.l.unsigned(8)
	}
	if _, ok := p.slots[name]; ok {
		p.l.fail("slot %s is declared twice", name)
	}
	p.slots[name] = p.f.NewSlot(uint32(size), uint8(align))
	p.endLine(p.l)
}

// label reads a block's heading. One above every instruction names the entry.
func (p *funcParser) label(first bool) BlockID {
	l := p.l
	cold := len(l.tokens) > 2 && l.tokens[1] != "(" && l.accept("cold")
	name, b := l.name(), Entry
	if _, ok := p.blocks[name]; ok && !first {
		l.fail("block %s is defined twice", name)
	}
	if !first {
		if b = BlockID(numberIn(name, "b")); b == Entry {
			b = p.f.NewBlock()
		}
	}
	p.blocks[name] = b
	p.f.Blocks[b].Cold = p.f.Blocks[b].Cold || cold
	if l.accept("(") {
		l.list(func() { p.param(b) })
	}
	l.expect(":")
	p.endLine(l)
	return b
}

func (p *funcParser) statement() {
	l, b := p.l, p.f.Block(p.block)
	if !p.open {
		l.expected("a label")
	}
	var names []string
	if slices.Contains(l.tokens, "=") {
		for names = append(names, l.name()); l.accept(","); {
			names = append(names, l.name())
		}
		l.expect("=")
	}
	start := len(b.Insts)
	exit, isExit := keyword[Exit](l, exitNames[:])
	switch {
	case isExit && names != nil:
		l.fail("%s gives no value", exit)
	case isExit:
		p.exit(b, exit)
	case l.accept("call"):
		p.call(names)
	default:
		p.instruction(names)
	}
	pos := p.endLine(l)
	for _, v := range b.Insts[start:] {
		p.f.Pos[v] = pos
	}
	if isExit {
		b.Pos, p.open = pos, false
	}
}

func (p *funcParser) exit(b *Block, exit Exit) {
	l := p.l
	b.Exit = exit
	switch exit {
	case Jump:
		p.edge(b)
	case Branch:
		b.Control = p.operand(I32)
		for range 2 {
			l.expect(",")
			p.edge(b)
		}
	case Switch:
		b.Control = p.operand(Void)
		l.expect(",")
		for p.edge(b); l.accept(","); p.edge(b) {
			b.Cases = append(b.Cases, p.bits(l.next(), p.f.TypeOf(b.Control)))
			l.expect(":")
		}
	case Return:
		types := p.m.Sigs[p.f.Sig].Results
		for !l.atEnd() {
			if len(b.Results) > 0 {
				l.expect(",")
			}
			b.Results = append(b.Results, p.operand(elementOrZero(types, len(b.Results))))
		}
	}
}

func elementOrZero[T any](s []T, i int) (element T) {
	if i < len(s) {
		return s[i]
	}
	return element
}

func (p *funcParser) edge(from *Block) {
	name := p.l.name()
	to, ok := p.blocks[name]
	if !ok {
		p.l.fail("there is no block %s", name)
	}
	e := Edge{To: to}
	if p.l.accept("(") {
		p.l.list(func() {
			param := elementOrZero(p.f.Blocks[to].Params, len(e.Args))
			e.Args = append(e.Args, p.operand(p.f.TypeOf(param)))
		})
	}
	from.Succs = append(from.Succs, e)
}

func (p *funcParser) call(names []string) {
	in := Inst{Op: CallIndirect}
	var declared Sig
	known := false
	if p.l.peek() == "@" {
		callee := p.symbol(p.l, Function)
		in.Op, in.Args[0] = Call, Value(callee)
		if id, ok := p.sigs[callee]; ok {
			declared, known = p.m.Sigs[id], true
		}
	} else {
		in.Args[0] = p.operand(Ptr)
	}
	var args []Value
	sig := p.l.signature(func(i int) Type {
		args = append(args, p.operand(elementOrZero(declared.Args, i).Type))
		return p.f.TypeOf(args[i])
	})
	annotated := sig.Variadic || sig.Results != nil || slices.ContainsFunc(sig.Args, func(a Arg) bool { return a.Passing != Anywhere })
	if known && !annotated {
		sig = declared
	}
	if len(names) > len(sig.Results) {
		p.l.fail("the call has %d results, not %d", len(sig.Results), len(names))
	}
	in.Args[1], in.Args[2] = Value(p.m.InternSig(sig)), p.f.NewList(args)
	call := p.add("", in)
	for i, name := range names {
		if name != "_" {
			p.add(name, Inst{Op: Result, Type: sig.Results[i], Args: [3]Value{call, None, Value(i)}})
		}
	}
}

func (p *funcParser) instruction(names []string) {
	op := slices.IndexFunc(opInfos[:NumOps], func(info opInfo) bool { return info.name == p.l.peek() })
	if op < int(Const) || Op(op) == CallIndirect || Op(op) == Result {
		p.l.expected("an operation")
	}
	p.l.next()
	in := Inst{Op: Op(op)}
	p.modifier(&in)
	p.operands(&in)
	if in.Type == Void {
		in.Type = impliedType(p.f, &in)
	}
	switch {
	case in.Op.Is(Effect) && len(names) == 0:
		p.add("", in)
	case in.Op.Is(Effect):
		p.l.fail("%s gives no value", in.Op)
	case len(names) != 1:
		p.l.fail("%s gives one value, which needs a name", in.Op)
	case in.Type == Void:
		p.l.fail("%s needs a type", in.Op)
	default:
		p.add(names[0], in)
	}
}

// modifier reads what may stand between an operation and its operands.
func (p *funcParser) modifier(in *Inst) {
	switch in.Op {
	case Cmp, Check:
		cond, ok := keyword[Cond](p.l, condNames[:])
		if !ok {
			p.l.expected("a comparison")
		}
		in.Aux = uint16(cond)
	case Load, Store:
		width, _ := keyword[Width](p.l, widthNames[:])
		in.Aux = uint16(width)
	case Copy:
		if p.l.accept("disjoint") {
			in.Aux = Disjoint
		}
	}
	in.Type = p.l.optionalType()
}

func (p *funcParser) operands(in *Inst) {
	l := p.l
	switch in.Op {
	case Const:
		*in = p.constant(in.Type)
	case SlotAddr:
		name := l.name()
		slot, ok := p.slots[name]
		if !ok {
			l.fail("there is no slot %s", name)
		}
		in.Args = [3]Value{Value(slot), None, Value(l.offset(32))}
	case SymAddr:
		in.Args = [3]Value{Value(p.symbol(l, Variable)), None, Value(l.offset(32))}
	case ThreadAddr:
		in.Args[0] = Value(p.symbol(l, ThreadLocal))
	case Load, Store, Prefetch:
		in.Args = [3]Value{p.operand(Ptr), None, Value(l.offset(32))}
		if in.Op == Store {
			if in.Width() != Full {
				in.Type = I32
			}
			l.expect(",")
			in.Args[1], in.Type = p.operand(in.Type), Void
		}
	default:
		p.valueOperands(in)
		p.immediate(in)
	}
}

func (p *funcParser) valueOperands(in *Inst) {
	for i := range in.Op.NumArgs() {
		if i > 0 {
			p.l.expect(",")
		}
		in.Args[i] = p.operand(p.literalType(in, i))
	}
}

// immediate reads the size or the fault that follows the operands of some operations.
func (p *funcParser) immediate(in *Inst) {
	switch in.Op {
	case Copy, Zero:
		p.l.expect(",")
		in.Args[2] = Value(p.l.unsigned(32))
	case Check:
		var fault Fault
		if p.l.accept(",") {
			fault = Fault{p.symbol(p.l, Constant), p.l.unsigned(64)}
		} else {
			fault.File = p.lookup(Symbol{Name: "file", Kind: Constant, Linkage: Local, Bytes: []byte("file\x00"), Size: 5})
		}
		in.Args[2] = Value(p.m.AddFault(fault))
	}
}

// literalType returns the type that a number has as the i'th operand, or Void if any will do.
func (p *funcParser) literalType(in *Inst, i int) Type {
	from, _ := conversionTypes(in.Op)
	switch {
	case from != Void:
		return from
	case in.Op == Select && i == 0:
		return I32
	case in.Op == IToF || in.Op == FToI || in.Op == Bitcast:
		return Void
	case in.Type != Void:
		return in.Type
	case i > 0 && i == in.Op.NumArgs()-1:
		return p.f.TypeOf(in.Args[i-1])
	}
	return p.f.TypeOf(p.values[elementOrZero(p.l.tokens, 2)]) // the operand after the comma
}

func (p *funcParser) operand(literal Type) Value {
	if isNumber(p.l.peek()) {
		return p.add("", p.constant(literal))
	}
	name := p.l.name()
	if p.values[name] == None {
		p.l.fail("%s is not defined above", name)
	}
	return p.values[name]
}

func (p *funcParser) constant(t Type) Inst {
	if !isNumber(p.l.peek()) {
		p.l.expected("a number")
	}
	number := p.l.next()
	if p.l.accept(":") {
		t = p.l.valueType()
	} else if strings.Contains(number, ".") {
		t = cmp.Or(t, F64)
	}
	t = cmp.Or(t, I64)
	bits := p.bits(number, t)
	return Inst{Op: Const, Type: t, Args: [3]Value{Value(bits), Value(bits >> 32)}}
}

func (p *funcParser) bits(number string, t Type) (bits uint64) {
	size := 8 * t.Size()
	var err error
	switch {
	case t.IsFloat() && !strings.HasPrefix(number, "0x"):
		var x float64
		x, err = strconv.ParseFloat(number, size)
		bits = math.Float64bits(x)
		if t == F32 {
			bits = uint64(math.Float32bits(float32(x)))
		}
	case strings.HasPrefix(number, "-"):
		var n int64
		n, err = strconv.ParseInt(number, 0, size)
		bits = uint64(n) & (math.MaxUint64 >> (64 - size))
	default:
		bits, err = strconv.ParseUint(number, 0, size)
	}
	if err != nil {
		p.l.fail("%q is not an %s", number, t)
	}
	return bits
}
