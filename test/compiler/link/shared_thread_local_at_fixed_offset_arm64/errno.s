	.globl read_errno
read_errno:
	mrs x0, tpidr_el0
	add x0, x0, :tprel_lo12_nc:errno // ERROR "thread-local symbol 'errno' is in a shared library, but is used as if it were in the program"
	ldr w0, [x0]
	ret
