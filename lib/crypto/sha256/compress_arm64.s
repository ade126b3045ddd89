// The compress_natively of sha256.ww, with the SHA-256 instructions.
//
// sha256h and sha256h2 do four rounds, for the halves ABCD in v0 and EFGH in v1.
// v4 to v7 hold the next sixteen words of the schedule.

	.set .LHAS_SHA256, 1		// the bit in rt.cpu_extras

	.arch armv8-a+sha2
	.section .text.ww.sha256.compress,"ax"
	.globl ww.sha256.compress
	.type ww.sha256.compress, %function
ww.sha256.compress:
	adrp x4, rt.cpu_extras
	ldrb w4, [x4, :lo12:rt.cpu_extras]
	tbz w4, #.LHAS_SHA256, .Lrefuse
	ldp q0, q1, [x0]

.Lnext_block:
	mov v16.16b, v0.16b
	mov v17.16b, v1.16b
	ldp q4, q5, [x1], #32
	ldp q6, q7, [x1], #32
	rev32 v4.16b, v4.16b
	rev32 v5.16b, v5.16b
	rev32 v6.16b, v6.16b
	rev32 v7.16b, v7.16b
	mov x4, #0

.Lfour_rounds:
	ldr q2, [x3, x4]
	add v2.4s, v2.4s, v4.4s
	mov v3.16b, v0.16b
	sha256h q0, q1, v2.4s
	sha256h2 q1, q3, v2.4s
	mov v2.16b, v4.16b
	cmp x4, #192
	b.hs .Lshift			// the schedule is complete
	sha256su0 v2.4s, v5.4s
	sha256su1 v2.4s, v6.4s, v7.4s
.Lshift:
	mov v4.16b, v5.16b
	mov v5.16b, v6.16b
	mov v6.16b, v7.16b
	mov v7.16b, v2.16b
	add x4, x4, #16
	cmp x4, #256
	b.lo .Lfour_rounds

	add v0.4s, v0.4s, v16.4s
	add v1.4s, v1.4s, v17.4s
	subs x2, x2, #1
	b.ne .Lnext_block

	stp q0, q1, [x0]
	mov w0, #1
	ret
.Lrefuse:
	mov w0, #0
	ret
	.size ww.sha256.compress, .-ww.sha256.compress
