package report

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Fit is a model with the rows that it was fitted to.
type Fit struct {
	Run
	Model *model.Model
	Trace []run.Generation
	// IsGiven says that the user wrote the formula, so there was no search to show.
	IsGiven bool

	// Parts take the place of the rows, if the model is of several targets or classes.
	Parts []*Fit

	Features [][]float64       // a column for each variable, or perhaps nil if no formula uses it
	Target   []float64         // for a class, 1 or 0
	Line     func(row int) int // in the file, or 0 if that is not known
}

// fitView is the part of a page on one target or class.
type fitView struct {
	*Fit
	Label     string
	Suffix    string // of its elements' ids, on a page with several
	Equation  template.HTML
	Facts     []Fact
	Symbolic  template.HTML
	Constants []constantRow
	Forms     []formRow
	Rivals    []formulaRow

	Front     []formulaRow
	HasStrays bool
	Progress  []*figure
	Errors    errorsView
	Confusion *confusionView // of two classes

	Variables []variableRow
	Unlisted  int // variables that the formula does not use
	Effects   []*figure
	Sampling  struct{ Importance, Effect, Effects string }
}

// leastDigits are shown of each number. A formula that needs more digits to keep its error gets them.
const leastDigits = 4

// formulaRow is a formula of the front, or a rival of the best formula.
type formulaRow struct {
	Size               int
	Errors             []Fact
	Weight, RMSE, Text string
	Math               template.HTML
	IsBest, IsShort    bool
}

type variableRow struct {
	Name, Meaning, Range string
	Rise                 string // the permutation importance, or empty if the formula does not use the variable
	Percent              int    // of the greatest rise
}

func (f *Fit) view() (*fitView, error) {
	m := f.Model
	best, err := m.Tree(m.Best)
	if err != nil {
		return nil, err
	}
	v := &fitView{
		Fit: f, Label: m.LeftSide(), Facts: f.facts(), HasStrays: m.Best.KeptRMSE != nil,
		Equation: typesetter{spelt(m, recipe.Names(m.Variables)), max(m.Best.Digits, 6)}.equation(m.LeftSide(), best),
	}
	v.describeUncertainty()
	if len(m.Classes) == 2 {
		if v.Confusion, err = confusion(m.Classes, []*Fit{f}); err != nil {
			return nil, err
		}
	}
	if m.Class != "" {
		v.Errors = f.classErrors(best)
		v.describeVariables(probability(best))
	} else if m.Trajectory == nil {
		v.Errors = f.errors(best)
		v.describeVariables(best)
	}
	if f.IsGiven {
		return v, nil
	}
	if v.Front, err = v.formulaRows(m.Front); err != nil {
		return nil, err
	}
	if m.Rivals != nil {
		if v.Rivals, err = v.formulaRows(append([]model.Formula{m.Best}, m.Rivals...)); err != nil {
			return nil, err
		}
	}
	v.Progress = []*figure{frontFigure(m)}
	if p := convergence(f.Trace, "RMSE", false, nil); p != nil && m.Class == "" {
		v.Progress = append(v.Progress, p.figure("convergence", "Convergence",
			"The least error in the population, as the search estimates it before the final polish. "+
				"It can lie far below the chosen formula’s, since a long formula also fits the noise."))
	}
	return v, nil
}

func (v *fitView) formulaRows(list []model.Formula) (rows []formulaRow, err error) {
	names := spelt(v.Model, recipe.Names(v.Model.Variables))
	for _, formula := range list {
		parsed, err := v.Model.Tree(formula)
		if err != nil {
			return nil, err
		}
		rows = append(rows, formulaRow{
			Size: formula.Size, Errors: v.frontErrors(formula), Text: formula.Text, IsBest: formula.Text == v.Model.Best.Text,
			Weight: fmt.Sprintf("%.2f", formula.Weight), RMSE: rounded(keptRMSE(formula), 4),
			Math:    typesetter{names, max(formula.Digits, leastDigits)}.equation("", parsed),
			IsShort: v.Model.IsShort(formula),
		})
	}
	return rows, nil
}

