//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"runtime"
	"time"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/internal/batch"
)

// lane is a CUDA stream (not a warp's lane) with its own buffers. Each request in flight holds one, so
// the copies and kernels of different goroutines overlap.
type lane struct {
	device        *device
	stream        *driver.Stream
	in, out, rows mirror
	scratch       deviceBuffer
	request       pinnedBuffer
	sorter        sorter
	scores        []batch.Score // in the card's order
	timed         bool          // the stream's timer has not been read
}

// withLane runs work on an idle lane, with the card's context current.
func (d *device) withLane(work func(*lane) error) error {
	return d.card.Do(func() error {
		l := d.lanes.Get()
		if l.stream == nil {
			stream, err := driver.NewStream()
			if err != nil {
				return err
			}
			l.device, l.stream = d, stream
		}
		defer d.lanes.Put(l)
		err := work(l)
		if err != nil {
			// A copy may still be reading the buffers. The first error is the one to report.
			_ = l.stream.Wait()
		}
		return err
	})
}

// launch runs kernels, under the timer while the device is being timed.
func (l *lane) launch(kernels func() error) error {
	l.timed = l.device.timing.Load()
	if !l.timed {
		return kernels()
	}
	return cmp.Or(l.stream.StartTimer(), kernels(), l.stream.StopTimer())
}

// poll waits a short while for a kernel to write some results to pinned memory, and lets other goroutines run meanwhile.
// Sleeping in the driver costs a thread, an interrupt and several system calls, which take as long as most launches.
// Polling only saves that time: the caller must still call finish.
func (l *lane) poll(first, end int, hasResult func(int) bool) error {
	const longest, betweenYields, queries = 2 * time.Millisecond, 3 * time.Microsecond, 50
	err := l.device.card.Leave(func() {
		for began, yielded := time.Now(), time.Duration(0); first < end && yielded < longest; {
			if hasResult(first) {
				first++
			} else if time.Since(began) > yielded+betweenYields {
				runtime.Gosched()
				yielded = time.Since(began)
			}
		}
	})
	// The stream falls idle a few microseconds after its last result is written.
	for range queries {
		if first < end || l.stream.IsIdle() {
			break
		}
	}
	return err
}

// finish fetches the first bytes of l.out, and waits for all the lane's work.
func (l *lane) finish(bytes int) error {
	if err := l.stream.Download(l.out.host.memory[:bytes], l.out.card.memory); err != nil {
		return err
	}
	if err := l.stream.Wait(); err != nil || !l.timed {
		return err
	}
	l.timed = false
	elapsed, err := l.stream.Elapsed()
	l.device.kernelTime.Add(int64(elapsed))
	return err
}

// stagedBytes is the most pinned memory that one copy takes.
const stagedBytes = 4 << 20

// write copies ordinary memory to the card, and waits for all the lane's work.
func (l *lane) write(dst driver.Pointer, src []byte) error {
	err := l.device.pinned.reserve(&l.request, min(len(src), stagedBytes))
	for done := 0; done < len(src) && err == nil; done += stagedBytes {
		staged := l.request.memory[:copy(l.request.memory, src[done:min(done+stagedBytes, len(src))])]
		err = cmp.Or(l.stream.Upload(dst+driver.Pointer(done), staged), l.stream.Wait())
	}
	return err
}

// read fills ordinary memory from the card.
func (l *lane) read(dst []byte, src driver.Pointer) error {
	err := l.device.pinned.reserve(&l.request, min(len(dst), stagedBytes))
	for done := 0; done < len(dst) && err == nil; done += stagedBytes {
		staged := l.request.memory[:min(len(dst)-done, stagedBytes)]
		err = cmp.Or(l.stream.Download(staged, src+driver.Pointer(done)), l.stream.Wait())
		copy(dst[done:], staged)
	}
	return err
}

func (l *lane) close() error {
	d := l.device
	return cmp.Or(l.stream.Close(), d.release(&l.in), d.release(&l.out), d.release(&l.rows),
		d.onCard.release(&l.scratch), d.pinned.release(&l.request))
}
