package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

func (t *training) ranges() map[string][2]float64 {
	ranges := map[string][2]float64{}
	for j, v := range t.Variables {
		if t.Table().Find(j) != nil {
			ranges[v.Name] = [2]float64{0, 1}
		} else if spread := recipe.Describe(t.Features[j], nil); spread.Count > 0 {
			ranges[v.Name] = [2]float64{spread.Min, spread.Max}
		}
	}
	return ranges
}

// assess gives the model of equation i the standard errors and the noise of its best formula.
func (t *training) assess(i int, m *model.Model, f gp.Formula) {
	constants, values := groupConstants(f.PerGroup, m.Best.GroupNames()), f.Symbolic.Parameters()
	for j, name := range t.parameterNames(f, m.Best.GroupNames()) {
		constants = append(constants, gp.Constant{Name: name, Value: values[j]})
	}
	symbolic, data := f.Symbolic.ParametersToVariables(len(t.Variables)+len(f.PerGroup)), t.table(t.Data, i)
	data.Loss = m.Loss
	if assessed, err := gp.Assess(data, t.vocabulary().Definitions.Expand(symbolic), constants, f); err == nil {
		t.addTuning(i, m, assessed, symbolic)
	}
}

// parameterNames gives a standard curve's numbers their usual names, and others c1, c2 and so on.
func (t *training) parameterNames(f gp.Formula, groupNames []string) (names []string) {
	taken, count := append(t.takenNames(), groupNames...), 0
	for j := range f.Symbolic.Parameters() {
		name := ""
		if j < len(f.Parameters) {
			name = formulas.VariableNames(f.Parameters[j : j+1])[0]
		}
		for name == "" || slices.Contains(taken, name) {
			if name += "_"; j >= len(f.Parameters) {
				count++
				name = fmt.Sprint("c", count)
			}
		}
		names, taken = append(names, name), append(taken, name)
	}
	return names
}

func groupConstants(values [][]float64, names []string) (constants []gp.Constant) {
	for k, name := range names {
		constants = append(constants, gp.Constant{Name: name, Value: values[k][0], PerGroup: values[k]})
	}
	return constants
}

// doubtConstants warns of those whose very sign the data leaves open.
func doubtConstants(t *model.Tuning) []model.Warning {
	if t == nil {
		return nil
	}
	var vague []string
	for _, c := range t.Constants {
		if float64(c.StdErr) > math.Abs(c.Value) {
			vague = append(vague, fmt.Sprintf("%s = %.3g ± %.2g", c.Name, c.Value, c.StdErr))
		}
	}
	if vague == nil {
		return nil
	}
	return []model.Warning{{Code: "uncertain_constants", Message: fmt.Sprintf(
		"the best formula has %s with a standard error above its value (%s), so the data does not settle its form; search for longer, add rows, or take a smaller formula of the front",
		plural(len(vague), "constant"), strings.Join(vague, ", "))}}
}

func (t *training) symbolic(formula tree.Tree) string {
	names := recipe.Names(t.Variables)
	symbolic, constants := nameNumbers(formula, len(names), names, true)
	return formulas.Format(symbolic, append(names, constantNames(constants)...))
}

// addBootstrap repeats a finished search on resampled rows, for one equation after another.
func (o *fitOptions) addBootstrap(ctx context.Context, streams *streams, data *training, results []*gp.Result, saved *model.Model) error {
	for i, part := range saved.Parts() {
		b, err := o.resample(ctx, streams, data.of(i), i, results[i])
		if err != nil {
			return fmt.Errorf("--bootstrap: %w", err)
		}
		part.Bootstrap, saved.Seconds = b, secondsSince(results[i].Settings.Start)
		if o.limits.Time > 0 {
			part.Settings["time"] = o.limits.Time.Seconds()
		}
		subject, recurred := "", 0
		if saved.Targets != nil {
			subject = fmt.Sprintf(" for %.60s", data.label(i))
		}
		if at := slices.IndexFunc(b.Forms, func(form model.Form) bool { return form.IsBest }); at >= 0 {
			recurred = b.Forms[at].Count
		}
		if b.Resamples > 0 {
			o.notef(streams, "The best formula's form%s was the best on %d of %s.", subject, recurred, plural(b.Resamples, "resample"))
		}
		if cause := "had time for a generation; raise --time"; b.Resamples < o.bootstrap {
			if ctx.Err() != nil {
				cause = "had ended at the interrupt"
			}
			saved.Warnings = append(saved.Warnings, model.Warning{Code: "few_resamples",
				Message: fmt.Sprintf("only %d of the %d resamples%s %s", b.Resamples, o.bootstrap, subject, cause)})
		}
	}
	return nil
}

// resample counts the forms for equation i, which shares the time that is left with those after it.
func (o *fitOptions) resample(ctx context.Context, streams *streams, data *training, i int, result *gp.Result) (*model.Bootstrap, error) {
	settings := result.Settings
	if settings.Limits = o.limits; o.limits.Time > 0 {
		settings.Limits.Time = max((o.limits.Time-time.Since(settings.Start))/time.Duration(len(data.equations)-i), 1)
	} else if o.limits == (run.Limits{}) {
		// Each gets about as long as the first needed.
		settings.Limits = run.Limits{Generations: result.Generations + 3, Stagnation: result.Settings.Limits.Stagnation}
	}
	openCardsEarly(settings.Device)
	line, began := newProgressLine(streams, !o.quiet), time.Now()
	line.ShowText(0, fmt.Sprint("Resample 0 of ", o.bootstrap))
	forms, err := gp.Bootstrap(ctx, data.table(data.Data, i), settings, o.bootstrap, func(done int) {
		elapsed := time.Since(began)
		left := elapsed / time.Duration(done) * time.Duration(o.bootstrap-done)
		line.ShowText(float64(done)/float64(o.bootstrap), fmt.Sprintf("Resample %d of %d, %s left", done, o.bootstrap, left.Round(time.Second)))
	})
	if line.Clear(); err != nil {
		return nil, err
	}

	b := &model.Bootstrap{Forms: []model.Form{}}
	for _, form := range forms {
		b.Resamples += form.Count
	}
	best, _ := withValues(result.Best.Tree, len(data.Variables), slices.Repeat([]gp.Constant{{Value: math.E}}, len(result.Best.PerGroup)))
	for _, form := range forms {
		entry := model.Form{Symbolic: data.symbolic(form.Example), Count: form.Count, Share: float64(form.Count) / float64(b.Resamples)}
		if entry.IsBest = gp.SameForm(form.Example, best); entry.IsBest {
			entry.Symbolic = data.symbolic(best)
		}
		b.Forms = append(b.Forms, entry)
	}
	return b, nil
}

func bootstrapTable(b *model.Bootstrap, width int) *table {
	const mostListed = 8
	forms := &table{header: []string{"resamples", "best", "form"}, align: tw.Alignment{tw.AlignRight, tw.AlignRight, tw.AlignLeft}, wrapAt: width}
	for i, form := range b.Forms {
		mark := map[bool]string{true: "*"}[form.IsBest]
		if i < mostListed || form.IsBest {
			forms.rows = append(forms.rows, []string{strconv.Itoa(form.Count), mark, form.Symbolic})
		}
	}
	if more := len(b.Forms) - len(forms.rows); more > 0 {
		forms.footer = fmt.Sprintf("The JSON result has %s more.", plural(more, "form"))
	}
	return forms
}
