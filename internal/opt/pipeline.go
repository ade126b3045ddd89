package opt

import (
	"fmt"
	"hash/fnv"
	"runtime/debug"
	"slices"
	"time"

	"ww/internal/ir"
)

// A pass takes a valid function and leaves one.
type pass struct {
	name string
	run  func(*optimizer)
}

func pipeline() []pass {
	return []pass{
		{"dead", (*optimizer).removeDeadCode},
	}
}

// Passes returns the names that Options.Disable accepts.
func Passes() []string {
	var names []string
	for _, p := range pipeline() {
		if !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	return names
}

// An optimizer holds the function in hand, and storage that outlives it.
type optimizer struct {
	opts    Options
	m       *ir.Module
	f       *ir.Func
	running string // the name of the pass, if one is running
}

func newOptimizer(m *ir.Module, opts Options) *optimizer { return &optimizer{opts: opts, m: m} }

func (o *optimizer) begin(f *ir.Func) {
	o.f = f
	o.running = "build"
	o.inspect()
	o.running = ""
}

func (o *optimizer) runAll(passes []pass) {
	if !bisectAllows(o.opts.Bisect, o.m.Syms[o.f.Sym].Name) {
		return
	}
	for _, p := range passes {
		if !slices.Contains(o.opts.Disable, p.name) {
			o.run(p)
		}
	}
}

func (o *optimizer) run(p pass) {
	o.running = p.name
	if o.opts.Time == nil {
		p.run(o)
	} else {
		start := time.Now()
		p.run(o)
		o.opts.Time(p.name, time.Since(start))
	}
	o.inspect()
	o.running = ""
}

// inspect dumps and verifies the function, as the options ask.
func (o *optimizer) inspect() {}

func (o *optimizer) explainPanic() {
	if o.running != "" {
		panic(&Failure{Pass: o.running, Sym: o.f.Sym, Cause: fmt.Sprint(recover()), Stack: debug.Stack()})
	}
}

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
