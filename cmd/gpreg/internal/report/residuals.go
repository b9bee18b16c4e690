package report

import (
	"fmt"
	"math"
	"slices"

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

func (f *Fit) errors(formula tree.Tree) errorsView {
	predicted, residuals := f.values(formula), make([]float64, len(f.Target))
	for i, actual := range f.Target {
		residuals[i] = actual - predicted[i]
	}
	shading := ""
	if len(predicted) > mostDots {
		shading = fmt.Sprintf(" All %s rows are drawn; a stronger shade holds more of them.", Count(len(predicted)))
	}
	strays, strayRemark := f.strays(), ""
	if len(strays) > 0 {
		strayRemark = " Crosses are strays, which were left out of the fit. Far ones are drawn at the edge."
	}
	// Strays would stretch the axes until the other rows showed nothing.
	keptActual, keptPredicted := without(f.Target, strays), without(predicted, strays)
	keptResiduals := without(residuals, strays)

	x := spreadAxis("actual "+f.Model.Target, keptActual, keptPredicted)
	y := x
	y.title = "predicted"
	agreement := newPlot(x, y)
	agreement.scatter(keptActual, keptPredicted)
	agreement.crosses(recipe.Pick(f.Target, strays), recipe.Pick(predicted, strays))
	agreement.guide(agreement.left, agreement.bottom, agreement.right, agreement.top)

	pattern := newPlot(spreadAxis("predicted "+f.Model.Target, keptPredicted),
		linearAxis("residual", keptResiduals, []float64{0}))
	pattern.scatter(keptPredicted, keptResiduals)
	pattern.crosses(recipe.Pick(predicted, strays), recipe.Pick(residuals, strays))
	_, zero := pattern.place(0, 0)
	pattern.guide(pattern.left, zero, pattern.right, zero)

	view := errorsView{Figures: []*figure{
		agreement.figure("predicted", "Predicted against actual",
			"An exact formula puts every row on the dashed line."+shading+strayRemark),
		pattern.figure("residuals", "Residuals",
			"Actual less predicted. A curve here is something that the formula has missed, "+
				"and a funnel is errors that grow."+strayRemark),
		histogram(residuals),
	}}
	view.HasLines = f.Line(0) > 0
	for _, i := range largest(residuals, mostMissed) {
		view.Worst = append(view.Worst, missedRow{
			Count(f.Line(i)), rounded(f.Target[i], 6), rounded(predicted[i], 6), rounded(residuals[i], 4),
			slices.Contains(strays, i),
		})
	}
	return view
}

// without returns the values without some rows, which must be in rising order.
func without(values []float64, rows []int) []float64 {
	kept, next := make([]float64, 0, len(values)), 0
	for _, row := range rows {
		kept, next = append(kept, values[next:row]...), row+1
	}
	return append(kept, values[next:]...)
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
func histogram(residuals []float64) *figure {
	sample := recipe.Pick(residuals, sampleRows(len(residuals), 10_000))
	sorted := slices.DeleteFunc(sample, func(value float64) bool { return !isFinite(value) })
	slices.Sort(sorted)
	low, high := extent(residuals)
	if lower, upper := quantile(sorted, 0.05), quantile(sorted, 0.95); upper > lower {
		low, high = max(low, lower-(upper-lower)), min(high, upper+(upper-lower))
	}
	x := linearAxis("residual", []float64{low, high})
	counts, beyond := make([]float64, min(max(int(2*math.Cbrt(float64(len(residuals)))), 7), 45)|1), 0
	for _, value := range residuals {
		if low <= value && value <= high {
			counts[min(int(x.share(value)*float64(len(counts))), len(counts)-1)]++
		} else {
			beyond++
		}
	}
	p := newPlot(x, axis{title: "rows", high: max(slices.Max(counts), 1) * 1.05, whole: true})
	width := (p.right - p.left) / float64(len(counts))
	p.printf(`<path %s d="`, mainInk.fill())
	for i, count := range counts {
		if _, top := p.place(0, count); count > 0 {
			p.printf("M%.1f %.1fV%.1fh%.1fV%.1fz", p.left+float64(i)*width+0.5, p.bottom, min(top, p.bottom-1), width-1, p.bottom)
		}
	}
	p.printf(`"/>`)
	caption := "Plain noise makes a bell around zero."
	if beyond > 0 {
		caption += " Rows too far out to be shown here: " + Count(beyond) + "."
	}
	return p.figure("histogram", "Distribution of residuals", caption)
}
