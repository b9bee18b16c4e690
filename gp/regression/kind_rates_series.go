package regression

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// This file makes the series that a system of differential equations is fitted to.

// chooseOrder settles the order of the equations, unless the user has.
func (p *Problem) chooseOrder(s *samples) {
	o := &p.options.Search
	switch {
	case o.Order != 0:
	case o.Journal.Resume != nil: // A checkpoint has a hash for each equation.
		c, err := run.DecodeCheckpoint(o.Journal.Resume)
		if o.Order = 1; err == nil && len(strings.Fields(c.Data)) > len(p.equations) {
			o.Order = 2
		}
	case p.system == nil || len(p.options.Guesses) > 0 || len(o.Require) > 0:
		o.Order = 1
	default:
		trial, lifted := *p, *s
		trial.rows = new(*p.rows)
		trial.rows.Others, trial.equations = maps.Clone(p.rows.Others), slices.Clone(p.equations)
		lifted.rows, lifted.states = trial.rows, slices.Clone(s.states)
		if o.Order = 1; p.isSecondOrder(p.withClock(s), func() *gp.Series {
			lifted.lift(&trial)
			return trial.withClock(&lifted)
		}) {
			o.Order = 2
			p.notef("The paths cross, so the equations are of the second order; --order 1 keeps them to the first.")
		}
	}
}

// addClock makes the time the last variable, if only the search for the whole system may use it.
func (s *samples) addClock(p *Problem) {
	if p.clock != nil && p.system != nil {
		s.rows.Variables = append(slices.Clip(s.rows.Variables), *p.clock)
		s.rows.Features = append(slices.Clip(s.rows.Features), s.times)
	}
}

// withClock returns the series of some samples with the time as a variable, and leaves the samples as they are.
func (p *Problem) withClock(s *samples) *dynamics.Series {
	timed := *s
	timed.rows = new(*s.rows)
	timed.addClock(p)
	series, _ := timed.series(p)
	return series
}

// lift gives each state a hidden one for its rate, with a column, a variable and an equation.
func (s *samples) lift(p *Problem) {
	for k, measured := range s.states {
		column := measured.column + "'"
		for s.rows.UnitRow[column] != "" || s.rows.Column(column) != nil || recipe.IndexOfColumn(s.rows.Variables, column) >= 0 {
			column += "'"
		}
		name := variableName(measured.column) + "_dot"
		for slices.Contains(recipe.Names(s.rows.Variables), name) {
			name += "_"
		}
		s.addRate(p, k, model.Variable{Name: name, Column: column})
	}
}

// addRate adds a hidden state for the rate of state k.
func (s *samples) addRate(p *Problem, k int, v model.Variable) {
	measured := s.states[k]
	rate := dynamics.Estimate(s.times, measured.Rates, s.runs)
	rate.Values, rate.Reach, rate.Error = measured.Rates, measured.Reach, max(rate.Error, measured.SecondError())
	s.states[k].rate = len(s.states)
	s.addHidden(p, v, rate, measured.column)
	if p.spec.Units != nil {
		p.spec.Units = maps.Clone(p.spec.Units)
		p.spec.Units[v.Column] = p.rateUnit(measured.column)
	}
}

func (s *samples) addHidden(p *Problem, v model.Variable, motion dynamics.Motion, rateOf string) {
	s.states = append(s.states, state{column: v.Column, Motion: motion})
	s.rows.Variables = append(slices.Clip(s.rows.Variables), v)
	s.rows.Features = append(slices.Clip(s.rows.Features), motion.Values)
	if len(p.equations) < len(s.states) {
		p.equations = append(p.equations, equation{target: v.Column, isUnseen: true, rateOf: rateOf})
	}
}

// series returns the runs one after another, and their variables.
func (s *samples) series(p *Problem) (*dynamics.Series, []model.Variable) {
	variables := slices.Clone(s.rows.Variables)
	all := &dynamics.Series{Times: s.times, Weights: s.rows.Others[p.spec.Weights], Usable: len(variables)}
	all.Variables, all.Time = make([]dynamics.Variable, len(variables)), recipe.IndexOfColumn(variables, p.spec.Time)
	var columns []string
	for _, state := range s.states {
		at := recipe.IndexOfColumn(variables, state.column)
		if at < 0 {
			at, variables = len(variables), append(variables, model.Variable{Column: state.column})
			all.Variables = append(all.Variables, dynamics.Variable{})
		}
		all.Variables[at] = dynamics.Variable{Values: state.Values, Slopes: state.Rates, SlopeError: state.Error}
		columns = append(columns, state.column)
		all.States = append(all.States, dynamics.State{Variable: at, Measured: state.measured, Rate: state.rate})
	}
	unfolding := recipe.Unfold(s.rows.Recipe, s.rows.Variables, columns, func(v model.Variable) int {
		return recipe.IndexOfColumn(variables, v.Column)
	})
	for j, values := range s.rows.Features {
		if all.Variables[j].Values != nil {
			continue
		}
		all.Variables[j] = dynamics.NewInput(s.times, values, s.runs)
		if formula := unfolding.Apply(tree.Variable(j)); formula.Uses(j) == 0 {
			all.Variables[j].Formula = formula
		}
	}

	rows := slices.Concat(s.runs...)
	if len(rows) < len(s.times) || !slices.IsSorted(rows) {
		all = all.Map(func(values []float64) []float64 { return recipe.Pick(values, rows) })
	}
	for _, own := range s.runs {
		r := dynamics.Run{End: len(own)}
		if len(all.Runs) > 0 {
			r.First = all.Runs[len(all.Runs)-1].End
		}
		if r.End += r.First; s.groups != nil {
			r.Group = s.groups[own[0]]
		}
		all.Runs = append(all.Runs, r)
	}
	return all, variables
}

// searched returns the series without the measurements that are held out. A row that has no rate goes with its neighbour.
func (r *rates) searched(p *Problem) *dynamics.Series {
	series := *r.series
	series.States = slices.Clone(series.States)
	if p.held == nil || p.options.Test != nil {
		return &series
	}
	isHeld := map[int]bool{}
	for row := range p.withGaps.held.Target {
		isHeld[p.withGaps.held.Line(row)] = true
	}
	for k, state := range series.States {
		series.States[k].Measured = slices.Clone(state.Measured)
		for row := range state.Measured {
			if isHeld[r.proxies[row]] {
				series.States[k].Measured[row] = math.NaN()
			}
		}
	}
	return &series
}

// searchTable returns what the search for equation i gets. It lacks a time that the user has not asked for: along one
// path that could stand in for any state, so only the search for the whole system may use it, at a price.
func (p *Problem) searchTable(i int) gp.Data {
	part := p.part(i)
	table := part.table(part.rows)
	if last := len(table.Features) - 1; p.clock != nil && p.system != nil {
		table.Features, table.Names = table.Features[:last], table.Names[:last]
		if table.Units != nil {
			table.Units = slices.Delete(table.Units, last, last+1)
		}
	}
	for _, k := range p.kinds {
		if r, isRates := k.(*rates); isRates {
			// The times show which rows are held out.
			chosen := gp.Data{Target: part.rows.Others[p.spec.Time], Loss: table.Loss, Units: table.Units}
			table.SourceHash = fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, r.readHash, i, chosen.Hash())))
		}
	}
	return table
}
