	.globl stub
stub:
	nop
	jmp no_such_function # ERROR "undefined symbol 'no_such_function'"
