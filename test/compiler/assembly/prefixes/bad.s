	lock add %eax, %ecx # ERROR "lock needs an instruction that reads and writes memory, which this add does not"
	lea %fs:8, %rax # ERROR "lea ignores %fs: load the thread pointer from %fs:0 and add it"
	rep nop # ERROR "nop cannot be repeated: it is not a string instruction"
