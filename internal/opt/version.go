package opt

import (
	"slices"

	"ww/internal/ir"
)

// This file frees counted loops of the checks that only the run time can show to
// be needless. Ahead of the loop it works out the least and the greatest value
// of each index, from those of the counter. If every one is in bounds, the loop
// runs without its checks. If not, the program is about to abort, and a cold
// copy that still has them runs, so that it does so in just the right place.
//
// The run-time ranges are like spans: they may wrap, so adding to one needs no
// care. Whatever cannot take a wrapped range brings a condition of its own.

const (
	maxVersionedWeight = 120
	maxConditions      = 32
	maxIndexDepth      = 6
	// minVersionedTrips is how many rounds repay the conditions, if they can be counted.
	minVersionedTrips = 8
)

// An interval is the values from low round to high.
type interval struct{ low, high ir.Value }

type versioner struct {
	*hoister
	counter    ir.Value
	counted    interval
	conditions []comparison
	checks     []ir.Value // that the conditions make needless
}

func (o *optimizer) versionLoops() {
	if !o.loopNest().Any() {
		return
	}
	o.makePreheaders()
	v := versioner{hoister: &o.hoister}
	blocks, homesFound := len(o.f.Blocks), false
	for v.loop = 1; int(v.loop) < len(o.loops.All); v.loop++ {
		if !v.isCandidate() {
			continue
		}
		if !homesFound {
			v.findHomes()
			o.copier.reset()
			homesFound = true
		}
		v.conditions, v.checks = v.conditions[:0], v.checks[:0]
		if v.boundCounter() && v.coverChecks() {
			v.split()
		}
		o.out = o.out[:0]
	}
	if len(o.f.Blocks) > blocks {
		o.copier.repair()
		o.chances |= toHoist | toVersion
	}
}

// isCandidate reports whether the loop is small, has checks, and leaves only at its end.
func (v *versioner) isCandidate() bool {
	_, back, ok := v.plainEdges(v.loop)
	if !ok {
		return false
	}
	total, checks := 0, false
	for _, id := range v.loops.Blocks(v.loop) {
		b := v.f.Block(id)
		total += weight(v.f, b)
		checks = checks || slices.ContainsFunc(b.Insts, func(inst ir.Value) bool { return v.f.Insts[inst].Op == ir.Check })
		leaves := func(e ir.Edge) bool { return !v.loops.Contains(v.loop, e.To) && !v.f.Blocks[e.To].Cold }
		if !b.Cold && v.hasCall(b) || id != back.From && slices.ContainsFunc(b.Succs, leaves) {
			return false
		}
	}
	return checks && total <= maxVersionedWeight
}

func (v *versioner) require(cond ir.Cond, x, y ir.Value) {
	v.conditions = v.withGuard(v.conditions, comparison{cond, x, y})
}

// withGuard adds a comparison to those to make at run time, unless it is there or surely holds.
func (o *optimizer) withGuard(guards []comparison, c comparison) []comparison {
	if truth, known := o.fold.Decide(c.cond, c.x, c.y); known && truth || slices.Contains(guards, c) {
		return guards
	}
	return append(guards, c)
}

// boundCounter finds the counter that the loop's test is about, and its interval.
func (v *versioner) boundCounter() bool {
	_, back, _ := v.soleEdges(v.loop)
	test, ok := v.comparisonOn(back)
	if ok && v.isInvariant(v.loop, test.x) {
		test = test.swapped()
	}
	counter, offset, _ := v.f.WithConst(ir.Add, test.x)
	first, step, counts := v.stepOf(v.loop, counter)
	if !ok || !counts || offset != step || !v.isInvariant(v.loop, test.y) {
		return false
	}
	t := v.f.TypeOf(counter)
	up := t.Signed(step) > 0
	if test.cond == ir.Ne && step == 1 {
		test.cond = ir.ULt
	} else if test.cond == ir.Ne && step == t.Mask() {
		test.cond = ir.UGt
	}
	ahead := strictly(test.cond)
	if up != (ahead == ir.Lt || ahead == ir.ULt) || test.cond <= ir.Ne || step == 0 {
		return false
	}

	fo := &v.fold
	v.pos = v.f.Blocks[back.From].Pos
	direction, stride := uint64(1), step
	if !up {
		direction, stride = t.Mask(), -step
	}
	last := test.y
	if isStrict(test.cond) {
		last = fo.WithConst(ir.Add, last, -direction)
	}
	if stride&t.Mask() != 1 {
		trips := fo.WithConst(ir.UDiv, fo.WithConst(ir.Mul, fo.Binary(ir.Sub, last, first), direction), stride)
		last = fo.Binary(ir.Add, first, fo.WithConst(ir.Mul, trips, step))
	}
	// The first value passes the test, and the step from the last does not wrap.
	if v.require(test.cond, first, test.y); stride&t.Mask() != 1 || !isStrict(test.cond) {
		v.require(ahead, last, fo.WithConst(ir.Add, last, step))
	}
	if v.counter, v.counted = counter, (interval{first, last}); !up {
		v.counted = interval{last, first}
	}
	length, fixed := v.f.ConstBits(fo.Binary(ir.Sub, v.counted.high, v.counted.low))
	return !fixed || length/(stride&t.Mask()) >= minVersionedTrips-1
}

