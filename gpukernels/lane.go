//go:build cuda && linux

package gpukernels

import (
	"errors"
	"unsafe"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/internal/batch"
)

// lane is a stream with its own buffers. Each request in flight holds one, so
// the copies and kernels of different goroutines overlap.
type lane struct {
	device        *device
	stream        *driver.Stream
	in, out, rows mirror
	scratch       deviceBuffer
	timed         bool // the stream's timer has not been read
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
	if l.timed = l.device.timing.Load(); !l.timed {
		return kernels()
	}
	return errors.Join(l.stream.StartTimer(), kernels(), l.stream.StopTimer())
}

// finish fetches the first bytes of l.out, and waits for all the lane's work.
func (l *lane) finish(bytes int) error {
	if bytes > 0 {
		if err := l.stream.Download(l.out.host[:bytes], l.out.pointer); err != nil {
			return err
		}
	}
	if err := l.stream.Wait(); err != nil || !l.timed {
		return err
	}
	l.timed = false
	elapsed, err := l.stream.Elapsed()
	l.device.kernelTime.Add(int64(elapsed))
	return err
}

func (l *lane) close() error {
	return errors.Join(l.stream.Close(), l.in.free(), l.out.free(), l.rows.free(), l.scratch.free())
}

// deviceBuffer is memory on the card that grows on demand, losing its contents.
type deviceBuffer struct {
	pointer driver.Pointer
	size    int
}

// roomy leaves room to grow, since freeing memory stalls the whole card.
func roomy(bytes int) int { return batch.RoundUp(bytes+min(bytes/2, 8<<20), 64<<10) }

func (b *deviceBuffer) reserve(bytes int) error {
	if bytes <= b.size {
		return nil
	}
	if err := b.free(); err != nil {
		return err
	}
	pointer, err := driver.Alloc(roomy(bytes))
	if err == nil {
		b.pointer, b.size = pointer, roomy(bytes)
	}
	return err
}

func (b *deviceBuffer) free() error {
	if b.size == 0 {
		return nil
	}
	b.size = 0
	return b.pointer.Free()
}

// mirror is a deviceBuffer with pinned host memory of the same size, from which
// copies run several times faster and without blocking.
type mirror struct {
	deviceBuffer
	host []byte
}

func (m *mirror) reserve(bytes int) (err error) {
	if bytes <= len(m.host) {
		return nil
	}
	if err = m.free(); err != nil {
		return err
	}
	if err = m.deviceBuffer.reserve(bytes); err != nil {
		return err
	}
	m.host, err = driver.AllocPinned(m.size)
	return err
}

func (m *mirror) free() error {
	err := m.deviceBuffer.free()
	if m.host != nil {
		err = errors.Join(err, driver.FreePinned(m.host))
		m.host = nil
	}
	return err
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// view returns count values of a type without pointers, in place in memory.
func view[T any](memory []byte, count int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory[:count*sizeOf[T]()]))), count)
}
