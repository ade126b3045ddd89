	.text

// Gives the frame that its caller would leave for a callee.
	.globl rt.here
rt.here:
	mov x0, x29
	mov x1, x30
	ret
