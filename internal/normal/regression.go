package normal

import "gonum.org/v1/gonum/floats"

// Regression is ordinary least squares on some columns, for any number of targets.
type Regression struct {
	Columns [][]float64
	Factor  Matrix // the Cholesky factor of their Gram matrix
}

// Prepare factors the columns from first to end-1. The earlier ones must be prepared already, so columns that change
// should go last. ridge and floor are those of Matrix.Factor.
func (r *Regression) Prepare(first, end int, ridge, floor float64) {
	var gram Matrix
	for j := first; j < end; j++ {
		for k, other := range r.Columns[:j+1] {
			gram.Row(j)[k] = floats.Dot(r.Columns[j], other)
		}
	}
	r.Factor.Factor(&gram, first, end, ridge, floor)
}

// Slopes returns the slopes of a target on the first count columns.
func (r *Regression) Slopes(target []float64, count int) []float64 {
	var slopes Vector
	for k, column := range r.Columns[:count] {
		slopes[k] = floats.Dot(column, target)
	}
	r.Factor.Solve(&slopes, count)
	return slopes[:count]
}

// RemoveFrom is Slopes, and also replaces the target by its residuals.
func (r *Regression) RemoveFrom(target []float64, count int) []float64 {
	slopes := r.Slopes(target, count)
	for k, slope := range slopes {
		floats.AddScaled(target, -slope, r.Columns[k])
	}
	return slopes
}
