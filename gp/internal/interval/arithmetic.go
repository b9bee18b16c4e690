package interval

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

// These operators are not in trees. They arise in derivatives, and in rewriting.
const (
	opStep  tree.Op = 255 - iota // 0 below zero, and 1 above
	opSpike                      // the slope of a step, which is unknown at zero
	opJump                       // the slope of floor
	opHull                       // x itself, as a node of its own
	opShare                      // x/(x + y), where neither is negative
)

var (
	infinity = math.Inf(1)
	// whole also encloses an operator that may have no value somewhere in its arguments.
	whole = Interval{-infinity, infinity}
)

func (x Interval) isFinite() bool          { return x.Low > -infinity && x.High < infinity }
func (x Interval) has(value float64) bool  { return x.Low <= value && value <= x.High }
func (x Interval) straddlesZero() bool     { return x.Low < 0 && x.High > 0 }
func (x Interval) isIn(y Interval) bool    { return x.Low >= y.Low && x.High <= y.High }
func (x Interval) width() float64          { return x.High - x.Low }
func (x Interval) clamp(v float64) float64 { return min(max(v, x.Low), x.High) }

// signed returns x, or its negative if sign is.
func (x Interval) signed(sign float64) Interval {
	if sign < 0 {
		return Interval{-x.High, -x.Low}
	}
	return x
}

// meet intersects two enclosures of one value. If rounding has parted them, it returns the nearer end of y.
func (x Interval) meet(y Interval) Interval {
	if x.isIn(y) {
		return x
	}
	return Interval{y.clamp(x.Low), y.clamp(x.High)}
}

// enclose returns an interval that holds an operator's values. A unary operator ignores y.
func enclose(op tree.Op, x, y Interval) Interval {
	// An end that overflowed inwards becomes the largest number, so that no later sum is NaN.
	v := image(op, x, y)
	if v.Low > math.MaxFloat64 {
		v.Low = math.MaxFloat64
	}
	if v.High < -math.MaxFloat64 {
		v.High = -math.MaxFloat64
	}
	if !(v.Low <= v.High) {
		if v.Low > v.High { // A library function may not be monotone in its last digit.
			return Interval{v.High, v.Low}
		}
		return whole
	}
	return v
}

// risingFunctions has the operators that never fall, so that the ends of an interval give the ends of its image.
var risingFunctions = [256]func(float64) float64{
	tree.Exp: math.Exp, tree.Log: math.Log, tree.Log10: math.Log10, tree.Asin: math.Asin, tree.Atan: math.Atan,
	tree.Sinh: math.Sinh, tree.Tanh: math.Tanh, tree.Erf: math.Erf, tree.Floor: math.Floor,
	tree.Step: func(x float64) float64 { return tree.Step.Apply(max(-1, min(x, 1)), 0) },
}

// jumping has the operators whose values skip from one whole number to another.
var jumping = tree.NewOpSet(tree.Floor, tree.Step)

// image has NaN at an end that is outside the operator's domain.
func image(op tree.Op, x, y Interval) Interval {
	switch op {
	case tree.Add:
		return Interval{x.Low + y.Low, x.High + y.High}
	case tree.Sub:
		return Interval{x.Low - y.High, x.High - y.Low}
	case tree.Mul:
		return product(x, y)
	case tree.Div:
		return quotient(x, y)
	case tree.Pow:
		return power(x, y)
	case tree.Min:
		return Interval{min(x.Low, y.Low), min(x.High, y.High)}
	case tree.Max:
		return Interval{max(x.Low, y.Low), max(x.High, y.High)}
	case tree.Neg:
		return x.signed(-1)
	case tree.Abs:
		return absolute(x)
	case tree.Sin:
		return wave(math.Sin, x, math.Pi/2)
	case tree.Cos:
		return wave(math.Cos, x, 0)
	case tree.Tan:
		if wave(math.Cos, x, 0).has(0) {
			return whole
		}
		return rising(math.Tan, x)
	case tree.Sqrt:
		return Interval{math.Sqrt(x.Low), math.Sqrt(x.High)}
	case tree.Acos:
		return Interval{math.Acos(x.High), math.Acos(x.Low)}
	case tree.Cosh:
		return rising(math.Cosh, absolute(x))
	case opStep:
		return step(x)
	case opSpike:
		if x.has(0) {
			return whole
		}
		return Interval{}
	case opJump:
		if math.Floor(x.Low) != math.Floor(x.High) {
			return Interval{0, infinity}
		}
		return Interval{}
	case opHull:
		return x
	case opShare:
		return Interval{x.Low / (x.Low + y.High), x.High / (x.High + y.Low)}
	}
	if f := risingFunctions[op]; f != nil {
		return rising(f, x)
	}
	return whole
}

