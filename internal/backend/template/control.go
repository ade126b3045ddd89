package template

import (
	"slices"

	"ww/internal/backend/mc"
	"ww/internal/ir"
)

const (
	// maxLinearCases is the most cases of a switch that are tried one by one.
	maxLinearCases = 4
	// A table has at least minTableCases, and at most maxEntriesPerCase entries for each.
	minTableCases, maxEntriesPerCase = 8, 4
)

// A detour is the code that passes the arguments of an edge which a conditional
// jump takes. It comes after the block.
type detour struct {
	label mc.Label
	edge  ir.Edge
}

// exit ends a block, which the block next will follow.
func (g *Generator[R]) exit(block *ir.Block, next ir.BlockID) {
	g.detours = g.detours[:0]
	switch block.Exit {
	case ir.Unreachable:
		g.machine.Trap()
	case ir.Return:
		g.machine.Return(block.Results)
	case ir.Jump:
		g.follow(block.Succs[0], next)
	case ir.Branch:
		taken, other, wanted := block.Succs[0], block.Succs[1], true
		if taken.To == next {
			taken, other, wanted = other, taken, false
		}
		g.machine.Branch(block.Control, wanted, g.edgeLabel(taken))
		g.follow(other, next)
	case ir.Switch:
		g.machine.BeginSwitch(block.Control)
		g.search(g.F.TypeOf(block.Control), block.Cases, block.Succs[1:], g.edgeLabel(block.Succs[0]))
	}
	for _, d := range g.detours {
		g.out.Bind(d.label)
		g.follow(d.edge, ir.Entry)
	}
}

// follow takes an edge. Its arguments are all pushed before any parameter is
// written, since they may be those very parameters.
func (g *Generator[R]) follow(e ir.Edge, next ir.BlockID) {
	g.forget()
	for _, arg := range e.Args {
		g.Load(g.rules.Scratch, arg)
		g.machine.Push()
	}
	for _, param := range slices.Backward(g.F.Block(e.To).Params) {
		g.machine.Pop()
		g.sendHome(param, g.rules.Scratch)
	}
	if e.To != next || len(g.detours) > 0 {
		g.machine.Jump(g.label(e.To))
	}
}

// edgeLabel returns where to jump to take an edge.
func (g *Generator[R]) edgeLabel(e ir.Edge) mc.Label {
	if len(e.Args) == 0 {
		return g.label(e.To)
	}
	l := g.out.NewLabel()
	g.detours = append(g.detours, detour{l, e})
	return l
}

// search takes the edge of the case that the switch's value equals, by bisection until the cases are few or dense.
func (g *Generator[R]) search(t ir.Type, cases []uint64, edges []ir.Edge, otherwise mc.Label) {
	if n := len(cases); n >= minTableCases && cases[n-1]-cases[0] < maxEntriesPerCase*uint64(n) {
		g.lookUp(t, cases, edges, otherwise)
		return
	}
	if len(cases) > maxLinearCases {
		half, upper := len(cases)/2, g.out.NewLabel()
		g.machine.JumpIfCase(t, ir.UGe, cases[half], upper)
		g.search(t, cases[:half], edges[:half], otherwise)
		g.out.Bind(upper)
		g.search(t, cases[half:], edges[half:], otherwise)
		return
	}
	for i, n := range cases {
		g.machine.JumpIfCase(t, ir.Eq, n, g.edgeLabel(edges[i]))
	}
	g.machine.Jump(otherwise)
}

// lookUp is search by a table.
func (g *Generator[R]) lookUp(t ir.Type, cases []uint64, edges []ir.Edge, otherwise mc.Label) {
	g.table = g.table[:0]
	for i, n := range cases {
		for uint64(len(g.table)) < n-cases[0] {
			g.table = append(g.table, otherwise)
		}
		g.table = append(g.table, g.edgeLabel(edges[i]))
	}
	g.machine.JumpThrough(t, cases[0], g.table, otherwise)
}
