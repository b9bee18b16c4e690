package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/changepoint"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/normal"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

const (
	// refitGain is the share of the error that a round must remove to earn another.
	refitGain = 1e-13

	// A loss that is not least squares takes more rounds, which gain less each.
	reweighings    = 500
	reweighingGain = 1e-11
)

// A round is short, so that the scales keep up with the constants and an interrupt is seen.
var refitEffort = batch.Effort{Steps: 40, Tries: 40, Tolerance: 1e-15}

// localFit descends from one start to the nearest minimum, and holds the best values so far.
type localFit struct {
	data    Data
	formula tree.Tree
	bounds  [][2]float64
	values  []float64

	roundsLeft int

	// These are the least-squares problem being solved, which stands for any other loss near the values.
	target, weights []float64 // the weights have a mean of 1, or are nil
	rmse            float64
}

func (r *localFit) predict(values []float64) []float64 {
	t := r.formula.VariablesToParameters(len(r.data.Features), values).Unmarked()
	return r.data.Predict(Formula{Tree: t})
}

func (r *localFit) weigh(target, weights []float64) {
	r.target, r.weights = target, loss.ToUnitMean(weights)
	r.rmse = rmsDifference(r.predict(r.values), r.target, r.weights)
}

// minimise runs one descent for least squares, and IRLS for any other loss.
func (r *localFit) minimise(ctx context.Context) (converged bool, err error) {
	m := r.data.measure()
	if m.IsQuadratic() {
		r.weigh(m.Linearise(r.data.Target))
		return r.descend(ctx)
	}
	isAtRest := m.MinimiseByIRLS(reweighings, reweighingGain, loss.Model{
		Parameters:    func() []float64 { return r.values },
		SetParameters: func(values []float64) { r.values = values },
		Predict:       func() []float64 { return r.predict(r.values) },
		Solve: func(target, weights []float64) []float64 {
			if r.weigh(target, weights); err == nil {
				converged, err = r.descend(ctx)
			}
			return r.predict(r.values)
		},
	})
	return converged && isAtRest, err
}

// descend runs rounds of the evaluator's Levenberg-Marquardt until neither they nor a nudge gain anything.
func (r *localFit) descend(ctx context.Context) (converged bool, err error) {
	for r.roundsLeft > 0 && ctx.Err() == nil {
		r.roundsLeft--
		view, err := r.linearise()
		if err != nil {
			return false, err
		}
		values, err := view.fit()
		view.sample.Release()
		if err != nil {
			return false, err
		}
		if !r.offer(values) && !r.moveSteps() && !r.nudge(view) {
			return true, nil
		}
	}
	return false, nil
}

// offer keeps values, brought within their bounds, if they are better. It reports a real gain.
func (r *localFit) offer(values []float64) bool {
	for j, bounds := range r.bounds {
		values[j] = min(max(values[j], bounds[0]), bounds[1])
	}
	before := r.rmse
	if rmse := rmsDifference(r.predict(values), r.target, r.weights); rmse < before {
		r.values, r.rmse = values, rmse
	}
	return r.rmse < before*(1-refitGain)
}

// moveSteps gives each constant that places a step the roundest of its best values. It reports a real gain.
func (r *localFit) moveSteps() (gained bool) {
	rows := batch.Rows{Variables: r.data.Features, Target: r.target, Weights: r.weights}
	for j, bounds := range r.bounds {
		profile := changepoint.OfParameter(r.formula.VariablesToParameters(len(r.data.Features), r.values), j, rows)
		if profile == nil {
			continue
		}
		values := slices.Clone(r.values)
		if values[j] = profile.Roundest(); profile.CanGain() {
			gained = r.offer(values) || gained
		} else if bounds[0] <= values[j] && values[j] <= bounds[1] {
			r.values = values
		}
	}
	return gained
}

// nudge moves each constant alone, by a sliver of its uncertainty. That frees
// a constant that a bound holds needlessly, and tells a stalled fit from a minimum.
func (r *localFit) nudge(view *linearisation) (gained bool) {
	const sliver = 1e-5
	for j := range r.values {
		step := sliver * view.reach(j, r.rmse*math.Sqrt(float64(len(r.data.Target))))
		for _, move := range []float64{step, -step} {
			values := slices.Clone(r.values)
			values[j] += move
			gained = r.offer(values) || gained
		}
	}
	return gained
}

