# A way out of a test that will not return by itself.

	.text

# guard(body, exit) calls body and gives true. Until then, escape(*exit) makes
# it give false instead.
	.globl test.guard
test.guard:
	pushq %rbp
	movq %rsp, %rbp
	pushq %rbx
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	subq $8, %rsp
	movq %rsp, (%rsi)
	call *%rdi
	movl $1, %eax
.Lleave:
	addq $8, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbx
	popq %rbp
	ret

	.globl test.escape
test.escape:
	movq %rdi, %rsp
	xorl %eax, %eax
	jmp .Lleave
