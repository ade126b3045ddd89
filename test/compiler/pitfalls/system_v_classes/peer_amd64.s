	.globl registers, call_with_registers
	.globl take_quad, take_view, take_mixed, take_split, take_either, take_triple, take_unaligned
	.globl give_quad, give_view, give_mixed, give_split

	.bss
	.balign 8
registers:
	.zero 56

	.text
take_quad:
take_view:
take_mixed:
take_split:
take_either:
take_triple:
take_unaligned:
	leaq registers(%rip), %rax
	movq %rdi, (%rax)
	movq %rsi, 8(%rax)
	movq %rdx, 16(%rax)
	movsd %xmm0, 24(%rax)
	movsd %xmm1, 32(%rax)
	movsd %xmm2, 40(%rax)
	movq 8(%rsp), %rcx
	movq %rcx, 48(%rax)
	ret

give_quad:
give_view:
give_mixed:
give_split:
	movq registers(%rip), %rax
	movq registers+8(%rip), %rdx
	movsd registers+24(%rip), %xmm0
	movsd registers+32(%rip), %xmm1
	ret

call_with_registers:
	pushq %rbx
	leaq registers(%rip), %rbx
	movq %rdi, %r11
	movq (%rbx), %rdi
	movq 8(%rbx), %rsi
	movsd 24(%rbx), %xmm0
	movsd 32(%rbx), %xmm1
	call *%r11
	movq %rax, (%rbx)
	movq %rdx, 8(%rbx)
	movsd %xmm0, 24(%rbx)
	movsd %xmm1, 32(%rbx)
	popq %rbx
	ret
