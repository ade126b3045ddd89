package layout

import (
	"ww/internal/ir"
	"ww/internal/reuse"
)

// This file guesses how often each block runs. A block's runs are shared among
// its successors, a branch's by its look (Ball and Larus, "Branch Prediction for
// Free", 1993). A loop multiplies what enters it, and its exits share that again.

const (
	loopIterations = 8
	mostIterations = 1e12
	coldShare      = 1.0 / 128 // of a block's runs go on to a cold block
	// leastShare of its loop's iterations run a block that is not cold, however
	// many branches lead to it.
	leastShare = 1.0 / 16

	// The probabilities of a branch's ways.
	entersLoop  = 0.8
	equalValues = 0.3 // two variables, or two floats
	negative    = 0.3
	returnsSoon = 0.4
)

type loopGuess struct {
	entries float32 // how often the loop is entered
	exits   float32 // how many edges leave it for blocks that are not cold
}

func (l *Layout) guessFrequencies() {
	l.loopGuesses = reuse.Zeroed(l.loopGuesses, len(l.Loops.All))
	for _, b := range l.CFG.Order {
		if l.Loops.Of(b) != ir.NoLoop && !l.IsCold(b) {
			for _, e := range l.f.Blocks[b].Succs {
				if left := l.loopLeft(b, e.To); left != ir.NoLoop && !l.IsCold(e.To) {
					l.loopGuesses[left].exits++
				}
			}
		}
	}
	l.edgeFreqs = l.edgeFreqs[:0]
	l.blocks[ir.Entry].freq = 1
	for _, b := range l.Loops.Blocks(ir.NoLoop) {
		p, loop := &l.blocks[b], l.Loops.Of(b)
		if l.Loops.IsHeader(b) {
			l.loopGuesses[loop].entries = p.freq
			p.freq = min(p.freq*loopIterations, mostIterations)
		}
		least := float32(leastShare)
		if loop != ir.NoLoop {
			least *= l.loopGuesses[loop].entries * loopIterations
		}
		if p.zone == cold {
			least *= coldShare
		}
		p.freq = max(p.freq, min(least, mostIterations))
		l.shareRuns(b)
	}
}

// EdgeFreq returns how often a block is left for one of its successors.
func (l *Layout) EdgeFreq(b ir.BlockID, succ int) float32 {
	return l.edgeFreqs[int(l.blocks[b].firstEdge)+succ]
}

// loopLeft returns the outermost loop that an edge leaves, or NoLoop.
func (l *Layout) loopLeft(from, to ir.BlockID) (left ir.LoopID) {
	for loop := l.Loops.Of(from); loop != ir.NoLoop && !l.Loops.Contains(loop, to); loop = l.Loops.All[loop].Parent {
		left = loop
	}
	return left
}

func (l *Layout) shareRuns(b ir.BlockID) {
	block, freq := l.f.Block(b), l.blocks[b].freq
	l.blocks[b].firstEdge = uint32(len(l.edgeFreqs))
	var ways float32
	for _, e := range block.Succs {
		var runs float32
		if l.IsCold(e.To) && !l.IsCold(b) {
			runs = freq * coldShare
		} else if left := l.loopLeft(b, e.To); left != ir.NoLoop {
			runs = min(freq/2, l.loopGuesses[left].entries/max(l.loopGuesses[left].exits, 1))
		} else {
			ways++
		}
		l.edgeFreqs = append(l.edgeFreqs, runs)
	}
	runs := l.edgeFreqs[l.blocks[b].firstEdge:]
	if block.Exit == ir.Branch && ways == 2 {
		runs[0] = float32(freq * l.probabilityTaken(b)) // rounded, lest a host fuse it with the subtraction
		runs[1] = freq - runs[0]
	}
	for i, e := range block.Succs {
		if runs[i] == 0 {
			runs[i] = freq / max(ways, 1)
		}
		if l.CFG.Index(e.To) > l.CFG.Index(b) {
			l.blocks[e.To].freq += runs[i]
		}
	}
}

// probabilityTaken returns the probability that a branch's condition is true.
func (l *Layout) probabilityTaken(b ir.BlockID) float32 {
	block := l.f.Block(b)
	yes, no := block.Succs[0].To, block.Succs[1].To
	if enters := l.leadsIntoLoop(b, yes); enters != l.leadsIntoLoop(b, no) {
		return probabilityIf(enters, entersLoop)
	}
	if cmp := l.f.Inst(block.Control); cmp.Op == ir.Cmp {
		y := l.f.Inst(cmp.Args[1])
		switch cond := cmp.Cond(); {
		case cond <= ir.Ne && (y.Op != ir.Const || y.Type.IsFloat()):
			return probabilityIf(cond == ir.Eq, equalValues)
		case (cond == ir.Lt || cond == ir.Ge) && y.Op == ir.Const && !y.Type.IsFloat() && y.Bits() == 0:
			return probabilityIf(cond == ir.Lt, negative)
		}
	}
	if returns := l.f.Blocks[yes].Exit == ir.Return; returns != (l.f.Blocks[no].Exit == ir.Return) {
		return probabilityIf(returns, returnsSoon)
	}
	return 0.5
}

func probabilityIf(holds bool, probability float32) float32 {
	if holds {
		return probability
	}
	return 1 - probability
}

// leadsIntoLoop reports whether an edge enters a loop, at once or after one block.
func (l *Layout) leadsIntoLoop(from, to ir.BlockID) bool {
	if block := l.f.Block(to); block.Exit == ir.Jump && !l.Loops.IsHeader(to) && len(l.CFG.Preds(to)) == 1 {
		to = block.Succs[0].To
	}
	return l.Loops.Depth(to) > l.Loops.Depth(from)
}
