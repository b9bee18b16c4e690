// Package scatter describes how measurements lie around a formula, alike in a fit and in a saved model.
package scatter

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Law is the distribution of a measurement's error, whose standard deviation is Deviation times its row's Scale.
type Law struct {
	Deviation float64 `json:"deviation"`
	// Errors are of one size if Power is 0. Otherwise their variance follows |value|^(2*Power) + Floor^(2*Power).
	Power float64 `json:"power"`
	Floor float64 `json:"floor"`
	// Drift is the correlation of each error with that of the row before, and Shared is that between repeats.
	Drift  float64 `json:"drift"`
	Shared float64 `json:"shared"`
	// Freedom is the degrees of freedom of Deviation. It is 0 if error bars give that, so that it is not estimated.
	Freedom float64 `json:"degrees_of_freedom,omitempty"`

	// IsLog is true if an error is the logarithm of measurement over prediction, times the prediction.
	IsLog bool `json:"logarithmic,omitempty"`
	// The variance falls as this power of a row's weight. It is 1 if the weights are inverse variances.
	WeightPower float64 `json:"weight_power,omitempty"`
	// These stand in for a row that has no weight or no error bar. They are 0 if the fit had none either.
	TypicalWeight float64 `json:"typical_weight,omitempty"`
	TypicalSigma  float64 `json:"typical_sigma,omitempty"`

	// Centre is the mean error, in standard deviations. A loss such as a quantile's leaves it away from 0.
	Centre float64 `json:"centre,omitempty"`
	// Quantiles pairs rising shares with the errors below which they lie, in standard deviations from Centre.
	// Errors are taken to be normal if there are none.
	Quantiles [][2]float64 `json:"quantiles,omitempty"`
	// Growths are the ways in which the errors may grow, where the rows are too few to settle that.
	Growths []Growth `json:"growths,omitempty"`
	// TestDeviation is Deviation as held-out rows show it.
	TestDeviation float64 `json:"test_deviation,omitempty"`
}

// Growth is a size of the errors, with its posterior probability.
type Growth struct {
	Weight    float64 `json:"weight"`
	Deviation float64 `json:"deviation"`
	Power     float64 `json:"power"`
	Floor     float64 `json:"floor"`
}

// AveragedDeviation returns the standard deviation at a value, averaged over Growths. It is 0 if there are none.
func (l *Law) AveragedDeviation(value float64) (deviation float64) {
	for _, g := range l.Growths {
		law := Law{Power: g.Power, Floor: g.Floor}
		deviation = math.Hypot(deviation, math.Sqrt(g.Weight)*g.Deviation*law.Scale(value, 0, 0))
	}
	return deviation
}

// Check returns the first fault in a law that was read from a file.
func (l *Law) Check() error {
	least := min(l.Deviation, l.Power, l.Floor, l.TypicalWeight, l.TypicalSigma, l.TestDeviation)
	for _, g := range l.Growths {
		least = min(least, g.Weight, g.Deviation, g.Power, g.Floor)
	}
	if least < 0 {
		return errors.New("a size, a weight or a power is negative")
	}
	if l.Freedom < 1 && l.Freedom != 0 {
		return errors.New("degrees_of_freedom is below 1")
	}
	last := [2]float64{0, math.Inf(-1)}
	for _, q := range l.Quantiles {
		if q[0] <= last[0] || q[0] >= 1 || q[1] < last[1] {
			return errors.New("the quantiles must rise, with shares between 0 and 1")
		}
		last = q
	}
	if len(l.Quantiles) > 0 && !(l.Quantiles[0][0] < 0.5 && last[0] > 0.5) {
		return errors.New("the quantiles must lie on both sides of the median")
	}
	return nil
}

// Scale returns the relative size of a row's error. A weight or an error bar that is not above 0 is taken as typical.
func (l *Law) Scale(value, weight, sigma float64) float64 {
	orTypical := func(own, typical float64) float64 {
		if own > 0 && typical > 0 {
			return own
		}
		return cmp.Or(typical, 1)
	}
	scale := orTypical(sigma, l.TypicalSigma) * math.Pow(orTypical(weight, l.TypicalWeight), -l.WeightPower/2)
	if l.Power == 0 {
		return scale
	}
	return scale * math.Hypot(math.Pow(math.Abs(value), l.Power), math.Pow(l.Floor, l.Power))
}

// Residual returns the error of a measurement.
func (l *Law) Residual(value, measured float64) float64 {
	if l.IsLog {
		return value * math.Log(measured/value)
	}
	return measured - value
}

// Measurement is the inverse of Residual.
func (l *Law) Measurement(value, residual float64) float64 {
	if !l.IsLog {
		return value + residual
	} else if value <= 0 {
		return math.NaN()
	}
	return value * math.Exp(residual/value)
}

// Reach returns the critical value of a two-sided interval: how many standard errors on each side of an estimate hold
// the truth in a share of cases.
func (l *Law) Reach(share float64) float64 {
	const asNormal = 1e9
	if l.Freedom == 0 || l.Freedom > asNormal {
		return distuv.UnitNormal.Quantile((1 + share) / 2)
	}
	return distuv.StudentsT{Sigma: 1, Nu: l.Freedom}.Quantile((1 + share) / 2)
}

// Range returns the ends of the central share of the errors, in standard deviations from Centre.
func (l *Law) Range(share float64) (low, high float64) {
	if len(l.Quantiles) == 0 {
		return -l.Reach(share), l.Reach(share)
	}
	return l.quantile((1 - share) / 2), l.quantile((1 + share) / 2)
}

// quantile interpolates as a normal probability plot does. Beyond the ends, the tails are normal ones.
func (l *Law) quantile(share float64) float64 {
	score, below := distuv.UnitNormal.Quantile, l.Quantiles[0]
	for _, above := range l.Quantiles[1:] {
		if below[0] <= share && share <= above[0] {
			return below[1] + (above[1]-below[1])*(score(share)-score(below[0]))/(score(above[0])-score(below[0]))
		} else if share > above[0] {
			below = above
		}
	}
	slope := max(below[1]/score(below[0]), 1)
	return below[1] + slope*(score(share)-score(below[0]))
}
