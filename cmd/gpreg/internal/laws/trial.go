package laws

import (
	"cmp"
	"context"
	"hash/fnv"
	"time"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/synth"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/tree"
)

// A trial fits usualRows unless it sets a number, and checks the formula on testRows new ones.
const usualRows, testRows = 1000, 1000

// Trial is how a law is searched for.
type Trial struct {
	Rows     int
	Noise    float64    // as a share of the target's standard deviation
	Settings gp.Options // whose seed also draws the rows
	// Soonest asks for the fit with the fewest generations that gives the law. That is the time to the right
	// answer, which a fit of noisy rows does not show, since it cannot know when to stop.
	Soonest bool
}

// Outcome is what a search made of a law.
type Outcome struct {
	Formula tree.Tree // the best, as the search gave it
	IsFound bool
	// Error is the formula's RMSE on new rows with no noise, over their standard deviation.
	// It is NaN if a row has no value.
	Error        float64
	Time         time.Duration // of the whole fit
	Generations  int
	Device, Math string
}

// table draws by the law's name too, so that its rows do not depend on its place among others.
func (l Law) table(seed uint64, noise float64) *synth.Table {
	hash := fnv.New64a()
	hash.Write([]byte(l.Name))
	seed ^= hash.Sum64()
	return &synth.Table{Formula: l.Formula, Variables: l.Variables, Seed: seed, Noise: noise, NoiseKind: synth.Spread}
}

// draw gives fewer rows if ctx ends.
func draw(ctx context.Context, table *synth.Table, rows int) gp.Data {
	data := gp.Data{Features: make([][]float64, len(table.Variables))}
	for len(data.Target) < rows && ctx.Err() == nil {
		if row := table.Next(); row != nil {
			for j := range data.Features {
				data.Features[j] = append(data.Features[j], row[j])
			}
			data.Target = append(data.Target, row[len(row)-1])
		}
	}
	return data
}

// Run draws rows from a law, fits them and checks the best formula. An interrupt is an error.
func (t Trial) Run(ctx context.Context, law Law) (Outcome, error) {
	table := law.table(t.Settings.Seed, t.Noise)
	if err := table.Prepare(); err != nil {
		return Outcome{}, err
	}
	training := draw(ctx, table, cmp.Or(t.Rows, usualRows))
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	table.Deviation = 0
	test, clean := draw(context.WithoutCancel(ctx), table, testRows), head(training, firstRows)
	clean.Target = clean.Predict(gp.Formula{Tree: law.Formula})

	fit := func(settings gp.Options) (Outcome, error) {
		began := time.Now()
		result, err := gp.Fit(ctx, training, settings)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Outcome{}, err
		}
		outcome := Outcome{Formula: result.Best.Tree, Time: time.Since(began), Generations: result.Generations}
		outcome.Device, outcome.Math = result.Settings.Device, result.Settings.Math
		outcome.Error = relativeError(outcome.Formula, test)
		outcome.IsFound = isShort(outcome.Formula, law.Formula) && isLaw(ctx, outcome.Formula, law.Formula, clean, test)
		return outcome, ctx.Err()
	}
	outcome, err := fit(t.Settings)
	if err != nil || !outcome.IsFound || !t.Soonest {
		return outcome, err
	}
	return soonest(outcome, func(generations int) (Outcome, error) {
		settings := t.Settings
		settings.Device, settings.Limits.Generations = outcome.Device, generations
		return fit(settings)
	})
}

// soonest repeats a fit that found its law, with fewer generations, until one fewer would miss it. A seed repeats, so
// each fit is the start of the first. The limit doubles and is then bisected, which keeps the repeats short.
func soonest(found Outcome, fit func(generations int) (Outcome, error)) (Outcome, error) {
	for missed := 0; missed+1 < found.Generations; {
		generations := min(max(2*missed, 1), (missed+found.Generations)/2)
		outcome, err := fit(generations)
		if err != nil {
			return Outcome{}, err
		} else if outcome.IsFound {
			found = outcome
		} else {
			missed = generations
		}
	}
	return found, nil
}
