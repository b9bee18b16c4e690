package regression

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
)

// classes fits log-odds by logistic regression: of the second of two classes, or of each of more against the rest.
type classes struct{ plain }

var zeroAndOne = []string{"0", "1"}

func detectClasses(p *Problem) (kind, error) {
	if !p.isSaved {
		if err := findClasses(p); err != nil {
			return nil, err
		}
	}
	first := slices.IndexFunc(p.equations, func(e equation) bool { return e.class != "" })
	if first < 0 {
		return nil, nil
	}
	if rules := p.options.Search; rules.Positive || rules.Bounds != "" {
		return nil, recipe.Usagef("--positive and --bounds would bind the log-odds of %.60q, "+
			"and its probabilities are from 0 to 1 already; leave them out", p.equations[first].target)
	}
	for i, e := range p.equations {
		if e.class != "" && len(p.targets()) > 1 {
			p.equations[i].classes, p.equations[i].loss = zeroAndOne, logistic
		}
	}
	return classes{}, nil
}

// findClasses takes a target for classes if it holds words, if the loss is logistic or, in a search that names no loss,
// if it holds only 0 and 1.
func findClasses(p *Problem) error {
	const remedy = "to fit the numbers themselves, pass --loss squared."
	spec, targets := p.spec, p.targets()
	isLone := len(targets) == 1 && spec.Time == ""
	mayGuess := p.isSearch && !p.isSquared && spec.Loss == "" && spec.Sigma == "" && spec.Time == ""
	isBinary := func(target string) bool {
		return (mayGuess || spec.Loss == logistic) && isZeroOrOne(p.rows.Column(target))
	}
	isNumeric := func(target string) bool { return !isBinary(target) }
	switch words := wordsOf(p.rows); {
	case len(words) > 0 && spec.Loss != "" && spec.Loss != logistic:
		return p.errorf("the target %q holds classes, which only the logistic loss can fit; leave out --loss", targets[0])
	case len(words) > 0:
		return setClasses(p, words)
	case spec.Loss == logistic && isLone:
		var numbers []string
		for _, value := range slices.Compact(slices.Sorted(slices.Values(p.rows.Target))) {
			numbers = append(numbers, spell.Number(value).String())
		}
		return setClasses(p, numbers)
	case spec.Loss == logistic && (spec.Time != "" || slices.ContainsFunc(targets, isNumeric)):
		return recipe.Usagef("--loss logistic is for the classes of one target, or for several of 0 and 1; " +
			"name just those, without --ode")
	case isLone && isBinary(targets[0]):
		p.notef("The target is only ever 0 or 1, so the formulas are log-odds; " + remedy)
		return setClasses(p, zeroAndOne)
	}
	for i, target := range targets {
		if isBinary(target) {
			p.equations[i].class = "1"
			p.notef("%.60q is only ever 0 or 1, so its formulas are log-odds; "+remedy, target)
		}
	}
	return nil
}

// setClasses replaces the equation of a lone target by those of its classes.
func setClasses(p *Problem, names []string) error {
	const mostClasses = 20
	if len(names) < 2 || len(names) > mostClasses {
		return p.errorf("the target %q has %s, and classes must be from 2 to %d; choose another target or loss",
			p.rows.TargetName, spell.Plural(len(names), "different value"), mostClasses)
	}
	p.spec.Classes, p.spec.Loss, p.equations = names, logistic, nil
	for i, class := range names {
		if i > 0 || len(names) > 2 {
			p.equations = append(p.equations, equation{target: p.rows.TargetName, class: class})
		}
	}
	return nil
}

// isZeroOrOne reports whether the values that are not missing are both 0 and 1, and nothing else.
func isZeroOrOne(values []float64) bool {
	return slices.Contains(values, 0) && slices.Contains(values, 1) &&
		!slices.ContainsFunc(values, func(y float64) bool { return y != 0 && y != 1 && y == y })
}

// wordsOf is empty for a target of numbers.
func wordsOf(rows *recipe.Data) []string { return rows.Recipe.Levels[rows.TargetName] }

// codeOf returns the value that the target has in the rows of a class.
func codeOf(rows *recipe.Data, class string) float64 {
	if words := wordsOf(rows); len(words) > 0 {
		return float64(slices.Index(words, class))
	}
	code, _ := strconv.ParseFloat(class, 64)
	return code
}

func (classes) restrict(p *Problem, splits []*split) error {
	for i, s := range splits {
		names := p.part(i).spec.Classes
		err := p.checkSplit(s, func(rows *recipe.Data, fileName string) error { return checkClasses(rows, fileName, names) })
		if err != nil {
			return err
		}
	}
	for _, class := range p.spec.Classes {
		if rows := splits[0].rows; p.isSearch && !slices.Contains(rows.Target, codeOf(rows, class)) {
			return p.noRowsOf("class", class)
		}
	}
	return nil
}

// checkClasses finds a number that is none of the classes, and would count as the first of two.
func checkClasses(rows *recipe.Data, fileName string, names []string) error {
	if names == nil || len(wordsOf(rows)) > 0 {
		return nil
	}
	var known []float64
	for _, class := range names {
		known = append(known, codeOf(rows, class))
	}
	if row := slices.IndexFunc(rows.Target, func(y float64) bool { return !slices.Contains(known, y) }); row >= 0 {
		return fmt.Errorf("%s: line %d: %q is %v, and the classes are %.200s; correct it, or leave such rows out with --where",
			fileName, rows.Line(row), rows.TargetName, spell.Number(rows.Target[row]), strings.Join(names, ", "))
	}
	return nil
}

// adjust makes the target 1 in the rows of the equation's class, and 0 in the others.
func (classes) adjust(p *part, rows *recipe.Data, table *gp.Data) {
	if p.class == "" {
		return
	}
	code := codeOf(rows, p.class)
	table.Target = make([]float64, len(rows.Target))
	for row, value := range rows.Target {
		if value == code {
			table.Target[row] = 1
		}
	}
}

func (classes) finish(_ context.Context, p *Problem, m *model.Model, best []gp.Formula) {
	if m.Targets == nil || m.Classes == nil {
		return
	}
	m.Classification = classify(p, p.rows, best)
	if p.held != nil {
		m.Classification.Test = classify(p, p.held, best)
	}
}

// classify gives each row the class of the greatest log-odds. The formulas have been scored on the training rows.
func classify(p *Problem, rows *recipe.Data, best []gp.Formula) *model.Classification {
	greatest := slices.Repeat([]float64{math.Inf(-1)}, len(rows.Target))
	isRight, auc := make([]float64, len(rows.Target)), 0.0
	for i, f := range best {
		data := p.part(i).table(rows)
		for row, logOdds := range data.Predict(f) {
			if math.IsNaN(logOdds) {
				greatest[row], isRight[row] = logOdds, 0
			} else if logOdds > greatest[row] {
				greatest[row], isRight[row] = logOdds, data.Target[row]
			}
		}
		if rows != p.rows {
			f, _ = gp.Evaluate(data, f)
		}
		auc += f.AUC / float64(len(best))
	}
	return &model.Classification{Accuracy: model.Score(stat.Mean(isRight, nil)), AUC: model.Score(auc)}
}
