// Package known fits the constants and the starts of given differential equations to a series, with no starting values.
//
// Starts come from gradient matching (match.go) and from random draws on the scales of the data (draw.go). Two methods
// descend from them. Single shooting integrates each run from its start (descent.go), which suits stiff systems and
// gives the plain least-squares fit. Multiple shooting (multiple.go) has fewer false minima where the states oscillate,
// and is the only fit of a chaotic system. The search works on a few rows, and its best results are carried to the rest.
package known

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Problem is a series with its equations. The parameters of the trees index the constants.
type Problem struct {
	*dynamics.Series
	Rates []tree.Tree // for each state
	// Starts has each state's value at StartTime, or nil if that is to be fitted. A state in one stands for its own
	// start, which must be a fitted one. No run begins before StartTime, which counts only if some start is given.
	Starts    []tree.Tree
	StartTime float64

	Constants      []Constant
	HoldsConstants bool // fits only the starts
	InfersNoise    bool
	Pool           *run.Pool
}

// Constant is a number of the equations.
type Constant struct {
	Values    []float64 // to start from, or NaN: one for each group, or one that they share
	Low, High float64
}

func (c Constant) isShared() bool { return len(c.Values) == 1 }

// Result is the best fit. Its starts are the states on the first row of each run.
type Result struct {
	*shooting.Outcome
	// Numbers and StdErrs have the constants of each group. An error is NaN if the rows do not determine the value.
	Numbers, StdErrs [][]float64
	// Axes are changes of Numbers, whose outer products add up to their covariance.
	Axes [][][]float64
	// Paths has each state on each row of the series.
	Paths [][]float64
	// Nats is minus the log likelihood of so many measurements, under so many fitted numbers.
	Nats                   float64
	Measurements, Unknowns int

	Rows    int  // that were fitted, which may be only the first of a very long series
	Follows bool // The paths explain most of each state's variance.

	// Rivals are other constants of the first group that fit about as well.
	Rivals [][]float64
	// Open lists the states whose starts the rows do not determine, and Idle those whose starts have no effect.
	Open, Idle []int
	IsSettled  bool
	// IgnoresStarts means that the system was too sensitive to be fitted from the given starts.
	IgnoresStarts bool
}

// ErrNoValue means that no trajectory was found that has a value on every row.
var ErrNoValue = errors.New("no trajectory has a value on every row")

// Fit returns the best fit that it finds. If ctx ends, it returns that error.
func Fit(ctx context.Context, p *Problem) (*Result, error) {
	s, found := p.solve(ctx)
	if len(found) == 0 {
		return nil, cmp.Or(ctx.Err(), ErrNoValue)
	}
	best, rivals := s.conclude(ctx, found)
	r := s.result(ctx, best)
	for _, rival := range rivals {
		isLike := func(other []float64) bool { return areAlike(rival[0], other, r.StdErrs[0]) }
		if !isLike(r.Numbers[0]) && !slices.ContainsFunc(r.Rivals, isLike) {
			r.Rivals = append(r.Rivals, rival[0])
		}
	}
	return r, ctx.Err()
}

func areAlike(a, b, stdErrs []float64) bool {
	const deviations, share = 4, 1e-3
	for j, x := range a {
		if math.Abs(x-b[j]) > deviations*stdErrs[j]+share*math.Abs(x) {
			return false
		}
	}
	return true
}

// givenNumbers returns the values that the user starts from, for each group.
func (p *Problem) givenNumbers() [][]float64 {
	numbers := make([][]float64, p.Groups())
	for g := range numbers {
		for _, c := range p.Constants {
			numbers[g] = append(numbers[g], c.Values[min(g, len(c.Values)-1)])
		}
	}
	return numbers
}

func (p *Problem) hasGivenStarts() bool {
	return slices.ContainsFunc(p.Starts, func(t tree.Tree) bool { return t != nil })
}

// isSeen reports whether the series has an estimate of state k: it is measured, or is the rate of a state that is.
func (p *Problem) isSeen(k int) bool {
	isOwner := func(s dynamics.State) bool { return s.Rate == k && s.Measured != nil }
	return p.States[k].Measured != nil || k > 0 && slices.ContainsFunc(p.States, isOwner)
}

// unseen lists the other states.
func (p *Problem) unseen() (states []int) {
	for k := range p.States {
		if !p.isSeen(k) {
			states = append(states, k)
		}
	}
	return states
}

func (p *Problem) stateOf(variable int) int {
	return slices.IndexFunc(p.States, func(s dynamics.State) bool { return s.Variable == variable })
}

func cloned(all [][]float64) [][]float64 {
	all = slices.Clone(all)
	for i := range all {
		all[i] = slices.Clone(all[i])
	}
	return all
}

func isFinite(x float64) bool { return x-x == 0 }
