package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// Constant is a number in a formula, for Refit to tune.
type Constant struct {
	Name      string  // as errors and warnings call it
	Value     float64 // the start, and in a result the tuned value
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
	// CovarianceRoot has rows of changes to the constants, whose outer products add up to
	// their covariance. It leaves out changes that have no effect on the formula.
	CovarianceRoot [][]float64
	Warnings       []Warning
}

// Refit tunes constants to the minimum of the data's loss that their starting
// values lead to. The variables of t are data's features, and then the constants.
// A start where t has no value on some row gives an *UndefinedError. If ctx is
// cancelled, Refit returns the result so far.
func Refit(ctx context.Context, data Data, t tree.Tree, constants []Constant) (*Refitted, error) {
	if err := data.validateFor(t, perGroupOf(constants)); err != nil {
		return nil, err
	} else if hasGroups(constants) {
		return refitGroups(ctx, data, t, constants, true)
	}
	r, err := newRefitter(data, t, constants)
	if err != nil {
		return nil, err
	}
	converged, err := r.minimise(ctx)
	if err != nil {
		return nil, err
	}
	result := &Refitted{Constants: slices.Clone(constants)}
	if !converged {
		result.Warnings = append(result.Warnings, notConverged)
	}
	if err := r.standardErrors(result, 1); err != nil {
		return nil, err
	}
	if result.Formula, err = Evaluate(data, Formula{Tree: r.treeAt(r.values)}); err != nil {
		return nil, err
	}
	result.setCriteria(r.data, len(constants))
	return result, nil
}

var notConverged = Warning{"not_converged", "the fit did not converge, so the constants and their standard errors may be far off; try other starting values"}

// Assess is Refit for constants that are already fitted, and leaves them as they are. The
// formula that they make has the errors of scored. There may be no constants.
func Assess(data Data, t tree.Tree, constants []Constant, scored Formula) (*Refitted, error) {
	const mostRows = 8192 // which give standard errors to a percent or two
	if err := data.validateFor(t, perGroupOf(constants)); err != nil {
		return nil, err
	} else if hasGroups(constants) {
		return refitGroups(context.Background(), data, t, constants, false)
	}
	data = data.counted()
	rows := len(data.Target)
	result := &Refitted{Formula: scored, Constants: slices.Clone(constants)}
	if result.setCriteria(data, len(constants)); len(constants) == 0 {
		return result, nil
	}
	if rows > mostRows {
		data = data.pick(problem.Draw(rows, mostRows, rand.New(rand.NewPCG(5, 5)).IntN))
	}
	r, err := newRefitter(data, t, constants)
	if err != nil {
		return nil, err
	}
	if data.measure().IsPlain() {
		r.rmse = scored.RMSE
	}
	return result, r.standardErrors(result, float64(len(data.Target))/float64(rows))
}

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
