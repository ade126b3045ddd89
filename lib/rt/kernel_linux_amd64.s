# The ways into and out of the kernel.

	.text

# The kernel starts a process with its argument count on top of the stack.
	.globl _start
_start:
	xorl %ebp, %ebp
	movq %rsp, %rdi
	andq $-16, %rsp
	call rt.start
	ud2

# The call's number comes last, so that five arguments are already in place.
	.globl rt.enter_kernel
rt.enter_kernel:
	movq 8(%rsp), %rax
	movq %rcx, %r10
	syscall
	ret

# A signal handler returns here, to make the rt_sigreturn call.
	.globl rt.signal_return
rt.signal_return:
	movl $15, %eax
	syscall
	ud2
