package loss

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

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
