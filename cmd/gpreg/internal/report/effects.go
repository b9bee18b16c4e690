package report

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/picture"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

const (
	importanceRows = 20_000
	effectRows     = 1000
	effectSteps    = 64
	mostEffects    = 12
	mostLevels     = 12 // A variable with no more values than this is tried only at those.
)

// influence is how much a formula relies on a variable.
type influence struct {
	index int
	rise  float64 // in RMSE, when the variable is shuffled
}

// quantile is NaN if there are no values.
func quantile(sorted []float64, share float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	return sorted[int(share*float64(len(sorted)-1)+0.5)]
}

// usedColumns returns some rows of the columns that a formula uses, and nil for the others.
func usedColumns(formula tree.Tree, features [][]float64, rows []int) [][]float64 {
	columns := make([][]float64, len(features))
	for _, node := range formula {
		if node.Op == tree.Var && columns[node.Index] == nil {
			columns[node.Index] = recipe.Pick(features[node.Index], rows)
		}
	}
	return columns
}

// influences returns the permutation importance of each variable in the formula, the greatest first.
// It leaves out the strays, whose errors would hide the rise.
func influences(formula tree.Tree, features [][]float64, target []float64, strays []int) (all []influence) {
	rows := slices.DeleteFunc(picture.SampleRows(len(target), importanceRows), func(row int) bool {
		_, isStray := slices.BinarySearch(strays, row)
		return isStray
	})
	columns, actual, predicted := usedColumns(formula, features, rows), recipe.Pick(target, rows), make([]float64, len(rows))
	// Several rounds steady the figure for a short table.
	rounds, random := min(importanceRows/len(rows), 100), rand.New(rand.NewPCG(2, 2))
	rmse := func(shuffled []float64) float64 {
		norm, count := 0.0, 0.0
		for range rounds {
			random.Shuffle(len(shuffled), func(a, b int) { shuffled[a], shuffled[b] = shuffled[b], shuffled[a] })
			rpn.Values(formula, columns, predicted)
			for i, value := range predicted {
				if plot.IsFinite(value) {
					norm, count = math.Hypot(norm, value-actual[i]), count+1
				}
			}
		}
		return norm / math.Sqrt(count)
	}
	usual := rmse(nil)
	for j, column := range columns {
		if column != nil {
			columns[j] = slices.Clone(column)
			all = append(all, influence{j, rmse(columns[j]) - usual})
			columns[j] = column
		}
	}
	slices.SortStableFunc(all, func(a, b influence) int { return cmp.Compare(b.rise, a.rise) })
	return all
}

// effect is a partial dependence curve: quantiles of the formula over the rows, as one variable takes each of xs.
type effect struct{ xs, lows, medians, highs []float64 }

func newEffect(formula tree.Tree, features [][]float64, index int, xs []float64) effect {
	e, rows := effect{xs: xs}, picture.SampleRows(len(features[index]), effectRows)
	columns, values := usedColumns(formula, features, rows), make([]float64, len(rows))
	for _, x := range xs {
		for i := range rows {
			columns[index][i] = x
		}
		rpn.Values(formula, columns, values)
		sorted := slices.DeleteFunc(values, math.IsNaN)
		slices.Sort(sorted)
		e.medians = append(e.medians, quantile(sorted, 0.5))
		e.lows, e.highs = append(e.lows, quantile(sorted, 0.1)), append(e.highs, quantile(sorted, 0.9))
	}
	return e
}

// levels returns a column's values in order, or nil if there are many.
func levels(column []float64) (found []float64) {
	for _, value := range column {
		if !slices.Contains(found, value) {
			if found = append(found, value); len(found) > mostLevels {
				return nil
			}
		}
	}
	slices.Sort(found)
	return found
}

func (f *Fit) effectPlot(formula tree.Tree, index int) *plot.Plot {
	variable, column := f.Model.Variables[index], f.Features[index]
	p := &plot.Plot{Name: "effect-" + display.Shorten(variable.Name, 40), Title: "Effect of " + variable.Name}
	p.X = plot.Spread(picture.VariableTitle(f.Model, variable), column)
	xs := levels(column)
	isDiscrete := xs != nil
	if low, high := plot.Extent(column); isDiscrete {
		p.X.IsWhole = !slices.ContainsFunc(xs, func(x float64) bool { return x != math.Trunc(x) })
	} else if p.X.IsLog {
		xs = p.X.Steps(plot.LeastPositive(column), high, effectSteps+1)
	} else {
		xs = p.X.Steps(low, high, effectSteps+1)
	}
	e := newEffect(formula, f.Features, index, xs)
	if p.Y = plot.Spread(f.outputName(), e.medians, e.lows, e.highs); f.Model.Class != "" {
		p.Y = plot.Linear(f.outputName(), []float64{0, 1})
	}
	p.Add(plot.Band(xs, e.lows, e.highs), plot.Layer{Kind: plot.Line, X: xs, Y: e.medians})
	if isDiscrete {
		dots := plot.Layer{X: xs, Y: e.medians}
		for i, x := range xs {
			dots.Texts = append(dots.Texts, fmt.Sprintf("%s at %s", rounded(e.medians[i], 4), rounded(x, 6)))
		}
		p.Add(dots)
	}
	return p
}
