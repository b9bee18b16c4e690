package guided

import (
	"context"

	"github.com/gpreg/gpreg/gp/internal/problem"
)

// Problem returns the problem that is being searched.
func (s *Search) Problem() *problem.Problem { return s.problem }

// Reload moves the search to a problem with the same features, and another target or other weights.
func (s *Search) Reload(p *problem.Problem) error {
	s.scheduler.forget(0)
	s.archival.device.Release()
	s.problem, s.sinceLoad = p, 0
	return s.loadSharedRows()
}

// Rescore fits the better part of the archive afresh, as it must be after Reload.
func (s *Search) Rescore() error {
	s.archive.thin(rescoredMembers)
	old := s.archive
	s.archive = population{}
	s.archive.reset(old.MaxSize)
	tasks := (len(old.Members) + rescoredPerTask - 1) / rescoredPerTask
	err := s.performNow(context.Background(), tasks, old.variables(), func(ctx context.Context, w *worker, t *task) error {
		w.moveTo(&w.view.archival, t.found)
		for k := t.index; k < len(old.Members); k += tasks {
			w.enqueue(candidate{sum: w.Unpack(old.Members[k].Form), round: pruneRounds})
		}
		return s.fitAndConfirm(ctx, w, t)
	})
	if err != nil {
		return err
	}
	_, s.bestLength = s.shortest()
	s.status.Solved = s.status.Solved && s.IsExact()
	return nil
}
