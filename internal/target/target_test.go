package target

import (
	"testing"

	"ww/internal/ir"
)

func TestVectorOperationsAreOnesThatTheIRDefines(t *testing.T) {
	for _, level := range append(anyAMD64.Levels(), arm64.Levels()...) {
		found := 0
		for op := range ir.NumOps {
			for typ := ir.I8x16; typ <= ir.F64x2.Wide(); typ++ {
				if !level.Vectors.Has(op, typ) {
					continue
				}
				found++
				if !op.Makes(typ) {
					t.Errorf("%v has a cost for %v, which the IR does not allow", op, typ)
				}
			}
		}
		if found == 0 {
			t.Errorf("level %d has no vector operations", level.Level)
		}
	}
}
