package sandwich

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/internal/scatter"
)

const (
	// leastShare keeps a row that the fit must pass through from having its residual blown up.
	leastShare = 0.01
	// outlierDeviations is where a loss that tolerates outliers stops counting them into the deviation.
	outlierDeviations = 4
	// chiSquaredAlarm is the chance that true error bars are found too small.
	chiSquaredAlarm = 0.01
	// leastForQuantiles is the independent rows from which the residuals tell their own tails better than a normal law.
	leastForQuantiles = 200
)

// tailShares are the probabilities at which quantiles are stored, on each side of the median.
var tailShares = []float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25}

// measureSpread returns the deviation of residuals that were divided by their scales, and sets their centre. Each
// has the given share of its error's variance.
func (e *estimator) measureSpread(z, shares []float64) (deviation float64) {
	kept, expected := slices.Clone(z), floats.Sum(shares)
	if !e.isLeastSquares() {
		errors := e.errorsBehind(z, shares)
		median, cut := quantile(errors, 0.5), outlierDeviations*robustDeviation(errors)
		// Where most rows are met exactly, only a loss that is meant for outliers takes all the others for such.
		if cut > 0 || e.Measure.IsRobust() {
			kept = slices.DeleteFunc(kept, func(x float64) bool { return math.Abs(x-median) > cut })
		}
		if len(kept) <= e.Constants {
			kept = slices.Clone(z)
		}
		expected *= float64(len(kept)) / float64(len(z))
	}
	centre := 0.0
	if e.isOffCentre() {
		centre = stat.Mean(kept, nil)
		floats.AddConst(-centre, kept)
	}
	if deviation = floats.Norm(kept, 2) / math.Sqrt(max(expected-e.idle, leastShare)); deviation > 0 {
		e.law.Centre = centre / deviation
	}
	return deviation
}

// trustErrorBars takes the bars as the errors' true size, unless the chi-squared test finds them too small.
func (e *estimator) trustErrorBars() {
	l := &e.law
	if e.Measure.Kind != loss.Squared || e.Measure.Sigmas == nil || e.Measure.Weights != nil {
		return
	}
	if (distuv.ChiSquared{K: l.Freedom}).Survival(l.Freedom*l.Deviation*l.Deviation) > chiSquaredAlarm {
		l.Deviation, l.Freedom = 1, 0
	}
}

// quantilesOf returns the quantiles that some sorted errors are enough to show, from a centre and in a unit.
func quantilesOf(errors []float64, centre, unit float64) (quantiles [][2]float64) {
	const leastBeyond = 3
	shares := []float64{0.5}
	for _, share := range tailShares {
		if share*float64(len(errors)) >= leastBeyond {
			shares = append(shares, share, 1-share)
		}
	}
	for _, share := range sorted(shares) {
		quantiles = append(quantiles, [2]float64{share, math.Round(1e4*(quantile(errors, share)/unit-centre)) / 1e4})
	}
	return quantiles
}

// quantile uses Weibull's plotting positions, at which a new draw falls below the result with just that chance.
func quantile(sorted []float64, share float64) float64 {
	at, part := math.Modf(min(max(share*float64(len(sorted)+1)-1, 0), float64(len(sorted)-1)))
	below, above := sorted[int(at)], sorted[min(int(at)+1, len(sorted)-1)]
	return below + part*(above-below)
}

// robustDeviation estimates the deviation of normal values, whatever the farthest quarter of them are.
func robustDeviation(values []float64) float64 {
	const share, normalQuantile = 0.75, 1.1503
	sizes := sorted(values)
	median := quantile(sizes, 0.5)
	for i, x := range sizes {
		sizes[i] = math.Abs(x - median)
	}
	return quantile(sorted(sizes), share) / normalQuantile
}

func rms(values []float64) float64 { return floats.Norm(values, 2) / math.Sqrt(float64(len(values))) }

func sorted(values []float64) []float64 { return slices.Sorted(slices.Values(values)) }

// TestDeviation returns a law's deviation on held-out rows, or NaN if the formula has no value on some row. If mayStray
// is set, it leaves out strays as the fit did. span has the least and the greatest target that the fit kept.
func TestDeviation(law *scatter.Law, m loss.Measure, values []float64, span [2]float64, mayStray bool) float64 {
	z := scalesOf(law, m, values)
	for i, scale := range z {
		z[i] = law.Residual(values[i], m.Target[i])/scale - law.Centre*law.Deviation
	}
	if !mayStray || floats.HasNaN(z) {
		return rms(z)
	}
	sizes := make([]float64, len(z))
	for i, x := range z {
		sizes[i] = math.Abs(x)
	}
	usual := usualMisses(sorted(sizes), law.Deviation)
	cut := max(usual[len(usual)-1], outlierDeviations*max(law.Deviation, rms(usual)))
	low, high := span[0], span[1]
	for i, y := range m.Target {
		if sizes[i] <= cut {
			low, high = min(low, y), max(high, y)
		}
	}
	// A wild prediction is the formula's fault, and no stray.
	var kept []float64
	for i, value := range values {
		if sizes[i] <= cut || value < low-(high-low) || value > high+(high-low) {
			kept = append(kept, z[i])
		}
	}
	return rms(kept)
}

// usualMisses returns the sorted sizes of the misses that cannot be strays. A few rows may draw more than their share
// of strays, so any minority is suspect if a wide gap parts it from the rest. Overfitting leaves no such gap.
func usualMisses(sizes []float64, deviation float64) []float64 {
	const farDeviations, gap = 10, 4
	// Even a handful of rows may hold one stray.
	usual := len(sizes) - max(int(noise.MostStrays*float64(len(sizes))), min(len(sizes)/4, 1))
	for i := len(sizes)/2 + 1; i < usual; i++ {
		if sizes[i] > max(farDeviations*deviation, gap*sizes[i-1]) {
			return sizes[:i]
		}
	}
	return sizes[:usual]
}
