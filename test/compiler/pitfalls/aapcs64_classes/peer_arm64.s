	.globl registers, call_with_registers, give_large
	.globl take_one, take_pair, take_triple, take_quad, take_five, take_view, take_mixed
	.globl take_either, take_unaligned, take_large, take_late_floats, take_late_pair
	.globl give_quad, give_triple, give_mixed

	.set INTS, 0
	.set FLOATS, 64
	.set STACK, 128
	.set RESULT, 160

	.bss
	.balign 8
registers:
	.zero 168

	.text
// A large argument is the callee's to change, and may be gone after the call.
take_five:
take_large:
	ldp x9, x10, [x0]
	ldr w11, [x0, #16]
	str xzr, [x0]
	adrp x16, registers
	add x16, x16, :lo12:registers
	stp x9, x10, [x16, #STACK]
	str x11, [x16, #STACK + 16]
	b .Lstore

take_one:
take_pair:
take_triple:
take_quad:
take_view:
take_mixed:
take_either:
take_unaligned:
take_late_floats:
take_late_pair:
	adrp x16, registers
	add x16, x16, :lo12:registers
	ldp q16, q17, [sp]
	stp q16, q17, [x16, #STACK]
.Lstore:
	stp x0, x1, [x16, #INTS + 0]
	stp x2, x3, [x16, #INTS + 16]
	stp x4, x5, [x16, #INTS + 32]
	stp x6, x7, [x16, #INTS + 48]
	stp d0, d1, [x16, #FLOATS + 0]
	stp d2, d3, [x16, #FLOATS + 16]
	stp d4, d5, [x16, #FLOATS + 32]
	stp d6, d7, [x16, #FLOATS + 48]
	ret

give_quad:
give_triple:
give_mixed:
.Lload:
	adrp x16, registers
	add x16, x16, :lo12:registers
	ldp x0, x1, [x16, #INTS + 0]
	ldp x2, x3, [x16, #INTS + 16]
	ldp x4, x5, [x16, #INTS + 32]
	ldp x6, x7, [x16, #INTS + 48]
	ldp d0, d1, [x16, #FLOATS + 0]
	ldp d2, d3, [x16, #FLOATS + 16]
	ldp d4, d5, [x16, #FLOATS + 32]
	ldp d6, d7, [x16, #FLOATS + 48]
	ldr x8, [x16, #RESULT]
	ret

// The result's address takes no argument's register, and is not given back.
give_large:
	stp x0, x1, [x8]
	str x7, [x8, #16]
	mov x0, #0
	mov x8, #0
	ret

call_with_registers:
	stp x29, x30, [sp, #-16]!
	mov x29, sp
	mov x9, x0
	bl .Lload
	ldp q16, q17, [x16, #STACK]
	stp q16, q17, [sp, #-32]!
	blr x9
	add sp, sp, #32
	ldp x29, x30, [sp], #16
	adrp x16, registers
	add x16, x16, :lo12:registers
	b .Lstore
