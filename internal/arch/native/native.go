// Package native runs the object compiled from a test module on this machine, or under
// qemu, so that its outcome can be compared with the interpreter's.
package native

import (
	"context"
	"embed"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"ww/internal/arch"
	"ww/internal/backend"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/ir/interp"
	"ww/internal/ir/irgen"
	"ww/internal/link"
	"ww/internal/obj"
	"ww/internal/source"
	"ww/internal/target"
	"ww/test/harness/emulate"
)

const timeout = 20 * time.Second

//go:embed runtimes
var runtimes embed.FS

// Run links an object, which defines irgen.Entry, with a small runtime, and runs
// them. The executable is left in dir, under the name "module". Thread-local
// variables must start as zeros.
//
// The runtime stops the program with SIGILL if it is called with a misaligned
// stack, or if Entry does not restore the registers that it should.
func Run(t *target.Target, dir string, module *obj.Object) (irgen.Outcome, error) {
	text, err := runtimes.ReadFile("runtimes/" + t.Arch + ".s")
	if err != nil {
		return irgen.Outcome{}, err
	}
	var diags diag.List
	assembler := backend.New(arch.Of(t).Backend, ir.NewModule(), backend.Options{})
	assembler.Assemble(source.FromText("runtime.s", "runtime.s", string(text)), &diags)
	if len(diags) > 0 {
		return irgen.Outcome{}, fmt.Errorf("the runtime, at %v: %s", diags[0].File.Position(diags[0].Start), diags[0].Message)
	}
	image, diags := link.Link(arch.Of(t).Link, []*obj.Object{assembler.Finish(), module}, link.Options{})
	if image == nil {
		return irgen.Outcome{}, fmt.Errorf("linking: %s", diags[0].Message)
	}
	path := filepath.Join(dir, "module")
	// A child forked while the file is open would keep it busy.
	syscall.ForkLock.RLock()
	err = os.WriteFile(path, image, 0o700)
	syscall.ForkLock.RUnlock()
	if err != nil {
		return irgen.Outcome{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	words := append(emulate.Prefix(path), path)
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir = dir // for a core file
	report, err := command.Output()
	if err != nil {
		return irgen.Outcome{}, fmt.Errorf("running %s: %w", path, err)
	}
	return decode(report)
}

// decode reads a result, or else a fault's operands, site and file.
func decode(report []byte) (irgen.Outcome, error) {
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(report[8*i:]) }
	switch {
	case len(report) == 8:
		return irgen.Outcome{Result: word(0)}, nil
	case len(report) >= 24:
		return irgen.Outcome{Fault: interp.Fault{A: word(0), B: word(1), Site: word(2), File: string(report[24:])}}, nil
	}
	return irgen.Outcome{}, fmt.Errorf("the program reported %q", report)
}
