package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
)

// systemView is what a page says of differential equations that were integrated together.
type systemView struct {
	Meanings []Fact // of the variables that are not named as their columns are
	Headings []string
	States   []stateRow
	Follows  string
	Noise    []string

	Trajectories, Planes []*figure
	Sampling             string
}

type stateRow struct {
	Name  string
	Cells []string
}

// series is one quantity along the runs, with NaN between one run and the next.
type series struct {
	name        string
	rows, curve []float64
}

func (s *series) add(rows, curve []float64) {
	s.rows, s.curve = append(append(s.rows, rows...), math.NaN()), append(append(s.curve, curve...), math.NaN())
}

// mostRuns are plotted, since more would hide each other.
const mostRuns = 12

func newSystemView(m *model.Model) *systemView {
	v := &systemView{Follows: m.DescribeFollows(), Noise: m.DescribeStateNoise()}
	v.describeVariables(m)
	v.describeStates(m)
	runs := m.Parts()[0].Trajectory.Runs
	if len(runs) > mostRuns {
		v.Sampling, runs = fmt.Sprintf("The first %d of %s runs are shown.", mostRuns, Count(len(runs))), runs[:mostRuns]
	} else if len(runs) == 0 {
		return v
	}
	time, states := series{name: m.Time}, []series(nil)
	if origin := recipe.OriginOf(&m.Reading, m.Time); origin != "" {
		time.name = "days from " + origin
	}
	for _, run := range runs {
		time.add(run.Times, run.CurveTimes)
	}
	for k, part := range m.Parts() {
		state, caption := series{name: part.Target}, ""
		for _, run := range part.Trajectory.Runs[:len(runs)] {
			if part.IsHidden() {
				run.Measured, caption = slices.Repeat([]float64{math.NaN()}, len(run.Times)), "This state was not measured."
			}
			state.add(run.Measured, run.Curve)
		}
		states = append(states, state)
		v.Trajectories = append(v.Trajectories,
			plotSeries(time, timeAxis(time), state).figure(fmt.Sprint("trajectory-", k+1), shorten(state.name, 40), caption))
	}
	if len(states) == 1 {
		v.Planes = []*figure{rateFigure(m.Parts()[0], runs)}
	}
	const mostPlanes = 6
	for gap := 1; gap < len(states); gap++ {
		for k := 0; k+gap < len(states) && len(v.Planes) < mostPlanes; k++ {
			x, y := states[k], states[k+gap]
			v.Planes = append(v.Planes, plotSeries(x, x.axis(), y).figure(fmt.Sprintf("phase-%d-%d", k+1, k+gap+1),
				shorten(y.name, 20)+" against "+shorten(x.name, 20), ""))
		}
	}
	return v
}

func (v *systemView) describeVariables(m *model.Model) {
	shown := m.Shown()
	for j, variable := range m.Variables {
		isUsed := slices.ContainsFunc(shown, func(part *model.Model) bool {
			best, _ := part.Tree(part.Best) // The view of the part reports any fault.
			return best.Uses(j) > 0
		})
		name, meant := shown[0].Spell(variable.Name), meaning(m, variable)
		if isUsed && meant != recipe.Meaning(model.Variable{Column: name}) {
			v.Meanings = append(v.Meanings, Fact{name, meant})
		}
	}
}

func (v *systemView) describeStates(m *model.Model) {
	runs, headings := m.ListedStarts()
	v.Headings = []string{"RMSE", "R²", "Follows for"}
	for _, heading := range headings {
		v.Headings = append(v.Headings, shorten(strings.ToUpper(heading[:1])+heading[1:], 30))
	}
	isExact := m.Shown()[0].IsExact()
	for k, part := range m.Parts() {
		cells := []string{"hidden", "", ""}
		if t := part.Trajectory; !t.IsHidden {
			cells = []string{showScore(&t.RMSE), showR2(float64(t.R2)), rounded(t.Follows, 4) + " of " + rounded(t.Span, 4)}
		}
		for _, starts := range runs {
			start := model.Constant{Value: starts[k].Value, StdErr: starts[k].StdErr}
			if isExact || !(start.StdErr > 0) {
				cells = append(cells, rounded(start.Value, 6))
			} else {
				cells = append(cells, rounded(start.Value, start.Digits(leastDigits))+" ± "+rounded(float64(start.StdErr), 2))
			}
		}
		v.States = append(v.States, stateRow{shorten(part.Target, 40), cells})
	}
}

// timeAxis is logarithmic where the rows are spaced so, as those of a stiff system often are.
func timeAxis(time series) axis {
	if low, _ := extent(time.rows); low >= 0 {
		later := slices.DeleteFunc(slices.Clone(time.rows), func(t float64) bool { return !(t > 0) })
		if a := spreadAxis(time.name, later); a.log {
			return a
		}
	}
	return linearAxis(time.name, time.rows, time.curve)
}

// axis has room for every row, but not for a curve that runs far away from them.
func (s series) axis() axis {
	low, high := extent(s.rows)
	if low == high {
		return linearAxis(s.name, s.rows, s.curve)
	}
	least, most := extent(s.curve, s.rows)
	return linearAxis(s.name, []float64{max(least, low-(high-low)), min(most, high+(high-low))})
}

func plotSeries(x series, xAxis axis, y series) *plot {
	p := newPlot(xAxis, y.axis())
	var xs, ys []float64
	for i := range x.rows {
		if isFinite(x.rows[i]) && isFinite(y.rows[i]) {
			xs, ys = append(xs, x.rows[i]), append(ys, y.rows[i])
		}
	}
	keys := []key{{accentInk, "integrated"}}
	if xs != nil {
		keys = slices.Insert(keys, 0, key{mainInk, "rows"})
		p.scatter(xs, ys)
	}
	p.legend(keys...)
	p.longLine(x.curve, y.curve, accentInk)
	return p
}

// rateFigure is the phase plane of a lone state.
func rateFigure(m *model.Model, runs []model.Run) *figure {
	const rowBlocks, curveBlocks = 40, 400
	state, rate := series{name: m.Target}, series{name: m.LeftSide()}
	for _, run := range runs {
		rowValues, rowSlopes := slopes(run.Times, run.Measured, rowBlocks)
		curveValues, curveSlopes := slopes(run.CurveTimes, run.Curve, curveBlocks)
		state.add(rowValues, curveValues)
		rate.add(rowSlopes, curveSlopes)
	}
	return plotSeries(state, state.axis(), rate).figure("phase", "Rate against "+shorten(m.Target, 30),
		fmt.Sprintf("A dot is the slope between neighbouring rows, which a long run first averages in %d blocks.", rowBlocks))
}

// slopes averages the known values in blocks, and returns the value and the slope between each block and the next.
func slopes(times, values []float64, blocks int) (middles, rates []float64) {
	var knownTimes, known []float64
	for i, value := range values {
		if isFinite(value) {
			knownTimes, known = append(knownTimes, times[i]), append(known, value)
		}
	}
	size := (len(known) + blocks - 1) / blocks
	for i := size; i+size <= len(known) && size > 0; i += size {
		before, after := stat.Mean(known[i-size:i], nil), stat.Mean(known[i:i+size], nil)
		elapsed := stat.Mean(knownTimes[i:i+size], nil) - stat.Mean(knownTimes[i-size:i], nil)
		middles, rates = append(middles, (before+after)/2), append(rates, (after-before)/elapsed)
	}
	return middles, rates
}
