package guided

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
)

// emigrant is a form from another worker of a cluster. Its figures decide only whether it is worth a fit.
type emigrant struct {
	Form form.Packed
	Loss float64
	Cell cell
	Size int
	// IsReweighed is true if its island weighs the rows its own way, so that the loss means nothing elsewhere.
	IsReweighed bool
}

// Emigrants packs the members that are nearest to the front. Every parcel repeats them, so losing one costs nothing.
func (s *Search) Emigrants(limit int, _ bool) ([]byte, error) {
	var all []emigrant
	for _, m := range s.archive.Members {
		all = append(all, emigrant{m.Form, m.Loss, m.Cell, m.Size, s.problem.IsReweighed()})
	}
	if nearest := s.refused.Nearest; all == nil && nearest.Form != nil {
		all = append(all, emigrant{Form: nearest.Form, Loss: nearest.Loss})
	}
	// The lag is how much more complex a member is than the front at its loss.
	front := s.archive.Front
	lag := func(e emigrant) int {
		return int(e.Cell.Complexity) - sort.Search(len(front), func(i int) bool { return front[i] <= e.Loss })
	}
	slices.SortStableFunc(all, func(a, b emigrant) int { return cmp.Or(lag(a)-lag(b), cmp.Compare(a.Loss, b.Loss)) })
	return run.Pack(all[:min(len(all), mostEmigrants)], limit)
}

// Accept fits on the archive's rows the emigrants that claim to be better than what is there.
func (s *Search) Accept(ctx context.Context, parcels [][]byte) (malformed int, err error) {
	isValid := func(e emigrant) bool { return s.problem.Macros.IsValid(e.Form, len(s.problem.Features)) }
	arrivals, malformed := run.Unpack(parcels, isValid)
	arrivals = slices.DeleteFunc(arrivals, func(e emigrant) bool {
		return !s.archive.wants(e.Cell, e.Size, s.claimedLoss(e)*leastArrivalGain)
	})
	slices.SortFunc(arrivals, func(a, b emigrant) int {
		return cmp.Or(cmp.Compare(a.Loss, b.Loss), cmp.Compare(len(a.Form), len(b.Form)))
	})
	arrivals = slices.CompactFunc(arrivals, func(a, b emigrant) bool { return slices.Equal(a.Form, b.Form) })
	if len(arrivals) == 0 {
		return malformed, nil
	}
	tasks := min(s.islands, s.backend.Pool.Workers(), (len(arrivals)+arrivalsPerTask-1)/arrivalsPerTask)
	var features []int
	for _, e := range arrivals {
		features = variablesOf(features, e.Form)
	}
	err = s.performNow(ctx, tasks, features, func(ctx context.Context, w *worker, t *task) error {
		w.moveTo(&w.view.archival, t.found)
		// The lowest losses go first. Once one is confirmed, other forms for its cell need no fit.
		for k := t.index; k < len(arrivals); k += tasks {
			if e := arrivals[k]; t.found.wants(e.Cell, e.Size, s.claimedLoss(e)) {
				w.enqueue(candidate{sum: w.Unpack(e.Form), round: pruneRounds})
			}
			if len(w.queue) == arrivalsPerTask {
				if err := w.fitQueue(ctx); err != nil {
					return err
				}
			}
		}
		return s.fitAndConfirm(ctx, w, t)
	})
	if err == nil {
		s.noteBest()
	}
	return malformed, err
}

// claimedLoss returns the loss that an emigrant may have here.
func (s *Search) claimedLoss(e emigrant) float64 {
	if e.IsReweighed || s.problem.IsReweighed() {
		return 0
	}
	return e.Loss
}
