package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/internal/category"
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
		gap := (t.Values[i] - mean) / t.Deviation
		squares += w * (gap * gap)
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
// The table has the problem's rows, and may be nil if repeats share no errors.
func (p *Problem) WeightedForNoise(table *noise.Table, errors noise.Fit, values []float64) *Problem {
	weighted := *p
	weighted.Noise = errors.Model
	if errors.IsUnweighted() {
		return &weighted
	}
	weighted.DistinctRows = min(p.DistinctRows, errors.Rows)
	var weights []float64
	if table != nil {
		weights = table.Weights(errors.Model, values)
	} else {
		weights = errors.Weights(p.Observed.Values, values)
	}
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
	const mostRows = 1 << 17
	if g.Power == 0 {
		return 1
	} else if len(target) > mostRows {
		target = loss.Gather(target, stratified(len(target), len(target)/mostRows+1))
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
	p.Target.Scale = p.chooseScale(&other.Target, false)
	p.Observed.Scale = p.Target.Scale
	return true
}
