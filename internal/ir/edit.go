package ir

import (
	"math/bits"
	"slices"

	"ww/internal/reuse"
)

// This file holds the tools for changing a function in place.

// NewArgs returns a copy of args for an edge to keep.
func (f *Func) NewArgs(args []Value) []Value { return append(f.args.Take(len(args)), args...) }

// AddArg gives an edge one more argument.
func (f *Func) AddArg(e *Edge, v Value) {
	if len(e.Args) == cap(e.Args) {
		e.Args = append(f.args.Take(2*len(e.Args)+2), e.Args...)
	}
	e.Args = append(e.Args, v)
}

// Edge returns the edge that p describes.
func (f *Func) Edge(p Pred) *Edge { return &f.Blocks[p.From].Succs[p.Index] }

// EachUse visits every use of a value in a block, and None if its exit has no control.
func (f *Func) EachUse(id BlockID, visit func(Value)) {
	visitAll := func(values []Value) {
		for _, v := range values {
			visit(v)
		}
	}
	b := f.Block(id)
	for _, v := range b.Insts {
		in := f.Inst(v)
		visitAll(in.Operands())
		if in.Op.Is(Calls) {
			visitAll(f.CallArgs(in))
		}
	}
	visit(b.Control)
	visitAll(b.Results)
	for _, e := range b.Succs {
		visitAll(e.Args)
	}
}

// JumpTo makes e the block's only way out.
func (b *Block) JumpTo(e Edge) {
	b.Exit, b.Control, b.Cases, b.Results = Jump, None, b.Cases[:0], b.Results[:0]
	b.Succs = append(b.Succs[:0], e)
}

// SwapExits exchanges the ways out of two blocks.
func (b *Block) SwapExits(other *Block) {
	*b, *other = *other, *b
	b.Params, other.Params = other.Params, b.Params
	b.Insts, other.Insts = other.Insts, b.Insts
	b.Cold, other.Cold = other.Cold, b.Cold
}

// ControlOn returns the value that the block's control has when it takes an edge, if that is just one.
func (b *Block) ControlOn(edge uint32) (bits uint64, ok bool) {
	if b.Exit == Switch && edge > 0 {
		return b.Cases[edge-1], true
	}
	return uint64(1 - edge), b.Exit == Branch
}

// Equal reports whether two edges give the same values to the same block.
func (e Edge) Equal(other Edge) bool { return e.To == other.To && slices.Equal(e.Args, other.Args) }

// CopyEdge returns an edge like e, with arguments of its own.
func (f *Func) CopyEdge(e Edge) Edge { return Edge{To: e.To, Args: f.NewArgs(e.Args)} }

// Clear empties a block to which no edge leads any more.
func (b *Block) Clear() { *b = Block{Params: b.Params[:0], Insts: b.Insts[:0], Succs: b.Succs[:0]} }

// ClearUnreachable empties the blocks that a graph does not reach, in which passes leave stale instructions.
func (f *Func) ClearUnreachable(c *CFG) {
	for id := range BlockID(len(f.Blocks)) {
		if int(id) >= len(c.nodes)-1 || !c.Reachable(id) {
			f.Block(id).Clear()
		}
	}
}

// Taken returns the index of the edge that a Branch or Switch takes when its
// control has the given bits.
func (b *Block) Taken(control uint64) int {
	if b.Exit == Branch {
		return int(^control & 1)
	}
	if i, found := slices.BinarySearch(b.Cases, control); found {
		return i + 1
	}
	return 0
}

// A Substitution says which values stand in for which. It takes the place of
// use lists: a pass records replacements, and later rewrites every use at once.
type Substitution struct {
	by []Value
	// Notes, if not nil, are told of each replacement, which must then be by an equal value.
	Notes *Notes
}

// Reset forgets every replacement.
func (s *Substitution) Reset() { s.by = s.by[:0] }

// Replace makes v stand in for old.
func (s *Substitution) Replace(old, v Value) {
	*reuse.Cell(&s.by, old) = v
	if s.Notes != nil {
		s.Notes.replaced = append(s.Notes.replaced, replacement{old, s.Of(v)})
	}
}

// Of returns what stands in for v, which may be v itself.
func (s *Substitution) Of(v Value) Value {
	if int(v) < len(s.by) && s.by[v] != None {
		return s.follow(v)
	}
	return v
}

// follow finds the end of a chain of replacements, and shortens the chain.
func (s *Substitution) follow(v Value) Value {
	end := v
	for int(end) < len(s.by) && s.by[end] != None {
		end = s.by[end]
	}
	for v != end {
		v, s.by[v] = s.by[v], end
	}
	return end
}

// InList rewrites a list of values.
func (s *Substitution) InList(values []Value) {
	for i, v := range values {
		values[i] = s.Of(v)
	}
}

// InInst rewrites what an instruction reads.
func (s *Substitution) InInst(f *Func, in *Inst) {
	if len(s.by) == 0 {
		return
	}
	reuse.Cell(&s.by, Value(len(f.Insts))) // so that every operand has one
	if x, y, z := in.Padded(); s.by[x]|s.by[y]|s.by[z] != None {
		s.InList(in.Operands())
	}
	if in.Op.Is(Calls) {
		s.InList(f.CallArgs(in))
	}
}

// InExit rewrites what a block's exit reads.
func (s *Substitution) InExit(b *Block) {
	b.Control = s.Of(b.Control)
	s.InList(b.Results)
	for i := range b.Succs {
		s.InList(b.Succs[i].Args)
	}
}

// Apply rewrites the given blocks, and then forgets every replacement.
func (s *Substitution) Apply(f *Func, blocks []BlockID) {
	if len(s.by) == 0 {
		return
	}
	for _, id := range blocks {
		b := &f.Blocks[id]
		for _, v := range b.Insts {
			s.InInst(f, &f.Insts[v])
		}
		s.InExit(b)
	}
	s.Reset()
}

// A Table finds a value by its instruction.
type Table struct {
	cells, spare []Value // open addressing; the length is a power of two
	used         int
}

// Reset empties the table, and makes room for about n values.
func (t *Table) Reset(n int) {
	t.cells, t.used = reuse.Zeroed(t.cells, 2<<bits.Len(uint(n|15))), 0
}

// Cell returns the place of the value whose instruction equals in. If it holds
// None, the caller is to fill it before the next call.
func (t *Table) Cell(f *Func, in *Inst) *Value {
	if 2*t.used > len(t.cells) {
		t.grow(f)
	}
	low := uint64(in.Args[0]) | uint64(in.Args[1])<<32
	high := uint64(in.Op) | uint64(in.Type)<<8 | uint64(in.Aux)<<16 | uint64(in.Args[2])<<32
	upper, lower := bits.Mul64(low^0x9e3779b97f4a7c15, high^0xc2b2ae3d27d4eb4f)
	for i := (upper ^ lower) * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		cell := &t.cells[i&uint64(len(t.cells)-1)]
		if *cell == None {
			t.used++
			return cell
		}
		if f.Insts[*cell] == *in {
			return cell
		}
	}
}

func (t *Table) grow(f *Func) {
	t.spare = append(t.spare[:0], t.cells...)
	t.Reset(len(t.spare))
	for _, v := range t.spare {
		if v != None {
			*t.Cell(f, &f.Insts[v]) = v
		}
	}
}
