//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"math/bits"
	"sync"
	"unsafe"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/genetic"
)

const (
	smallestBuffer = 64 << 10
	largestKept    = 64 << 20
)

// recycler keeps memory for reuse, since allocating is slow and freeing stalls the
// whole card. Sizes are powers of two.
type recycler[Memory any] struct {
	alloc func(bytes int) (Memory, error)
	free  func(Memory) error

	mu   sync.Mutex
	idle map[int][]Memory
}

func newRecycler[Memory any](alloc func(int) (Memory, error), free func(Memory) error) *recycler[Memory] {
	return &recycler[Memory]{alloc: alloc, free: free, idle: map[int][]Memory{}}
}

// buffer is memory that grows on demand, losing its contents.
type buffer[Memory any] struct {
	memory Memory
	size   int
}

type (
	deviceBuffer = buffer[driver.Pointer]
	// Copies from pinned memory are several times faster and do not block. Kernels can use it in place too.
	pinnedBuffer = buffer[[]byte]
)

// reserve makes b hold at least so many bytes. No kernel or copy may still be using it.
func (r *recycler[Memory]) reserve(b *buffer[Memory], bytes int) error {
	if bytes <= b.size {
		return nil
	}
	if err := r.release(b); err != nil {
		return err
	}
	if bytes <= largestKept {
		bytes = 1 << bits.Len(uint(max(bytes, smallestBuffer)-1))
	}
	memory, err := r.take(bytes)
	if err == nil {
		*b = buffer[Memory]{memory, bytes}
	}
	return err
}

func (r *recycler[Memory]) take(bytes int) (Memory, error) {
	r.mu.Lock()
	if idle := r.idle[bytes]; len(idle) > 0 {
		defer r.mu.Unlock()
		r.idle[bytes] = idle[:len(idle)-1]
		return idle[len(idle)-1], nil
	}
	r.mu.Unlock()
	return r.alloc(bytes)
}

// release empties b. No kernel or copy may still be using it.
func (r *recycler[Memory]) release(b *buffer[Memory]) error {
	old := *b
	*b = buffer[Memory]{}
	if old.size > largestKept {
		return r.free(old.memory)
	}
	if old.size > 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.idle[old.size] = append(r.idle[old.size], old.memory)
	}
	return nil
}

func (r *recycler[Memory]) drain() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, idle := range r.idle {
		for _, memory := range idle {
			err = cmp.Or(err, r.free(memory))
		}
	}
	clear(r.idle)
	return err
}

// mirror is memory on the card, with pinned memory to copy to and from.
type mirror struct {
	card deviceBuffer
	host pinnedBuffer
}

func (d *device) reserve(m *mirror, bytes int) error {
	return cmp.Or(d.onCard.reserve(&m.card, bytes), d.pinned.reserve(&m.host, bytes))
}

func (d *device) release(m *mirror) error {
	return cmp.Or(d.onCard.release(&m.card), d.pinned.release(&m.host))
}

// allocations is memory on the card, of exact sizes, that is freed all together.
type allocations []driver.Pointer

// add allocates zeroed memory, rounded up to whole packets, and returns its address. That is 0 for no bytes.
func (a *allocations) add(l *lane, bytes int64) (uint64, error) {
	size := batch.RoundUp(int(bytes), layout.PacketBytes)
	memory, err := driver.Alloc(size)
	if memory == 0 {
		return 0, err
	}
	*a = append(*a, memory)
	return uint64(memory), l.stream.Zero(memory, size)
}

func (a *allocations) free() (err error) {
	for _, memory := range *a {
		err = cmp.Or(err, memory.Free())
	}
	*a = nil
	return err
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// view returns count values of a type without pointers, in place in memory.
func view[T any](memory []byte, count int) []T {
	return genetic.View[T](memory[:count*sizeOf[T]()])
}

// address returns where a kernel finds values that lie in pinned memory.
func address[T any](values []T) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(values))))
}

// asBytes is the inverse of view.
func asBytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*sizeOf[T]())
}
