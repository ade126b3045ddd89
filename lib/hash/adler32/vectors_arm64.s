// The add_vectors of adler32.ww, with NEON.
//
// A step of 32 bytes adds their sum to the low sum. To the high sum it adds 32
// times the low sum as it was, and its bytes weighted from 32 down to 1.

	.section .text.ww.adler32.add_vectors,"ax"
	.globl ww.adler32.add_vectors
	.type ww.adler32.add_vectors, %function
ww.adler32.add_vectors:
	ands x2, x2, #-32
	b.eq .Ldone
	add x3, x1, x2
	ldr d1, [x0]			// the low sum
	movi v2.16b, #0			// the sum of its earlier values
	movi v3.16b, #0			// the weighted bytes, in lanes of 32 bits
	adrp x4, .Lweights
	add x4, x4, :lo12:.Lweights
	ldp q4, q5, [x4]
.Lnext:
	ldp q6, q7, [x1], #32
	add v2.2d, v2.2d, v1.2d
	uaddlp v0.8h, v6.16b
	uadalp v0.8h, v7.16b
	uaddlp v0.4s, v0.8h
	uadalp v1.2d, v0.4s
	umull v16.8h, v6.8b, v4.8b
	umlal2 v16.8h, v6.16b, v4.16b
	umlal v16.8h, v7.8b, v5.8b
	umlal2 v16.8h, v7.16b, v5.16b
	uadalp v3.4s, v16.8h
	cmp x1, x3
	b.lo .Lnext

	shl v2.2d, v2.2d, #5
	uadalp v2.2d, v3.4s
	// Add up the lanes of both sums at once.
	addp v1.2d, v1.2d, v2.2d
	fmov x3, d1
	umov x4, v1.d[1]
	ldr x5, [x0, #8]
	add x4, x4, x5
	stp x3, x4, [x0]
.Ldone:
	mov x0, x2
	ret
	.size ww.adler32.add_vectors, .-ww.adler32.add_vectors

	.section .rodata.ww.adler32.add_vectors
.Lweights:
	.byte 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17
	.byte 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1
