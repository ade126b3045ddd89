	.globl twice_of_next
twice_of_next:
	stp x29, x30, [sp, #-16]!
	bl next
	add x0, x0, x0
	ldp x29, x30, [sp], #16
	ret
