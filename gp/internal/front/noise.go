package front

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
)

func (r *Selector) infer(f Formula) Formula { return r.scorer.measure(f, r.scorer.table.Infer) }

// scoreWithNoise infers a formula's noise and scores it. Where that is cheap, it fits the numbers and the noise together.
func (r *Selector) scoreWithNoise(f Formula) Formula {
	const mostWork = 32 * shortTable // nodes times rows
	s := r.scorer
	f = r.infer(f)
	isCheap := f.PerGroup == nil && len(f.Symbolic)*s.Rows() <= mostWork
	if s.table == nil || math.IsNaN(f.Length) || f.Noise.IsRounding || !isCheap {
		return s.check(f)
	}
	best := r.alternate(f)
	if s.Rows() > shortTable {
		return s.check(best)
	}
	// In a short table least squares bends to strays until they no longer stand out. So a second start takes two
	// steps of least trimmed squares.
	trimmed, growth := f, f.Noise.Growth
	for range 2 {
		trimmed = r.refit(trimmed, noise.Model{Growth: growth, Strays: s.table.Trimmed(growth, s.forNoise(trimmed))})
	}
	if !trimmed.Noise.WeighsLike(best.Noise.Model) && trimmed.Noise.Strays != nil {
		if other := r.alternate(trimmed); other.Length < best.Length {
			best = other
		}
	}
	return s.check(best)
}

// alternate refits a formula under its noise and infers the noise again, which is feasible generalised least squares.
func (r *Selector) alternate(f Formula) Formula {
	const rounds = 3
	best := f
	for range rounds {
		before := f.Noise.Model
		if f = r.refit(f, before); f.Length < best.Length {
			best = f
		}
		if f.Noise.WeighsLike(before) {
			break
		}
	}
	return best
}

// refit fits a formula by weighted least squares, and returns it as it was if that fails.
func (r *Selector) refit(f Formula, errors noise.Model) Formula {
	s, other := r.scorer, f
	rows := batch.Rows{Variables: s.Columns(), Target: s.Target.Values, Weights: s.table.Weights(errors, f.values)}
	other.Symbolic, _ = multistart.Descend(s.Definitions.Expand(f.Symbolic), rows)
	other.Tree = other.Symbolic
	if other = r.infer(other); math.IsNaN(other.Length) {
		return f
	}
	return other
}

// SearchProblem returns the selector's rows as an engine should weigh them under some noise. The weights follow the
// target itself, so they need not change with every better formula.
func (r *Selector) SearchProblem(errors noise.Fit) *problem.Problem {
	// The smallest targets would take all the weight from a rough formula, and more range than float32 has.
	const leastQuantile, widestRatio = 0.05, 1e12
	s := r.scorer
	if errors.Shared > 0 { // A search need not know how much of their error repeats share.
		errors.Shared = 1
	}
	if errors.Power > 0 {
		errors.Floor = max(errors.Floor, s.table.SizeQuantile(leastQuantile), s.table.SizeQuantile(1)/widestRatio)
	}
	values, usual := slices.Clone(s.Observed.Values), r.BestConstant().Tree.Eval(nil)
	for _, row := range errors.Strays {
		values[row] = usual
	}
	return s.WeightedForNoise(s.table, errors, values)
}

// BetterNoise returns the noise that the leading formula shows, and whether an engine should change to it. New weights
// cost an engine part of its population and all its unfinished tasks, so they must be clearly better than the old.
// The age is how many generations the formula has led for.
func (r *Selector) BetterNoise(lead Formula, old noise.Model, age int) (_ noise.Fit, isBetter bool) {
	const clearNats, vastNats = 0.05, 1 // for each row
	const looseShare = 0.1
	const cycle, relativeTurn = 8, 2 // in generations
	table := r.scorer.table
	residuals := func() noise.Formula { return r.holding(r.featuresOf(lead)).scorer.forNoise(lead) }
	gain := func(errors noise.Fit) float64 {
		if errors.WeighsLike(old) {
			return 0
		}
		return (table.Measure(old, residuals()).Nats - errors.Nats) / float64(r.scorer.Rows())
	}
	// A target that spans decades needs relative weights from the start. But its small values may be only a baseline, and
	// those weights then hide the rest. So while they lead nowhere, even weights take turns with them.
	if table.IsWide && lead.Share > looseShare && age%cycle >= relativeTurn {
		errors := table.InferFor(noise.Growth{}, residuals())
		return errors, old.Power > 0
	}
	// The residuals of a rough formula grow with the value whatever the noise does, so its growth needs a vast gain.
	// Errors as large as the values are no guide at all: weights that follow the target would seek out its low side.
	errors, isRough := lead.Noise, lead.Curve == nil && (age == 0 || lead.Size > criterion.LawSize)
	if errors.Power > 0 && (isRough && gain(errors) < vastNats || lead.Share > looseShare && !table.IsWide) {
		errors = table.InferFor(old.Growth, residuals())
	}
	return errors, gain(errors) > clearNats
}

// scorerFor returns the scorer of a problem, with the noise that a leading formula shows.
func (r *Selector) scorerFor(p *problem.Problem, lead Formula) *scorer {
	s := r.scorer
	if s.table == nil || math.IsNaN(lead.Length) {
		return newScorer(p, nil, r.arithmetic, s.pool)
	}
	table, errors, values := s.table, lead.Noise, lead.values
	if p.Rows() > s.Rows() {
		table, values = p.NoiseTable(), p.Predict(lead.Fitted)
		for row, value := range values {
			if math.IsNaN(value) {
				values[row] = p.Observed.Values[row]
			}
		}
		longer := newScorer(p, table, r.arithmetic, s.pool)
		lead.values = values
		errors = table.InferFor(errors.Growth, longer.forNoise(lead))
	}
	near := newScorer(p.WeightedForNoise(table, errors, values), table, r.arithmetic, s.pool)
	near.leading = errors
	return near
}
