package ir

// Var is a variable of the function being built: a scalar that may be set many
// times. Variables that are made one after another have consecutive numbers.
type Var uint32

// Mode is how a Builder treats what it is given.
type Mode uint8

const (
	// Literal keeps every instruction as given, and each variable in a slot.
	Literal Mode = iota
	// Simplifying turns variables into SSA values, and folds as it goes.
	Simplifying
)

// A Builder appends instructions to a function, one block at a time.
//
// Its client fills each block once, between Start and an exit, and may fill
// blocks that nothing leads to. Every edge to a block is made before the block
// is started, unless it is started with StartLoop. A variable that is read
// before it is set has an arbitrary value.
type Builder struct {
	Mode Mode
	Func *Func
	// Pos is the position of the instructions to come.
	Pos Pos

	block BlockID
	vars  []variable // in Literal mode

	// In Simplifying mode:
	ssa    Variables
	folder Folder
	cfg    CFG
	subst  Substitution
	describer
}

type variable struct {
	typ  Type
	slot SlotID
}

// Begin empties f, starts its entry block and returns its parameters.
func (b *Builder) Begin(f *Func, m *Module, sym SymID, sig SigID) []Value {
	f.Reset(m, sym, sig)
	b.Func, b.vars, b.isDescribing = f, b.vars[:0], false
	b.Start(b.NewBlock())
	for _, arg := range m.Sigs[sig].Args {
		f.NewParam(Entry, arg.Type)
	}
	if b.Mode == Simplifying {
		// The entry block is kept for the folder's leaves.
		b.ssa.Reset(f)
		b.folder.Reset(f, b.emit)
		first := b.NewBlock()
		b.Jump(first)
		b.Start(first)
	}
	return f.Blocks[Entry].Params
}

// End completes the function.
func (b *Builder) End() {
	if b.Mode == Simplifying {
		b.cfg.Compute(b.Func)
		b.ssa.Resolve(&b.cfg, &b.folder, &b.subst)
		if b.isDescribing {
			b.makeNotes()
		}
		b.subst.Apply(b.Func, b.cfg.Order)
	}
}

// NewBlock returns a block to be started later.
func (b *Builder) NewBlock() BlockID { return b.Func.NewBlock() }

// NewColdBlock returns a block that is expected to run seldom.
func (b *Builder) NewColdBlock() BlockID {
	id := b.NewBlock()
	b.Func.Blocks[id].Cold = true
	return id
}

// Start makes a block the current one. No more edges will lead to it.
func (b *Builder) Start(block BlockID) { b.block = block }

// StartLoop makes a block the current one. More edges may lead to it, until EndLoop.
func (b *Builder) StartLoop(header BlockID) { b.block = header }

// EndLoop says that no more edges will lead to the header.
func (b *Builder) EndLoop(header BlockID) {}

// NewVar returns a new variable.
func (b *Builder) NewVar(t Type) Var {
	if b.Mode == Simplifying {
		return b.ssa.New(t)
	}
	b.vars = append(b.vars, variable{t, b.Func.NewSlot(uint32(t.Size()), uint8(t.Size()))})
	return Var(len(b.vars) - 1)
}

// Get returns the current value of a variable.
func (b *Builder) Get(v Var) Value {
	if b.Mode == Simplifying {
		return b.ssa.Get(v, b.block)
	}
	return b.Load(b.vars[v].typ, Full, b.SlotAddr(b.vars[v].slot), 0)
}

// Set gives a variable a new value.
func (b *Builder) Set(v Var, value Value) {
	if b.Mode == Simplifying {
		b.ssa.Set(v, b.block, value)
		b.noteAssignment(v, value)
	} else {
		b.Store(Full, b.SlotAddr(b.vars[v].slot), 0, value)
	}
}

// add takes an instruction as its fields, and writes them where they will stay: a
// processor stalls on copying a record that it has only just written in parts.
func (b *Builder) add(op Op, t Type, aux uint16, x, y, z Value) Value {
	if b.Mode == Literal {
		v := b.emit(Inst{})
		in := b.Func.Inst(v)
		in.Op, in.Type, in.Aux = op, t, aux
		in.Args[0], in.Args[1], in.Args[2] = x, y, z
		return v
	}
	in := Inst{op, t, aux, [3]Value{x, y, z}}
	if v := b.folder.Fold(&in); v != None {
		return v
	}
	return b.emit(in)
}

func (b *Builder) emit(in Inst) Value {
	v := b.Func.NewInst(in, b.Pos)
	block := &b.Func.Blocks[b.block]
	block.Insts = append(block.Insts, v)
	return v
}

// Const returns the constant with the given low bits.
func (b *Builder) Const(t Type, bits uint64) Value {
	if t.Size() == 4 {
		bits = uint64(uint32(bits))
	}
	return b.add(Const, t, 0, Value(bits), Value(bits>>32), None)
}

// SlotAddr returns the address of a slot.
func (b *Builder) SlotAddr(slot SlotID) Value {
	return b.add(SlotAddr, Ptr, 0, Value(slot), None, None)
}

