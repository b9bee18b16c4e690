package report

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
	"github.com/gpreg/gpreg/formulas"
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
	IsBest             bool
}

func (f *Fit) view() (*fitView, error) {
	m := f.Model
	best, err := m.Tree(m.Best)
	if err != nil {
		return nil, err
	}
	v := &fitView{
		Fit: f, Label: m.Label(m.Target), Facts: f.facts(), HasStrays: m.Best.KeptRMSE != nil,
		Equation: typesetter{recipe.Names(m.Variables), max(m.Best.Digits, 6)}.equation(m.Label(m.Target), best),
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
	} else {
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
	for _, formula := range list {
		parsed, err := v.Model.Tree(formula)
		if err != nil {
			return nil, err
		}
		rows = append(rows, formulaRow{
			Size: formula.Size, Errors: v.frontErrors(formula), Text: formula.Text, IsBest: formula.Text == v.Model.Best.Text,
			Weight: fmt.Sprintf("%.2f", formula.Weight), RMSE: rounded(keptRMSE(formula), 4),
			Math: typesetter{recipe.Names(v.Model.Variables), max(formula.Digits, leastDigits)}.equation("", parsed),
		})
	}
	return rows, nil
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
	if t := f.Model.Trajectory; t != nil {
		facts = append(facts, Fact{"Integrated RMSE", rounded(float64(t.RMSE), 4)},
			Fact{"Follows for", rounded(t.Follows, 4) + " of " + rounded(t.Span, 4)})
	}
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

// modelView is the page of a model: what its formulas do together, and then each of them.
type modelView struct {
	Run
	Kind, Title string
	Confusion   *confusionView // of more than two classes
	Parts       []*fitView
}

// HTML returns the page.
func (f *Fit) HTML() (_ []byte, err error) {
	m, parts := f.Model, f.Parts
	if parts == nil {
		parts = []*Fit{f}
	}
	v := &modelView{Run: f.Run, Kind: "Symbolic regression"}
	if f.IsGiven {
		v.Kind = "Evaluation"
	}
	var subjects []string
	for i, part := range parts {
		view, err := part.view()
		if err != nil {
			return nil, err
		}
		if len(parts) > 1 {
			view.Suffix = fmt.Sprint("-", i+1)
		}
		v.Parts, subjects = append(v.Parts, view), append(subjects, view.Label)
	}
	if m.Classes != nil && len(parts) > 1 {
		if v.Confusion, err = confusion(m.Classes, parts); err != nil {
			return nil, err
		}
	}
	if v.Confusion != nil || len(m.Classes) == 2 {
		subjects = []string{m.Target}
	}
	if c := m.Classification; c != nil && v.Confusion != nil {
		facts := []Fact{{"Accuracy", showScore(&c.Accuracy)}, {"Mean AUC", showScore(&c.AUC)}, {"Rows", Count(m.Rows)}}
		if c.Test != nil {
			facts = slices.Insert(facts, 2,
				Fact{"Held-out accuracy", showScore(&c.Test.Accuracy)}, Fact{"Held-out mean AUC", showScore(&c.Test.AUC)})
		}
		v.Confusion.Facts = facts
	}
	v.Title = shorten(strings.Join(subjects, ", "), 80) + " from " + filepath.Base(infile.Name(m.Data))
	return render("fit.html", v)
}

type constantRow struct {
	Name                           template.HTML
	Group, Value, StdErr, Relative string
}

type formRow struct {
	Count  int
	Math   template.HTML
	IsBest bool
}

// describeUncertainty adds the standard errors and the bootstrap, if the model has them.
func (v *fitView) describeUncertainty() {
	const mostForms = 8
	if tuning := v.Model.Best.Tuning; tuning != nil {
		if tuning.Symbolic != "" {
			v.Symbolic = typesetForm(v.Model.Label(v.Model.Target), tuning.Symbolic)
		}
		for _, c := range tuning.Constants {
			v.Constants = append(v.Constants, v.newConstantRow(c, ""))
		}
		for _, c := range v.Model.Best.PerGroup {
			constant := model.Constant{Name: c.Name, Value: c.Value, StdErr: model.Score(orNaN(c.StdErr))}
			if at := slices.IndexFunc(v.Model.Best.Units, func(q model.Quantity) bool { return q.Name == c.Name }); at >= 0 {
				constant.Unit = v.Model.Best.Units[at].Unit
			}
			v.Constants = append(v.Constants, v.newConstantRow(constant, shorten(c.Group, 40)))
		}
	}
	if bootstrap := v.Model.Bootstrap; bootstrap != nil {
		for i, form := range bootstrap.Forms {
			if i < mostForms || form.IsBest {
				v.Forms = append(v.Forms, formRow{form.Count, typesetForm("", form.Symbolic), form.IsBest})
			}
		}
	}
}

func (v *fitView) newConstantRow(c model.Constant, group string) constantRow {
	digits := 6
	if !v.Model.IsExact() {
		digits = c.Digits(digits)
	}
	value := strings.TrimSpace(rounded(c.Value, digits) + " " + c.Unit)
	r := constantRow{typesetForm("", c.Name), group, value, rounded(float64(c.StdErr), 2), "–"}
	if percent := 100 * math.Abs(float64(c.StdErr)/c.Value); isFinite(percent) {
		r.Relative = rounded(percent, 2) + "%"
	}
	return r
}

var word = regexp.MustCompile(`\b[A-Za-z_]\w*`)

// typesetForm sets a formula whose constants have names of their own.
func typesetForm(left, text string) template.HTML {
	names := slices.DeleteFunc(word.FindAllString(text, -1), func(name string) bool {
		_, isFunction := tree.ParseOp(name)
		return isFunction || name == "pi"
	})
	parsed, err := formulas.Parse(text, names)
	if err != nil {
		return template.HTML(escape(text))
	}
	return typesetter{names, 4}.equation(left, parsed)
}
