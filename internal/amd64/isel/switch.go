package isel

import (
	"math"
	"slices"

	"ww/internal/amd64/asm"
	"ww/internal/ir"
	"ww/internal/regalloc"
	"ww/internal/reuse"
)

// A switch is one instruction to the allocator. Its cases are gathered into
// clusters, which a binary search tells apart.

const (
	// minTable is how many comparisons a jump table must save.
	minTable = 5
	// maxSparseness is how many entries a table may have for each case.
	maxSparseness = 8
	// maxLinear is how many clusters are tried in turn.
	maxLinear = 3
)

// A cluster is the values from low to high, which take one edge or go through a
// table. Edges are counted from the block's first, which is the default.
type cluster struct {
	low, high uint64
	edge      uint32
	// The table is code.tables[table:], if isTable.
	table   uint32
	isTable bool
}

func (s *selector) selectSwitch(b *ir.Block) {
	first := len(s.clusters)
	size := s.sizeOf(b.Control)
	s.numberEdges(b)
	s.gatherRanges(b.Cases)
	s.gatherTables(first)
	in := inst{shape: dispatch, size: size, x: s.reg(b.Control), n: uint32(first), end: uint32(len(s.clusters))}
	// A table is indexed by the whole register.
	in.more = size == asm.Q || s.isZeroExtended(b.Control)
	if slices.ContainsFunc(s.clusters[first:], func(c cluster) bool { return c.low != c.high || c.high > math.MaxInt32 }) {
		in.d, in.y = s.spare(regalloc.Int), s.spare(regalloc.Int)
	}
	firstEdge := len(s.Edges)
	for i, target := range s.targets {
		if edge := firstEdge + int(target); edge == len(s.Edges) {
			s.edge(i)
		} else {
			s.Edges[edge].Freq += s.layout.edgeFreq(s.block, i)
		}
	}
	s.add(in)
}

// numberEdges gives each of a block's successors an edge in targets, sharing
// one among those that are alike.
func (s *selector) numberEdges(b *ir.Block) {
	s.edgeOf, s.targets = reuse.Dirty(s.edgeOf, len(s.f.Blocks)), s.targets[:0]
	var made uint32
	for i, e := range b.Succs {
		// Whatever edgeOf holds from before is harmless, since it is checked.
		if j := s.edgeOf[e.To]; int(j) < i && b.Succs[j].To == e.To && slices.Equal(b.Succs[j].Args, e.Args) {
			s.targets = append(s.targets, s.targets[j])
			continue
		}
		s.edgeOf[e.To], s.targets = uint32(i), append(s.targets, made)
		made++
	}
}

func (s *selector) gatherRanges(cases []uint64) {
	first := len(s.clusters)
	for i, value := range cases {
		edge, last := s.targets[i+1], len(s.clusters)-1
		switch {
		case edge == 0:
		case last >= first && s.clusters[last].edge == edge && s.clusters[last].high+1 == value:
			s.clusters[last].high = value
		default:
			s.clusters = append(s.clusters, cluster{low: value, high: value, edge: edge})
		}
	}
}

// gatherTables replaces each run of ranges that is long and dense enough by a table.
func (s *selector) gatherTables(first int) {
	ranges := s.clusters[first:]
	s.clusters = s.clusters[:first]
	for len(ranges) > 0 {
		n, cases := 0, uint64(0)
		for _, r := range ranges {
			if cases += r.high - r.low + 1; r.high-ranges[0].low >= (cases+minTable)*maxSparseness {
				break
			}
			n++
		}
		c := ranges[0]
		if n >= minTable {
			c = s.makeTable(ranges[:n])
		} else {
			n = 1
		}
		s.clusters, ranges = append(s.clusters, c), ranges[n:]
	}
}

func (s *selector) makeTable(ranges []cluster) cluster {
	c := cluster{low: ranges[0].low, high: ranges[len(ranges)-1].high, table: uint32(len(s.tables)), isTable: true}
	if c.low < minTable {
		c.low = 0 // which saves a subtraction
	}
	for _, r := range ranges {
		for at := uint64(len(s.tables)) - uint64(c.table); at <= r.high-c.low; at++ {
			if at < r.low-c.low {
				s.tables = append(s.tables, 0)
			} else {
				s.tables = append(s.tables, r.edge)
			}
		}
	}
	return c
}

