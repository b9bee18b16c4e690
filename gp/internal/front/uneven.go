package front

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// WorstShare returns the share of t's squared error that lies in the worst twentieth of the
// rows, or 0 if they are too few to tell. It is 0.28 for normal errors of one size.
func WorstShare(p *problem.Problem, t tree.Tree) float64 {
	const leastRows, mostRows = 100, 8192
	if p.Rows() < leastRows {
		return 0
	} else if p.Rows() > mostRows {
		p = p.Thinned(mostRows)
	}
	columns, errors := make([][]float64, len(p.Features)), make([]float64, p.Rows())
	for j := range columns {
		columns[j] = p.Features[j].Values
	}
	rpn.Values(t, columns, errors)
	for row, value := range errors {
		errors[row] = math.Abs(value - p.Target.Values[row])
	}
	slices.Sort(errors)
	var worst, all float64
	for row, size := range errors {
		if all = math.Hypot(all, size); row >= len(errors)-len(errors)/20 {
			worst = math.Hypot(worst, size)
		}
	}
	if all == 0 {
		return 0
	}
	return worst / all * worst / all
}
