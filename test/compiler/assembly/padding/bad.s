	.balign 3; # ERROR "the alignment 3 is not a power of two"
	.p2align 13; # ERROR "expected a number from 0 to 12, not 13"
	.zero x; # ERROR "expected a number here, not an address"
	.zero 1<<39; # ERROR "a file may have at most 64 MiB of filling and alignment; large buffers go in .bss"
	nop
