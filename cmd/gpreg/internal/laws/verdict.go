package laws

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/tree"
)

const (
	tolerance = 1e-8 // of each row's relative error
	// A few rows settle every constant but the exact place of a kink.
	firstRows = 100
	// A mere limit, such as (x^1e-5 - 1)/1e-5 for log(x), can meet the tolerance. It cancels
	// digits, so its errors jitter when the variables are nudged.
	nudge, mostJitter = 1e-9, 1e-13
)

func isShort(found, law tree.Tree) bool { return float64(found.Size()) <= 1.5*float64(law.Size())+4 }

func relativeError(found tree.Tree, data gp.Data) float64 {
	mean := slices.Repeat([]float64{stat.Mean(data.Target, nil)}, len(data.Target))
	return floats.Distance(data.Predict(gp.Formula{Tree: found}), data.Target, 2) / floats.Distance(mean, data.Target, 2)
}

// isLaw reports whether a formula gives the law's value on every row, once its constants are
// refitted. Both tables are free of noise, and the formula has a value throughout the first.
func isLaw(ctx context.Context, found, law tree.Tree, training, test gp.Data) bool {
	small := smallValue(test.Target)
	formula, constants := freeConstants(found, len(test.Features))
	for _, data := range []gp.Data{head(training, firstRows), test} {
		if len(constants) > 0 && !isWithinTolerance(misfits(found, law, data, small)) {
			for _, y := range data.Target {
				data.Sigmas = append(data.Sigmas, math.Abs(y)+small)
			}
			refitted, err := gp.Refit(ctx, data, formula, constants)
			if err != nil { // It has no value on some row, or more constants than a fit can hold.
				return false
			}
			found, constants = refitted.Tree, refitted.Constants
		}
		if !isWithinTolerance(misfits(found, law, data, small)) {
			return false
		}
	}
	return jitter(found, law, test, small) < mostJitter
}

// smallValue returns the first decile of the sizes that are not 0, which keeps errors near a root in proportion.
func smallValue(values []float64) float64 {
	var sizes []float64
	for _, value := range values {
		if value != 0 {
			sizes = append(sizes, math.Abs(value))
		}
	}
	if len(sizes) == 0 {
		return 1
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/10]
}

// freeConstants turns every number but a whole exponent into a variable after the features, as gp.Refit takes them.
func freeConstants(t tree.Tree, features int) (formula tree.Tree, constants []gp.Constant) {
	formula = slices.Clone(t)
	for i, node := range t {
		isExponent := i+1 < len(t) && t[i+1].Op == tree.Pow
		if node.Op == tree.Const && !(isExponent && node.Value == math.Trunc(node.Value)) {
			formula[i] = tree.Variable(features + len(constants)).Root()
			constants = append(constants, gp.Constant{Value: node.Value})
		}
	}
	return formula, constants
}

func head(data gp.Data, rows int) gp.Data {
	rows = min(rows, len(data.Target))
	first := gp.Data{Target: data.Target[:rows]}
	for _, column := range data.Features {
		first.Features = append(first.Features, column[:rows])
	}
	return first
}

// misfits returns a formula's relative error on each row, which is NaN where it has no value.
func misfits(found, law tree.Tree, data gp.Data, small float64) []float64 {
	values := data.Predict(gp.Formula{Tree: found})
	for i, y := range data.Predict(gp.Formula{Tree: law}) {
		values[i] = (values[i] - y) / (math.Abs(y) + small)
	}
	return values
}

func isWithinTolerance(misfits []float64) bool {
	return !slices.ContainsFunc(misfits, func(misfit float64) bool { return !(math.Abs(misfit) <= tolerance) })
}

// jitter returns the median change of a row's error when its variables are nudged.
func jitter(found, law tree.Tree, data gp.Data, small float64) float64 {
	nearby := gp.Data{Target: data.Target}
	for _, column := range data.Features {
		column = slices.Clone(column)
		if slices.Min(column) < slices.Max(column) { // A formula may spell a constant as a number.
			for i := range column {
				column[i] *= 1 + nudge*float64(i)
			}
		}
		nearby.Features = append(nearby.Features, column)
	}
	changes := misfits(found, law, nearby, small)
	for i, misfit := range misfits(found, law, data, small) {
		changes[i] = math.Abs(changes[i] - misfit)
	}
	slices.Sort(changes)
	return changes[len(changes)/2]
}
