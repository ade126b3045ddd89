package opt

import "ww/internal/ir"

const maxRotatedWeight = 24

// A rotation is a loop, and the edge of its header that stays in it.
type rotation struct {
	loop   ir.LoopID
	inward int
}

// rotateLoops gives each loop that tests at the top a copy of that test to enter
// by. The original then runs at the bottom: a round takes one branch rather than
// two, and what is hoisted out of the body runs only if the body does.
func (o *optimizer) rotateLoops() {
	loops := o.loopNest()
	chosen := make([]rotation, 0, 8)
	for loop := ir.LoopID(1); int(loop) < len(loops.All); loop++ {
		header := o.f.Block(loops.All[loop].Header)
		inward, ok := o.staysIn(loop, loops.All[loop].Header)
		if ok && !header.Cold && weight(o.f, header) <= maxRotatedWeight && !o.testsAtBottom(loop) {
			chosen = append(chosen, rotation{loop, inward})
		}
	}
	if len(chosen) == 0 {
		return
	}
	// Later headers come first, so the edges into a loop have not yet been copied.
	o.copier.reset()
	for _, r := range chosen {
		o.rotate(r)
	}
	o.copier.repair()
}

func (o *optimizer) rotate(r rotation) {
	f, header := o.f, o.loops.All[r.loop].Header
	// The body may start with another loop, which must keep a header of its own.
	top := f.NewBlock()
	inward := &f.Blocks[header].Succs[r.inward]
	f.Block(top).JumpTo(*inward)
	f.Blocks[top].Pos, *inward = f.Blocks[header].Pos, ir.Edge{To: top}

	test := o.copier.copyBlock(header)
	for _, p := range o.cfg.Preds(header) {
		if !o.loops.Contains(r.loop, p.From) {
			f.Edge(p).To = test
		}
	}
}

// staysIn returns the edge of a block's Branch that stays in a loop, if the other leaves it.
func (o *optimizer) staysIn(loop ir.LoopID, id ir.BlockID) (index int, ok bool) {
	b := o.f.Block(id)
	if b.Exit != ir.Branch {
		return 0, false
	}
	first, second := o.loops.Contains(loop, b.Succs[0].To), o.loops.Contains(loop, b.Succs[1].To)
	if second {
		index = 1
	}
	return index, first != second
}

// testsAtBottom reports whether a loop's one way back is a choice between that and leaving.
func (o *optimizer) testsAtBottom(loop ir.LoopID) bool {
	preds := o.cfg.Preds(o.loops.All[loop].Header)
	latch := preds[len(preds)-1].From
	inward, leaves := o.staysIn(loop, latch)
	return leaves && !o.f.Blocks[o.f.Blocks[latch].Succs[1-inward].To].Cold && !o.loops.Contains(loop, preds[len(preds)-2].From)
}
