# The start-up code for a test module, and the routines that code generators call.
	.set .LJUNK, 0x5a5a5a5a5a5a5a00
	.set .LTHREAD_BLOCK, 1 << 16

	.globl _start, rt.fault, rt.memmove, rt.memset
_start:
	lea block+.LTHREAD_BLOCK(%rip), %rsi
	mov %rsi, (%rsi)
	mov $0x1002, %edi		# ARCH_SET_FS
	mov $158, %eax			# arch_prctl
	syscall
	call spoil
	lea 1(%rax), %rbx; lea 2(%rax), %rbp; lea 3(%rax), %r12
	lea 4(%rax), %r13; lea 5(%rax), %r14; lea 6(%rax), %r15
	call main
	push %rax
	call spoil
	inc %rax; cmp %rax, %rbx; jne trap
	inc %rax; cmp %rax, %rbp; jne trap
	inc %rax; cmp %rax, %r12; jne trap
	inc %rax; cmp %rax, %r13; jne trap
	inc %rax; cmp %rax, %r14; jne trap
	inc %rax; cmp %rax, %r15; jne trap
	mov %rsp, %rsi
	mov $8, %edx
write_and_exit:
	call write
	xor %edi, %edi
	mov $60, %eax			# exit
	syscall

write:
	mov $1, %edi
	mov $1, %eax
	syscall
	ret

rt.fault:
	call require_aligned
	mov %rdx, %rbx
	push %rcx; push %rsi; push %rdi
	mov %rsp, %rsi
	mov $24, %edx
	call write
	mov $-1, %rdx
1:	inc %rdx
	cmpb $0, (%rbx,%rdx)
	jne 1b
	mov %rbx, %rsi
	jmp write_and_exit

rt.memmove:
	call require_aligned
	mov %rdx, %rcx
	cmp %rsi, %rdi
	jbe 1f
	lea -1(%rdi,%rcx), %rdi
	lea -1(%rsi,%rcx), %rsi
	std
1:	rep movsb
	cld
	jmp spoil

rt.memset:
	call require_aligned
	mov %rdx, %rcx
	mov %rsi, %rax
	rep stosb

# Fills with junk the registers that a call may change.
spoil:
	movabs $.LJUNK, %rax
	mov %rax, %rcx; mov %rax, %rdx; mov %rax, %rsi; mov %rax, %rdi
	mov %rax, %r8; mov %rax, %r9; mov %rax, %r10; mov %rax, %r11
	movq %rax, %xmm0; movq %rax, %xmm1; movq %rax, %xmm2; movq %rax, %xmm3
	movq %rax, %xmm4; movq %rax, %xmm5; movq %rax, %xmm6; movq %rax, %xmm7
	movq %rax, %xmm8; movq %rax, %xmm9; movq %rax, %xmm10; movq %rax, %xmm11
	movq %rax, %xmm12; movq %rax, %xmm13; movq %rax, %xmm14; movq %rax, %xmm15
	ret

require_aligned:
	test $15, %spl
	jne trap
	ret
trap:
	ud2

	.bss
	.balign 64
block:	.zero .LTHREAD_BLOCK + 8
