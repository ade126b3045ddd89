package stages

// A long run puts everything through each target. These are a short run's sample of the others, and the ways to choose one.

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ww/internal/target"
	"ww/test/harness/emulate"
	"ww/test/harness/fixture"
	"ww/test/harness/script"
)

func TestOtherTargets(t *testing.T) {
	eachOtherTarget(t, func(t *testing.T, s *stages) {
		s.accept(t, s.root, "ww", "build", "-O0", "-S", "std")
		s.accept(t, s.root, "ww", "build", "-O0", "-o", out+"program", "./selfhost/cmd/ww")
		isWanted := func(f *fixture.Fixture) bool { return f.Platform != nil && isRefused(f) }
		s.eachFixture(t, isWanted, s.refuseFixture)
	})
}

// TestCallingConventions has what C's convention treats specially on any target.
func TestCallingConventions(t *testing.T) {
	dir := writeFiles(t, map[string]string{"main.ww": `package a;
		export type quad = struct { a: [3]f32, b: f32 }, pair = struct { a: i64, b: u8 }, large = struct { a: [40]i64 };
		@symbol("errno_here") @threadlocal let far: int;
		@threadlocal let near = 0;
		export fn crowd(a: quad, b: quad, c: quad, d: large, e: pair, f: pair, g: pair, h: pair, i: u8) large = d;
		export fn walk(n: int, x: f64, ...) f32 = {
			let ap = vastart(), room: [9000]u8 = [0...];
			defer vaend(ap);
			const q = vaarg(ap, quad), p = vaarg(ap, pair);
			near += far + crowd(q, q, q, vaarg(ap, large), p, p, p, p, room[n]).a[1]: int;
			return walk(vaarg(ap, int), vaarg(ap, f64), q, p, q, 1.5f32);
		};`})
	eachOtherTarget(t, func(t *testing.T, s *stages) {
		s.accept(t, dir, "w6c", "-O0", "-p", "a", "-S", "-o", out+"object", "main.ww")
	})
}

func TestChoosingATarget(t *testing.T) {
	eachOtherTarget(t, func(t *testing.T, s *stages) {
		emulate.Require(t, s.target, "gcc")
		p := script.NewProject(t, map[string]string{
			"seven/main.ww":   "package main; import fmt; import os; fn main() int = { fmt.println(os.args[0], os.args[1])!; return 7; };",
			"c/main.ww":       `package main; @link("./c.c"); @link("m"); @symbol("f") fn f() int; fn main() int = f();`,
			"c/c.c":           "#include <math.h>\n__thread volatile double x = 27.5; int f(void) { return cbrt(x); }",
			"fails/a_test.ww": "package fails; @test fn t() void = abort();",
			"own_amd64.ww":    "package own;",
			"own_arm64.ww":    "package own;",
			"user.ww":         "package user; import own;",
		})
		p.Must(os.Mkdir(p.Path("empty"), 0o777))
		p.Must(os.MkdirAll(p.Path("root/usr"), 0o777))
		p.Must(os.Symlink(filepath.Join("/usr", s.target.Triple()), p.Path("root/usr/"+s.target.Triple())))
		flag, host := "--target="+s.target.String(), s.workingFor(target.Default())
		host.accept(t, p.Dir, "w6c", "-i", "own.wwi", "own_"+host.target.Arch+".ww")
		for want, lines := range map[string][][]string{
			"exit status 7": {{"run", flag, "seven", "two words"}},
			"exit status 3": {{"run", flag, "c"}},
			"exit status 2": {{"build", "--target=linux/vax", "seven"}, {"build", "--sysroot=absent", "seven"}},
			"exit status 1": {
				{"run", flag, "--exec=absent", "seven"}, {"run", "--exec=./absent", "seven"},
				{"build", flag, "--sysroot=empty", "-lc", "-o", out + "program", "seven"},
			},
			"exit status 0": {{"run", "--exec=true", "seven"}, {"build", flag, "--sysroot=root", "-lm", "-o", out + "program", "seven"}},
		} {
			for _, line := range lines {
				o := host.agree(t, p.Dir, "ww", slices.Insert(line, 1, "-O0")...)
				if got := o[status]; got != want {
					t.Errorf("%q: got %s, want %s\n%s", line, got, want, o[stderr])
				}
			}
		}
		p.Contains(host.run(t, s.inWW, p.Dir, "ww", "test", flag, "fails")[stdout], "rerun: ww test "+flag+" ", "failed 1")
		p.Contains(host.agree(t, p.Dir, "w6c", flag, "-O0", "-S", "-I.", "user.ww")[stderr], "the interface file is not for "+s.target.String())
	})
}
