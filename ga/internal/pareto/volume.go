package pareto

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/gpreg/gpreg/internal/run"
)

// effort is about how many comparisons of points a volume of four or more objectives may take, exact or estimated.
const effort = 20_000_000

// Hypervolume returns the volume that the points dominate, up to a reference. Points beyond it add nothing. It is
// exact for up to three objectives, and for more while that is cheap. Otherwise it is a repeatable estimate.
func Hypervolume(points []float64, reference []float64) (volume float64, isExact bool) {
	m := len(reference)
	var inside [][]float64
	for _, i := range Front(points, m) {
		// With the reference as origin, a point's box is the product of its negated coordinates.
		point := slices.Clone(points[i*m : (i+1)*m])
		for k := range point {
			point[k] -= reference[k]
		}
		for len(point) < 3 {
			point = append(point, -1) // a depth of 1 lets fewer objectives share the code of three
		}
		if slices.Max(point) < 0 {
			inside = append(inside, point)
		}
	}
	left := budget(effort)
	if volume = left.measure(inside, max(m, 3)); left >= 0 {
		return volume, true
	}
	return estimate(inside, m), false
}

// ReferenceOf returns a point that lies beyond some others by a tenth of their extent, or else by 1.
func ReferenceOf(points []float64, m int) []float64 {
	least, most := slices.Clone(points[:m]), slices.Clone(points[:m])
	for i, x := range points {
		least[i%m], most[i%m] = min(least[i%m], x), max(most[i%m], x)
	}
	for k := range most {
		if margin := most[k]/10 - least[k]/10; margin > 0 {
			most[k] += margin
		} else {
			most[k]++
		}
	}
	return most
}

// budget is the comparisons that are left. Once it is negative, volumes mean nothing.
type budget int

// measure returns the volume in the first m objectives. It sweeps along the last, and keeps the size
// of the cross-section, to which each point adds what the earlier ones leave uncovered.
func (b *budget) measure(points [][]float64, m int) (volume float64) {
	slices.SortFunc(points, func(p, q []float64) int { return cmp.Compare(p[m-1], q[m-1]) })
	var stairs staircase
	var section [][]float64 // the points so far that show in it
	for _, point := range points {
		var added float64
		if m == 3 {
			added = stairs.add(point[0], point[1])
		} else {
			added = b.uncovered(point[:m-1], section)
			section = b.admit(section, point[:m-1])
		}
		if *b < 0 {
			break
		}
		volume -= added * point[m-1]
	}
	return volume
}

// uncovered returns the volume of a point's box that lies in none of the others'.
func (b *budget) uncovered(point []float64, others [][]float64) float64 {
	box := 1.0
	for _, value := range point {
		box *= -value
	}
	if len(others) == 0 {
		return box
	}
	var overlaps [][]float64
	store := slices.Concat(others...)
	for overlap := range slices.Chunk(store, len(point)) {
		for k, value := range point {
			overlap[k] = max(overlap[k], value)
		}
		overlaps = b.admit(overlaps, overlap)
	}
	*b -= 20 // for the allocations
	return box - b.measure(overlaps, len(point))
}

// admit adds a point to a set in which none covers another.
func (b *budget) admit(set [][]float64, point []float64) [][]float64 {
	*b -= budget(len(set) + 1)
	if slices.ContainsFunc(set, func(other []float64) bool { return Covers(other, point) }) {
		return set
	}
	return append(slices.DeleteFunc(set, func(other []float64) bool { return Covers(point, other) }), point)
}

// staircase is a front of two objectives, in rising order of x.
type staircase []struct{ x, y float64 }

// add takes a point in, and returns the area that is gained.
func (s *staircase) add(x, y float64) (area float64) {
	steps := *s
	from := sort.Search(len(steps), func(i int) bool { return steps[i].x > x })
	left, ceiling := x, 0.0
	if from > 0 {
		ceiling = steps[from-1].y
	}
	if ceiling <= y {
		return 0
	}
	to := from
	for ; to < len(steps) && steps[to].y >= y; to++ {
		area += (steps[to].x - left) * (ceiling - y)
		left, ceiling = steps[to].x, steps[to].y
	}
	right := 0.0
	if to < len(steps) {
		right = steps[to].x
	}
	*s = slices.Replace(steps, from, to, struct{ x, y float64 }{x, y})
	return area + (right-left)*(ceiling-y)
}

// estimate casts rays from the reference through the box that holds the points. The share
// of a thin cone that is dominated is the m'th power of the share of its ray.
func estimate(points [][]float64, m int) float64 {
	corner := make([]float64, m)
	for _, point := range points {
		for k, value := range point {
			corner[k] = min(corner[k], value)
		}
	}
	stream := run.NewStream(0, 0, 0)
	random := rand.New(&stream)
	rays, inverse, volume := min(max(effort/4/len(points), 1<<11), 1<<17), make([]float64, m), 0.0
	for range rays {
		for k := range inverse {
			inverse[k] = 1 - random.Float64()
		}
		longest, reach := slices.Max(inverse), 0.0
		for k := range inverse {
			inverse[k] = longest / (inverse[k] * corner[k])
		}
		for _, point := range points {
			share := 1.0
			for k := 0; k < m && share > reach; k++ {
				share = min(share, point[k]*inverse[k])
			}
			reach = max(reach, share)
		}
		volume += math.Pow(reach, float64(m)) / float64(rays)
	}
	for _, value := range corner {
		volume *= -value
	}
	return volume
}
