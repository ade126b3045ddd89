	jmp 1f # ERROR "no label 1: comes after this"
	jmp .Lgone # ERROR "the local label .Lgone is not defined"
