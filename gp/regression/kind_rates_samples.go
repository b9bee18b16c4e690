package regression

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
)

// This file sorts the rows of a file into runs in time.

// samples is the rows of a file as runs in time, with each state smoothed.
type samples struct {
	rows      *recipe.Data
	times     []float64
	groups    []int
	runs      [][]int // the rows of each, by group
	leastRows int     // of a run whose rates are good enough for the tables
	states    []state // for each equation
}

type state struct {
	column   string
	measured []float64 // nil if it is hidden
	dynamics.Motion
	rate int // as in dynamics.State
}

// newSamples splits and smooths the rows. With isOld it does so as version 1 did, whose checkpoint is being resumed.
func newSamples(p *Problem, rows *recipe.Data, fileName string, isOld bool) (*samples, error) {
	s := &samples{rows: rows, times: p.timesOf(rows), groups: p.groupsOf(rows), leastRows: dynamics.UsualRows}
	labels := p.labelsOf(rows)
	all, repeated := dynamics.Split(s.times, labels)
	if p.system != nil && !isOld {
		all = dynamics.Rejoin(s.times, labels, all, func(own []int) bool {
			// A given start is that of the first.
			return s.countTimes(own) >= dynamics.LeastRows && (p.known == nil || p.known.started == nil)
		})
	}
	holdMost := func(least int) bool {
		long := slices.DeleteFunc(slices.Clone(all), func(own []int) bool { return s.countTimes(own) < least })
		return 2*len(slices.Concat(long...)) >= len(s.times)
	}
	if isShort := !holdMost(dynamics.LeastRows); isShort && repeated >= 0 {
		return nil, fmt.Errorf("%s: rates need %d different values of %q in rising order, and most rows are not in such a "+
			"run; sort them by time, or measure at more times", fileName, dynamics.LeastRows, p.spec.Time)
	} else if isShort {
		return nil, fmt.Errorf("%s: rates need %d rows in a row with %q rising, and most rows are not in such a run; "+
			"sort them by time, or add rows", fileName, dynamics.LeastRows, p.spec.Time)
	} else if !holdMost(dynamics.UsualRows) {
		s.leastRows = dynamics.LeastRows
	}
	s.runs = slices.DeleteFunc(all, func(own []int) bool { return s.countTimes(own) < dynamics.LeastRows })
	if s.groups != nil {
		slices.SortStableFunc(s.runs, func(a, b []int) int { return cmp.Compare(s.groups[a[0]], s.groups[b[0]]) })
	}
	estimate := dynamics.Estimate
	if isOld {
		estimate = func(_, values []float64, runs [][]int) dynamics.Motion { // Its checkpoint has a hash of the rates.
			return dynamics.EstimateAtEveryRow(rows.Others[p.spec.Time], values, runs)
		}
	}
	for _, e := range p.equations {
		if e.rateOf != "" {
			continue
		}
		measured := rows.Column(e.target)
		for _, own := range s.runs {
			if s.countTimes(slices.DeleteFunc(slices.Clone(own), func(row int) bool { return math.IsNaN(measured[row]) })) < 2 {
				return nil, fmt.Errorf("%s: line %d starts a trajectory in which %.60q has under 2 values at different times; "+
					"fill some in, or leave out the run with --where", fileName, rows.Line(own[0]), e.target)
			}
		}
		motion := estimate(s.times, measured, s.runs)
		s.states = append(s.states, state{column: e.target, measured: measured, Motion: motion})
	}
	return s, nil
}

// countTimes counts those of some rows of a run.
func (s *samples) countTimes(rows []int) int { return len(dynamics.Distinct(s.times, rows)) }

// usefulRows marks the rows that have a state, and those that show what an input does on the way to such a row.
func (p *Problem) usefulRows(rows *recipe.Data) []bool {
	times, groups, states := p.timesOf(rows), p.labelsOf(rows), p.readTargets()
	hasState, hasInput := make([]bool, len(times)), make([]bool, len(times))
	mark := func(marks []bool, values []float64) {
		for row, x := range values {
			marks[row] = marks[row] || !math.IsNaN(x)
		}
	}
	for _, state := range states {
		mark(hasState, rows.Column(state))
	}
	for j, v := range rows.Variables {
		if v.Column != p.spec.Time {
			mark(hasInput, rows.Features[j])
		}
	}
	if groups == nil {
		groups = make([]int, len(times))
	}
	isKept, last := slices.Clone(hasState), map[int]float64{} // by group, the time of the last row that was kept
	for row, t := range times {
		before, isOpen := last[groups[row]]
		followsStart := p.known != nil && p.known.started != nil && t >= p.known.startTime && (!isOpen || t < before)
		if isKept[row] = hasState[row] || hasInput[row] && (isOpen && t >= before || followsStart); isKept[row] {
			last[groups[row]] = t
		}
	}
	clear(last)
	for row, t := range slices.Backward(times) {
		after, isOpen := last[groups[row]]
		if isKept[row] = hasState[row] || isKept[row] && isOpen && t <= after; isKept[row] {
			last[groups[row]] = t
		}
	}
	return isKept
}

// checkGroupsHaveRuns refuses a group with no run, since nothing could give it its constants.
func (p *Problem) checkGroupsHaveRuns(hasRun func(group int) bool) error {
	for group, name := range p.rows.Recipe.Levels[p.spec.Group] {
		if !hasRun(group) {
			return p.errorf("the group %.40q has no run of %d rows with %q rising; add rows, or leave it out with --where",
				name, dynamics.LeastRows, p.spec.Time)
		}
	}
	return nil
}
