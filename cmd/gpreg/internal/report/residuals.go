package report

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/picture"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// errorsView is the part of a page on a formula's residuals.
type errorsView struct {
	Figures  []*figure
	Worst    []missedRow
	HasLines bool
}

const mostMissed = 8

type missedRow struct {
	Line, Actual, Predicted, Residual string
	IsStray                           bool
}

func (f *Fit) errors(formula tree.Tree, lead *plot.Plot) (view errorsView, err error) {
	predicted, residuals := f.values(formula), make([]float64, len(f.Training.Target))
	for i, actual := range f.Training.Target {
		residuals[i] = actual - predicted[i]
	}
	agreement, err := picture.Agreement(f.Part)
	if err != nil {
		return view, err
	} else if lead != nil && lead.Name == agreement.Name {
		agreement = nil
	}
	strays := f.strays()
	kept := plot.Layer{X: picture.Without(predicted, strays), Y: picture.Without(residuals, strays)}
	pattern := &plot.Plot{
		Name: "residuals", Title: "Residuals",
		X: plot.Spread("predicted "+f.Model.Target, kept.X), Y: plot.Linear("residual", kept.Y, []float64{0}),
		Caption: "A residual is the actual value less the predicted one. A curve here is something that the formula " +
			"has missed, and a funnel is errors that grow." + picture.RowsRemark(len(kept.X), len(strays)),
	}
	zero := plot.Layer{Kind: plot.Dashes, Ink: plot.Orange, X: []float64{pattern.X.At(0), pattern.X.At(1)}, Y: []float64{0, 0}}
	pattern.Add(kept, zero, picture.Strays(recipe.Pick(predicted, strays), recipe.Pick(residuals, strays)))
	view.Figures = newFigures(agreement, pattern, histogram(residuals))
	view.HasLines = f.Line(0) > 0
	for _, i := range largest(residuals, mostMissed) {
		view.Worst = append(view.Worst, missedRow{
			display.Count(f.Line(i)), rounded(f.Training.Target[i], 6), rounded(predicted[i], 6), rounded(residuals[i], 4),
			slices.Contains(strays, i),
		})
	}
	return view, nil
}

// largest returns where the values of the greatest magnitude are, other than zeros.
func largest(values []float64, count int) (found []int) {
	for i, value := range values {
		at := len(found)
		for at > 0 && math.Abs(value) > math.Abs(values[found[at-1]]) {
			at--
		}
		if at < count && math.Abs(value) > 0 {
			found = slices.Insert(found, at, i)[:min(len(found)+1, count)]
		}
	}
	return found
}

// histogram leaves out far outliers, which would squeeze all else into one bar.
func histogram(residuals []float64) *plot.Plot {
	sample := recipe.Pick(residuals, picture.SampleRows(len(residuals), 10_000))
	sorted := slices.DeleteFunc(sample, func(value float64) bool { return !plot.IsFinite(value) })
	slices.Sort(sorted)
	low, high := plot.Extent(residuals)
	if lower, upper := quantile(sorted, 0.05), quantile(sorted, 0.95); upper > lower {
		isFar := func(value float64) bool { return value < lower-(upper-lower) || value > upper+(upper-lower) }
		low, high = plot.Extent(slices.DeleteFunc(slices.Clone(residuals), isFar))
	}
	x := plot.Linear("residual", []float64{low, high})
	counts, beyond := make([]float64, min(max(int(2*math.Cbrt(float64(len(residuals)))), 7), 45)|1), 0
	for _, value := range residuals {
		if low <= value && value <= high {
			counts[min(int(x.Share(value)*float64(len(counts))), len(counts)-1)]++
		} else {
			beyond++
		}
	}
	const gap = 0.04 // of a bar's width, on each side
	bars, tallest := plot.Layer{Kind: plot.Area}, max(slices.Max(counts), 1)
	for i, count := range counts {
		if left, all := float64(i), float64(len(counts)); count > 0 { // Even a lone row's bar can be seen.
			bars.AppendBox(x.At((left+gap)/all), 0, x.At((left+1-gap)/all), max(count, tallest/200))
		}
	}
	caption := "Plain noise makes a bell around zero."
	if beyond > 0 {
		caption += " Rows too far out to be shown here: " + display.Count(beyond) + "."
	}
	y := plot.Axis{Title: "rows", High: tallest * 1.05, IsWhole: true}
	return (&plot.Plot{Name: "histogram", Title: "Distribution of residuals", Caption: caption, X: x, Y: y}).Add(bars)
}
