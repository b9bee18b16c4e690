package sparse

import (
	"math"
	"slices"
)

func fill(dst []float64, x float64) {
	for i := range dst {
		dst[i] = x
	}
}

func mapped(values []float64, f func(float64) float64) []float64 {
	results := make([]float64, len(values))
	for i, x := range values {
		results[i] = f(x)
	}
	return results
}

// zeroed returns n zeros, in the memory of s if that is enough.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// logSize returns the logarithm of a number's size, or 0 for 0.
func logSize(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	return math.Log(math.Abs(x))
}

// indexOfLeast returns -1 if no score is below the greatest float32, which marks those that have been taken.
func indexOfLeast(scores []float32) int {
	index, least := -1, float32(math.MaxFloat32)
	for k, score := range scores {
		if score < least {
			index, least = k, score
		}
	}
	return index
}
