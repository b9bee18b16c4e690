// Package anova finds what signal is left in the residuals of many rows, whatever its shape. It fits them by a sum of
// functions of one, two and three variables, which is a functional analysis of variance. Each function is the
// residuals' mean on a grid of bins, so that a row costs it one addition.
package anova

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/gpreg/gpreg/internal/run"
)

// Every variable is tried alone, but pairs and triples only among so many: the favoured, then those that matter alone.
const mostInPairs, mostInTriples = 24, 10

// Residuals are what a formula leaves of a table's target.
type Residuals struct {
	Variables []Codes
	Favoured  int // how many of the first variables are known to matter
	Rows      int
	// At returns a row's residual and its weight, which should both be about 1 at most rows.
	At func(row int) (residual, weight float64)
	// Independent is how many independent measurements the rows are worth.
	Independent int
}

// Model is a smooth fit to some residuals.
type Model struct {
	// Nats is the evidence for its strongest effect, once the search for that has been paid for. Noise seldom gives 3.
	Nats float64
	// Share is the part of the residuals' squares that it explains.
	Share float64

	effects []effect
}

// At returns the model's value at a row of other codes for its variables.
func (m *Model) At(variables []Codes, row int) (value float64) {
	for i := range m.effects {
		e := &m.effects[i]
		value += float64(e.means[e.cellsOf(variables, row/wordRows)>>(row%wordRows*laneBits)%binCount])
	}
	return value
}

// fitter is a fit in progress.
type fitter struct {
	Model
	pool              *run.Pool
	variables         []Codes
	rows              []sums // with the effects so far taken out, and padded to whole words
	squares, variance float64
	tested            int
}

// Fit is one sweep of backfitting: each effect is fitted to what the earlier ones have left. Single variables go
// before pairs and triples, and within each of those the strongest effect goes first.
func Fit(ctx context.Context, pool *run.Pool, r Residuals) (*Model, error) {
	f := &fitter{pool: pool, variables: r.Variables}
	if err := f.load(ctx, r); err != nil || !(f.variance > 0 && f.variance < math.Inf(1)) {
		return &Model{}, err
	}
	order := make([]int, len(r.Variables))
	for j := range order {
		order[j] = j
	}
	if err := f.sweep(ctx, order, 1); err != nil {
		return nil, err
	}
	rank := func(j int) int {
		if j < r.Favoured || slices.ContainsFunc(f.effects, func(e effect) bool { return e.variables[0] == j }) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(a) - rank(b) })
	err := cmp.Or(
		f.sweep(ctx, order[:min(len(order), mostInPairs)], 2), f.sweep(ctx, order[:min(len(order), mostInTriples)], 3))
	model := f.Model
	model.Nats -= math.Log(float64(f.tested))
	return &model, err
}

func (f *fitter) load(ctx context.Context, r Residuals) error {
	f.rows = make([]sums, words(r.Rows)*wordRows)
	squares := make([]float64, sliceCount(r.Rows))
	err := f.pool.Each(ctx, len(squares), func(slice int) error {
		first, end := bounds(slice, r.Rows)
		total := 0.0
		for row := first; row < end; row++ {
			if residual, weight := r.At(row); weight > 0 {
				f.rows[row], total = sums{float32(weight * residual), float32(weight)}, total+weight*residual*residual
			}
		}
		squares[slice] = total
		return nil
	})
	for _, more := range squares {
		f.squares += more
	}
	f.variance = f.squares / float64(r.Independent)
	return err
}

// sweep tests the effect of every set of count variables among some. It takes those that noise would give about once.
func (f *fitter) sweep(ctx context.Context, among []int, count int) error {
	if len(among) < count {
		return nil
	}
	var effects []effect
	for _, variables := range combin.Combinations(len(among), count) {
		for k, place := range variables {
			variables[k] = among[place]
		}
		effects = append(effects, effect{variables: variables})
	}
	estimate := func(i int) error { return effects[i].estimate(ctx, f.pool, f.variables, f.rows, f.variance) }
	if err := f.pool.Each(ctx, len(effects), estimate); err != nil {
		return err
	}
	f.tested += len(effects)
	slices.SortStableFunc(effects, func(a, b effect) int { return cmp.Compare(b.surprise, a.surprise) })
	bar := math.Log(float64(len(effects)))
	for i := 0; i < len(effects) && effects[i].surprise > bar; i++ {
		if i > 0 { // The stronger effects may have explained it.
			if err := estimate(i); err != nil {
				return err
			}
		}
		if e := &effects[i]; e.surprise > bar {
			f.effects, f.Nats, f.Share = append(f.effects, *e), max(f.Nats, e.surprise), f.Share+e.gain/f.squares
			if err := e.subtract(ctx, f.pool, f.variables, f.rows); err != nil {
				return err
			}
		}
	}
	return nil
}
