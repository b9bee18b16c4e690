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
	workers int
	idle    atomic.Int64 // how many more goroutines may work; it is changed under mu

	mu    sync.Mutex
	queue []func() // jobs that wait for a worker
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
	p := &Pool{workers: workers}
	p.idle.Store(int64(workers - 1))
	return p
}

// Workers returns the size of the pool.
func (p *Pool) Workers() int { return p.workers }

// Go runs job once a worker is free. It does not wait.
func (p *Pool) Go(job func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue = append(p.queue, job)
	p.dispatch()
}

// Lend gives the caller's place to another worker while the caller waits.
func (p *Pool) Lend(wait func()) {
	p.mu.Lock()
	p.idle.Add(1)
	p.dispatch()
	p.mu.Unlock()

	wait()

	p.mu.Lock()
	p.idle.Add(-1) // Below zero, the next worker to finish a job stops.
	p.mu.Unlock()
}

// dispatch gives a job to an idle worker, if there are both. The caller holds mu.
func (p *Pool) dispatch() {
	if p.idle.Load() > 0 && len(p.queue) > 0 {
		p.idle.Add(-1)
		go p.serve(p.dequeue())
	}
}

func (p *Pool) dequeue() func() {
	job := p.queue[0]
	p.queue[0], p.queue = nil, p.queue[1:]
	return job
}

// serve runs job, and then those in the queue.
func (p *Pool) serve(job func()) {
	for job != nil {
		job()
		p.mu.Lock()
		job = nil
		if p.idle.Load() >= 0 && len(p.queue) > 0 {
			job = p.dequeue()
		} else {
			p.idle.Add(1)
		}
		p.mu.Unlock()
	}
}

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

// All is Each for work that cannot fail and is not to be cut short.
func (p *Pool) All(n int, do func(i int)) {
	_ = p.Each(context.Background(), n, func(i int) error { do(i); return nil })
}

// loop is one call of Each. Each goroutine that takes an index recruits another, for as long as workers are idle.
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
	p := l.pool
	if p.idle.Load() <= 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle.Load() > 0 {
		p.idle.Add(-1)
		l.helpers.Add(1)
		go p.serve(func() {
			l.work()
			l.helpers.Done()
		})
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
