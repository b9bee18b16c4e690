package gp

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// RefitWithNoise is Refit that infers the noise as a search does, and fits by the weighted least squares that suits it.
// The starting values should be good ones, such as those of a fit to other rows. It is plain Refit if the data says
// how to weigh its rows.
func RefitWithNoise(ctx context.Context, data Data, t tree.Tree, constants []Constant) (*Refitted, error) {
	plain, err := Refit(ctx, data, t, constants)
	if err != nil || !data.infersNoise() || deviationOf(data.Target) == 0 {
		return plain, err
	}
	p := problem.AsGiven(data.table(), data.Target, 0, 0)
	p.Groups = data.Groups
	n := noiseFitter{data: data.withEveryColumn(), formula: t, table: p.NoiseTable(), numbers: countNumbers(constants)}
	best, errors := n.alternate(ctx, plain, noise.Model{})

	// In a short table least squares may bend to a stray until that no longer stands out. So another
	// fit begins without the rows that the starting values miss most.
	const shortTable = 10_000
	if len(data.Target) <= shortTable {
		start := n.describe(formulaOf(data, t, constants))
		trimmed := noise.Model{Growth: errors.Growth, Strays: n.table.Trimmed(errors.Growth, start)}
		if robust, err := n.refit(ctx, trimmed, start.Values, constants); err == nil {
			if other, its := n.alternate(ctx, robust, trimmed); n.length(its) < n.length(errors) {
				best, errors = other, its
			}
		}
	}
	if errors.Rows == 0 {
		return plain, nil
	}

	result := &Refitted{Constants: best.Constants}
	if result.Formula, err = Evaluate(data, best.Formula); err != nil {
		return nil, err
	}
	result.Noise = newNoise(errors, len(data.Target))
	result.setStatistics(data, t, false)
	for _, warning := range best.Warnings {
		if !slices.ContainsFunc(result.Warnings, func(w Warning) bool { return w.Code == warning.Code }) {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	return result, nil
}

// noiseFitter fits a known formula and its noise together.
type noiseFitter struct {
	data    Data
	formula tree.Tree
	table   *noise.Table
	numbers int
}

func (n noiseFitter) describe(f Formula) noise.Formula {
	return noise.Formula{Values: n.data.Predict(f), Parameters: float64(n.numbers)}
}

// length is the formula's description length under some noise, leaving out the price of its form.
func (n noiseFitter) length(errors noise.Fit) float64 {
	numbers := criterion.Formula{Measures: form.Measures{Free: n.numbers}}
	return criterion.Criterion{Columns: 1, Groups: 1}.Length(numbers, errors.Evidence())
}

// alternate infers the noise and refits under it in turn. It takes and returns a fit with the noise that weighted it.
func (n noiseFitter) alternate(ctx context.Context, fit *Refitted, weighed noise.Model) (*Refitted, noise.Fit) {
	const mostRounds = 5
	for round := range mostRounds {
		f := n.describe(fit.Formula)
		errors := n.table.Infer(f)
		// Growing weights follow the fitted values, so they need a second round to settle.
		if errors.WeighsLike(weighed) && (round > 1 || errors.Power == 0) {
			break
		}
		next, err := n.refit(ctx, errors.Model, f.Values, fit.Constants)
		if err != nil {
			break
		}
		fit, weighed = next, errors.Model
	}
	return fit, n.table.Measure(weighed, n.describe(fit.Formula))
}

func (n noiseFitter) refit(ctx context.Context, errors noise.Model, values []float64, start []Constant) (*Refitted, error) {
	weighted := n.data
	if !errors.IsUnweighted() {
		weighted.Weights = n.table.Weights(errors, values)
	}
	fit, err := refitFrom(ctx, weighted, n.formula, start, finalRounds)
	if err == nil {
		_, err = Evaluate(n.data, fit.Formula) // It must have a value at the strays too.
	}
	return fit, err
}
