package guided

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/changepoint"
	"github.com/gpreg/gpreg/tree"
)

func (s *Search) maySetSteps(*task) bool { return s.problem.Ops.Has(tree.Step) && s.groups == nil }

// setSteps places the steps of the forms that a task has brought to the archive, most of which were placed on other rows.
func (s *Search) setSteps(ctx context.Context, w *worker, t *task) error {
	if !slices.ContainsFunc(t.found.Members, func(m member) bool { return changepoint.HasStep(m.Form) }) {
		return nil
	}
	w.moveTo(&w.view.archival, t.found)
	isDue := func(i int, m *member) bool { return s.archive.isImprovedBy(i, m) || t.index == 0 && t.found.isStep(m) }
	if err := w.moveSteps(ctx, isDue); err != nil {
		return err
	}
	return s.fitAndConfirm(ctx, w, t)
}

// moveSteps moves the steps of some members to their best places, which a fit cannot do, and fits them again.
func (is *island) moveSteps(ctx context.Context, isDue func(i int, m *member) bool) error {
	for i := range is.population.Members {
		m := &is.population.Members[i]
		if !changepoint.HasStep(m.Form) || !isDue(i, m) || !is.population.onFront(m) || ctx.Err() != nil {
			continue
		}
		s, isMoved := is.Unpack(m.Form), false
		for place, profile := range changepoint.InForm(&is.Arena, s, is.sample.rows) {
			if profile != nil && place.Free && profile.CanGain() {
				place.Coef, isMoved = profile.Middle(), true
			}
		}
		if isMoved {
			is.offer(s)
		}
	}
	return is.fitQueue(ctx)
}
