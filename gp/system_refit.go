package gp

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/gp/internal/known"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Equations are given differential equations, for RefitSystem. The parameters of their trees index the constants.
type Equations struct {
	States []string    // as warnings call them
	Rates  []tree.Tree // for each state
	// Starts has each state's value at StartTime, or nil if that is to be fitted. A state in one stands for its own
	// start, which must be a fitted one. If any is given, no run may begin before StartTime.
	Starts    []tree.Tree
	StartTime float64

	Constants      []Constant
	HoldsConstants bool // fits only the starts
	InfersNoise    bool
}

// RefittedSystem is a system with its tuned constants.
type RefittedSystem struct {
	*Outcome
	Constants []Constant
	// Axes are changes of the constants, by group and then by constant, whose outer products add up to their covariance.
	Axes     [][][]float64
	Paths    [][]float64 // each state on each row
	AIC, BIC float64
	Warnings []Warning
}

// ErrNoTrajectory means that no constants and starts were found from which the equations can be integrated along every run.
var ErrNoTrajectory = known.ErrNoValue

// RefitSystem fits the constants and the starts of some equations to a series by maximum likelihood. It needs no
// starting values, but keeps the minimum that given ones lead to unless another is clearly better.
func RefitSystem(ctx context.Context, series *Series, e Equations) (*RefittedSystem, error) {
	p := &known.Problem{
		Series: new(*series), Rates: e.Rates, Starts: e.Starts, StartTime: e.StartTime,
		HoldsConstants: e.HoldsConstants, InfersNoise: e.InfersNoise, Pool: run.NewPool(run.Threads(0)),
	}
	var groups []int // that have rows
	p.Runs = nil
	for _, r := range series.Runs {
		if !slices.Contains(groups, r.Group) {
			groups = append(groups, r.Group)
		}
		p.Runs = append(p.Runs, dynamics.Run{First: r.First, End: r.End, Group: len(groups) - 1})
	}
	count := series.Groups()
	for _, c := range e.Constants {
		own := known.Constant{Values: []float64{c.valueIn(groups[0])}}
		for i := 1; i < len(groups) && c.PerGroup != nil; i++ {
			own.Values = append(own.Values, c.PerGroup[groups[i]])
		}
		own.Low, own.High = c.bounds()
		p.Constants, count = append(p.Constants, own), max(count, len(c.PerGroup))
	}
	fit, err := known.Fit(ctx, p)
	if err != nil {
		return nil, err
	}

	r := &RefittedSystem{Outcome: fit.Outcome, Constants: slices.Clone(e.Constants), Paths: fit.Paths}
	r.AIC = 2*fit.Nats + 2*float64(fit.Unknowns)
	r.BIC = 2*fit.Nats + math.Log(float64(fit.Measurements))*float64(fit.Unknowns)
	for i := range r.Runs {
		r.Runs[i].Group = groups[r.Runs[i].Group]
	}
	for _, axis := range fit.Axes {
		changes := slices.Repeat([][]float64{make([]float64, len(e.Constants))}, count)
		for i, g := range groups {
			changes[g] = axis[i]
		}
		r.Axes = append(r.Axes, changes)
	}
	for j := range r.Constants {
		c := &r.Constants[j]
		if c.Value, c.StdErr = fit.Numbers[0][j], fit.StdErrs[0][j]; c.PerGroup == nil {
			continue
		}
		c.PerGroup = withStarts([]Constant{*c})[0].PerGroup
		c.PerGroupStdErr = slices.Repeat([]float64{math.NaN()}, count)
		for i, g := range groups {
			c.PerGroup[g], c.PerGroupStdErr[g] = fit.Numbers[i][j], fit.StdErrs[i][j]
		}
	}
	r.Warnings = e.warnings(fit, len(series.Times))
	return r, nil
}

// warnings say what the rows leave open, and what would settle it.
func (e *Equations) warnings(fit *known.Result, rows int) []Warning {
	var r Refitted
	var held, open, vague, rivals []string
	for j := 0; j < len(e.Constants) && !e.HoldsConstants; j++ {
		c, reasons := e.Constants[j], (*[]string)(nil)
		for g, numbers := range fit.Numbers {
			switch low, high := c.bounds(); {
			case numbers[j] == low || numbers[j] == high:
				reasons = &held
			case math.IsNaN(fit.StdErrs[g][j]):
				reasons = &open
			case fit.StdErrs[g][j] > math.Abs(numbers[j]) && reasons == nil && !fit.IsExact:
				reasons = &vague
			}
		}
		if reasons != nil {
			*reasons = append(*reasons, c.Name)
		}
	}
	for _, numbers := range fit.Rivals {
		var values []string
		for j, c := range e.Constants {
			values = append(values, fmt.Sprintf("%s = %.4g", c.Name, numbers[j]))
		}
		rivals = append(rivals, strings.Join(values, ", "))
	}
	startOf := func(k int) string { return fmt.Sprintf("%s(%v)", e.States[k], e.StartTime) }
	remedy := "remove a constant, or fix one with --set"
	for _, k := range slices.Backward(fit.Open) {
		remedy = "write a start that you know among the equations, as in " + startOf(k) + " = VALUE, " +
			"or fix a constant with --set"
	}
	for _, k := range fit.Open {
		open = append(open, startOf(k))
	}
	if fit.Measurements <= fit.Unknowns && open != nil {
		r.warn("too_few_rows", open,
			fmt.Sprintf("that takes at least %d measurements, and the data has %d", fit.Unknowns+1, fit.Measurements))
	} else {
		r.warn("redundant", open, "other values fit as well, so these are arbitrary; "+remedy)
	}
	r.warn("at_bound", held, "the fit ended on a bound; widen it, or fix the value with --set")
	add := func(code, format string, arguments ...any) {
		r.Warnings = append(r.Warnings, Warning{code, fmt.Sprintf(format, arguments...)})
	}
	if !fit.Follows {
		add("does_not_follow", "the trajectory does not follow the rows; check the equations, and any starts and bounds")
	}
	if fit.Rows < rows {
		add("rows_unused", "the series is too long and fast to be fitted whole, so the result rests on %d of its %d rows; "+
			"choose others with --where", fit.Rows, rows)
	}
	for _, k := range fit.Idle {
		add("idle_state", "no measured state depends on %s, so its start is taken as 0; to give another, write %s = VALUE",
			e.States[k], startOf(k))
	}
	if vague != nil {
		add("uncertain_constants", "the standard error is above the value for %s; drop the term, "+
			"fix what you know with --set or a start, or measure more", joinNames(vague))
	}
	if rivals != nil && open == nil {
		add("rival_constants", "other constants fit about as well (%s); choose with a start or bounds, "+
			"as in --constant NAME=START", strings.Join(rivals, "; or "))
	}
	if fit.IgnoresStarts {
		add("starts_fitted", "the trajectory is too sensitive to follow from the given starts, so they were fitted too; "+
			"to hold them, keep a shorter stretch with --where")
	}
	if !fit.IsSettled && open == nil {
		r.Warnings = append(r.Warnings, notConverged)
	}
	return r.Warnings
}
