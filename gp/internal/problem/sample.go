package problem

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Draw returns wanted distinct numbers below n, or all of them, in random order.
// below draws one number below its argument.
func Draw(n, wanted int, below func(int) int) []int {
	// A shuffle of the first places only, with the displaced numbers in a map.
	picks, moved := make([]int, min(wanted, n)), make(map[int]int, min(wanted, n))
	at := func(i int) int {
		if number, ok := moved[i]; ok {
			return number
		}
		return i
	}
	for i := range picks {
		j := i + below(n-i)
		picks[i], moved[j] = at(j), at(i)
	}
	return picks
}

// Thinned returns the problem on about so many of its rows, with its scales and the ends of its ranges.
func (p *Problem) Thinned(rows int) *Problem {
	picks := Draw(p.Rows(), rows, rand.New(rand.NewPCG(4, 4)).IntN)
	for _, feature := range p.Features {
		picks = append(picks, feature.edgeRows[:]...)
	}
	slices.Sort(picks)
	picks = slices.Compact(picks)
	thin := func(c Column) Column {
		values := make([]float64, len(picks))
		for i, row := range picks {
			values[i] = c.Values[row]
		}
		thinned := describe(values)
		thinned.Scale = c.Scale
		return thinned
	}
	thinned := &Problem{Target: thin(p.Target), Ops: p.Ops, MaxSize: p.MaxSize, DistinctRows: len(picks)}
	for _, feature := range p.Features {
		thinned.Features = append(thinned.Features, thin(feature))
	}
	return thinned
}

// Rounding returns the root mean square error that writing the column with its
// number of digits has put into it. A column may have been written to some
// decimal places or to some significant digits; each value is held to whichever
// is coarser.
func (c *Column) Rounding() float64 {
	const looks = 1000
	stride := max(len(c.Values)/looks, 1)
	finest, mostDigits, exponents := math.MaxInt, 0, []int(nil)
	for i := 0; i < len(c.Values); i += stride {
		if c.Values[i] == 0 {
			continue
		}
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(math.Abs(c.Values[i]), 'e', -1, 64), "e")
		digits := max(len(mantissa)-1, 1)
		exponent, _ := strconv.Atoi(power)
		finest, mostDigits, exponents = min(finest, exponent-digits+1), max(mostDigits, digits), append(exponents, exponent)
	}
	rms := 0.0
	for _, exponent := range exponents {
		rms = math.Hypot(rms, math.Pow10(max(finest, exponent-mostDigits+1)))
	}
	return rms / math.Sqrt(12*float64(max(len(exponents), 1)))
}

// RoundingLoss returns the loss at which a formula is exact but for the rounding
// of the data, or 0 where that is too coarse to tell a law from a good fit.
func (p *Problem) RoundingLoss() float64 {
	const (
		coarsest  = 1e-9
		allowance = 30 // the features are rounded too
		leastRows = 30
	)
	if loss := math.Pow(p.Target.Rounding()/p.Target.Deviation, 2); loss < coarsest && p.Rows() >= leastRows {
		return allowance * loss
	}
	return 0
}

// ExactLoss returns the least loss that float64 can tell from zero.
func (p *Problem) ExactLoss() float64 {
	return max(1e-22, math.Pow(1e-15*(p.Target.RMS()/p.Target.Deviation), 2))
}

// IsExact reports whether an error is no more than rounding, in the arithmetic or in the data.
func (p *Problem) IsExact(rmse float64) bool {
	const slack = 100 // a search judges exactness on a sample
	return rmse == 0 || math.Pow(rmse/p.Target.Deviation, 2) <= slack*max(p.ExactLoss(), p.RoundingLoss())
}
