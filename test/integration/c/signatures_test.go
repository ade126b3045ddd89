package c

// Random signatures check that WW and gcc agree on the calling convention. Each
// is defined in both languages, and each language calls the other's definition.
// The callee compares every scalar in its arguments with the constant that the
// caller put there, and the caller does the same for the result.

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"ww/internal/target"
	"ww/test/harness/emulate"
	"ww/test/harness/script"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "the seed of the first signature")
	signatures = flag.Uint64("signatures", 200, "how many signatures to check")
)

const signaturesPerProgram = 100

func TestSignatures(t *testing.T) { trySignatures(t, target.Default(), *signatures) }

func TestSignaturesOnARM64(t *testing.T) { trySignatures(t, arm64, *signatures) }

func trySignatures(t *testing.T, platform *target.Target, count uint64) {
	emulate.Require(t, platform, "gcc")
	if os.Getenv("WWTEST_LONG") != "" {
		count = max(count, 5000)
	}
	for done := uint64(0); done < count; done += signaturesPerProgram {
		var g generator
		g.ww.WriteString("package main;\n@symbol(\"check\") fn check(ok: bool, seed: u64) void;\n@symbol(\"report\") fn report() void;\n")
		g.c.WriteString(cPrelude)
		var main strings.Builder
		for i := done; i < min(done+signaturesPerProgram, count); i++ {
			g.signature(*firstSeed + i)
			fmt.Fprintf(&main, "ww_calls%d(); c_calls%[1]d();\n", g.seed)
		}
		p := script.NewProject(t, map[string]string{
			"main.ww": g.ww.String() + "export fn main() void = {\n" + main.String() + "report();\n};\n",
			"other.c": g.c.String(),
		})
		// Optimised C relies on more of the convention, and plain C leaves other garbage.
		p.Run(0, emulate.Tool(platform, "gcc"), "-c", "-Wno-psabi", []string{"-O1", "-O0"}[done/signaturesPerProgram%2], "other.c")
		for _, level := range []string{"-O0", "-O1"} {
			if got, _ := p.Run(0, "ww", "run", "--target", platform.String(), level, "other.o", "main.ww"); got != fmt.Sprintln(g.checks, "checks") {
				t.Fatalf("at %s, want %d checks that pass, got:\n%.2000s", level, g.checks, got)
			}
		}
	}
}

const cPrelude = `#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
static int checks;
__attribute__((noinline)) void check(_Bool ok, uint64_t seed) {
	checks++;
	if (!ok) printf("wrong value: -seed %lu -signatures 1\n", seed);
}
void report(void) { printf("%d checks\n", checks); }
`

// A text is one thing in both languages.
type text struct{ ww, c string }

// A leaf is a scalar within a value: the selectors that reach it, and a constant for it.
type leaf struct {
	path  string
	value text
}

// A shape is a type. Each call of its leaves gives new constants.
type shape struct {
	text
	leaves func() []leaf
	// widened is the type that C passes it as among variadic arguments, if that is another.
	widened text
}

// A kind is a group of scalar types.
type kind int

const (
	single kind = iota
	double
	boolean
	pointer
	integer
)

func anyKind() []kind {
	return []kind{single, single, double, double, boolean, pointer, integer, integer, integer, integer}
}

// narrowKinds starts with those whose aggregates travel in the vector registers of arm64.
func narrowKinds() [][]kind {
	return [][]kind{{single}, {double}, {single, double}, {boolean, pointer, integer, integer}}
}

type generator struct {
	*rand.Rand
	ww, c         strings.Builder
	seed          uint64
	types, checks int
	// kinds are those that scalars are chosen from.
	kinds []kind
}

func scalar(ww, c string, widened text, value func() text) shape {
	return shape{text{ww, c}, func() []leaf { return []leaf{{"", value()}} }, widened}
}

