	.globl a
a = 1; # ERROR "other files can see a only if it names a place in this file"
