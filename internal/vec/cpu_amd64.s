//go:build !purego

#include "textflag.h"

// func readMXCSR() uint32
TEXT ·readMXCSR(SB), NOSPLIT, $0-4
	STMXCSR ret+0(FP)
	RET

// func writeMXCSR(state uint32)
TEXT ·writeMXCSR(SB), NOSPLIT, $0-4
	LDMXCSR state+0(FP)
	RET