func (g *generator) scalar() shape {
	asInt := text{"int", "int"}
	// Multiples of a quarter are exact in both widths.
	fraction := func() text { s := fmt.Sprintf("%.2f", float64(g.IntN(1<<20)-1<<19)/4); return text{s, s} }
	switch g.kinds[g.IntN(len(g.kinds))] {
	case single:
		return scalar("f32", "float", text{"f64", "double"}, fraction)
	case double:
		return scalar("f64", "double", text{}, fraction)
	case boolean:
		return scalar("bool", "_Bool", asInt, func() text { return []text{{"false", "0"}, {"true", "1"}}[g.IntN(2)] })
	case pointer:
		return scalar("nullable *u8", "void *", text{}, func() text {
			n := g.Uint64()
			return text{fmt.Sprintf("(%du64: uintptr: nullable *u8)", n), fmt.Sprintf("(void *)%dul", n)}
		})
	}
	bits := 8 << g.IntN(4)
	if bits >= 32 {
		asInt = text{}
	}
	if g.IntN(2) == 0 {
		return scalar(fmt.Sprint("u", bits), fmt.Sprintf("uint%d_t", bits), asInt, func() text {
			s := fmt.Sprint(g.Uint64() >> (64 - bits))
			return text{s, s + "ul"}
		})
	}
	return scalar(fmt.Sprint("i", bits), fmt.Sprintf("int%d_t", bits), asInt, func() text {
		s := fmt.Sprint(int64(g.Uint64()) >> (64 - bits))
		return text{s, s + "l"}
	})
}

// value returns the shape of an argument or a result. Those of a signature that has a
// favourite list of kinds mostly keep to it, and so use up one class of registers.
func (g *generator) value(favourite []kind) shape {
	switch {
	case favourite != nil && g.IntN(5) > 0:
		g.kinds = favourite
	case g.IntN(4) == 0:
		g.kinds = narrowKinds()[g.IntN(2)]
	default:
		g.kinds = anyKind()
	}
	return g.shape(3)
}

// shape favours the small aggregates that travel in registers.
func (g *generator) shape(depth int) shape {
	if depth == 0 || g.IntN(2) == 0 {
		return g.scalar()
	}
	keyword := []text{{"union", "union"}, {"struct @packed", "struct __attribute__((packed))"}, {"struct", "struct"}}[min(g.IntN(7), 2)]
	var members []func() []leaf
	var body text
	for i := range 1 + g.IntN(2+g.IntN(3)) {
		member, name := g.shape(g.IntN(depth)), fmt.Sprint("m", i)
		paths, length := []string{"." + name}, ""
		if g.IntN(6) == 0 {
			paths, length = nil, fmt.Sprintf("[%d]", 1+g.IntN(4))
			for j := range int(length[1] - '0') {
				paths = append(paths, fmt.Sprintf(".%s[%d]", name, j))
			}
		}
		body = text{body.ww + name + ": " + length + member.ww + ", ", body.c + member.c + " " + name + length + "; "}
		members = append(members, func() (leaves []leaf) {
			for _, path := range paths {
				for _, l := range member.leaves() {
					leaves = append(leaves, leaf{path + l.path, l.value})
				}
			}
			return leaves
		})
	}
	g.types++
	name := fmt.Sprint("t", g.types)
	fmt.Fprintf(&g.ww, "type %s = %s { %s};\n", name, keyword.ww, body.ww)
	fmt.Fprintf(&g.c, "typedef %s { %s} %s;\n", keyword.c, body.c, name)
	return shape{text: text{name, name}, leaves: func() (leaves []leaf) {
		if keyword.c == "union" {
			return members[g.IntN(len(members))]()
		}
		for _, member := range members {
			leaves = append(leaves, member()...)
		}
		return leaves
	}}
}

// A body is statements in both languages.
type body struct{ text }

func (b *body) add(ww, c string) { b.ww, b.c = b.ww+"\t"+ww+";\n", b.c+"\t"+c+";\n" }

// pass has one body fill in a variable, and another check one of the same name.
func (g *generator) pass(name string, s shape, from, to *body) {
	from.add(fmt.Sprintf("let %s: %s = @undefined", name, s.ww), s.c+" "+name)
	for _, l := range s.leaves() {
		place := name + l.path
		from.add(place+" = "+l.value.ww, place+" = "+l.value.c)
		to.add(fmt.Sprintf("check(%s == %s, %d)", place, l.value.ww, g.seed), fmt.Sprintf("check(%s == %s, %d)", place, l.value.c, g.seed))
		g.checks += 2
	}
}

