// Package opt drives the optimiser. The passes are in the packages below it:
//
//	analysis  aliases, ranges, invariance, the shapes of loops
//	edit      emitting instructions, copying blocks, building guards
//	scalar    GVN, scalar replacement, dead code, jump threading, if-conversion
//	inline    inlining and specialisation
//	loop      LICM, rotation, unrolling, versioning, strength reduction
//	vector    the loop and SLP vectorisers
//
// Functions are taken callees first (schedule.go), so that a call is replaced by
// a body that is already simple. Each goes once through the table in pipeline.go;
// nothing is iterated to a fixed point, and every search has a limit.
package opt

import (
	"cmp"
	"io"
	"time"

	"ww/internal/ir"
	"ww/internal/opt/inline"
	"ww/internal/opt/loop"
	"ww/internal/opt/scalar"
	"ww/internal/target"
)

// Options are mostly tools for studying the optimiser. The zero value runs it normally.
type Options struct {
	// Verify checks each function as it is built and after each pass, and the
	// cached analyses after each step.
	Verify bool
	// Disable names passes to leave out.
	Disable []string
	// Bisect, if not empty, is a string of binary digits. Only functions whose
	// name has a hash that ends in those digits are optimised.
	Bisect string

	// DumpAfter names the passes after which a function is written to Dump.
	// "build" stands for the function as it was built, and "all" for every pass.
	DumpAfter []string
	// DumpFunc, if not empty, is the only symbol to dump.
	DumpFunc string
	Dump     io.Writer

	// MoveExposed is set when sanitising: see scalar.EscapingSlots. Loads are then
	// kept even if nothing uses them, so that they are checked.
	MoveExposed func(*ir.Func) bool

	// Storage, if not nil, is used in place of new memory.
	Storage *Storage

	// Time, if not nil, is told how long each run of a pass took.
	Time func(pass string, elapsed time.Duration)
}

// Storage is the memory that most functions need, which one Run may leave for the next
// unless it panics. The zero value is ready.
type Storage struct {
	driver driver
	spare  funcPool

	inliner      inline.Inliner
	simplifier   scalar.Simplifier
	cleaner      scalar.Cleaner
	splitter     scalar.Splitter
	threader     scalar.Threader
	deadStores   scalar.DeadStores
	hoister      loop.Hoister
	reassociator loop.Reassociator
}

// A Failure is what Run panics with when a pass panics or breaks a function.
// Panics in the caller's Build and emit go through unchanged.
type Failure struct {
	Pass  string
	Sym   ir.SymID
	Cause string
	Stack []byte
}

func (f *Failure) Error() string { return "pass " + f.Pass + ": " + f.Cause }

// Run builds, optimises and emits the functions that m defines, including those added on
// the way, but for internal ones that turn out not to be needed. The Func is valid only during emit, which may modify it.
func Run(m *ir.Module, t *target.Target, bodies ir.Bodies, opts Options, emit func(*ir.Func)) {
	storage := cmp.Or(opts.Storage, new(Storage))
	storage.inliner.BeginModule()
	passes := newPipeline(m, opts.MoveExposed, storage)
	storage.driver.beginModule(m, t, opts, passes)
	s := scheduler{driver: &storage.driver, pipeline: passes, spare: &storage.spare, module: m, target: t, bodies: bodies, emit: emit}
	defer s.driver.explainPanic()
	s.run()
}
