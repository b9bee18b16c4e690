package problem

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/gp/internal/loss"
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

// Thinned returns the problem on about so many of its rows, with its scales, the ends of its ranges and some of every group.
func (p *Problem) Thinned(rows int) *Problem {
	const leastOfGroup = 32
	picks := Draw(p.Rows(), rows, rand.New(rand.NewPCG(4, 4)).IntN)
	for _, feature := range p.Features {
		picks = append(picks, feature.edgeRows[:]...)
	}
	met := make([]int, p.GroupCount)
	for row, group := range p.Groups {
		if met[group]++; met[group] <= leastOfGroup {
			picks = append(picks, row)
		}
	}
	slices.Sort(picks)
	picks = slices.Compact(picks)
	thin := func(c Column) Column {
		thinned := describe(loss.Gather(c.Values, picks))
		thinned.Scale = c.Scale
		return thinned
	}
	thinned := *p
	thinned.Target, thinned.Observed, thinned.Features = thin(p.Target), thin(p.Observed), nil
	thinned.Truth, thinned.Groups, thinned.DistinctRows = p.Truth.Pick(picks), loss.Gather(p.Groups, picks), min(len(picks), p.DistinctRows)
	for _, feature := range p.Features {
		thinned.Features = append(thinned.Features, thin(feature))
	}
	if p.Weights != nil {
		thinned.setWeights(loss.Gather(p.Weights, picks))
	}
	return &thinned
}

// Rounding returns the root mean square error that writing the column with its
// number of digits has put into it. A column may have been written to some
// decimal places or to some significant digits; each value is held to whichever
// is coarser.
func (c *Column) Rounding() float64 { return c.rounding(nil) }

func (c *Column) rounding(weights []float64) float64 {
	const looks = 1000
	stride := max(len(c.Values)/looks, 1)
	finest, mostDigits, exponents, roots := math.MaxInt, 0, []int(nil), []float64(nil)
	for i := 0; i < len(c.Values); i += stride {
		if c.Values[i] == 0 {
			continue
		}
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(math.Abs(c.Values[i]), 'e', -1, 64), "e")
		digits := max(len(mantissa)-1, 1)
		exponent, _ := strconv.Atoi(power)
		finest, mostDigits, exponents = min(finest, exponent-digits+1), max(mostDigits, digits), append(exponents, exponent)
		if roots = append(roots, 1); weights != nil {
			roots[len(roots)-1] = math.Sqrt(weights[i])
		}
	}
	rms := 0.0
	for i, exponent := range exponents {
		rms = math.Hypot(rms, roots[i]*math.Pow10(max(finest, exponent-mostDigits+1)))
	}
	return rms / math.Sqrt(12*float64(max(len(exponents), 1)))
}

// FloorLoss returns the loss that the target's digits, and any noise that is known, would leave to its law.
func (p *Problem) FloorLoss() float64 {
	return math.Pow(max(p.Target.rounding(p.Weights), p.Noise*math.Sqrt(p.meanWeight))/p.Target.Deviation, 2)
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
	const slack = 100 // a search judges exactness on a sample
	return p.Observed.Deviation == 0 || loss <= slack*max(p.ExactLoss(), p.RoundingLoss())
}
