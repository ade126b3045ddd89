// Package backend turns one module's functions, data and assembly files into an
// object. What depends on the processor comes from an Arch; the packages below
// this one are the parts that code generators for any processor share.
package backend

import (
	"io"

	"ww/internal/backend/gas"
	"ww/internal/backend/mc"
	"ww/internal/debuginfo"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/obj"
	"ww/internal/source"
)

const functionAlign = 16

// Options says how to generate code.
type Options struct {
	// Optimize selects instructions and allocates registers, instead of using templates.
	Optimize bool
	// Verify checks each function before it is used, and panics if it is malformed.
	Verify bool
	// Listing, unless it is nil, gets everything in the object as GNU assembly.
	// It must keep its own errors, as a bufio.Writer does.
	Listing io.Writer
}

// An Arch is a processor's part of the back end.
type Arch interface {
	Machine() *obj.Machine
	// NewBaseline returns the generator of -O0, for a module. The listing is nil if none is wanted.
	NewBaseline(syms *mc.Symbols, listing *mc.Listing) Generator
	// NewOptimizing returns the other generator, which takes no variadic function.
	// If verify is set, it checks each register allocation.
	NewOptimizing(syms *mc.Symbols, listing *mc.Listing, verify bool) Generator
	// NewInstructionSet returns one for an assembly file.
	NewInstructionSet() gas.InstructionSet
}

// A Generator makes the code of one module's functions, one at a time.
type Generator interface {
	// Func returns a function's code. It does not keep f, but may modify it.
	Func(f *ir.Func) obj.Piece
	// Frame describes the last function's. It is good until the next.
	Frame() debuginfo.Frame
}

// A Builder makes the object of one module, which may grow meanwhile.
type Builder struct {
	arch    Arch
	module  *ir.Module
	options Options
	syms    *mc.Symbols
	listing *mc.Listing // nil if none is wanted
	// optimizing is nil unless the options ask for it. last made the last function.
	baseline, optimizing, last Generator

	staticSymbol func(id uint32) obj.SymID
}

// New returns a builder with an empty object.
func New(arch Arch, m *ir.Module, options Options) *Builder {
	b := &Builder{arch: arch, module: m, options: options, syms: mc.NewSymbols(m, arch.Machine())}
	if options.Listing != nil {
		b.listing = &mc.Listing{Symbols: b.syms}
	}
	b.baseline = arch.NewBaseline(b.syms, b.listing)
	if options.Optimize {
		b.optimizing = arch.NewOptimizing(b.syms, b.listing, options.Verify)
	}
	b.staticSymbol = func(id uint32) obj.SymID { return b.syms.Of(ir.SymID(id)) }
	return b
}

// Func adds a function to the object. It does not keep f, but may modify it.
func (b *Builder) Func(f *ir.Func) {
	if b.options.Verify {
		if err := ir.Verify(f); err != nil {
			panic(err)
		}
	}
	b.beginListing(f.Sym, &obj.Piece{Kind: obj.Text, Align: functionAlign})
	b.last = b.baseline
	if b.optimizing != nil && !b.module.Sigs[f.Sig].Variadic && !b.module.Syms[f.Sym].NeverOptimize {
		b.last = b.optimizing
	}
	piece := b.last.Func(f)
	piece.Align = max(piece.Align, functionAlign)
	b.define(f.Sym, piece)
}

// LastFunc describes the function that was just added. It is good until the next.
func (b *Builder) LastFunc(sym ir.SymID) debuginfo.Code {
	piece := &b.syms.Object.Pieces[len(b.syms.Object.Pieces)-1]
	return debuginfo.Code{Sym: b.syms.Of(sym), Piece: piece, Frame: b.last.Frame(), Symbol: b.staticSymbol}
}

// Object returns the object so far.
func (b *Builder) Object() *obj.Object { return b.syms.Object }

// Symbol returns the object's symbol for one of the module's.
func (b *Builder) Symbol(sym ir.SymID) obj.SymID { return b.syms.Of(sym) }

// Assemble adds the contents of an assembly file to the object, or reports what
// is wrong with it. It comes after the last Func, so that it can see every clash of names.
func (b *Builder) Assemble(src *source.File, diags *diag.List) {
	gas.Assemble(b.arch.NewInstructionSet(), src, b.syms, b.listing, diags)
	b.flushListing()
}

// Finish adds the module's data, and returns the object.
func (b *Builder) Finish() *obj.Object {
	for id := range b.module.Syms {
		if s := &b.module.Syms[id]; s.Kind != ir.Function && s.Linkage.Defined() {
			b.datum(ir.SymID(id))
		}
	}
	b.functionArray(obj.InitArray, b.module.Inits)
	b.functionArray(obj.FiniArray, b.module.Finis)
	if b.listing != nil {
		b.listing.End()
		b.flushListing()
	}
	o := b.syms.Object
	o.Files, o.Positions = b.module.Files, b.module.Positions
	return o
}

var bindings = [...]obj.Binding{ir.Local: obj.Local, ir.Global: obj.Global, ir.Weak: obj.Weak}

// binding returns who sees a symbol that has a definition here. If another
// package owns the symbol, this is a copy that gives way to the owner's.
func (b *Builder) binding(id ir.SymID) obj.Binding {
	if linkage := b.module.Syms[id].Linkage; linkage.Defined() {
		return bindings[linkage]
	}
	return obj.Weak
}

func (b *Builder) beginListing(id ir.SymID, p *obj.Piece) {
	sym := b.syms.Of(id) // with or without a listing, which must not change the order of symbols
	if b.listing != nil {
		b.listing.Section(p)
		b.listing.Define(sym, b.binding(id), p.Kind)
	}
}

func (b *Builder) define(id ir.SymID, p obj.Piece) {
	sym := b.syms.Of(id)
	b.syms.Object.Define(sym, b.binding(id), p)
	b.syms.Object.Syms[sym].Pos = b.module.Syms[id].Pos
	if b.listing != nil {
		b.listing.SizeToHere(sym)
		b.flushListing()
	}
}

func (b *Builder) flushListing() {
	if b.listing != nil {
		b.options.Listing.Write(b.listing.Text)
		b.listing.Text = b.listing.Text[:0]
	}
}
