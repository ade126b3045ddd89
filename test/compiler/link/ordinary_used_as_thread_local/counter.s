	.bss
	.globl counter
counter:
	.zero 4
