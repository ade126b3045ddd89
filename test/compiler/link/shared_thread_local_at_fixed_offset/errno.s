	.globl read_errno
read_errno:
	mov %fs:errno@tpoff, %eax # ERROR "thread-local symbol 'errno' is in a shared library, but is used as if it were in the program"
	ret
