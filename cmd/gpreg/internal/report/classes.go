package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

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
	values := make([]float64, len(f.Target))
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
	scores, chances, misses := f.values(logOdds), f.values(probability(logOdds)), make([]float64, len(f.Target))
	var ranked []int
	for row, score := range scores {
		misses[row] = f.Target[row] - chances[row]
		if !math.IsNaN(score) {
			ranked = append(ranked, row)
		}
	}
	slices.SortFunc(ranked, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
	actual := recipe.Pick(f.Target, ranked)
	roc := rocFigure(recipe.Pick(scores, ranked), actual)
	calibration := f.calibrationFigure(recipe.Pick(chances, ranked), actual)
	view := errorsView{Figures: []*figure{roc, calibration}, HasLines: f.Line(0) > 0}
	for _, row := range largest(misses, mostMissed) {
		if math.Abs(misses[row]) > 0.5 {
			class, chance := shorten(f.classOf(row), 30), rounded(chances[row], 4)
			view.Worst = append(view.Worst, missedRow{Line: Count(f.Line(row)), Actual: class, Predicted: chance})
		}
	}
	return view
}

func (f *Fit) classOf(row int) string {
	if f.Target[row] == 1 {
		return f.Model.Class
	} else if len(f.Model.Classes) == 2 {
		return f.Model.Classes[0]
	}
	return "another class"
}

// sharePlot has both axes from 0 to 1, and their diagonal.
func sharePlot(xTitle, yTitle string) *plot {
	p := newPlot(linearAxis(xTitle, []float64{0, 1}), linearAxis(yTitle, []float64{0, 1}))
	left, bottom := p.place(0, 0)
	right, top := p.place(1, 1)
	p.guide(left, bottom, right, top)
	return p
}

// rocFigure takes the rows by rising score.
func rocFigure(scores, actual []float64) *figure {
	const leastStep = 1.0 / 500 // This keeps the page from growing with the table.
	p := sharePlot("false positive rate", "true positive rate")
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
		p.line(xs, ys, mainInk, 2)
	}
	return p.figure("roc", "ROC curve", "The share of the class that is found, against the share of other rows "+
		"that are taken for it, as the threshold falls. Guessing gives the dashed line, "+
		"and the area under the curve is the AUC.")
}

// calibrationFigure compares the probabilities with what happened, in ten bins of equal width.
func (f *Fit) calibrationFigure(chances, actual []float64) *figure {
	const bins = 10
	var counts, predicted, observed [bins]float64
	for i, chance := range chances {
		bin := min(max(int(chance*bins), 0), bins-1)
		counts[bin], predicted[bin], observed[bin] = counts[bin]+1, predicted[bin]+chance, observed[bin]+actual[i]
	}
	p := sharePlot(f.outputName(), "share of rows in the class")
	for bin, count := range counts {
		if count > 0 {
			x, y := predicted[bin]/count, observed[bin]/count
			p.dot(x, y, 2.5+5*math.Sqrt(count/slices.Max(counts[:])), mainInk,
				fmt.Sprintf("predicted %s, observed %s, rows: %s", rounded(x, 2), rounded(y, 2), Count(int(count))))
		}
	}
	return p.figure("calibration", "Calibration", "Rows are grouped by their probability, and a larger dot holds more of them. "+
		"Probabilities that can be taken at face value lie near the dashed line.")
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
	rows := len(parts[0].Target)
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
			if part.Target[row] == 1 {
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
		row := confusionRow{Class: shorten(class, 30), Recall: rounded(right/actualTotals[i], 3)}
		for j := range classes {
			row.Counts = append(row.Counts, Count(counts[[2]int{i, j}]))
		}
		view.Classes, view.Rows = append(view.Classes, row.Class), append(view.Rows, row)
		view.Precisions = append(view.Precisions, rounded(right/predictedTotals[i], 3))
	}
	return view, nil
}
