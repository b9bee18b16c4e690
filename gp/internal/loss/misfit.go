package loss

import (
	"math"
	"slices"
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
