	.section; # ERROR "expected the name of a section at the end of the statement"
	.section odd; # ERROR "the section odd needs flags: \"a\", \"aw\" or \"ax\""
	.section odd, 1; # ERROR "expected flags in quotes, such as \"aw\", found 1"
	.section .init_array.5; # ERROR ".init_array takes no priority"
	.bss
	nop; # ERROR "this section holds only zeros: reserve them with .zero"
