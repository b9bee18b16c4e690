//go:build cuda && linux

package driver

// #include <cuda.h>
import "C"

import (
	"fmt"
	"unsafe"

	"gorgonia.org/cu"
)

// Pointer is an address in a card's memory.
type Pointer uint64

func (c *Card) FreeMemory() (int64, error) {
	free, _, err := cu.MemInfo()
	return free, explain("cuMemGetInfo", err)
}

// Alloc reserves uninitialised memory on the card, aligned to 256 bytes. No bytes give the zero Pointer.
func Alloc(bytes int) (Pointer, error) {
	if bytes == 0 {
		return 0, nil
	}
	address, err := cu.MemAlloc(int64(bytes))
	if err != nil {
		return 0, explain(fmt.Sprintf("cuMemAlloc of %d bytes", bytes), err)
	}
	return Pointer(address), nil
}

// Free releases what Alloc returned. It does nothing for the zero Pointer.
func (p Pointer) Free() error {
	if p == 0 {
		return nil
	}
	return explain("cuMemFree", cu.MemFree(cu.DevicePtr(p)))
}

// AllocPinned reserves uninitialised host memory that the card can copy to and from while the host
// works on, and that kernels can use at the same address. It lies outside Go's heap,
// so it must hold no Go pointers. No bytes give nil.
func AllocPinned(bytes int) ([]byte, error) {
	if bytes == 0 {
		return nil, nil
	}
	var start unsafe.Pointer
	code := C.cuMemAllocHost(&start, C.size_t(bytes))
	if code == C.CUDA_SUCCESS {
		return unsafe.Slice((*byte)(start), bytes), nil
	}
	call := fmt.Sprintf("cuMemAllocHost of %d bytes", bytes)
	if code == C.CUDA_ERROR_OUT_OF_MEMORY {
		return nil, &callError{call, code, "free some of the computer's main memory, or use fewer rows or a smaller population"}
	}
	return nil, check(call, code)
}

// FreePinned releases what AllocPinned returned; b must start where that did. It does nothing for nil.
func FreePinned(b []byte) error {
	if b == nil {
		return nil
	}
	return explain("cuMemFreeHost", cu.MemFreeHost(unsafe.Pointer(unsafe.SliceData(b))))
}
