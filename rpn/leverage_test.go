package rpn_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/rpn"
)

// pressOfLine returns what LeaveOneOut gives for the best line. Its slope is split in two, so one number is redundant.
func pressOfLine(table *rpn.Table, x, y, weights []float64) (squares, press float64) {
	var a form.Arena
	offset, slope := stat.LinearRegression(x, y, weights, false)
	line := form.SumOf(a.Free(offset), a.Free(slope/2).Times(a.Group(a.Free(2).Times(a.Variable(0)))))
	var parameters form.Parameters
	var programs batch.Programs
	parameters.Collect(line)
	new(form.Compiler).AppendModel(&programs, line, &parameters, form.Site{})
	table.Load(batch.Rows{Variables: [][]float64{x}, Target: y, Weights: weights})
	return table.LeaveOneOut(&programs, len(parameters.List))
}

func TestLeaveOneOutMatchesRefits(t *testing.T) {
	var table rpn.Table
	rng := rand.New(rand.NewPCG(1, 1))
	for _, rows := range []int{1500, 12, 70} {
		x, y, weights := make([]float64, rows), make([]float64, rows), make([]float64, rows)
		for i := range rows {
			x[i], weights[i] = rng.NormFloat64(), 0.5+rng.Float64()
			y[i] = 2*x[i] + 1 + rng.NormFloat64()
		}
		x[rows-1], y[rows-1] = 2*math.Sqrt(float64(rows)), 0
		want := 0.0
		for i, weight := range weights {
			weights[i] = 0
			offset, slope := stat.LinearRegression(x, y, weights, false)
			want, weights[i] = want+weight*math.Pow(y[i]-offset-slope*x[i], 2), weight
		}
		if squares, press := pressOfLine(&table, x, y, weights); math.Abs(press/want-1) > 1e-3 || squares > press/2 {
			t.Errorf("on %d rows, the error is %g and PRESS %g; want %g", rows, squares, press, want)
		}

		floats.Scale(0, x[:rows-1])
		if _, press := pressOfLine(&table, x, y, weights); !math.IsInf(press, 1) {
			t.Errorf("a slope that rests on one of %d rows has a PRESS of %g", rows, press)
		}
	}
}
