package ir

import (
	"slices"
	"strings"

	"ww/internal/reuse"
	"ww/internal/srcpos"
)

// The runtime's functions that code generators call of their own accord. All
// follow the C convention.
const (
	// FaultHandler takes a failed Check's two operands, zero-extended to 64
	// bits, then its Fault's File and Site. It does not return.
	FaultHandler = "rt.fault"
	// MoveRoutine takes a destination, a source and a size.
	MoveRoutine = "rt.memmove"
	// FillRoutine takes a destination, a byte and a size.
	FillRoutine = "rt.memset"
)

// A Level is a generation of some architecture's processors. Each has all that those
// before it have, and zero stands for any.
type Level uint8

// LevelVariable is the runtime's byte that holds the level of the processor.
const LevelVariable = "rt.cpu_level"

// NewerSuffix makes the name of a function's second version.
const NewerSuffix = "$newer"

// SymID is an index into Module.Syms.
type SymID uint32

// SymKind is what a symbol names.
type SymKind uint8

const (
	Function SymKind = iota
	Variable
	Constant // data that is never written
	ThreadLocal
)

// Linkage is where a symbol is defined, and who sees it.
type Linkage uint8

const (
	// Imported symbols are defined by another WW package or by the runtime.
	Imported Linkage = iota
	// Foreign symbols are defined in assembly or C, perhaps in a shared library.
	Foreign
	// Local symbols are defined here and seen nowhere else.
	Local
	// Global symbols are defined here, and other objects may refer to them.
	Global
	// Weak symbols are defined, alike, by every object that needs them.
	Weak
)

// Defined reports whether the module's object holds a symbol with this linkage.
func (l Linkage) Defined() bool { return l >= Local }

// A Symbol is a function or a piece of data.
type Symbol struct {
	Name    string
	Kind    SymKind
	Linkage Linkage
	Pos     Pos

	// HasBody says that Bodies can give the function's body. An imported
	// function may have one, to be inlined.
	HasBody bool
	// NeverInline keeps calls to the function as they are.
	NeverInline bool
	// AlwaysInline replaces every call that can be, whatever the function's size.
	AlwaysInline bool
	// IsCold says that the function seldom runs, so that it had better be small than fast.
	IsCold bool
	// NeverOptimize says that the body was built in Literal mode, and must stay so.
	NeverOptimize bool
	// IsNamed says that the source gives the symbol its name, by which C may use it.
	IsNamed bool
	// IsInternal says that no other object needs this definition, so that it is emitted only if this one does.
	IsInternal bool
	// IsBenchmark says that what the function's outer loop does must be done in every iteration.
	IsBenchmark bool
	// Newer, unless it is zero, is a second version of the function, for processors of
	// NewerLevel. The first goes there if it can.
	Newer      SymID
	NewerLevel Level
	// Refs is how many places in this package's source name the function.
	Refs uint32
	// Unaliased says that no pointer to the variable exists, other than those
	// computed from a SymAddr for an access in the same function.
	Unaliased bool

	// The contents of defined data: Bytes, then zeros up to Size.
	Bytes  []byte
	Size   uint64
	Align  uint8
	Relocs []Reloc
}

// IsFar reports whether code must ask the loader where a symbol is. In a shared library,
// that is so of thread-locals, and of variables that a C program may have copied.
func (m *Module) IsFar(id SymID) bool {
	s := &m.Syms[id]
	return s.Linkage == Foreign || m.IsShared && (s.Kind == ThreadLocal || s.IsNamed && s.Kind != Function)
}

// ReturnsTwice reports whether in is a call of C's setjmp, or of a function like it.
func (m *Module) ReturnsTwice(in *Inst) bool {
	if in.Op != Call || m.Syms[in.Sym()].Linkage != Foreign {
		return false
	}
	switch strings.TrimLeft(m.Syms[in.Sym()].Name, "_") {
	case "setjmp", "sigsetjmp", "savectx", "vfork", "getcontext", "swapcontext":
		return true
	}
	return false
}

// A Reloc puts the address of Sym, plus Addend, in the 8 bytes at Offset.
type Reloc struct {
	Offset uint32
	Sym    SymID
	Addend int64
}

