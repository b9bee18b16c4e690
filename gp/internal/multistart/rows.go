package multistart

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// narrowed returns the rows with only the columns that t uses, and t over those.
func narrowed(t tree.Tree, rows batch.Rows) (tree.Tree, batch.Rows) {
	var used []int
	t = t.MapVariables(func(j int) int {
		if !slices.Contains(used, j) {
			used = append(used, j)
		}
		return slices.Index(used, j)
	})
	return t, batch.Rows{Variables: loss.Gather(rows.Variables, used), Target: rows.Target, Weights: rows.Weights}
}

// Thinned returns about so many of the rows that have weight, from all through the table. It keeps the
// ends of each variable's range, where a formula is likeliest to have no value. A column may be nil.
func Thinned(rows batch.Rows, most int) batch.Rows {
	if rows.Len() <= most && !slices.Contains(rows.Weights, 0) {
		return rows
	}
	counted := loss.WeightedRows(rows.Weights, rows.Len())
	chosen := counted
	if len(counted) > most {
		chosen = nil
		for _, column := range rows.Variables {
			if column != nil && len(chosen) < most/2 {
				values := loss.Gather(column, counted)
				chosen = append(chosen, counted[floats.MinIdx(values)], counted[floats.MaxIdx(values)])
			}
		}
		// One row is drawn from each stretch, since evenly spaced ones would alias a wave.
		random, stretches := rand.New(rand.NewPCG(1, 1)), most-len(chosen)
		for k := range stretches {
			from, to := k*len(counted)/stretches, (k+1)*len(counted)/stretches
			chosen = append(chosen, counted[from+random.IntN(to-from)])
		}
		slices.Sort(chosen)
		chosen = slices.Compact(chosen)
	}
	return loss.GatherRows(rows, chosen)
}

// farCentre returns the middle of the variables' ranges if some range is far from 0 for its width, and otherwise nil.
func farCentre(rows batch.Rows) []float64 {
	const farWidths = 2
	centre, isFar := make([]float64, len(rows.Variables)), false
	for j, column := range rows.Variables {
		low, high := floats.Min(column), floats.Max(column)
		centre[j] = low/2 + high/2
		isFar = isFar || math.Abs(centre[j]) > farWidths*(high-low)
	}
	if !isFar {
		return nil
	}
	return centre
}

// SquaredError returns t's weighted sum of squared errors, or +Inf if it has no value on some row.
func SquaredError(t tree.Tree, rows batch.Rows) (sum float64) {
	values := make([]float64, rows.Len())
	rpn.Values(t, rows.Variables, values)
	for i, value := range values {
		residual := rows.Target[i] - value
		sum += loss.WeightAt(rows.Weights, i) * residual * residual
	}
	if math.IsNaN(sum) {
		return math.Inf(1)
	}
	return sum
}

// roundingError returns the squared error below which fits differ only by rounding.
func roundingError(rows batch.Rows) (sum float64) {
	const rounding = 1e-15
	for i, y := range rows.Target {
		sum += loss.WeightAt(rows.Weights, i) * (rounding * y) * (rounding * y)
	}
	return sum
}

// valueAt computes t on one row, with other values for its parameters.
func valueAt(t tree.Tree, values []float64, rows batch.Rows, row int) float64 {
	root := &t[len(t)-1]
	switch {
	case root.Param != 0:
		return values[root.Param-1]
	case root.Op == tree.Const:
		return root.Value
	case root.Op == tree.Var:
		return rows.Variables[root.Index][row]
	}
	first, second := t.Args()
	if second == nil {
		return root.Op.Apply(valueAt(first, values, rows, row), 0)
	}
	return root.Op.Apply(valueAt(first, values, rows, row), valueAt(second, values, rows, row))
}

// suitsFloat32 reports whether every column is of moderate size, and varies in its leading digits.
// Squares of the variables' low powers then stay in range.
func suitsFloat32(rows batch.Rows) bool {
	suits := func(column []float64, most, leastSpread float64) bool {
		low, high := floats.Min(column), floats.Max(column)
		size := max(high, -low)
		return 1/most < size && size < most && high-low > leastSpread*size
	}
	for _, column := range rows.Variables {
		if !suits(column, 1e4, 1e-2) {
			return false
		}
	}
	return suits(rows.Target, 1e8, 1e-1)
}
