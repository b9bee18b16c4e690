//go:build cuda && linux

package nvrtc

/*
#cgo LDFLAGS: -ldl
#include "library.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unsafe"
)

const fileVariable = "GPREG_NVRTC"

var load = sync.OnceValue(func() error { return loadFrom(os.Getenv(fileVariable)) })

// usualFiles returns the names to try on the loader's path, and then in the toolkits' folders.
func usualFiles() (files []string) {
	folders := []string{""}
	for _, prefix := range []string{os.Getenv("CUDA_HOME"), "/usr/local/cuda", os.Getenv("CONDA_PREFIX")} {
		if prefix != "" {
			folders = append(folders, filepath.Join(prefix, "lib64"), filepath.Join(prefix, "lib"))
		}
	}
	// The oldest comes first, since a driver refuses code that is newer than itself.
	for _, name := range []string{"libnvrtc.so.12", "libnvrtc.so.13", "libnvrtc.so"} {
		for _, folder := range folders {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files
}

// loadFrom loads the given file or, given none, the first of the usual ones.
func loadFrom(file string) error {
	candidates := []string{file}
	if file == "" {
		candidates = usualFiles()
	}
	var err error
	for _, candidate := range candidates {
		complaint := open(candidate)
		if complaint == nil {
			return openBuiltins(filepath.Dir(candidate))
		}
		err = cmp.Or(err, complaint)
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
	version, err := loadedVersion()
	if err != nil {
		return err
	}
	name := C.CString(filepath.Join(folder, "libnvrtc-builtins.so."+version))
	defer C.free(unsafe.Pointer(name))
	C.dlopen(name, C.RTLD_NOW|C.RTLD_LOCAL)
	return nil
}

// Version returns the CUDA version that NVRTC belongs to, such as "12.0".
func Version() (string, error) {
	if err := load(); err != nil {
		return "", err
	}
	return loadedVersion()
}

func loadedVersion() (string, error) {
	var major, minor C.int
	err := check("nvrtcVersion", C.gpreg_nvrtcVersion(&major, &minor))
	return fmt.Sprintf("%d.%d", major, minor), err
}

func check(call string, code C.int) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s", call, C.GoString(C.gpreg_nvrtcGetErrorString(code)))
}
