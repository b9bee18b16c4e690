package regression

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/spell"
	"github.com/gpreg/gpreg/tree"
)

// assess gives a model the standard errors and the noise of the best formula that a search found on data.
func (p *part) assess(m *model.Model, data gp.Data, f gp.Formula) {
	var constants []gp.Constant
	groupNames, values := m.Best.GroupNames(), f.Symbolic.Parameters()
	for k, name := range groupNames {
		constants = append(constants, gp.Constant{Name: name, Value: f.PerGroup[k][0], PerGroup: f.PerGroup[k]})
	}
	for j, name := range parameterNames(f, append(p.takenNames(), groupNames...)) {
		constants = append(constants, gp.Constant{Name: name, Value: values[j]})
	}
	symbolic := f.Symbolic.ParametersToVariables(len(p.rows.Variables) + len(f.PerGroup))
	data.Loss = m.Loss
	if assessed, err := gp.Assess(data, p.expand(symbolic), constants, f); err == nil {
		p.addTuning(m, data, assessed, symbolic)
	}
}

// addTuning gives a model's best formula its constants and its noise. symbolic has the constants as its last variables.
func (p *part) addTuning(m *model.Model, data gp.Data, tuned *gp.Refitted, symbolic tree.Tree) {
	saved, first := &m.Best, len(p.rows.Variables)
	saved.Tuning = &model.Tuning{
		Constants: []model.Constant{}, RSS: model.Score(tuned.RSS), AIC: model.Score(tuned.AIC), BIC: model.Score(tuned.BIC),
		Symbolic: p.vocabulary(constantNames(tuned.Constants)...).Format(symbolic, 0), CovarianceRoot: tuned.CovarianceRoot,
	}
	numbered, groupNames := withValues(symbolic, first, tuned.Constants)
	_, unitAt, _ := p.quantities(data, numbered, groupNames)
	saved.PerGroup = slices.Clone(saved.PerGroup)
	next := 0
	for j, c := range tuned.Constants {
		for _, stdErr := range c.PerGroupStdErr {
			saved.PerGroup[next].StdErr = new(model.Score(stdErr))
			next++
		}
		if c.PerGroup == nil {
			unit := unitAt[slices.Index(symbolic, tree.Variable(first+j).Root())]
			saved.Constants = append(saved.Constants,
				model.Constant{Name: c.Name, Value: c.Value, StdErr: model.Score(c.StdErr), Unit: unit})
		}
	}
	p.addNoise(m, tuned)
}

// checkConstants warns of the constants whose very sign the data leaves open.
func checkConstants(t *model.Tuning) []model.Warning {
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
	return warningf("uncertain_constants", "the best formula has %s with a standard error above its value (%s), "+
		"so the data does not settle its form; search for longer, add rows, or take a smaller formula of the front",
		spell.Plural(len(vague), "constant"), strings.Join(vague, ", "))
}

// Bootstrap repeats the search for equation i on resampled rows, and adds to its model how often each form is best.
// The equation shares the time that is left with those after it. onDone, if set, is told of each finished resample.
func (r *Result) Bootstrap(ctx context.Context, i int, onDone func(count int)) error {
	p, search, saved := r.searched.part(i), r.Searches[i], r.Model.Parts()[i]
	settings, limits, resamples := search.Settings, p.options.Search.Limits, p.options.Bootstrap
	settings.Limits = limits
	if limits.Time > 0 {
		settings.Limits.Time = max((limits.Time-time.Since(settings.Start))/time.Duration(len(p.equations)-i), 1)
	} else if limits == (gp.Limits{}) {
		// Each resample gets about as long as the first search needed.
		settings.Limits = gp.Limits{Generations: search.Generations + 3, Stagnation: search.Settings.Limits.Stagnation}
	}
	forms, err := gp.Bootstrap(ctx, p.table(p.rows), settings, resamples, onDone)
	if err != nil {
		return fmt.Errorf("--bootstrap: %w", err)
	}
	saved.Bootstrap, r.Model.Seconds = countForms(forms, search.Best, p.Names()), secondsSince(settings.Start)
	if limits.Time > 0 {
		saved.Settings["time"] = limits.Time.Seconds()
	}
	if done := saved.Bootstrap.Resamples; done < resamples {
		subject, cause := "", "had time for a generation; raise --time"
		if len(p.equations) > 1 {
			subject = fmt.Sprintf(" for %.60s", r.Problem.Label(i))
		}
		if ctx.Err() != nil {
			cause = "had ended at the interrupt"
		}
		r.Model.Warnings = append(r.Model.Warnings,
			warningf("few_resamples", "only %d of the %d resamples%s %s", done, resamples, subject, cause)...)
	}
	return nil
}

func countForms(forms []gp.Recurrence, best gp.Formula, names []string) *model.Bootstrap {
	b := &model.Bootstrap{Forms: []model.Form{}}
	for _, form := range forms {
		b.Resamples += form.Count
	}
	// Any ordinary number can stand for a constant that differs between groups.
	bestTree, _ := withValues(best.Tree, len(names), slices.Repeat([]gp.Constant{{Value: math.E}}, len(best.PerGroup)))
	for _, form := range forms {
		example, isBest := form.Example, gp.SameForm(form.Example, bestTree)
		if isBest {
			example = bestTree
		}
		symbolic, constants := nameNumbers(example, len(names), names, true)
		b.Forms = append(b.Forms, model.Form{
			Symbolic: formulas.Format(symbolic, slices.Concat(names, constantNames(constants))),
			Count:    form.Count, Share: float64(form.Count) / float64(b.Resamples), IsBest: isBest,
		})
	}
	return b
}
