//go:build cuda && linux

package nvrtc

// #include "library.h"
import "C"

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unsafe"
)

// Output is a compiled source. It has a cubin if the options name a real architecture, such as sm_90.
type Output struct{ PTX, Cubin string }

// Compile compiles source. Messages call the source name, and it may include the headers by
// their keys. The error of a failed compilation holds the compiler's log.
func Compile(name, source string, headers map[string]string, options []string) (Output, error) {
	if err := load(); err != nil {
		return Output{}, err
	}
	var copies cStrings
	defer copies.free()
	var headerNames, headerTexts, flags []*C.char
	for _, header := range slices.Sorted(maps.Keys(headers)) {
		headerNames = append(headerNames, copies.add(header))
		headerTexts = append(headerTexts, copies.add(headers[header]))
	}
	for _, option := range options {
		flags = append(flags, copies.add(option))
	}

	var program unsafe.Pointer
	code := C.gpreg_nvrtcCreateProgram(&program, copies.add(source), copies.add(name),
		C.int(len(headers)), unsafe.SliceData(headerTexts), unsafe.SliceData(headerNames))
	if err := check("nvrtcCreateProgram", code); err != nil {
		return Output{}, err
	}
	defer C.gpreg_nvrtcDestroyProgram(&program)

	code = C.gpreg_nvrtcCompileProgram(program, C.int(len(flags)), unsafe.SliceData(flags))
	if err := check("compiling "+name, code); err != nil {
		return Output{}, fmt.Errorf("%w\n%s", err, readLog(program))
	}
	ptx, err := readPTX(program)
	if err != nil {
		return Output{}, err
	}
	cubin, err := readCubin(program)
	return Output{ptx, cubin}, err
}

// Architectures returns the compute capabilities that NVRTC knows, such as 90, in rising order.
func Architectures() ([]int, error) {
	if err := load(); err != nil {
		return nil, err
	}
	var count C.int
	if err := check("nvrtcGetNumSupportedArchs", C.gpreg_nvrtcGetNumSupportedArchs(&count)); err != nil {
		return nil, err
	}
	known, architectures := make([]C.int, count+1), make([]int, count)
	err := check("nvrtcGetSupportedArchs", C.gpreg_nvrtcGetSupportedArchs(&known[0]))
	for i := range architectures {
		architectures[i] = int(known[i])
	}
	return architectures, err
}

func readCubin(program unsafe.Pointer) (string, error) {
	var size C.size_t
	if err := check("nvrtcGetCUBINSize", C.gpreg_nvrtcGetCUBINSize(program, &size)); err != nil || size == 0 {
		return "", err
	}
	cubin := make([]C.char, size)
	err := check("nvrtcGetCUBIN", C.gpreg_nvrtcGetCUBIN(program, &cubin[0]))
	return C.GoStringN(&cubin[0], C.int(size)), err
}

func readPTX(program unsafe.Pointer) (string, error) {
	var size C.size_t
	if err := check("nvrtcGetPTXSize", C.gpreg_nvrtcGetPTXSize(program, &size)); err != nil {
		return "", err
	}
	text := make([]C.char, size+1)
	if err := check("nvrtcGetPTX", C.gpreg_nvrtcGetPTX(program, &text[0])); err != nil {
		return "", err
	}
	return C.GoString(&text[0]), nil
}

// readLog returns the compiler's log, or the reason that it cannot be read.
func readLog(program unsafe.Pointer) string {
	var size C.size_t
	if err := check("nvrtcGetProgramLogSize", C.gpreg_nvrtcGetProgramLogSize(program, &size)); err != nil {
		return err.Error()
	}
	text := make([]C.char, size+1)
	if err := check("nvrtcGetProgramLog", C.gpreg_nvrtcGetProgramLog(program, &text[0])); err != nil {
		return err.Error()
	}
	return strings.TrimSpace(C.GoString(&text[0]))
}

// cStrings owns copies of strings in C memory.
type cStrings []*C.char

func (c *cStrings) add(s string) *C.char {
	copied := C.CString(s)
	*c = append(*c, copied)
	return copied
}

func (c *cStrings) free() {
	for _, copied := range *c {
		C.free(unsafe.Pointer(copied))
	}
}
