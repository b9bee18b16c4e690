package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// Near returns the problem as weighted least squares that stands for its loss around some predictions.
func (p *Problem) Near(predictions []float64) *Problem {
	if p.Truth.IsPlain() {
		return p
	}
	near := *p
	target, weights := p.Truth.Surrogate(predictions)
	near.Truth, near.Target = p.Truth.Settled(predictions), describe(target)
	near.Target.Scale = p.Observed.Scale
	near.Target.Min, near.Target.Max = min(near.Target.Min, p.Observed.Min), max(near.Target.Max, p.Observed.Max)
	near.setWeights(weights)
	return &near
}

// setWeights scales them, in place, so that the weighted target has the variance of the plain one.
// A squared error is then a share of the same figure, with weights or without.
func (p *Problem) setWeights(weights []float64) {
	t := &p.Target
	var total, mean, squares float64
	for i, w := range weights {
		total, mean = total+w, mean+w*t.Values[i]
	}
	mean /= total
	for i, w := range weights {
		squares += w * math.Pow((t.Values[i]-mean)/t.Deviation, 2)
	}
	if p.Weights, p.meanWeight = nil, 1; !(squares > 0 && squares < math.Inf(1)) {
		return
	}
	rows := float64(len(weights))
	for i := range weights {
		weights[i] *= rows / squares
	}
	p.Weights, p.meanWeight = weights, total/squares
}

// WeightedMean returns that of the target.
func (p *Problem) WeightedMean() float64 {
	if p.Weights == nil {
		return p.Target.Mean
	}
	return stat.Mean(p.Target.Values, p.Weights)
}

// RMSE returns the weighted root mean square error that a loss stands for.
func (p *Problem) RMSE(loss float64) float64 {
	return math.Sqrt(loss/p.meanWeight) * p.Target.Deviation
}

// Fitted is a formula in the user's units. Its variables are the features, and then the
// constants that each group has for itself.
type Fitted struct {
	Tree     tree.Tree
	PerGroup [][]float64 // by constant, and then by group
}

// InGroup returns the formula of one group.
func (f Fitted) InGroup(features, group int) tree.Tree {
	var numbers []tree.Tree
	for _, values := range f.PerGroup {
		numbers = append(numbers, tree.Constant(values[group]))
	}
	return f.Tree.Substitute(features, numbers)
}

// Values computes a formula, which has no own operator, on some rows.
func (f Fitted) Values(features [][]float64, groups []int, rows int) []float64 {
	columns, values := slices.Clip(features), make([]float64, rows)
	for _, byGroup := range f.PerGroup {
		column := make([]float64, rows)
		for i, group := range groups {
			column[i] = byGroup[group]
		}
		columns = append(columns, column)
	}
	rpn.Values(f.Tree, columns, values)
	return values
}

// Predict computes a formula on every row.
func (p *Problem) Predict(f Fitted) []float64 {
	f.Tree = p.Definitions.Expand(f.Tree)
	return f.Values(p.table.ColumnsFor(f.Tree), p.Groups, p.Rows())
}
