	.globl twice_of_next
twice_of_next:
	push %rax
	call next
	add %rax, %rax
	pop %rcx
	ret
