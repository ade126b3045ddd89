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
	// when, if not zero, skips the pass unless one of these has come up since
	// it was last dealt with.
	when chance
}

// A chance is something that one pass leaves for another to do.
type chance uint16

const (
	toSimplify chance = 1 << iota // instructions were copied or replaced
	toClean                       // values lost their uses, or blocks their edges
	toTidy                        // blocks were added that later passes rely on
	toSplit                       // a slot's address was resolved further
	toInline                      // an indirect call became direct
	toUnroll                      // a loop may have become an innermost one
	toHoist                       // a loop lost checks
	toVersion                     // likewise, so that more of its limits may be invariant
)

// earlyPasses make a function fit to be inlined. They run on imported bodies too.
func earlyPasses() []pass {
	var (
		inline   = pass{"inline", (*optimizer).inlineCalls, toInline}
		unroll   = pass{"unroll", (*optimizer).unrollLoops, toUnroll}
		split    = pass{"split", (*optimizer).splitSlots, toSplit}
		simplify = pass{"simplify", (*optimizer).simplify, toSimplify}
		clean    = pass{"clean", (*optimizer).clean, toClean}
	)
	return []pass{
		inline, split, simplify, clean,
		inline, split, simplify, clean,
		{"thread", (*optimizer).threadJumps, 0}, simplify, clean,
		{"tailcall", (*optimizer).loopTailCalls, 0},
		unroll, simplify, clean,
		unroll, simplify, clean,
		split, simplify, clean,
		{"summarize", (*optimizer).summarize, 0},
	}
}

// latePasses make a function fit to be emitted. Most would hide from the passes
// of a caller what those look for.
func latePasses() []pass {
	var (
		hoist    = pass{"hoist", (*optimizer).hoistInvariants, toHoist}
		version  = pass{"version", (*optimizer).versionLoops, toVersion}
		simplify = pass{"simplify", (*optimizer).simplify, toSimplify}
		clean    = pass{"clean", (*optimizer).clean, toClean}
	)
	return []pass{
		{"recursion", (*optimizer).inlineSelf, 0},
		{"specialize", (*optimizer).specializeCalls, 0},
		{"rotate", (*optimizer).rotateLoops, 0}, simplify, clean,
		{"ranges", (*optimizer).joinRangeTests, 0},
		{"select", (*optimizer).makeSelects, 0},
		{"regroup", (*optimizer).regroup, 0}, clean,
		hoist, {"peel", (*optimizer).peelLoops, 0}, simplify, clean,
		hoist, version, simplify, clean,
		hoist, version, simplify, clean,
		hoist,
		{"carry", (*optimizer).carryStores, 0},
		{"fill", (*optimizer).replaceFills, 0},
		{"stores", (*optimizer).removeDeadStores, 0},
		{"divide", (*optimizer).expandDivisions, 0},
		{"stride", (*optimizer).reduceStrides, 0},
		clean,
		{"vectorize", (*optimizer).vectorizeLoops, 0},
		{"pack", (*optimizer).packFloats, 0},
		{"clean", (*optimizer).clean, toClean | toTidy},
		{"finish", (*optimizer).finish, 0},
	}
}

// Passes returns the names that Options.Disable accepts.
func Passes() []string {
	var names []string
	for _, p := range slices.Concat(earlyPasses(), latePasses()) {
		if !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	return names
}

func (o *optimizer) runAll(passes []pass) {
	for _, p := range passes {
		if (p.when == 0 || o.chances&p.when != 0) && !slices.Contains(o.opts.Disable, p.name) {
			o.chances &^= p.when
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
func (o *optimizer) inspect() {
	opts := &o.opts
	if opts.Dump != nil && (opts.DumpFunc == "" || opts.DumpFunc == o.m.Syms[o.f.Sym].Name) &&
		(slices.Contains(opts.DumpAfter, o.running) || slices.Contains(opts.DumpAfter, "all")) {
		fmt.Fprintf(opts.Dump, "// after %s\n%s\n", o.running, o.f)
	}
	if opts.Verify {
		if err := ir.Verify(o.f); err != nil {
			panic(err)
		}
	}
}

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
