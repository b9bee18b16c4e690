package regression

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
	"github.com/gpreg/gpreg/tree"
)

const ratesUsage = "predict the targets' rates of change over the time in this `COLUMN`, and integrate them"

// rates fits differential equations by gradient matching: each target is a state, whose rate of change is estimated from
// the samples and then fitted. The best formulas are integrated along the smoothed rows, held-out ones too.
type rates struct {
	plain
	system       dynamics.System
	variables    []model.Variable // of the system's columns
	groups       []int
	trajectories [][]int           // the rows of each
	estimates    []dynamics.Motion // for each equation
}

func configureRates(o *Options, column string) {
	o.Time = column
	delete(o.Kinds, "ode") // A model has a field for it.
}

func detectRates(p *Problem) (kind, error) {
	switch {
	case p.spec.Time == "":
		return nil, nil
	case p.spec.Sigma != "":
		return nil, recipe.Usagef("--sigma gives the error bars of a state, and --ode fits its rate, " +
			"whose errors it works out itself; leave out --sigma, or use --weights")
	case !isTimeInDays(p):
		p.alsoMeasured = append(p.alsoMeasured, p.spec.Time)
	}
	p.hasOwnRows = false // The states are integrated together.
	return &rates{}, nil
}

func isTimeInDays(p *Problem) bool { return recipe.OriginOf(p.rows.Recipe, p.spec.Time) != "" }

func (r *rates) transform(p *Problem, rows *recipe.Data, fileName string) error {
	if rows != p.rows {
		return new(rates).differentiate(p, rows, fileName)
	}
	before := len(rows.Target)
	if err := r.differentiate(p, rows, fileName); err != nil {
		return err
	}
	var smoothed []string
	after := len(rows.Target)
	for i, rate := range r.estimates {
		// The states' own errors add to the rate's, and neighbours that share most of their rows are not independent.
		const errorGrowth = 1.3
		e := &p.equations[i]
		e.noise, e.independentRows = errorGrowth*rate.Error, max(after*2/rate.Reach, min(after, 20))
		if rate.IsSmoothed() {
			smoothed = append(smoothed, fmt.Sprintf("%.60q over %d rows", e.target, 2*rate.Reach+1))
		}
	}
	trajectories := strings.Replace(spell.Plural(len(r.trajectories), "trajectory"), "ys", "ies", 1)
	p.notef("The rates come from %s, less %s at the ends.", trajectories, spell.Plural(before-after, "row"))
	if isTimeInDays(p) {
		p.notef("The times are dates, so the rates are per day.")
	}
	if smoothed != nil {
		p.notef("Smoothed as noisy: %s.", strings.Join(smoothed, ", "))
	}
	return nil
}

// differentiate smooths the states, puts each target's rate in its place, and drops the rows at the ends of the trajectories.
// It keeps the smoothed rows in r.
func (r *rates) differentiate(p *Problem, rows *recipe.Data, fileName string) error {
	rows.Expand() // An integration reads every row of its variables.
	s := &r.system
	s.Times, r.groups = rows.Others[p.spec.Time], p.groupsOf(rows)
	all, repeated := dynamics.Split(s.Times, r.groups)
	if repeated >= 0 {
		return fmt.Errorf("%s: line %d: the time is that of the row before; "+
			"keep one row for each time, or name the column of experiments with --group", fileName, rows.Line(repeated))
	}
	r.trajectories = slices.DeleteFunc(all, func(own []int) bool { return len(own) < dynamics.LeastRows })
	if 2*len(slices.Concat(r.trajectories...)) < len(s.Times) {
		return fmt.Errorf("%s: rates need %d rows in a row with %q rising, and most rows are not in such a run; "+
			"sort them by time, or add rows", fileName, dynamics.LeastRows, p.spec.Time)
	}

	reach := 0
	s.Columns, r.variables = slices.Clone(rows.Features), slices.Clone(rows.Variables)
	for _, e := range p.equations {
		state := dynamics.Estimate(s.Times, rows.Column(e.target), r.trajectories)
		r.estimates, reach = append(r.estimates, state), max(reach, state.Reach)
		at := recipe.IndexOfColumn(rows.Variables, e.target)
		if at < 0 {
			at = len(s.Columns)
			s.Columns, r.variables = append(s.Columns, state.Values), append(r.variables, model.Variable{Column: e.target})
		} else {
			s.Columns[at], rows.Features[at] = state.Values, state.Values
		}
		s.States = append(s.States, at)
		rows.SetColumn(e.target, state.Rates)
	}

	isKept := make([]bool, len(s.Times))
	for k, own := range r.trajectories {
		margin := dynamics.Margin(reach, len(own))
		r.trajectories[k] = own[margin : len(own)-margin]
		for _, row := range r.trajectories[k] {
			isKept[row] = true
		}
	}
	rows.Part(func(row int) bool { return !isKept[row] })
	return nil
}

