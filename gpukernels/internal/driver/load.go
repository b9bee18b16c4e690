//go:build cuda && linux

package driver

/*
#cgo CPPFLAGS: -I${SRCDIR}/include
#cgo LDFLAGS: -L${SRCDIR}/lib -ldl
#include "forward.h"
*/
import "C"

import (
	"fmt"
	"sync"
	"unsafe"

	"gorgonia.org/cu"
)

var loadDriver = sync.OnceValue(func() error {
	if complaint := C.gpreg_load_driver(); complaint != nil {
		defer C.free(unsafe.Pointer(complaint))
		return fmt.Errorf("no NVIDIA driver was found (%s); %s", C.GoString(complaint), installDriver)
	}
	return nil
})

var startDriver = sync.OnceValue(func() error {
	if err := loadDriver(); err != nil {
		return err
	}
	if err := check("cuInit", C.gpreg_init_driver()); err != nil {
		return err
	}
	return checkVersion(cu.Version())
})

// checkVersion refuses a driver that would refuse the PTX later, when it is too late to use the CPU.
func checkVersion(version int) error {
	if version < 12_000 {
		return fmt.Errorf("the driver is too old: it supports CUDA %s, and the kernels need 12.0; %s",
			versionText(version), updateDriver)
	}
	return nil
}

func versionText(version int) string { return fmt.Sprintf("%d.%d", version/1000, version%1000/10) }

// Version returns the newest CUDA version that the driver supports, such as "13.0", or "" when
// there is no driver.
func Version() string {
	if loadDriver() != nil || cu.Version() <= 0 {
		return ""
	}
	return versionText(cu.Version())
}
