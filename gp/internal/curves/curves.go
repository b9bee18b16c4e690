// Package curves fits standard curves of one variable, such as Michaelis-Menten, with no starting values.
package curves

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/changepoint"
	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// Fitted is a standard curve at its best for some rows.
type Fitted struct {
	Name       string
	Parameters []string  // the usual names, by index
	Tree       tree.Tree // over the rows' variables, in their units, with its parameters marked
	Error      float64   // the weighted sum of squared errors
	Variable   int

	curve *curve
}

const (
	// searchRows is the most rows on which a curve is searched for.
	searchRows = 512
	// A curve with farBehind times the least error on the sample cannot catch up, so it is not refitted on all rows.
	farBehind = 1.25
)

// FitAll fits each curve to one variable, in the order of the table. It leaves out curves that need other operators or
// a greater size, that leave under two degrees of freedom, or that Refit would refuse. If ctx ends, it returns some.
func FitAll(ctx context.Context, rows batch.Rows, variable int, ops tree.OpSet, maxSize int, pool *run.Pool) []Fitted {
	all := allCurves()
	few := multistart.Thinned(oneColumn(rows, variable), searchRows)
	if few.Len() == 0 {
		return nil
	}
	settings := distinct(few.Variables[0])
	byCurve := make([][]Fitted, len(all))
	_ = pool.Each(ctx, len(all), func(i int) error { // It fails only when ctx ends.
		c := all[i]
		if len(c.parameters) > min(few.Len()-2, len(settings)) {
			return nil
		}
		for k := 0; k < len(c.spellings) && byCurve[i] == nil; k++ {
			for _, t := range fromOrigins(c.spellings[k], settings[0], settings[len(settings)-1]) {
				if !isAllowed(t, ops, maxSize) {
					continue
				}
				t, squaredError := multistart.Search(ctx, t, few, multistart.Options{Bounds: c.bounds})
				if !math.IsInf(squaredError, 1) {
					f, _ := c.accept(t, few, variable)
					byCurve[i] = append(byCurve[i], f)
				}
			}
		}
		return nil
	})
	fits := slices.Concat(byCurve...)
	if fits = slices.DeleteFunc(fits, isDropped); few.Len() == rows.Len() || len(fits) == 0 {
		return fits
	}

	least := slices.MinFunc(fits, func(a, b Fitted) int { return cmp.Compare(a.Error, b.Error) }).Error
	whole := make([]Fitted, len(fits))
	_ = pool.Each(ctx, len(fits), func(i int) error {
		if f := fits[i]; f.Error <= farBehind*least || few.Len() < searchRows/2 {
			whole[i], _ = f.Refit(rows)
		} else if f.Error = multistart.SquaredError(f.Tree, rows); f.Error < math.Inf(1) {
			whole[i] = f
		}
		return nil
	})
	return slices.DeleteFunc(whole, isDropped)
}

func distinct(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func isDropped(f Fitted) bool { return f.curve == nil }

// Refit descends from f to the nearby minimum for other rows or weights. It reports false if the curve has collapsed
// to a limit there, breaks the conditions of its name, or shoots off between the rows.
func (f Fitted) Refit(rows batch.Rows) (Fitted, bool) {
	rows = oneColumn(rows, f.Variable)
	t, squaredError := multistart.Descend(f.Tree.Substitute(f.Variable, []tree.Tree{tree.Variable(0)}), rows)
	if math.IsInf(squaredError, 1) {
		return Fitted{}, false
	}
	return f.curve.accept(t, rows, f.Variable)
}

// accept puts a fitted tree of variable 0 in canonical form, unless it is no longer the curve.
func (c *curve) accept(t tree.Tree, rows batch.Rows, variable int) (Fitted, bool) {
	values := c.canonical(t, rows)
	if values == nil || !c.showsItsPeaks(values, rows) {
		return Fitted{}, false
	}
	if t = t.WithParameters(values); multistart.HasCollapsed(t, rows) || shootsOff(t, rows) || isStep(t, rows) {
		return Fitted{}, false
	}
	squaredError := multistart.SquaredError(t, rows)
	t = t.Substitute(0, []tree.Tree{tree.Variable(variable)})
	return Fitted{c.name, slices.Clone(c.parameters), t, squaredError, variable, c}, true
}

// showsItsPeaks reports whether there are two settings on each side of any peak. One flank would suit many curves.
func (c *curve) showsItsPeaks(values []float64, rows batch.Rows) bool {
	if c.peaks == nil {
		return true
	}
	settings := distinct(rows.Variables[0])
	return !slices.ContainsFunc(c.peaks, func(j int) bool {
		below, _ := slices.BinarySearch(settings, values[j])
		return below < 2 || below > len(settings)-2
	})
}

// shootsOff reports whether t has a pole or a hole among the rows, or a tall spike between them.
func shootsOff(t tree.Tree, rows batch.Rows) bool {
	const heights, budget = 2, 64
	low, high := floats.Min(rows.Target), floats.Max(rows.Target)
	reach := heights * max(high-low, 1e-9*math.Abs(high))
	box := interval.Box{{Low: floats.Min(rows.Variables[0]), High: floats.Max(rows.Variables[0])}}
	allowed := interval.Interval{Low: min(low-reach, 0), High: max(high+reach, 0)}
	return interval.Within(t, box, allowed, budget) == interval.Refuted
}

// isStep reports whether t makes nearly all of its rise between two neighbouring rows, so that they cannot show its shape.
func isStep(t tree.Tree, rows batch.Rows) bool {
	const nearlyAll = 0.95
	xs, values := slices.Sorted(slices.Values(rows.Variables[0])), make([]float64, rows.Len())
	rpn.Values(t, [][]float64{xs}, values)
	rise := floats.Max(values) - floats.Min(values)
	for i := 1; i < len(values); i++ {
		if math.Abs(values[i]-values[i-1]) > nearlyAll*rise {
			return changepoint.CanShow(len(slices.Compact(xs)), i, len(values)-i)
		}
	}
	return false
}

func oneColumn(rows batch.Rows, variable int) batch.Rows {
	return batch.Rows{Variables: rows.Variables[variable : variable+1], Target: rows.Target, Weights: rows.Weights}
}
