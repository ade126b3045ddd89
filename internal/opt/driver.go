package opt

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"ww/internal/ir"
	"ww/internal/opt/edit"
	"ww/internal/target"
)

// This file runs passes on a function. It alone computes and invalidates the cached
// analyses: a step is lent those that it needs, and if it reports any change, those
// that it does not preserve are forgotten.

// analyses is a set of the cached analyses. Each of these includes those before it.
type analyses uint8

const (
	nothing analyses = iota
	graph            // the order of blocks, their predecessors and their dominators
	loops
)

type driver struct {
	opts   Options
	editor edit.Editor

	valid analyses
	cfg   ir.CFG
	loops ir.Loops

	passes []*pass // those that wait for changes
	// reported is all that has been, since it was last cleared.
	reported edit.Changes
	running  string // the name of the pass, if one is running
}

func (d *driver) beginModule(m *ir.Module, t *target.Target, opts Options, p *pipeline) {
	d.opts, d.passes = opts, nil
	d.editor.BeginModule(m, t)
	for _, p := range slices.Concat(p.early, p.late, p.last) {
		if p.after != always && !slices.Contains(d.passes, p) {
			d.passes = append(d.passes, p)
		}
	}
}

// begin takes up a function, in which everything is new.
func (d *driver) begin(f *ir.Func) {
	d.editor.Begin(f)
	d.valid = nothing
	d.report(^edit.Changes(0))
}

func (d *driver) report(changes edit.Changes) {
	d.reported |= changes
	for _, p := range d.passes {
		p.hasWork = p.hasWork || changes&p.after != 0
	}
}

func (d *driver) runAll(passes []*pass) {
	isCold := d.editor.Module.Syms[d.editor.F.Sym].IsCold
	for _, p := range passes {
		if p.growsCode && isCold {
			continue
		}
		if (p.hasWork || p.after == always) && !slices.Contains(d.opts.Disable, p.name) {
			d.runPass(p)
		}
	}
}

func (d *driver) runPass(p *pass) {
	d.running, p.hasWork = p.name, false
	var start time.Time
	if d.opts.Time != nil {
		start = time.Now()
	}
	for i := range p.steps {
		d.runStep(&p.steps[i])
	}
	if d.opts.Time != nil {
		d.opts.Time(p.name, time.Since(start))
	}
	d.inspect(p.name, d.editor.F)
}

func (d *driver) runStep(s *step) {
	d.lend(s.needs)
	before := d.editor.Extent()
	if changes := s.run(&d.editor); changes != 0 {
		d.editor.DisownNewCode(before)
		d.valid = min(d.valid, s.preserves)
		d.report(changes)
	}
	if d.opts.Verify {
		d.verifyAnalyses(s)
	}
}

// lend gives the editor just the needed analyses, up to date.
func (d *driver) lend(needs analyses) {
	e := &d.editor
	e.CFG, e.Loops = nil, nil
	if needs >= graph {
		if d.valid < graph {
			d.cfg.Compute(e.F)
		}
		e.CFG = &d.cfg
	}
	if needs >= loops {
		if d.valid < loops {
			d.loops.Compute(&d.cfg)
		}
		e.Loops = &d.loops
	}
	d.valid = max(d.valid, needs)
}

// verifyAnalyses computes again what is cached, and panics if it differs.
func (d *driver) verifyAnalyses(after *step) {
	if d.valid == nothing {
		return
	}
	var cfg ir.CFG
	cfg.Compute(d.editor.F)
	if !cfg.Equal(&d.cfg) {
		panic(fmt.Sprintf("the step %q left the cached graph stale", after.name))
	}
	var nest ir.Loops
	nest.Compute(&cfg)
	if d.valid >= loops && !nest.Equal(&d.loops) {
		panic(fmt.Sprintf("the step %q left the cached loops stale", after.name))
	}
}

// inspect dumps and verifies a function after a pass, as the options ask.
func (d *driver) inspect(pass string, f *ir.Func) {
	d.running, d.editor.F = pass, f
	if d.wantsDump(pass, f) {
		fmt.Fprintf(d.opts.Dump, "// after %s\n%s\n", pass, f)
	}
	if d.opts.Verify {
		if err := ir.Verify(f); err != nil {
			panic(err)
		}
	}
	d.running = ""
}

func (d *driver) wantsDump(pass string, f *ir.Func) bool {
	opts := &d.opts
	if opts.Dump == nil || opts.DumpFunc != "" && opts.DumpFunc != f.Module.Syms[f.Sym].Name {
		return false
	}
	return slices.Contains(opts.DumpAfter, pass) || slices.Contains(opts.DumpAfter, "all")
}

func (d *driver) explainPanic() {
	if d.running != "" {
		panic(&Failure{Pass: d.running, Sym: d.editor.F.Sym, Cause: fmt.Sprint(recover()), Stack: debug.Stack()})
	}
}
