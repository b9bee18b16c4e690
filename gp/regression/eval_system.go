package regression

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// This file fits given differential equations to their trajectory.

// knownSystem is the states of given equations.
type knownSystem struct {
	states []string      // the column of each, in the order of the equations; nil if they are just the targets
	hidden []hiddenState // in the order of their variables, which follow those that are read

	started   []int // the states whose starts are given
	startTime float64
	hasTies   bool // Numbers of one magnitude were fitted as one, so they stay one.
}

type hiddenState struct {
	model.Variable
	rateOf string // as in equation; such states come last
}

func (k *knownSystem) hiddenNames() (names []string) {
	for _, h := range k.hidden {
		names = append(names, h.Name)
	}
	return names
}

// addHidden adds the states that have no column, and puts all in the order of the equations.
func (k *knownSystem) addHidden(p *Problem, s *samples) {
	if k.states == nil {
		return
	}
	find := func(states []state, column string) int {
		return slices.IndexFunc(states, func(s state) bool { return s.column == column })
	}
	for _, h := range k.hidden {
		if h.rateOf != "" {
			s.addRate(p, find(s.states, h.rateOf), h.Variable)
			continue
		}
		unknown := dynamics.Motion{Values: make([]float64, len(s.times)), Rates: make([]float64, len(s.times)), Reach: 1}
		s.addHidden(p, h.Variable, unknown, "")
	}
	states, equations := slices.Clone(s.states), slices.Clone(p.equations)
	for i, column := range k.states {
		at := find(states, column)
		if s.states[i], p.equations[i] = states[at], equations[at]; states[at].rate > 0 {
			s.states[i].rate = slices.Index(k.states, states[states[at].rate].column)
		}
	}
}

// runSystem fits the starts, and in a refit the constants too.
func (e *Evaluation) runSystem(ctx context.Context) (*model.Model, error) {
	rates, starts, constants, err := e.gatherConstants()
	if err != nil {
		return nil, err
	}
	if e.asked.Refit && !e.isSaved && slices.ContainsFunc(constants, func(c gp.Constant) bool { return c.PerGroup != nil }) {
		err := e.checkGroupsHaveRuns(func(group int) bool {
			return slices.ContainsFunc(e.system.series.Runs, func(r dynamics.Run) bool { return r.Group == group })
		})
		if err != nil {
			return nil, err
		}
	}
	equations, err := e.equationsOf(rates, starts, constants)
	if err != nil {
		return nil, err
	}
	fit, err := gp.RefitSystem(ctx, e.system.series, equations)
	if isWild := errors.Is(err, gp.ErrNoTrajectory); isWild && !e.asked.Refit && e.known.hidden == nil && e.known.started == nil {
		return e.runEach(ctx) // Its trajectory shows how far the system gets.
	} else if isWild {
		return nil, errors.New("no constants and starts were found from which the equations have a value on every row; " +
			"check the equations, and any starts and bounds")
	} else if err != nil {
		return nil, err
	}
	e.fitted = fit.Outcome
	e.fillHidden(fit.Paths)

	first := len(e.rows.Variables)
	parts, best := make([]*model.Model, len(rates)), make([]gp.Formula, len(rates))
	for k, rate := range rates {
		symbolic, tuned := ownConstants(fit, first, rate, starts[k])
		p := e.part(k)
		if parts[k], best[k], err = e.score(p, p.table(p.rows), e.given[k], symbolic, tuned); err != nil {
			return nil, err
		}
		if p.isUnseen && p.rateOf == "" { // Its rate was never seen either.
			parts[k].Best.Errors = model.Errors{RMSE: model.Score(math.NaN()), R2: model.Score(math.NaN())}
			parts[k].Front[0].Errors = parts[k].Best.Errors
		}
	}
	m := e.join(ctx, parts, best)
	for k, part := range parts {
		if part.Trajectory.IsFitted = e.asked.Refit; e.asked.Refit {
			count := floats.Count(func(y float64) bool { return !math.IsNaN(y) }, e.system.series.States[k].Measured)
			part.Best.RSS = part.Trajectory.RMSE * part.Trajectory.RMSE * model.Score(count)
		}
	}
	for _, warning := range fit.Warnings {
		m.Warnings = append(m.Warnings, model.Warning(warning))
	}
	return m, nil
}

// gatherConstants returns the constants of all the equations. They are the last variables of the rates and the starts.
func (e *Evaluation) gatherConstants() (rates, starts []tree.Tree, all []gp.Constant, err error) {
	first, fixed := len(e.rows.Variables), e.asked.Fixed
	taken := slices.Concat(e.taken, e.takenNames(), constantNames(fixed))
	for _, g := range e.given {
		formula, own := g.formula, g.tuned
		if e.asked.Refit && (len(own) == 0 || e.isSaved) && !g.isNamed {
			formula, own = e.withNumbers(g, slices.Concat(taken, constantNames(all)))
		}
		var parts []tree.Tree
		for j, c := range own {
			if e.isSaved && formula.Uses(first+j) == 0 { // Only a given start had it.
				parts = append(parts, nil)
				continue
			}
			sign := 1.0
			at := slices.IndexFunc(all, func(other gp.Constant) (isSame bool) {
				if !e.isSaved {
					return other.Name == c.Name
				}
				sign, isSame = tieOf(c, other)
				return isSame && e.known.hasTies && (other.Name == c.Name || !g.isNamed)
			})
			if at < 0 {
				for slices.Contains(constantNames(all), c.Name) {
					c.Name += "_"
				}
				at, all, sign = len(all), append(all, c), 1
			}
			if parts = append(parts, tree.Variable(first+at)); sign < 0 {
				parts[j] = parts[j].Push(tree.Neg)
			}
		}
		renumber := func(t tree.Tree) tree.Tree {
			if t == nil {
				return nil
			}
			t, _ = withValues(t, first, fixed)
			return t.Substitute(first, parts)
		}
		rates, starts = append(rates, renumber(formula)), append(starts, renumber(g.start))
	}
	if e.asked.Refit && all == nil && !e.isSaved {
		return nil, nil, nil, errNoNumber
	}
	return rates, starts, all, e.checkShared(all)
}

