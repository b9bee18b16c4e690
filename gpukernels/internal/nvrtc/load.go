//go:build cuda && linux

package nvrtc

/*
#cgo LDFLAGS: -ldl
#include "library.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unsafe"
)

const fileVariable = "GPREG_NVRTC"

var load = sync.OnceValue(func() error { return loadFrom(os.Getenv(fileVariable)) })

// loadFrom loads the given file or, given none, searches the loader's path.
func loadFrom(file string) error {
	// The oldest comes first, since a driver refuses PTX that is newer than itself.
	candidates := []string{"libnvrtc.so.12", "libnvrtc.so.13", "libnvrtc.so"}
	if file != "" {
		candidates = []string{file}
	}
	var err error
	for _, candidate := range candidates {
		if err = open(candidate); err == nil {
			return openBuiltins(filepath.Dir(candidate))
		}
	}
	return fmt.Errorf("NVIDIA's run-time compiler, NVRTC, was not found (%w); install the CUDA toolkit or "+
		"conda-forge's cuda-nvrtc, and set %s to its libnvrtc.so.12 file", err, fileVariable)
}

func open(file string) error {
	name := C.CString(file)
	defer C.free(unsafe.Pointer(name))
	if complaint := C.gpreg_load_nvrtc(name); complaint != nil {
		defer C.free(unsafe.Pointer(complaint))
		return errors.New(C.GoString(complaint))
	}
	return nil
}

// openBuiltins loads the companion library from NVRTC's own folder, where not every build of NVRTC
// looks. If it is not there NVRTC may yet find it, and otherwise says so in its log.
func openBuiltins(folder string) error {
	major, minor, err := loadedVersion()
	if err != nil {
		return err
	}
	name := C.CString(filepath.Join(folder, fmt.Sprintf("libnvrtc-builtins.so.%d.%d", major, minor)))
	defer C.free(unsafe.Pointer(name))
	C.dlopen(name, C.RTLD_NOW|C.RTLD_LOCAL)
	return nil
}

// Version returns the CUDA version that NVRTC belongs to, such as "12.0".
func Version() (string, error) {
	if err := load(); err != nil {
		return "", err
	}
	major, minor, err := loadedVersion()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d.%d", major, minor), nil
}

func loadedVersion() (major, minor C.int, err error) {
	err = check("nvrtcVersion", C.gpreg_nvrtcVersion(&major, &minor))
	return major, minor, err
}

func check(call string, code C.int) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s", call, C.GoString(C.gpreg_nvrtcGetErrorString(code)))
}
