package guided

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
)

// emigrant is a form with what its island says of it, which decides only whether it is worth a fit.
type emigrant struct {
	Form form.Packed
	Loss float64
	Cell cell
	Size int
	// IsReweighed is true if its island weighs the rows its own way, so that the loss means nothing elsewhere.
	IsReweighed bool
}

// Emigrants packs the members that are nearest to the front. A parcel holds them all each time, so one that is lost costs nothing.
func (s *Search) Emigrants(limit int, _ bool) ([]byte, error) {
	const most = 96
	var all []emigrant
	for _, m := range s.Home.Members {
		all = append(all, emigrant{m.Form, m.Loss, m.Cell, m.Size, s.problem.IsReweighed()})
	}
	if nearest := s.Refused.Nearest; all == nil && nearest.Form != nil {
		all = append(all, emigrant{Form: nearest.Form, Loss: nearest.Loss})
	}
	// How far behind the front a member is, in complexity.
	lag := func(e emigrant) int {
		reached, _ := slices.BinarySearchFunc(s.Home.Front, e.Loss, func(front, loss float64) int { return cmp.Compare(loss, front) })
		return int(e.Cell.Complexity) - reached
	}
	slices.SortStableFunc(all, func(a, b emigrant) int { return cmp.Or(cmp.Compare(lag(a), lag(b)), cmp.Compare(a.Loss, b.Loss)) })
	return run.Pack(all[:min(len(all), most)], limit)
}

// Accept fits on the home rows the emigrants that claim to be better than what is there.
func (s *Search) Accept(ctx context.Context, parcels [][]byte) (malformed int, err error) {
	const perTask, leastGain = 32, 1.0002
	arrivals, malformed := run.Unpack(parcels, func(e emigrant) bool { return s.problem.Macros.IsSound(e.Form, len(s.problem.Features)) })
	arrivals = slices.DeleteFunc(arrivals, func(e emigrant) bool { return !s.Home.wants(e.Cell, e.Size, s.claim(e)*leastGain) })
	slices.SortFunc(arrivals, func(a, b emigrant) int {
		return cmp.Or(cmp.Compare(a.Loss, b.Loss), cmp.Compare(len(a.Form), len(b.Form)))
	})
	arrivals = slices.CompactFunc(arrivals, func(a, b emigrant) bool { return slices.Equal(a.Form, b.Form) })
	if len(arrivals) == 0 {
		return malformed, nil
	}
	tasks := min(s.islands, s.backend.Pool.Workers(), (len(arrivals)+perTask-1)/perTask)
	var features []int
	for _, e := range arrivals {
		features = variablesOf(features, e.Form)
	}
	err = s.performNow(ctx, tasks, features, func(ctx context.Context, w *worker, t *task) error {
		found := t.found
		w.settle(&w.view.home, found)
		// The best claims go first, and those that hold spare the fits of their rivals.
		for k := t.index; k < len(arrivals); k += tasks {
			if e := arrivals[k]; found.wants(e.Cell, e.Size, s.claim(e)) {
				w.enqueue(candidate{sum: w.Unpack(e.Form), round: pruneRounds})
			}
			if len(w.queue) == perTask {
				if err := w.drain(ctx); err != nil {
					return err
				}
			}
		}
		return cmp.Or(w.drain(ctx), s.confirm(ctx, w, t))
	})
	if err == nil {
		s.review()
	}
	return malformed, err
}

// claim returns the loss that an emigrant may have here.
func (s *Search) claim(e emigrant) float64 {
	if e.IsReweighed || s.problem.IsReweighed() {
		return 0
	}
	return e.Loss
}