// Passing is where an argument may travel.
type Passing uint8

const (
	// Anywhere is the next register of its class, or the next word of the
	// stack if none is left.
	Anywhere Passing = iota
	// WithNext ties an argument to the one after it: they are parts of a
	// C struct, and go all in registers or all on the stack.
	WithNext
	// OnStack is the next word of the stack.
	OnStack
	// ByValue is a block of Size bytes, copied to the stack by the call. The
	// caller gives the block's address, and the callee gets the copy's.
	ByValue
	// ResultPointer is the address at which the callee builds a large result.
	// Nothing else refers to that memory during the call.
	ResultPointer
)

// An Arg describes one argument of a signature.
type Arg struct {
	Type    Type
	Passing Passing
	Size    uint32 // for ByValue
}

// MaxResults is the most results that a function has. All come back in registers.
const MaxResults = 4

// A Sig is how a function is called.
type Sig struct {
	Args    []Arg
	Results []Type
	// Variadic marks a C-style variadic function. The signature of a call to
	// one lists the extra arguments too.
	Variadic bool
}

// A Fault says what a failed Check reports. Only the runtime reads Site.
type Fault struct {
	File SymID // the file's name, ending in NUL, or a record that leads to it
	Site uint64
}

// Objects name lines of source as the IR does: by index into Module.Positions and Module.Files.
type (
	Pos      = srcpos.Pos
	Position = srcpos.Position
	FileID   = srcpos.FileID
)

// NoPos is the position of code that belongs to no line.
const NoPos = srcpos.None

// A Module is what the functions of one package share. It grows as their
// bodies are made.
type Module struct {
	// KeepsFrames says that no call may become a jump, since reports name each caller.
	KeepsFrames bool
	// IsShared says that the code is for a shared library.
	IsShared  bool
	Syms      []Symbol
	Sigs      []Sig
	Faults    []Fault
	Files     []string
	Positions []Position
	// Points is empty unless optimised code is described to debuggers: see Point.
	Points []srcpos.Point
	// Inits and Finis are the functions that run before and after main, in
	// source order. Finis run in reverse.
	Inits, Finis []SymID

	sigsByHash map[uint64][]SigID
}

// NewModule returns an empty module.
func NewModule() *Module {
	return &Module{Positions: []Position{NoPos: {}}, sigsByHash: map[uint64][]SigID{}}
}

// Bodies makes the bodies of a module's functions on demand.
type Bodies interface {
	// Build puts in f the body of a function whose HasBody is set. It may add
	// symbols to the module, among them functions that must be built in turn.
	Build(sym SymID, f *Func)
}

// AddSym adds a symbol, whose name no other has.
func (m *Module) AddSym(s Symbol) SymID {
	m.Syms = append(m.Syms, s)
	return SymID(len(m.Syms) - 1)
}

// AddFault adds what a Check reports.
func (m *Module) AddFault(f Fault) FaultID {
	m.Faults = append(m.Faults, f)
	return FaultID(len(m.Faults) - 1)
}

// AddPosition adds a line of source.
func (m *Module) AddPosition(p Position) Pos {
	m.Positions = append(reuse.Roomy(m.Positions), p)
	return Pos(len(m.Positions) - 1)
}

// InternSig returns the one ID of the signatures equal to s, which it does not keep.
func (m *Module) InternSig(s Sig) SigID {
	var hash uint64
	for _, a := range s.Args {
		hash = hash*1000003 + uint64(a.Type) + uint64(a.Passing)<<3 + uint64(a.Size)<<6
	}
	for _, t := range s.Results {
		hash = hash*31 + uint64(t)
	}
	for _, id := range m.sigsByHash[hash] {
		if old := &m.Sigs[id]; old.Variadic == s.Variadic && slices.Equal(old.Args, s.Args) && slices.Equal(old.Results, s.Results) {
			return id
		}
	}
	id := SigID(len(m.Sigs))
	m.Sigs = append(m.Sigs, Sig{slices.Clone(s.Args), slices.Clone(s.Results), s.Variadic})
	m.sigsByHash[hash] = append(m.sigsByHash[hash], id)
	return id
}
