// The atomic operations, for 8, 16, 32 and 64 bits. Each takes an address and then its
// operands. Optimised code has the instructions in place of the calls.
//
// They are Arm's mapping of C's sequentially consistent operations, for a processor
// that may lack LSE: a load is LDAR, and the others are loops from LDAXR to STLXR.

	.section .text.atomic,"ax"

	.globl ww.atomic_load_8
ww.atomic_load_8:
	ldarb w0, [x0]
	ret

	.globl ww.atomic_swap_8
ww.atomic_swap_8:
1:	ldaxrb w3, [x0]
	stlxrb w5, w1, [x0]
	cbnz w5, 1b
	mov w0, w3
	ret

	.globl ww.atomic_add_8
ww.atomic_add_8:
1:	ldaxrb w3, [x0]
	add w4, w3, w1
	stlxrb w5, w4, [x0]
	cbnz w5, 1b
	mov w0, w3
	ret

	.globl ww.atomic_compare_swap_8
ww.atomic_compare_swap_8:
1:	ldaxrb w3, [x0]
	cmp w3, w1, uxtb
	b.ne 2f
	stlxrb w5, w2, [x0]
	cbnz w5, 1b
2:	mov w0, w3
	ret

	.globl ww.atomic_and_8
ww.atomic_and_8:
1:	ldaxrb w3, [x0]
	and w4, w3, w1
	stlxrb w5, w4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_or_8
ww.atomic_or_8:
1:	ldaxrb w3, [x0]
	orr w4, w3, w1
	stlxrb w5, w4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_xor_8
ww.atomic_xor_8:
1:	ldaxrb w3, [x0]
	eor w4, w3, w1
	stlxrb w5, w4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_load_16
ww.atomic_load_16:
	ldarh w0, [x0]
	ret

	.globl ww.atomic_swap_16
ww.atomic_swap_16:
1:	ldaxrh w3, [x0]
	stlxrh w5, w1, [x0]
	cbnz w5, 1b
	mov w0, w3
	ret

	.globl ww.atomic_add_16
ww.atomic_add_16:
1:	ldaxrh w3, [x0]
	add w4, w3, w1
	stlxrh w5, w4, [x0]
	cbnz w5, 1b
	mov w0, w3
	ret

	.globl ww.atomic_compare_swap_16
ww.atomic_compare_swap_16:
1:	ldaxrh w3, [x0]
	cmp w3, w1, uxth
	b.ne 2f
	stlxrh w5, w2, [x0]
	cbnz w5, 1b
2:	mov w0, w3
	ret

	.globl ww.atomic_and_16
ww.atomic_and_16:
1:	ldaxrh w3, [x0]
	and w4, w3, w1
	stlxrh w5, w4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_or_16
ww.atomic_or_16:
1:	ldaxrh w3, [x0]
	orr w4, w3, w1
	stlxrh w5, w4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_xor_16
ww.atomic_xor_16:
1:	ldaxrh w3, [x0]
	eor w4, w3, w1
	stlxrh w5, w4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_load_32
ww.atomic_load_32:
	ldar w0, [x0]
	ret

	.globl ww.atomic_swap_32
ww.atomic_swap_32:
1:	ldaxr w3, [x0]
	stlxr w5, w1, [x0]
	cbnz w5, 1b
	mov w0, w3
	ret

	.globl ww.atomic_add_32
ww.atomic_add_32:
1:	ldaxr w3, [x0]
	add w4, w3, w1
	stlxr w5, w4, [x0]
	cbnz w5, 1b
	mov w0, w3
	ret

	.globl ww.atomic_compare_swap_32
ww.atomic_compare_swap_32:
1:	ldaxr w3, [x0]
	cmp w3, w1
	b.ne 2f
	stlxr w5, w2, [x0]
	cbnz w5, 1b
2:	mov w0, w3
	ret

	.globl ww.atomic_and_32
ww.atomic_and_32:
1:	ldaxr w3, [x0]
	and w4, w3, w1
	stlxr w5, w4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_or_32
ww.atomic_or_32:
1:	ldaxr w3, [x0]
	orr w4, w3, w1
	stlxr w5, w4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_xor_32
ww.atomic_xor_32:
1:	ldaxr w3, [x0]
	eor w4, w3, w1
	stlxr w5, w4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_load_64
ww.atomic_load_64:
	ldar x0, [x0]
	ret

	.globl ww.atomic_swap_64
ww.atomic_swap_64:
1:	ldaxr x3, [x0]
	stlxr w5, x1, [x0]
	cbnz w5, 1b
	mov x0, x3
	ret

	.globl ww.atomic_add_64
ww.atomic_add_64:
1:	ldaxr x3, [x0]
	add x4, x3, x1
	stlxr w5, x4, [x0]
	cbnz w5, 1b
	mov x0, x3
	ret

	.globl ww.atomic_compare_swap_64
ww.atomic_compare_swap_64:
1:	ldaxr x3, [x0]
	cmp x3, x1
	b.ne 2f
	stlxr w5, x2, [x0]
	cbnz w5, 1b
2:	mov x0, x3
	ret

	.globl ww.atomic_and_64
ww.atomic_and_64:
1:	ldaxr x3, [x0]
	and x4, x3, x1
	stlxr w5, x4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_or_64
ww.atomic_or_64:
1:	ldaxr x3, [x0]
	orr x4, x3, x1
	stlxr w5, x4, [x0]
	cbnz w5, 1b
	ret

	.globl ww.atomic_xor_64
ww.atomic_xor_64:
1:	ldaxr x3, [x0]
	eor x4, x3, x1
	stlxr w5, x4, [x0]
	cbnz w5, 1b
	ret
