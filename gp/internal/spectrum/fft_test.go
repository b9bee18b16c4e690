package spectrum

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
)

func randomCells(size int) (cells []complex128) {
	r := rand.New(rand.NewPCG(1, 1))
	for range size {
		cells = append(cells, complex(r.NormFloat64(), r.NormFloat64()))
	}
	return cells
}

func TestFFTAgreesWithGonum(t *testing.T) {
	for _, size := range []int{4, 16, smallGrid, largeGrid} {
		cells := randomCells(size)
		want := fourier.NewCmplxFFT(size).Coefficients(nil, cells)
		if !cmplxs.EqualApprox(newFFT(size).transform(cells), want, 1e-10) {
			t.Errorf("the transforms of %d values differ", size)
		}
	}
}

func BenchmarkFFT(b *testing.B) {
	cells := randomCells(smallGrid)
	own, general, scratch := newFFT(smallGrid), fourier.NewCmplxFFT(smallGrid), slices.Clone(cells)
	b.Run("own", func(b *testing.B) {
		for b.Loop() {
			copy(scratch, cells)
			own.transform(scratch)
		}
	})
	b.Run("gonum", func(b *testing.B) {
		for b.Loop() {
			general.Coefficients(scratch, cells)
		}
	})
}