// SymAddr returns the address of a symbol, or of this thread's copy of it.
func (b *Builder) SymAddr(sym SymID) Value {
	op := SymAddr
	if b.Func.Module.Syms[sym].Kind == ThreadLocal {
		op = ThreadAddr
	}
	return b.add(op, Ptr, 0, Value(sym), None, None)
}

// Unary returns the result, of type t, of an operation on one value.
func (b *Builder) Unary(op Op, t Type, x Value) Value {
	return b.add(op, t, 0, x, None, None)
}

// Binary returns the result of an operation on two values of one type.
func (b *Builder) Binary(op Op, x, y Value) Value {
	return b.add(op, b.Func.TypeOf(x), 0, x, y, None)
}

// Cmp compares two values of one type.
func (b *Builder) Cmp(cond Cond, x, y Value) Value {
	return b.add(Cmp, I32, uint16(cond), x, y, None)
}

// Select returns x if cond is 1, and y if it is 0.
func (b *Builder) Select(cond, x, y Value) Value {
	return b.add(Select, b.Func.TypeOf(x), 0, cond, x, y)
}

// Load reads memory.
func (b *Builder) Load(t Type, w Width, addr Value, offset int32) Value {
	return b.add(Load, t, uint16(w), addr, None, Value(offset))
}

// Store writes memory. A signed width means the same as its unsigned twin.
func (b *Builder) Store(w Width, addr Value, offset int32, value Value) {
	if w == S8 || w == S16 {
		w--
	}
	b.add(Store, Void, uint16(w), addr, value, Value(offset))
}

// Copy copies memory between ranges that may overlap.
func (b *Builder) Copy(dst, src Value, size uint32) {
	b.add(Copy, Void, 0, dst, src, Value(size))
}

// CopyDisjoint copies memory between ranges that do not overlap.
func (b *Builder) CopyDisjoint(dst, src Value, size uint32) {
	b.add(Copy, Void, Disjoint, dst, src, Value(size))
}

// Zero clears memory.
func (b *Builder) Zero(dst Value, size uint32) {
	b.add(Zero, Void, 0, dst, None, Value(size))
}

// Check stops the program with a fault unless x compares to y as cond says.
func (b *Builder) Check(cond Cond, x, y Value, fault FaultID) {
	if b.Mode == Simplifying {
		if truth, known := b.folder.Decide(cond, x, y); known && truth {
			return
		}
	}
	b.add(Check, Void, uint16(cond), x, y, Value(fault))
}

// Results are the values that a call gives, followed by None.
type Results [MaxResults]Value

// Call calls a function by name.
func (b *Builder) Call(callee SymID, sig SigID, args []Value) Results {
	return b.call(Call, Value(callee), sig, args)
}

// CallIndirect calls a function by address.
func (b *Builder) CallIndirect(callee Value, sig SigID, args []Value) Results {
	return b.call(CallIndirect, callee, sig, args)
}

func (b *Builder) call(op Op, callee Value, sig SigID, args []Value) (results Results) {
	call := b.add(op, Void, 0, callee, Value(sig), b.Func.NewList(args))
	for i, t := range b.Func.Module.Sigs[sig].Results {
		results[i] = b.add(Result, t, 0, call, None, Value(i))
	}
	return results
}

// VaStart sets up the valist at addr.
func (b *Builder) VaStart(addr Value) { b.add(VaStart, Void, 0, addr, None, None) }

// Prefetch asks for the memory at an address to be cached.
func (b *Builder) Prefetch(addr Value) { b.add(Prefetch, Void, 0, addr, None, None) }

func (b *Builder) exit(exit Exit, control Value, succs ...BlockID) *Block {
	block := &b.Func.Blocks[b.block]
	block.Exit, block.Control, block.Pos = exit, control, b.Pos
	for _, to := range succs {
		block.Succs = append(block.Succs, Edge{To: to})
	}
	return block
}

// Jump ends the current block with an edge to another.
func (b *Builder) Jump(to BlockID) { b.exit(Jump, None, to) }

// Branch ends the current block with a two-way choice.
func (b *Builder) Branch(cond Value, ifTrue, ifFalse BlockID) {
	b.foldExit(b.exit(Branch, cond, ifTrue, ifFalse))
}

// foldExit turns a choice by a constant into a jump.
func (b *Builder) foldExit(block *Block) {
	if bits, ok := b.Func.ConstBits(block.Control); ok && b.Mode == Simplifying {
		block.JumpTo(block.Succs[block.Taken(bits)])
	}
}

// A Case is one way out of a Switch.
type Case struct {
	Bits uint64
	To   BlockID
}

// Switch ends the current block with a choice among cases, whose Bits are
// zero-extended, distinct and increasing.
func (b *Builder) Switch(x Value, cases []Case, otherwise BlockID) {
	block := b.exit(Switch, x, otherwise)
	for _, c := range cases {
		block.Cases = append(block.Cases, c.Bits)
		block.Succs = append(block.Succs, Edge{To: c.To})
	}
	b.foldExit(block)
}

// Return ends the current block by leaving the function.
func (b *Builder) Return(results []Value) {
	block := b.exit(Return, None)
	block.Results = append(block.Results, results...)
}

// Unreachable ends a block whose end is never reached.
func (b *Builder) Unreachable() { b.exit(Unreachable, None) }
