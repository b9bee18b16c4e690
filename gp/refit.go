package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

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
}

// Refitted is a formula with its tuned constants in place.
type Refitted struct {
	Formula
	Constants []Constant

	// RSS is the residual sum of squares, or NaN if float64 cannot hold it. With n
	// rows and p constants, AIC is n*log(RSS/n) + 2*p, and BIC has log(n) for the 2.
	RSS, AIC, BIC float64
	// CovarianceRoot has rows of changes to the constants, whose outer products add up to
	// their covariance. It leaves out changes that have no effect on the formula.
	CovarianceRoot [][]float64
	Warnings       []Warning
}

// UndefinedError says that a formula has no finite value on some rows.
type UndefinedError struct {
	Rows  int // how many
	First int // from 0
}

func (e *UndefinedError) Error() string {
	return fmt.Sprintf("the formula has no value on %d of the rows, first in row %d", e.Rows, e.First)
}

// Evaluate scores t, whose variables index data.Features. If t has no value on
// some row, both figures are NaN and the error is an *UndefinedError.
func Evaluate(data Data, t tree.Tree) (Formula, error) {
	if err := data.validateFor(t, 0); err != nil {
		return Formula{t, math.NaN(), math.NaN()}, err
	}
	values := data.valuesOf(t)
	f := Formula{Tree: t, RMSE: rmsDifference(values, data.Target), R2: math.NaN()}
	if deviation := deviationOf(data.Target); deviation > 0 {
		f.R2 = 1 - math.Pow(f.RMSE/deviation, 2)
	}
	first := slices.IndexFunc(values, math.IsNaN)
	if first < 0 {
		return f, nil
	}
	return f, &UndefinedError{Rows: len(data.Target) - len(slices.DeleteFunc(values, math.IsNaN)), First: first}
}

// Refit tunes constants by least squares, to the minimum that their starting
// values lead to. The variables of t are data's features, and then the constants.
// A start where t has no value on some row gives an *UndefinedError. If ctx is
// cancelled, Refit returns the result so far.
func Refit(ctx context.Context, data Data, t tree.Tree, constants []Constant) (*Refitted, error) {
	if err := data.validateFor(t, len(constants)); err != nil {
		return nil, err
	}
	r, err := newRefitter(data, t, constants)
	if err != nil {
		return nil, err
	}
	converged, err := r.descend(ctx)
	if err != nil {
		return nil, err
	}
	result := &Refitted{Constants: slices.Clone(constants)}
	if !converged {
		result.Warnings = append(result.Warnings, Warning{"not_converged",
			"the fit did not converge, so the constants and their standard errors may be far off; try other starting values"})
	}
	if err := r.standardErrors(result); err != nil {
		return nil, err
	}
	if result.Formula, err = Evaluate(data, r.treeAt(r.values)); err != nil {
		return nil, err
	}
	result.setCriteria(len(data.Target))
	return result, nil
}

// Assess is Refit for constants that are already fitted, and leaves them as they are. Their
// formula has the given error on data. There may be no constants.
func Assess(data Data, t tree.Tree, constants []Constant, rmse float64) (*Refitted, error) {
	const mostRows = 8192 // which give standard errors to a percent or two
	if err := data.validateFor(t, len(constants)); err != nil {
		return nil, err
	}
	rows := len(data.Target)
	result := &Refitted{Formula: Formula{t, rmse, math.NaN()}, Constants: slices.Clone(constants)}
	if result.setCriteria(rows); len(constants) == 0 {
		return result, nil
	}
	if rows > mostRows {
		data = data.pick(problem.Draw(rows, mostRows, rand.New(rand.NewPCG(5, 5)).IntN))
	}
	r, err := newRefitter(data, t, constants)
	if err != nil {
		return nil, err
	}
	// Standard errors are in proportion to the noise, and fall with the root of the rows.
	r.rmse, result.Tree = rmse*math.Sqrt(float64(len(data.Target))/float64(rows)), r.treeAt(r.values)
	return result, r.standardErrors(result)
}

// pick returns some rows, which may repeat.
func (d Data) pick(rows []int) Data {
	gather := func(column []float64) []float64 {
		values := make([]float64, len(rows))
		for i, row := range rows {
			values[i] = column[row]
		}
		return values
	}
	picked := Data{Target: gather(d.Target)}
	for _, feature := range d.Features {
		picked.Features = append(picked.Features, gather(feature))
	}
	return picked
}

func (r *Refitted) setCriteria(rows int) {
	n, p := float64(rows), float64(len(r.Constants))
	if r.RSS = n * r.RMSE * r.RMSE; math.IsInf(r.RSS, 0) || r.RSS < smallestNormal && r.RMSE > 0 {
		r.RSS = math.NaN()
	}
	misfit := 2 * n * math.Log(r.RMSE)
	r.AIC, r.BIC = misfit+2*p, misfit+math.Log(n)*p
}

func (d Data) validateFor(t tree.Tree, constants int) error {
	if len(t) == 0 || len(t) > tree.MaxNodes {
		return fmt.Errorf("a formula must have from 1 to %d parts", tree.MaxNodes)
	}
	for _, node := range t {
		if known := len(d.Features) + constants; node.Op == tree.Var && int(node.Index) >= known {
			return fmt.Errorf("the formula uses variable %d, and there are only %d", node.Index, known)
		}
	}
	if len(d.Features) == 0 { // A search needs one, but a constant is a formula too.
		d.Features = [][]float64{make([]float64, len(d.Target))}
	}
	return d.validate()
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
		if math.IsInf(c.Value, 0) || !(c.Low <= c.Value && c.Value <= c.High) {
			return nil, fmt.Errorf("%s starts at %g; start it at a finite number from %g to %g", c.Name, c.Value, c.Low, c.High)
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
