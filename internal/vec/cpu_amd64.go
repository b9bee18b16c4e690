//go:build !purego

package vec

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// assemblies returns the widths that this processor can run, the fastest last.
func assemblies() []*Kernels[float32] {
	x86 := &cpu.X86
	switch {
	case !x86.HasAVX2 || !x86.HasFMA:
		return nil
	case !x86.HasAVX512F || !x86.HasAVX512DQ || !x86.HasAVX512VL:
		return []*Kernels[float32]{newAVX2()}
	}
	return []*Kernels[float32]{newAVX2(), newAVX512()}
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

// Prefetch begins to bring some memory into the cache, and does not wait.
//
//go:noescape
func Prefetch(memory unsafe.Pointer, bytes int)

func readMXCSR() uint32
func writeMXCSR(state uint32)