// apply computes an operator at a point.
func apply(op tree.Op, x, y float64) float64 {
	switch op {
	case tree.Pow:
		return pow(x, y) + 0*x + 0*y
	case opStep:
		return (1 + x/math.Abs(x)) / 2
	case opJump:
		return 0 * x
	case opSpike:
		return 0 / x
	case opHull:
		return x
	case opShare:
		return x / (x + y)
	}
	return op.Apply(x, y)
}

func rising(f func(float64) float64, x Interval) Interval { return Interval{f(x.Low), f(x.High)} }

func absolute(x Interval) Interval {
	return Interval{max(x.Low, -x.High, 0), max(-x.Low, x.High)}
}

// step ignores a zero at one end of x, since a slope at a single point moves nothing.
func step(x Interval) Interval {
	switch {
	case x.Low >= 0 && x.High > 0:
		return Interval{1, 1}
	case x.High <= 0 && x.Low < 0:
		return Interval{}
	}
	return Interval{0, 1}
}

// times takes 0 times infinity as 0, since an infinite end stands for numbers that are large but finite.
func times(x, y float64) float64 {
	if x == 0 || y == 0 {
		return 0
	}
	return x * y
}

func product(x, y Interval) Interval {
	if x.High <= 0 {
		x, y = x.signed(-1), y.signed(-1)
	}
	switch {
	case x.Low >= 0 && y.Low >= 0:
		return Interval{times(x.Low, y.Low), times(x.High, y.High)}
	case x.Low >= 0 && y.High <= 0:
		return Interval{times(x.High, y.Low), times(x.Low, y.High)}
	case x.Low >= 0:
		return Interval{times(x.High, y.Low), times(x.High, y.High)}
	}
	return Interval{min(times(x.Low, y.High), times(x.High, y.Low)), max(times(x.Low, y.Low), times(x.High, y.High))}
}

func quotient(x, y Interval) Interval {
	if y.High <= 0 {
		x, y = x.signed(-1), y.signed(-1)
	}
	switch {
	case y.Low < 0 || y.High == 0:
		return whole
	case y.Low == 0:
		return product(x, Interval{1 / y.High, infinity})
	case x.Low >= 0:
		return Interval{x.Low / y.High, x.High / y.Low}
	case x.High <= 0:
		return Interval{x.Low / y.Low, x.High / y.High}
	}
	return Interval{x.Low / y.Low, x.High / y.Low}
}

func isWhole(x float64) bool { return x == math.Floor(x) }

// pow spares the commonest power the cost of math.Pow.
func pow(x, y float64) float64 {
	if y == 2 {
		return x * x
	}
	return math.Pow(x, y)
}

func power(x, y Interval) Interval {
	if n := y.Low; n == y.High {
		switch {
		case x.Low < 0 && !isWhole(n) || n < 0 && x.straddlesZero():
			return whole
		case x.Low < 0 && !isWhole(n/2) && n > 0:
			return Interval{pow(x.Low, n), pow(x.High, n)}
		case x.Low < 0 && !isWhole(n/2):
			return power(x.signed(-1), y).signed(-1)
		}
		if x = absolute(x); n < 0 {
			return Interval{pow(x.High, n), pow(x.Low, n)}
		}
		return Interval{pow(x.Low, n), pow(x.High, n)}
	}
	if x.Low < 0 {
		return whole
	}
	x = absolute(x) // A negative zero would give a negative infinity.
	a, b, c, d := pow(x.Low, y.Low), pow(x.Low, y.High), pow(x.High, y.Low), pow(x.High, y.High)
	return Interval{min(a, b, c, d), max(a, b, c, d)}
}

// wave encloses a sine or a cosine, given the place of one of its crests.
func wave(f func(float64) float64, x Interval, crest float64) Interval {
	const largestAngle = 1e8 // Beyond this, rounding could hide a crest.
	if x.Low != x.High && (x.width() >= 2*math.Pi || math.Abs(x.Low) > largestAngle) {
		return Interval{-1, 1}
	}
	a, b := f(x.Low), f(x.High)
	v := Interval{min(a, b), max(a, b)}
	passes := func(angle float64) bool {
		return math.Floor((x.Low-angle)/(2*math.Pi)) != math.Floor((x.High-angle)/(2*math.Pi))
	}
	if passes(crest) {
		v.High = 1
	}
	if passes(crest + math.Pi) {
		v.Low = -1
	}
	return v
}
