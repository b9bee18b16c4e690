package front

import (
	"cmp"
	"math"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// rescore sets a formula's errors on some rows, which are the judge's own or the whole table.
func (j *judge) rescore(p *problem.Problem, f *Formula) (predictions []float64) {
	if j.misfit == nil {
		f.RMSE = rmse(p, p.Definitions.Expand(f.Tree))
		f.Loss = f.RMSE // whose square may overflow
	} else {
		predictions = p.Predict(f.Fitted)
		f.Loss, f.RMSE = p.Truth.Mean(predictions), p.Truth.RMSE(predictions)
	}
	if f.R2 = math.NaN(); p.Observed.Deviation > 0 {
		f.R2 = 1 - math.Pow(f.RMSE/p.Observed.Deviation, 2)
	}
	return predictions
}

func (j *judge) compute(t tree.Tree, columns [][]float64, out []float64) {
	rpn.Values(j.Definitions.Expand(t), columns, out)
}

// rmse returns the error of t on all rows.
func rmse(p *problem.Problem, t tree.Tree) float64 {
	const blockRows = 4096
	columns, values := make([][]float64, len(p.Features)), make([]float64, min(blockRows, p.Rows()))
	unit, squares := cmp.Or(max(p.Observed.Max, -p.Observed.Min), 1), 0.0
	for first := 0; first < p.Rows(); first += blockRows {
		for j := range columns {
			columns[j] = p.Features[j].Values[first:]
		}
		block := values[:min(blockRows, p.Rows()-first)]
		rpn.Values(t, columns, block)
		for i, value := range block {
			residual := value - p.Observed.Values[first+i]
			if math.IsInf(residual, 0) {
				residual = value/unit - p.Observed.Values[first+i]/unit
			} else {
				residual /= unit
			}
			squares += residual * residual
		}
	}
	return math.Sqrt(squares/float64(p.Rows())) * unit
}
