	mov x@GOTPCREL, %rax # ERROR "@GOTPCREL and @gottpoff go with (%rip)"
	mov x@tpoff(%rip), %rax # ERROR "@tpoff does not go with (%rip)"
	mov 0x80000000(%rax), %al # ERROR "the offset 2147483648 does not fit in 32 signed bits"
	mov x-y(%rax), %al # ERROR "only a label in the same section as the other can be subtracted here"
	.set n, 1
	call n@PLT # ERROR "n is not a symbol, so it takes no @"
