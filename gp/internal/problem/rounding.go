package problem

import (
	"math"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/gp/internal/loss"
)

// digitLooks is how many of a column's values show how it was written.
const digitLooks = 1000

// roundingError returns a function that gives the root mean square error which writing a value of the column has put
// into it. A column may have been written to some decimal places or to some significant digits, and each value is held
// to whichever is coarser.
func (c *Column) roundingError() func(x float64) float64 {
	finest, mostDigits := math.MaxInt, 0
	for i := 0; i < len(c.Values); i += max(len(c.Values)/digitLooks, 1) {
		if c.Values[i] == 0 {
			continue
		}
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(math.Abs(c.Values[i]), 'e', -1, 64), "e")
		digits := max(len(mantissa)-1, 1)
		exponent, _ := strconv.Atoi(power)
		finest, mostDigits = min(finest, exponent-digits+1), max(mostDigits, digits)
	}
	return func(x float64) float64 {
		if x == 0 || mostDigits == 0 {
			return 0
		}
		exponent := int(math.Floor(math.Log10(math.Abs(x))))
		return math.Pow10(max(finest, exponent-mostDigits+1)) / math.Sqrt(12)
	}
}

// RoundingErrors returns the error that the digits of each value leave.
func (c *Column) RoundingErrors() []float64 {
	errors, errorOf := make([]float64, len(c.Values)), c.roundingError()
	for i, x := range c.Values {
		errors[i] = errorOf(x)
	}
	return errors
}

// Rounding returns the root mean square of the rounding errors, with any weights.
func (c *Column) Rounding(weights []float64) float64 {
	errorOf, rms, count := c.roundingError(), 0.0, 0.0
	for i := 0; i < len(c.Values); i += max(len(c.Values)/digitLooks, 1) {
		size := errorOf(c.Values[i]) * math.Sqrt(loss.WeightAt(weights, i))
		rms, count = math.Hypot(rms, size), count+1
	}
	return rms / math.Sqrt(count)
}

// FloorLoss returns the loss that the target's digits, and any noise that is known, would leave to its law.
func (p *Problem) FloorLoss() float64 {
	return math.Pow(max(p.Target.Rounding(p.Weights), p.KnownError*math.Sqrt(p.meanWeight))/p.Target.Deviation, 2)
}

// RoundingLoss returns the loss at which a formula is exact but for the rounding
// of the data, or 0 where that is too coarse to tell a law from a good fit.
func (p *Problem) RoundingLoss() float64 {
	const (
		coarsest  = 1e-9
		allowance = 30 // the features are rounded too
		leastRows = 30
	)
	if loss := p.FloorLoss(); loss < coarsest && p.Rows() >= leastRows {
		return allowance * loss
	}
	return 0
}

// ExactLoss returns the least loss that float64 can tell from zero.
func (p *Problem) ExactLoss() float64 {
	return max(1e-22, math.Pow(1e-15*(p.Target.RMS()/p.Target.Deviation), 2))
}

// IsExact reports whether a loss is no more than rounding, in the arithmetic or in the data.
func (p *Problem) IsExact(loss float64) bool {
	const slack = 100 // A search measures exactness on a sample.
	return p.Observed.Deviation == 0 || loss <= slack*max(p.ExactLoss(), p.RoundingLoss())
}
