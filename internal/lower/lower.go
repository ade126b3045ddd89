// Package lower turns the checked tree into IR. It is the only stage that knows
// what the language's constructs do.
//
// A value of a small type travels as a few scalars, its parts (shape.go); any
// other stays in memory. An expression is lowered in one of three ways: for its
// value, into a destination that it cannot observe, or as a condition that
// branches. Blocks, choices and loops hand their arms one destination between
// them (control.go), so nesting costs no copies.
//
// Bodies are made one at a time, when the caller asks. Symbols, data and
// generic instances join the module as those bodies mention them.
package lower

import (
	"fmt"

	"ww/internal/callconv"
	"ww/internal/check"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/source"
	"ww/internal/syntax"
	"ww/internal/types"
)

// MaxFrameSize is the most bytes that one function's variables and temporaries may take.
const MaxFrameSize = 1 << 30

// mainSymbol is what the runtime calls to run a program, and get its exit status.
const mainSymbol = "__ww_main"

// A Lowerer makes the module of one package. It implements ir.Bodies.
type Lowerer struct {
	Module *ir.Module

	info        *check.Info
	abi         callconv.Convention
	b           ir.Builder
	sanitizes   bool
	debugDetail Detail
	keptScopes
	hidden map[string]bool
	symbols
	function

	shapes      []*shape // by type
	conventions map[*types.Type]*convention
	summaries   map[*types.Type]*unionSummary
	files       map[*source.File]*file
	// firstCounter is nil unless lines are being counted.
	firstCounter map[string]int
	// args is a stack of the arguments of calls that are being lowered.
	args []ir.Value

	void, boolean, str, word *types.Type
}

// function is the state of the body that is being built.
type function struct {
	object      *check.Object // nil in a function that the compiler made up
	body        *check.Body
	f           *syntax.File
	file        *file
	line        int // of b.Pos
	countedLine int

	locals     []value // by Object.Index
	frameSize  uint64
	outgoing   uint64 // the part of frameSize that calls share for their arguments
	convention *convention
	// result is where a returned value waits while deferred code runs.
	result    value
	returning join
	epilogue  label
	// comparison is the one slot in which every failed assertion describes itself.
	comparison value

	cursor
	targets []target
	loops   int
	// missing is where the Present that is about to be lowered goes if it has no value.
	missing ir.BlockID
	cleanups
	scopes
}

// A file is what the module knows of a source file.
type file struct {
	id ir.FileID
	source.Cursor
	name    ir.SymID
	hasName bool
}

// Options say what the IR is for.
type Options struct {
	Mode ir.Mode
	// Sanitize prepares it for package sanitize.
	Sanitize bool
	Detail   Detail
	// Hidden has the names of the package that no other object uses.
	Hidden map[string]bool
}

// New returns a Lowerer whose module has all that the package defines. The
// package has no errors. Any that lowering finds are added to its diagnostics.
func New(info *check.Info, abi callconv.Convention, opts Options) *Lowerer {
	u, mode := info.Types, opts.Mode
	l := &Lowerer{
		Module: ir.NewModule(), info: info, abi: abi, b: ir.Builder{Mode: mode}, symbols: newSymbols(),
		conventions: map[*types.Type]*convention{}, summaries: map[*types.Type]*unionSummary{},
		files: map[*source.File]*file{},
		void:  u.Basic(types.Void), boolean: u.Basic(types.Bool), str: u.Basic(types.Str), word: u.Basic(types.U64),
	}
	l.sanitizes = opts.Sanitize
	l.debugDetail = opts.Detail
	if opts.Sanitize {
		// It joins checks that have one position, so positions must not depend on what was asked for.
		l.debugDetail = Calls
	}
	l.hidden = opts.Hidden
	l.declarePackage()
	if mode == ir.Simplifying {
		// The optimiser may call it, and only the lowerer can keep names unique.
		l.named(ir.FillRoutine, ir.Symbol{Kind: ir.Function, Linkage: ir.Imported})
	}
	if info.Main != nil {
		// Debuggers and backtraces expect to find main by its name.
		l.Module.Syms[l.symbolOf(info.Main)].NeverInline = true
		l.generated(mainSymbol, ir.Global, u.FuncOf(nil, u.Basic(types.Int), types.NotVariadic), l.callMain)
	}
	return l
}

