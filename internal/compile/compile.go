// Package compile takes one package from its trees to an object.
package compile

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"ww/internal/arch"
	"ww/internal/backend"
	"ww/internal/check"
	"ww/internal/check/vet"
	"ww/internal/diag"
	"ww/internal/dwarf"
	"ww/internal/iface"
	"ww/internal/ir"
	"ww/internal/lower"
	"ww/internal/obj"
	"ww/internal/opt"
	"ww/internal/sanitize"
	"ww/internal/source"
	"ww/internal/target"
)

// Options say how to compile a package.
type Options struct {
	// Target is what to compile for. Nil means the default.
	Target *target.Target
	// Program requires a main function, and adds the code that calls it.
	Program bool
	// Tests compiles the @test functions, and a table of them.
	Tests    bool
	Optimize bool
	// Sanitize makes the code check its use of memory, unless the package is exempt.
	Sanitize bool
	// Trace, with Sanitize, makes it tell the fuzzer where it goes.
	Trace bool
	// Shared makes code that a shared library can hold.
	Shared bool
	// FirstCounter, if not nil, is for lower.Lowerer.Cover.
	FirstCounter map[string]int
	// Strip leaves out debug information.
	Strip bool
	// Locals describes the local variables of optimised code, besides its parameters.
	Locals bool
	// ModuleDirs says where a debugger finds the files whose names start with each key.
	ModuleDirs map[string]string
	// Verify checks the IR of each function, and the allocation of its registers.
	Verify bool
	Passes opt.Options
	// Listing, if not nil, gets the package as assembly text.
	Listing io.Writer
	// FindPackage, if not nil, gives the import path of a package with the name, or "".
	FindPackage func(name string) string
	// Record, if not nil, is filled in when there are no mistakes.
	Record *Record
	// Storage, if not nil, is used in place of new memory.
	Storage *Storage
}

// Storage is memory that one compilation may leave for the next, unless it ends in a Bug.
// The zero value is ready.
type Storage struct {
	checker   check.Storage
	optimizer opt.Storage
	function  ir.Func
}

func (o *Options) detail() lower.Detail {
	switch {
	case o.Strip:
		return lower.Nothing
	case o.Locals:
		return lower.Locals
	}
	return lower.Parameters
}

// A Bug is a fault in the compiler itself.
type Bug struct {
	Stage string
	// Function and Position are empty if the fault was in no function.
	Function, Position string
	Cause              string
	Stack              []byte
}

func (b *Bug) Error() string {
	where := b.Stage
	if b.Function != "" {
		where += ", compiling " + b.Function
	}
	if b.Position != "" {
		where += " at " + b.Position
	}
	return "internal error in " + where + ": " + b.Cause
}

// A compilation knows how far it has got, for the sake of a Bug.
type compilation struct {
	Options
	stage     string
	info      *check.Info
	lowerer   *lower.Lowerer
	backend   *backend.Builder
	debug     *dwarf.Unit         // nil if stripping
	sanitizer *sanitize.Sanitizer // nil unless sanitising
	current   *ir.Func
}

func newCompilation(opts Options) *compilation {
	opts.Storage = cmp.Or(opts.Storage, new(Storage))
	return &compilation{Options: opts}
}

// Check returns the mistakes in a package. An error is a *Bug.
func Check(pkg *check.Package, opts Options) (diags diag.List, err error) {
	c := newCompilation(opts)
	defer c.catch(&err)
	info := c.check(pkg)
	c.record(info, nil)
	return info.Diagnostics, nil
}

// Package compiles a package and assembles its assembly files. It returns an
// object, or the mistakes that it found, or a *Bug.
func Package(pkg *check.Package, assembly []*source.File, opts Options) (object *obj.Object, diags diag.List, err error) {
	c := newCompilation(opts)
	defer c.catch(&err)
	info := c.check(pkg)
	if len(info.Diagnostics) > 0 {
		return nil, info.Diagnostics, nil
	}
	c.generate(info, len(assembly) > 0)
	c.stage, c.current = "assemble", nil
	for _, src := range assembly {
		c.backend.Assemble(src, &info.Diagnostics)
	}
	if len(info.Diagnostics) > 0 {
		return nil, info.Diagnostics, nil
	}
	object = c.backend.Finish()
	object.Name, object.Libraries = pkg.Path, info.Links
	if c.debug != nil {
		c.stage = "debug information"
		for _, global := range info.Globals {
			if global.Defined {
				c.debug.Global(c.lowerer.DeclOf(global), c.backend.Symbol(c.lowerer.SymbolOf(global)), global.ThreadLocal)
			}
		}
		c.debug.Finish(c.ModuleDirs)
	}
	if largest := object.Excess(); largest != nil {
		return nil, tooLarge(pkg, object, largest), nil
	}
	c.record(info, object)
	return object, nil, nil
}

func tooLarge(pkg *check.Package, object *obj.Object, largest *obj.Symbol) (diags diag.List) {
	var at diag.Span
	if largest.Pos != ir.NoPos {
		p := object.Positions[largest.Pos]
		for _, f := range pkg.Files {
			if f.Src.Name == object.Files[p.File] {
				at = diag.LineSpan(f.Src, int(p.Line))
			}
		}
	}
	message := fmt.Sprintf("the code and initialised data of package %s take more than the limit of %d bytes",
		pkg.Path, obj.MaxContents)
	diags.Add(diag.Codegen, at, message).Fix = "start large arrays as all zeros, and fill them at run time"
	return diags
}

