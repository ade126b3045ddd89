	.globl stub
stub:
	nop
	b no_such_function // ERROR "undefined symbol 'no_such_function'"
