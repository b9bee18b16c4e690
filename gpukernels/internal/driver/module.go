//go:build cuda && linux

package driver

// #include <cuda.h>
import "C"

import (
	"fmt"
	"strings"
	"unsafe"

	"gorgonia.org/cu"
)

// Module is PTX compiled for one card. It lasts as long as the card's context.
type Module struct {
	card   *Card
	module cu.Module
}

// LoadModule compiles PTX for the card, or takes the result from the driver's cache.
func (c *Card) LoadModule(ptx string) (*Module, error) {
	// gorgonia.org/cu passes the log's address as an integer, which is safe only for C memory.
	const logSize = 16 << 10
	log := (*C.char)(C.malloc(logSize))
	defer C.free(unsafe.Pointer(log))
	buffer := unsafe.Slice((*byte)(unsafe.Pointer(log)), logSize)
	clear(buffer)

	module, err := cu.LoadDataEx(ptx, &cu.JITErrorLogBuffer{Buffer: buffer[:logSize-1]})
	if err != nil {
		err = explain("cuModuleLoadDataEx", err)
		if text := strings.TrimSpace(C.GoString(log)); text != "" {
			err = fmt.Errorf("%w: %s", err, strings.Join(strings.Fields(strings.ReplaceAll(text, "\n", "; ")), " "))
		}
		return nil, err
	}
	return &Module{c, module}, nil
}

// Kernel is an entry point of a Module.
type Kernel struct {
	name     string
	function cu.Function
}

// Kernel finds an entry point, and lets it ask for all the shared memory that a block can have.
func (m *Module) Kernel(name string) (*Kernel, error) {
	function, err := m.module.Function(name)
	if err != nil {
		return nil, explain("cuModuleGetFunction of "+name, err)
	}
	static, err := function.Attribute(cu.SharedSizeBytes)
	if err != nil {
		return nil, explain("cuFuncGetAttribute of "+name, err)
	}
	// gorgonia.org/cu cannot set attributes, and hides the handle as its Function's only field.
	handle := *(*C.CUfunction)(unsafe.Pointer(&function))
	code := C.cuFuncSetAttribute(handle, C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(m.card.SharedPerBlock-static))
	if err := check("cuFuncSetAttribute of "+name, code); err != nil {
		return nil, err
	}
	return &Kernel{name, function}, nil
}

// BlocksPerMultiprocessor returns how many blocks of the given shape a multiprocessor runs at once.
func (k *Kernel) BlocksPerMultiprocessor(threads, sharedBytes int) (int, error) {
	blocks, err := k.function.MaxActiveBlocksPerMultiProcessor(threads, int64(sharedBytes))
	if err != nil {
		return 0, explain("cuOccupancyMaxActiveBlocksPerMultiprocessor of "+k.name, err)
	}
	return blocks, nil
}
