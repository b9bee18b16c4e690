package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// MayBeExactByChance reports whether an exact fit by a formula, in the user's units, would show nothing. One that
// saturates, such as tanh(300*sin(c*x)), matches every digit of a repeated value for free. It has then only sorted the
// rows among the target's levels, which a search can do for a few rows of any scores. So that alone must pay for its shape.
func (p *Problem) MayBeExactByChance(t tree.Tree, m form.Measures) bool {
	const mostRows = 256 // No search could sort more.
	const levelNodes = 5 // that a formula needs merely to state two levels
	if p.Rows() > mostRows || p.Groups != nil || p.Template != nil {
		return false
	}
	counts, sorting := map[float64]int{}, 0.0 // the logarithm of the number of orders of the target's values
	for i, y := range p.Observed.Values {
		counts[y]++
		sorting += math.Log(float64(i+1) / float64(counts[y]))
	}
	shape := criterion.NodeNats*float64(m.Size+m.Functions-levelNodes) + float64(m.Variables)*math.Log(float64(len(p.Features)))
	distinct := float64(p.DistinctRows) / float64(p.Rows())
	if shape <= distinct*sorting {
		return false
	}
	earned := 0
	for row, isSloped := range p.slopedRows(p.Definitions.Expand(t)) {
		if isSloped || counts[p.Observed.Values[row]] == 1 {
			earned++
		}
	}
	return distinct*float64(earned) <= float64(m.Free+m.Rounded)
}

// slopedRows reports for each row whether a formula changes there with some feature.
func (p *Problem) slopedRows(t tree.Tree) []bool {
	const step, leastSlope = 1e-5, 1e-3 // in deviations of the feature and of the target
	features := slices.Compact(slices.Sorted(slices.Values(t.AppendVariables(nil, len(p.Features)))))
	columns, isSloped := p.Narrowed(features).Columns(), make([]bool, p.Rows())
	before, after := make([]float64, p.Rows()), make([]float64, p.Rows())
	rpn.Values(t, columns, before)
	for _, j := range features {
		columns[j] = slices.Clone(columns[j])
		floats.AddConst(step*p.Features[j].Deviation, columns[j])
		rpn.Values(t, columns, after)
		for i := range isSloped {
			isSloped[i] = isSloped[i] || math.Abs(after[i]-before[i]) > leastSlope*step*p.Observed.Deviation
		}
		before, after = after, before
	}
	return isSloped
}
