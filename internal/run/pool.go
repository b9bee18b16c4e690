package run

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Pool shares a number of goroutines among loops, nested ones too: an inner
// loop gets the workers that the outer one has no use for.
type Pool struct {
	busy chan struct{} // one token for each helper at work
}

// Threads returns requested or, for 0, the cores that affinity and cgroup limits allow.
func Threads(requested int) int {
	if requested > 0 {
		return requested
	}
	return runtime.GOMAXPROCS(0)
}

// NewPool returns a pool of workers, of which the caller of Each is one.
func NewPool(workers int) *Pool {
	return &Pool{busy: make(chan struct{}, workers-1)}
}

// Workers returns the size of the pool.
func (p *Pool) Workers() int { return cap(p.busy) + 1 }

// Each calls do for every i below n, and waits. It stops handing out work at
// the first error, or when ctx ends, and returns that error.
func (p *Pool) Each(ctx context.Context, n int, do func(i int) error) error {
	loop := loop{pool: p, ctx: ctx, n: int64(n), do: do}
	loop.work()
	loop.helpers.Wait()
	if err := loop.failure.Load(); err != nil {
		return *err
	}
	return nil
}

type loop struct {
	pool    *Pool
	ctx     context.Context
	n       int64
	do      func(i int) error
	next    atomic.Int64
	failure atomic.Pointer[error]
	helpers sync.WaitGroup
}

func (l *loop) work() {
	for l.failure.Load() == nil {
		i := l.next.Add(1) - 1
		if i >= l.n {
			return
		}
		if i+1 < l.n {
			l.recruit()
		}
		err := l.ctx.Err()
		if err == nil {
			err = l.do(int(i))
		}
		if err != nil {
			first := err
			l.failure.CompareAndSwap(nil, &first)
		}
	}
}

func (l *loop) recruit() {
	select {
	case l.pool.busy <- struct{}{}:
		l.helpers.Go(func() {
			l.work()
			<-l.pool.busy
		})
	default:
	}
}

// Spares keeps scratch values for reuse. Unlike sync.Pool it never drops one,
// so a search's memory stays level. The zero value is ready.
type Spares[T any] struct {
	mu   sync.Mutex
	idle []*T
}

// Get returns a value that nobody else holds: a used one, or else a zero one.
func (s *Spares[T]) Get() *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return new(T)
	}
	spare := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return spare
}

// Put gives a value back.
func (s *Spares[T]) Put(spare *T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, spare)
}

// Drain takes every value that has been given back.
func (s *Spares[T]) Drain() []*T {
	s.mu.Lock()
	defer s.mu.Unlock()
	idle := s.idle
	s.idle = nil
	return idle
}
