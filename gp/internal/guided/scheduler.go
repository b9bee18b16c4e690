package guided

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/internal/run"
)

// scheduler runs tasks that may outlast the generation that began them. A task reads only a frozen copy of the
// search and is merged in a fixed generation, so the order of work changes no result.
type scheduler struct {
	pool  *run.Pool
	tasks []*task   // not yet gathered, in the order in which they were begun
	queue *runQueue // nil while nothing runs
}

// runQueue is the work between two pauses.
type runQueue struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	waiting []*task
}

// add lets the pool's threads take up some more tasks.
func (s *scheduler) add(tasks []*task) {
	s.tasks = append(s.tasks, tasks...)
	if s.queue == nil {
		s.queue = &runQueue{}
		s.queue.ctx, s.queue.cancel = context.WithCancel(context.Background())
		tasks = slices.DeleteFunc(slices.Clone(s.tasks), (*task).isDone)
	}
	// Tasks run in the order in which they are due. With many threads, long ones must start early, or all would wait.
	headStart := s.pool.Workers() / workersPerHeadStart
	urgency := func(t *task) int { return max(t.due-headStart, t.frozen.status.Generations) }
	s.queue.mu.Lock()
	s.queue.waiting = append(s.queue.waiting, tasks...)
	slices.SortStableFunc(s.queue.waiting, func(t, u *task) int { return urgency(t) - urgency(u) })
	s.queue.mu.Unlock()
	for range tasks {
		s.pool.Go(s.queue.doNext)
	}
}

func (q *runQueue) doNext() {
	q.mu.Lock()
	if q.ctx.Err() != nil {
		q.mu.Unlock()
		return
	}
	t := q.waiting[0]
	q.waiting = q.waiting[1:]
	q.running.Add(1)
	q.mu.Unlock()

	t.err = t.frozen.perform(q.ctx, t)
	if t.err == nil || q.ctx.Err() == nil {
		close(t.done)
	}
	q.running.Done()
	runtime.Gosched() // The goroutine that waits for this task must run, to hand out the next generation.
}

// collect waits for the tasks that are due in a generation, and removes them.
func (s *scheduler) collect(ctx context.Context, generation int) (due []*task, err error) {
	isDue := func(t *task) bool { return t.due <= generation }
	s.pool.Lend(func() {
		for _, t := range s.tasks {
			if err != nil || !isDue(t) {
				continue
			}
			select {
			case <-t.done:
				due, err = append(due, t), t.err
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
	})
	if err == nil {
		s.tasks = slices.DeleteFunc(s.tasks, isDue)
	}
	return due, err
}

// pause cuts short the tasks that are running. They start afresh at the next add.
func (s *scheduler) pause() {
	if s.queue == nil {
		return
	}
	s.queue.mu.Lock()
	s.queue.cancel()
	s.queue.mu.Unlock()
	s.queue.running.Wait()
	s.queue = nil
}

// forget pauses, and drops the tasks that were begun in a generation or later.
func (s *scheduler) forget(generation int) {
	s.pause()
	s.tasks = slices.DeleteFunc(s.tasks, func(t *task) bool { return t.frozen.status.Generations >= generation })
}

// frozenStates returns the states that the tasks began from.
func (s *scheduler) frozenStates() (states []snapshot) {
	for i, t := range s.tasks {
		if i == 0 || t.frozen != s.tasks[i-1].frozen {
			states = append(states, t.frozen.saved())
		}
	}
	return states
}
