package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// motion is the smoothed rows that a system of rates is integrated along, held-out ones too.
type motion struct {
	dynamics.System
	variables    []model.Variable // of the columns
	groups       []int
	trajectories [][]int
}

// takeRates smooths some rows, puts each target's rate in its place, and drops the rows at the ends of
// the trajectories. It returns them as they were before that, with the rates of each equation.
func (t *training) takeRates(rows *recipe.Data, fileName string) (*motion, []dynamics.Motion, error) {
	rows.Expand() // An integration reads every row of its variables.
	m := &motion{System: dynamics.System{Times: rows.Others[t.aim.Time]}, groups: t.groupsOf(rows)}
	all, err := dynamics.Split(m.Times, m.groups)
	if fault, ok := errors.AsType[*dynamics.OrderError](err); ok {
		return nil, nil, fmt.Errorf("%s: line %d: %s", fileName, rows.Line(fault.Row), fault.Cause)
	}
	m.trajectories = slices.DeleteFunc(slices.Clone(all), func(own []int) bool { return len(own) < dynamics.LeastRows })
	if 2*len(slices.Concat(m.trajectories...)) < len(m.Times) {
		return nil, nil, fmt.Errorf("%s: rates need %d rows in a row with %q rising, and most rows are not in such a run; sort them by time, or add rows",
			fileName, dynamics.LeastRows, t.aim.Time)
	}

	motions, reach := map[string]dynamics.Motion{}, 0
	var rates []dynamics.Motion
	for _, e := range t.equations {
		motions[e.target] = dynamics.Estimate(m.Times, rows.Column(e.target), m.trajectories)
		rates, reach = append(rates, motions[e.target]), max(reach, motions[e.target].Reach)
	}
	for j, v := range t.Variables {
		if state, isState := motions[v.Column]; isState {
			rows.Features[j] = state.Values
		}
	}
	m.Columns, m.variables = slices.Clone(rows.Features), slices.Clone(t.Variables)
	for i, e := range t.equations {
		at := slices.IndexFunc(t.Variables, func(v model.Variable) bool { return v.Column == e.target })
		if at < 0 {
			at, m.Columns = len(m.Columns), append(m.Columns, rates[i].Values)
			m.variables = append(m.variables, model.Variable{Column: e.target})
		}
		if m.States = append(m.States, at); e.target == rows.TargetName {
			rows.Target = rates[i].Rates
		} else {
			rows.Others[e.target] = rates[i].Rates
		}
	}

	isKept := make([]bool, len(m.Times))
	for k, own := range m.trajectories {
		margin := dynamics.Margin(reach, len(own))
		m.trajectories[k] = own[margin : len(own)-margin]
		for _, row := range m.trajectories[k] {
			isKept[row] = true
		}
	}
	rows.Part(func(row int) bool { return !isKept[row] })
	return m, rates, nil
}

// setRates turns the training rows into rates, and tells the search how far to trust those.
func (t *training) setRates() error {
	before := len(t.Target)
	m, rates, err := t.takeRates(t.Data, t.fileName())
	if err != nil {
		return err
	}
	var smoothed []string
	for i, rate := range rates {
		// The states' own errors add to the rate's, and neighbours that share most of their rows are not independent.
		const errorGrowth = 1.3
		t.equations[i].noise, t.equations[i].independentRows = errorGrowth*rate.Error, max(len(t.Target)*2/rate.Reach, min(len(t.Target), 20))
		if rate.IsSmoothed() {
			smoothed = append(smoothed, fmt.Sprintf("%.60q over %d rows", t.equations[i].target, 2*rate.Reach+1))
		}
	}
	trajectories := strings.Replace(plural(len(m.trajectories), "trajectory"), "ys", "ies", 1)
	t.motion, t.Notes = m, append(t.Notes, fmt.Sprintf("The rates come from %s, less %s at the ends.", trajectories, plural(before-len(t.Target), "row")))
	if t.isTimeInDays() {
		t.Notes = append(t.Notes, "The times are dates, so the rates are per day.")
	}
	if smoothed != nil {
		t.Notes = append(t.Notes, "Smoothed as noisy: "+strings.Join(smoothed, ", ")+".")
	}
	return nil
}

// follow integrates a formula for each rate from the start of each trajectory, and compares the states with the data.
func (t *training) follow(ctx context.Context, best []gp.Formula) ([]*model.Trajectory, []model.Warning) {
	const mostRows, closeShare = 20_000, 0.1
	m, states := t.motion, []string(nil)
	for _, e := range t.equations {
		states = append(states, e.target)
	}
	u := newUnfolding(t.Recipe, t.Variables, states, func(v model.Variable) int {
		return slices.IndexFunc(m.variables, func(own model.Variable) bool { return own.Column == v.Column })
	})
	all, squares, count := make([]*model.Trajectory, len(best)), make([]float64, len(best)), 0
	for k := range all {
		all[k] = &model.Trajectory{}
	}
	deviation := func(k int) float64 { return stat.PopStdDev(m.Columns[m.States[k]], nil) }
	hasGap := func(row int) bool {
		return slices.ContainsFunc(best, func(f gp.Formula) bool {
			return slices.ContainsFunc(f.Tree, func(n tree.Node) bool {
				return n.Op == tree.Var && int(n.Index) < len(t.Variables) && math.IsNaN(m.Columns[n.Index][row])
			})
		})
	}
	for _, rows := range m.trajectories {
		rows = slices.DeleteFunc(slices.Clone(rows[:min(len(rows), mostRows-count)]), hasGap)
		if len(rows) < 2 {
			continue
		}
		m.Rates, count = nil, count+len(rows)
		for _, f := range best {
			var numbers []tree.Tree
			for _, values := range f.PerGroup {
				numbers = append(numbers, tree.Constant(values[m.groups[rows[0]]]))
			}
			m.Rates = append(m.Rates, u.apply(f.Tree.Substitute(len(t.Variables), numbers)))
		}
		for k, path := range m.Integrate(ctx, rows) {
			lastClose, near := 0, closeShare*deviation(k)
			for i, row := range rows {
				gap := path[i] - m.Columns[m.States[k]][row]
				if squares[k] += gap * gap; math.Abs(gap) <= near && lastClose == i-1 {
					lastClose = i
				}
			}
			all[k].Follows += m.Times[rows[lastClose]] - m.Times[rows[0]]
			all[k].Span += m.Times[rows[len(rows)-1]] - m.Times[rows[0]]
		}
	}
	for k, trajectory := range all {
		rmse := math.Sqrt(squares[k] / float64(count))
		trajectory.RMSE, trajectory.R2 = model.Score(rmse), model.Score(1-math.Pow(rmse/deviation(k), 2))
	}
	return all, u.warnings()
}
