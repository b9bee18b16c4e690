package main

import (
	"math"

	"github.com/gpreg/gpreg/internal/vec"
)

// Minimax fits, lowest power first. Errors are in units of 2^-24, and relative
// unless the comment says otherwise.
var (
	// (sin(x)/x - 1) / x^2 in x^2, for |x| <= pi/2 + 0.005; sin is within 0.11.
	sinFit = []float64{-0.1666666, 0.008333067, -0.00019809554, 2.6054656e-06}
	// cos(x) in x^2, for |x| <= pi/2 + 0.005; within 0.92 absolute. It is above
	// -1 for every x.
	cosFit = []float64{1, -0.4999993, 0.041663956, -0.0013855617, 2.3186369e-05}
	// (tan(x)/x - 1) / x^2 in x^2, for |x| <= pi/4 + 0.005; tan is within 0.33.
	tanFit = []float64{0.3333314, 0.1333923, 0.053374898, 0.024562135, 0.0029051085, 0.009514204}
	// (asin(x)/x - 1) / x^2 in x^2, for |x| <= 1/2; asin is within 0.08.
	asinFit = []float64{0.16666752, 0.074953094, 0.04546915, 0.024184778, 0.042158306}
	// acos(x) / sqrt(1-x) in x, on [0, 1]; within 0.47.
	acosFit = []float64{math.Pi / 2, -0.21460322, 0.08903804, -0.050490163, 0.031723574, -0.018235119,
		0.0074649607, -0.0014809208}
	// (atan(x)/x - 1) / x^2 in x^2, for |x| <= 1; atan is within 0.28.
	atanFit = []float64{-0.33333153, 0.19993769, -0.14211024, 0.10665893, -0.075519934, 0.043209426,
		-0.01636652, 0.0029203598}
)

func (g *generator) trigonometricKernels() {
	g.unaryKernel(vec.Sin, "sin", sin)
	g.unaryKernel(vec.Cos, "cos", cos)
	g.unaryKernel(vec.Tan, "tan", tan)
	g.unaryKernel(vec.Asin, "asin", asin)
	g.unaryKernel(vec.Acos, "acos", acos)
	g.unaryKernel(vec.Atan, "atan", atan)
}

// rounder, added to a number below 2^22, leaves the nearest integer in the low
// bits of the sum.
const rounder = 3 << 22

// reduce returns x less the nearest multiple of period, and a sign bit that is
// set where the multiple is odd. The remainder is NaN if x is not finite, and
// may be of any size if x is huge.
func reduce(x *value, period float64) (remainder, odd *value) {
	rounded := fma(x, number(1/period), number(rounder))
	multiple := sub(rounded, number(rounder))
	head := float64(float32(period))
	remainder = fma(multiple, number(head-period), fma(multiple, number(-head), x))
	return remainder, shiftLeft(rounded, 31)
}

func sin(x *value) *value {
	r, odd := reduce(x, math.Pi)
	return greater(number(-1), lesser(number(1), oddPolynomial(xor(r, odd), sinFit)))
}

func cos(x *value) *value {
	r, odd := reduce(x, math.Pi)
	return xor(lesser(number(1), polynomial(mul(r, r), cosFit)), odd)
}

// tan uses tan(r + pi/2) = -1/tan(r).
func tan(x *value) *value {
	r, odd := reduce(x, math.Pi/2)
	t := oddPolynomial(clamp(r, -1, 1), tanFit)
	return add(choose(odd, quotient(number(-1), t), t), taint(x))
}

// asin uses asin(a) = pi/2 - 2*asin(sqrt((1-a)/2)) above 1/2, which is just
// where that root is the lesser.
func asin(x *value) *value {
	a := abs(x)
	root := sqrt(fma(a, number(-0.5), number(0.5)))
	p := oddPolynomial(lesser(a, root), asinFit)
	return xor(choose(compare(a, above, number(0.5)), fma(p, number(-2), number(math.Pi/2)), p), signOf(x))
}

func acos(x *value) *value {
	a := abs(x)
	p := mul(sqrt(sub(number(1), a)), polynomial(a, acosFit))
	return choose(x, sub(number(math.Pi), p), p)
}

// atan uses atan(a) = pi/2 - atan(1/a) above 1.
func atan(x *value) *value {
	a := abs(x)
	p := oddPolynomial(quotient(lesser(a, number(1)), greater(a, number(1))), atanFit)
	return withSignOf(choose(compare(a, above, number(1)), sub(number(math.Pi/2), p), p), x)
}

// withSignOf completes an odd function that has a limit at infinity: it gives
// the magnitude x's sign, and makes it NaN where x is not finite.
func withSignOf(magnitude, x *value) *value { return xor(add(magnitude, taint(x)), signOf(x)) }
