package front

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
)

// minimiseLoss moves a form's numbers from the minimum of the search's stand-in to that of the loss itself.
// It ends at a round that gains less than about so many nats.
func (w *polisher) minimiseLoss(s form.Sum, leastNats float64) {
	const rounds = 25
	var parameters form.Parameters
	if parameters.Collect(s); w.Truth.IsQuadratic() || w.Groups != nil || len(parameters.List) == 0 {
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

// Referee compares formulas by the loss itself, while a search sees only its stand-in.
type Referee struct{ judge *judge }

// NewReferee takes a problem that is short enough to be scored often.
func NewReferee(p *problem.Problem, arithmetic run.Math, pool *run.Pool) *Referee {
	return &Referee{newJudge(p, arithmetic, pool)}
}

// Level returns the best constant.
func (r *Referee) Level() Formula { return r.judge.constant(r.judge.misfit.Level) }

// Refine tunes each finalist to the loss, and leaves its form as it is. One that has no loss has no length either.
func (r *Referee) Refine(finalists []archive.Finalist) []Formula {
	all, _ := r.judge.each(context.Background(), finalists, func(w *polisher, j *judge, finalist archive.Finalist) Formula {
		w.begin(j)
		w.sample = j.sampleFor(finalist.Loss)
		s := w.unscaled(finalist)
		w.minimiseLoss(s, 0.02)
		return w.writeIn(w.Style(false), s)
	})
	return all
}
