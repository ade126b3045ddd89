	.data
	.byte 256; # ERROR "256 does not fit in 8 bits"
	.byte x; # ERROR "an address does not fit in 8 bits"
	.quad x + y; # ERROR "two addresses cannot be added"
	.quad x - y; # ERROR "data can hold a symbol, plus a number, minus a label of this section, and no more"
	.quad x * 2; # ERROR "* needs numbers, not addresses"
	.quad 1 / 0; # ERROR "division by zero"
