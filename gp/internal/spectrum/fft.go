package spectrum

import (
	"math"
	"math/cmplx"
)

// fft is Stockham's fast Fourier transform, for lengths that are powers of 4. A search spends most of its time here,
// and this is several times as fast as gonum's, which serves any length.
type fft struct {
	twiddles, spare []complex128
}

func newFFT(size int) *fft {
	f := &fft{make([]complex128, size), make([]complex128, size)}
	f.twiddles[0] = 1
	for done := 1; done < size; done *= 2 {
		turn := cmplx.Rect(1, -2*math.Pi*float64(done)/float64(size))
		for k, twiddle := range f.twiddles[:done] {
			f.twiddles[done+k] = twiddle * turn
		}
	}
	return f
}

// transform returns the coefficients of x, which it overwrites. They last until the next call.
func (f *fft) transform(x []complex128) []complex128 {
	y, quarter := f.spare, len(x)/4
	for stride := 1; stride < len(x); stride *= 4 {
		for first := 0; first < quarter; first += stride {
			w1, w2, w3 := f.twiddles[first], f.twiddles[2*first], f.twiddles[3*first]
			for from, to := first, 4*first; from < first+stride; from, to = from+1, to+1 {
				a, b, c, d := x[from], x[from+quarter], x[from+2*quarter], x[from+3*quarter]
				turned := complex(imag(b)-imag(d), real(d)-real(b))
				y[to], y[to+stride] = a+c+(b+d), w1*(a-c+turned)
				y[to+2*stride], y[to+3*stride] = w2*(a+c-(b+d)), w3*(a-c-turned)
			}
		}
		x, y = y, x
	}
	return x
}
