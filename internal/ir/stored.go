package ir

// Stored gives out copies of bodies that already exist, such as those from Parse.
type Stored map[SymID]*Func

// NewStored returns the Bodies that are funcs.
func NewStored(funcs []*Func) Stored {
	s := make(Stored, len(funcs))
	for _, f := range funcs {
		s[f.Sym] = f
	}
	return s
}

// Build implements Bodies.
func (s Stored) Build(sym SymID, f *Func) { f.CopyFrom(s[sym]) }

// CopyFrom makes f a copy of src that shares only the module with it.
func (f *Func) CopyFrom(src *Func) {
	f.Reset(src.Module, src.Sym, src.Sig)
	f.Insts = append(f.Insts[:0], src.Insts...)
	f.Pos = append(f.Pos[:0], src.Pos...)
	f.Slots = append(f.Slots, src.Slots...)
	f.Lists = append(f.Lists, src.Lists...)
	f.Notes.copyFrom(&src.Notes)
	for i := range src.Blocks {
		from, to := &src.Blocks[i], f.Block(f.NewBlock())
		to.Exit, to.Control, to.Pos, to.Cold = from.Exit, from.Control, from.Pos, from.Cold
		to.Params = append(to.Params, from.Params...)
		to.Insts = append(to.Insts, from.Insts...)
		to.Cases = append(to.Cases, from.Cases...)
		to.Results = append(to.Results, from.Results...)
		for _, e := range from.Succs {
			to.Succs = append(to.Succs, f.CopyEdge(e))
		}
	}
}
