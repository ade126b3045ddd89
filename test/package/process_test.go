package packagetest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ww/test/harness/script"
)

// kernel is for tests that misbehave. mark leaves the file NAME.PID, so that the process can be looked for.
const kernel = `
fn fork() size = rt.syscall(57)!;
fn hang() never = for (true) _ = rt.syscall(34);
fn mark(name: str) void = {
	let buffer: [64]u8 = [0...];
	fmt.bsprintf(buffer, "{}.{}", name, rt.syscall(39)!)!;
	rt.syscall(85, &buffer: uintptr, 0o666)!;
};
`

// await polls until something has happened. The limit only keeps a failure from being a hang.
func await(p *script.Project, what string, happened func() bool) {
	p.Helper()
	for start := time.Now(); !happened(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			p.Fatalf("gave up waiting for %s", what)
		}
	}
}

// takeMarks waits for n marks, removes them, and returns their processes.
func takeMarks(p *script.Project, n int) (processes []int) {
	var marks []string
	await(p, "the tests to start", func() bool {
		marks, _ = filepath.Glob(p.Path("mark.*"))
		return len(marks) == n
	})
	for _, mark := range marks {
		id, err := strconv.Atoi(filepath.Ext(mark)[1:])
		p.Must(err)
		p.Must(os.Remove(mark))
		processes = append(processes, id)
	}
	return processes
}

// wantNothingLeft counts a zombie as gone: only its adoptive parent can remove it.
func wantNothingLeft(p *script.Project, processes []int) {
	p.Helper()
	for _, id := range processes {
		await(p, fmt.Sprint("the end of process ", id), func() bool {
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
			return err != nil || bytes.Contains(status, []byte(") Z "))
		})
	}
	await(p, "the temporary directories to go", func() bool {
		entries, _ := os.ReadDir(p.Path("_tmp"))
		return len(entries) == 1
	})
}

func Test256FailuresExitWith1(t *testing.T) {
	eachWay(t, newSuite(t, "", script.Repeat("@test fn t#() void = abort();\n", 256)), func(p *script.Project, program string, args ...string) {
		report, _ := p.Run(1, program, args...)
		p.Contains(report, "discovered 256, passed 0, failed 256,")
	})
}

func TestTimeoutSendsTermAndThenKill(t *testing.T) {
	p := newSuite(t, "fmt rt test", kernel+`
@test fn stubborn() void = {
	const term = 1u64 << 14;
	rt.syscall(14, 0, &term: uintptr, 0, 8)!;
	test.tempdir();
	mark("mark");
	test.timeout(1);
	fmt.println("got signal", rt.syscall(128, &term: uintptr, 0, 0, 8)!)!;
	hang();
};`)
	eachWay(t, p, func(p *script.Project, program string, args ...string) {
		report, _ := p.Run(1, program, args...)
		p.Contains(report, "--- TIMEOUT: app.stubborn", "| got signal 15\n", "timed out 1,")
		wantNothingLeft(p, takeMarks(p, 1))
	})
}

func TestFloodNeitherBlocksNorFillsMemory(t *testing.T) {
	p := newSuite(t, "fmt io os", `
@test fn flood() void = {
	static let block: [1_000_000]u8 = ['x'...];
	fmt.println("first")!;
	for (let i = 0; i < 100; i += 1) {
		io.write(os.stdout, block)!;
		io.write(os.stderr, block)!;
	};
	fmt.println("\nlast")!;
	os.exit(1);
};`)
	eachWay(t, p, func(p *script.Project, program string, args ...string) {
		command := p.Command(program, args...)
		report, _ := command.Output()
		p.Contains(string(report), "| first\n", "| [199934476 bytes dropped]\n", "| last\n", "failed 1,")
		if kilobytes := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; kilobytes > 100<<10 || len(report) > 70_000 {
			p.Errorf("took %d kB of memory, and printed %d bytes", kilobytes, len(report))
		}
	})
}

func TestGrandchildrenAreKilledAndNotAwaited(t *testing.T) {
	p := newSuite(t, "fmt rt", kernel+`
fn leave_behind(own_session: bool) void = {
	let ends: [2]int = [0...], byte = 0u8;
	rt.syscall(22, &ends: uintptr)!;
	if (fork() == 0) {
		if (own_session) rt.syscall(112)!;
		mark("mark");
		rt.syscall(1, ends[1]: uintptr, &byte: uintptr, 1)!;
		hang();
	};
	rt.syscall(0, ends[0]: uintptr, &byte: uintptr, 1)!;
};
@init fn daemon() void = leave_behind(true);
@test fn holds_the_pipes() void = leave_behind(false);
@test fn holds_them_from_outside_the_group() void = leave_behind(true);`)
	eachWay(t, p, func(p *script.Project, program string, args ...string) {
		for _, flag := range []string{"--jobs=2", "--no-fork"} {
			report, _ := p.Run(0, program, append(args, flag)...)
			p.Contains(report, "discovered 2, passed 2,")
			wantNothingLeft(p, takeMarks(p, 3))
		}
	})
}

