	frobq %rax # ERROR "frobq"
	movq %rax, %nope # ERROR "nope"
	ret
