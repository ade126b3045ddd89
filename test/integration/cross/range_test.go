package cross

import (
	"fmt"
	"strings"
	"testing"

	"ww/test/harness/script"
)

// Calls reach 128 MiB. The two ends of this program call each other, and jump, across more.
func TestCallsPastTheirRange(t *testing.T) {
	const filler = ".globl filler%d\nfiller%[1]d:\n\tadd x0, x0, #1\n\tb %s\n\t.zero 45 << 20\n"
	p := newProject(t, map[string]string{
		"ww.mod": "module far\n",
		"main.ww": `package main;
import fmt;
@symbol("first") fn first(n: u64) u64;
@symbol("twice") fn twice(n: u64) u64 = { fmt.println(n)!; return 2 * n; };
export fn main() void = fmt.println(first(10))!;
`,
		"a.s": ".globl first, back\nfirst:\n\tb last\nback:\n\tadd x0, x0, #100\n\tret\n",
		"b.s": fmt.Sprintf(filler, 1, "filler2"),
		"c.s": fmt.Sprintf(filler, 2, "filler3"),
		"d.s": fmt.Sprintf(filler, 3, "twice"),
		"e.s": ".globl last\nlast:\n\tstp x29, x30, [sp, #-16]!\n\tbl filler1\n\tbl twice\n\tldp x29, x30, [sp], #16\n\tb back\n",
	})
	p.Env = append(p.Env, "WWCACHE=/dev/null/none") // copies of so large a program are not worth keeping
	if got, _ := p.Run(0, "ww", "run", "-O0", "."); got != "13\n26\n152\n" {
		t.Errorf("got %q", got)
	}
}

// A test of a bit reaches 32 KiB, and other conditional branches reach 1 MiB.
func TestBranchesPastTheirRange(t *testing.T) {
	const gap = "\t.zero 1100000\n"
	p := newProject(t, map[string]string{
		"ww.mod": "module far\n",
		"main.ww": `package main;
import fmt;
@symbol("choose") fn choose(n: u64) u64;
export fn main() void = fmt.println(choose(0), choose(1), choose(2), choose(4), choose(6))!;
`,
		"far.s": `.globl choose
zero:	mov x0, #10
	ret
two:	mov x0, #12
	ret
` + gap + `choose:
	cbz x0, zero
	tbnz x0, #0, odd
	cmp x0, #4
	b.lo two
	b.eq four
	cbnz x0, other
` + gap + `odd:	mov x0, #11
	ret
four:	mov x0, #14
	ret
other:	mov x0, #16
	ret
`,
	})
	if got, _ := p.Run(0, "ww", "run", "-O0", "."); got != "10 11 12 14 16\n" {
		t.Errorf("got %q", got)
	}
}

// The loop's body is more than the 32 KiB that a test of a bit can jump.
func TestLongFunctions(t *testing.T) {
	const statements = 3000
	p := newProject(t, map[string]string{"main.ww": `package main;
import fmt;
import os;
let cells: [4096]u64 = [0...];
export fn main() void = {
	let sum = 0u64;
	for (let i = len(os.args): u64; i < 7; i += 1) {
		if (i & 2 != 0) {
` + script.Repeat("cells[#] = cells[#] * 3 + i + #;\n", statements) + `		};
		sum += i;
	};
	for (let cell .. cells) sum += cell;
	fmt.println(sum)!;
};
`})
	want := uint64(1 + 2 + 3 + 4 + 5 + 6)
	for n := range uint64(statements) {
		want += (2+n)*9 + (3+n)*3 + 6 + n
	}
	atBothLevels(p, fmt.Sprintln(want))
}

// An offset in a frame has 9, 12 or 24 bits, or needs a register. There are variables past each limit.
func TestLargeFrames(t *testing.T) {
	var functions, calls strings.Builder
	for _, size := range []int{250, 4090, 33000, 70000, 5 << 20} {
		fmt.Fprintf(&functions, `fn frame%[1]d(a: u8, b: u16, c: u32, d: f64, e: int, f: int, g: int, h: int, i: int, j: u8, k: i64) u64 = {
	let low = (a, b, c, d), bytes: [%[1]d]u8 = [1...], high = (j, k, d: f32);
	touch(&low, &bytes, &high);
	bytes[len(os.args)] = 5;
	return low.0: u64 + low.1: u64 + low.2: u64 + low.3: u64 + high.0: u64 + high.1: u64 + high.2: u64 +
		bytes[1]: u64 + bytes[%[1]d - 1]: u64 + (e + f + g + h + i + k: int): u64;
};
`, size)
		fmt.Fprintf(&calls, "fmt.println(frame%d(1, 2, 3, 4.0, 5, 6, 7, 8, 9, 10, 11))!;\n", size)
	}
	p := newProject(t, map[string]string{"main.ww": `package main;
import fmt;
import os;
export let touch = &ignore;
fn ignore(_: *opaque, _: *opaque, _: *opaque) void = void;
` + functions.String() + "export fn main() void = {\n" + calls.String() + "};\n"})
	atBothLevels(p, strings.Repeat(fmt.Sprintln(1+2+3+4+10+11+4+5+1+5+6+7+8+9+11), 5))
}

func atBothLevels(p *script.Project, want string) {
	for _, level := range []string{"-O0", "-O1"} {
		if got, _ := p.Run(0, "ww", "run", level, "--verify", "main.ww"); got != want {
			p.Errorf("at %s: got %q, want %q", level, got, want)
		}
	}
}
