package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// Constant is a number in a formula, for Refit to tune.
type Constant struct {
	Name      string  // as errors and warnings call it
	Value     float64 // the start, or NaN for none, and in a result the tuned value
	Low, High float64 // inclusive, and either may be infinite; both zero is no bounds
	StdErr    float64 // in a result; NaN if the data does not determine it

	// PerGroup, if set, takes the place of Value with one for each group of the data.
	PerGroup, PerGroupStdErr []float64
}

// Refitted is a formula with its tuned constants in place.
type Refitted struct {
	Formula
	Constants []Constant

	// RSS is the residual sum of squares, with any weights, or NaN if float64 cannot hold it or the loss is no such sum. With n
	// rows and p constants, AIC is n*log(RSS/n) + 2*p, and BIC has log(n) for the 2.
	RSS, AIC, BIC float64
	// CovarianceRoot has rows of changes to the shared constants and then to each value of PerGroup. Their outer
	// products add up to the covariance, except between the own constants of two groups.
	CovarianceRoot [][]float64
	// Scatter is nil if there are too few rows to show it, or if the formula is not in the target's terms, as log-odds are not.
	Scatter  *Scatter
	Warnings []Warning

	span [2]float64 // of the targets that are not strays
}

// Refit tunes constants to the minimum of the data's loss. The variables of t are data's features, and then
// the constants. It descends from their starts and from many drawn from the data, and keeps the minimum
// that their own lead to unless another is clearly better. If it finds no start where t has a value
// on every row, the error is an *UndefinedError. If ctx is cancelled, Refit returns the result so far.
func Refit(ctx context.Context, data Data, t tree.Tree, constants []Constant) (*Refitted, error) {
	if err := data.validateFor(t, perGroupOf(constants)); err != nil {
		return nil, err
	}
	return refitFromAnywhere(ctx, data.withEveryColumn(), t, constants)
}

// refitFrom finds the minimum that the constants' starts lead to, within so many rounds.
func refitFrom(ctx context.Context, data Data, t tree.Tree, constants []Constant, rounds int) (*Refitted, error) {
	if hasGroups(constants) {
		return refitGroups(ctx, data, t, constants)
	}
	r, err := newRefitter(data, t, constants)
	if err != nil {
		return nil, err
	}
	r.roundsLeft = rounds
	converged, err := r.minimise(ctx)
	if err != nil {
		return nil, err
	}
	result := &Refitted{Constants: slices.Clone(constants)}
	if !converged {
		result.Warnings = append(result.Warnings, notConverged)
	}
	for j, value := range r.values {
		result.Constants[j].Value = value
	}
	result.estimateErrors(r.data, t, nil, false)
	if result.Formula, err = Evaluate(data, Formula{Tree: r.treeAt(r.values)}); err != nil {
		return nil, err
	}
	result.setCriteria(r.data, len(constants))
	return result, nil
}

var notConverged = Warning{"not_converged", "the fit did not converge, so the constants and their standard errors may be far off; try other starting values"}

func (r *Refitted) setCriteria(data Data, constants int) {
	n, p, rmse := float64(len(data.Target)), float64(constants), math.Sqrt(r.Loss)
	if m := data.measure(); !m.IsQuadratic() {
		rmse = math.NaN()
	} else if m.IsPlain() {
		rmse = r.RMSE
	} else if m.Weights != nil {
		rmse *= math.Sqrt(floats.Sum(m.Weights) / n)
	}
	if r.RSS = n * rmse * rmse; math.IsInf(r.RSS, 0) || r.RSS < smallestNormal && rmse > 0 {
		r.RSS = math.NaN()
	}
	misfit := 2 * n * math.Log(rmse)
	r.AIC, r.BIC = misfit+2*p, misfit+math.Log(n)*p
}

// withBounds checks constants, and returns a copy in which no bounds are infinite ones.
func withBounds(constants []Constant) ([]Constant, error) {
	if len(constants) == 0 {
		return nil, errors.New("there is no constant to tune")
	}
	if len(constants) > batch.MaxFree {
		return nil, fmt.Errorf("there are %d constants to tune, and the limit is %d; name fewer with --constant, and leave the others as numbers",
			len(constants), batch.MaxFree)
	}
	constants = slices.Clone(constants)
	for j := range constants {
		c := &constants[j]
		if c.Low == 0 && c.High == 0 {
			c.Low, c.High = math.Inf(-1), math.Inf(1)
		}
		starts := c.PerGroup
		if starts == nil {
			starts = []float64{c.Value}
		}
		for _, start := range starts {
			if math.IsInf(start, 0) || !(c.Low <= start && start <= c.High) {
				return nil, fmt.Errorf("%s starts at %g; start it at a finite number from %g to %g", c.Name, start, c.Low, c.High)
			}
		}
	}
	return constants, nil
}

// joinNames lists names as a sentence would.
func joinNames(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}
