// Package inline holds the passes that look across functions: inlining,
// specialisation, and the summaries of callees that both rest on.
//
// A callee is inlined if the weight of its hot blocks, beyond that of the call
// itself, is within an allowance that depends on the site: it is generous in loops,
// and for arguments that will fold away. An internal function with one caller moves
// there whole, since it then need not be emitted.
package inline

import (
	"ww/internal/ir"
	"ww/internal/opt/analysis"
	"ww/internal/opt/edit"
)

const (
	baseAllowance     = 16
	constantAllowance = 4  // for each constant argument
	addressAllowance  = 12 // for the address of a slot or a function
	maxArgAllowance   = 32
	loopAllowance     = 48
	// In a loop, it is worth much to keep a struct's address to oneself, and so its fields in registers.
	slotInLoopAllowance = 160
	onlyCallAllowance   = 24
	onlyCallInLoop      = 300
	maxMovedSize        = 1200

	maxRecursiveWeight = 48
	maxUnfoldedWeight  = 160

	// A function grows by at most this, plus twice its own size.
	baseGrowth     = 2000
	maxFrameGrowth = 1024 // bytes

	// Even @inline has limits, or a chain of functions that each call the next twice would have no end.
	maxForcedSize   = 20_000
	maxForcedGrowth = 200_000

	// MaxDepth is how many calls may be inlined one within another.
	MaxDepth = 16
)

// An Inliner holds the summaries of one module's functions. Its zero value is ready.
type Inliner struct {
	*edit.Editor
	summaries    []summary // by symbol
	store        bodyStore
	variants     map[variant]ir.SymID
	waits        analysis.Waits
	caller       caller
	pending      []ir.Value
	escapedSlots []bool
	// isHotter says that a call which was not worth inlining has been brought into a loop.
	isHotter bool
	// unlikely are the blocks that call a cold function.
	unlikely []ir.BlockID
	expander
}

// BeginModule forgets another module's functions.
func (n *Inliner) BeginModule() {
	n.summaries, n.variants, n.caller = n.summaries[:0], nil, caller{}
	n.store.reset()
}

// A caller is what inlining has done to a function so far.
type caller struct {
	sym          ir.SymID // plus 1
	depth, frame int
	room         int // the weight that it may still gain
}

func (c *caller) is(f *ir.Func) bool { return c.sym == f.Sym+1 }

// A policy chooses the calls to inline.
type policy func(callee *body, call *ir.Inst, block ir.BlockID) bool

// InlineCalls is the pass inline. Replacements must then be applied.
func (n *Inliner) InlineCalls(e *edit.Editor) edit.Changes {
	n.Editor = e
	n.findEscapedSlots()
	return n.run(n.isWorthInlining)
}

// UnfoldRecursion returns a step of the pass recursion, which inlines a small
// function into itself, so that most calls go several levels at once. The first
// level is 1. Replacements must then be applied.
func (n *Inliner) UnfoldRecursion(level int) func(*edit.Editor) edit.Changes {
	return func(e *edit.Editor) edit.Changes {
		n.Editor = e
		own := n.summaryOf(n.F.Sym).body
		if own == nil || !own.mayBeUnfolded(level) || n.Module.Syms[n.F.Sym].NeverInline {
			return 0
		}
		return n.run(func(callee *body, _ *ir.Inst, block ir.BlockID) bool {
			return callee == own && !n.F.Blocks[block].Cold
		})
	}
}

func (m *measures) mayBeUnfolded(levels int) bool {
	if m.selfCalls == 0 || m.frame > 0 || m.hot > maxRecursiveWeight {
		return false
	}
	total, copies := m.size, 1
	for range levels {
		copies *= m.selfCalls
		total += copies * m.size
	}
	return total <= maxUnfoldedWeight
}

// mayBeInlined reports whether a function is small enough for the most generous site.
func (m *measures) mayBeInlined(sym *ir.Symbol) bool {
	if sym.AlwaysInline {
		return m.size <= maxForcedSize && m.depth < MaxDepth
	}
	if isMovable(sym) {
		return m.size <= maxMovedSize && m.depth < MaxDepth
	}
	limit := baseAllowance + maxArgAllowance + loopAllowance
	if m.confinedParams != 0 {
		limit += slotInLoopAllowance - loopAllowance
	}
	if hasOneCaller(sym) && !m.loops {
		limit = onlyCallInLoop
	}
	return m.hot <= limit && m.size <= 3*limit && m.depth < MaxDepth
}

func hasOneCaller(sym *ir.Symbol) bool { return sym.Refs == 1 && sym.Linkage.Defined() }

func isMovable(sym *ir.Symbol) bool { return sym.Refs == 1 && sym.IsInternal }

