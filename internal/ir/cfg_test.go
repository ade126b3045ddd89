package ir

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// graph returns a function with the given successors for each block.
func graph(succs [][]BlockID) *Func {
	f := new(Func)
	for _, targets := range succs {
		block := f.Block(f.NewBlock())
		for _, to := range targets {
			block.Succs = append(block.Succs, Edge{To: to})
		}
	}
	return f
}

func randomGraph(r *rand.Rand) *Func {
	succs := make([][]BlockID, 2+r.IntN(14))
	for b := range succs {
		if b+1 < len(succs) && r.IntN(4) > 0 {
			succs[b] = append(succs[b], BlockID(b+1))
		}
		for range r.IntN(3) {
			succs[b] = append(succs[b], BlockID(1+r.IntN(len(succs)-1)))
		}
	}
	return graph(succs)
}

const noBlock = ^BlockID(0)

// reaches reports whether some path joins two blocks and does not touch a third.
func reaches(f *Func, from, to, avoid BlockID) bool {
	seen := []BlockID{from}
	for i := 0; i < len(seen) && from != avoid; i++ {
		if seen[i] == to {
			return true
		}
		for _, e := range f.Blocks[seen[i]].Succs {
			if e.To != avoid && !slices.Contains(seen, e.To) {
				seen = append(seen, e.To)
			}
		}
	}
	return false
}

func TestCFGMatchesDefinitions(t *testing.T) {
	var c CFG
	for seed := range uint64(1000) {
		f := randomGraph(rand.New(rand.NewPCG(seed, 0)))
		c.Compute(f)
		for b := range BlockID(len(f.Blocks)) {
			reachable := reaches(f, Entry, b, noBlock)
			if c.Reachable(b) != reachable || reachable && c.Order[c.Index(b)] != b {
				t.Fatalf("seed %d: b%d is misplaced in %v", seed, b, c.Order)
			}
			depth := -1
			for a := range BlockID(len(f.Blocks)) {
				want := reachable && !reaches(f, Entry, b, a)
				if c.Dominates(a, b) != want {
					t.Fatalf("seed %d: Dominates(b%d, b%d) is not %v", seed, a, b, want)
				}
				if want {
					depth++
				}
				if slices.Contains(c.Children(a), b) != (reachable && b != Entry && c.Idom(b) == a) {
					t.Fatalf("seed %d: the children of b%d are %v", seed, a, c.Children(a))
				}
			}
			if reachable && c.DomDepth(b) != depth {
				t.Fatalf("seed %d: b%d has depth %d, want %d", seed, b, c.DomDepth(b), depth)
			}
			var preds []Pred
			for _, from := range c.Order {
				for i, e := range f.Blocks[from].Succs {
					if e.To == b {
						preds = append(preds, Pred{from, uint32(i)})
					}
				}
			}
			if !slices.Equal(c.Preds(b), preds) {
				t.Fatalf("seed %d: b%d has predecessors %v, want %v", seed, b, c.Preds(b), preds)
			}
		}
	}
}

func TestLoopsMatchDefinitions(t *testing.T) {
	var c CFG
	var l Loops
	for seed := range uint64(1000) {
		f := randomGraph(rand.New(rand.NewPCG(seed, 1)))
		c.Compute(f)
		l.Compute(&c)
		for _, b := range c.Order {
			depth := 0
			for _, header := range c.Order {
				want := slices.ContainsFunc(c.Preds(header), func(p Pred) bool {
					return c.Dominates(header, p.From) && (b == header || reaches(f, b, p.From, header))
				})
				contains := l.IsHeader(header) && l.Contains(l.Of(header), b)
				listed := l.IsHeader(header) && slices.Contains(l.Blocks(l.Of(header)), b)
				if contains != want || listed != want {
					t.Fatalf("seed %d: b%d in the loop of b%d: %v and %v, want %v", seed, b, header, contains, listed, want)
				}
				if want {
					depth++
				}
			}
			if l.Depth(b) != depth {
				t.Fatalf("seed %d: b%d has depth %d, want %d", seed, b, l.Depth(b), depth)
			}
		}
	}
}

func TestOrderPrefersFirstSuccessor(t *testing.T) {
	var c CFG
	c.Compute(graph([][]BlockID{{2, 1}, {3}, {3}, {}}))
	if want := []BlockID{0, 2, 1, 3}; !slices.Equal(c.Order, want) {
		t.Errorf("got %v, want %v", c.Order, want)
	}
}

// ladder returns a loop of n blocks, each of which may leave it or start it again.
func ladder(n BlockID) *Func {
	succs := [][]BlockID{{1}}
	for b := BlockID(1); b < n; b++ {
		succs = append(succs, []BlockID{b + 1, n, 1})
	}
	return graph(append(succs, nil))
}

func TestWarmAnalysesDoNotAllocate(t *testing.T) {
	var c CFG
	var l Loops
	f := ladder(100_000)
	if n := testing.AllocsPerRun(1, func() { c.Compute(f); l.Compute(&c) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkCFG(b *testing.B) {
	var c CFG
	var l Loops
	f := ladder(20_000)
	for b.Loop() {
		c.Compute(f)
		l.Compute(&c)
	}
}
