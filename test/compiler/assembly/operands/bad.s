	frob %rax # ERROR "unknown instruction frob"
	mov %ah, %al # ERROR "unknown register %ah"
	mov %rax %rcx # ERROR "expected a comma or the end of the statement, found %"
	jmp %rax # ERROR "an indirect jump or call needs a * before its operand"