// fetch reads a variadic argument.
func (b *body) fetch(name string, s shape) {
	switch {
	case s.widened == text{}:
		b.add(fmt.Sprintf("const %s = vaarg(list, %s)", name, s.ww), fmt.Sprintf("%s %s = va_arg(list, %[1]s)", s.c, name))
	case s.ww == "bool":
		b.add("const "+name+" = vaarg(list, int) == 1", "_Bool "+name+" = va_arg(list, int) == 1")
	default:
		b.add(fmt.Sprintf("const %s = vaarg(list, %s)", name, s.widened.ww), fmt.Sprintf("%s %s = va_arg(list, %[1]s)", s.widened.c, name))
	}
}

// handOver has the callee give its list to a function in the other language, as printf does to vprintf.
func (g *generator) handOver(callee *body, reader body) {
	callee.add(fmt.Sprintf("c_reads%d(&list)", g.seed), fmt.Sprintf("ww_reads%d(list)", g.seed))
	fmt.Fprintf(&g.ww, `@symbol("c_reads%[1]d") fn c_reads%[1]d(list: *valist) void;
@symbol("ww_reads%[1]d") fn ww_reads%[1]d(given: *valist) void = {
	let list = *given;
%[2]s};
`, g.seed, reader.ww)
	fmt.Fprintf(&g.c, "void ww_reads%[1]d(va_list);\nvoid c_reads%[1]d(va_list list) {\n%[2]s}\n", g.seed, reader.c)
}

func (g *generator) signature(seed uint64) {
	g.Rand, g.seed = rand.New(rand.NewPCG(seed, 0)), seed
	var caller, callee, reader body // the last reads the variadic arguments
	var names, wwParams, cParams []string
	var favourite []kind
	if g.IntN(3) == 0 {
		favourite = narrowKinds()[g.IntN(len(narrowKinds()))]
	}
	count := 1 + g.IntN(14)
	fixed := count
	if g.IntN(4) == 0 {
		fixed = 1 + g.IntN(count)
	}
	for i := range count {
		name, s := fmt.Sprint("a", i), g.value(favourite)
		if i == fixed {
			wwParams, cParams = append(wwParams, "..."), append(cParams, "...")
			callee.add("let list = vastart()", "va_list list; va_start(list, "+names[i-1]+")")
		}
		names = append(names, name)
		if i < fixed {
			wwParams, cParams = append(wwParams, name+": "+s.ww), append(cParams, s.c+" "+name)
			g.pass(name, s, &caller, &callee)
		} else {
			reader.fetch(name, s)
			g.pass(name, s, &caller, &reader)
		}
	}
	if fixed < count && g.IntN(2) == 0 {
		g.handOver(&callee, reader)
	} else {
		callee.ww, callee.c = callee.ww+reader.ww, callee.c+reader.c
	}
	result, arguments := g.value(favourite), strings.Join(names, ", ")
	caller.add(fmt.Sprintf("const r = c%d(%s)", seed, arguments), fmt.Sprintf("%s r = ww%d(%s)", result.c, seed, arguments))
	g.pass("r", result, &callee, &caller)
	callee.add("return r", "return r")

	fmt.Fprintf(&g.ww, `@symbol("c%[1]d") fn c%[1]d(%[2]s) %[3]s;
@symbol("ww%[1]d") fn ww%[1]d(%[2]s) %[3]s = {
%[4]s};
@symbol("c_calls%[1]d") fn c_calls%[1]d() void;
fn ww_calls%[1]d() void = {
%[5]s};
`, seed, strings.Join(wwParams, ", "), result.ww, callee.ww, caller.ww)
	fmt.Fprintf(&g.c, `%[3]s ww%[1]d(%[2]s);
%[3]s c%[1]d(%[2]s) {
%[4]s}
void c_calls%[1]d(void) {
%[5]s}
`, seed, strings.Join(cParams, ", "), result.c, callee.c, caller.c)
}
