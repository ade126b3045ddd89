// For all the compiler knows, this changes what it is given.
	.globl blind_touch
blind_touch:
	ret
