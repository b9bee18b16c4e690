package problem

import (
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
)

// Probes returns points near the rows, by column, to catch a pole or a hole in a
// formula that the rows themselves miss. Those of the first half lie towards
// other rows. Those of the second lie away from them, where new rows may fall,
// though never across zero.
func (p *Problem) Probes(count int) [][]float64 {
	const inward, outward = 0.2, 0.1
	rng := rand.New(rand.NewPCG(1, 1))
	rows, others := make([]int, count), make([]int, count)
	for i := range count {
		rows[i], others[i] = rng.IntN(p.Rows()), rng.IntN(p.Rows())
		// Holes open first at the edges of the data.
		if j := i % (count / 2) / 2; j < min(len(p.Features), count/8) {
			rows[i] = p.Features[j].edgeRows[i%2]
		}
	}
	columns := make([][]float64, len(p.Features))
	for j := range columns {
		c := &p.Features[j]
		// One stray value must not send the probes far out.
		reach := outward * c.bulk(others)
		for i, row := range rows {
			x := c.Values[row]
			step := (c.Values[others[i]] - x) * rng.Float64()
			moved := x + inward*step
			if i >= count/2 {
				moved = x - min(max(outward*step, -reach), reach)
			}
			if c.Min >= 0 {
				moved = max(moved, x*(1-inward))
			} else if c.Max <= 0 {
				moved = min(moved, x*(1-inward))
			}
			columns[j] = append(columns[j], moved)
		}
	}
	return columns
}

// bulk returns twice the range of the middle 70% of some rows.
func (c *Column) bulk(rows []int) float64 {
	values := make([]float64, min(len(rows), 256))
	for i := range values {
		values[i] = c.Values[rows[i]]
	}
	slices.Sort(values)
	return 2 * (values[len(values)*17/20] - values[len(values)*3/20])
}

// ProbesFor returns how many of count probes a formula of the given loss must
// pass. One that fits closely may be a law, with true edges just outside the data.
func ProbesFor(count int, loss float64) int {
	const closeFit = 1e-3
	if loss < closeFit {
		return count / 2
	}
	return count
}

// IsWild reports whether a formula's values on the first of count probes stray far
// from the target's range, under the given scale, or are not finite.
func IsWild[T float32 | float64](p *Problem, values []T, count int, scale batch.Scale) bool {
	strays := func(values []T, ranges float64) bool {
		margin := ranges * (p.Target.Max - p.Target.Min)
		if p.Truth.Kind == loss.Logistic {
			margin *= 30 // Log-odds grow without harm far from where the classes meet.
		}
		low, high := T(scale.Apply(p.Target.Min-margin)), T(scale.Apply(p.Target.Max+margin))
		return slices.ContainsFunc(values, func(y T) bool { return !(y >= low && y <= high) })
	}
	if len(values) < count {
		return strays(values, 3)
	}
	return strays(values[:count/2], 0.5) || strays(values[count/2:], 1.5)
}
