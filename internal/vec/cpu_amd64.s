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

// func Prefetch(memory unsafe.Pointer, bytes int)
TEXT ·Prefetch(SB), NOSPLIT, $0-16
	MOVQ memory+0(FP), AX
	MOVQ bytes+8(FP), BX
	ADDQ AX, BX
	ANDQ $-64, AX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JB         line
	RET
