package main

import "math"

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

// The layout of a float32.
const (
	mantissaBits   = 23
	exponentBias   = 127
	smallestNormal = 1 << mantissaBits
	infinity       = 0xff << mantissaBits
)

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
