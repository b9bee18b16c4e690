package ode

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/form"
)

// The filter's work grows as the cube of the states. In a large system most rates are therefore sought alone, with the
// other states as measured inputs, and only then judged together.

// smallSystem is the most states that are always searched together.
const smallSystem = 3

// separate returns a search for each equation that is sought, by its state, or nil if the system is small.
func (s *Search) separate() (alone []*Search) {
	if len(s.States) <= smallSystem || len(s.sought) == 1 {
		return nil
	}
	alone = make([]*Search, len(s.States))
	for _, k := range s.sought {
		p, series := s.Problem, *s.table.Series
		p.Series, p.Guesses, series.States = &series, nil, []dynamics.State{s.States[k]}
		if owner := slices.IndexFunc(s.States, func(state dynamics.State) bool { return k > 0 && state.Rate == k }); owner >= 0 {
			series.States = []dynamics.State{s.States[owner], s.States[k]}
			series.States[0].Rate = 1
		}
		if s.Rules != nil {
			p.Rules = slices.Repeat([]*rules.Set{s.Rules[k]}, len(series.States))
		}
		alone[k] = newSearch(p)
	}
	return alone
}

// goesAlone chooses how to seek a rate, so that neither way takes most of the time.
func (w *worker) goesAlone() bool {
	return w.alone != nil && !w.chance(math.Pow(smallSystem/float64(len(w.States)), 3))
}

// seekAlone returns the best rate for equation k that a short climb reaches, if any.
func (w *worker) seekAlone(k int) []form.Sum {
	const steps = 4
	own := w.alone[k].newWorker(w.ctx, 0)
	own.random = w.random
	best := own.climbFor(steps, true)
	if w.evaluations += own.evaluations; own.err != nil {
		w.err = own.err
	}
	if best == nil {
		return nil
	}
	return []form.Sum{w.Unpack(best.Rates[len(best.Rates)-1])}
}
