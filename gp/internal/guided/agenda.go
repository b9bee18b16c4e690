package guided

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/internal/run"
)

// agenda runs tasks that may outlast the generation that began them. What a task finds depends
// only on its outlook, and it is gathered in a fixed generation, so the order of work changes no result.
type agenda struct {
	pool  *run.Pool
	tasks []*task // not yet gathered, in the order in which they were begun
	shift *shift  // nil while nothing runs
}

// shift is the work between two pauses.
type shift struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	waiting []*task
}

// add lets the pool's threads take up some more tasks.
func (a *agenda) add(tasks []*task) {
	a.tasks = append(a.tasks, tasks...)
	if a.shift == nil {
		a.shift = &shift{}
		a.shift.ctx, a.shift.cancel = context.WithCancel(context.Background())
		tasks = slices.DeleteFunc(slices.Clone(a.tasks), (*task).isDone)
	}
	// Few threads do first what is due first. Many would then wait for a long task that began late.
	headStart := a.pool.Workers() / 4
	urgency := func(t *task) int { return max(t.due-headStart, t.outlook.Standing.Generations) }
	a.shift.mu.Lock()
	a.shift.waiting = append(a.shift.waiting, tasks...)
	slices.SortStableFunc(a.shift.waiting, func(t, u *task) int { return urgency(t) - urgency(u) })
	a.shift.mu.Unlock()
	for range tasks {
		a.pool.Go(a.shift.doNext)
	}
}

func (s *shift) doNext() {
	s.mu.Lock()
	if s.ctx.Err() != nil {
		s.mu.Unlock()
		return
	}
	t := s.waiting[0]
	s.waiting = s.waiting[1:]
	s.running.Add(1)
	s.mu.Unlock()

	if t.err = t.outlook.perform(s.ctx, t); t.err == nil || s.ctx.Err() == nil {
		close(t.done)
	}
	s.running.Done()
	runtime.Gosched() // Whoever waits for this task has the next ones to hand out.
}

// collect waits for the tasks that are due in a generation, and takes them off the agenda.
func (a *agenda) collect(ctx context.Context, generation int) (due []*task, err error) {
	isDue := func(t *task) bool { return t.due <= generation }
	a.pool.Lend(func() {
		for _, t := range a.tasks {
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
		a.tasks = slices.DeleteFunc(a.tasks, isDue)
	}
	return due, err
}

// pause cuts short the tasks that are running. They start afresh at the next add.
func (a *agenda) pause() {
	if a.shift == nil {
		return
	}
	a.shift.mu.Lock()
	a.shift.cancel()
	a.shift.mu.Unlock()
	a.shift.running.Wait()
	a.shift = nil
}

// forget pauses, and drops the tasks that were begun in a generation or later.
func (a *agenda) forget(generation int) {
	a.pause()
	a.tasks = slices.DeleteFunc(a.tasks, func(t *task) bool { return t.outlook.Standing.Generations >= generation })
}

// outlooks returns the states that the tasks began from.
func (a *agenda) outlooks() (states []state) {
	for i, t := range a.tasks {
		if i == 0 || t.outlook != a.tasks[i-1].outlook {
			states = append(states, t.outlook.state)
		}
	}
	return states
}
