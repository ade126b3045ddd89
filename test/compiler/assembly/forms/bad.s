	mov %rax, %ecx # ERROR "mov does not take %rax and %ecx"
	mov $1, (%rax) # ERROR "mov needs a size suffix here: b, w, l or q"
	jmp 16 # ERROR "expected a label or a symbol to branch to; an indirect branch needs a *"
