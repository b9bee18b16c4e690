package guided

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

// An envelope is the product of powers by which the amplitude of a wave varies from row to row.

const (
	steepestEnvelope = 4 // the highest power in one
	envelopeRounds   = 3 // of estimating an envelope and refitting under it
)

// powerLawOf returns the product of whole and half powers of the pool's variables whose size best follows that of the
// residual over some gains.
func (is *island) powerLawOf(r *residual, gains []float64) *form.Term {
	ratios, law := r.over(gains)[:min(len(gains), 2*manyRows)], is.Fixed(1)
	variables := slices.DeleteFunc(slices.Clone(is.pool), func(j int) bool { return !is.variables[j].nonZero })
	logs := make([][]float64, len(variables))
	for k, j := range variables {
		logs[k] = make([]float64, len(ratios))
		for i := range ratios {
			logs[k][i] = math.Log(math.Abs(r.columns[j][i]))
		}
	}
	for k, power := range regressLog(ratios, nil, logs) {
		step := 0.5
		if is.signs[variables[k]] == form.AnySign {
			step = 1
		}
		if power = step * math.Round(power/step); power != 0 && math.Abs(power) <= steepestEnvelope {
			law.Times(is.Variable(variables[k]).To(power, false))
		}
	}
	return law
}

// aboveKnee returns a share for each value of an envelope, which is near 0 for the smallest and near 1 for the rest.
func aboveKnee(envelope []float64, quantile float64) []float64 {
	knee, shares := firstSizes(envelope).quantile(quantile), make([]float64, len(envelope))
	for i, size := range envelope {
		if isUsable(math.Abs(size)) {
			shares[i] = 1 / (1 + (knee/size)*(knee/size))
		}
	}
	return shares
}

// weighByEnvelope makes errors count relative to an envelope.
func (s *sample) weighByEnvelope(envelope []float64) {
	weights := aboveKnee(envelope, envelopeKnee)
	for i, share := range weights {
		weights[i] = (1 - share) * loss.WeightAt(s.rows.Weights, i)
	}
	if floats.Sum(weights) > 0 {
		s.rows.Weights = weights
	}
}

// refitForEnvelope refits a parent whose errors grow as a power law of the variables, by feasible generalised least squares.
// The few rows where a wave is largest would otherwise bend the parent by more than the wave is elsewhere.
func (s *Search) refitForEnvelope(ctx context.Context, w *worker, parent form.Sum) error {
	for round := 0; round < envelopeRounds && s.groups == nil; round++ {
		r := w.residualOf(parent, manyRows)
		envelope := w.powerLawOf(r, r.roots)
		if envelope.IsConstant() {
			break
		}
		few := sample{rows: batch.Rows{Variables: r.columns, Target: w.sample.rows.Target[:len(r.values)]}, count: len(r.values)}
		few.rows.Weights = floats.MulTo(make([]float64, len(r.roots)), r.roots, r.roots)
		few.weighByEnvelope(w.valuesOf(form.SumOf(envelope), r.columns))
		if err := few.load(s.backend, s.isDouble()); err != nil {
			return err
		}
		err := w.fitAlone(ctx, &few, parent)
		if few.device.Release(); err != nil {
			return err
		}
	}
	return nil
}
