package gp

import (
	"math"
	"slices"
)

// Sums here are taken in units of the largest value, since a formula that is only
// being tried may miss its target by more than a square can hold.

const smallestNormal = 0x1p-1022

// rmsDifference returns the root mean square of a - b, with any weights. It is NaN if any of them is.
func rmsDifference(a, b, weights []float64) float64 {
	largest, squares := 0.0, 0.0
	for i := range a {
		largest = max(largest, math.Abs(a[i]-b[i]))
	}
	if largest == 0 || math.IsInf(largest, 0) {
		return largest
	}
	unit := powerOfTwo(largest)
	for i := range a {
		difference := (a[i] - b[i]) / unit
		if weights != nil {
			difference *= math.Sqrt(weights[i])
		}
		squares += difference * difference
	}
	return math.Sqrt(squares/float64(len(a))) * unit
}

func deviationOf(values []float64) float64 {
	// Measured from the first value, the mean of a constant column is exact.
	unit, sum := powerOfTwo(largestMagnitude(values)), 0.0
	for _, x := range values {
		sum += x/unit - values[0]/unit
	}
	mean := (values[0]/unit + sum/float64(len(values))) * unit
	return rmsDifference(values, slices.Repeat([]float64{mean}, len(values)), nil)
}

func largestMagnitude(values []float64) float64 {
	return max(slices.Max(values), -slices.Min(values))
}

// powerOfTwo returns a factor near |x| that scales without rounding, or 1 for 0.
func powerOfTwo(x float64) float64 {
	if x == 0 {
		return 1
	}
	return max(math.Ldexp(1, math.Ilogb(x)), smallestNormal)
}
