	.globl far
far:
	mov $far+0x7fffffff, %rax # ERROR "the address 'far+2147483647' does not fit in its field (R_X86_64_32S)"
	ret
