package cma

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
)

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
