package opt

import (
	"slices"

	"ww/internal/ir"
	"ww/internal/opt/edit"
	"ww/internal/opt/inline"
	"ww/internal/opt/loop"
	"ww/internal/opt/scalar"
	"ww/internal/opt/vector"
)

// A step is the unit that the driver runs.
type step struct {
	name string
	run  func(*edit.Editor) edit.Changes
	// needs are the analyses that it reads, and preserves those that stay true whatever it reports.
	needs, preserves analyses
}

// A pass is what users name. Its steps take a valid function and leave one.
type pass struct {
	name string
	// after, if not zero, skips the pass unless one of these has been reported since it last ran.
	after edit.Changes
	steps []step
	// growsCode leaves the pass out for a cold function.
	growsCode bool

	hasWork bool
}

func newPass(name string, after edit.Changes, steps ...step) *pass {
	return &pass{name: name, after: after, steps: steps}
}

// always is for a pass that runs whenever its turn comes.
const always edit.Changes = 0

// A pipeline is the passes for one module, with their storage.
type pipeline struct {
	inliner *inline.Inliner
	// early passes make a function fit to be inlined, and run on imported bodies too.
	// late ones make it fit to be emitted. Most would hide from a caller's passes
	// what those look for.
	early, late []*pass
	// last passes depend on the level of the processor, and may run twice: see versions.go.
	last []*pass
}

func newPipeline(m *ir.Module, moveExposed func(*ir.Func) bool, s *Storage) *pipeline {
	s.cleaner.KeepsLoads = moveExposed != nil
	passes := slices.Concat(inlinePasses(&s.inliner), scalarPasses(s), loopPasses(m, s), vectorPasses())
	named := func(names ...string) (list []*pass) {
		for _, name := range names {
			list = append(list, passes[slices.IndexFunc(passes, func(p *pass) bool { return p.name == name })])
		}
		return list
	}
	for _, p := range named("unroll", "recursion", "specialize", "rotate", "peel", "version", "divide", "vectorize", "merge", "interleave") {
		p.growsCode = true
	}
	early := named(
		"inline", "split", "simplify", "clean",
		"inline", "split", "simplify", "clean",
		"inline", "split", "simplify", "clean",
		"thread", "simplify", "clean",
		"tailcall",
		"unroll", "simplify", "clean",
		"unroll", "simplify", "clean",
		"split", "simplify", "clean",
	)
	if moveExposed != nil {
		slots := &scalar.EscapingSlots{Move: moveExposed}
		early = append(early, newPass("sanitize", always, step{"move escaping slots", slots.Run, graph, nothing}))
		early = append(early, named("simplify", "clean")...)
	}
	early = append(early, named("summarize")...)
	late := named(
		"recursion", "specialize",
		"rotate", "simplify", "clean",
		"ranges", "select", "clean", "select", "regroup", "clean",
		"hoist", "peel", "simplify", "clean",
		"hoist", "version", "simplify", "clean",
		"hoist", "version", "simplify", "clean",
		"hoist", "carry", "fill", "stores", "merge", "clean",
		"interleave", "simplify", "clean",
	)
	last := named("vectorize", "divide", "stride", "pack")
	// Preheaders and abandoned vectors are left for the last clean, unreported.
	lastClean := newPass("clean", always, named("clean")[0].steps...)
	return &pipeline{&s.inliner, early, late, slices.Concat(last, named("legalize"), []*pass{lastClean}, named("finish"))}
}

// needed returns the passes without which a function could not be emitted.
func (p *pipeline) needed() []*pass {
	return slices.DeleteFunc(slices.Clone(p.last), func(p *pass) bool { return p.name != "legalize" })
}

func replaceUses() step { return step{"replace uses", (*edit.Editor).ApplyReplacements, graph, loops} }
func repairSSA() step   { return step{"repair SSA", (*edit.Editor).RepairSSA, graph, loops} }
func preheaders() step  { return step{"make preheaders", (*edit.Editor).MakePreheaders, loops, nothing} }

func inlinePasses(inliner *inline.Inliner) []*pass {
	return []*pass{
		newPass("inline", edit.DirectCalls,
			step{"inline calls", inliner.InlineCalls, loops, nothing},
			replaceUses(),
		),
		newPass("recursion", always,
			step{"unfold once", inliner.UnfoldRecursion(1), graph, nothing},
			replaceUses(),
			step{"unfold again", inliner.UnfoldRecursion(2), graph, nothing},
			replaceUses(),
		),
		newPass("specialize", always, step{"specialise calls", inliner.SpecializeCalls, graph, loops}),
		newPass("summarize", always, step{"summarise", inliner.Summarize, loops, loops}),
	}
}

