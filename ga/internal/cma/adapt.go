package cma

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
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

// mostShrinking is the most of its variance that any direction may lose in one update.
const mostShrinking = 0.75

// scratch is what a generation's update needs and does not keep. The matrices are
// plain slices for gonum's BLAS and LAPACK, since mat's decompositions allocate.
type scratch struct {
	weights                                   []float64 // of each point
	meanDraw, meanStep, scaled, white, change []float64
	square, product, values, work             []float64
}

func newScratch(n int, isCorrelated bool) (s scratch) {
	for _, vector := range []*[]float64{&s.meanDraw, &s.meanStep, &s.scaled, &s.white, &s.change, &s.values} {
		*vector = make([]float64, n)
	}
	if isCorrelated {
		s.square, s.product, s.work = make([]float64, n*n), make([]float64, n*n), make([]float64, 66*n)
	}
	return s
}

func general(data []float64, n int) blas64.General {
	return blas64.General{Rows: len(data) / n, Cols: n, Stride: n, Data: data}
}

func symmetric(data []float64, n int) blas64.Symmetric {
	return blas64.Symmetric{N: n, Stride: n, Uplo: blas.Upper, Data: data}
}

// multiply sets dst to the product of rows of n numbers and a square matrix.
func multiply(dst, rows, square []float64, n int) {
	blas64.Gemm(blas.NoTrans, blas.NoTrans, 1, general(rows, n), general(square, n), 0, general(dst, n))
}

func addToDiagonal(square []float64, n int, value float64) {
	for i := range n {
		square[i*(n+1)] += value
	}
}

// gatherShape adds this generation's evidence to the pending change. It overwrites the steps.
func (s *Strategy) gatherShape() {
	n, l := len(s.axes), &s.rates.full
	expected := l.one * s.ShapePath.Variance
	for k, weight := range s.weights {
		draw := s.row(s.draws, k)
		factor, share := l.evidence(weight, draw)
		expected += share
		floats.ScaleTo(s.row(s.steps, k), factor, draw)
	}
	blas64.Gemm(blas.Trans, blas.NoTrans, 1, general(s.steps, n), general(s.draws, n), 1, general(s.Pending, n))
	path := general(s.whiten(&s.ShapePath), n)
	blas64.Gemm(blas.Trans, blas.NoTrans, l.one, path, path, 1, general(s.Pending, n))
	addToDiagonal(s.Pending, n, -expected)
}

// reshape applies the pending change, moves the new variances into the scales, and decomposes the correlations.
func (s *Strategy) reshape() {
	n := len(s.axes)
	if floats.Norm(s.Pending, 2) > mostShrinking { // which bounds every eigenvalue
		copy(s.square, s.Pending)
		lapack64.Syev(lapack.EVNone, symmetric(s.square, n), s.values, s.work, len(s.work))
		floats.Scale(mostShrinking/max(mostShrinking, -s.values[0]), s.Pending)
	}
	addToDiagonal(s.Pending, n, 1)
	multiply(s.product, s.Root, s.Pending, n)
	multiply(s.square, s.product, s.Root, n)
	clear(s.Pending)

	for i := range s.change {
		s.change[i] = math.Sqrt(s.square[i*(n+1)])
	}
	floats.Mul(s.Scales, s.change)
	for i, deviation := range s.change {
		row := s.square[i*n : (i+1)*n]
		floats.Div(row, s.change)
		floats.Scale(1/deviation, row)
	}
	if !lapack64.Syev(lapack.EVCompute, symmetric(s.square, n), s.values, s.work, len(s.work)) || !(s.values[0] > 0) {
		s.Elongation = math.Inf(1)
		return
	}
	for i, value := range s.values {
		s.values[i] = math.Sqrt(value)
	}
	s.Elongation = s.values[n-1] / s.values[0]
	s.compose(s.Root, floats.MulTo)
	s.compose(s.InverseRoot, floats.DivTo)
}

// compose builds the matrix that multiplies or divides each eigenvector by its value.
func (s *Strategy) compose(dst []float64, apply func(dst, a, b []float64) []float64) {
	n := len(s.axes)
	for i := range n {
		apply(s.product[i*n:(i+1)*n], s.square[i*n:(i+1)*n], s.values)
	}
	blas64.Gemm(blas.NoTrans, blas.Trans, 1, general(s.product, n), general(s.square, n), 0, general(dst, n))
}
