	rep # ERROR "expected an instruction after rep"
