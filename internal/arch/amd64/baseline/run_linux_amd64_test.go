package baseline_test

import (
	"os"
	"strings"
	"testing"

	"ww/internal/arch/amd64"
	"ww/internal/arch/native"
	"ww/internal/backend"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/ir/irgen"
	"ww/internal/obj"
	"ww/internal/source"
	"ww/internal/target"
)

func compile(m *ir.Module, funcs []*ir.Func, assembly string) (*obj.Object, diag.List) {
	var diags diag.List
	b := backend.New(amd64.Backend{}, m, backend.Options{})
	for _, f := range funcs {
		b.Func(f)
	}
	if assembly != "" {
		b.Assemble(source.FromText("a.s", "a.s", assembly), &diags)
	}
	return b.Finish(), diags
}

func TestAgreesWithInterpreter(t *testing.T) {
	seeds, dir := uint64(150), t.TempDir()
	if os.Getenv("WWTEST_LONG") != "" {
		seeds = 3000
	}
	for seed := range seeds {
		m, funcs := irgen.Generate(seed)
		want, err := irgen.Interpret(m, funcs)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		o, _ := compile(m, funcs, "")
		if got, err := native.Run(target.Default(), dir, o); err != nil || got != want {
			t.Fatalf("seed %d: got %v, %v, want %v", seed, got, err, want)
		}
	}
}

func run(t *testing.T, text, assembly string) (irgen.Outcome, error) {
	t.Helper()
	m, funcs, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	o, diags := compile(m, funcs, assembly)
	for _, d := range diags {
		t.Fatal(d.Message)
	}
	return native.Run(target.Default(), t.TempDir(), o)
}

// The callee reads its extra arguments as System V says, and makes digits of them.
func TestVariadicDefinition(t *testing.T) {
	got, err := run(t, `
func @digits(a i64, x f64, b i64, c i64, d i64, e i64, s i64 onstack, ...) i64 {
	slot room 24 align 8
	list = slotaddr room
	vastart list
	area = load i64 list+16
	ints = load i32 list
	ints64 = zext32 ints
	intAt = add area, ints64
	first = load i64 intAt
	floats = load i32 list+4
	floats64 = zext32 floats
	floatAt = add area, floats64
	float = load f64 floatAt+16
	second = ftoi float
	stack = load i64 list+8
	third = load i64 stack
	tens = mul second, 10
	hundreds = mul first, 100
	part = add tens, hundreds
	all = add part, third
	return all
}
foreign func @vectors
func @main() i64 {
	n = call @digits(0, 0.5, 0, 0, 0, 0, 9 onstack, 1, 8.0, 2.0, 3, ...) i64
	count = call @vectors(1.0, 5, 1.0, 1.0, 1.0, ...) i64
	tens = mul n, 10
	all = add tens, count
	return all
}`, ".globl vectors; vectors: movzbl %al, %eax; ret")
	if err != nil || got.Result != 1234 {
		t.Errorf("got %v, %v, want 1234", got, err)
	}
}

func TestForeignSymbols(t *testing.T) {
	got, err := run(t, `
foreign variable @pair
foreign threadlocal @each
foreign func @read
func @main() i64 {
	at = symaddr @pair+8
	x = load i64 at
	mine = threadaddr @each
	store mine, x
	y = call @read() i64
	return y
}`, `.globl pair, each, read
read: mov %fs:each@tpoff, %rax; ret
.data; pair: .quad 1, 42
.section .tbss; .zero 8; each: .zero 8`)
	if err != nil || got.Result != 42 {
		t.Errorf("got %v, %v, want 42", got, err)
	}
}

// The function runs on a stack with one guard page, and usable memory below that.
func TestLargeFrameHitsTheGuard(t *testing.T) {
	const assembly = `.globl main
main:	lea guard(%rip), %rdi
	mov $4096, %esi
	xor %edx, %edx
	mov $10, %eax  # mprotect
	syscall
	push %rbp
	mov %rsp, %rbp
	lea top(%rip), %rsp
	call large
	leave
	ret
	.bss
	.balign 4096
	.zero 1 << 20
guard:	.zero 4096 + 100000
top:`
	const text = `func @large() i64 {
	slot room SIZE align 8
	at = slotaddr room
	store at, 7
	return 1
}`
	if got, err := run(t, strings.Replace(text, "SIZE", "99000", 1), assembly); err != nil || got.Result != 1 {
		t.Errorf("a frame that fits: got %v, %v", got, err)
	}
	if got, err := run(t, strings.Replace(text, "SIZE", "200000", 1), assembly); err == nil || !strings.Contains(err.Error(), "segmentation fault") {
		t.Errorf("a frame that does not fit: got %v, %v", got, err)
	}
}

func BenchmarkGenerate(b *testing.B) {
	m, funcs := irgen.Generate(1)
	insts := 0
	for _, f := range funcs {
		insts += len(f.Insts)
	}
	for b.Loop() {
		compile(m, funcs, "")
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*insts), "ns/IR-instruction")
}
