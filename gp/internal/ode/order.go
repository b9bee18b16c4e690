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

// pathsCross reports whether rows that are near each other move in other directions, though the path has been elsewhere
// between them. This is the test of false nearest neighbours.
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
		rows := dynamics.Distinct(t.Times, r.Rows())
		for i := 1; i+1 < len(rows); i++ {
			row := rows[i]
			nearest := s.neighbour(r, row, max(distance(row, rows[i-1]), distance(row, rows[i+1])), distance)
			for _, state := range t.States {
				if v := t.Variables[state.Variable]; slices.Contains(s.plain, state.Variable) {
					sizes += math.Pow(v.Slopes[row]/spreads[state.Variable], 2)
					if nearest >= 0 {
						beyondNoise := math.Abs(v.Slopes[row]-v.Slopes[nearest]) - 2*v.SlopeError
						differences += math.Pow(max(beyondNoise, 0)/spreads[state.Variable], 2)
					}
				}
			}
		}
	}
	return differences > mostShare*sizes
}

// neighbour returns the nearest row of another visit, or -1 if none is within some reach.
// Distances are squared, and in standard deviations.
func (s *Search) neighbour(r dynamics.Run, row int, reach float64, distance func(a, b int) float64) int {
	const away = 1 // Noise alone moves a resting state back and forth, but not this far.
	first, last := row-1, row+1
	for first > r.First && distance(row, first) < away {
		first--
	}
	for last+1 < r.End && distance(row, last) < away {
		last++
	}
	nearest, least := -1, reach
	for _, other := range s.table.Runs {
		for i := other.First; i < other.End && other.Group == r.Group; i++ {
			if d := distance(row, i); d < least && (i < first || i > last) {
				nearest, least = i, d
			}
		}
	}
	return nearest
}
