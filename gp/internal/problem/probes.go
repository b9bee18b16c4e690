package problem

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
)

// New rows may lie this share of the way towards other rows or towards zero, and this share of a range outside it.
const inward, outward = 0.2, 0.1

// Surroundings returns a box widened to where new rows may fall.
func Surroundings(box interval.Box) interval.Box { return widened(box, outward, 1-inward) }

// Outskirts returns a box widened by a whole range on each side, where a few new rows may still fall.
func Outskirts(box interval.Box) interval.Box { return widened(box, 1, 0.25) }

// widened moves each end of a box outward by a share of its range. An end that moves towards zero keeps a share of its size.
func widened(box interval.Box, share, kept float64) interval.Box {
	around := slices.Clone(box)
	for j, r := range box {
		if r.IsBinary {
			continue
		}
		reach := share*r.High - share*r.Low
		around[j].Low, around[j].High = max(r.Low-reach, -math.MaxFloat64), min(r.High+reach, math.MaxFloat64)
		if r.Low >= 0 {
			around[j].Low = max(around[j].Low, kept*r.Low)
		} else if r.High <= 0 {
			around[j].High = min(around[j].High, kept*r.High)
		}
	}
	return around
}

// Probes returns points near the rows, with a column for each of some features, to catch an explosion in a
// formula that the rows themselves miss. Those of the first half lie towards
// other rows. Those of the second lie away from them, where new rows may fall,
// though never across zero.
func (p *Problem) Probes(count int, features []int) [][]float64 {
	rng := rand.New(rand.NewPCG(1, 1))
	rows, others := make([]int, count), make([]int, count)
	for i := range count {
		rows[i], others[i] = rng.IntN(p.Rows()), rng.IntN(p.Rows())
		// Holes open first at the edges of the data.
		if j := i % (count / 2) / 2; j < min(len(features), count/8) {
			rows[i] = p.Features[features[j]].edgeRows[i%2]
		}
	}
	columns, towards := make([][]float64, len(p.Features)), make([]float64, count)
	for _, j := range features {
		c := &p.Features[j]
		columns[j] = make([]float64, count)
		p.Gather(columns[j], j, rows)
		p.Gather(towards, j, others)
		// One stray value must not send the probes far out.
		reach := outward * bulk(towards)
		for i, x := range columns[j] {
			step := (towards[i] - x) * rng.Float64()
			moved := x + inward*step
			if i >= count/2 {
				moved = x - min(max(outward*step, -reach), reach)
			}
			if c.Min >= 0 {
				moved = max(moved, x*(1-inward))
			} else if c.Max <= 0 {
				moved = min(moved, x*(1-inward))
			}
			columns[j][i] = moved
		}
	}
	return columns
}

// FarProbes returns rows in each of which one of some features lies outside its range, in the outskirts.
func (p *Problem) FarProbes(count int, features []int) [][]float64 {
	rng, rows := rand.New(rand.NewPCG(5, 5)), make([]int, count)
	for i := range rows {
		rows[i] = rng.IntN(p.Rows())
	}
	columns, outskirts := make([][]float64, len(p.Features)), Outskirts(p.Box())
	for k, j := range features {
		c := &p.Features[j]
		columns[j] = make([]float64, count)
		p.Gather(columns[j], j, rows)
		for i := k; i < count && !c.isBinary; i += len(features) {
			near, far := c.Max, outskirts[j].High
			if i/len(features)%2 == 0 {
				near, far = c.Min, outskirts[j].Low
			}
			columns[j][i] = near + rng.Float64()*(far-near)
		}
	}
	return columns
}

// Wildness measures how far a formula's values on the far probes lie outside the scaled target's range. It is their
// mean of ln(1 + d^2), where d is that distance in ranges, so that a law that truly soars pays little.
func Wildness(p *Problem, values []float32, scale batch.Scale) float64 {
	const farthest = 30 // ranges, which is also where a value that is not a number counts
	low, high, total := scale.Apply(p.Target.Min), scale.Apply(p.Target.Max), 0.0
	for _, value := range values {
		if d := max(low-float64(value), float64(value)-high) / (high - low); !(d <= farthest) {
			total += math.Log1p(farthest * farthest)
		} else if d > 0 {
			total += math.Log1p(d * d)
		}
	}
	return total / float64(len(values))
}

// bulk returns twice the range of the middle 70% of some values.
func bulk(values []float64) float64 {
	values = slices.Clone(values[:min(len(values), 256)])
	slices.Sort(values)
	return 2 * (values[len(values)*17/20] - values[len(values)*3/20])
}

// Explodes reports whether a formula's values on the probes are not finite, or lie far outside the scaled target's range.
func Explodes[T float32 | float64](p *Problem, values []T, scale batch.Scale) bool {
	const between, beyond = 0.5, 3 // in ranges of the target
	strays := func(values []T, ranges float64) bool {
		margin := ranges * (p.Target.Max - p.Target.Min)
		if p.Objective.Kind == loss.Logistic {
			margin *= 30 // Log-odds grow without harm far from where the classes meet.
		}
		low, high := T(scale.Apply(p.Target.Min-margin)), T(scale.Apply(p.Target.Max+margin))
		return slices.ContainsFunc(values, func(y T) bool { return !(y >= low && y <= high) })
	}
	return strays(values[:len(values)/2], between) || strays(values[len(values)/2:], beyond)
}
