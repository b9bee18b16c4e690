package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// ReweightedAt is a step of IRLS: it returns the weighted least squares that stands for the loss near some predictions.
func (p *Problem) ReweightedAt(predictions []float64) *Problem {
	if p.Objective.IsPlain() {
		return p
	}
	weighted := *p
	target, weights := p.Objective.Surrogate(predictions)
	weighted.Objective, weighted.Target = p.Objective.WithHuberDelta(predictions), describe(target)
	weighted.Target.Scale = p.Observed.Scale
	weighted.Target.Min = min(weighted.Target.Min, p.Observed.Min)
	weighted.Target.Max = max(weighted.Target.Max, p.Observed.Max)
	weighted.setWeights(weights)
	return &weighted
}

// setWeights scales the weights, in place, so that the weighted target has the variance of the plain one.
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

// WeightedMean returns the weighted mean of the target.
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
