package picture

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/rpn"
)

// curves shows a formula against one variable, with a curve for each setting of the group and of any other variables.
type curves struct {
	*fit
	across int   // the variable on the horizontal axis
	others []int // the formula's other variables
	series []*series
}

// series is the rows that share a setting.
type series struct {
	setting []float64 // the group, and then the other variables
	row     int       // the first that has it
	rows    plot.Layer
	held    plot.Layer
	bars    plot.Layer
}

// mostGroups get a curve each, though only plot.MostSeries can be named.
const mostGroups = 40

// findCurves returns nil unless the rows lie along a few curves.
func (f *fit) findCurves() *curves {
	const leastRows = 3 // for each curve, on average
	numeric := f.numericVariables(f.used)
	if len(numeric) == 0 || f.expanded == nil {
		return nil
	}
	c := &curves{fit: f}
	c.across = slices.MaxFunc(numeric, func(a, b int) int {
		return countValues(f.Training.Features[a]) - countValues(f.Training.Features[b])
	})
	c.others = slices.DeleteFunc(slices.Clone(f.used), func(j int) bool { return j == c.across })
	most := mostGroups
	if len(numeric) > 1 {
		if countValues(f.Training.Features[c.across]) < leastRows {
			return nil
		}
		most = min(plot.MostSeries, len(f.Training.Target)/leastRows)
	}
	if !c.sortRows(most) {
		return nil
	}
	slices.SortFunc(c.series, func(a, b *series) int { return slices.Compare(a.setting, b.setting) })
	return c
}

// numericVariables returns the used variables that are not levels of a category. If none is used but the table has
// exactly one, it returns that one, so that a constant is drawn as a flat line through the rows.
func (f *fit) numericVariables(used []int) (numeric []int) {
	var all []int
	for j, v := range f.Model.Variables[:len(f.Training.Features)] {
		if v.Level == "" {
			if all = append(all, j); slices.Contains(used, j) {
				numeric = append(numeric, j)
			}
		}
	}
	if numeric == nil && len(all) == 1 {
		return all
	}
	return numeric
}

// countValues counts the different values in a sample of a column.
func countValues(column []float64) int {
	sample := recipe.Pick(column, SampleRows(len(column), 1000))
	slices.Sort(sample)
	return len(slices.Compact(sample))
}

// settingsOf returns a function that gives a row's setting, until it is called again.
func (c *curves) settingsOf(data *gp.Data) func(row int) []float64 {
	columns, setting := tableOf(data).ColumnsFor(c.formula.Tree), make([]float64, 1+len(c.others))
	return func(row int) []float64 {
		if data.Groups != nil {
			setting[0] = float64(data.Groups[row])
		}
		for k, j := range c.others {
			setting[1+k] = columns[j][row]
		}
		return setting
	}
}

func (c *curves) find(setting []float64) *series {
	for _, s := range c.series {
		if slices.Equal(s.setting, setting) {
			return s
		}
	}
	return nil
}

// sortRows gives each row to its series. It reports false if there would be too many series.
func (c *curves) sortRows(most int) bool {
	const mostBars = 300
	data, strays := &c.Training, c.strays()
	settingOf := c.settingsOf(data)
	for row, y := range data.Target {
		if len(strays) > 0 && strays[0] == row {
			strays = strays[1:]
			continue
		}
		setting, x := settingOf(row), data.Features[c.across][row]
		s := c.find(setting)
		if s == nil && len(c.series) == most {
			return false
		} else if s == nil {
			s = &series{setting: slices.Clone(setting), row: row}
			c.series = append(c.series, s)
		}
		if s.rows.Append(x, y); data.Sigmas != nil && len(data.Target) <= mostBars {
			s.bars.Append(x, y-data.Sigmas[row])
			s.bars.Append(x, y+data.Sigmas[row])
			s.bars.Break()
		}
	}
	if c.HeldOut == nil {
		return true
	}
	settingOf = c.settingsOf(c.HeldOut)
	for row, y := range c.HeldOut.Target {
		s := c.find(settingOf(row))
		if s == nil { // It would be compared with the curve of another setting.
			return false
		}
		s.held.Append(c.HeldOut.Features[c.across][row], y)
	}
	return true
}

// name says in which setting a series was measured.
func (c *curves) name(s *series) string {
	var words, columns []string
	if c.Training.Groups != nil {
		words = []string{c.groupName(int(s.setting[0]))}
	}
	for k, j := range c.others {
		switch v, value := c.Model.Variables[j], s.setting[1+k]; {
		case v.Level == "":
			words = append(words, fmt.Sprintf("%s = %.6g", v.Name, value))
		case value == 1:
			words, columns = append(words, v.Column+" = "+v.Level), append(columns, v.Column)
		}
	}
	for _, j := range c.others {
		if v := c.Model.Variables[j]; v.Level != "" && !slices.Contains(columns, v.Column) {
			words, columns = append(words, v.Column+" = "+c.otherLevel(v.Column)), append(columns, v.Column)
		}
	}
	return strings.Join(words, ", ")
}

