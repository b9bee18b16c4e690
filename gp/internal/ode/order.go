package ode

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/internal/dynamics"
)

// IsSecondOrder reports whether a series is better described with a hidden state for the rate of each state, as lifted
// has. That is tried only if its paths cross, and then by a short search of each kind.
func IsSecondOrder(ctx context.Context, p Problem, lifted func() *dynamics.Series) bool {
	first := New(p)
	if !first.pathsCross() {
		return false
	}
	p.Series = lifted()
	// Most systems are of the first order, and a short search may miss the best of them.
	const odds, mostShare = 12, 0.2
	second := New(p).probe(ctx)
	if second == nil || second.Share > mostShare {
		return false
	}
	found := first.probe(ctx)
	return ctx.Err() == nil && (found == nil || second.Length+odds < found.Length)
}

// probe returns the shortest system that a few short climbs reach, or nil.
func (s *Search) probe(ctx context.Context) (best *Candidate) {
	const climbs, steps = 3, 3
	found := make([]*Candidate, climbs)
	_ = s.Pool.Each(ctx, climbs, func(task int) error {
		found[task] = s.newWorker(ctx, task).climbFor(steps, false)
		return nil
	})
	for _, c := range found {
		best = shorter(best, c)
	}
	return best
}

// pathsCross reports whether rows that are near each other, but not in time, move in other directions. This is the test
// of false nearest neighbours.
func (s *Search) pathsCross() bool {
	const mostShare = 0.5
	t := s.table
	spreads := make([]float64, len(t.Variables))
	for _, j := range s.plain {
		spreads[j] = stat.PopStdDev(t.Variables[j].Values, nil)
	}
	distance := func(a, b int) (squares float64) {
		for _, j := range s.plain {
			squares += math.Pow((t.Variables[j].Values[a]-t.Variables[j].Values[b])/spreads[j], 2)
		}
		return squares
	}
	differences, sizes := 0.0, 0.0
	for _, r := range t.Runs {
		for row := r.First + 1; row+1 < r.End; row++ {
			// A neighbour must be as near as the rows before and after are.
			nearest, least := -1, max(distance(row, row-1), distance(row, row+1))
			for _, other := range t.Runs {
				for i := other.First; i < other.End && other.Group == r.Group; i++ {
					if d := distance(row, i); d < least && (i < row-1 || i > row+1) {
						nearest, least = i, d
					}
				}
			}
			for _, state := range t.States {
				if slopes := t.Variables[state.Variable].Slopes; slices.Contains(s.plain, state.Variable) {
					sizes += math.Pow(slopes[row]/spreads[state.Variable], 2)
					if nearest >= 0 {
						beyondNoise := math.Abs(slopes[row]-slopes[nearest]) - 2*t.Variables[state.Variable].SlopeError
						differences += math.Pow(max(beyondNoise, 0)/spreads[state.Variable], 2)
					}
				}
			}
		}
	}
	return differences > mostShare*sizes
}
