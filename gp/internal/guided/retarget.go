package guided

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
)

// Problem returns the one that is being searched.
func (s *Search) Problem() *problem.Problem { return s.problem }

// Reload moves the search to a problem with the same features, and another target or other weights.
func (s *Search) Reload(p *problem.Problem) error {
	s.agenda.forget(0)
	s.home.device.Release()
	s.problem, s.Settled = p, 0
	return s.loadSharedRows()
}

// Rescore fits the better part of the home population afresh, as it must be after Reload.
func (s *Search) Rescore() error {
	const kept, perTask = 192, 24
	s.Home.thin(kept)
	old := s.Home
	s.Home = population{}
	s.Home.reset(old.MaxSize)
	tasks := (len(old.Members) + perTask - 1) / perTask
	err := s.performNow(context.Background(), tasks, old.variables(), func(ctx context.Context, w *worker, t *task) error {
		w.settle(&w.view.home, t.found)
		for k := t.index; k < len(old.Members); k += tasks {
			w.enqueue(candidate{sum: w.Unpack(old.Members[k].Form), round: pruneRounds})
		}
		return cmp.Or(w.drain(ctx), s.confirm(ctx, w, t))
	})
	if err != nil {
		return err
	}
	_, s.Record = s.shortest()
	s.Standing.Solved = s.Standing.Solved && s.IsExact()
	return nil
}

func (s *Search) hasKnownForms(t *task) bool {
	return t.index == 0 && s.Standing.Generations == 0 && (s.problem.Guesses != nil || s.problem.Seeds != nil || s.unitsChance() > 0)
}

// offerKnownForms offers the home population what is known: any standard curves and guesses, and the product that has the target's unit.
func (s *Search) offerKnownForms(ctx context.Context, w *worker, t *task) error {
	w.settle(&w.view.home, t.found)
	starts := slices.Clone(s.problem.Seeds)
	for _, guess := range s.problem.Guesses {
		starts = append(starts, guess.InGroup(len(s.problem.Features), 0))
	}
	for _, start := range starts {
		if rescaled := s.problem.Rescale(start); rescaled != nil {
			w.offer(w.FromTree(rescaled))
		}
	}
	if w.pool = append(w.pool[:0], w.view.columns.varying...); s.unitsChance() > 0 {
		if scale, _, variables := w.drawGroups(); scale != nil {
			w.offer(form.SumOf(w.monomial(scale, variables, 1)))
		}
	}
	return cmp.Or(w.drain(ctx), s.confirm(ctx, w, t))
}