// tieOf reports whether two constants are the same but for a sign.
func tieOf(a, b gp.Constant) (sign float64, isSame bool) {
	x, y := append([]float64{a.Value}, a.PerGroup...), append([]float64{b.Value}, b.PerGroup...)
	for _, sign := range []float64{1, -1} {
		if slices.EqualFunc(x, y, func(x, y float64) bool { return x == sign*y }) {
			return sign, true
		}
	}
	return 0, false
}

// equationsOf checks the given starts against the series.
func (e *Evaluation) equationsOf(rates, starts []tree.Tree, constants []gp.Constant) (gp.Equations, error) {
	series, first := e.system.series, len(e.rows.Variables)
	all := gp.Equations{Constants: constants, HoldsConstants: !e.asked.Refit, StartTime: e.known.startTime}
	all.InfersNoise = e.asked.Loss == "" && e.spec.Weights == ""
	marked := func(t tree.Tree) tree.Tree {
		if t == nil {
			return nil
		}
		return e.expand(t).VariablesToParameters(first, make([]float64, len(constants)))
	}
	given := make([]tree.Tree, len(series.Variables))
	for k, state := range series.States {
		all.States, all.Rates = append(all.States, e.equations[k].target), append(all.Rates, marked(rates[k]))
		given[state.Variable] = marked(starts[k])
	}
	for k, state := range series.States {
		start := given[state.Variable]
		for i := 0; i < len(series.States) && start != nil; i++ {
			start = start.Substitute(0, given)
		}
		usesGiven := func(n tree.Node) bool { return n.Op == tree.Var && given[n.Index] != nil }
		if start == nil && starts[k] != nil || slices.ContainsFunc(start, usesGiven) {
			return all, fmt.Errorf("the start of %.60s depends on itself; give it by numbers, constants and other starts",
				all.States[k])
		}
		all.Starts = append(all.Starts, start)
	}
	if e.known.started == nil {
		all.StartTime = series.Times[0]
	}
	return all, nil
}

// checkStartTime refuses given starts that lie among the rows of a run, or so far before them that they must be meant
// for the first.
func (e *Evaluation) checkStartTime() error {
	series, at, isEarly := e.system.series, e.known.startTime, false
	for _, r := range series.Runs {
		from, to := series.Times[r.First], series.Times[r.End-1]
		if isEarly = isEarly || at < from; at > from || from-at > to-from {
			return e.errorf("the starts are given at the time %v, and line %d begins a trajectory that runs from %v to %v; "+
				"give them at its first time or shortly before, as in %.60s(%[3]v) = VALUE",
				at, e.system.lines[r.First], from, to, e.known.states[e.known.started[0]])
		}
	}
	if isEarly {
		e.remarks = append(e.remarks,
			fmt.Sprintf("The integration begins at the time %v; the starts that are shown are the states on the first row.", at))
	}
	return nil
}

// fillHidden puts the fitted paths in the place of the hidden states that had no estimate.
func (e *Evaluation) fillHidden(paths [][]float64) {
	rowOf := map[int]int{}
	for row, line := range e.system.lines {
		rowOf[line] = row
	}
	for k, state := range e.system.series.States {
		if state.Measured != nil || slices.ContainsFunc(e.system.series.Variables[state.Variable].Values, isNonzero) {
			continue
		}
		values := make([]float64, len(e.rows.Target))
		for row := range values {
			values[row] = paths[k][rowOf[e.rows.Line(row)]]
		}
		e.system.series.Variables[state.Variable] = dynamics.Variable{Values: paths[k]}
		e.rows.Features[recipe.IndexOfColumn(e.rows.Variables, e.equations[k].target)] = values
	}
}

func isNonzero(x float64) bool { return x != 0 }

// ownConstants returns a rate with only the constants that it or its state's start uses, and their part of the covariance.
func ownConstants(fit *gp.RefittedSystem, first int, rate, start tree.Tree) (tree.Tree, *gp.Refitted) {
	var own []int
	tuned := &gp.Refitted{AIC: fit.AIC, BIC: fit.BIC}
	for j, c := range fit.Constants {
		if rate.Uses(first+j)+start.Uses(first+j) > 0 {
			own, tuned.Constants = append(own, j), append(tuned.Constants, c)
		}
	}
	for i := 0; i < len(fit.Axes) && own != nil; i++ {
		var shared, byGroup []float64
		for _, j := range own {
			for g := range fit.Constants[j].PerGroup {
				byGroup = append(byGroup, fit.Axes[i][g][j])
			}
			if fit.Constants[j].PerGroup == nil {
				shared = append(shared, fit.Axes[i][fit.Runs[0].Group][j])
			}
		}
		tuned.CovarianceRoot = append(tuned.CovarianceRoot, append(shared, byGroup...))
	}
	return rate.MapVariables(func(j int) int {
		if j < first {
			return j
		}
		return first + slices.Index(own, j-first)
	}), tuned
}
