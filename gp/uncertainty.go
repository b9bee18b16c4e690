package gp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/changepoint"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/sandwich"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/repeats"
	"github.com/gpreg/gpreg/internal/scatter"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// mostAssessedRows is enough rows to give standard errors to a percent or so.
const mostAssessedRows = 1 << 15

// estimateErrors sets the constants' standard errors and covariance by the sandwich estimator, and the scatter of the
// rows. It warns of any constant that the data does not determine. A search may have rounded the constants.
func (r *Refitted) estimateErrors(data Data, t tree.Tree, isFromSearch bool) {
	for j := range r.Constants {
		c := &r.Constants[j]
		if c.StdErr = math.NaN(); c.PerGroup != nil {
			c.PerGroupStdErr = slices.Repeat([]float64{math.NaN()}, len(c.PerGroup))
		}
	}
	rows, inferred := data.countedRows(), r.Noise
	if inferred != nil {
		rows = slices.DeleteFunc(rows, func(row int) bool {
			_, isStray := slices.BinarySearch(inferred.Strays, row)
			return isStray
		})
	}
	all, numbers := len(rows), countNumbers(r.Constants)
	if all <= numbers {
		var names []string
		for _, c := range r.Constants {
			names = append(names, c.Name)
		}
		r.warn("too_few_rows", names, fmt.Sprintf("that takes at least %d rows, and the data has %d", numbers+1, all))
		return
	}
	// A plain refit keeps to the textbook's formula, to the last digit.
	if all > mostAssessedRows && (isFromSearch || !data.measure().IsPlain()) {
		rows = sampleOf(rows, data.Groups, inferred)
	}
	fit := newSandwichFit(data, rows, t, r.Constants, inferred)
	if floats.HasNaN(fit.Values) {
		return
	}
	r.span = [2]float64{slices.Min(fit.Measure.Target), slices.Max(fit.Measure.Target)}
	fitted := all
	if inferred != nil && inferred.FittedRows > 0 {
		fitted = min(fitted, inferred.FittedRows)
	}
	if data.IndependentRows > 0 {
		fitted = min(fitted, data.IndependentRows)
	}
	fit.Inflation = float64(len(rows)) / float64(fitted)
	if inferred != nil && (inferred.Drift > 0 || inferred.Shared > 0) {
		// A sample of the rows has seen all the stretches or the settings whose errors matter.
		fit.Inflation = 1 + (float64(all)/float64(fitted)-1)*(1-max(inferred.Drift, inferred.Shared))
		fit.Inflation *= float64(len(rows)) / float64(all)
	}
	// On other rows than the fit's, the distance to the minimum is mostly chance.
	fit.MayBeRounded = isFromSearch && len(rows) == fitted
	estimate := fit.Estimate()
	r.setCovariance(estimate, stepErrors(data, rows, t, r.Constants, fit))
	if r.Scatter = estimate.Law; r.Scatter != nil && !(r.Scatter.Deviation < math.Inf(1)) {
		r.Scatter = nil
	}
}

// sampleOf keeps what the errors' correlation depends on: stretches of drifting rows, and all repeats.
func sampleOf(rows, groups []int, inferred *Noise) (sample []int) {
	const driftingStretch, leastOfGroup = 1024, 32
	stretch := 1
	if inferred != nil && inferred.Shared > 0 {
		return rows
	} else if inferred != nil && inferred.Drift > 0 {
		stretch = driftingStretch
	}
	for _, k := range problem.Draw(len(rows)/stretch, mostAssessedRows/stretch, rand.New(rand.NewPCG(5, 5)).IntN) {
		sample = append(sample, rows[k*stretch:][:stretch]...)
	}
	met := map[int]int{}
	for i := 0; i < len(rows) && groups != nil; i++ {
		if met[groups[rows[i]]]++; met[groups[rows[i]]] <= leastOfGroup {
			sample = append(sample, rows[i])
		}
	}
	slices.Sort(sample)
	return slices.Compact(sample)
}

