// The start-up code for a test module, and the routines that code generators call.
	.globl _start, rt.fault, rt.memmove, rt.memset
_start:
	adrp x0, block
	add x0, x0, :lo12:block
	msr tpidr_el0, x0
	bl spoil
	add x19, x0, #19; add x20, x0, #20; add x21, x0, #21; add x22, x0, #22
	add x23, x0, #23; add x24, x0, #24; add x25, x0, #25; add x26, x0, #26
	add x27, x0, #27; add x28, x0, #28; add x29, x0, #29
	fmov d8, x19; fmov d9, x20; fmov d10, x21; fmov d11, x22
	fmov d12, x23; fmov d13, x24; fmov d14, x25; fmov d15, x26
	bl main
	str x0, [sp, #-16]!
	bl spoil
	add x1, x0, #19; cmp x1, x19; b.ne trap
	add x1, x0, #20; cmp x1, x20; b.ne trap
	add x1, x0, #21; cmp x1, x21; b.ne trap
	add x1, x0, #22; cmp x1, x22; b.ne trap
	add x1, x0, #23; cmp x1, x23; b.ne trap
	add x1, x0, #24; cmp x1, x24; b.ne trap
	add x1, x0, #25; cmp x1, x25; b.ne trap
	add x1, x0, #26; cmp x1, x26; b.ne trap
	add x1, x0, #27; cmp x1, x27; b.ne trap
	add x1, x0, #28; cmp x1, x28; b.ne trap
	add x1, x0, #29; cmp x1, x29; b.ne trap
	fmov x1, d8; cmp x1, x19; b.ne trap
	fmov x1, d9; cmp x1, x20; b.ne trap
	fmov x1, d10; cmp x1, x21; b.ne trap
	fmov x1, d11; cmp x1, x22; b.ne trap
	fmov x1, d12; cmp x1, x23; b.ne trap
	fmov x1, d13; cmp x1, x24; b.ne trap
	fmov x1, d14; cmp x1, x25; b.ne trap
	fmov x1, d15; cmp x1, x26; b.ne trap
	mov x1, sp
	mov x2, #8
write_and_exit:
	bl write
	mov x0, #0
	mov x8, #93			// exit
	svc #0

write:
	mov x0, #1
	mov x8, #64
	svc #0
	ret

rt.fault:
	mov x19, x2
	stp x0, x1, [sp, #-32]!
	str x3, [sp, #16]
	mov x1, sp
	tst x1, #15
	b.ne trap
	mov x2, #24
	bl write
	mov x2, #-1
1:	add x2, x2, #1
	ldrb w0, [x19, x2]
	cbnz w0, 1b
	mov x1, x19
	b write_and_exit

rt.memmove:
	cmp x0, x1
	b.hi 2f
1:	cbz x2, spoil
	sub x2, x2, #1
	ldrb w3, [x1], #1
	strb w3, [x0], #1
	b 1b
2:	cbz x2, spoil
	sub x2, x2, #1
	ldrb w3, [x1, x2]
	strb w3, [x0, x2]
	b 2b

rt.memset:
	cbz x2, spoil
	sub x2, x2, #1
	strb w1, [x0, x2]
	b rt.memset

// Fills with junk the registers that a call may change, and the upper halves of v8 to v15.
spoil:
	mov x0, sp
	tst x0, #15
	b.ne trap
	mov x0, #0x5555555555555555
	mov x1, x0; mov x2, x0; mov x3, x0; mov x4, x0; mov x5, x0; mov x6, x0
	mov x7, x0; mov x8, x0; mov x9, x0; mov x10, x0; mov x11, x0; mov x12, x0
	mov x13, x0; mov x14, x0; mov x15, x0; mov x16, x0; mov x17, x0; mov x18, x0
	dup v0.2d, x0; dup v1.2d, x0; dup v2.2d, x0; dup v3.2d, x0
	dup v4.2d, x0; dup v5.2d, x0; dup v6.2d, x0; dup v7.2d, x0
	dup v16.2d, x0; dup v17.2d, x0; dup v18.2d, x0; dup v19.2d, x0
	dup v20.2d, x0; dup v21.2d, x0; dup v22.2d, x0; dup v23.2d, x0
	dup v24.2d, x0; dup v25.2d, x0; dup v26.2d, x0; dup v27.2d, x0
	dup v28.2d, x0; dup v29.2d, x0; dup v30.2d, x0; dup v31.2d, x0
	mov v8.d[1], x0; mov v9.d[1], x0; mov v10.d[1], x0; mov v11.d[1], x0
	mov v12.d[1], x0; mov v13.d[1], x0; mov v14.d[1], x0; mov v15.d[1], x0
	ret
trap:
	udf #0

	.bss
	.balign 64
block:	.zero 1 << 16