// spelt puts names as people read them, in place.
func spelt(m *model.Model, names []string) []string {
	for i, name := range names {
		names[i] = m.Spell(name)
	}
	return names
}

func orNaN(score *model.Score) float64 { return float64(*cmp.Or(score, new(model.Score(math.NaN())))) }

func showScore(score *model.Score) string { return rounded(orNaN(score), 4) }

// errorFacts are the usual figures of a formula's errors on some rows.
func (f *Fit) errorFacts(e model.Errors) []Fact {
	if f.Model.Class != "" {
		return []Fact{{"Loss", showScore(e.Loss)}, {"Accuracy", showScore(e.Accuracy)}, {"AUC", showScore(e.AUC)}}
	}
	return []Fact{{"RMSE", showScore(&e.RMSE)}, {"R²", showR2(float64(e.R2))}}
}

func (f *Fit) heldOutFacts(formula model.Formula) (facts []Fact) {
	if formula.Test == nil {
		return nil
	}
	for _, fact := range f.errorFacts(formula.Test.Errors) {
		facts = append(facts, Fact{"Held-out " + fact.InSentence(), fact.Value})
	}
	return facts
}

func (v *fitView) frontErrors(formula model.Formula) []Fact {
	facts := v.errorFacts(formula.Errors)
	if v.HasStrays {
		facts = append(facts, Fact{"Kept RMSE", rounded(keptRMSE(formula), 4)})
	}
	return append(facts, v.heldOutFacts(formula)...)
}

func (f *Fit) facts() []Fact {
	best := f.Model.Best
	facts := f.errorFacts(best.Errors)
	if best.KeptRMSE != nil {
		facts = append(facts, Fact{"Rows", Count(f.Model.Rows)},
			Fact{"Kept RMSE", rounded(keptRMSE(best), 4)}, Fact{"Rows kept", Count(f.Model.Rows - len(f.strays()))})
	} else {
		facts = append(facts, Fact{"Rows fitted", Count(f.Model.Rows)})
	}
	if best.Test != nil {
		facts = append(append(facts, f.heldOutFacts(best)...), Fact{"Rows held out", Count(best.Test.Rows)})
	}
	facts = append(facts, Fact{"Size", Count(best.Size)})
	if best.Loss != nil && f.Model.Class == "" {
		facts = append(facts, Fact{"Loss (" + shorten(cmp.Or(f.Model.Loss, "weighted"), 40) + ")", showScore(best.Loss)})
	}
	if best.ReducedChi2 != nil {
		facts = append(facts, Fact{"Reduced χ²", showScore(best.ReducedChi2)})
	}
	return facts
}

// strays returns the outliers that were left out of the fit, in rising order.
func (f *Fit) strays() []int {
	if f.Model.Noise == nil {
		return nil
	}
	return f.Model.Noise.StrayRows
}

// keptRMSE returns the RMSE without the outliers that the fit left out.
func keptRMSE(f model.Formula) float64 { return float64(*cmp.Or(f.KeptRMSE, &f.RMSE)) }

