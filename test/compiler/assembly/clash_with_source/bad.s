	.globl twice
twice:; # ERROR "twice is already defined by another file of this package"
	ret