// linearisation is a refit at its present values, as the evaluator sees it. The
// target and each constant are scaled, so that J'J is in range at any magnitude.
type linearisation struct {
	*localFit
	sample batch.Sample
	unit   float64       // of the target
	scales []float64     // of the constants
	gram   normal.Matrix // J'J
}

// linearise loads the rows and measures J'J. The caller releases the sample.
func (r *localFit) linearise() (l *linearisation, err error) {
	l = &linearisation{localFit: r, unit: powerOfTwo(max(largestMagnitude(r.target), r.rmse))}
	scales := slices.Repeat([]batch.Scale{batch.Identity}, len(r.data.Features))
	rows := batch.Rows{Variables: r.data.Features, Target: r.target, Weights: r.weights}
	rows.Scales = append(scales, batch.Scale{Factor: 1 / l.unit})
	if l.sample, err = rpn.NewEvaluator(run.Double, run.NewPool(1)).Load(rows); err != nil {
		return nil, err
	}

	// A constant's own size is the natural scale. Other scales are tried for a constant whose
	// derivative is then out of range, such as an offset of 0 in data near 1e200.
	l.scales = make([]float64, len(r.values))
	for _, shift := range []int{0, 400, -400, 800, -800, 0} {
		rescaled := false
		for j, value := range r.values {
			if square := l.gram.At(j, j); !(1e-200 < square && square < 1e200) {
				l.scales[j] = min(max(math.Ldexp(powerOfTwo(value), shift), smallestNormal), 1/smallestNormal)
				rescaled = true
			}
		}
		if !rescaled {
			break
		}
		fits, err := l.run(l.model(false), batch.Effort{})
		if err != nil {
			l.sample.Release()
			return nil, err
		}
		l.gram.Unpack(fits.Normals, len(r.values))
	}
	return l, nil
}

// fit returns the constants after a round. They may lie beyond their bounds.
func (l *linearisation) fit() ([]float64, error) {
	fits, err := l.run(l.model(true), refitEffort)
	values := fits.Constants[:len(l.values)]
	floats.Mul(values, l.scales)
	return values, err
}

func (l *linearisation) run(model tree.Tree, effort batch.Effort) (*batch.Fits, error) {
	start := floats.DivTo(make([]float64, len(l.values)), l.values, l.scales)
	fits := &batch.Fits{Effort: effort}
	new(rpn.Compiler).AppendModel(&fits.Programs, model, len(l.data.Features), start)
	fits.Add(batch.FitTask{Bar: float32(math.Inf(1)), Free: uint16(len(start))})
	return fits, l.sample.Fit(context.Background(), fits)
}

// model returns the scaled formula. Clamped, a constant that steps past a bound
// counts as on it, and has no derivative there, so the others go on without it.
func (l *linearisation) model(clamped bool) tree.Tree {
	var stack []tree.Tree
	for _, node := range l.formula {
		first := len(stack) - node.Op.Arity()
		arguments, part := stack[first:], tree.Tree{node}
		if j := int(node.Index) - len(l.data.Features); node.Op == tree.Var && j >= 0 {
			if low := l.bounds[j][0] / l.scales[j]; clamped && !math.IsInf(low, 0) {
				part = part.PushConst(low).Push(tree.Max)
			}
			if high := l.bounds[j][1] / l.scales[j]; clamped && !math.IsInf(high, 0) {
				part = part.PushConst(high).Push(tree.Min)
			}
			part = part.PushConst(l.scales[j]).Push(tree.Mul)
		} else if len(arguments) > 0 {
			if node.Op == tree.Pow || node.Op == tree.Sqrt {
				// At a base of exactly 0, as for a dose of 0 in dose^n, the derivatives are 0/0.
				arguments[0] = arguments[0].PushConst(smallestNormal).Push(tree.Add)
			}
			part = tree.Call(node.Op, arguments...)
		}
		stack = append(stack[:first], part)
	}
	return stack[0].PushConst(1 / l.unit).Push(tree.Mul)
}

// reach returns how far constant j alone must move to change the formula's values
// by a vector of that length. It is not finite for a constant with no effect.
func (l *linearisation) reach(j int, length float64) float64 {
	return length / l.unit / math.Sqrt(l.gram.At(j, j)) * l.scales[j]
}
