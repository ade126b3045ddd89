// The CRC-32 instructions, for divide_arm64.ww.

	.arch armv8-a+crc

	.section .text.ww.crc32.can_divide,"ax"
	.globl ww.crc32.can_divide
	.type ww.crc32.can_divide, %function
ww.crc32.can_divide:
	adrp x0, rt.cpu_extras
	ldrb w0, [x0, :lo12:rt.cpu_extras]
	and w0, w0, #1
	ret
	.size ww.crc32.can_divide, .-ww.crc32.can_divide

	.section .text.ww.crc32.divide_ieee,"ax"
	.globl ww.crc32.divide_ieee
	.type ww.crc32.divide_ieee, %function
ww.crc32.divide_ieee:
1:	ldp x3, x4, [x1], #16
	crc32x w0, w0, x3
	crc32x w0, w0, x4
	subs x2, x2, #1
	b.ne 1b
	ret
	.size ww.crc32.divide_ieee, .-ww.crc32.divide_ieee

	.section .text.ww.crc32.divide_iscsi,"ax"
	.globl ww.crc32.divide_iscsi
	.type ww.crc32.divide_iscsi, %function
ww.crc32.divide_iscsi:
1:	ldp x3, x4, [x1], #16
	crc32cx w0, w0, x3
	crc32cx w0, w0, x4
	subs x2, x2, #1
	b.ne 1b
	ret
	.size ww.crc32.divide_iscsi, .-ww.crc32.divide_iscsi
