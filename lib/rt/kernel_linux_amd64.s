# The ways into and out of the kernel.

	.text

# The call's number comes last, so that five arguments are already in place.
	.globl rt.enter_kernel
	.type rt.enter_kernel, @function
rt.enter_kernel:
	movq 8(%rsp), %rax
	movq %rcx, %r10
	syscall
	ret
	.size rt.enter_kernel, .-rt.enter_kernel

# Gives the frame that its caller would leave for a callee.
	.globl rt.here
rt.here:
	movq %rbp, %rax
	movq (%rsp), %rdx
	ret

# A signal handler returns here, to make the rt_sigreturn call.
	.globl rt.signal_return
	.type rt.signal_return, @function
rt.signal_return:
	movl $15, %eax
	syscall
	ud2
	.size rt.signal_return, .-rt.signal_return
