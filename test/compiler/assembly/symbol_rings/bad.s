	.set a, b; # ERROR "a is defined in terms of itself"
	.set b, a
	.byte a
