package regression

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/spell"
)

const ratesUsage = "find differential equations for the targets, over the time in this `COLUMN`"

// rates fits differential equations. Each target is a state. Its equation's table holds its rate of change as the samples
// show it, from which a search proposes terms. The system is fitted to the series itself (kind_rates_series.go), and
// integrated along it (kind_rates_model.go).
type rates struct {
	plain
	series    *dynamics.Series
	variables []model.Variable // of the series: those of the tables, and then any states that those lack
	lines     []int            // in the file, of the series' rows
	proxies   []int            // for each of those, the line of the nearest row that the tables have
	readHash  string           // of the training rows, before anything is estimated from them
}

func configureRates(o *Options, column string) {
	o.Time = column
	delete(o.Kinds, "ode") // A model has a field for it.
}

func detectRates(p *Problem) (kind, error) {
	switch {
	case p.spec.Time == "" && p.options.Search.Order != 0:
		return nil, recipe.Usagef("--order is that of differential equations; add --ode COLUMN, or leave it out")
	case p.spec.Time == "":
		return nil, nil
	case p.spec.Sigma != "":
		return nil, recipe.Usagef("--sigma gives the error bars of one column, and --ode works out those of each state " +
			"itself; leave out --sigma, or use --weights")
	case !isTimeInDays(p):
		p.alsoMeasured = append(p.alsoMeasured, p.spec.Time)
	}
	p.hasOwnRows = false // The states are integrated together.
	r, search := &rates{}, p.options.Search
	// A template, another loss and the classic engine are ways to fit a table, so they fit the estimated rates.
	if p.known != nil || p.isSearch && p.spec.Loss == "" && search.Template == "" && !isClassic(search) {
		p.system = r
	}
	return r, nil
}

func isTimeInDays(p *Problem) bool { return recipe.OriginOf(p.rows.Recipe, p.spec.Time) != "" }

// timesOf counts dates from the same origin as the time's variable does.
func (p *Problem) timesOf(rows *recipe.Data) []float64 {
	times := rows.Others[p.spec.Time]
	if origin, isDate := datasets.ParseDate(recipe.OriginOf(p.rows.Recipe, p.spec.Time)); isDate {
		times = slices.Clone(times)
		floats.AddConst(-origin, times)
	}
	return times
}

// transform smooths the states, puts each target's rate in its place, and drops the rows whose rates are poor.
func (r *rates) transform(p *Problem, rows *recipe.Data, fileName string) error {
	rows.Expand() // An integration reads every row of its variables.
	if rows == p.rows && p.isSearch {
		read := gp.Data{Features: slices.Clone(rows.Features), Target: p.timesOf(rows), Groups: p.groupsOf(rows)}
		for _, state := range p.readTargets() {
			read.Features = append(read.Features, rows.Column(state))
		}
		read.Weights = rows.Others[p.spec.Weights]
		r.readHash = read.Hash()
	}
	if err := p.untangle(rows, fileName); err != nil {
		return err
	}
	isOld := run.IsFromVersion1(p.options.Search.Journal.Resume)
	fillsGaps := p.system != nil && !isOld
	if fillsGaps {
		*rows = *rows.Keeping(p.usefulRows(rows))
		p.holdSwitches(rows)
	} else {
		*rows = *rows.Having(p.readTargets(), func(int) bool { return false })
	}
	if err := rows.CheckRows(); err != nil {
		return err
	}
	s, err := newSamples(p, rows, fileName, isOld)
	if err != nil {
		return err
	}
	isTraining := rows == p.rows
	if p.known != nil {
		p.known.addHidden(p, s)
	} else if isTraining {
		err := p.checkGroupsHaveRuns(func(group int) bool {
			return p.system == nil || slices.ContainsFunc(s.runs, func(own []int) bool { return s.groups[own[0]] == group })
		})
		if err != nil {
			return err
		}
		p.chooseOrder(s)
	}
	if p.options.Search.Order == 2 {
		s.lift(p)
	}
	s.addClock(p)
	if isTraining {
		r.series, r.variables = s.series(p)
	}

	for j, values := range rows.Features {
		if fillsGaps && rows.HasGaps(j) {
			rows.Features[j] = dynamics.NewInput(s.times, values, s.runs).Values
		}
	}
	reach, smoothed := 0, []string(nil)
	for _, state := range s.states {
		if at := recipe.IndexOfColumn(rows.Variables, state.column); at >= 0 {
			rows.Features[at] = state.Values
		}
		rows.SetColumn(state.column, state.Rates)
		if reach = max(reach, state.Reach); state.IsSmoothed() && p.system == nil {
			smoothed = append(smoothed, fmt.Sprintf("%.60q over %d rows", state.column, 2*state.Reach+1))
		}
	}
	isKept := make([]bool, len(s.times))
	for _, own := range s.runs {
		// Replicates have one rate, so the first stands for them all.
		firsts, i := dynamics.Distinct(s.times, own), -1
		margin := dynamics.Margin(reach, len(firsts))
		for _, row := range own {
			if i+1 < len(firsts) && row == firsts[i+1] {
				i++
			}
			nearest := firsts[min(max(i, margin), len(firsts)-1-margin)]
			if isKept[row] = row == nearest && len(firsts) >= s.leastRows && !isAdded(rows, row); isTraining {
				r.lines, r.proxies = append(r.lines, rows.Line(row)), append(r.proxies, rows.Line(nearest))
			}
		}
	}
	rows.Part(func(row int) bool { return !isKept[row] })
	if isTraining {
		r.describe(p, s, smoothed)
	}
	return nil
}

// describe tells the equations how good their rates are, and the user what was assumed.
func (r *rates) describe(p *Problem, s *samples, smoothed []string) {
	kept := len(p.rows.Target)
	for i, state := range s.states {
		// The states' own errors add to the rate's, and neighbours that share most of their rows are not independent.
		const errorGrowth = 1.3
		e := &p.equations[i]
		e.noise, e.independentRows = errorGrowth*state.Error, max(kept*2/state.Reach, min(kept, 20))
	}
	replicates := 0
	for _, own := range s.runs {
		replicates += len(own) - s.countTimes(own)
	}
	runs := strings.Replace(spell.Plural(len(s.runs), "trajectory"), "ys", "ies", 1)
	if p.system != nil {
		p.notef("The rows make %s.", runs)
	} else {
		p.notef("The rates come from %s, less %s at the ends.", runs, spell.Plural(len(s.times)-kept-replicates, "row"))
	}
	if replicates > 0 {
		p.notef("Taken as replicate readings, for having the time of the row before: %s.", spell.Plural(replicates, "row"))
	}
	if left := len(s.times) - len(r.lines); left > 0 && p.system != nil {
		p.notef("Left out for lying in a run of under %d rows: %s.", dynamics.LeastRows, spell.Plural(left, "row"))
	}
	if isTimeInDays(p) {
		p.notef("The times are dates, so the rates are per day.")
	}
	if smoothed != nil {
		p.notef("Smoothed as noisy: %s.", strings.Join(smoothed, ", "))
	}
}

func (*rates) adjust(p *part, _ *recipe.Data, table *gp.Data) {
	table.Noise, table.IndependentRows = p.noise, p.independentRows
	if table.Units != nil {
		table.Units[len(table.Units)-1] = p.rateUnit(p.target)
	}
}

func (p *Problem) rateUnit(column string) string {
	return p.unitOf(column, false).Times(p.unitOf(p.spec.Time, true), -1).String()
}