func frontFigure(m *model.Model) *figure {
	measure, errorOf := "RMSE", func(e model.Errors) float64 { return float64(e.RMSE) }
	if m.Class != "" {
		measure, errorOf = "logistic loss", func(e model.Errors) float64 { return orNaN(e.Loss) }
	}
	var sizes, errors, held []float64
	for _, formula := range m.Front {
		formula.RMSE = model.Score(keptRMSE(formula))
		sizes, errors = append(sizes, float64(formula.Size)), append(errors, errorOf(formula.Errors))
		held = append(held, math.NaN())
		if formula.Test != nil {
			held[len(held)-1] = errorOf(formula.Test.Errors)
		}
	}
	p := newPlot(linearAxis("size", sizes, []float64{0}).counting(), wideAxis(measure, 100, errors, held))
	keys := []key{{mainInk, "fitted rows"}, {accentInk, "chosen"}}
	if m.Best.KeptRMSE != nil {
		keys[0] = key{mainInk, "kept rows"}
	}
	if m.Best.Test != nil {
		keys = slices.Insert(keys, 1, key{faintInk, "held-out rows"})
		p.line(sizes, held, faintInk, 1.5)
	}
	p.legend(keys...)
	p.line(sizes, errors, mainInk, 1.5)
	for i, formula := range m.Front {
		p.dot(sizes[i], held[i], 3, faintInk, fmt.Sprintf("size %d, held-out %s %s", formula.Size, measure, rounded(held[i], 4)))
		radius, colour := 3.5, mainInk
		if formula.Text == m.Best.Text {
			radius, colour = 5.5, accentInk
		}
		p.dot(sizes[i], errors[i], radius, colour, fmt.Sprintf("size %d, %s %s", formula.Size, measure, rounded(errors[i], 4)))
	}
	return p.figure("front", "Error against size",
		"Size counts variables, constants, operators and functions."+zeroRemark(p.y, errors))
}

func zeroRemark(y axis, values []float64) string {
	if y.log && slices.Contains(values, 0) {
		return " Zero is drawn at the foot of the logarithmic axis."
	}
	return ""
}

// describeVariables lists the variables of the chosen formula, then those of the rest of the front, then some others.
func (v *fitView) describeVariables(best tree.Tree) {
	const mostRows = 30
	listed := map[int]bool{}
	list := func(index int, rise string, percent int) {
		if variable := v.Model.Variables[index]; !listed[index] {
			ends, isKnown := v.Model.Ranges[variable.Name]
			if !isKnown && variable.Level != "" {
				ends[1] = 1
			} else if !isKnown {
				ends[0], ends[1] = extent(v.Features[index])
			}
			span := rounded(ends[0], 4) + " to " + rounded(ends[1], 4)
			v.Variables = append(v.Variables, variableRow{variable.Name, meaning(v.Model, variable), span, rise, percent})
			listed[index] = true
		}
	}
	ranked := influences(best, v.Features, v.Target, v.strays())
	for rank, used := range ranked {
		percent := 0
		if share := used.rise / ranked[0].rise; used.rise > 0 && isFinite(share) {
			percent = int(math.Round(100 * share))
		}
		list(used.index, rounded(used.rise, 3), percent)
		if rank < mostEffects {
			v.Effects = append(v.Effects, v.effectFigure(best, used.index))
		}
	}
	for _, formula := range v.Model.Front {
		parsed, _ := v.Model.Tree(formula) // It has been parsed before.
		for _, node := range parsed {
			if node.Op == tree.Var {
				list(int(node.Index), "", 0)
			}
		}
	}
	for index := 0; index < len(v.Features) && len(listed) < mostRows; index++ {
		list(index, "", 0)
	}
	v.Unlisted = len(v.Features) - len(listed)
	v.Sampling.Importance, v.Sampling.Effect = rowsPhrase(len(v.Target), importanceRows), rowsPhrase(len(v.Target), effectRows)
	if len(ranked) > mostEffects {
		v.Sampling.Effects = fmt.Sprintf("The %d most important variables are shown.", mostEffects)
	}
}

// meaning describes a variable in words, or by the formula that derives it.
func meaning(m *model.Model, v model.Variable) string {
	if at := slices.IndexFunc(m.Reading.Derive, func(d recipe.Derivation) bool { return d.Name == v.Column }); at >= 0 {
		return m.Reading.Derive[at].Formula
	}
	return recipe.Meaning(v)
}

func rowsPhrase(rows, most int) string {
	if rows > most {
		return "a sample of " + Count(most) + " rows"
	}
	return "all the fitted rows"
}
