package loss

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Linearise returns the least-squares problem that has the loss's slope at some predictions, so that
// solving one after another finds its minimum. The weights are nil if they are equal.
func (m Measure) Linearise(predictions []float64) (target, weights []float64) {
	if m.IsPlain() {
		return m.Target, nil
	}
	const cusp = 1e-6 // of the usual residual: a row that is met exactly must not take all the weight
	least := 0.0
	if !m.IsQuadratic() {
		m, least = m.WithHuberDelta(predictions), cusp*m.scale(predictions)
	}
	return m.quadratic(predictions, least)
}

// Surrogate is Linearise for a search, whose formulas stray far from the predictions. No row may
// weigh much more than a usual one, and under a robust loss an outlier adds no more than a few usual rows.
func (m Measure) Surrogate(predictions []float64) (target, weights []float64) {
	const deviations = 3
	if m.IsQuadratic() {
		return m.Linearise(predictions)
	}
	scale := m.scale(predictions)
	if !m.IsRobust() {
		return m.quadratic(predictions, scale/2)
	}
	scale, weights = deviations*max(scale, m.Parameter/huberDeviations), make([]float64, len(predictions))
	for i, f := range predictions {
		r := m.residual(i, f) / scale
		weights[i] = m.weight(i) / (m.unit(i) * m.unit(i) * (1 + r*r))
	}
	return m.Target, weights
}

// quadratic treats a residual as if it were no smaller than least.
func (m Measure) quadratic(predictions []float64, least float64) (target, weights []float64) {
	if m.Kind == Own {
		return m.ownQuadratic(predictions, least)
	}
	target, weights = m.Target, make([]float64, len(predictions))
	if !m.IsQuadratic() {
		target = make([]float64, len(predictions))
	}
	mean := m.average(func(i int) float64 { return m.Target[i] })
	for i, f := range predictions {
		y, r, curvature := m.Target[i], m.residual(i, f), 1.0
		switch m.Kind {
		case Absolute, Huber:
			curvature, target[i] = 1/max(math.Abs(r), least, m.Parameter), y
		case Quantile: // The loss is half the absolute one, and a tilt.
			size := max(math.Abs(r), least)
			curvature, target[i] = 1/size, y+(2*m.Parameter-1)*size*m.unit(i)
		case Log: // Far from the target the tangent would overshoot.
			if curvature, target[i] = 1/(y*y), y; f > 0 && f != y {
				curvature = math.Log(y/f) / (f * r)
			}
		case Poisson:
			const leastMean = 1e-3
			curvature, target[i] = 1/max(f, leastMean*mean), y
		case Logistic:
			const longestStep = 4
			p := Probability(f)
			slope := m.softened(i) - p
			curvature = max(p*(1-p), math.Abs(slope)/longestStep)
			target[i] = f + slope/curvature
		}
		weights[i] = m.weight(i) * curvature / (m.unit(i) * m.unit(i))
	}
	return target, weights
}

// softened moves a class a little towards the other, which keeps the log-odds finite where a formula separates them.
func (m Measure) softened(i int) float64 {
	doubt := 0.2 / float64(max(len(m.Target), m.Trials)+2)
	return m.Target[i]*(1-2*doubt) + doubt
}

// ownQuadratic centres each row's parabola on its target, if the loss is least there. Otherwise it takes Newton's step.
func (m Measure) ownQuadratic(predictions []float64, least float64) (target, weights []float64) {
	target, weights = slices.Clone(m.Target), make([]float64, len(predictions))
	isCentred, at := m.IsCentred(), slices.Clone(predictions)
	for i, value := range m.own(at) {
		if r := m.Target[i] - at[i]; math.IsNaN(value) || isCentred && math.Abs(r) < least {
			at[i] = m.Target[i] - math.Copysign(least, r)
		}
	}
	step := m.ownStep(at)
	below, here, above := m.own(Shifted(at, -step)), m.own(at), m.own(Shifted(at, step))
	for i, f := range at {
		slope, r := (below[i]-above[i])/(2*step), m.Target[i]-f
		curvature := slope / r
		if !isCentred {
			longestStep := 2e3 * m.spread()
			curvature = max((below[i]-2*here[i]+above[i])/(step*step), math.Abs(slope)/longestStep)
		}
		if curvature > 0 && curvature < math.Inf(1) {
			target[i], weights[i] = f+slope/curvature, m.weight(i)*curvature
		}
	}
	return target, weights
}