// Build makes the body of a function.
func (l *Lowerer) Build(sym ir.SymID, f *ir.Func) {
	def := l.definitions[sym]
	l.function = function{
		locals: l.locals[:0], targets: l.targets[:0], cursor: cursor{reached: l.reached[:0], live: true, open: true},
		object: def.object, convention: l.conventionOf(def.typ),
		returning: join{returns: true}, scopes: scopes{all: l.all[:0]},
	}
	l.b.Pos = l.Module.Syms[sym].Pos
	l.addScope()
	l.reserve(l.convention.stackSize())
	incoming := l.b.Begin(f, l.Module, sym, l.convention.sig)
	isKept := l.b.Mode == ir.Simplifying && l.debugDetail >= Calls && def.object != nil
	if isKept && l.debugDetail >= Parameters {
		l.b.Describe()
	}
	params := l.receive(incoming)
	if def.object == nil {
		def.generate(params)
	} else if l.info.Complete(def.object) {
		l.sourceBody(params)
	}
	l.close()
	if l.epilogue.used() {
		l.arrive(l.epilogue)
		l.emitReturn(l.result)
	}
	l.closeScope(0)
	if isKept {
		l.keepScopes(sym)
	}
	l.b.End()
	switch {
	case l.b.Mode == ir.Literal || len(l.info.Diagnostics) > 0:
	case l.callsSetjmp(f):
		l.rebuildLiterally(sym, f)
	case !l.Module.Syms[sym].Linkage.Defined():
		f.Compact() // so that the optimiser sees no more than a Fingerprint does
	}
}

func (l *Lowerer) sourceBody(params []value) {
	l.body = l.object.Body()
	l.body.Prefetch()
	l.f = l.body.File
	l.file = l.fileOf(l.f.Src)
	l.locals = append(l.locals, make([]value, l.object.Locals)...)
	_, signature, body := l.f.Binding(l.object.Node())
	for i, param := range l.f.List(signature) {
		l.bind(l.f.Operand(param), params[i])
	}
	l.markParameters()
	l.countCall()
	if l.convention.result.typ == l.void {
		l.arm(body, &join{returns: true, drops: true})
	} else {
		l.arm(body, &l.returning)
	}
}

func (l *Lowerer) callMain([]value) {
	status := l.invoke(l.callee(l.info.Main), len(l.args), nowhere)
	if status.typ == l.void {
		status = scalar(l.convention.result.typ, l.b.Const(ir.I32, 0))
	}
	l.emitReturn(status)
}

func (l *Lowerer) fileOf(src *source.File) *file {
	f := l.files[src]
	if f == nil {
		f = &file{id: ir.FileID(len(l.Module.Files)), Cursor: src.Cursor()}
		l.files[src] = f
		l.Module.Files = append(l.Module.Files, src.Name)
	}
	return f
}

// at gives the instructions to come the line on which n starts.
func (l *Lowerer) at(n syntax.Node) { l.atOffset(l.f.Start(n)) }

func (l *Lowerer) atOffset(offset source.Offset) {
	if line := l.file.Line(offset); line != l.line {
		l.line = line
		l.b.Pos = l.Module.AddPosition(ir.Position{File: l.file.id, Line: uint32(line)})
	}
}

// newSlot returns frame memory for a value of type t, in whole words.
func (l *Lowerer) newSlot(t *types.Type) ir.SlotID {
	size := (uint64(t.Size()) + types.WordSize - 1) &^ (types.WordSize - 1)
	if !l.reserve(size) {
		size = 0
	}
	return l.b.Func.NewSlot(uint32(size), types.WordSize)
}

// reserve counts bytes towards the frame, and reports whether that is still within its limit.
func (l *Lowerer) reserve(size uint64) bool {
	fitted := l.frameSize <= MaxFrameSize
	l.frameSize += size
	if fitted && l.frameSize > MaxFrameSize {
		l.refuseFrame()
	}
	return l.frameSize <= MaxFrameSize
}

func (l *Lowerer) refuseFrame() {
	var at diag.Span
	if l.object != nil {
		at = l.object.Span()
	}
	message := fmt.Sprintf("the variables of this function take more than the limit of %d bytes", MaxFrameSize)
	l.info.Diagnostics.Add(diag.Codegen, at, message).Fix = "allocate the large ones, or declare them with 'static let'"
}
