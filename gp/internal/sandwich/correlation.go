package sandwich

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// drifting is the correlation of an AR(1) process.
func drifting(drift float64) correlation {
	return func(column []float64, groups []int) []float64 {
		if groups == nil {
			groups = make([]int, len(column))
		}
		product, count := slices.Clone(column), slices.Max(groups)+1
		forwards, backwards := func(k int) int { return k }, func(k int) int { return len(column) - 1 - k }
		for _, order := range []func(int) int{forwards, backwards} {
			sums, last := make([]float64, count), make([]int, count)
			for k := range column {
				i := order(k)
				g := groups[i]
				carried := sums[g] * math.Pow(drift, float64(k-last[g]))
				product[i], sums[g], last[g] = product[i]+carried, carried+column[i], k
			}
		}
		return product
	}
}

// sharing is the correlation of a random effect for each setting. No setting has rows in two groups.
func sharing(shared float64, settings []int32) correlation {
	return func(column []float64, _ []int) []float64 {
		sums, product := make([]float64, slices.Max(settings)+1), make([]float64, len(column))
		for i, s := range settings {
			sums[s] += column[i]
		}
		for i, s := range settings {
			product[i] = (1-shared)*column[i] + shared*sums[s]
		}
		return product
	}
}

// unbiasedDrift corrects the autocorrelation of residuals, from which the fit has taken some of the slow part of the
// errors. It is too low by about (p(1 + drift) + 2 drift)/n, where p counts the gradients that are smooth along the
// rows. For a mean alone, that is Kendall's (1 + 3 drift)/n.
func (b *basis) unbiasedDrift(drift float64) float64 {
	rows, smooth := float64(len(b.groups)), 0.0
	for _, q := range b.q {
		for i := 1; i < len(q); i++ {
			smooth += q[i] * q[i-1] * math.Sqrt(b.curvatures[i]) * math.Sqrt(b.curvatures[i-1])
		}
	}
	// Beyond this the table holds too few independent stretches to show the errors' size at all.
	most := max(drift, 1-2*(smooth+2)/rows)
	return max(min((drift+smooth/rows)/max(1-(smooth+2)/rows, 0), most), 0)
}

// unbiasedShared corrects the correlation of repeats, since a fit takes away some of the variance between the settings
// and none of that within them.
func (e *estimator) unbiasedShared(shared float64, scales []float64) float64 {
	const rounds = 3
	within := 1 - shared
	for range rounds {
		left := floats.Sum(e.residualShares(scales, sharing(shared, e.Settings))) / float64(len(scales))
		shared = min(max(1-within*left, 0), 1)
	}
	return shared
}
