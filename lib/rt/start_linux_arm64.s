// Where a process starts. Each way has a section to itself, so that the linker
// keeps only the one that is used.

	.section .text.start,"ax"

// The kernel starts a process with its argument count on top of the stack.
	.globl _start
	.type _start, %function
_start:
	mov x29, #0
	bl __ww_relocate
	mov x0, sp
	bl rt.start
	udf #0
	.size _start, .-_start

	.section .text.c_start,"ax"

// A program with C libraries starts here instead, with the loader's own clean-up
// function in x0.
	.globl __ww_c_start
	.type __ww_c_start, %function
__ww_c_start:
	mov x29, #0
	mov x1, x0
	mov x0, sp
	bl rt.start_with_c
	udf #0
	.size __ww_c_start, .-__ww_c_start

// set_thread_pointer(pointer) cannot fail here.
	.section .text.rt.set_thread_pointer,"ax"
	.globl rt.set_thread_pointer
	.type rt.set_thread_pointer, %function
rt.set_thread_pointer:
	msr tpidr_el0, x0
	mov w0, #1
	ret
	.size rt.set_thread_pointer, .-rt.set_thread_pointer