// Slopes returns how fast each row's weighted loss falls as its prediction rises. A Huber loss must have its delta.
func (m Measure) Slopes(predictions []float64) []float64 {
	slopes := make([]float64, len(predictions))
	if m.Kind == Own {
		step := m.ownStep(predictions)
		floats.SubTo(slopes, m.own(Shifted(predictions, -step)), m.own(Shifted(predictions, step)))
		floats.Scale(1/(2*step), slopes)
	}
	for i, f := range predictions {
		if m.Kind != Own {
			_, slopes[i] = m.of(m.Target[i], f, m.residual(i, f))
		}
		slopes[i] *= m.weight(i) / m.unit(i)
	}
	return slopes
}

// ownStep is the change of a prediction over which a user's loss is differentiated.
func (m Measure) ownStep(predictions []float64) float64 {
	const nudge = 1e-4
	return max(nudge*m.scale(predictions), 1e-10*m.spread())
}

// IsCentred reports whether a user's loss is least where the prediction is the target.
func (m Measure) IsCentred() bool {
	m = m.onFewRows()
	here := m.own(m.Target)
	below, above := m.own(Shifted(m.Target, -m.spread())), m.own(Shifted(m.Target, m.spread()))
	for i, value := range here {
		if below[i] < value || above[i] < value {
			return false
		}
	}
	return slices.ContainsFunc(here, func(value float64) bool { return !math.IsNaN(value) })
}

// Model is a formula whose parameters MinimiseByIRLS tunes.
type Model struct {
	Parameters    func() []float64 // The result must not change afterwards.
	SetParameters func([]float64)
	Predict       func() []float64
	// Solve fits the parameters by weighted least squares. It returns the new predictions, or nil to give up.
	Solve func(target, weights []float64) []float64
}

// MinimiseByIRLS minimises the loss by iteratively reweighted least squares, and halves any step that raises it.
// It reports whether it came to rest within its rounds.
func (m Measure) MinimiseByIRLS(rounds int, tolerance float64, model Model) (converged bool) {
	const halvings, steady = 5, 0.8
	// Between the kinks of a loss the steps are short and gain alike, so they are stretched until one overshoots.
	predictions, stretch, lastGain := model.Predict(), 1.0, math.Inf(1)
	for range rounds {
		now := m.WithHuberDelta(predictions)
		target, weights := now.Linearise(predictions)
		if stretch > 1 {
			step := floats.SubTo(make([]float64, len(target)), target, predictions)
			target = floats.AddScaledTo(step, predictions, stretch, step)
		}
		start := model.Parameters()
		next := model.Solve(target, weights)
		if next == nil {
			return false
		}
		before, after, tries := now.penalised(predictions), now.penalised(next), 0
		for ; !(after < before) && !math.IsNaN(before) && tries <= halvings; tries++ {
			values := floats.AddTo(make([]float64, len(start)), start, model.Parameters())
			floats.Scale(0.5, values)
			if tries == halvings {
				values = start
			}
			model.SetParameters(values)
			next = model.Predict()
			after = now.penalised(next)
		}
		gain := before - after
		isAtRest := gain <= tolerance*math.Abs(after)
		if predictions = next; isAtRest && stretch == 1 || slices.ContainsFunc(next, math.IsNaN) {
			return isAtRest
		}
		if stretch *= 2; isAtRest || tries > 0 || !(gain > steady*lastGain) {
			stretch = 1
		}
		lastGain = gain
	}
	return false
}

// ToUnitMean scales any weights in place to a mean of 1, which keeps them within float32.
func ToUnitMean(weights []float64) []float64 {
	floats.Scale(float64(len(weights))/floats.Sum(weights), weights)
	return weights
}

// penalised is the mean loss that Linearise minimises.
func (m Measure) penalised(predictions []float64) float64 {
	if m.Kind != Logistic {
		return m.Mean(predictions)
	}
	return m.average(func(i int) float64 {
		value, _ := m.of(m.softened(i), predictions[i], 0)
		return value
	})
}
