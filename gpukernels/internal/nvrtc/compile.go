//go:build cuda && linux

package nvrtc

// #include "library.h"
import "C"

import (
	"cmp"
	"errors"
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
		log, logErr := read("ProgramLog", func(size *C.size_t) C.int { return C.gpreg_nvrtcGetProgramLogSize(program, size) },
			func(text *C.char) C.int { return C.gpreg_nvrtcGetProgramLog(program, text) })
		return Output{}, errors.Join(fmt.Errorf("%w\n%s", err, strings.TrimRight(log, "\x00 \n")), logErr)
	}
	ptx, ptxErr := read("PTX", func(size *C.size_t) C.int { return C.gpreg_nvrtcGetPTXSize(program, size) },
		func(text *C.char) C.int { return C.gpreg_nvrtcGetPTX(program, text) })
	cubin, cubinErr := read("CUBIN", func(size *C.size_t) C.int { return C.gpreg_nvrtcGetCUBINSize(program, size) },
		func(text *C.char) C.int { return C.gpreg_nvrtcGetCUBIN(program, text) })
	return Output{strings.TrimRight(ptx, "\x00"), cubin}, cmp.Or(ptxErr, cubinErr)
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

// read returns one of a program's outputs, for which NVRTC has a call that gives the size and one that copies it.
func read(output string, getSize func(*C.size_t) C.int, get func(*C.char) C.int) (string, error) {
	var size C.size_t
	if err := check("nvrtcGet"+output+"Size", getSize(&size)); err != nil || size == 0 {
		return "", err
	}
	text := make([]C.char, size)
	err := check("nvrtcGet"+output, get(&text[0]))
	return C.GoStringN(&text[0], C.int(size)), err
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