func (c *compilation) check(pkg *check.Package) *check.Info {
	c.stage = "check"
	config := check.Config{Target: c.Target, Program: c.Program, FindPackage: c.FindPackage, Observe: vet.Observe}
	config.Storage = &c.Storage.checker
	return check.Check(pkg, config)
}

func (c *compilation) generate(info *check.Info, hasAssembly bool) {
	mode := ir.Literal
	if c.Optimize {
		mode = ir.Simplifying
	}
	c.stage, c.info = "lower", info
	processor := arch.Of(target.OrDefault(c.Target))
	sanitizes := c.Sanitize && !sanitize.IsExempt(info.Package.Path)
	lowering := lower.Options{Mode: mode, Sanitize: sanitizes, Detail: c.detail()}
	// Assembly may call any function of its package, and compiled code any of the runtime.
	if c.Optimize && !hasAssembly && info.Package.Path != runtimePath {
		lowering.Hidden = iface.Hidden(info.Package.Files)
	}
	c.lowerer = lower.New(info, processor.Convention, lowering)
	if sanitizes {
		c.sanitizer = sanitize.New(c.lowerer)
		c.Passes.MoveExposed = c.sanitizer.MoveVariables
	}
	c.lowerer.Cover(c.FirstCounter)
	if c.Tests {
		c.lowerer.AddTests()
	}
	m := c.lowerer.Module
	m.IsShared, m.KeepsFrames = c.Shared, c.Sanitize || c.Tests
	options := backend.Options{Optimize: c.Optimize, Verify: c.Verify, Listing: c.Listing}
	c.backend = backend.New(processor.Backend, m, options)
	if !c.Strip {
		c.debug = dwarf.NewUnit(c.lowerer.DebugPackage(), &m.Files, c.backend.Object())
	}
	if c.Optimize {
		c.Passes.Verify, c.Passes.Storage = c.Passes.Verify || c.Verify, &c.Storage.optimizer
		opt.Run(m, c.chooseLevel(), c, c.Passes, c.emit)
		return
	}
	f := &c.Storage.function
	for sym := ir.SymID(0); int(sym) < len(m.Syms); sym++ {
		if !m.Syms[sym].HasBody {
			continue
		}
		c.Build(sym, f)
		if c.Verify {
			if err := ir.Verify(f); err != nil {
				panic(err)
			}
		}
		c.emit(f)
	}
}

const runtimePath = "rt"

// chooseLevel returns the target to optimise for. The runtime must run on any processor, to say if that is too old.
func (c *compilation) chooseLevel() *target.Target {
	t := *target.OrDefault(c.Target)
	if c.info.Package.Path == runtimePath && t.Level > 0 {
		m := c.lowerer.Module
		m.Inits = slices.Insert(m.Inits, 0, c.lowerer.Routine(fmt.Sprint("rt.require_v", t.Level)))
		t = *t.Generic()
	}
	// A second version would only take longer to build, and be checked as slowly.
	if c.sanitizer != nil {
		t.Newer = nil
	}
	return &t
}

// Build implements ir.Bodies.
func (c *compilation) Build(sym ir.SymID, f *ir.Func) {
	c.stage = "lower"
	c.current = f
	f.Sym = sym
	c.lowerer.Build(sym, f)
}

func (c *compilation) emit(f *ir.Func) {
	if len(c.info.Diagnostics) > 0 {
		return // its frame may be too large to lay out
	}
	if c.sanitizer != nil {
		c.stage, c.current = "sanitize", f
		if c.Trace && sanitize.IsTraced(c.info.Package.Path) {
			c.sanitizer.Trace(f)
		}
		c.sanitizer.Instrument(f, c.Optimize && !f.Module.Syms[f.Sym].NeverOptimize)
	}
	c.stage, c.current = "codegen", f
	c.backend.Func(f)
	if c.debug == nil {
		return
	}
	if c.Optimize {
		c.debug.OptimizedFunction(f.Module.Syms[f.Sym].Pos, c.lowerer.DebugSource(), c.backend.LastFunc(f.Sym))
	} else if function, hasSource := c.lowerer.DebugFunction(f.Sym); hasSource {
		c.debug.Function(function, c.backend.LastFunc(f.Sym))
	}
}

// catch turns a panic into a Bug.
func (c *compilation) catch(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	bug := &Bug{Stage: c.stage, Cause: fmt.Sprint(cause), Stack: debug.Stack()}
	if failure, ok := cause.(*opt.Failure); ok {
		bug.Stage = "pass " + failure.Pass
		bug.Cause = failure.Cause
		bug.Stack = failure.Stack
		c.blame(bug, failure.Sym)
	} else if c.current != nil {
		c.blame(bug, c.current.Sym)
	}
	*err = bug
}

func (c *compilation) blame(bug *Bug, sym ir.SymID) {
	m := c.lowerer.Module
	bug.Function = m.Syms[sym].Name
	if m.Syms[sym].Pos != ir.NoPos {
		p := m.Positions[m.Syms[sym].Pos]
		bug.Position = fmt.Sprintf("%s:%d", m.Files[p.File], p.Line)
	}
}