func (n *Inliner) isWorthInlining(callee *body, call *ir.Inst, block ir.BlockID) bool {
	sym, args := &n.Module.Syms[callee.Sym], n.F.CallArgs(call)
	callWeight := analysis.CallWeight + len(args)
	switch {
	case callee.selfCalls > 0, sym.NeverInline, !callee.mayBeInlined(sym):
		return false
	case sym.AlwaysInline:
		return n.caller.room+maxForcedGrowth >= callee.size
	case n.Module.Syms[n.F.Sym].IsBenchmark: // or constant arguments might fold the work away
		return false
	case callee.frame > 0 && n.caller.frame+callee.frame > maxFrameGrowth:
		return false
	case callee.size <= callWeight:
		return true
	case n.F.Blocks[block].Cold, sym.IsCold, n.Module.Syms[n.F.Sym].IsCold, n.caller.room < callee.size:
		return false
	case isMovable(sym):
		return true
	}
	allowance := baseAllowance + n.allowanceFor(args)
	// The cost of calling a function that loops is soon spread thin.
	inLoop, only := n.Loops.Depth(block) > 0, hasOneCaller(sym)
	switch {
	case inLoop && n.passesConfinedSlot(args):
		allowance += slotInLoopAllowance
	case callee.loops && inLoop:
		allowance += loopAllowance / 4
	case callee.loops:
	case inLoop && only:
		allowance = onlyCallInLoop
	case inLoop:
		allowance += loopAllowance
	case only:
		allowance += onlyCallAllowance
	}
	return callee.hot-callWeight <= allowance
}

// allowanceFor guesses how much of a callee will fold away, given its arguments.
func (n *Inliner) allowanceFor(args []ir.Value) (total int) {
	for _, arg := range args {
		switch in := n.F.Inst(n.Replaced.Of(arg)); {
		case in.Op == ir.Const:
			total += constantAllowance
		case in.Op == ir.SlotAddr, n.IsFunctionAddress(in):
			total += addressAllowance
		}
	}
	return min(total, maxArgAllowance)
}

func (n *Inliner) run(wanted policy) (changes edit.Changes) {
	if !n.caller.is(n.F) {
		n.caller = caller{sym: n.F.Sym + 1, room: baseGrowth + 2*len(n.F.Insts)}
	}
	for _, id := range n.Body() {
		if n.HasAny(n.F.Block(id), ir.Calls) && n.inlineIn(id, wanted) {
			changes |= edit.SlotAddresses | edit.NewCode | edit.DeadCode
		}
	}
	if n.isHotter {
		changes, n.isHotter = changes|edit.DirectCalls, false
	}
	for _, id := range n.unlikely {
		n.F.Blocks[id].Cold, changes = true, changes|edit.DeadCode
	}
	n.unlikely = n.unlikely[:0]
	return changes
}

// inlineIn expands the calls of a block, which may become several.
func (n *Inliner) inlineIn(id ir.BlockID, wanted policy) (changed bool) {
	f, at := n.F, id
	n.pending = append(n.pending[:0], f.Blocks[id].Insts...)
	f.Blocks[id].Insts = f.Blocks[id].Insts[:0]
	for rest := n.pending; len(rest) > 0; {
		v := rest[0]
		rest = rest[1:]
		callee := n.calleeOf(f.Inst(v))
		if callee == nil || !wanted(callee, f.Inst(v), id) {
			n.Keep(v)
			if in := f.Inst(v); in.Op == ir.Call && n.Module.Syms[in.Sym()].IsCold {
				n.unlikely = append(n.unlikely, at)
			}
			continue
		}
		n.caller.depth = max(n.caller.depth, callee.depth+1)
		n.caller.room -= callee.size
		n.isHotter = n.isHotter || n.warmsCallsOf(callee, f.Inst(v), id)
		n.caller.frame += callee.frame
		var results ir.Results
		at, results = n.expand(callee, v, at)
		for ; len(rest) > 0 && f.Insts[rest[0]].Op == ir.Result; rest = rest[1:] {
			n.Replaced.Replace(rest[0], results[f.Insts[rest[0]].Index()])
		}
		changed = true
	}
	n.Flush(at)
	return changed
}

// warmsCallsOf reports whether inlining a call makes the callee's own calls worth another look.
// Looking again at all that come into a loop would cost a quarter as much code again.
func (n *Inliner) warmsCallsOf(callee *body, call *ir.Inst, block ir.BlockID) bool {
	if !callee.callsKeptBody || n.Loops == nil || n.Loops.Depth(block) == 0 {
		return false
	}
	return n.passesConfinedSlot(n.F.CallArgs(call))
}

// calleeOf returns the kept body that an instruction calls, with its own signature, or nil.
func (n *Inliner) calleeOf(in *ir.Inst) *body {
	if in.Op != ir.Call {
		return nil
	}
	if callee := n.summaryOf(in.Sym()).body; callee != nil && callee.Sig == in.Sig() {
		return callee
	}
	return nil
}
