//go:build !purego

package vec

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

func fastest() *Kernels[float32] {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return newAVX2()
	}
	return twin32
}

// Bits of the MXCSR register.
const (
	denormalsAreZero = 1 << 6
	flushToZero      = 1 << 15
)

// FlushDenormals runs do with denormal inputs and results taken as zero, since
// they can slow an instruction a hundredfold. That holds for all floating point
// in do, float64 too, but not in goroutines that it starts.
func FlushDenormals(do func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	saved := readMXCSR()
	defer writeMXCSR(saved)
	writeMXCSR(saved | denormalsAreZero | flushToZero)
	do()
}

func readMXCSR() uint32
func writeMXCSR(state uint32)
