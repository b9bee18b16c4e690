package loss

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Misfit puts any loss on the scale of squared error: it is the share of the variance that would leave normal
// errors as likely as these are. So half its logarithm, times the rows, is a description length in nats.
type Misfit struct {
	Measure
	Level float64 // the best constant, whose share is 1

	floor, power float64 // the variance is (mean loss - floor)^power
	ofLevel      float64
}

// NewMisfit measures the best constant, which all shares are relative to.
func NewMisfit(m Measure) *Misfit {
	f := &Misfit{Measure: m, Level: m.BestConstant(), power: 1}
	level := slices.Repeat([]float64{f.Level}, len(m.Target))
	switch {
	case m.Kind == Quantile:
		f.power = 2
	case m.Kind == Own && m.IsCentred():
		// How the loss grows when small errors double tells its degree.
		f.floor = m.Mean(m.Target)
		excess := func(error float64) float64 { return m.Mean(Shifted(m.Target, error)) - f.floor }
		if degree := math.Log2(excess(2*m.spread()) / excess(m.spread())); degree > 0 {
			f.power = 2 / min(max(degree, 1), 4)
		}
	case m.Kind == Own:
		f.floor = m.leastOwn(level)
	case m.Kind == Logistic:
		f.power = 0
	}
	f.ofLevel = f.logVariance(level)
	return f
}

// leastOwn returns the mean loss if each row had its best prediction, which it seeks from the given predictions.
func (m Measure) leastOwn(predictions []float64) float64 {
	const steps = 30
	least := m.own(predictions)
	for range steps {
		predictions, _ = m.ownQuadratic(predictions, 0)
		for i, value := range m.own(predictions) {
			if value < least[i] {
				least[i] = value
			}
		}
	}
	return m.average(func(i int) float64 { return least[i] })
}

// Share is NaN unless every row has a loss.
func (f *Misfit) Share(predictions []float64) float64 {
	return math.Exp(f.logVariance(predictions) - f.ofLevel)
}

func (f *Misfit) logVariance(predictions []float64) float64 {
	switch {
	case f.IsRobust():
		return f.studentLogVariance(predictions)
	case f.power == 0: // The loss is taken to be in nats already.
		return 2 * f.penalised(predictions)
	}
	return f.power * math.Log(max(f.Mean(predictions)-f.floor, 0))
}

// studentLogVariance takes the errors to follow Student's t. Under the absolute loss itself, a few large
// outliers would add so much to every formula that the law and a rough likeness of it could not be told apart.
func (f *Misfit) studentLogVariance(predictions []float64) float64 {
	const freedom, rounds = 4, 6
	unit := f.scale(predictions)
	square := func(i int) float64 { r := f.residual(i, predictions[i]) / unit; return r * r }
	variance, least := 1.0, math.Pow(f.Parameter/huberDeviations/unit, 2)
	for range rounds {
		variance = f.average(func(i int) float64 { return (freedom + 1) * square(i) / (freedom + square(i)/variance) })
		variance = max(variance, least, 1e-4)
	}
	tails := f.average(func(i int) float64 { return math.Log1p(square(i) / (freedom * variance)) })
	return 2*math.Log(unit) + math.Log(variance) + (freedom+1)*tails
}

// BestConstant returns the constant prediction with the least loss.
func (m Measure) BestConstant() float64 {
	if m.Kind == Logistic {
		share := m.average(m.softened)
		return math.Log(share / (1 - share))
	}
	predictions := make([]float64, len(m.Target))
	if m.IsQuadratic() {
		_, weights := m.Linearise(predictions)
		return Measure{Target: m.Target, Weights: weights}.average(func(i int) float64 { return m.Target[i] })
	}
	fill := func(level float64) []float64 {
		for i := range predictions {
			predictions[i] = level
		}
		return predictions
	}
	m = m.WithHuberDelta(fill(weightedQuantile(0.5, slices.Clone(m.Target), slices.Clone(m.Weights))))
	low, high := slices.Min(m.Target), slices.Max(m.Target)
	lossAt := func(level float64) float64 { return m.Mean(fill(level)) }
	if m.Kind == Own && !m.IsCentred() {
		low, high = bracket(lossAt, low, high)
	}
	// The tolerance is far below what chance would change.
	return goldenSection(lossAt, low, high, 1e-13*float64(len(m.Target)))
}

// goldenSection returns the minimum within a range, to about 1e-12 of its width, or else to where the loss is level
// within a relative tolerance.
func goldenSection(lossAt func(float64) float64, low, high, tolerance float64) float64 {
	const steps, golden = 56, 2 - math.Phi
	left, right := low+golden*(high-low), high-golden*(high-low)
	atLeft, atRight := lossAt(left), lossAt(right)
	for step := 0; step < steps && !(math.Abs(atLeft-atRight) < tolerance*math.Abs(atLeft)); step++ {
		// A loss with no value, as of a logarithm, usually has one higher up.
		if atLeft < atRight {
			high, right, atRight = right, left, atLeft
			left = low + golden*(high-low)
			atLeft = lossAt(left)
		} else {
			low, left, atLeft = left, right, atRight
			right = high - golden*(high-low)
			atRight = lossAt(right)
		}
	}
	return (low + high) / 2
}

// bracket returns a range around the minimum, for predictions such as log-odds that need not lie among the targets.
func bracket(lossAt func(float64) float64, low, high float64) (_, _ float64) {
	levels := floats.Span(make([]float64, 9), low, high)
	for size := 1.0 / 1024; size <= 1024; size *= 4 {
		levels = append(levels, size, -size, size*low, size*high)
	}
	slices.Sort(levels)
	levels = slices.Compact(levels)
	best, least := 0, math.Inf(1)
	for i, level := range levels {
		if loss := lossAt(level); loss < least {
			best, least = i, loss
		}
	}
	return levels[max(best-1, 0)], levels[min(best+1, len(levels)-1)]
}
