// call_on(top, f) calls f with its stack below top. The chain of frames stays
// whole, so that a backtrace can follow it.

	.text
	.globl ww.stack.call_on
	.type ww.stack.call_on, %function
ww.stack.call_on:
	stp x29, x30, [sp, #-16]!
	mov x29, sp
	mov sp, x0
	blr x1
	mov sp, x29
	ldp x29, x30, [sp], #16
	ret
	.size ww.stack.call_on, .-ww.stack.call_on
