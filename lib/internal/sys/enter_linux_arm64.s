// The ways into and out of the kernel.

	.text

// The call's number comes last, so that the arguments are already in place. The result
// replaces the first, so a copy stays in x9 for the handler of a signal.
	.globl sys.enter
	.type sys.enter, %function
sys.enter:
	mov x8, x6
	mov x9, x0
	svc #0
	.globl sys.entered
sys.entered:
	ret
	.size sys.enter, .-sys.enter

// A signal handler returns here, to make the rt_sigreturn call.
	.globl sys.signal_return
	.type sys.signal_return, %function
sys.signal_return:
	mov x8, #139
	svc #0
	udf #0
	.size sys.signal_return, .-sys.signal_return

	.globl sys.start_thread
	.type sys.start_thread, %function
sys.start_thread:
	mov x4, x2
	mov x8, #220
	svc #0
	cbz x0, .Lin_new_thread
	ret
.Lin_new_thread:
	mov x29, #0
	ldp x1, x0, [sp], #16
	blr x1
	udf #0
	.size sys.start_thread, .-sys.start_thread
