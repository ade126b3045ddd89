# The carry-less multiplication of fold_amd64.ww. pclmulqdq multiplies the low halves
# of two registers for 0x00, and the high halves for 0x11.

	.section .text.ww.crc32.can_fold
	.globl ww.crc32.can_fold
ww.crc32.can_fold:
	movzbl rt.cpu_extras(%rip), %eax
	and $1, %eax
	ret
	.size ww.crc32.can_fold, .-ww.crc32.can_fold

	.section .text.ww.crc32.fold
	.globl ww.crc32.fold
ww.crc32.fold:				# block in %rdi, data in %rsi, count in %rdx, factors in %rcx
	movdqu (%rdi), %xmm0
	movdqu 16(%rdi), %xmm1
	movdqu 32(%rdi), %xmm2
	movdqu 48(%rdi), %xmm3
	movdqu (%rcx), %xmm4

1:	movdqa %xmm0, %xmm5
	movdqu (%rsi), %xmm6
	pclmulqdq $0x00, %xmm4, %xmm0
	pclmulqdq $0x11, %xmm4, %xmm5
	pxor %xmm6, %xmm0
	pxor %xmm5, %xmm0

	movdqa %xmm1, %xmm5
	movdqu 16(%rsi), %xmm6
	pclmulqdq $0x00, %xmm4, %xmm1
	pclmulqdq $0x11, %xmm4, %xmm5
	pxor %xmm6, %xmm1
	pxor %xmm5, %xmm1

	movdqa %xmm2, %xmm5
	movdqu 32(%rsi), %xmm6
	pclmulqdq $0x00, %xmm4, %xmm2
	pclmulqdq $0x11, %xmm4, %xmm5
	pxor %xmm6, %xmm2
	pxor %xmm5, %xmm2

	movdqa %xmm3, %xmm5
	movdqu 48(%rsi), %xmm6
	pclmulqdq $0x00, %xmm4, %xmm3
	pclmulqdq $0x11, %xmm4, %xmm5
	pxor %xmm6, %xmm3
	pxor %xmm5, %xmm3

	add $64, %rsi
	sub $1, %rdx
	jne 1b

	movdqu %xmm0, (%rdi)
	movdqu %xmm1, 16(%rdi)
	movdqu %xmm2, 32(%rdi)
	movdqu %xmm3, 48(%rdi)
	ret
	.size ww.crc32.fold, .-ww.crc32.fold