func (*rates) adjust(p *part, _ *recipe.Data, table *gp.Data) {
	table.Noise, table.IndependentRows = p.noise, p.independentRows
	if table.Units != nil {
		table.Units[len(table.Units)-1] = p.unitOf(p.target, false).Times(p.unitOf(p.spec.Time, true), -1).String()
	}
}

// finish integrates the formulas from the start of each trajectory, and compares the states with the data.
func (r *rates) finish(ctx context.Context, p *Problem, m *model.Model, best []gp.Formula) {
	const mostRows, closeShare = 20_000, 0.1
	s, variables := r.system, p.rows.Variables
	unfolding := recipe.Unfold(p.rows.Recipe, variables, p.targets(), func(v model.Variable) int {
		return recipe.IndexOfColumn(r.variables, v.Column)
	})
	all, squares, count := make([]model.Trajectory, len(best)), make([]float64, len(best)), 0
	deviation := func(k int) float64 { return stat.PopStdDev(s.Columns[s.States[k]], nil) }
	hasGap := func(row int) bool {
		return slices.ContainsFunc(best, func(f gp.Formula) bool {
			return slices.ContainsFunc(f.Tree, func(n tree.Node) bool {
				return n.Op == tree.Var && int(n.Index) < len(variables) && math.IsNaN(s.Columns[n.Index][row])
			})
		})
	}
	for _, rows := range r.trajectories {
		rows = slices.DeleteFunc(slices.Clone(rows[:min(len(rows), mostRows-count)]), hasGap)
		if len(rows) < 2 {
			continue
		}
		s.Rates, count = nil, count+len(rows)
		for _, f := range best {
			var numbers []tree.Tree
			for _, values := range f.PerGroup {
				numbers = append(numbers, tree.Constant(values[r.groups[rows[0]]]))
			}
			s.Rates = append(s.Rates, unfolding.Apply(f.Tree.Substitute(len(variables), numbers)))
		}
		for k, path := range s.Integrate(ctx, rows) {
			lastClose, near := 0, closeShare*deviation(k)
			for i, row := range rows {
				gap := path[i] - s.Columns[s.States[k]][row]
				squares[k] += gap * gap
				if math.Abs(gap) <= near && lastClose == i-1 {
					lastClose = i
				}
			}
			times := recipe.Pick(s.Times, rows)
			all[k].Runs = append(all[k].Runs, model.Run{Times: times, Measured: recipe.Pick(s.Columns[s.States[k]], rows),
				CurveTimes: times, Curve: path})
			all[k].Follows += s.Times[rows[lastClose]] - s.Times[rows[0]]
			all[k].Span += s.Times[rows[len(rows)-1]] - s.Times[rows[0]]
		}
	}
	for k, part := range m.Parts() {
		rmse := math.Sqrt(squares[k] / float64(count))
		all[k].RMSE, all[k].R2 = model.Score(rmse), model.Score(1-math.Pow(rmse/deviation(k), 2))
		part.Trajectory = &all[k]
	}
	m.Warnings = append(m.Warnings, unfolding.Warnings()...)
}
