package regression

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
)

// Bootstrap repeats the search for equation i on resampled rows, and adds to its model how often each form is best.
// The equation shares the time that is left with those after it. The equations of a system are all resampled with the
// first. onDone, if set, is told of each finished resample.
func (r *Result) Bootstrap(ctx context.Context, i int, onDone func(count int)) (err error) {
	p, search := r.searched, r.Searches[i]
	settings, limits, turns := search.Settings, p.options.Search.Limits, len(p.equations)-i
	if p.system != nil {
		if turns = 1; i > 0 {
			return nil
		}
	}
	if settings.Limits = limits; limits.Time > 0 {
		settings.Limits.Time = max((limits.Time-time.Since(settings.Start))/time.Duration(turns), 1)
	} else if limits == (gp.Limits{}) {
		// Each resample gets about as long as the first search needed.
		settings.Limits = gp.Limits{Generations: search.Generations + 3, Stagnation: search.Settings.Limits.Stagnation}
	}
	found := make([][]gp.Recurrence, 1)
	if p.system != nil {
		found, err = gp.BootstrapSystem(ctx, p.Tables(), settings, p.options.Bootstrap, onDone)
	} else {
		found[0], err = gp.Bootstrap(ctx, p.searchTable(i), settings, p.options.Bootstrap, onDone)
	}
	if err != nil {
		return fmt.Errorf("--bootstrap: %w", err)
	}
	for j, forms := range found {
		r.addForms(ctx, i+j, forms)
	}
	return nil
}

func (r *Result) addForms(ctx context.Context, i int, forms []gp.Recurrence) {
	p, search, saved := r.searched, r.Searches[i], r.Model.Parts()[i]
	limits, resamples := p.options.Search.Limits, p.options.Bootstrap
	saved.Bootstrap, r.Model.Seconds = countForms(forms, search.Best, p.Names()), secondsSince(search.Settings.Start)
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
