package multistart

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// Descend moves t's parameters from their own values to the nearby minimum, and returns the weighted sum
// of squared errors there. That is +Inf if t has no value on some row, even one of no weight.
func Descend(t tree.Tree, rows batch.Rows) (fitted tree.Tree, squaredError float64) {
	m := newModel(t, rows)
	if m == nil {
		return t, SquaredError(t, rows)
	}
	defer m.release()
	c := m.descend(context.Background(), m.load(m.rows), t.Parameters())
	return t.WithParameters(c.values), c.error
}

// descend runs rounds of Levenberg-Marquardt on all the rows for as long as they gain.
func (m *model) descend(ctx context.Context, sample batch.Sample, start []float64) candidate {
	const (
		rounds = 8
		// A round that takes less than this share off the error is at a minimum, or creeps towards a limit.
		leastGain = 1e-3
	)
	effort := batch.Effort{Steps: 40, Tries: 8, Tolerance: 1e-11}
	best := candidate{start, SquaredError(m.tree.WithParameters(start), m.rows)}
	for round := range rounds {
		// Some valleys are straight in the parameters, and others in their logarithms.
		p, next := m.descent, []candidate{{values: slices.Clone(best.values)}}
		if round%2 == 1 {
			p = p.byRatio(m.scales())
		}
		m.fit(ctx, sample, p, effort, next)
		before := best.error
		if next[0].error = SquaredError(m.tree.WithParameters(next[0].values), m.rows); next[0].error < before {
			best = next[0]
		}
		if !(best.error < before*(1-leastGain)) && (round > 0 || !(best.error < before*(1-1e3*effort.Tolerance))) {
			break
		}
	}
	return best
}

// Shorten drops the digits of t's parameters that together add less than allowance to its weighted squared error.
func Shorten(t tree.Tree, rows batch.Rows, allowance float64) tree.Tree {
	m := newModel(t, rows)
	if m == nil {
		return t
	}
	defer m.release()
	normals, limit := m.normals(m.load(m.rows), m.tree, nil, t.Parameters()), SquaredError(t, rows)+allowance
	// J'J only predicts the cost, and is far out where a parameter barely matters or t is not at a minimum.
	for tries := 0; tries < 4 && normals != nil; tries++ {
		values := t.Parameters()
		for j, value := range values {
			values[j] = tune.Shortened(value, normals, j, m.count, allowance*math.Pow(0.01, float64(tries)))
		}
		if short := t.WithParameters(values); SquaredError(short, rows) <= limit {
			return short
		}
	}
	return t
}