func TestAGroupOfItsOwnEndsWithTheTest(t *testing.T) {
	p := newSuite(t, "os os.exec", `
@test fn starts() void = {
	let sleep = exec.cmd("sleep", "600")!;
	sleep.newgroup = true;
	const child = exec.start(&sleep)!;
	os.writefile("pid", &child: *[size(os.pid)]u8)!;
	abort();
};
@test fn finds_it_gone() void = {
	const saved = os.readfile("pid")!;
	defer free(saved);
	assert(!(os.kill(*(&saved[0]: *os.pid), os.signal.KILL) is void));
};`)
	report, _ := p.Run(1, "ww", "test", "-j", "1")
	p.Contains(report, "--- FAIL: app.starts", "discovered 2, passed 1, failed 1,")
}

func TestAChildFromBeforeTheRunIsSpared(t *testing.T) {
	p := newSuite(t, "", "@test fn t() void = void;")
	p.Run(0, "ww", "test", "-c")
	// The reader is a child of the process that becomes the binary, and prints once that has gone.
	report, _ := p.Run(0, "sh", "-c", "mkfifo pipe; sort < pipe & exec ./app.test > pipe")
	p.Contains(report, "discovered 1, passed 1,")
}

func TestIgnoredSignalsStayIgnored(t *testing.T) {
	p := newSuite(t, "fmt os rt time", kernel+`
@test fn waits() void = {
	mark("mark");
	for (!os.exists("signalled")) time.sleep(time.MILLISECOND);
	os.remove("signalled")!;
};`)
	eachWay(t, p, func(p *script.Project, program string, args ...string) {
		command := p.Command("sh", append([]string{"-c", `trap "" HUP INT; exec "$@"`, "sh", program}, args...)...)
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		p.Must(command.Start())
		takeMarks(p, 1)
		p.Must(syscall.Kill(-command.Process.Pid, syscall.SIGHUP))
		p.Must(syscall.Kill(-command.Process.Pid, syscall.SIGINT))
		p.Write("signalled", "")
		p.Must(command.Wait())
	})
}

const twoThatHang = kernel + `
fn settle() never = {
	test.tempdir();
	fork();
	mark("mark");
	hang();
};
@test fn quick() void = void;
@test fn first() void = settle();
@test fn second() void = settle();
@test fn third() void = void;`

func TestInterruptLeavesNothingBehind(t *testing.T) {
	eachWay(t, newSuite(t, "fmt rt test", twoThatHang), func(p *script.Project, program string, args ...string) {
		// A terminal signals the whole foreground group; kill(1) signals one process.
		for signal, sign := range map[syscall.Signal]int{syscall.SIGINT: -1, syscall.SIGTERM: 1} {
			var report strings.Builder
			command := p.Command(program, append(args, "-j", "2")...)
			command.Stdout, command.SysProcAttr = &report, &syscall.SysProcAttr{Setpgid: true}
			p.Must(command.Start())
			processes := takeMarks(p, 4)
			p.Must(syscall.Kill(sign*command.Process.Pid, signal))
			if err := command.Wait(); command.ProcessState.ExitCode() != 1 {
				p.Errorf("after %v: %v", signal, err)
			}
			const want = "--- NOT RUN: app.first\n--- NOT RUN: app.second\n--- NOT RUN: app.third\nFAIL\tapp\tT [interrupted]\n" +
				"discovered 4, passed 1, failed 0, skipped 0, timed out 0, not run 3, errors 0\n"
			if got := script.Untimed(report.String()); got != want {
				p.Errorf("after %v the report is\n%s", signal, got)
			}
			wantNothingLeft(p, processes)
		}
	})
}

func TestInterruptKeepsTheRowsThatEnded(t *testing.T) {
	const table = kernel + `@test fn rows() void = test.each([0, 1, 2], fn(n: *int) void = if (*n == 1) { mark("mark"); hang(); });`
	eachWay(t, newSuite(t, "fmt rt test", table), func(p *script.Project, program string, args ...string) {
		var report strings.Builder
		command := p.Command(program, append(args, "-v", "-j", "1")...)
		command.Stdout = &report
		p.Must(command.Start())
		processes := takeMarks(p, 1)
		p.Must(command.Process.Signal(syscall.SIGTERM))
		if err := command.Wait(); command.ProcessState.ExitCode() != 1 {
			p.Errorf("after the signal: %v", err)
		}
		p.Contains(script.Untimed(report.String()), "--- PASS: app.rows/0 ", "--- NOT RUN: 2 of the rows of app.rows\nFAIL\tapp\tT [interrupted]\n",
			"discovered 3, passed 1, failed 0, skipped 0, timed out 0, not run 2,")
		wantNothingLeft(p, processes)
	})
}