func newSandwichFit(data Data, rows []int, t tree.Tree, constants []Constant, inferred *Noise) *sandwich.Fit {
	fit := &sandwich.Fit{
		Measure: data.measure().Pick(rows), Values: make([]float64, len(rows)),
		Constants: countNumbers(constants), Groups: make([]int, len(rows)), GroupCount: 1,
	}
	if hasGroups(constants) {
		fit.Groups = loss.Gather(data.Groups, rows)
	}
	columns := usedColumns(data, rows, t)
	for _, c := range constants {
		column := make([]float64, len(rows))
		for i, group := range fit.Groups {
			column[i] = c.valueIn(group)
		}
		columns, fit.IsShared = append(columns, column), append(fit.IsShared, c.PerGroup == nil)
		fit.GroupCount = max(fit.GroupCount, len(c.PerGroup))
	}
	rpn.Values(t, columns, fit.Values)
	fit.Gradients = sandwich.Gradients(t, columns, len(data.Features), len(rows))
	for j, c := range constants {
		for i, group := range fit.Groups {
			if c.isHeldIn(group) {
				fit.Gradients[j][i] = 0
			}
		}
	}
	if inferred == nil {
		return fit
	}
	growth := noise.Growth{Power: inferred.Power, Floor: inferred.Floor}
	fit.Noise = &noise.Model{Growth: growth, Drift: inferred.Drift, Shared: inferred.Shared}
	var settings [][]float64
	if inferred.Shared > 0 {
		picked := data.pick(rows)
		settings = problem.SettingColumns(picked.table(), picked.Groups)
		fit.Settings, _ = repeats.Settings(settings, len(rows))
	}
	if !fit.Noise.IsUnweighted() {
		fit.Measure.Weights = noise.NewTable(settings, fit.Measure.Target, nil, 0).Weights(*fit.Noise, fit.Values)
	}
	return fit
}

// usedColumns returns some rows of the features that t uses, and nil for the others.
func usedColumns(data Data, rows []int, t tree.Tree) [][]float64 {
	columns := make([][]float64, len(data.Features))
	for j, feature := range data.table().ColumnsFor(t) {
		if t.Uses(j) > 0 {
			columns[j] = loss.Gather(feature, rows)
		}
	}
	return columns
}

// isHeldIn reports whether a constant lies on a bound in some group.
func (c Constant) isHeldIn(group int) bool {
	low, high := c.bounds()
	return c.valueIn(group) == low || c.valueIn(group) == high
}

// stepErrors returns the standard error of each constant that places a step, and 0 for the others. Such a constant has
// no derivative, so its error comes from the likelihood of each gap between the rows.
func stepErrors(data Data, rows []int, t tree.Tree, constants []Constant, fit *sandwich.Fit) []float64 {
	stdErrs := make([]float64, len(constants))
	if hasGroups(constants) || !slices.ContainsFunc(t, func(n tree.Node) bool { return n.Op == tree.Step }) {
		return stdErrs
	}
	sample := batch.Rows{Variables: usedColumns(data, rows, t)}
	sample.Target, sample.Weights = fit.Measure.Linearise(fit.Values)
	marked := t.VariablesToParameters(len(data.Features), valuesIn(constants, 0))
	for j := range constants {
		if profile := changepoint.OfParameter(marked, j, sample); profile != nil {
			stdErrs[j] = profile.StdErr()
		}
	}
	return stdErrs
}

func (r *Refitted) setCovariance(estimate sandwich.Estimate, ofSteps []float64) {
	var held, idle, redundant []string
	for j := range r.Constants {
		c := &r.Constants[j]
		var reasons *[]string
		for group := range max(len(c.PerGroup), 1) {
			stdErr := 0.0
			for _, change := range estimate.Root {
				stdErr = math.Hypot(stdErr, change[j][group])
			}
			switch gap := estimate.Gaps[j][group]; {
			case c.isHeldIn(group):
				reasons = &held
			case ofSteps[j] > 0:
				c.StdErr = ofSteps[j]
			case gap == sandwich.Redundant:
				reasons = &redundant
			case gap == sandwich.NoDerivative || !(stdErr < math.Inf(1)):
				reasons = &idle
			case c.PerGroup == nil:
				c.StdErr = stdErr
			default:
				c.PerGroupStdErr[group] = stdErr
			}
		}
		if reasons != nil {
			*reasons = append(*reasons, c.Name)
		}
	}
	r.warn("at_bound", held, "the fit ended on a bound; widen it, or fix the value with --set")
	r.warn("no_derivative", idle, "the derivative is zero or undefined, so the value may not be tuned; try another start")
	r.warn("redundant", redundant, "other values fit as well; remove a constant, fix one with --set, "+
		"or subtract the origin from a column such as a timestamp")

	for _, change := range estimate.Root {
		var shared, own []float64
		for j, c := range r.Constants {
			if c.PerGroup == nil {
				shared = append(shared, change[j][0])
			} else {
				own = append(own, change[j]...)
			}
		}
		row := append(shared, own...)
		if length := floats.Norm(row, 2); length > 0 && length < math.Inf(1) {
			r.CovarianceRoot = append(r.CovarianceRoot, row)
		}
	}
}

func (r *Refitted) warn(code string, names []string, reason string) {
	if len(names) > 0 {
		r.Warnings = append(r.Warnings, Warning{code, "no standard error for " + joinNames(names) + ": " + reason})
	}
}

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
