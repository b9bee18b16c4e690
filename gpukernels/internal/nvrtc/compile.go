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

// Compile turns source into PTX. Messages call the source name, and it may include the headers by
// their keys. The error of a failed compilation holds the compiler's log.
func Compile(name, source string, headers map[string]string, options []string) (ptx string, err error) {
	if err := load(); err != nil {
		return "", err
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
		return "", err
	}
	defer C.gpreg_nvrtcDestroyProgram(&program)

	code = C.gpreg_nvrtcCompileProgram(program, C.int(len(flags)), unsafe.SliceData(flags))
	if err := check("compiling "+name, code); err != nil {
		return "", fmt.Errorf("%w\n%s", err, readLog(program))
	}
	return readPTX(program)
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
