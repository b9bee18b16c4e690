package main

import (
	"math"

	"github.com/gpreg/gpreg/internal/vec"
)

// Minimax fits, lowest power first. Errors are in units of 2^-24, and relative
// unless the comment says otherwise.
var (
	// 2^x on [0, 1]; within 1.52, and closer at the ends, where pieces meet.
	exp2Fit = []float64{1, 0.69315165, 0.24016027, 0.05581514, 0.008995812, 0.0018770958}
	// log(1+x) / x, for 1+x in [sqrt(1/2), sqrt(2)]; within 3.01.
	logFit = []float64{1, -0.5000032, 0.33334714, -0.24971287, 0.1990692, -0.17242661, 0.16180107, -0.100835145}
	// (sinh(x)/x - 1) / x^2 in x^2, for |x| <= 1; sinh is within 0.40.
	sinhFit = []float64{0.16666716, 0.008330271, 0.0002037334}
	// (tanh(x)/x - 1) / x^2 in x^2, for |x| <= 5/8; tanh is within 0.08.
	tanhFit = []float64{-0.3333328, 0.13331406, -0.053736515, 0.020628167, -0.005692296}
	// erf(x) / x in x^2, for |x| <= 1; within 0.90.
	erfFit = []float64{1.1283791, -0.3761224, 0.112794094, -0.026687842, 0.004888668, -0.0005508065}
	// log2(erfc(x)) in x-1, on [1, 4]; erfc is within 0.27 absolute.
	erfcFit = []float64{-2.6684167, -3.807215, -1.2165031, -0.059225075, 0.013055745, -0.0016700733}
)

// The layout of a float32.
const (
	mantissaBits   = 23
	exponentBias   = 127
	smallestNormal = 1 << mantissaBits
	infinity       = 0xff << mantissaBits
)

func (g *generator) exponentialKernels() {
	g.unaryKernel(vec.Exp, "exp", exp)
	g.unaryKernel(vec.Log, "log", func(x *value) *value { return or(logarithm(x, 1), outsideLogDomain(x)) })
	g.unaryKernel(vec.Log10, "log10", func(x *value) *value { return or(logarithm(x, math.Log10E), outsideLogDomain(x)) })
	g.binaryKernel(vec.Pow, "pow", pow)
	g.unaryKernel(vec.Sinh, "sinh", sinh)
	g.unaryKernel(vec.Cosh, "cosh", cosh)
	g.unaryKernel(vec.Tanh, "tanh", tanh)
	g.unaryKernel(vec.Erf, "erf", erf)
}

// exponential returns two factors of 2^(x*rate + shift): one in [1, 2], and a
// power of two that saturates at zero and infinity. It hides a non-finite x.
func exponential(x *value, rate float64, shift int) (mantissa, scale *value) {
	// These limits put the whole part at the exponent of zero, or of infinity.
	x = clamp(x, (-126.5-float64(shift))/rate, (128.5-float64(shift))/rate)
	var whole, fraction *value
	if rate == 1 {
		whole = floor(x)
		fraction = sub(x, whole)
	} else {
		whole = floor(mul(x, number(rate)))
		fraction = fms(x, number(rate), whole)
	}
	biased := add(whole, number(float64(rounder+exponentBias+shift)))
	return polynomial(fraction, exp2Fit), shiftLeft(biased, mantissaBits)
}

func exp(x *value) *value {
	mantissa, scale := exponential(x, math.Log2E, 0)
	return fma(mantissa, scale, taint(x))
}

// logarithm returns factor*log(x) for a positive, normal x. It splits x into a
// power of two and a mantissa around 1, so that nothing cancels near x = 1.
func logarithm(x *value, factor float64) *value {
	fit := make([]float64, len(logFit))
	for i, c := range logFit {
		fit[i] = factor * c
	}
	exponent := and(subInteger(x, number(math.Sqrt2/2)), bits(signBit|infinity))
	f := sub(subInteger(x, exponent), number(1))
	return fma(polynomial(f, fit), f, mul(toFloat(exponent), number(factor*math.Ln2/(1<<mantissaBits))))
}

// outsideLogDomain is a mask, and so NaN, unless x is positive, normal and
// finite. The addition moves just those values to the bottom of the integers.
func outsideLogDomain(x *value) *value {
	const offset = signBit - smallestNormal
	return greaterInteger(addInteger(x, bits(offset)), bits(infinity-1+offset))
}

func pow(x, y *value) *value {
	// Taking |x| twice is cheaper than holding it in registers.
	isZero := compare(abs(x), below, bits(smallestNormal))
	log2 := choose(isZero, number(math.Inf(-1)), logarithm(abs(x), math.Log2E))
	// The mask turns the NaN of 0^0 into an exponent of zero.
	exponent := and(mul(log2, y), compare(y, unequal, number(0)))
	mantissa, scale := exponential(exponent, 1, 0)
	magnitude := fma(mantissa, scale, mul(taint(x), y))

	// Too large a y converts to an even integer, as it should.
	sign := and(shiftLeft(toInteger(y), 31), x)
	undefined := and(compare(floor(y), unequal, y), compare(x, below, number(0)))
	return or(or(magnitude, sign), undefined)
}

// halfExp returns exp(a)/2, which is finite a little beyond where exp(a) is.
func halfExp(a *value) *value { return mul(exponential(a, math.Log2E, -1)) }

func sinh(x *value) *value {
	a := abs(x)
	h := halfExp(a)
	far := sub(h, quotient(number(0.25), h))
	return xor(choose(compare(a, below, number(1)), oddPolynomial(a, sinhFit), far), signOf(x))
}

func cosh(x *value) *value {
	h := halfExp(abs(x))
	return add(h, quotient(number(0.25), h))
}

func tanh(x *value) *value {
	a := abs(x)
	mantissa, scale := exponential(a, 2*math.Log2E, 0)
	far := add(quotient(number(-2), fma(mantissa, scale, number(1))), number(1))
	return withSignOf(choose(compare(a, below, number(0.625)), oddPolynomial(a, tanhFit), far), x)
}

func erf(x *value) *value {
	a := lesser(abs(x), number(4))
	beyondOne := sub(a, number(1))
	far := sub(number(1), mul(exponential(polynomial(beyondOne, erfcFit), 1, 0)))
	near := mul(polynomial(mul(a, a), erfFit), a)
	return withSignOf(choose(beyondOne, near, far), x)
}
