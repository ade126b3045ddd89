// Copying, filling, comparing and searching memory with NEON.
//
// Each routine covers a length with two accesses of one width, one from each
// end, that overlap in the middle. So there are no byte loops for the tails, and
// nothing outside the given range is touched.

// memmove(dst, src, n). Up to 64 bytes are all loaded before any is stored, so
// only longer copies care about the direction.
	.section .text.rt.memmove,"ax"
	.globl rt.memmove
	.type rt.memmove, %function
rt.memmove:
	add x3, x1, x2			// the end of the source
	add x4, x0, x2			// the end of the target
	cmp x2, #16
	b.lo .Lmove_under16
	cmp x2, #32
	b.hi .Lmove_over32
	ldr q0, [x1]
	ldur q1, [x3, #-16]
	str q0, [x0]
	stur q1, [x4, #-16]
	ret
.Lmove_under16:
	tbz w2, #3, .Lmove_under8
	ldr x5, [x1]
	ldur x6, [x3, #-8]
	str x5, [x0]
	stur x6, [x4, #-8]
	ret
.Lmove_under8:
	tbz w2, #2, .Lmove_under4
	ldr w5, [x1]
	ldur w6, [x3, #-4]
	str w5, [x0]
	stur w6, [x4, #-4]
	ret
.Lmove_under4:
	cbz w2, .Lmove_done
	lsr x2, x2, #1
	ldrb w5, [x1]
	ldurb w6, [x3, #-1]
	ldrb w7, [x1, x2]
	strb w5, [x0]
	sturb w6, [x4, #-1]
	strb w7, [x0, x2]
.Lmove_done:
	ret

// The first and last 32 bytes wait in q0 to q3 while a loop copies the rest, to aligned addresses.
.Lmove_over32:
	ldp q0, q1, [x1]
	ldp q2, q3, [x3, #-32]
	cmp x2, #64
	b.ls .Lmove_ends
	add x7, x0, #32			// the rest starts here
	sub x8, x4, #32			// and ends here
	sub x6, x0, x1
	cmp x6, x2
	b.lo .Lmove_backward
	and x5, x7, #-16
	sub x6, x5, x6
.Lmove_up:
	ldp q4, q5, [x6], #32
	stp q4, q5, [x5], #32
	cmp x5, x8
	b.lo .Lmove_up
.Lmove_ends:
	stp q0, q1, [x0]
	stp q2, q3, [x4, #-32]
	ret
.Lmove_backward:
	add x5, x8, #15
	and x5, x5, #-16
	sub x6, x5, x6
.Lmove_down:
	ldp q4, q5, [x6, #-32]!
	stp q4, q5, [x5, #-32]!
	cmp x5, x7
	b.hi .Lmove_down
	b .Lmove_ends
	.size rt.memmove, .-rt.memmove

// memset(dst, byte, n)
	.section .text.rt.memset,"ax"
	.globl rt.memset
	.type rt.memset, %function
rt.memset:
	dup v0.16b, w1
	add x4, x0, x2
	cmp x2, #16
	b.lo .Lset_under16
	str q0, [x0]
	cmp x2, #32
	b.hi .Lset_over32
	stur q0, [x4, #-16]
	ret
.Lset_over32:
	sub x4, x4, #32
	add x0, x0, #16
	and x0, x0, #-16
	cmp x0, x4
	b.hs .Lset_last
.Lset_next:
	stp q0, q0, [x0], #32
	cmp x0, x4
	b.lo .Lset_next
.Lset_last:
	stp q0, q0, [x4]
	ret
.Lset_under16:
	tbz w2, #3, .Lset_under8
	str d0, [x0]
	stur d0, [x4, #-8]
	ret
.Lset_under8:
	tbz w2, #2, .Lset_under4
	str s0, [x0]
	stur s0, [x4, #-4]
	ret
.Lset_under4:
	cbz w2, .Lset_done
	lsr x2, x2, #1
	strb w1, [x0]
	sturb w1, [x4, #-1]
	strb w1, [x0, x2]
.Lset_done:
	ret
	.size rt.memset, .-rt.memset

// memequal(a, b, n)
	.section .text.rt.memequal,"ax"
	.globl rt.memequal
	.type rt.memequal, %function
rt.memequal:
	add x3, x0, x2
	add x4, x1, x2
	cmp x2, #16
	b.hs .Lequal_vectors
	tbz w2, #3, .Lequal_under8
	ldr x5, [x0]
	ldr x6, [x1]
	ldur x7, [x3, #-8]
	ldur x8, [x4, #-8]
.Lequal_pairs:
	cmp x5, x6
	ccmp x7, x8, #0, eq
	cset w0, eq
	ret
.Lequal_under8:
	tbz w2, #2, .Lequal_under4
	ldr w5, [x0]
	ldr w6, [x1]
	ldur w7, [x3, #-4]
	ldur w8, [x4, #-4]
	b .Lequal_pairs
.Lequal_under4:
	cbz w2, .Lequal_if_zero
	lsr x2, x2, #1
	ldrb w5, [x0]
	ldrb w6, [x1]
	ldrb w7, [x0, x2]
	ldrb w8, [x1, x2]
	ldurb w3, [x3, #-1]
	ldurb w4, [x4, #-1]
	bfi w7, w3, #8, #8
	bfi w8, w4, #8, #8
	b .Lequal_pairs
.Lequal_vectors:
	cmp x2, #32
	b.hi .Lequal_long
	ldr q0, [x0]
	ldr q2, [x1]
	ldur q1, [x3, #-16]
	ldur q3, [x4, #-16]
	b .Lequal_last
.Lequal_long:
	sub x3, x3, #32
.Lequal_next:
	ldp q0, q1, [x0], #32
	ldp q2, q3, [x1], #32
	eor v0.16b, v0.16b, v2.16b
	eor v1.16b, v1.16b, v3.16b
	orr v0.16b, v0.16b, v1.16b
	umaxp v0.4s, v0.4s, v0.4s
	fmov x2, d0
	cbnz x2, .Lequal_if_zero
	cmp x0, x3
	b.lo .Lequal_next
	ldp q0, q1, [x3]
	ldp q2, q3, [x4, #-32]
.Lequal_last:
	eor v0.16b, v0.16b, v2.16b
	eor v1.16b, v1.16b, v3.16b
	orr v0.16b, v0.16b, v1.16b
	umaxp v0.4s, v0.4s, v0.4s
	fmov x2, d0
.Lequal_if_zero:
	cmp x2, #0
	cset w0, eq
	ret
	.size rt.memequal, .-rt.memequal

// find_byte(data, byte, n) gives the offset of the first such byte, or n. A loop
// passes over 32 bytes at a time, and leaves a hit or the tail to one that takes 16.
// There shrn leaves four bits for each byte that matches.
	.section .text.rt.find_byte,"ax"
	.globl rt.find_byte
	.type rt.find_byte, %function
rt.find_byte:
	mov x3, x0
	mov x0, #0
	subs x4, x2, #16		// where the last vector starts
	b.lo .Lfind_short
	dup v0.16b, w1
	subs x5, x2, #32
	b.lo .Lfind_next
.Lfind_wide:
	add x6, x3, x0
	ldp q1, q2, [x6]
	cmeq v1.16b, v1.16b, v0.16b
	cmeq v2.16b, v2.16b, v0.16b
	orr v1.16b, v1.16b, v2.16b
	umaxp v1.4s, v1.4s, v1.4s
	fmov x6, d1
	cbnz x6, .Lfind_next
	add x0, x0, #32
	cmp x0, x5
	b.ls .Lfind_wide
	b .Lfind_rest
.Lfind_next:
	ldr q1, [x3, x0]
	cmeq v1.16b, v1.16b, v0.16b
	shrn v1.8b, v1.8h, #4
	fmov x6, d1
	cbnz x6, .Lfind_hit
	add x0, x0, #16
.Lfind_rest:
	cmp x0, x2
	b.eq .Lfind_done
	cmp x0, x4
	csel x0, x0, x4, ls
	b .Lfind_next
.Lfind_hit:
	rbit x6, x6
	clz x6, x6
	add x0, x0, x6, lsr #2
	ret
.Lfind_short:
	cmp x0, x2
	b.eq .Lfind_done
	ldrb w6, [x3, x0]
	cmp w6, w1, uxtb
	b.eq .Lfind_done
	add x0, x0, #1
	b .Lfind_short
.Lfind_done:
	ret
	.size rt.find_byte, .-rt.find_byte
