package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// probability turns a formula of log-odds into a formula of the probability.
func probability(logOdds tree.Tree) tree.Tree {
	half := tree.Constant(0.5) // With tanh, no log-odds overflow.
	return tree.Call(tree.Add, half, tree.Call(tree.Mul, half, tree.Call(tree.Tanh, tree.Call(tree.Mul, half, logOdds))))
}

func (f *Fit) values(formula tree.Tree) []float64 {
	values := make([]float64, len(f.Training.Target))
	rpn.Values(formula, f.Features, values)
	return values
}

// outputName says what the plots show of the formula.
func (f *Fit) outputName() string {
	if f.Model.Class != "" {
		return "probability of " + f.Model.Class
	}
	return f.Model.Target
}

// classErrors compares the probabilities of one class with the rows, whose target is 1 for that class and otherwise 0.
func (f *Fit) classErrors(logOdds tree.Tree) errorsView {
	scores, chances, misses := f.values(logOdds), f.values(probability(logOdds)), make([]float64, len(f.Training.Target))
	var ranked []int
	for row, score := range scores {
		misses[row] = f.Training.Target[row] - chances[row]
		if !math.IsNaN(score) {
			ranked = append(ranked, row)
		}
	}
	slices.SortFunc(ranked, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
	actual := recipe.Pick(f.Training.Target, ranked)
	roc := rocPlot(recipe.Pick(scores, ranked), actual)
	calibration := f.calibrationPlot(recipe.Pick(chances, ranked), actual)
	view := errorsView{Figures: newFigures(roc, calibration), HasLines: f.Line(0) > 0}
	for _, row := range largest(misses, mostMissed) {
		if math.Abs(misses[row]) > 0.5 {
			class, chance := display.Shorten(f.classOf(row), 30), rounded(chances[row], 4)
			view.Worst = append(view.Worst, missedRow{Line: display.Count(f.Line(row)), Actual: class, Predicted: chance})
		}
	}
	return view
}

func (f *Fit) classOf(row int) string {
	if f.Training.Target[row] == 1 {
		return f.Model.Class
	} else if len(f.Model.Classes) == 2 {
		return f.Model.Classes[0]
	}
	return "another class"
}

// sharePlot has both axes from 0 to 1, and their diagonal.
func sharePlot(name, title, xTitle, yTitle string) *plot.Plot {
	ends := []float64{0, 1}
	p := &plot.Plot{Name: name, Title: title, X: plot.Linear(xTitle, ends), Y: plot.Linear(yTitle, ends)}
	return p.Add(plot.Layer{Kind: plot.Dashes, Ink: plot.Orange, X: ends, Y: ends})
}

// rocPlot takes the rows by rising score.
func rocPlot(scores, actual []float64) *plot.Plot {
	const leastStep = 1.0 / 500 // This keeps the page from growing with the table.
	p := sharePlot("roc", "ROC curve", "false positive rate", "true positive rate")
	p.Caption = "The share of the class that is found, against the share of other rows that are taken for it, " +
		"as the threshold falls. Guessing gives the dashed line, and the area under the curve is the AUC."
	if positives := floats.Sum(actual); 0 < positives && positives < float64(len(actual)) {
		isPositive := make([]bool, len(actual))
		for i, value := range actual {
			isPositive[i] = value == 1
		}
		trueRates, falseRates, _ := stat.ROC(nil, scores, isPositive, nil)
		xs, ys := []float64{0}, []float64{0}
		for i, x := range falseRates {
			if y, last := trueRates[i], len(xs)-1; x-xs[last]+y-ys[last] >= leastStep || i == len(falseRates)-1 {
				xs, ys = append(xs, x), append(ys, y)
			}
		}
		p.Add(plot.Layer{Kind: plot.Line, X: xs, Y: ys})
	}
	return p
}

// calibrationPlot compares the probabilities with what happened, in ten bins of equal width.
func (f *Fit) calibrationPlot(chances, actual []float64) *plot.Plot {
	const bins = 10
	var counts, predicted, observed [bins]float64
	for i, chance := range chances {
		bin := min(max(int(chance*bins), 0), bins-1)
		counts[bin], predicted[bin], observed[bin] = counts[bin]+1, predicted[bin]+chance, observed[bin]+actual[i]
	}
	p := sharePlot("calibration", "Calibration", f.outputName(), "share of rows in the class")
	p.Caption = "Rows are grouped by their probability, and a larger dot holds more of them. " +
		"Probabilities that can be taken at face value lie near the dashed line."
	for bin, count := range counts {
		if count > 0 {
			x, y := predicted[bin]/count, observed[bin]/count
			tip := fmt.Sprintf("predicted %s, observed %s, rows: %s", rounded(x, 2), rounded(y, 2), display.Count(int(count)))
			radius := 2.5 + 5*math.Sqrt(count/slices.Max(counts[:]))
			p.Add(plot.Layer{X: []float64{x}, Y: []float64{y}, Size: radius, Texts: []string{tip}})
		}
	}
	return p
}

// confusionView is a confusion matrix, with a row for each actual class.
type confusionView struct {
	Facts      []Fact
	Classes    []string
	Rows       []confusionRow
	Precisions []string
}

type confusionRow struct {
	Class, Recall string
	Counts        []string
}

// confusion gives each row the class of the greatest log-odds. Of two classes, only the second has a formula.
func confusion(classes []string, parts []*Fit) (*confusionView, error) {
	rows := len(parts[0].Training.Target)
	actual, predicted, greatest := make([]int, rows), make([]int, rows), make([]float64, rows)
	if len(parts) > 1 {
		floats.AddConst(math.Inf(-1), greatest)
	}
	for _, part := range parts {
		best, err := part.Model.Tree(part.Model.Best)
		if err != nil {
			return nil, err
		}
		class := slices.Index(classes, part.Model.Class)
		for row, logOdds := range part.values(best) {
			if part.Training.Target[row] == 1 {
				actual[row] = class
			}
			if logOdds > greatest[row] || math.IsNaN(logOdds) {
				predicted[row], greatest[row] = class, logOdds
			}
		}
	}
	counts, actualTotals, predictedTotals := map[[2]int]int{}, make([]float64, len(classes)), make([]float64, len(classes))
	for row := range rows {
		actualTotals[actual[row]]++
		if !math.IsNaN(greatest[row]) {
			counts[[2]int{actual[row], predicted[row]}]++
			predictedTotals[predicted[row]]++
		}
	}
	view := &confusionView{}
	for i, class := range classes {
		right := float64(counts[[2]int{i, i}])
		row := confusionRow{Class: display.Shorten(class, 30), Recall: rounded(right/actualTotals[i], 3)}
		for j := range classes {
			row.Counts = append(row.Counts, display.Count(counts[[2]int{i, j}]))
		}
		view.Classes, view.Rows = append(view.Classes, row.Class), append(view.Rows, row)
		view.Precisions = append(view.Precisions, rounded(right/predictedTotals[i], 3))
	}
	return view, nil
}
