package report

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/picture"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Fit is a model with the rows that it was fitted to.
type Fit struct {
	Run
	picture.Part
	Trace []run.Generation
	// IsGiven says that the user wrote the formula, so there was no search to show.
	IsGiven bool

	// Parts take the place of the rows, if the model is of several targets or classes.
	Parts []*Fit

	Features [][]float64       // a column for each variable, or perhaps nil if no formula uses it
	Line     func(row int) int // in the file, or 0 if that is not known

	// StdErrs is that of picture.System, if the model is of differential equations.
	StdErrs func(run int) [][]float64
}

// fitView is the part of a page on one target or class.
type fitView struct {
	*Fit
	Label     string
	Suffix    string // of its elements' ids, on a page with several
	Equation  template.HTML
	Facts     []Fact
	Noise     *model.Noise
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

// view takes the plot that opens the page, if any, so as not to repeat it.
func (f *Fit) view(lead *plot.Plot) (*fitView, error) {
	m := f.Model
	best, err := m.Tree(m.Best)
	if err != nil {
		return nil, err
	}
	v := &fitView{
		Fit: f, Label: m.LeftSide(), Facts: f.facts(), Noise: m.Noise, HasStrays: m.Best.KeptRMSE != nil,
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
		if v.Errors, err = f.errors(best, lead); err != nil {
			return nil, err
		}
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
	v.Progress = newFigures(frontPlot(m))
	if len(f.Trace) > 1 && m.Class == "" {
		p := picture.Convergence(f.Trace, picture.Objective{Name: "RMSE"}, nil)
		p.Caption = "The least error so far, against the number of formulas that were tried. " +
			"It can lie far below the chosen formula’s, since a long formula also fits the noise."
		v.Progress = append(v.Progress, newFigures(p)...)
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
			Weight: fmt.Sprintf("%.2f", formula.Weight), RMSE: rounded(float64(keptErrors(formula).RMSE), 4),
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
	return append(v.errorFacts(keptErrors(formula)), v.heldOutFacts(formula)...)
}

func (f *Fit) facts() []Fact {
	best := f.Model.Best
	facts := append(f.errorFacts(keptErrors(best)), Fact{"Rows fitted", display.Count(f.Model.Rows - len(f.strays()))})
	if best.KeptRMSE != nil {
		facts = append(facts, Fact{"Outliers left out", display.Count(len(f.strays()))},
			Fact{"RMSE with outliers", showScore(&best.RMSE)})
	}
	if best.Test != nil {
		facts = append(append(facts, f.heldOutFacts(best)...), Fact{"Rows held out", display.Count(best.Test.Rows)})
	}
	facts = append(facts, Fact{"Size", display.Count(best.Size)})
	if best.Loss != nil && f.Model.Class == "" {
		facts = append(facts, Fact{"Loss (" + display.Shorten(cmp.Or(f.Model.Loss, "weighted"), 40) + ")", showScore(best.Loss)})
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

// keptErrors returns a formula's errors without the outliers that the fit left out.
func keptErrors(f model.Formula) model.Errors {
	if f.KeptRMSE != nil {
		f.RMSE, f.R2 = *f.KeptRMSE, f.KeptR2
	}
	return f.Errors
}

func frontPlot(m *model.Model) *plot.Plot {
	measure, errorOf := "RMSE", func(e model.Errors) float64 { return float64(e.RMSE) }
	if m.Class != "" {
		measure, errorOf = "logistic loss", func(e model.Errors) float64 { return orNaN(e.Loss) }
	}
	fitted, held := plot.Layer{Label: "fitted rows"}, plot.Layer{Ink: plot.Grey, Label: "held-out rows"}
	chosen := plot.Layer{Ink: plot.Orange, Label: "chosen", Size: 5.5}
	add := func(l *plot.Layer, size int, e model.Errors) {
		l.Append(float64(size), errorOf(e))
		l.Texts = append(l.Texts, fmt.Sprintf("%s: size %d, %s %s", l.Label, size, measure, rounded(errorOf(e), 4)))
	}
	for _, formula := range m.Front {
		formula.RMSE = keptErrors(formula).RMSE
		if add(&fitted, formula.Size, formula.Errors); formula.Test != nil {
			add(&held, formula.Size, formula.Test.Errors)
		}
		if formula.Text == m.Best.Text {
			add(&chosen, formula.Size, formula.Errors)
		}
	}
	p := &plot.Plot{
		Name: "front", Title: "Error against size", Caption: "Size counts variables, constants, operators and functions.",
		X: plot.Linear("size", fitted.X, []float64{0}).Counting(), Y: plot.Wide(measure, fitted.Y, held.Y),
	}
	for _, l := range []plot.Layer{held, fitted} {
		p.Add(plot.Layer{Kind: plot.Line, Ink: l.Ink, Size: 1.5, X: l.X, Y: l.Y}, l)
	}
	return p.Add(chosen)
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
				ends[0], ends[1] = plot.Extent(v.Features[index])
			}
			span := rounded(ends[0], 4) + " to " + rounded(ends[1], 4)
			v.Variables = append(v.Variables, variableRow{variable.Name, meaning(v.Model, variable), span, rise, percent})
			listed[index] = true
		}
	}
	ranked := influences(best, v.Features, v.Training.Target, v.strays())
	for rank, used := range ranked {
		percent := 0
		if share := used.rise / ranked[0].rise; used.rise > 0 && plot.IsFinite(share) {
			percent = int(math.Round(100 * share))
		}
		list(used.index, rounded(used.rise, 3), percent)
		if rank < mostEffects {
			v.Effects = append(v.Effects, newFigure(v.effectPlot(best, used.index), smallSize))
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
	rows := len(v.Training.Target)
	v.Sampling.Importance, v.Sampling.Effect = rowsPhrase(rows, importanceRows), rowsPhrase(rows, effectRows)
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
		return "a sample of " + display.Count(most) + " rows"
	}
	return "all the fitted rows"
}
