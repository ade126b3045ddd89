// The check_vectors of utf8.ww, with NEON. The method is that of Keiser and Lemire,
// "Validating UTF-8 in less than one instruction per byte".
//
// Nearly every fault shows in a pair of neighbouring bytes, and in only three of
// the pair's nibbles. Each nibble looks up the faults that it could be part of,
// and the pair has those that all three name.

	.set .LCUT, 0x01		// c0-ff, then anything but 80-bf
	.set .LSTRAY, 0x02		// 00-7f, then 80-bf
	.set .LLONG_2, 0x04		// c0-c1, then 80-bf
	.set .LLONG_3, 0x08		// e0, then 80-9f
	.set .LSURROGATE, 0x10		// ed, then a0-bf
	.set .LLARGE, 0x20		// f4-ff, then 90-bf
	.set .LRANGE_4, 0x40		// f0 or f5-ff, then 80-8f
// This one is right just where the byte is the third or fourth of a form.
	.set .LTWO_TAILS, 0x80		// 80-bf, then 80-bf

	.section .text.ww.utf8.check_vectors,"ax"
	.globl ww.utf8.check_vectors
	.type ww.utf8.check_vectors, %function
ww.utf8.check_vectors:
	mov x2, x0
	mov x0, #0
	ands x1, x1, #-16
	b.eq .Ldone
	adrp x3, .Ltables
	add x3, x3, :lo12:.Ltables
	ld1 {v16.16b, v17.16b, v18.16b}, [x3]
	movi v19.16b, #0x0f
	movi v20.16b, #0xe0 - 0x80
	movi v21.16b, #0xf0 - 0x80
	movi v22.16b, #0x80
	movi v1.16b, #0

.Lnext:
	// v1 has the bytes, and v0 those before. ASCII that follows ASCII has no fault.
	mov v0.16b, v1.16b
	ldr q1, [x2, x0]
	ext v2.16b, v0.16b, v1.16b, #15
	umaxp v3.16b, v1.16b, v2.16b
	umaxp v3.16b, v3.16b, v3.16b
	fmov x3, d3
	tst x3, #0x8080808080808080
	b.eq .Lpassed

	ushr v3.16b, v2.16b, #4
	and v2.16b, v2.16b, v19.16b
	ushr v4.16b, v1.16b, #4
	tbl v3.16b, {v16.16b}, v3.16b
	tbl v2.16b, {v17.16b}, v2.16b
	tbl v4.16b, {v18.16b}, v4.16b
	and v2.16b, v2.16b, v3.16b
	and v2.16b, v2.16b, v4.16b

	// The top bit stays set two bytes after e0-ff, and three after f0-ff.
	ext v3.16b, v0.16b, v1.16b, #14
	ext v4.16b, v0.16b, v1.16b, #13
	uqsub v3.16b, v3.16b, v20.16b
	uqsub v4.16b, v4.16b, v21.16b
	orr v3.16b, v3.16b, v4.16b
	and v3.16b, v3.16b, v22.16b
	eor v2.16b, v2.16b, v3.16b
	umaxp v2.4s, v2.4s, v2.4s
	fmov x3, d2
	cbnz x3, .Ldone
.Lpassed:
	add x0, x0, #16
	cmp x0, x1
	b.lo .Lnext
.Ldone:
	ret
	.size ww.utf8.check_vectors, .-ww.utf8.check_vectors

	.section .rodata.ww.utf8.check_vectors
	.set .LANY, .LCUT | .LSTRAY | .LTWO_TAILS
	.set .LPAST_F4, .LANY | .LLARGE | .LRANGE_4
	.set .LTAIL, .LSTRAY | .LLONG_2 | .LTWO_TAILS
.Ltables:
// By the high nibble of the first byte.
	.skip 8, .LSTRAY
	.skip 4, .LTWO_TAILS
	.byte .LCUT | .LLONG_2, .LCUT, .LCUT | .LLONG_3 | .LSURROGATE, .LCUT | .LLARGE | .LRANGE_4
// By its low nibble.
	.byte .LANY | .LLONG_2 | .LLONG_3 | .LRANGE_4, .LANY | .LLONG_2, .LANY, .LANY, .LANY | .LLARGE
	.skip 8, .LPAST_F4
	.byte .LPAST_F4 | .LSURROGATE, .LPAST_F4, .LPAST_F4
// By the high nibble of the second.
	.skip 8, .LCUT
	.byte .LTAIL | .LLONG_3 | .LRANGE_4, .LTAIL | .LLONG_3 | .LLARGE
	.skip 2, .LTAIL | .LSURROGATE | .LLARGE
	.skip 4, .LCUT
