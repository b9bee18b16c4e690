package picture

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
)

// mostRuns are plotted, since more would hide each other.
const mostRuns = 12

// System is a model of differential equations, with the trajectories that it was integrated along.
type System struct {
	Model *model.Model
	// StdErrs returns the standard error of each state along the curve of a run, or nil if they are not known.
	// It may itself be nil.
	StdErrs func(run int) [][]float64
}

// trace is one quantity along one run.
type trace struct {
	rows, curve []float64
	strays      []int
}

// quantity is a time, a state or a rate along each run.
type quantity struct {
	title string
	runs  []trace
}

func (s System) runs(part *model.Model) []model.Run {
	return part.Trajectory.Runs[:min(len(part.Trajectory.Runs), mostRuns)]
}

func (s System) state(part *model.Model) quantity {
	q := quantity{title: columnTitle(part, part.Target)}
	for _, run := range s.runs(part) {
		if part.IsHidden() {
			run.Measured = slices.Repeat([]float64{math.NaN()}, len(run.Times))
		}
		q.runs = append(q.runs, trace{run.Measured, run.Curve, run.Strays})
	}
	return q
}

// StateOf returns the index among a system's parts of the state that one of its Shown equations is for.
func StateOf(m, equation *model.Model) int {
	name := cmp.Or(equation.Trajectory.RateOf, equation.Target)
	return slices.IndexFunc(m.Parts(), func(part *model.Model) bool { return part.Target == name })
}

// Picture plots the state of each equation that the model shows against time.
func (s System) Picture() *plot.Picture {
	m, picture := s.Model, &plot.Picture{}
	parts := m.Parts()
	time := quantity{title: VariableTitle(m, model.Variable{Column: m.Time, Origin: recipe.OriginOf(&m.Reading, m.Time)})}
	var stdErrs [][][]float64
	for i, run := range s.runs(parts[0]) {
		time.runs = append(time.runs, trace{rows: run.Times, curve: run.CurveTimes})
		if s.StdErrs != nil && len(parts[0].Trajectory.Runs) <= plot.MostSeries {
			stdErrs = append(stdErrs, s.StdErrs(i))
		}
	}
	if runs := len(parts[0].Trajectory.Runs); runs > mostRuns {
		picture.Note = fmt.Sprintf("The first %d of %s runs are shown. ", mostRuns, display.Count(runs))
	}
	shown := m.Shown()
	if len(shown) > mostPlots {
		picture.Note += fmt.Sprintf("The first %d of %d states are shown.", mostPlots, len(shown))
	}
	for _, equation := range shown[:min(len(shown), mostPlots)] {
		k := StateOf(m, equation)
		part := parts[k]
		state := s.state(part)
		bands := s.bands(k, stdErrs)
		p := s.against(time, state, bands)
		p.Name, p.Title = fmt.Sprint("trajectory-", k+1), part.Target+" against "+m.Time
		rows, _ := time.all()
		p.X = plot.Spread(time.title, rows)
		p.Caption = "The points are the data, and the line is the solution of the equations from the start of the run."
		if part.IsHidden() {
			p.Caption = "This state was not measured. The line is the solution of the equations."
		}
		if bands != nil {
			p.Caption += bandCaptions[bands[0].Label]
		}
		p.Heading = []string{headline(equation, p.Title), "Not measured"}
		if t := part.Trajectory; !t.IsHidden {
			p.Heading[1] = errorFigures(t.RMSE, t.R2) + " along the trajectory"
		}
		picture.Plots = append(picture.Plots, p)
	}
	return picture
}

// bands returns the prediction interval of state k along each run, as predict --integrate computes it.
func (s System) bands(k int, stdErrs [][][]float64) (bands []plot.Layer) {
	part, label := s.Model.Parts()[k], intervalLabel
	bounds, err := s.Model.NewStateInterval(share)
	if noise := part.StateNoise(); err != nil || noise != nil && noise.IsRounding || s.Model.Shown()[0].IsExact() {
		return nil
	} else if part.IsHidden() {
		label = bandLabel
	}
	for i, errors := range stdErrs {
		if errors == nil {
			return nil
		}
		run := part.Trajectory.Runs[i]
		lows, highs := make([]float64, len(run.Curve)), make([]float64, len(run.Curve))
		for at, value := range run.Curve {
			lows[at], highs[at] = bounds(k, value, errors[k][at])
		}
		band := plot.Band(run.CurveTimes, lows, highs)
		band.Label = label
		bands = append(bands, band)
	}
	return bands
}

