package picture

import (
	"cmp"
	"slices"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/internal/recipe"
)

// Agreement plots the predicted against the actual values, which suits a formula of any number of variables.
func Agreement(part Part) (*plot.Plot, error) {
	f, err := newFit(part)
	if err != nil {
		return nil, err
	}
	return f.agreement(), nil
}

func (f *fit) agreement() *plot.Plot {
	actual, predicted, strays := f.Training.Target, f.Training.Predict(f.formula), f.strays()
	// Strays would stretch the axes until the other rows showed nothing.
	rows := plot.Layer{Label: rowsLabel, X: Without(actual, strays), Y: Without(predicted, strays)}
	held := plot.Layer{Kind: plot.Rings, Ink: plot.Green, Label: heldOutLabel}
	if f.HeldOut != nil {
		held.X, held.Y = f.HeldOut.Target, f.HeldOut.Predict(f.formula)
	}
	target := columnTitle(f.Model, f.Model.Target)
	crosses := Strays(recipe.Pick(actual, strays), recipe.Pick(predicted, strays))
	all := [][]float64{rows.X, rows.Y, held.X, held.Y, near(rows.X, crosses.X), near(rows.X, crosses.Y)}
	axis := plot.Spread("actual "+target, all...)
	if low, _ := plot.Extent(all...); low <= 0 { // A place apart for zero would break the diagonal.
		axis = plot.Linear(axis.Title, all...)
	}
	ends, band := []float64{axis.At(0), axis.At(1)}, f.agreementBand(predicted)
	p := &plot.Plot{
		Name: "predicted", Title: "Predicted against actual " + f.Model.Target, X: axis, Y: axis.Titled("predicted " + target),
		Caption: "An exact formula would put every point on the dashed line.",
	}
	if band.Label == intervalLabel {
		p.Caption += " The band should hold about 95% of new measurements."
	}
	p.Caption += RowsRemark(len(rows.X), len(strays))
	diagonal := plot.Layer{Kind: plot.Dashes, Ink: plot.Orange, Label: "perfect fit", X: ends, Y: ends}
	return p.Add(band).Add(f.byGroup(rows)...).Add(held, diagonal, crosses)
}

// byGroup gives each of a few groups its own ink, among the rows that are not strays.
func (f *fit) byGroup(rows plot.Layer) []plot.Layer {
	if f.Training.Groups == nil || len(f.groups()) > plot.MostSeries {
		return []plot.Layer{rows}
	}
	var layers []plot.Layer
	for i := range f.groups() {
		layers = append(layers, plot.Layer{Label: f.groupName(i)}.InSeries(i))
	}
	for i, group := range Without(f.Training.Groups, f.strays()) {
		layers[group].Append(rows.X[i], rows.Y[i])
	}
	return layers
}

// agreementBand joins the intervals of some rows. Rows with one prediction differ in how well the constants fix it,
// so the band takes the row of the median width in each stretch of the predictions, and the rows at the two ends.
func (f *fit) agreementBand(predicted []float64) plot.Layer {
	const mostSampled, mostStretches, leastRows = 2000, 16, 8
	interval, label := f.interval()
	if interval == nil {
		return plot.Layer{}
	}
	low, high := plot.Extent(predicted)
	rows := append(SampleRows(len(predicted), mostSampled), slices.Index(predicted, low), slices.Index(predicted, high))
	rows = slices.DeleteFunc(rows, func(row int) bool { return row < 0 || !plot.IsFinite(predicted[row]) })
	if len(rows) < 2 {
		return plot.Layer{}
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(predicted[a], predicted[b]) })
	values := recipe.Pick(predicted, rows)
	lows, highs := interval.BoundsAt(f.columnsAt(rows), values, 0)
	places := make([]int, len(rows))
	for i := range places {
		places[i] = i
	}
	chosen := []int{0}
	for stretch := range slices.Chunk(places, max(leastRows, 1+len(rows)/mostStretches)) {
		slices.SortFunc(stretch, func(a, b int) int { return cmp.Compare(highs[a]-lows[a], highs[b]-lows[b]) })
		chosen = append(chosen, stretch[len(stretch)/2])
	}
	chosen = append(chosen, len(rows)-1)
	band := plot.Band(recipe.Pick(values, chosen), recipe.Pick(lows, chosen), recipe.Pick(highs, chosen))
	band.X, band.Y, band.Ink, band.Label = band.Y, band.X, plot.Orange, label
	return band
}