// strictly returns the ordering that is like c, but excludes equality.
func strictly(c ir.Cond) ir.Cond {
	if c > ir.Ne && !isStrict(c) {
		return c - 1
	}
	return c
}

// coverChecks adds the conditions for the checks that every round makes, and
// reports whether there are any.
func (v *versioner) coverChecks() bool {
	for _, id := range v.loops.Blocks(v.loop) {
		if !v.runsEveryRound(id) {
			continue
		}
		for _, check := range v.f.Blocks[id].Insts {
			if before := len(v.conditions); v.f.Insts[check].Op == ir.Check && before < maxConditions {
				if v.cover(v.f.Insts[check]) {
					v.checks = append(v.checks, check)
				} else {
					v.conditions = v.conditions[:before]
				}
			}
		}
	}
	return len(v.checks) > 0
}

func (v *versioner) cover(check ir.Inst) bool {
	cond, index, limit := check.Cond(), check.Args[0], check.Args[1]
	switch {
	case !v.isInvariant(v.loop, limit):
		return false
	case v.isInvariant(v.loop, index):
		v.require(cond, index, limit)
		return true
	case cond != ir.ULt && cond != ir.ULe:
		return false
	}
	r, ok := v.intervalOf(index, maxIndexDepth)
	if ok {
		v.require(ir.ULe, r.low, r.high)
		v.require(cond, r.high, limit)
	}
	return ok
}

// intervalOf returns what x may be in any round, if it is made from the counter
// by one invariant after another.
func (v *versioner) intervalOf(x ir.Value, depth int) (r interval, ok bool) {
	if x == v.counter {
		return v.counted, true
	}
	in, fo := v.f.Insts[x], &v.fold
	if depth == 0 || v.isInvariant(v.loop, x) || !in.Op.Is(ir.Pure) || in.Op.NumArgs() == 0 {
		return r, false
	}
	varying, fixed := in.Args[0], in.Args[1]
	if !v.isInvariant(v.loop, fixed) {
		varying, fixed = fixed, varying
	}
	if r, ok = v.intervalOf(varying, depth-1); !ok || !v.isInvariant(v.loop, fixed) {
		return r, false
	}
	switch onLeft := varying == in.Args[0]; {
	case in.Op == ir.Add, in.Op == ir.Sub && onLeft:
	case in.Op == ir.Sub:
		return interval{fo.Binary(ir.Sub, fixed, r.high), fo.Binary(ir.Sub, fixed, r.low)}, true
	case in.Op == ir.Mul, in.Op == ir.Shl && onLeft:
		factor := fo.Binary(in.Op, fo.Const(in.Type, 1), fixed)
		if c, ok := v.f.ConstBits(factor); ok && in.Type.Signed(c) < 0 {
			return r, false
		}
		v.require(ir.Eq, fo.Binary(ir.UMulHigh, fo.Binary(ir.Sub, r.high, r.low), factor), fo.Const(in.Type, 0))
	case in.Op == ir.SExt32, in.Op == ir.ZExt32:
		// Both keep the unsigned order.
		v.require(ir.ULe, r.low, r.high)
		return interval{fo.Unary(in.Op, ir.I64, r.low), fo.Unary(in.Op, ir.I64, r.high)}, true
	default:
		return r, false
	}
	return interval{fo.Binary(in.Op, r.low, fixed), fo.Binary(in.Op, r.high, fixed)}, true
}

// split makes the cold copy, tests the conditions, and drops the checks.
func (v *versioner) split() {
	f, blocks := v.f, v.loops.Blocks(v.loop)
	entry, _, _ := v.soleEdges(v.loop)
	v.flush(entry.From)
	slow := f.NewBlock()
	header := v.copier.copyLoop(blocks, true)
	f.Block(slow).JumpTo(ir.Edge{To: header, Args: f.NewArgs(f.Edge(entry).Args)})
	for id := slow; int(id) < len(f.Blocks); id++ {
		f.Blocks[id].Cold = true
	}
	at := entry.From
	for _, c := range v.conditions {
		next := v.takeExit(at)
		b := f.Block(at)
		b.Exit, b.Control, b.Pos = ir.Branch, v.fold.Cmp(c.cond, c.x, c.y), v.pos
		b.Succs = append(b.Succs, ir.Edge{To: next}, ir.Edge{To: slow})
		v.flush(at)
		at = next
	}
	for _, id := range blocks {
		b := f.Block(id)
		b.Insts = slices.DeleteFunc(b.Insts, func(inst ir.Value) bool { return slices.Contains(v.checks, inst) })
	}
}
