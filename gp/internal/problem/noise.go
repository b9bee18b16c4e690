package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
)

// NoiseTable returns the rows for inferring their errors.
func (p *Problem) NoiseTable() *noise.Table {
	columns := p.table.Compact()
	if p.Groups != nil {
		groups := make([]float64, p.Rows())
		for row, group := range p.Groups {
			groups[row] = float64(group)
		}
		columns = append(columns, groups)
	}
	return noise.NewTable(columns, p.Observed.Values, p.Observed.RoundingErrors(), p.ExactLoss())
}

// Under returns the problem as the weighted least squares that suits some errors, whose sizes follow the given values.
// A stray keeps its row, so that formulas must have a value there, but has no weight, and its value stands in for its target.
func (p *Problem) Under(table *noise.Table, errors noise.Fit, values []float64) *Problem {
	under := *p
	if under.Errors = errors.Model; errors.IsUnweighted() {
		return &under
	}
	under.DistinctRows = min(p.DistinctRows, errors.Rows)
	weights := table.Weights(errors.Model, values)
	if errors.Strays != nil {
		target := slices.Clone(p.Target.Values)
		for _, row := range errors.Strays {
			target[row] = values[row]
		}
		under.Target = describe(target)
		under.Target.Scale = p.Target.Scale
	}
	under.setWeights(weights)
	under.stretch = stretchOf(errors.Growth, under.Target.Values)
	return &under
}

// stretchOf returns how many times more a target varies on the scale where its errors are even, than its weights show.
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
func (p *Problem) IsReweighed() bool { return !p.Truth.IsQuadratic() || !p.Errors.IsUnweighted() }

// WeighsOnlyOutliers reports whether any weights leave the size of the target out of account.
func (p *Problem) WeighsOnlyOutliers() bool {
	return p.Truth.IsRobust() || p.InfersNoise && p.Errors.Power == 0
}

// Fitting returns the loss that a formula's numbers minimise.
func (p *Problem) Fitting() loss.Measure {
	if p.InfersNoise {
		return loss.Measure{Target: p.Target.Values, Weights: p.Weights}
	}
	return p.Truth
}

// KeptMean returns the mean of the target without its strays.
func (p *Problem) KeptMean() float64 {
	kept := slices.Clone(p.Target.Values)
	for _, row := range p.Errors.Strays {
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
