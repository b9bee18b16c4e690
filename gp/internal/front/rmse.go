package front

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/problem"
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
		f.RMSE = rmse(p, squaredError(p, 0, values))
	} else {
		squares := make([]float64, p.Blocks())
		_ = p.EachBlock(context.Background(), s.pool, f.Fitted, func(first int, values []float64) {
			squares[first/problem.BlockRows] = squaredError(p, first, values)
		})
		f.RMSE = rmse(p, floats.Sum(squares))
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
		f.Loss = rmse(p, squaredError(p, 0, kept))
	}
	if f.R2 = math.NaN(); p.Observed.Deviation > 0 {
		f.R2 = 1 - math.Pow(f.RMSE/p.Observed.Deviation, 2)
	}
}

// unitOf returns a size of the target in which no square overflows.
func unitOf(p *problem.Problem) float64 { return cmp.Or(max(p.Observed.Max, -p.Observed.Min), 1) }

// squaredError returns that of some values on the rows from first on, in that unit.
func squaredError(p *problem.Problem, first int, values []float64) (squares float64) {
	unit, target := unitOf(p), p.Observed.Values[first:]
	for i, value := range values {
		residual := value - target[i]
		if math.IsInf(residual, 0) {
			residual = value/unit - target[i]/unit
		} else {
			residual /= unit
		}
		squares += residual * residual
	}
	return squares
}

func rmse(p *problem.Problem, squares float64) float64 {
	return math.Sqrt(squares/float64(p.Rows())) * unitOf(p)
}