// otherLevel names the levels of a column that the formula does not tell apart.
func (c *curves) otherLevel(column string) string {
	levels := slices.DeleteFunc(slices.Clone(c.Model.Reading.Levels[column]), func(level string) bool {
		return slices.ContainsFunc(c.others, func(j int) bool {
			return c.Model.Variables[j].Column == column && c.Model.Variables[j].Level == level
		})
	})
	if len(levels) == 1 {
		return levels[0]
	}
	return "other"
}

// steps returns where to compute a curve: evenly over the range of some rows, and at each row of a short table, so
// that no narrow peak is missed. On a logarithmic axis, zero has a place of its own.
func steps(axis plot.Axis, rows ...[]float64) []float64 {
	const count = 1200
	low, high := plot.Extent(rows...)
	var apart []float64
	if axis.IsLog && low == 0 {
		low, apart = min(plot.LeastPositive(rows...), high), []float64{0}
	}
	xs := axis.Steps(low, high, count)
	if len(rows[0]) <= count {
		xs = append(xs, slices.DeleteFunc(slices.Clone(rows[0]), func(x float64) bool { return !(x > low) })...)
	}
	slices.Sort(xs)
	return append(apart, slices.Compact(xs)...)
}

// along returns the columns of a row in which one variable takes some values, and the formula's values there.
func (f *fit) along(row, variable int, xs []float64) (columns [][]float64, values []float64) {
	columns, values = f.columnsAt(slices.Repeat([]int{row}, len(xs))), make([]float64, len(xs))
	columns[variable] = xs
	rpn.Values(f.expanded, columns, values)
	return columns, values
}

func (c *curves) plot() *plot.Plot {
	m, variable := c.Model, c.Model.Variables[c.across]
	var xs, ys, reached []float64
	for _, s := range c.series {
		xs, ys = append(append(xs, s.rows.X...), s.held.X...), append(ys, s.rows.Y...)
		reached = append(append(reached, s.held.Y...), s.bars.Y...)
	}
	strays := Strays(recipe.Pick(c.Training.Features[c.across], c.strays()), recipe.Pick(c.Training.Target, c.strays()))
	p := &plot.Plot{Name: "fit", Title: m.Target + " against " + variable.Column}
	p.X = plot.Spread(VariableTitle(m, variable), xs, strays.X)
	interval, bandName := c.interval()
	if len(c.series) > plot.MostSeries {
		interval, bandName = nil, ""
	}
	var bands, points, lines []plot.Layer
	for i, s := range c.series {
		rows, held, bars := s.rows.InSeries(i), s.held.InSeries(i), s.bars.InSeries(i)
		held.Kind, held.Label, held.IsDetail = plot.Rings, heldOutLabel, len(c.series) > 1
		bars.Kind, bars.Size, bars.IsDetail = plot.Line, 1, true
		line := plot.Layer{Kind: plot.Line, Ink: rows.Ink, Size: 1.5, X: steps(p.X, s.rows.X, s.held.X)}
		if len(c.series) == 1 {
			rows.Label, line.Label, line.Ink, line.Size = rowsLabel, "formula", plot.Orange, 2
		} else if len(c.series) <= plot.MostSeries {
			rows.Label = c.name(s)
		}
		var columns [][]float64
		columns, line.Y = c.along(s.row, c.across, line.X)
		points, lines, reached = append(points, bars, rows, held), append(lines, line), append(reached, line.Y...)
		if interval != nil {
			lows, highs := interval.BoundsAt(columns, line.Y, 0)
			band := plot.Band(line.X, lows, highs)
			band.Ink, band.Label = line.Ink, bandName
			bands, reached = append(bands, band), append(reached, band.Y...)
		}
	}
	p.Y = valueAxis(columnTitle(m, m.Target), ys, reached, near(ys, strays.Y))
	p.Caption = "The points are the data, and the line is the formula."
	if len(c.series) > 1 {
		p.Caption = fmt.Sprintf("The points are %d series of data, and the lines are the formula for each.", len(c.series))
	}
	if p.Caption += bandCaptions[bandName]; c.series[0].bars.X != nil {
		p.Caption += " The bars are the data’s own, and the band is for a typical one."
	}
	p.Caption += RowsRemark(len(ys), len(strays.X))
	return p.Add(stack(bands, points, lines)...).Add(strays)
}
