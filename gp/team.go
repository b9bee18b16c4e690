package gp

import (
	"context"
	"errors"
	"slices"

	"github.com/gpreg/gpreg/internal/run"
)

// team is the searches for several targets, as one. They step together and share the workers and the
// device, and one that has ended leaves those to the rest.
type team struct {
	members    []*member
	pool       *run.Pool
	stagnation int // the generations after which a member ends, or 0
}

func (t *team) hasEnded(m *member) bool {
	status := m.Status()
	return status.Solved || t.stagnation > 0 && status.Stagnant >= t.stagnation
}

func (t *team) active() []*member { return slices.DeleteFunc(slices.Clone(t.members), t.hasEnded) }

// Step leaves out any member that finished this generation before a step was cut short.
func (t *team) Step(ctx context.Context) error {
	generation := t.Status().Generations
	due := slices.DeleteFunc(t.active(), func(m *member) bool { return m.Status().Generations > generation })
	return t.pool.Each(ctx, len(due), func(i int) error { return due[i].Step(ctx) })
}

// Status is that of the member with most left to do.
func (t *team) Status() run.Status {
	all, active := run.Status{Solved: true}, t.active()
	for _, m := range t.members {
		s := m.Status()
		all.Generations, all.Stagnant = max(all.Generations, s.Generations), max(all.Stagnant, s.Stagnant)
		all.Evaluations, all.Solved = all.Evaluations+s.Evaluations, all.Solved && s.Solved
	}
	for _, m := range active {
		all.Generations, all.Stagnant = min(all.Generations, m.Status().Generations), min(all.Stagnant, m.Status().Stagnant)
	}
	return all
}

// Snapshot of a lone member is its own.
func (t *team) Snapshot() (_ []byte, err error) {
	snapshots := make([][]byte, len(t.members))
	for i, m := range t.members {
		if snapshots[i], err = m.Snapshot(); err != nil || len(t.members) == 1 {
			return snapshots[0], err
		}
	}
	return run.Encode(snapshots)
}

func (t *team) Restore(snapshot []byte) error {
	snapshots := [][]byte{snapshot}
	if len(t.members) > 1 {
		snapshots = nil
		if err := run.Decode(snapshot, &snapshots); err != nil {
			return err
		}
	}
	if len(snapshots) != len(t.members) {
		return errors.New("the snapshot is of a search for other targets")
	}
	for i, m := range t.members {
		if err := m.Restore(snapshots[i]); err != nil {
			return err
		}
	}
	return nil
}
