package cross

import (
	"os"
	"regexp"
	"testing"
	"time"

	"ww/test/harness/emulate"
	"ww/test/harness/script"
)

const debugged = `package main;

import fmt;
import os;

type point = struct { x: int, y: f64, name: str };

export let next = &inspect;

fn inspect(count: int, scale: f64, items: []int) int = {
	let p = point { x = count, y = scale, name = "origin" };
	fmt.println(p.name, p.y)!;
	return items[count] + p.x + scale: int;
};

fn outer(n: int) int = next(n, 2.5, [10, 20, 30]) + n;

export let first = &outer;

export fn main() void = fmt.println(first(len(os.args): int))!;
`

func TestDebugger(t *testing.T) {
	for _, flag := range []string{"-O0", "-g"} {
		t.Run(flag, func(t *testing.T) {
			p := newProject(t, map[string]string{"main.ww": debugged}, "gdb-multiarch", "llvm-dwarfdump")
			p.Run(0, "ww", "build", flag, "main.ww")
			p.Run(0, "llvm-dwarfdump", "--verify", "main")
			shown := debug(p, "break main.ww:13", "continue", "backtrace", "print scale", "print items.data[2]", "print p.x", "up", "print n", "continue")
			for _, pattern := range []string{
				`^#0 .*inspect \(count=1, scale=2.5, .* at main.ww:13$`, `^#1 .*outer \(n=1\) at main.ww:16$`, `^#2 .*main \(\) at main.ww:20$`,
				`^\$1 = 2.5$`, `^\$2 = 30$`, `^\$3 = 1$`, `^\$4 = 1$`, `exited normally`,
			} {
				if !regexp.MustCompile("(?m)" + pattern).MatchString(shown) {
					t.Errorf("nothing matches %s in:\n%s", pattern, shown)
				}
			}
		})
	}
}

// Prologues and epilogues are among the instructions that this steps through.
func TestBacktracesAtEveryInstruction(t *testing.T) {
	const steps = 100
	for _, level := range []string{"-O0", "-O1"} {
		p := newProject(t, map[string]string{"main.ww": debugged}, "gdb-multiarch")
		p.Run(0, "ww", "build", level, "main.ww")
		commands := []string{"break main.ww:16", "continue"}
		for range steps {
			commands = append(commands, "stepi", "backtrace")
		}
		shown := debug(p, commands...)
		if n := len(regexp.MustCompile(`(?m)^#\d+ .*main \(\) at main.ww:20$`).FindAllString(shown, -1)); n != steps {
			t.Errorf("at %s, %d of %d backtraces reach main:\n%.4000s", level, n, steps, shown)
		}
	}
}

// debug gives commands to gdb, which is joined to the program by a socket in the project's directory.
func debug(p *script.Project, commands ...string) string {
	const socket = "./gdb.socket" // qemu takes a name that starts with a digit for a port
	emulator := p.Command(emulate.Emulator(arm64), "-g", socket, "main")
	p.Must(emulator.Start())
	defer func() {
		_ = emulator.Process.Kill() // it may have ended
		_ = emulator.Wait()
	}()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(p.Path(socket)); err == nil {
			break
		}
	}
	args := []string{"-q", "-nx", "-batch", "main", "-ex", "target remote " + socket}
	for _, command := range commands {
		args = append(args, "-ex", command)
	}
	shown, _ := p.Run(0, "gdb-multiarch", args...)
	return shown
}
