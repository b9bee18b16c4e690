package normal

import (
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestRegressionSeparatesSlopesFromResiduals(t *testing.T) {
	ones, x, bend := []float64{1, 1, 1, 1}, []float64{0, 1, 2, 3}, []float64{1, -1, -1, 1}
	r := Regression{Columns: [][]float64{ones, x, {0, 2, 4, 6}}}
	r.Prepare(0, 2, 0, 1e-9)
	r.Prepare(2, 3, 0, 1e-9)         // This column depends on x, and so gets no slope.
	target := []float64{3, 4, 7, 12} // 2 + 3*x + bend
	slopes := r.RemoveFrom(target, 3)
	if !floats.EqualApprox(slopes, []float64{2, 3, 0}, 1e-12) || !floats.EqualApprox(target, bend, 1e-12) {
		t.Errorf("got the slopes %v and the residuals %v", slopes, target)
	}
}
