package sparse

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/normal"
)

// reweigh computes a fit, and sets its weights and its length, for iteratively reweighted least squares. The
// leave-one-out errors are taken to follow Cauchy's distribution, so that a few rows near a pole, or on the wrong branch
// of an inverse, cannot dominate.
//
// The logarithm of their scale is regressed on three things: the logarithms of the variables, since a missing term is a
// power law; that of the error which even noise in the target would cause, which gives Sanathanan and Koerner's
// weights; and that of the size of the terms.
func (s *Solver) reweigh(f *fit) {
	s.compute(f)
	logs, fixed := s.scratch, s.variables+1
	noise, sizes := s.regressors.Columns[fixed], s.regressors.Columns[fixed+1]
	count, mean, exact := 0.0, 0.0, 0
	f.nats = 0
	for i, slope := range s.slope {
		gain := math.Abs(slope * s.divisor[i])
		floor := rounding * (s.size[i] + math.Abs(s.inner[i])*s.divisorSize[i] + gain*math.Abs(s.table.Target[i]))
		s.error[i] = math.Abs(s.error[i])/max(1-s.leverage[i], leastFreedom) + floor
		noise[i], sizes[i] = logSize(s.divisor[i])+s.logNoise[i], logSize(s.size[i])
		if f.roots[i] = 0; gain > tiny && gain < 1/tiny && s.error[i] > tiny && s.error[i] < 1/tiny {
			logs[i], f.roots[i] = math.Log(s.error[i]), 1
			count, mean, f.nats = count+1, mean+logs[i], f.nats-math.Log(gain)
			if s.error[i] < min(3*floor, exactError*gain*math.Abs(s.table.Target[i])) {
				exact++
			}
		}
	}
	for i, root := range f.roots {
		if root == 0 {
			logs[i], f.nats = mean/count, f.nats+f.lost
		}
	}
	f.IsExact = float64(exact) > exactShare*float64(s.rows)
	s.regressors.Prepare(fixed, fixed+2, 0, leastNovelty)
	powers := s.regressors.Slopes(logs, fixed+2)
	f.guide = s.nearestProduct(s.regressors.Slopes(logs, fixed), nil)
	clear(logs)
	for j, column := range s.regressors.Columns {
		floats.AddScaled(logs, powers[j], column)
	}
	for i, root := range f.roots {
		if root != 0 {
			scale := math.Exp(logs[i])
			squares := (s.error[i] / scale) * (s.error[i] / scale)
			f.roots[i] = 1 / (scale * math.Sqrt(1+squares/freedom))
			f.nats += math.Log(1+squares) + logs[i]
		}
	}
	if f.length = f.nats + s.price(&f.Formula); math.IsNaN(f.length) {
		f.length = math.Inf(1)
	}
}

// start gives an empty fit its first weights.
func (s *Solver) start(f *fit) {
	clear(s.leverage)
	s.reweigh(f)
}

// nearestProduct rounds the slopes on the variables' logarithms. If sign is given, the product has the same sign.
func (s *Solver) nearestProduct(slopes []float64, sign *Product) (p Product) {
	for j := range s.variables {
		a, step, offset := &s.atoms[j], 2.0, 0.0
		if a.root != nil {
			step = 1
		} else if sign != nil && !a.IsNonNegative {
			step, offset = 4, float64(sign[j])
		}
		halves := offset + step*math.Floor((2*slopes[j+1]-offset)/step+0.5)
		if p[j] = int8(offset); math.Abs(halves) <= 2*highestPower && a.allows(int8(halves)) {
			p[j] = int8(halves)
		}
	}
	return p
}

// plainSlopes returns the powers of the variables that the size of some values follows, with 0 for any that is in doubt.
func (s *Solver) plainSlopes(values []float64) []float64 {
	count, logs := s.variables+1, mapped(values, logSize)
	slopes := s.regressors.RemoveFrom(logs, count)
	var inverse normal.Matrix
	s.regressors.Factor.Invert(&inverse, count)
	for j := range count {
		if inverse.At(j, j)*floats.Dot(logs, logs)/float64(s.rows) > plainError*plainError {
			slopes[j] = 0
		}
	}
	return slopes
}