// A dispatcher emits one switch.
type dispatcher struct {
	*emitter
	size         asm.Size
	x            asm.Operand
	index, spare asm.Operand
	whole        bool // x fills its register
	firstEdge    uint32
}

func (e *emitter) dispatch(in *inst, b *regalloc.Block) {
	d := dispatcher{e, in.size, e.arg(in.x), e.arg(in.d), e.arg(in.y), in.more, b.FirstEdge}
	d.search(e.clusters[in.n:in.end], true)
}

func (d *dispatcher) target(edge uint32) asm.Label { return d.labelOfEdge(d.firstEdge + edge) }

// search goes to the cluster that holds x, or to the default. The last part of
// the search may fall into the next block.
func (d *dispatcher) search(clusters []cluster, last bool) {
	if len(clusters) > maxLinear {
		half, upper := len(clusters)/2, d.b.NewLabel()
		d.b.Op2(asm.CMP, d.size, d.x, d.number(clusters[half].low))
		d.b.JumpIf(asm.AboveEqual, upper)
		d.search(clusters[:half], false)
		d.b.Bind(upper)
		d.search(clusters[half:], last)
		return
	}
	for i, c := range clusters {
		inside, final := d.test(c), i == len(clusters)-1
		switch {
		case c.isTable && final:
			d.jumpThrough(c, d.target(0))
			return
		case c.isTable:
			outside := d.b.NewLabel()
			d.jumpThrough(c, outside)
			d.b.Bind(outside)
		case final && last:
			d.branch(test{cond: inside}, d.firstEdge+c.edge, d.firstEdge)
			return
		default:
			d.b.JumpIf(inside, d.target(c.edge))
		}
	}
	d.b.Jump(d.target(0))
}

// number returns n as an immediate, or else in the spare register.
func (d *dispatcher) number(n uint64) asm.Operand {
	if d.size == asm.L || n == uint64(int32(n)) {
		return asm.Imm(int64(int32(n)))
	}
	d.b.Op2(asm.MOV, asm.Q, d.spare, asm.Imm(int64(n)))
	return d.spare
}

// offsetIn returns where test leaves x minus the cluster's lowest value.
func (d *dispatcher) offsetIn(c cluster) asm.Operand {
	if c.low == 0 && (d.whole || !c.isTable) {
		return d.x
	}
	return d.index
}

// test sets the flags, and returns the condition that x is in the cluster.
func (d *dispatcher) test(c cluster) asm.Cond {
	if c.low == c.high {
		d.compare(asm.CMP, d.size, d.x, d.number(c.low))
		return asm.Equal
	}
	offset := d.offsetIn(c)
	if offset != d.x {
		d.b.Op2(asm.MOV, d.size, offset, d.x)
	}
	if c.low != 0 {
		d.b.Op2(asm.SUB, d.size, offset, d.number(c.low))
	}
	d.b.Op2(asm.CMP, d.size, offset, d.number(c.high-c.low))
	return asm.BelowEqual
}

func (d *dispatcher) jumpThrough(c cluster, outside asm.Label) {
	d.b.JumpIf(asm.Above, outside)
	d.tableLabels = d.tableLabels[:0]
	for _, edge := range d.tables[c.table:][:c.high-c.low+1] {
		d.tableLabels = append(d.tableLabels, d.target(edge))
	}
	d.b.Op2(asm.LEA, asm.Q, d.spare, asm.LabelMem(d.b.JumpTable(d.tableLabels)))
	d.b.Op2(asm.MOVSL, asm.Q, d.index, asm.Indexed(d.spare.Reg(), d.offsetIn(c).Reg(), 4, 0))
	d.b.Op2(asm.ADD, asm.Q, d.index, d.spare)
	d.b.Op1(asm.JMP, asm.Unsized, d.index)
}
