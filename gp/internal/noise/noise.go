// Package noise infers from a formula's residuals how a table was measured: whether its errors are of one size or
// grow with the value, which rows are strays (outliers), and whether errors drift or are shared by repeats.
// Table.Infer is the entry point.
package noise

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
)

// Model describes the errors of a table's rows. The zero value is independent errors of one size.
type Model struct {
	Growth
	// Strays are the rows that the formula is not asked to explain, in rising order.
	Strays []int
	// Drift is the correlation of each row's error with that of the row before, as in an AR(1) process. Shared is the
	// correlation between repeats, which are rows with the same features. At most one of them is above 0.
	Drift, Shared float64
}

// Growth is how the size of the errors depends on the value. With a power of 0 it does not.
type Growth struct {
	Power float64 // 0, 1/2 or 1
	Floor float64 // the value below which the errors stop shrinking
}

// Scale returns the relative size of the errors at a value.
func (g Growth) Scale(value float64) float64 {
	switch g.Power {
	case 0:
		return 1
	case 1:
		return math.Hypot(value, g.Floor)
	}
	return math.Sqrt(math.Abs(value) + g.Floor)
}

// Stabilise is the variance-stabilising transformation, whose slope is one over Scale.
func (g Growth) Stabilise(value float64) float64 {
	switch g.Power {
	case 0:
		return value
	case 1:
		return math.Asinh(value / g.Floor)
	}
	return 2 * value / (math.Sqrt(math.Abs(value)+g.Floor) + math.Sqrt(g.Floor))
}

// residual is the signed root of Wedderburn's quasi-deviance. The least sum of their squares lies at the mean, however
// skewed the errors are. A miss by orders of magnitude counts as its logarithm, so that rough formulas can be compared.
func (g Growth) residual(target, value float64) float64 {
	const (
		near      = 0.1 // of the value, within which the integral is as good as a parabola, and would cancel digits
		logOffset = 3
	)
	gap, c := target-value, g.Floor
	if g.Power == 0 {
		return gap
	} else if math.Abs(gap) < near*(math.Abs(value)+c) {
		return gap / g.Scale(value+gap/3)
	}
	if g.Power == 1 {
		half := target/c*math.Atan2(c*gap, c*c+target*value) - math.Log(g.Scale(target)/g.Scale(value))
		size := math.Sqrt(2 * max(half, 0))
		if !(size < logOffset) {
			size = min(size, math.Abs(g.Stabilise(target)-g.Stabilise(value))+logOffset)
		}
		return math.Copysign(size, gap)
	}
	integral := func(t float64) float64 {
		log := math.Log1p(math.Abs(t) / c)
		return target*math.Copysign(log, t) - math.Abs(t) + c*log
	}
	return math.Copysign(math.Sqrt(2*max(integral(target)-integral(value), 0)), gap)
}

// IsUnweighted reports whether plain least squares suits the errors.
func (m Model) IsUnweighted() bool { return m.Power == 0 && m.Strays == nil && m.Shared == 0 }

// WeighsLike reports whether two models have the same growth and the same strays.
func (m Model) WeighsLike(other Model) bool {
	return m.Growth == other.Growth && slices.Equal(m.Strays, other.Strays) && (m.Shared > 0) == (other.Shared > 0)
}

// Fit is a model of the errors with the evidence for it and for the formula.
type Fit struct {
	Model
	// Nats is the length of a description of the model and of the residuals under it, up to a constant of the table.
	Nats float64
	// Share is the part of the target's variance that the residuals hold, on the scale where errors are even.
	Share float64
	// Rows counts the separate measurements: strays are left out, and repeats that share their error count once.
	Rows int
	// Kurtosis is 3 for normal errors, and more where a few rows hold most of the error. It is 0 for rounding.
	Kurtosis float64
	// IsExact means that the residuals are only the rounding of float64, and IsRounding only that of the data.
	IsExact, IsRounding bool
}

// Evidence returns the fit as the criterion takes it.
func (f Fit) Evidence() criterion.Evidence {
	return criterion.Evidence{Nats: f.Nats, Share: f.Share, Rows: f.Rows}
}
