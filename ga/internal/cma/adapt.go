package cma

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// widest is the greatest deviation, as a share of the range. More would only wrap round the mirrors.
const widest = 0.3

// adapt moves the distribution towards the better points of the ranked generation.
func (s *Strategy) adapt() {
	n, r := len(s.axes), &s.rates
	s.weigh()
	clear(s.meanDraw)
	clear(s.meanStep)
	for k, weight := range s.weights {
		if weight > 0 {
			floats.AddScaled(s.meanDraw, weight, s.row(s.draws, k))
			floats.AddScaled(s.meanStep, weight, s.row(s.steps, k))
		}
	}
	floats.Mul(s.meanStep, s.Scales)
	floats.Add(s.Mean, s.meanStep)

	s.StepPath.extend(r.step, math.Sqrt(r.step*(2-r.step)*r.parents), s.meanDraw)
	length := floats.Norm(s.StepPath.Sum, 2)
	growth := math.Exp(min(1, r.step/r.damping*(length/r.length-math.Sqrt(s.StepPath.Variance))))
	// While the step size is far too small, long paths say nothing about shape.
	steady := 0.0
	if length*length < s.StepPath.Variance*float64(n)*(2+4/float64(n+1)) {
		steady = 1
	}
	s.ScalePath.extend(r.diagonal.path, steady*r.diagonal.renewing, s.meanStep)
	s.ShapePath.extend(r.full.path, steady*r.full.renewing, s.meanStep)

	if s.isCorrelated() {
		s.gatherShape()
	}
	s.adaptScales()
	if s.isCorrelated() && s.Age%r.interval == 0 {
		s.reshape()
	}
	// Scales hold the step size too, so the paths, which are in their units, grow with them.
	floats.Scale(growth, s.Scales)
	floats.Scale(growth, s.ScalePath.Sum)
	floats.Scale(growth, s.ShapePath.Sum)
	s.limitScales()
	s.holdIntegers()
}

func (s *Strategy) weigh() {
	s.weights = slices.Grow(s.weights[:0], len(s.order))[:len(s.order)]
	for rank, r := range s.order {
		s.weights[r.index] = s.rates.weights[rank]
	}
}

// evidence is the active update. It returns the weight of a draw's square, and its part in the sum of weights.
// Bad draws count as if all were of one length, so that a long one cannot wipe a variance out.
func (l *learning) evidence(weight float64, draw []float64) (factor, share float64) {
	if weight >= 0 {
		return l.good * weight, l.good * weight
	}
	squares := floats.Dot(draw, draw)
	if squares == 0 {
		return 0, 0
	}
	return l.bad * weight * float64(len(draw)) / squares, l.bad * weight
}

// whiten returns a path in the coordinates of the draws.
func (s *Strategy) whiten(p *path) []float64 {
	floats.DivTo(s.scaled, p.Sum, s.Scales)
	if !s.isCorrelated() {
		return s.scaled
	}
	multiply(s.white, s.scaled, s.InverseRoot, len(s.axes))
	return s.white
}

// adaptScales learns each variable's own deviation. That is quick, and is held back where correlations are strong.
func (s *Strategy) adaptScales() {
	l := &s.rates.diagonal
	for i, value := range s.whiten(&s.ScalePath) {
		s.change[i] = l.one * value * value
	}
	expected := l.one * s.ScalePath.Variance
	for k, weight := range s.weights {
		draw := s.row(s.draws, k)
		factor, share := l.evidence(weight, draw)
		expected += share
		for i, value := range draw {
			s.change[i] += factor * value * value
		}
	}
	damping := 2 * max(1, s.Elongation-1)
	for i, change := range s.change {
		s.Scales[i] *= math.Exp(min(1, (change-expected)/damping))
	}
}

// limitScales keeps deviations within the range, and above 0.
func (s *Strategy) limitScales() {
	for i, scale := range s.Scales {
		s.Scales[i] = max(min(scale, widest*s.axes[i].width), math.SmallestNonzeroFloat64)
	}
}

// holdIntegers leaves each integer a chance to change, such that most points change none. An integer that is down to
// that chance is centred on the best point's value, since the mean would drift to where rounding is a coin toss.
func (s *Strategy) holdIntegers() {
	chance := 0.4 / float64(s.config.Integers+1)
	floor, best := 0.5/(math.Sqrt2*math.Erfcinv(chance)), s.points[s.order[0].index]
	for i := 0; i < len(s.axes) && s.axes[i].isInteger; i++ {
		if s.Scales[i] < floor {
			s.Mean[i], s.Scales[i] = best[s.axes[i].index], floor
		}
	}
}
