package front

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// setErrors sets a formula's RMSE, loss and R2 on p, which is the scorer's own problem or the whole table.
func (s *scorer) setErrors(p *problem.Problem, f *Formula) {
	values := f.values
	if p != s.Problem && (s.misfit != nil || f.PerGroup != nil) {
		values = p.Predict(f.Fitted)
	}
	if s.misfit != nil {
		f.Loss, f.RMSE = p.Objective.Mean(values), p.Objective.RMSE(values)
	} else if len(values) == p.Rows() {
		f.RMSE = rmse(p, slices.Chunk(values, blockRows))
	} else {
		f.RMSE = rmse(p, blocks(p, p.Definitions.Expand(f.Tree)))
	}
	switch {
	case s.misfit != nil:
	case s.Noise.Strays == nil || math.IsNaN(f.RMSE):
		f.Loss = f.RMSE // The square may overflow.
	case p == s.Problem:
		kept := slices.Clone(values)
		for _, row := range s.Noise.Strays {
			kept[row] = p.Observed.Values[row]
		}
		f.Loss = rmse(p, slices.Chunk(kept, blockRows))
	}
	if f.R2 = math.NaN(); p.Observed.Deviation > 0 {
		f.R2 = 1 - math.Pow(f.RMSE/p.Observed.Deviation, 2)
	}
}

const blockRows = 4096

// blocks yields the values of t on all rows, a block at a time in the same memory.
func blocks(p *problem.Problem, t tree.Tree) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		columns, values := make([][]float64, len(p.Features)), make([]float64, min(blockRows, p.Rows()))
		held := p.Held()
		for first := 0; first < p.Rows(); first += blockRows {
			for _, j := range held {
				columns[j] = p.Features[j].Values[first:]
			}
			block := values[:min(blockRows, p.Rows()-first)]
			if rpn.Values(t, columns, block); !yield(block) {
				return
			}
		}
	}
}

// rmse returns the error of some blocks of values.
func rmse(p *problem.Problem, blocks iter.Seq[[]float64]) float64 {
	unit, squares, target := cmp.Or(max(p.Observed.Max, -p.Observed.Min), 1), 0.0, p.Observed.Values
	for block := range blocks {
		for i, value := range block {
			residual := value - target[i]
			if math.IsInf(residual, 0) {
				residual = value/unit - target[i]/unit
			} else {
				residual /= unit
			}
			squares += residual * residual
		}
		target = target[len(block):]
	}
	return math.Sqrt(squares/float64(p.Rows())) * unit
}
