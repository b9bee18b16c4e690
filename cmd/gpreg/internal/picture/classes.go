package picture

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
)

// classifier is the formulas of a target's classes. Two classes have one formula, the log-odds of the second.
type classifier struct {
	whole  *model.Model
	fits   []*fit
	names  []string
	actual []int // the class of each training row
}

func newClassifier(m *model.Model, fits []*fit) *classifier {
	c := &classifier{whole: m, fits: fits, actual: make([]int, len(fits[0].Training.Target))}
	if len(fits) == 1 && len(m.Classes) == 2 {
		c.names = m.Classes[:1:1]
	} else if len(fits) == 1 {
		c.names = []string{"not " + m.Class}
	}
	for _, f := range fits {
		for row, isMember := range f.Training.Target {
			if isMember == 1 {
				c.actual[row] = len(c.names)
			}
		}
		c.names = append(c.names, f.Model.Class)
	}
	return c
}

// chances returns the probability of each class, as predict does, given the log-odds of each formula.
func (c *classifier) chances(logOdds func(*fit) []float64) (chances [][]float64) {
	for _, f := range c.fits {
		values := logOdds(f)
		for i, value := range values {
			values[i] = 1 / (1 + math.Exp(min(-value, 700)))
		}
		chances = append(chances, values)
	}
	rest := make([]float64, len(chances[0]))
	for _, values := range chances {
		floats.Add(rest, values)
	}
	if len(chances) == 1 {
		floats.Scale(-1, rest)
		floats.AddConst(1, rest)
		return [][]float64{rest, chances[0]}
	}
	for _, values := range chances {
		floats.Div(values, rest)
	}
	return chances
}

// likeliest returns the class of the greatest chance at some place, or -1 if a formula has no value there.
func likeliest(chances [][]float64, at int) (class int) {
	for k, values := range chances {
		if math.IsNaN(values[at]) {
			return -1
		} else if values[at] > chances[class][at] {
			class = k
		}
	}
	return class
}

// plot gives curves for one numeric variable, a map for two, and strips for anything else.
func (c *classifier) plot() (p *plot.Plot) {
	first, used, isPlain := c.fits[0], []int(nil), len(c.names) <= plot.MostSeries
	for _, f := range c.fits {
		used, isPlain = append(used, f.used...), isPlain && f.formula.PerGroup == nil && f.expanded != nil
	}
	numeric := first.numericVariables(used)
	isPlain = isPlain && !slices.ContainsFunc(used, func(j int) bool { return !slices.Contains(numeric, j) })
	switch {
	case isPlain && len(numeric) == 1:
		p = c.curves(numeric[0])
	case isPlain && len(numeric) == 2:
		p = c.regions(numeric[0], numeric[1])
	default:
		p = c.strips()
	}
	p.Name, p.Heading = "classes", []string{p.Title}
	if len(c.fits) == 1 {
		p.Heading[0] = headline(first.Model, p.Title)
	}
	if figures := c.figures(); figures != "" {
		p.Heading = append(p.Heading, figures)
	}
	return p
}

// figures gives the accuracy, or is empty if that is not known.
func (c *classifier) figures() string {
	best := c.fits[0].Model.Best
	accuracy, heldOut := best.Accuracy, (*model.Score)(nil)
	if all := c.whole.Classification; all != nil {
		if accuracy = &all.Accuracy; all.Test != nil {
			heldOut = &all.Test.Accuracy
		}
	} else if best.Test != nil {
		heldOut = best.Test.Accuracy
	}
	if accuracy == nil {
		return ""
	}
	percent := func(share model.Score) string { return spell.Float("%.1f%%", 100*share) }
	text := "Accuracy " + percent(*accuracy) + " on " + countRows(len(c.actual))
	if heldOut != nil {
		text += ", and " + percent(*heldOut) + " on those held out"
	}
	return text
}

func (c *classifier) axis(variable int) plot.Axis {
	m := c.fits[0].Model
	return plot.Spread(VariableTitle(m, m.Variables[variable]), c.fits[0].Training.Features[variable])
}

