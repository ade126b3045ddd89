	jmp 1b # ERROR "no label 1: comes before this"
a:
a: # ERROR "a is already defined, on line 2"
