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
// The equation shares the time that is left with those after it. onDone, if set, is told of each finished resample.
func (r *Result) Bootstrap(ctx context.Context, i int, onDone func(count int)) error {
	p, search, saved := r.searched.part(i), r.Searches[i], r.Model.Parts()[i]
	settings, limits, resamples := search.Settings, p.options.Search.Limits, p.options.Bootstrap
	settings.Limits, settings.Series = limits, nil
	if limits.Time > 0 {
		settings.Limits.Time = max((limits.Time-time.Since(settings.Start))/time.Duration(len(p.equations)-i), 1)
	} else if limits == (gp.Limits{}) {
		// Each resample gets about as long as the first search needed.
		settings.Limits = gp.Limits{Generations: search.Generations + 3, Stagnation: search.Settings.Limits.Stagnation}
	}
	forms, err := gp.Bootstrap(ctx, r.searched.searchTable(i), settings, resamples, onDone)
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
