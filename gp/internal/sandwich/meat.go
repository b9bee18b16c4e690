package sandwich

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// meat is the covariance of the loss's gradient, in the coordinates of a basis.
type meat struct {
	*basis
	covariance [][][]float64 // by group, axis and axis
	correlated [][]float64   // by axis, the covariance of its coordinate with each row's standardised error
}

// correlation multiplies a column by the correlation matrix of the errors. If groups is not nil, only rows of one
// group count as correlated.
type correlation func(column []float64, groups []int) []float64

func independent(column []float64, _ []int) []float64 { return column }

// newMeat takes the standard deviation of the slope of each row's loss.
func (b *basis) newMeat(deviations []float64, correlate correlation) *meat {
	m := &meat{basis: b}
	for range b.r {
		m.covariance = append(m.covariance, newColumns(len(b.q), len(b.q)))
	}
	for axis, q := range b.q {
		var groups []int
		if axis < b.own {
			groups = b.groups
		}
		column := correlate(floats.MulTo(make([]float64, len(q)), q, deviations), groups)
		m.correlated = append(m.correlated, column)
		for k := range axis + 1 {
			for g, sum := range b.project(k, column, deviations) {
				m.covariance[g][axis][k], m.covariance[g][k][axis] = sum, sum
			}
		}
	}
	return m
}

// residualShares returns the share of each row's variance that least squares leaves in its residual. For independent
// errors whose inverse variances are the weights, that is 1 less the row's leverage.
func (m *meat) residualShares(scales []float64) []float64 {
	shares, row := make([]float64, len(scales)), make([]float64, len(m.q))
	for i, g := range m.groups {
		for axis, q := range m.q {
			row[axis] = q[i] / scales[i]
		}
		shares[i] = 1
		for axis, x := range row {
			shares[i] += x * (floats.Dot(m.covariance[g][axis], row) - 2*m.correlated[axis][i])
		}
	}
	return shares
}

// root returns the columns of the covariance's Cholesky factor, as changes of the constants. The shared axes are
// eliminated first, so a shared constant moves alike in every group.
func (m *meat) root(unit float64) (root [][][]float64) {
	const negligible = 1e-14 // a share of a variance that only rounding keeps from 0
	left := make([][][]float64, len(m.covariance))
	for g, covariance := range m.covariance {
		for _, row := range covariance {
			left[g] = append(left[g], slices.Clone(row))
		}
	}
	for axis := range slices.Backward(m.q) {
		columns := newColumns(len(left), len(m.q))
		for g, rest := range left {
			if pivot := rest[axis][axis]; pivot > negligible*m.covariance[g][axis][axis] {
				floats.ScaleTo(columns[g][:axis+1], 1/math.Sqrt(pivot), rest[axis][:axis+1])
			}
			for k := range axis {
				floats.AddScaled(rest[k], -columns[g][k], columns[g])
			}
		}
		root = append(root, m.change(columns, unit))
	}
	return root
}

// step returns the change of the constants in one Gauss-Newton step, given the slope of each row's loss.
func (b *basis) step(slopes []float64, unit float64) [][]float64 {
	coordinates, ones := newColumns(len(b.r), len(b.q)), slices.Repeat([]float64{1}, len(slopes))
	for axis := range b.q {
		for g, sum := range b.project(axis, slopes, ones) {
			coordinates[g][axis] = sum
		}
	}
	return b.change(coordinates, unit)
}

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
