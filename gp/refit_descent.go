package gp

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

const (
	refitRounds = 100
	// refitGain is the share of the error that a round must remove to earn another.
	refitGain = 1e-13
)

// A round is short, so that the scales keep up with the constants and an interrupt is seen.
var refitEffort = batch.Effort{Steps: 40, Tries: 40, Tolerance: 1e-15}

// refitter holds the best values found so far for the constants of a formula.
type refitter struct {
	data      Data
	formula   tree.Tree
	constants []Constant
	values    []float64
	rmse      float64
}

func newRefitter(data Data, formula tree.Tree, constants []Constant) (*refitter, error) {
	constants, err := withBounds(constants)
	if err != nil {
		return nil, err
	}
	r := &refitter{data: data, formula: formula, constants: constants}
	for _, c := range constants {
		r.values = append(r.values, c.Value)
	}
	start, err := Evaluate(data, r.treeAt(r.values))
	if r.rmse = start.RMSE; math.IsInf(r.rmse, 0) {
		return nil, errors.New("at the starting values the error is too large for float64; start nearer, or rescale the target")
	}
	return r, err
}

// treeAt returns the formula with values in place of its constants.
func (r *refitter) treeAt(values []float64) tree.Tree {
	t := slices.Clone(r.formula)
	for i, node := range t {
		if j := int(node.Index) - len(r.data.Features); node.Op == tree.Var && j >= 0 {
			t[i] = tree.Constant(values[j]).Root()
		}
	}
	return t
}

// descend runs rounds of Levenberg-Marquardt until neither they nor a nudge gain anything.
func (r *refitter) descend(ctx context.Context) (converged bool, err error) {
	for round := 0; round < refitRounds && ctx.Err() == nil; round++ {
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
func (r *refitter) offer(values []float64) bool {
	for j, c := range r.constants {
		values[j] = min(max(values[j], c.Low), c.High)
	}
	before := r.rmse
	if rmse := rmsDifference(r.data.valuesOf(r.treeAt(values)), r.data.Target); rmse < before {
		r.values, r.rmse = values, rmse
	}
	return r.rmse < before*(1-refitGain)
}

// nudge moves each constant alone, by a sliver of its uncertainty. That frees
// one that a bound holds needlessly, and tells a stalled fit from a minimum.
func (r *refitter) nudge(view *linearisation) (gained bool) {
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
