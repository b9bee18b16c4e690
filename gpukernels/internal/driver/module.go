//go:build cuda && linux

package driver

/*
#include <cuda.h>
#include <string.h>

// The linker writes to its options until it is destroyed, so they cannot be Go's memory.
static CUresult compileAndLoad(CUmodule *module, char *ptx, size_t size, char *log, size_t logSize) {
	CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
	void *values[] = {log, (void *)logSize}, *image;
	if (size > 4 && memcmp(ptx, "\177ELF", 4) == 0) return cuModuleLoadData(module, ptx);
	CUlinkState linker;
	CUresult code = cuLinkCreate(2, options, values, &linker);
	if (code != CUDA_SUCCESS) return code;
	code = cuLinkAddData(linker, CU_JIT_INPUT_PTX, ptx, size, "ptx", 0, NULL, NULL);
	if (code == CUDA_SUCCESS) code = cuLinkComplete(linker, &image, &size);
	if (code == CUDA_SUCCESS) code = cuModuleLoadData(module, image);
	cuLinkDestroy(linker);
	return code;
}
*/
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

// LoadModule compiles PTX for the card, or takes the result from the driver's cache. It goes
// through the driver's linker, which unlike its loader compiles several modules at once.
// A cubin is loaded as it is.
func (c *Card) LoadModule(ptx string) (*Module, error) {
	source, log := C.CString(ptx), make([]C.char, 16<<10)
	defer C.free(unsafe.Pointer(source))
	var module cu.Module
	// gorgonia.org/cu hides the handle as its Module's only field.
	handle := (*C.CUmodule)(unsafe.Pointer(&module))
	code := C.compileAndLoad(handle, source, C.size_t(len(ptx)+1), &log[0], C.size_t(len(log)-1))
	if err := check("compiling the kernels", code); err != nil {
		if text := strings.TrimSpace(C.GoString(&log[0])); text != "" {
			err = fmt.Errorf("%w: %s", err, strings.ReplaceAll(text, "\n", "; "))
		}
		return nil, err
	}
	return &Module{c, module}, nil
}

// Variable finds a global or constant variable.
func (m *Module) Variable(name string) (Pointer, error) {
	address, _, err := m.module.Global(name)
	return Pointer(address), explain("cuModuleGetGlobal of "+name, err)
}

// Kernel is an entry point of a Module.
type Kernel struct {
	name     string
	function cu.Function

	MostShared int // bytes that a launch can ask for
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
	k := &Kernel{name, function, m.card.SharedPerBlock - static}
	code := C.cuFuncSetAttribute(k.handle(), C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(k.MostShared))
	return k, check("cuFuncSetAttribute of "+name, code)
}

// handle serves the calls that gorgonia.org/cu lacks. That package hides the handle as a Function's only field.
func (k *Kernel) handle() C.CUfunction { return *(*C.CUfunction)(unsafe.Pointer(&k.function)) }

// BlocksPerMultiprocessor returns how many blocks of the given shape a multiprocessor runs at once.
func (k *Kernel) BlocksPerMultiprocessor(threads, sharedBytes int) (int, error) {
	blocks, err := k.function.MaxActiveBlocksPerMultiProcessor(threads, int64(sharedBytes))
	return blocks, explain("cuOccupancyMaxActiveBlocksPerMultiprocessor of "+k.name, err)
}