// Planes returns a few pairs of states against each other, or a lone state against its rate.
func (s System) Planes() (planes []*plot.Plot) {
	const mostPlanes = 6
	parts := s.Model.Parts()
	if len(parts) == 1 {
		return []*plot.Plot{s.ratePlane(parts[0])}
	}
	for gap := 1; gap < len(parts); gap++ {
		for k := 0; k+gap < len(parts) && len(planes) < mostPlanes; k++ {
			p := s.against(s.state(parts[k]), s.state(parts[k+gap]), nil)
			p.Name, p.Title = fmt.Sprintf("phase-%d-%d", k+1, k+gap+1), parts[k+gap].Target+" against "+parts[k].Target
			planes = append(planes, p)
		}
	}
	return planes
}

// all joins the runs, without the strays.
func (q quantity) all() (rows, curve []float64) {
	for _, run := range q.runs {
		rows, curve = append(rows, Without(run.rows, run.strays)...), append(curve, run.curve...)
	}
	return slices.DeleteFunc(rows, math.IsNaN), curve
}

func (q quantity) axis(more ...[]float64) plot.Axis {
	rows, curve := q.all()
	if len(rows) == 0 {
		return valueAxis(q.title, curve, more...)
	}
	return valueAxis(q.title, rows, append(more, curve)...)
}

// against plots one quantity against another, with any band for each run.
func (s System) against(x, y quantity, bands []plot.Layer) *plot.Plot {
	var points, lines []plot.Layer
	var reached [][]float64
	strays := Strays(nil, nil)
	for i, run := range y.runs {
		rows := plot.Layer{Label: rowsLabel}
		line := plot.Layer{Kind: plot.Line, Ink: plot.Orange, Size: 1.75, Label: "equations", X: x.runs[i].curve, Y: run.curve}
		if len(y.runs) > 1 {
			rows, line = rows.InSeries(i), line.InSeries(i)
			rows.Label, line.Label = s.runName(i, len(y.runs)), ""
		}
		for row, value := range run.rows {
			_, isStray := slices.BinarySearch(run.strays, row)
			_, isOtherStray := slices.BinarySearch(x.runs[i].strays, row)
			if across := x.runs[i].rows[row]; isStray || isOtherStray {
				strays.Append(across, value)
			} else if plot.IsFinite(across) && plot.IsFinite(value) {
				rows.Append(across, value)
			}
		}
		if rows.X == nil && len(y.runs) > 1 {
			line.Label = rows.Label
		}
		if points, lines = append(points, rows), append(lines, line); bands != nil {
			bands[i].Ink, reached = line.Ink, append(reached, bands[i].Y)
		}
	}
	rows, _ := y.all()
	p := &plot.Plot{X: x.axis(), Y: y.axis(append(reached, near(rows, strays.Y))...)}
	return p.Add(stack(bands, points, lines)...).Add(strays)
}

// runName is empty if the runs are too many to be named.
func (s System) runName(i, runs int) string {
	starts := s.Model.Parts()[0].Trajectory.Starts
	switch {
	case runs > plot.MostSeries:
		return ""
	case i < len(starts) && starts[i].Group != "":
		return cmp.Or(s.Model.Group, "run") + " = " + starts[i].Group
	}
	return fmt.Sprint("run ", i+1)
}

func (s System) ratePlane(m *model.Model) *plot.Plot {
	const rowBlocks, curveBlocks = 40, 400
	state, rate := quantity{title: m.Target}, quantity{title: m.LeftSide()}
	for _, run := range s.runs(m) {
		rowValues, rowSlopes := slopes(Without(run.Times, run.Strays), Without(run.Measured, run.Strays), rowBlocks)
		curveValues, curveSlopes := slopes(run.CurveTimes, run.Curve, curveBlocks)
		state.runs = append(state.runs, trace{rows: rowValues, curve: curveValues})
		rate.runs = append(rate.runs, trace{rows: rowSlopes, curve: curveSlopes})
	}
	p := s.against(state, rate, nil)
	p.Name, p.Title = "phase", "Rate against "+m.Target
	p.Caption = fmt.Sprintf("A point is the slope between neighbouring rows. A long run is averaged in %d blocks.", rowBlocks)
	return p
}

// slopes averages the known values in blocks, and returns the value and the slope between each block and the next.
func slopes(times, values []float64, blocks int) (middles, rates []float64) {
	var knownTimes, known []float64
	for i, value := range values {
		if plot.IsFinite(value) {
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
