	frob x0 // ERROR "unknown instruction frob"
	ldr x0, [w1] // ERROR "an address starts with sp or a 64-bit register, not w1"
	ret
