package run

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestPoolRunsQueuedJobsAndTheirLoopsWithinItsSize(t *testing.T) {
	for _, workers := range []int{1, 2, 5} {
		pool := NewPool(workers)
		var now, done atomic.Int64
		var jobs sync.WaitGroup
		for range 50 {
			jobs.Add(1)
			pool.Go(func() {
				defer jobs.Done()
				_ = pool.Each(t.Context(), 4, func(int) error {
					if busy := now.Add(1); busy > int64(workers) {
						t.Errorf("%d of %d workers are busy", busy, workers)
					}
					runtime.Gosched()
					now.Add(-1)
					done.Add(1)
					return nil
				})
			})
		}
		if pool.Lend(jobs.Wait); done.Load() != 200 {
			t.Errorf("%d workers did %d of 200 items", workers, done.Load())
		}
	}
}
