package rules

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/units"
)

// Monomial has an exponent for each of some features.
type Monomial []float64

// Groups applies Buckingham's pi theorem to some features: a consistent formula is a scale, which has the
// target's unit, times a function of dimensionless groups. The features that come first are the ones that
// repeat, so each order gives another basis. The scale is nil if no product has the target's unit.
func (d *Dimensions) Groups(features []int) (scale Monomial, groups []Monomial) {
	// Each pivot is a product of features, with a dimension that the earlier pivots lack.
	type pivot struct {
		Monomial
		unit units.Unit
		axis int
	}
	var pivots []pivot
	reduce := func(m Monomial, unit units.Unit) units.Unit {
		for _, p := range pivots {
			times := -unit.Dimension[p.axis] / p.unit.Dimension[p.axis]
			unit = unit.Times(p.unit, times)
			for i := range m {
				m[i] += times * p.Monomial[i]
			}
		}
		return unit
	}
	for i, feature := range features {
		m := make(Monomial, len(features))
		m[i] = 1
		if rest := reduce(m, d.Features[feature]); rest.IsPure() {
			groups = append(groups, m.whole())
		} else {
			axis := slices.IndexFunc(rest.Dimension[:], func(p float64) bool { return math.Abs(p) > 1e-9 })
			pivots = append(pivots, pivot{m, rest, axis})
		}
	}
	if scale = make(Monomial, len(features)); !reduce(scale, d.Target.To(-1)).IsPure() {
		return nil, groups
	}
	return scale.Times(scale, 0), groups
}

// Times returns m times other to a power, free of rounding errors.
func (m Monomial) Times(other Monomial, power float64) Monomial {
	const grain = 5040 // which every usual denominator divides
	product := make(Monomial, len(m))
	for i := range m {
		product[i] = m[i] + power*other[i]
		if near := math.Round(product[i]*grain) / grain; math.Abs(near-product[i]) < 1e-10 {
			product[i] = near
		}
	}
	return product
}

// whole returns the least power of m that has no fraction, if that is small.
func (m Monomial) whole() Monomial {
	for times := range 6 {
		power := m.Times(m, float64(times))
		if !slices.ContainsFunc(power, func(p float64) bool { return p != math.Floor(p) }) {
			return power
		}
	}
	return m
}

// Weight is how long m is to write.
func (m Monomial) Weight() (weight float64) {
	for _, p := range m {
		if p != 0 {
			weight += 1 + math.Abs(math.Abs(p)-1)/2
		}
	}
	return weight
}
