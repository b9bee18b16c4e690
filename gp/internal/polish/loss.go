package polish

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/rpn"
)

// minimiseLoss moves a form's numbers from the minimum of the search's stand-in to that of the loss itself.
// It ends at a round that gains less than about so many nats.
func (w *worker) minimiseLoss(s form.Sum, leastNats float64) {
	const rounds = 25
	var parameters form.Parameters
	if parameters.Collect(s); w.Truth.IsQuadratic() || w.Groups != nil || len(parameters.List) == 0 || w.isLate() {
		return
	}
	rows, before := w.sample.rows, make([]float64, len(parameters.List))
	predict := func() []float64 {
		values := make([]float64, rows.Len())
		w.compute(w.Style(false).Tree(s), rows.Variables, values)
		return values
	}
	evaluator := rpn.NewEvaluator(w.sample.arithmetic, w.pool)
	w.sample.truth.Descend(predict(), rounds, leastNats/float64(rows.Len()), func(target, weights []float64) []float64 {
		if w.isLate() {
			return nil
		}
		for k, p := range parameters.List {
			before[k] = *p.Value()
		}
		sample, _ := evaluator.Load(batch.Rows{Variables: rows.Variables, Target: target, Weights: toUnitMean(weights)}) // the CPU's cannot fail
		w.fitter.Reset()
		if w.fitter.Effort = (batch.Effort{Steps: 2, Tries: 4}); w.fitter.Add(s, math.Inf(1)) && sample.Fit(context.Background(), &w.fitter.Fits) == nil {
			w.fitter.Apply(0)
		}
		return predict()
	}, func(wholly bool) []float64 {
		for k, p := range parameters.List {
			if *p.Value() = (*p.Value() + before[k]) / 2; wholly {
				*p.Value() = before[k]
			}
		}
		return predict()
	})
}

// toUnitMean keeps weights within float32, in place.
func toUnitMean(weights []float64) []float64 {
	floats.Scale(float64(len(weights))/floats.Sum(weights), weights)
	return weights
}
