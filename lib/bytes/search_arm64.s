// The skip_pairs of search.ww: 16 places at a time with NEON. The last vector overlaps
// the one before, so only a text with fewer than 16 places is left undone.

	.section .text.ww.bytes.skip_pairs,"ax"
	.globl ww.bytes.skip_pairs
	.type ww.bytes.skip_pairs, %function
ww.bytes.skip_pairs:
	mov x5, x0			// text in x0, n in x1, first in w2, last in w3, gap in x4
	mov x0, #0
	subs x6, x1, #16
	b.lo .Lreturn
	add x4, x5, x4
	dup v0.16b, w2
	dup v1.16b, w3
.Lnext:
	ldr q2, [x5, x0]
	ldr q3, [x4, x0]
	cmeq v2.16b, v2.16b, v0.16b
	cmeq v3.16b, v3.16b, v1.16b
	and v2.16b, v2.16b, v3.16b
	shrn v2.8b, v2.8h, #4		// four bits for each place
	fmov x2, d2
	cbnz x2, .Lhit
	add x0, x0, #16
	cmp x0, x6
	b.ls .Lnext
	cmp x0, x1
	csel x0, x6, x0, ne
	b.ne .Lnext
.Lreturn:
	ret
.Lhit:
	rbit x2, x2
	clz x2, x2
	add x0, x0, x2, lsr #2
	ret
	.size ww.bytes.skip_pairs, .-ww.bytes.skip_pairs
