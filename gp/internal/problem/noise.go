package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/internal/category"
)

// NoiseTable returns the rows for inferring their errors.
func (p *Problem) NoiseTable() *noise.Table {
	columns := SettingColumns(p.table, p.Groups)
	return noise.NewTable(columns, p.Observed.Values, p.Observed.RoundingErrors(), p.ExactLoss())
}

// SettingColumns returns the columns in which two rows must agree to be repeats: the features, and any group.
func SettingColumns(table category.Table, groups []int) [][]float64 {
	if groups == nil {
		return table.Compact()
	}
	numbers := make([]float64, len(groups))
	for row, group := range groups {
		numbers[row] = float64(group)
	}
	return append(table.Compact(), numbers)
}

// WeightedForNoise returns the problem as weighted least squares for errors whose sizes follow the given values.
// A stray keeps its row, so that formulas must have a value there, but has no weight, and its value as its target.
func (p *Problem) WeightedForNoise(table *noise.Table, errors noise.Fit, values []float64) *Problem {
	weighted := *p
	if weighted.Noise = errors.Model; errors.IsUnweighted() {
		return &weighted
	}
	weighted.DistinctRows = min(p.DistinctRows, errors.Rows)
	weights := table.Weights(errors.Model, values)
	if errors.Strays != nil {
		target := slices.Clone(p.Target.Values)
		for _, row := range errors.Strays {
			target[row] = values[row]
		}
		weighted.Target = describe(target)
		weighted.Target.Scale = p.Target.Scale
	}
	weighted.setWeights(weights)
	weighted.stretch = stretchOf(errors.Growth, weighted.Target.Values)
	return &weighted
}

// stretchOf returns the target's variance on the scale where its errors are even, over its weighted variance.
func stretchOf(g noise.Growth, target []float64) float64 {
	if g.Power == 0 {
		return 1
	}
	stable, weights := make([]float64, len(target)), make([]float64, len(target))
	for i, y := range target {
		stable[i], weights[i] = g.Stabilise(y), math.Pow(g.Scale(y), -2)
	}
	stretch := stat.PopVariance(stable, nil) / (stat.PopVariance(target, weights) * stat.Mean(weights, nil))
	if !(stretch > 1 && stretch < math.Inf(1)) {
		return 1
	}
	return stretch
}

// Share returns the part of the target's variance that a loss stands for, on the scale where the errors are even.
func (p *Problem) Share(loss float64) float64 { return loss / p.stretch }

// IsReweighed reports whether the weights come from a formula, and not from the data alone.
func (p *Problem) IsReweighed() bool { return !p.Objective.IsQuadratic() || !p.Noise.IsUnweighted() }

// WeighsOnlyOutliers reports whether any weights leave the size of the target out of account.
func (p *Problem) WeighsOnlyOutliers() bool {
	return p.Objective.IsRobust() || p.InfersNoise && p.Noise.Power == 0
}

// Fitting returns the loss that a formula's numbers minimise.
func (p *Problem) Fitting() loss.Measure {
	if p.InfersNoise {
		return loss.Measure{Target: p.Target.Values, Weights: p.Weights}
	}
	return p.Objective
}

// KeptMean returns the mean of the target without its strays.
func (p *Problem) KeptMean() float64 {
	kept := slices.Clone(p.Target.Values)
	for _, row := range p.Noise.Strays {
		kept[row] = math.NaN()
	}
	return describe(slices.DeleteFunc(kept, math.IsNaN)).Mean
}

// ScaleTargetAs gives the target the scale that suits another problem's, if the two differ much in size, as when
// the other lacks some wild rows. It reports whether they do, and must be called before any search begins.
func (p *Problem) ScaleTargetAs(other *Problem) bool {
	if within(p.Target.RMS()/other.Target.RMS(), naturalRange) {
		return false
	}
	p.Target.Scale = p.chooseScale(&other.Target)
	p.Observed.Scale = p.Target.Scale
	return true
}
