package polish

import (
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/rpn"
)

// minimiseLoss moves a form's numbers from the minimum of the search's weighted least squares to that of the loss.
// It ends at a round that gains less than about leastNats.
func (w *worker) minimiseLoss(s form.Sum, leastNats float64) {
	const rounds = 25
	var parameters form.Parameters
	if parameters.Collect(s); w.Objective.IsQuadratic() || w.Groups != nil || len(parameters.List) == 0 || w.isLate() {
		return
	}
	rows, evaluator := w.sample.rows, rpn.NewEvaluator(w.sample.arithmetic, w.pool)
	predict := func() []float64 { return w.compute(w.Style(false).Tree(s), rows, rows.Len()) }
	w.sample.objective.MinimiseByIRLS(rounds, leastNats/float64(rows.Len()), loss.Model{
		Parameters: func() (values []float64) {
			for _, p := range parameters.List {
				values = append(values, *p.Value())
			}
			return values
		},
		SetParameters: func(values []float64) {
			for k, p := range parameters.List {
				*p.Value() = values[k]
			}
		},
		Predict: predict,
		Solve: func(target, weights []float64) []float64 {
			if w.isLate() {
				return nil
			}
			weighted := batch.Rows{Variables: rows.Variables, Target: target, Weights: loss.ToUnitMean(weights)}
			sample, _ := evaluator.Load(weighted) // Only a card can refuse rows.
			if w.runFitter(s, sample, batch.Effort{Steps: 2, Tries: 4}) {
				w.fitter.Apply(0)
			}
			return predict()
		},
	})
}
