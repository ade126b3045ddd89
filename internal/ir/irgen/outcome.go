package irgen

import (
	"errors"
	"fmt"

	"ww/internal/ir"
	"ww/internal/ir/interp"
)

// An Outcome is how a module's Entry ends. Outcomes can be compared with ==.
type Outcome struct {
	Result uint64
	Fault  interp.Fault // zero if Entry returned
}

func (o Outcome) String() string {
	if o.Fault != (interp.Fault{}) {
		return o.Fault.Error()
	}
	return fmt.Sprintf("result %#x", o.Result)
}

// Interpret verifies a module and runs its Entry. It is an error for the module
// to be invalid, to do something undefined, or not to end.
func Interpret(m *ir.Module, funcs []*ir.Func) (Outcome, error) {
	for _, f := range funcs {
		if err := ir.Verify(f); err != nil {
			return Outcome{}, fmt.Errorf("%s: %w", m.Syms[f.Sym].Name, err)
		}
	}
	results, err := interp.Run(m, funcs, Entry)
	if fault, ok := errors.AsType[interp.Fault](err); ok {
		return Outcome{Fault: fault}, nil
	}
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Result: results[0]}, nil
}
