package dynamics

import (
	"context"

	"github.com/gpreg/gpreg/tree"
)

// This file is what the host hands to a device that fits many systems. Package gp/internal/shooting explains the method.

// Shooter is a device that fits the numbers of systems to a trajectory. It is safe for concurrent use.
type Shooter interface {
	Shoot(ctx context.Context, reference *Reference, shots []Shot) error
}

// Reference is a path near the rows, around which systems are linearised. Its nodes are the ends of the steps.
type Reference struct {
	States []int     // the variable of each
	Steps  []float64 // the time from each node to the next, which is 0 at the end of a run
	// Points has each variable at node i and then at the middle of its step, as entries 2*i and 2*i+1.
	Points [][]float64

	// These have an entry for each state at each node. A residual is the measurement less the path, and its variance is 0
	// where there is no measurement. A disturbance is the variance that the step after the node adds to the state.
	Residuals, Variances, Disturbances []float64

	Scoring []Scoring // for each state

	// NeedsDouble is set if float32 would spoil the rates.
	NeedsDouble bool
}

// Slopes returns what the path itself gives for f0 + 4*f½ + f1 and for f1 - f0, where f is the rate of state k over the
// step after a node. The differences are taken here, where no digits are lost.
func (r *Reference) Slopes(k, node int) (sum, rise float64) {
	x, step := r.Points[r.States[k]][2*node:], r.Steps[node]
	return 6 * (x[2] - x[0]) / step, 4 * (x[0] - 2*x[1] + x[2]) / step
}

// Scoring has what turns the innovations of a state into nats.
type Scoring struct {
	Prior      float64 // the variance of the state at the start of a run
	Count      float64 // of its measurements, less those that only settle a start
	LeastScale float64 // the least factor by which its variances may be scaled to suit a system
}

// Move says how far one step of a fit may take a number.
type Move uint8

// A linear number may move freely, a ratio by a factor, and a shift by about 1.
const (
	Linear Move = iota
	Ratio
	Shift
)

// Shot is a system to be fitted.
type Shot struct {
	// Rates has a tree for each state. Its parameters index Numbers, and not their own values.
	Rates []tree.Tree
	// Numbers are the starting values, and afterwards the fitted ones. The linear ones come first.
	Numbers []float64
	Moves   []Move
	// Cutoff is the nats beyond which the system is of no interest, so that its fit may end early.
	Cutoff float64

	// Nats is the result: minus the log likelihood of the rows, or +Inf.
	Nats float64
}

// The rules of a fit, which every device follows.
const (
	MostPasses = 8
	// A fit ends when its next step promises less than SettledNats, or when Optimism such steps would not reach the cutoff.
	SettledNats, Optimism = 0.1, 5.0
	// Ridge is added to the normal equations, as a share of their diagonal. It grows while they seem indefinite.
	Ridge, RidgeGrowth, MostRidge = 1e-13, 1000.0, 1e-6
	// LeastDiagonal is added too, for a number that has no effect.
	LeastDiagonal = 1e-300
	// A system has no value if the variance of a state grows to this many times its prior.
	MostGrowth = 1e8
	// A ratio may shrink or grow by these factors in a step.
	LeastRatio, MostRatio = 0.3, 3.0
)

// Limit returns as much of a step as a number may take.
func (m Move) Limit(number, step float64) float64 {
	switch {
	case m == Linear:
		return step
	case m == Ratio && number != 0:
		return number * (min(max(1+step/number, LeastRatio), MostRatio) - 1)
	}
	reach := 1 + max(number, -number)/2
	return min(max(step, -reach), reach)
}
