# call_on(top, f) calls f with its stack below top. The chain of frames stays
# whole, so that a backtrace can follow it.

	.text
	.globl ww.stack.call_on
	.type ww.stack.call_on, @function
ww.stack.call_on:
	pushq %rbp
	movq %rsp, %rbp
	movq %rdi, %rsp
	call *%rsi
	movq %rbp, %rsp
	popq %rbp
	ret
	.size ww.stack.call_on, .-ww.stack.call_on
