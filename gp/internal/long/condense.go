package long

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/anova"
	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

// Condensed is what the many rows of a table say of its few. Checkpoints store its fields by name.
type Condensed struct {
	// Means estimates the target's mean at each of the few rows.
	Means []float64
	// Gain is how many measurements each of those rows stands for.
	Gain float64
	// Nats is the evidence that the centre has left some signal, and Share is that signal's part of its squared error.
	Nats, Share float64
}

// oversampling is how many rows of a condensed table count as one measurement. Their errors are smaller by its root,
// so that they add little chance to that which the many rows have left in the means.
const oversampling = 4

// Problem returns the condensed table. Each row keeps as much of its own error as makes a term stand as many deviations
// clear there as on the many rows. So a search weighs accuracy against size as it would on those, at the cost of the
// few. The errors get random signs from a seed, as in the wild bootstrap, so that no accident of theirs lasts.
func (c Condensed) Problem(few *problem.Problem, seed uint64) *problem.Problem {
	rng, shrink := rand.New(rand.NewPCG(seed, 6)), 1/math.Sqrt(c.Gain*oversampling)
	target := slices.Clone(c.Means)
	for row, y := range few.Target.Values {
		target[row] += (y - target[row]) * shrink * float64(2*rng.IntN(2)-1)
	}
	p := few.WithTarget(target)
	p.DistinctRows /= oversampling
	return p
}

// Condense estimates the means as a formula, called the centre, plus a smooth fit to its residuals on the many rows.
// With seeksWaves it also looks for a wave that is too fast for that fit, which takes far longer.
func (t *Table) Condense(ctx context.Context, centre archive.Finalist, seeksWaves bool) (Condensed, error) {
	many, few, scale := t.many, t.few, t.many.Target.Scale
	t.arena.Release(form.Mark{})
	values, err := t.values(ctx, centre)
	if err = cmp.Or(err, t.encode(ctx)); err != nil {
		return Condensed{}, err
	}
	means, scaled := few.Predict(t.written(t.arena.Unpack(centre.Form))), make([]float64, few.Rows())
	for row, y := range few.Target.Values {
		if math.IsNaN(means[row]) {
			means[row] = y
		}
		scaled[row] = scale.Apply(means[row])
	}

	// The centre is a variable too, since a correction is often a factor. The features that it uses come next.
	bins, pool := anova.NewBins(scaled), t.backend.Pool
	order, used := t.usedFirst(centre)
	manyCodes := append([]anova.Codes{bins.Encode(values, pool.All)}, loss.Gather(t.manyCodes, order)...)
	fewCodes := append([]anova.Codes{bins.Encode(scaled, pool.All)}, loss.Gather(t.fewCodes, order)...)
	unit := many.RMSE(centre.Loss) * scale.Factor
	residuals := anova.Residuals{
		Variables: manyCodes, Favoured: 1 + used, Rows: many.Rows(), Independent: many.DistinctRows,
		At: func(row int) (residual, weight float64) {
			residual = scale.Apply(many.Target.Values[row]) - values[row]
			return residual / unit, loss.WeightAt(many.Weights, row) / many.MeanWeight()
		},
	}
	model, err := anova.Fit(ctx, pool, residuals)
	if err != nil {
		return Condensed{}, err
	}
	for row := range means {
		means[row] += model.At(fewCodes, row) * unit / scale.Factor
	}
	c := Condensed{means, max(float64(many.DistinctRows)/float64(few.Rows()), 1), model.Nats, model.Share}
	if seeksWaves && model.Nats < smoothNats {
		if wave, nats := t.faintWave(ctx, residuals, order); wave != nil {
			floats.AddScaled(means, unit/scale.Factor, wave)
			c.Nats, c.Share = c.Nats+nats, c.Share+2*nats/float64(many.Rows())
		}
	}
	return c, ctx.Err()
}

// values computes a formula on the many rows, under the target's scale.
func (t *Table) values(ctx context.Context, f archive.Finalist) ([]float64, error) {
	if err := t.hold(f.AppendVariables(nil)); err != nil {
		return nil, err
	}
	var programs batch.Programs
	t.compiler.AppendSum(&programs, t.arena.Unpack(f.Form))
	values := make([]float64, t.many.Rows())
	return values, t.sample.Values(ctx, &programs, values)
}

// encode bins the columns, unless that has been done.
func (t *Table) encode(ctx context.Context) error {
	if t.manyCodes != nil {
		return nil
	}
	pool, many, few := t.backend.Pool, t.many.Compact(), t.few.Compact()
	manyCodes, fewCodes := make([]anova.Codes, len(many)), make([]anova.Codes, len(many))
	err := pool.Each(ctx, len(many), func(j int) error {
		bins := anova.NewBins(few[j])
		manyCodes[j], fewCodes[j] = bins.Encode(many[j], pool.All), bins.Encode(few[j], pool.All)
		return nil
	})
	if err == nil {
		t.manyCodes, t.fewCodes = manyCodes, fewCodes
	}
	return err
}

// usedFirst lists the binned columns, and counts those at the front, which a formula uses.
func (t *Table) usedFirst(f archive.Finalist) (order []int, used int) {
	features := f.AppendVariables(nil)
	var others []int
	for k, column := range t.few.Compact() {
		isColumn := func(j int) bool { own := t.few.Features[j].Values; return own != nil && &own[0] == &column[0] }
		if slices.ContainsFunc(features, isColumn) {
			order = append(order, k)
		} else {
			others = append(others, k)
		}
	}
	return append(order, others...), len(order)
}
