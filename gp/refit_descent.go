package gp

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

const (
	// refitGain is the share of the error that a round must remove to earn another.
	refitGain = 1e-13

	// A loss that is not least squares takes more rounds, which gain less each.
	reweighings    = 500
	reweighingGain = 1e-11
)

// A round is short, so that the scales keep up with the constants and an interrupt is seen.
var refitEffort = batch.Effort{Steps: 40, Tries: 40, Tolerance: 1e-15}

// localFit descends from one start to the nearest minimum, and holds the best values so far.
type localFit struct {
	data      Data
	formula   tree.Tree
	constants []Constant
	values    []float64

	roundsLeft int

	// These are the least-squares problem being solved, which stands for any other loss near the values.
	target, weights []float64 // the weights have a mean of 1, or are nil
	rmse            float64
}

func (r *localFit) predict(values []float64) []float64 {
	t := r.formula.VariablesToParameters(len(r.data.Features), values).Unmarked()
	return r.data.Predict(Formula{Tree: t})
}

func (r *localFit) weigh(target, weights []float64) {
	r.target, r.weights = target, loss.ToUnitMean(weights)
	r.rmse = rmsDifference(r.predict(r.values), r.target, r.weights)
}

// minimise runs one descent for least squares, and IRLS for any other loss.
func (r *localFit) minimise(ctx context.Context) (converged bool, err error) {
	m := r.data.measure()
	if m.IsQuadratic() {
		r.weigh(m.Linearise(r.data.Target))
		return r.descend(ctx)
	}
	isAtRest := m.MinimiseByIRLS(reweighings, reweighingGain, loss.Model{
		Parameters:    func() []float64 { return r.values },
		SetParameters: func(values []float64) { r.values = values },
		Predict:       func() []float64 { return r.predict(r.values) },
		Solve: func(target, weights []float64) []float64 {
			if r.weigh(target, weights); err == nil {
				converged, err = r.descend(ctx)
			}
			return r.predict(r.values)
		},
	})
	return converged && isAtRest, err
}

// descend runs rounds of the evaluator's Levenberg-Marquardt until neither they nor a nudge gain anything.
func (r *localFit) descend(ctx context.Context) (converged bool, err error) {
	for r.roundsLeft > 0 && ctx.Err() == nil {
		r.roundsLeft--
		view, err := r.linearise()
		if err != nil {
			return false, err
		}
		values, err := view.fit()
		view.sample.Release()
		if err != nil {
			return false, err
		}
		if !r.offer(values) && !r.nudge(view) {
			return true, nil
		}
	}
	return false, nil
}

// offer keeps values, brought within their bounds, if they are better. It reports a real gain.
func (r *localFit) offer(values []float64) bool {
	for j, c := range r.constants {
		values[j] = min(max(values[j], c.Low), c.High)
	}
	before := r.rmse
	if rmse := rmsDifference(r.predict(values), r.target, r.weights); rmse < before {
		r.values, r.rmse = values, rmse
	}
	return r.rmse < before*(1-refitGain)
}

// nudge moves each constant alone, by a sliver of its uncertainty. That frees
// a constant that a bound holds needlessly, and tells a stalled fit from a minimum.
func (r *localFit) nudge(view *linearisation) (gained bool) {
	const sliver = 1e-5
	for j := range r.values {
		step := sliver * view.reach(j, r.rmse*math.Sqrt(float64(len(r.data.Target))))
		for _, move := range []float64{step, -step} {
			values := slices.Clone(r.values)
			values[j] += move
			gained = r.offer(values) || gained
		}
	}
	return gained
}
