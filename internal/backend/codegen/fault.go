package codegen

// A failed check leaves for a stub after the function's blocks. The stub loads the
// check's operands and its site, and calls a tail that all the checks from one file
// share. It is a call so that a debugger finds the line; the tail adds the file and
// jumps to ir.FaultHandler.

import (
	"slices"

	"ww/internal/backend/mc"
	"ww/internal/ir"
)

// A Reporter appends those two parts.
type Reporter interface {
	// FaultStub is for the function's nth check, in the order of AddFault.
	FaultStub(n int, site uint64, tail mc.Label)
	FaultTail(file ir.SymID)
}

type stubs struct {
	faults []faultStub
	tails  []faultTail
}

type faultStub struct {
	label       mc.Label
	block, inst uint32
	fault       ir.FaultID
}

type faultTail struct {
	label mc.Label
	file  ir.SymID
}

// AddFault returns where the instruction in hand goes to report a fault.
func (e *Emitter) AddFault(fault ir.FaultID) mc.Label {
	stub := faultStub{e.out.NewLabel(), e.current, e.InHand, fault}
	e.faults = append(e.faults, stub)
	return stub.label
}

// EmitFaults ends the function.
func (e *Emitter) EmitFaults() {
	for i, stub := range e.faults {
		start, fault := e.out.Here(), e.F.Module.Faults[stub.fault]
		e.out.Bind(stub.label)
		e.out.SetPos(e.Step(stub.inst).Pos)
		e.describeFrame(stub.block)
		if !e.plan.Blocks[stub.block].IsFramed {
			e.encoder.Link()
		}
		e.encoder.FaultStub(i, fault.Site, e.tailFor(fault.File))
		e.stubMarks = append(e.stubMarks, stubMark{stub.inst, start, e.out.Here()})
	}
	for _, tail := range e.tails {
		e.out.Bind(tail.label)
		e.out.SetFrame(mc.Frame{})
		e.encoder.FaultTail(tail.file)
	}
	e.faults, e.tails = e.faults[:0], e.tails[:0]
}

func (e *Emitter) tailFor(file ir.SymID) mc.Label {
	i := slices.IndexFunc(e.tails, func(t faultTail) bool { return t.file == file })
	if i < 0 {
		i, e.tails = len(e.tails), append(e.tails, faultTail{e.out.NewLabel(), file})
	}
	return e.tails[i].label
}
