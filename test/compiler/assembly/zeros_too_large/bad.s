	.bss
	.zero 1<<40
more:
	.zero 1<<40; # ERROR "a section may reserve at most 1099511627776 bytes"
end:
