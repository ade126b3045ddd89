package opt

import (
	"hash/fnv"

	"ww/internal/ir"
	"ww/internal/opt/inline"
	"ww/internal/reuse"
	"ww/internal/target"
)

// This file orders the work: a depth-first walk of the call graph, on a stack of
// its own, that finishes a function after those it names. Within a cycle of
// calls, whichever function was met first is finished last.
//
// An internal function that may be inlined is put off after the early passes. It
// is completed when something that is emitted still names it, and just before that.

type scheduler struct {
	driver   *driver
	pipeline *pipeline
	module   *ir.Module
	target   *target.Target
	bodies   ir.Bodies
	emit     func(*ir.Func)

	// These are by symbol. A wanted function is named by code or data that is emitted.
	started, isPutOff, isWanted []bool

	stack []frame
	spare *funcPool
}

// A funcPool holds the Funcs that are not in use.
type funcPool []*ir.Func

func (p *funcPool) take() *ir.Func {
	if len(*p) == 0 {
		return new(ir.Func)
	}
	f := (*p)[len(*p)-1]
	*p = (*p)[:len(*p)-1]
	return f
}

func (p *funcPool) release(f *ir.Func) { *p = append(*p, f) }

// A frame's function has been built, and its instructions before next name no
// function that is yet to start.
type frame struct {
	f    *ir.Func
	next int
	// importDepth is how many imported functions in a row end with this one on the stack.
	importDepth int
}

func (s *scheduler) run() {
	// Completing one function may add symbols.
	for done := 0; done < len(s.module.Syms); {
		first := done
		for ; done < len(s.module.Syms); done++ {
			if s.module.Syms[done].Linkage.Defined() {
				s.visit(ir.SymID(done))
			}
		}
		for sym := first; sym < done; sym++ {
			for _, r := range s.module.Syms[sym].Relocs {
				s.resume(r.Sym)
			}
		}
	}
}

func (s *scheduler) visit(root ir.SymID) {
	s.start(root, 0)
	for len(s.stack) > 0 {
		top := &s.stack[len(s.stack)-1]
		if sym, found := top.nextNamed(); found {
			s.start(sym, top.importDepth+1)
			continue
		}
		f := top.f
		s.stack = s.stack[:len(s.stack)-1]
		s.finish(f)
		s.spare.release(f)
	}
}

func (fr *frame) nextNamed() (ir.SymID, bool) {
	for fr.next < len(fr.f.Insts) {
		in := &fr.f.Insts[fr.next]
		fr.next++
		if in.Op == ir.Call || in.Op == ir.SymAddr {
			return in.Sym(), true
		}
	}
	return 0, false
}

// start builds a function and puts it on the stack, unless that has been done.
func (s *scheduler) start(sym ir.SymID, importDepth int) {
	symbol, started := &s.module.Syms[sym], reuse.Cell(&s.started, sym)
	if symbol.Linkage.Defined() {
		importDepth = 0
	}
	// Without the limit, each package of a chain would compile all those below it.
	if symbol.Kind != ir.Function || !symbol.HasBody || *started || importDepth > inline.MaxDepth {
		return
	}
	*started = true
	f := s.spare.take()
	if !s.pipeline.inliner.BuildVariant(sym, f) {
		s.bodies.Build(sym, f)
	}
	s.driver.inspect("build", f)
	s.stack = append(s.stack, frame{f: f, importDepth: importDepth})
}

func (s *scheduler) finish(f *ir.Func) {
	symbol := s.module.Syms[f.Sym]
	if !symbol.NeverOptimize && bisectAllows(s.driver.opts.Bisect, symbol.Name) {
		s.driver.begin(f)
		s.driver.runAll(s.pipeline.early)
		if symbol.IsInternal && !*reuse.Cell(&s.isWanted, f.Sym) && s.pipeline.inliner.KeptBody(f.Sym) != nil {
			*reuse.Cell(&s.isPutOff, f.Sym) = true
			return
		}
		if symbol.Linkage.Defined() {
			s.complete(f)
		}
	} else if symbol.Linkage.Defined() {
		if !symbol.NeverOptimize {
			s.driver.begin(f)
			s.driver.runAll(s.pipeline.needed())
		}
		s.emitAfterCallees(f)
	}
}

// resume completes a function, if it has been put off.
func (s *scheduler) resume(sym ir.SymID) {
	*reuse.Cell(&s.isWanted, sym) = true
	isPutOff := reuse.Cell(&s.isPutOff, sym)
	if !*isPutOff {
		return
	}
	*isPutOff = false
	f := s.spare.take()
	f.CopyFrom(s.pipeline.inliner.KeptBody(sym))
	s.driver.begin(f)
	s.complete(f)
	s.spare.release(f)
}

// emitAfterCallees lets the back end know which registers those leave alone.
func (s *scheduler) emitAfterCallees(f *ir.Func) {
	for i := range f.Blocks {
		for _, v := range f.Blocks[i].Insts {
			if in := f.Inst(v); in.Op == ir.Call || in.Op == ir.SymAddr {
				s.resume(in.Sym())
			}
		}
	}
	s.emit(f)
}

// bisectAllows reports whether the hash of a name ends in the binary digits.
func bisectAllows(digits, name string) bool {
	if digits == "" {
		return true
	}
	hash := fnv.New64a()
	hash.Write([]byte(name))
	bits := hash.Sum64()
	for i := len(digits) - 1; i >= 0; i, bits = i-1, bits>>1 {
		if digits[i] != '0'+byte(bits&1) {
			return false
		}
	}
	return true
}
