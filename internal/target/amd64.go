package target

import (
	"golang.org/x/sys/cpu"

	"ww/internal/ir"
)

// The levels of x86-64, as its ABI numbers them.
const (
	AMD64V2 ir.Level = 2 // POPCNT and SSE4
	AMD64V3 ir.Level = 3 // AVX2, BMI2 and LZCNT
)

var (
	amd64V1 = Target{
		OS:            "linux",
		Arch:          "amd64",
		Processor:     "x86_64",
		ValistSize:    24,
		MinPageSize:   4096,
		MaxIndexShift: 3,
		Vectors:       Vectors{costs: sse2Costs},
	}
	amd64V2 = derive(amd64V1, func(t *Target) {
		t.Level, t.HasPopCount = AMD64V2, true
		t.Vectors.costs[ir.Mul][ir.I32x4-ir.I8x16] = 2
		t.Vectors.costs[ir.PackUnsigned] = row{1, 1}
		t.Vectors.costs[ir.LanesEq] = row{1, 1, 1, 1, 1, 1}
		t.Vectors.costs[ir.LanesLt] = row{1, 1, 1, 2, 1, 1}
		t.Vectors.costs[ir.Min], t.Vectors.costs[ir.Max] = row{1, 1, 1, 0, 1, 1}, row{1, 1, 1, 0, 1, 1}
		t.Vectors.costs[ir.UMin], t.Vectors.costs[ir.UMax] = row{1, 1, 1}, row{1, 1, 1}
	})
	amd64V3 = derive(amd64V2, func(t *Target) {
		t.Level, t.HasBitOperations, t.Vectors.AreWide = AMD64V3, true, true
		t.Vectors.costs[ir.Splat] = row{2, 2, 2, 2, 1, 1}
		t.Vectors.costs[ir.JoinLow], t.Vectors.costs[ir.JoinHigh] = row{3: 1}, row{3: 1}
		t.Vectors.costs[ir.Blend] = row{1}
		t.Vectors.costs[ir.ShlLanes], t.Vectors.costs[ir.UShrLanes] = row{2: 1, 1}, row{2: 1, 1}
		t.Vectors.costs[ir.SShrLanes] = row{2: 1}
	})
	// anyAMD64 runs on every processor, and uses what the newer ones have.
	anyAMD64 = derive(amd64V1, func(t *Target) { t.Newer = &amd64V3 })
)

func derive(t Target, change func(*Target)) Target {
	change(&t)
	return t
}

var sse2Costs = [ir.NumOps]row{
	ir.Load:            {1, 0, 0, 0, 1, 1}, // integers are loaded as bytes
	ir.Splat:           {5, 5, 5, 5, 5, 5},
	ir.DropBytes:       {1, 1, 1, 1, 1, 1},
	ir.And:             {1, 1, 1, 1, 1, 1},
	ir.Or:              {1, 1, 1, 1, 1, 1},
	ir.Xor:             {1, 1, 1, 1, 1, 1},
	ir.Add:             {1, 1, 1, 1, 0, 0},
	ir.Sub:             {1, 1, 1, 1, 0, 0},
	ir.Mul:             {0, 1, 5, 0, 0, 0},
	ir.SMulHigh:        {0, 1, 0, 0, 0, 0},
	ir.UMulHigh:        {0, 1, 0, 0, 0, 0},
	ir.MulPairs:        {0, 0, 1, 0, 0, 0},
	ir.MulLow:          {0, 0, 0, 1, 0, 0},
	ir.Shl:             {0, 1, 1, 1, 0, 0},
	ir.UShr:            {0, 1, 1, 1, 0, 0},
	ir.SShr:            {0, 1, 1, 0, 0, 0},
	ir.ZipLow:          {1, 1, 1, 1, 0, 0},
	ir.ZipHigh:         {1, 1, 1, 1, 0, 0},
	ir.Narrow:          {3, 5, 1, 0, 0, 0},
	ir.PackSigned:      {1, 1, 0, 0, 0, 0},
	ir.PackUnsigned:    {1, 0, 0, 0, 0, 0},
	ir.SumDistances:    {0, 0, 0, 1, 0, 0},
	ir.LanesEq:         {1, 1, 1, 0, 1, 1},
	ir.LanesLt:         {1, 1, 1, 0, 1, 1},
	ir.LanesLe:         {0, 0, 0, 0, 1, 1},
	ir.Min:             {0, 1, 0, 0, 1, 1},
	ir.Max:             {0, 1, 0, 0, 1, 1},
	ir.UMin:            {1, 0, 0, 0, 0, 0},
	ir.UMax:            {1, 0, 0, 0, 0, 0},
	ir.FAdd:            {0, 0, 0, 0, 1, 1},
	ir.FSub:            {0, 0, 0, 0, 1, 1},
	ir.FMul:            {0, 0, 0, 0, 1, 1},
	ir.FDiv:            {0, 0, 0, 0, 1, 1},
	ir.FSqrt:           {0, 0, 0, 0, 1, 1},
	ir.WordsToFloats:   {0, 0, 0, 0, 1, 0},
	ir.FloatsToWords:   {0, 0, 1, 0, 0, 0},
	ir.WordsToDoubles:  {0, 0, 0, 0, 0, 2},
	ir.DoublesToWords:  {0, 0, 2, 0, 0, 0},
	ir.FloatsToDoubles: {0, 0, 0, 0, 0, 2},
	ir.DoublesToFloats: {0, 0, 0, 0, 2, 0},
}

// ownAMD64 returns the newest level that this machine has, if it is of that kind.
func ownAMD64() *Target {
	switch x := &cpu.X86; {
	case x.HasAVX2 && x.HasBMI1 && x.HasBMI2 && x.HasFMA:
		return &amd64V3
	case x.HasSSE42 && x.HasPOPCNT && x.HasCX16:
		return &amd64V2
	}
	return &amd64V1
}
