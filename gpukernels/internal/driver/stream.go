//go:build cuda && linux

package driver

/*
#include <cuda.h>

static CUresult launchTogether(CUfunction kernel, unsigned blocks, unsigned threads, unsigned shared, CUstream stream,
		unsigned long long argument) {
	void *arguments[] = {&argument};
	return cuLaunchCooperativeKernel(kernel, blocks, 1, 1, threads, 1, 1, shared, stream, arguments);
}
*/
import "C"

import (
	"cmp"
	"fmt"
	"time"
	"unsafe"

	"gorgonia.org/cu"
)

// Stream is a queue of work that the card does in order, alongside other streams. Its methods only
// add to the queue, so a kernel's fault usually surfaces in Wait.
type Stream struct {
	stream      cu.Stream
	start, stop cu.Event
}

// NewStream makes a stream that never waits for the default one.
func NewStream() (*Stream, error) {
	stream, err := cu.MakeStream(cu.NonBlocking)
	if err != nil {
		return nil, explain("cuStreamCreate", err)
	}
	s := &Stream{stream: stream}
	for _, event := range []*cu.Event{&s.start, &s.stop} {
		made, err := cu.MakeEvent(cu.DefaultEvent)
		if err != nil {
			return nil, cmp.Or(explain("cuEventCreate", err), s.Close())
		}
		*event = made
	}
	return s, nil
}

// Upload queues a copy of src, which is pinned and must stay unchanged until Wait returns.
func (s *Stream) Upload(dst Pointer, src []byte) error {
	if len(src) == 0 {
		return nil
	}
	err := cu.MemcpyHtoDAsync(cu.DevicePtr(dst), unsafe.Pointer(&src[0]), int64(len(src)), s.stream)
	return explain("cuMemcpyHtoDAsync", err)
}

// Download queues a copy into dst, which is pinned and is filled once Wait returns.
func (s *Stream) Download(dst []byte, src Pointer) error {
	if len(dst) == 0 {
		return nil
	}
	err := cu.MemcpyDtoHAsync(unsafe.Pointer(&dst[0]), cu.DevicePtr(src), int64(len(dst)), s.stream)
	return explain("cuMemcpyDtoHAsync", err)
}

// Launch queues a kernel on a one-dimensional grid. Each of args is one of its parameters; a
// parameter narrower than 8 bytes takes the low bits, and none may be wider.
func (s *Stream) Launch(k *Kernel, blocks, threads, sharedBytes int, args ...uint64) error {
	// gorgonia.org/cu copies the values into C memory, so the driver sees no Go pointer.
	addresses := make([]unsafe.Pointer, 0, 32)
	for i := range args {
		addresses = append(addresses, unsafe.Pointer(&args[i]))
	}
	if err := k.function.Launch(blocks, 1, 1, threads, 1, 1, sharedBytes, s.stream, addresses); err != nil {
		return explain(fmt.Sprintf("cuLaunchKernel of %s with %d blocks of %d threads and %d shared bytes",
			k.name, blocks, threads, sharedBytes), err)
	}
	return nil
}

// LaunchTogether queues a kernel whose blocks wait for each other, so all must fit on the card
// at once. It has at most one parameter.
func (s *Stream) LaunchTogether(k *Kernel, blocks, threads, sharedBytes int, arg uint64) error {
	code := C.launchTogether(k.handle(), C.uint(blocks), C.uint(threads), C.uint(sharedBytes), s.handle(), C.ulonglong(arg))
	return check(fmt.Sprintf("cuLaunchCooperativeKernel of %s with %d blocks of %d threads", k.name, blocks, threads), code)
}

// Zero queues the clearing of memory.
func (s *Stream) Zero(dst Pointer, bytes int) error {
	return check("cuMemsetD8Async", C.cuMemsetD8Async(C.CUdeviceptr(dst), 0, C.size_t(bytes), s.handle()))
}

// gorgonia.org/cu hides the handle as its Stream's only field.
func (s *Stream) handle() C.CUstream { return *(*C.CUstream)(unsafe.Pointer(&s.stream)) }

func (s *Stream) StartTimer() error { return explain("cuEventRecord", s.start.Record(s.stream)) }

func (s *Stream) StopTimer() error { return explain("cuEventRecord", s.stop.Record(s.stream)) }

// Wait sleeps until everything queued is done.
func (s *Stream) Wait() error { return explain("cuStreamSynchronize", s.stream.Synchronize()) }

// IsIdle reports whether everything queued is done. It leaves a fault for Wait to report.
func (s *Stream) IsIdle() bool { return s.stream.Query() == nil }

// Elapsed returns the card's time between StartTimer and StopTimer, once Wait has returned.
func (s *Stream) Elapsed() (time.Duration, error) {
	milliseconds, err := s.start.Elapsed(s.stop)
	return time.Duration(milliseconds * float64(time.Millisecond)), explain("cuEventElapsedTime", err)
}

// Close releases the stream without waiting for queued work. Closing again does nothing.
func (s *Stream) Close() error {
	var errs []error
	for _, event := range []*cu.Event{&s.start, &s.stop} {
		if *event != (cu.Event{}) {
			errs = append(errs, explain("cuEventDestroy", cu.DestroyEvent(event)))
		}
	}
	if s.stream != cu.NoStream {
		errs = append(errs, explain("cuStreamDestroy", s.stream.Destroy()))
	}
	return cmp.Or(errs...)
}
