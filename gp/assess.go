package gp

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/sandwich"
	"github.com/gpreg/gpreg/internal/scatter"
	"github.com/gpreg/gpreg/tree"
)

// Scatter is how measurements lie around a formula. Its fields are those of "noise" in docs/models.md.
type Scatter = scatter.Law

// Assess is Refit for constants that are already fitted, if any, and leaves them as they are. scored is the formula
// with those constants in place, and gives the errors and the Noise. The standard error of a constant that was rounded
// includes the distance to its best value.
func Assess(data Data, t tree.Tree, constants []Constant, scored Formula) (*Refitted, error) {
	if err := data.validateFor(t, perGroupOf(constants)); err != nil {
		return nil, err
	}
	result := &Refitted{Formula: scored, Constants: slices.Clone(constants)}
	result.setStatistics(data.counted(), t, true)
	return result, nil
}

// Test sets the TestDeviation of r's Scatter, from rows that had no part in the fit.
func (r *Refitted) Test(held Data) {
	if r.Scatter == nil {
		return
	}
	held = held.counted()
	m := held.measure()
	deviation := sandwich.TestDeviation(r.Scatter, m, held.Predict(r.Formula), r.span, r.Noise != nil || m.IsRobust())
	if deviation < math.Inf(1) {
		r.Scatter.TestDeviation = deviation
	}
}