// curves plots the probabilities against the one variable that they depend on.
func (c *classifier) curves(variable int) *plot.Plot {
	first := c.fits[0]
	column := first.Training.Features[variable]
	p := &plot.Plot{
		Title: "Probability of each class of " + c.whole.Target,
		X:     c.axis(variable), Y: plot.Linear("probability", []float64{0, 1}),
		Caption: "The lines are the formulas’ probabilities. A point is the share of a class among neighbouring rows.",
	}
	xs, columns := steps(p.X, column), [][]float64(nil)
	chances := c.chances(func(f *fit) (values []float64) {
		columns, values = f.along(0, variable, xs)
		return values
	})
	shares := c.shares(column)
	if len(c.fits) > 1 {
		for k, name := range c.names {
			shares[k].Label = name
			p.Add(shares[k].InSeries(k), plot.Layer{Kind: plot.Line, X: xs, Y: chances[k]}.InSeries(k))
		}
		return p
	}
	event := c.whole.Target + " is " + c.names[1]
	p.Title, p.Y.Title = "Probability that "+event, "probability that "+event
	p.Caption = "The line is the formula’s probability. The rows lie at 0 and 1, " +
		"and each larger point is the share of the class among neighbouring rows."
	if interval, label := first.interval(); interval != nil {
		lows, highs := interval.BoundsAt(columns, chances[1], 0)
		band := plot.Band(xs, lows, highs)
		band.Ink, band.Label = plot.Orange, label
		p.Add(band).Caption += bandCaptions[label]
	}
	shares[1].Label, shares[1].Size = "observed share", 4
	return p.Add(plot.Layer{Ink: plot.Grey, Label: rowsLabel, X: column, Y: first.Training.Target, Size: 2, IsDetail: true},
		shares[1], plot.Layer{Kind: plot.Line, Ink: plot.Orange, Label: "formula", X: xs, Y: chances[1]})
}

// shares bins the rows by a column, and returns each class's share of each bin. The bins hold about equal numbers of
// rows, and equal values stay in one bin.
func (c *classifier) shares(column []float64) []plot.Layer {
	const mostSampled, mostStretches, leastRows = 50_000, 20, 8
	rows := SampleRows(len(column), mostSampled)
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(column[a], column[b]) })
	size := max(leastRows, len(rows)/mostStretches, int(1.5*math.Sqrt(float64(len(rows)))))
	if values := countValues(column); values <= mostStretches && len(rows) >= 3*values {
		size = 1
	}
	layers := make([]plot.Layer, len(c.names))
	for len(rows) > 0 {
		end := min(size, len(rows))
		for end < len(rows) && (column[rows[end]] == column[rows[end-1]] || len(rows)-end < size/2) {
			end++
		}
		counts := make([]float64, len(c.names))
		for _, class := range recipe.Pick(c.actual, rows[:end]) {
			counts[class]++
		}
		for k, count := range counts {
			layers[k].Append(column[rows[end/2]], count/float64(end))
		}
		rows = rows[end:]
	}
	return layers
}

// strips shows, for the rows of each class, how likely the formulas find that class.
func (c *classifier) strips() *plot.Plot {
	const spread = 0.6 // of the space between two classes
	names := slices.Clone(c.names)
	slices.Reverse(names)
	p := &plot.Plot{
		Title: "How well each class is recognised", Y: plot.Named(c.whole.Target, names),
		X: plot.Linear("probability given to the actual class", []float64{0, 1}),
		Caption: "Each row lies in the strip of its actual class, at a random height. " +
			"Perfect formulas would put every row at the right edge." + RowsRemark(len(c.actual), 0),
	}
	chances := c.chances(func(f *fit) []float64 { return f.Training.Predict(f.formula) })
	right, wrong := plot.Layer{Label: "classified correctly"}, plot.Layer{Label: "misclassified"}.InSeries(1)
	random := rand.New(rand.NewPCG(1, 1))
	for row, class := range c.actual {
		layer := &wrong
		if likeliest(chances, row) == class {
			layer = &right
		}
		layer.Append(chances[class][row], float64(len(names)-1-class)+spread*(random.Float64()-0.5))
	}
	return p.Add(right, wrong)
}
