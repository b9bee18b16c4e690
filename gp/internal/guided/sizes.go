package guided

import (
	"math"
	"slices"
)

// sizes are the magnitudes of some values, in ascending order.
type sizes []float64

func sizesOf(values []float64) sizes {
	s := make(sizes, len(values))
	for i, value := range values {
		s[i] = math.Abs(value)
	}
	slices.Sort(s)
	return s
}

// firstSizes is sizesOf for the first few hundred values, which are enough for a quantile.
func firstSizes(values []float64) sizes { return sizesOf(values[:min(len(values), manyRows)]) }

// quantile takes a share below 1.
func (s sizes) quantile(share float64) float64 { return s[int(share*float64(len(s)))] }