func scalarPasses(s *Storage) []*pass {
	simplifier, cleaner := &s.simplifier, &s.cleaner
	return []*pass{
		newPass("simplify", edit.NewCode,
			step{"GVN", simplifier.Run, loops, loops},
			step{"fold branches", simplifier.FoldBranches, nothing, nothing},
		),
		newPass("clean", edit.DeadCode,
			step{"DCE", cleaner.RemoveDeadCode, graph, loops},
			step{"merge blocks", cleaner.MergeBlocks, graph, nothing},
			step{"simplify exits", cleaner.SimplifyExits, graph, nothing},
			step{"DCE again", cleaner.RemoveDeadControls, graph, loops},
			step{"mark cold blocks", scalar.MarkCold, graph, loops},
		),
		newPass("split", edit.SlotAddresses, step{"SROA", s.splitter.Run, graph, loops}),
		newPass("thread", always, step{"thread jumps", s.threader.Run, graph, nothing}, repairSSA()),
		newPass("tailcall", always, step{"eliminate tail recursion", new(scalar.TailCalls).Run, graph, nothing}),
		newPass("ranges", always, step{"join range tests", scalar.JoinRangeTests, graph, nothing}),
		newPass("select", edit.NewChoices, step{"if-conversion", scalar.ConvertBranches, loops, nothing}),
		newPass("stores", always, step{"DSE", s.deadStores.Run, graph, loops}),
		newPass("merge", always,
			step{"merge checks", scalar.MergeChecks, graph, nothing},
			step{"merge stores", scalar.MergeStores, graph, loops},
		),
		newPass("divide", always, step{"expand divisions", scalar.ExpandDivisions, graph, loops}),
		newPass("legalize", always, step{"legalise", scalar.Legalize, graph, nothing}, replaceUses()),
		newPass("finish", always,
			step{"drop unused slots", new(scalar.Finisher).DropUnusedSlots, graph, loops},
			step{"join the entry", scalar.JoinEntry, graph, nothing},
		),
	}
}

func loopPasses(m *ir.Module, s *Storage) []*pass {
	return []*pass{
		newPass("unroll", edit.FewerLoops, step{"unroll loops", loop.Unroll, loops, nothing}, repairSSA()),
		newPass("rotate", always, step{"rotate loops", loop.Rotate, loops, nothing}, repairSSA()),
		newPass("interleave", always, step{"interleave iterations", loop.Interleave, loops, nothing}, repairSSA()),
		newPass("regroup", always, step{"reassociate", s.reassociator.Run, loops, loops}),
		newPass("hoist", edit.SimplerLoops, preheaders(), step{"LICM", s.hoister.Run, loops, loops}),
		newPass("peel", always, step{"peel loops", new(loop.Peeler).Run, loops, nothing}, repairSSA()),
		newPass("version", edit.SimplerLoops,
			preheaders(),
			step{"version loops", new(loop.Versioner).Run, loops, nothing},
			repairSSA(),
		),
		newPass("carry", always, step{"carry stores", new(loop.Carrier).Run, loops, loops}),
		newPass("fill", always, step{"recognise fills", loop.NewFiller(m).Run, loops, nothing}),
		newPass("stride", always, step{"reduce strength", new(loop.StrengthReducer).Run, loops, loops}),
	}
}

func vectorPasses() []*pass {
	vectorizer := new(vector.Vectorizer)
	return []*pass{
		newPass("vectorize", always,
			step{"make preheaders", vectorizer.MakePreheaders, loops, nothing},
			step{"vectorise loops", vectorizer.Run, loops, nothing},
			repairSSA(),
			step{"make preheaders again", vectorizer.MakeLeftoverPreheaders, loops, nothing},
			step{"vectorise leftovers", vectorizer.RunOnLeftovers, loops, nothing},
			repairSSA(),
		),
		newPass("pack", always, step{"SLP", new(vector.Packer).Run, loops, loops}),
	}
}

// Passes returns the names that Options.Disable accepts.
func Passes() []string {
	var names []string
	all := newPipeline(ir.NewModule(), nil, new(Storage))
	for _, p := range slices.Concat(all.early, all.late, all.last) {
		if !slices.Contains(names, p.name) && p.name != "legalize" {
			names = append(names, p.name)
		}
	}
	return names
}
