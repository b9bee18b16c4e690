package guided

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/form"
)

// residual is what a parent leaves on the first rows of the island's sample, in float64.
type residual struct {
	parent         form.Sum
	columns        [][]float64
	values, errors []float64 // of the parent; the errors are weighted
	roots          []float64 // of the weights
}

func (is *island) residualOf(parent form.Sum, mostRows int) *residual {
	rows := &is.sample.rows
	r := &residual{parent: parent, columns: slices.Clone(rows.Variables)}
	for j, column := range r.columns {
		r.columns[j] = column[:min(len(column), mostRows)]
	}
	r.values = is.valuesOf(parent, r.columns)
	r.roots, r.errors = make([]float64, len(r.values)), make([]float64, len(r.values))
	for i, value := range r.values {
		r.roots[i] = math.Sqrt(loss.WeightAt(rows.Weights, i))
		r.errors[i] = r.roots[i] * (rows.Target[i] - value)
	}
	return r
}

// over returns the errors divided by some gains, with 0 where that has no value.
func (r *residual) over(gains []float64) []float64 {
	ratios := floats.DivTo(make([]float64, len(gains)), r.errors, gains)
	for i, ratio := range ratios {
		if !isUsable(math.Abs(ratio)) {
			ratios[i] = 0
		}
	}
	return ratios
}
