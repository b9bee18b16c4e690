package sandwich

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/internal/scatter"
)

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
