	.text

// This has no frame of its own, so it gives its caller's.
	.globl test.frame_pointer
test.frame_pointer:
	mov x0, x29
	ret
