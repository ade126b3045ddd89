package native

import (
	"strings"
	"testing"

	"ww/internal/arch"
	"ww/internal/backend"
	"ww/internal/diag"
	"ww/internal/ir"
	"ww/internal/ir/interp"
	"ww/internal/source"
	"ww/internal/target"
	"ww/test/harness/emulate"
)

func TestRun(t *testing.T) {
	const illegal = "signal: illegal"
	moved, fault := "result 0x707000102010201", interp.Fault{A: 1, B: 2, File: "a.ww", Site: 3}.Error()
	cases := map[string][][2]string{
		"amd64": {
			{moved, `push $0x04030201
				lea 2(%rsp), %rdi; mov %rsp, %rsi; mov $2, %edx; call rt.memmove
				lea 2(%rsp), %rdi; mov %rsp, %rsi; mov $3, %edx; call rt.memmove
				lea 6(%rsp), %rdi; mov $7, %esi; mov $2, %edx; call rt.memset
				pop %rax`},
			{fault, "push %rax; mov $1, %edi; mov $2, %esi; lea file(%rip), %rdx; mov $3, %ecx; call rt.fault"},
			{illegal, "mov $0, %r13"},
			{illegal, "mov $0, %edx; call rt.memset"},
		},
		"arm64": {
			{moved, `mov w0, #0x0201; movk w0, #0x0403, lsl #16; stp x0, x30, [sp, #-16]!
				add x0, sp, #2; mov x1, sp; mov x2, #2; bl rt.memmove
				add x0, sp, #2; mov x1, sp; mov x2, #3; bl rt.memmove
				add x0, sp, #6; mov x1, #7; mov x2, #2; bl rt.memset
				ldp x0, x30, [sp], #16`},
			{fault, "mov x0, #1; mov x1, #2; adr x2, file; mov x3, #3; bl rt.fault"},
			{illegal, "mov x23, #0"},
			{illegal, "movi d11, #0"},
			{illegal, "sub sp, sp, #8; mov x2, #0; bl rt.memset"},
		},
	}
	for _, platform := range target.All() {
		emulate.Require(t, platform)
		for _, c := range cases[platform.Arch] {
			var diags diag.List
			b := backend.New(arch.Of(platform).Backend, ir.NewModule(), backend.Options{})
			b.Assemble(source.FromText("a.s", "a.s", ".globl main; main: "+c[1]+`; ret; file: .asciz "a.ww"`), &diags)
			for _, d := range diags {
				t.Fatal(d.Message)
			}
			outcome, err := Run(platform, t.TempDir(), b.Finish())
			got := outcome.String()
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c[0]) {
				t.Errorf("%s: got %s, want %s", c[1], got, c[0])
			}
		}
	}
}
