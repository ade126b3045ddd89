	ldr x0, [x1]
