	.text
	.globl see_bool, see_u8, see_i8, see_u16, see_i16
	.globl dirty_bool, dirty_u8, dirty_i16, dirty_u32, call_dirty

see_bool:
see_u8:
see_i8:
see_u16:
see_i16:
dirty_bool:
dirty_u8:
dirty_i16:
dirty_u32:
	movq %rdi, %rax
	ret

call_dirty:
	movq %rdi, %r11
	movq %rsi, %rdi
	movq %rsi, %rdx
	movq %rsi, %rcx
	movq %rsi, %r8
	movq %rsi, %r9
	pushq %rsi
	call *%r11
	popq %rcx
	ret
