//go:build cuda && linux

package driver

// #include <cuda.h>
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"gorgonia.org/cu"
)

// Properties describes a card. Sizes are in bytes.
type Properties struct {
	Name            string
	Major, Minor    int // compute capability
	Multiprocessors int
	SharedPerBlock  int // the most that a kernel can opt in to
	Memory          int64

	DoubleRatio   int  // how many times slower float64 is than float32: 2 in a data centre, and 32 or 64 on a gaming card
	HasWatchdog   bool // it drives a display, so a kernel that runs for seconds is killed
	IsCooperative bool // it can launch blocks that wait for each other
}

func (p Properties) CheckCapability() error {
	if p.Major < 6 {
		return fmt.Errorf("the %s is too old: it has compute capability %d.%d, and the kernels need 6.0 or newer",
			p.Name, p.Major, p.Minor)
	}
	return nil
}

// Cards describes every card, in the order that Open counts them, without making a context.
// Finding none is an error that says why.
func Cards() ([]Properties, error) {
	count, err := countCards()
	if err != nil {
		return nil, err
	}
	cards := make([]Properties, count)
	for index := range cards {
		if _, cards[index], err = findCard(index); err != nil {
			return nil, err
		}
	}
	return cards, nil
}

func countCards() (int, error) {
	if err := startDriver(); err != nil {
		return 0, err
	}
	count, err := cu.NumDevices()
	if err == nil && count == 0 {
		err = cu.NoDevice
	}
	return count, explain("cuDeviceGetCount", err)
}

func findCard(index int) (device cu.Device, p Properties, err error) {
	if device, err = cu.GetDevice(index); err != nil {
		return device, p, explain("cuDeviceGet", err)
	}
	if p.Name, err = device.Name(); err != nil {
		return device, p, explain("cuDeviceGetName", err)
	}
	if p.Memory, err = device.TotalMem(); err != nil {
		return device, p, explain("cuDeviceTotalMem", err)
	}
	var watchdog, cooperative int
	for attribute, field := range map[cu.DeviceAttribute]*int{
		cu.ComputeCapabilityMajor:                               &p.Major,
		cu.ComputeCapabilityMinor:                               &p.Minor,
		cu.MultiprocessorCount:                                  &p.Multiprocessors,
		C.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: &p.SharedPerBlock,
		cu.SingleToDoublePrecisionPerfRatio:                     &p.DoubleRatio,
		cu.KernelExecTimeout:                                    &watchdog,
		C.CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:                &cooperative,
	} {
		if *field, err = device.Attribute(attribute); err != nil {
			return device, p, explain("cuDeviceGetAttribute", err)
		}
	}
	// Cards with nothing to opt in to may report 0, yet every card offers this much.
	p.SharedPerBlock = max(p.SharedPerBlock, 48<<10)
	p.DoubleRatio, p.HasWatchdog, p.IsCooperative = max(p.DoubleRatio, 1), watchdog != 0, cooperative != 0
	return device, p, nil
}

type Card struct {
	Properties
	device  cu.Device
	context cu.CUContext
	closed  atomic.Bool
}

// Open takes a share in the primary context of a card. A thread that waits for the card sleeps,
// leaving its core to other work.
func Open(index int) (*Card, error) {
	count, err := countCards()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= count {
		return nil, fmt.Errorf("there is no GPU %d: the driver sees %d, numbered from 0", index, count)
	}
	device, properties, err := findCard(index)
	if err != nil {
		return nil, err
	}
	if err := properties.CheckCapability(); err != nil {
		return nil, err
	}
	if err := device.SetPrimaryCtxFlags(cu.SchedBlockingSync); err != nil {
		return nil, explain("cuDevicePrimaryCtxSetFlags", err)
	}
	context, err := device.RetainPrimaryCtx()
	if err != nil {
		return nil, explain("cuDevicePrimaryCtxRetain", err)
	}
	return &Card{Properties: properties, device: device, context: context}, nil
}

// Close gives up the share in the context; the last share takes all memory, modules and streams
// with it. No Do may be running. Closing again does nothing.
func (c *Card) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	return explain("cuDevicePrimaryCtxRelease", c.device.ReleasePrimaryCtx())
}

// Do runs f with the card's context current on the calling goroutine, though not on goroutines
// that f starts. Calls may nest, and may come from many goroutines at once.
func (c *Card) Do(f func() error) (err error) {
	if c.closed.Load() {
		return errors.New("the GPU was used after being closed")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.PushCurrentCtx(c.context); err != nil {
		return explain("cuCtxPushCurrent", err)
	}
	defer func() {
		if _, popErr := cu.PopCurrentCtx(); err == nil {
			err = explain("cuCtxPopCurrent", popErr)
		}
	}()
	return f()
}

// Leave runs f from within Do as if it were outside. The goroutine can then block without holding a thread.
func (c *Card) Leave(f func()) error {
	if _, err := cu.PopCurrentCtx(); err != nil {
		return explain("cuCtxPopCurrent", err)
	}
	runtime.UnlockOSThread()
	f()
	runtime.LockOSThread()
	return explain("cuCtxPushCurrent", cu.PushCurrentCtx(c.context))
}
