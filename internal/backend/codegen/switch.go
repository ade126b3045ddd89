package codegen

// A switch is one instruction to the allocator. Its cases are gathered into
// clusters, which a binary search tells apart.

import (
	"ww/internal/backend/cluster"
	"ww/internal/backend/mc"
	"ww/internal/backend/regalloc"
	"ww/internal/ir"
)

// maxLinear is how many clusters are tried in turn.
const maxLinear = 3

// A Switch is the clusters Code.Clusters.All[First:End], and what is known of its value.
type Switch struct {
	First, End uint32
	Type       ir.Type
	// IsWhole says that the value fills its register, so that it can index a table.
	IsWhole bool
}

// A Searcher appends the tests of a switch. Those that are called Test make the test in hand: see Encoder.
type Searcher interface {
	// BeginSwitch comes first. The operands in hand are those of the switch.
	BeginSwitch(sw Switch)
	// TestAtLeast tests whether the value is n or more.
	TestAtLeast(n uint64)
	// TestWithin tests whether the value is in a cluster. It comes before the next two.
	TestWithin(c cluster.Cluster)
	// TestMask tests the value's bit in a mask of the cluster.
	TestMask(c cluster.Cluster, mask uint64)
	// JumpThrough goes to the value's target in the cluster's table.
	JumpThrough(c cluster.Cluster, table mc.Label)
}

func (s *Selector) selectSwitch(b *ir.Block) {
	sw := Switch{First: uint32(len(s.Clusters.All)), Type: s.F.TypeOf(b.Control)}
	edges := s.Clusters.Add(s.F, b)
	sw.End, sw.IsWhole = uint32(len(s.Clusters.All)), sw.Type == ir.I64 || s.IsZeroExtended(b.Control)
	s.tiler.Dispatch(b.Control, sw)
	firstEdge := len(s.Edges)
	for i, target := range edges {
		if edge := firstEdge + int(target); edge == len(s.Edges) {
			s.Edge(i)
		} else {
			s.Edges[edge].Freq += s.Layout.EdgeFreq(s.Block, i)
		}
	}
	s.Add(Dispatch, uint32(len(s.switches)))
	s.switches = append(s.switches, sw)
}

// A dispatcher emits one switch.
type dispatcher struct {
	*Emitter
	firstEdge uint32
}

func (e *Emitter) dispatch(sw Switch, b *regalloc.Block) {
	e.encoder.BeginSwitch(sw)
	dispatcher{e, b.FirstEdge}.search(e.Clusters.All[sw.First:sw.End], true)
}

func (d dispatcher) target(edge uint32) mc.Label { return d.labelOfEdge(d.firstEdge + edge) }

// search goes to the cluster that holds the value, or to the default. The last part of
// the search may fall into the next block.
func (d dispatcher) search(clusters []cluster.Cluster, last bool) {
	if len(clusters) > maxLinear {
		half, upper := len(clusters)/2, d.out.NewLabel()
		d.encoder.TestAtLeast(clusters[half].Low)
		d.encoder.JumpIf(true, upper)
		d.search(clusters[:half], false)
		d.out.Bind(upper)
		d.search(clusters[half:], last)
		return
	}
	for i, c := range clusters {
		d.encoder.TestWithin(c)
		switch final := i == len(clusters)-1; {
		case c.Kind != cluster.ByRange && final:
			d.encoder.JumpIf(false, d.target(0))
			d.look(c, last)
			return
		case c.Kind != cluster.ByRange:
			outside := d.out.NewLabel()
			d.encoder.JumpIf(false, outside)
			d.look(c, false)
			d.out.Bind(outside)
		case final && last:
			d.branch(d.firstEdge+c.Edge, d.firstEdge)
			return
		default:
			d.encoder.JumpIf(true, d.target(c.Edge))
		}
	}
	d.encoder.Jump(d.target(0))
}

// look finds the edge for a value that is in a cluster of masks or a table.
func (d dispatcher) look(c cluster.Cluster, last bool) {
	if c.Kind == cluster.ByTable {
		d.encoder.JumpThrough(c, d.tableOf(c))
		return
	}
	for i, m := range c.Masks {
		d.encoder.TestMask(c, m.Bits)
		final := i == len(c.Masks)-1 || c.Masks[i+1].Bits == 0
		if final && last {
			d.branch(d.firstEdge+m.Edge, d.firstEdge)
			return
		}
		d.encoder.JumpIf(true, d.target(m.Edge))
		if final {
			break
		}
	}
	d.encoder.Jump(d.target(0))
}

// A tableKey names the table of one cluster, which all copies of its switch share.
type tableKey struct {
	firstEdge uint32
	low       uint64
}

func (d dispatcher) tableOf(c cluster.Cluster) mc.Label {
	key := tableKey{d.firstEdge, c.Low}
	table, isMade := d.tables[key]
	if !isMade {
		d.tableLabels = d.tableLabels[:0]
		for _, edge := range d.Clusters.Table(c) {
			d.tableLabels = append(d.tableLabels, d.target(edge))
		}
		table = d.out.JumpTable(d.tableLabels)
		d.tables[key] = table
	}
	return table
}