func TestKillingWWLeavesNothingBehind(t *testing.T) {
	p := newSuite(t, "fmt rt test", twoThatHang)
	command := p.Command("ww", "test", "-j", "2")
	p.Must(command.Start())
	processes := takeMarks(p, 4)
	p.Must(command.Process.Kill())
	command.Wait()
	wantNothingLeft(p, processes)
}

// startOnTerminal makes a new pseudo-terminal the command's own, and returns its other end.
func startOnTerminal(p *script.Project, command *exec.Cmd) *os.File {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	p.Must(err)
	p.Cleanup(func() { screen.Close() })
	p.Must(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	p.Must(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	p.Must(err)
	defer terminal.Close()
	command.Stdin, command.Stdout, command.Stderr = terminal, terminal, terminal
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p.Must(command.Start())
	return screen
}

func TestOnATerminal(t *testing.T) {
	p := newSuite(t, "fmt rt", kernel+`
@test fn cannot_touch_the_terminal() void = {
	const path = "/dev/tty\0";
	let byte = 0u8;
	assert(rt.syscall(2, *(&path: *uintptr)) is rt.errno);
	assert(rt.syscall(0, 0, &byte: uintptr, 1)! == 0);
};
@test fn slow() void = hang();`)
	p.Env = append(p.Env, "TERM=xterm", "NO_COLOR=")
	command := p.Command("ww", "test", "-j", "1")
	screen := startOnTerminal(p, command)
	var shown []byte
	for progress := regexp.MustCompile(`\[1/2\] \d+s app.slow`); !progress.Match(shown); {
		buffer := make([]byte, 4096)
		n, err := screen.Read(buffer)
		p.Must(err)
		shown = append(shown, buffer[:n]...)
	}
	_, err := screen.WriteString("\x03")
	p.Must(err)
	rest, _ := io.ReadAll(screen) // which ends in an error when the terminal closes
	if err := command.Wait(); command.ProcessState.ExitCode() != 1 {
		t.Errorf("after Ctrl-C: %v", err)
	}
	p.Contains(string(rest), "\r\x1b[K--- NOT RUN: app.slow", "\x1b[1;31mFAIL\x1b[0m", "discovered 2, passed 1,")
}

func TestShardsAndShufflesAgreeWithTheBinary(t *testing.T) {
	p := newSuite(t, "", script.Repeat("@test fn t#() void = void;\n", 60))
	p.Run(0, "ww", "test", "-c")
	list := func(args ...string) []string {
		listed, _ := p.Run(0, "ww", append([]string{"test", "--list", "."}, args...)...)
		if alone, _ := p.Run(0, p.Path("app.test"), append(args, "--list")...); alone != listed {
			t.Errorf("%q: ww lists\n%sbut the binary lists\n%s", args, listed, alone)
		}
		return strings.Fields(listed)
	}
	all := list()
	shares := [][]string{list("--shard", "1/3"), list("--shard=2/3"), list("--shard", "3/3")}
	for _, ids := range [][]string{slices.Concat(shares...), list("--shuffle=1"), list("--shuffle=2")} {
		if slices.Equal(ids, all) || !slices.Equal(slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(all))) {
			t.Errorf("not another order of the same tests: %q", ids)
		}
	}
	if got := list("t[!1-4]?", "app.t7"); len(got) != 11 {
		t.Errorf("the globs select %q", got)
	}
}

// BenchmarkEmptyTests reports the time of 1,000 empty tests as a multiple of
// that of a program that only forks and waits 1,000 times.
func BenchmarkEmptyTests(b *testing.B) {
	p := newSuite(b, "", script.Repeat("@test fn t#() void = void;\n", 1000))
	p.Write("_bare.ww", `package main;
import rt;
export fn main() void = for (let i = 0; i < 1000; i += 1) {
	const child = rt.syscall(57)!;
	if (child == 0) rt.syscall(231)!;
	rt.syscall(61, child: uintptr)!;
};`)
	p.Run(0, "ww", "build", "-o", "bare", "_bare.ww")
	p.Run(0, "ww", "test")
	ways := []struct {
		unit    string
		command []string
		total   time.Duration
	}{{"", []string{p.Path("bare")}, 0}, {"x-bare", []string{"ww", "test"}, 0}, {"x-bare-at-j1", []string{"ww", "test", "-j", "1"}, 0}}
	for b.Loop() {
		for i, way := range ways {
			start := time.Now()
			p.Run(0, way.command[0], way.command[1:]...)
			ways[i].total += time.Since(start)
		}
	}
	b.ReportMetric(ways[0].total.Seconds()*1000/float64(b.N), "bare-ms")
	for _, way := range ways[1:] {
		b.ReportMetric(way.total.Seconds()/ways[0].total.Seconds(), way.unit)
	}
}
