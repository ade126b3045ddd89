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
	ret

call_dirty:
	mov x16, x0
	mov x0, x1
	mov x2, x1
	mov x3, x1
	mov x4, x1
	mov x5, x1
	mov x6, x1
	br x16
