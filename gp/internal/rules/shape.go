package rules

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// Range is an inclusive one.
type Range struct {
	Low, High float64
	IsBinary  bool // only its ends occur in the data, as for an indicator
}

// shape is the rules on a formula's values, anywhere in the box of its variables' ranges.
type shape struct {
	box             []Range
	bounds          Range
	rising, falling []int
}

// Points returns some points of a box by column, for the variables that t uses. Half of
// them are corners, and in the others some values are at an end, where extremes usually lie.
func Points(box []Range, t tree.Tree, count int) [][]float64 {
	points := make([][]float64, len(box))
	for _, node := range t {
		if node.Op != tree.Var || points[node.Index] != nil {
			continue
		}
		rng, column := rand.New(rand.NewPCG(6, uint64(node.Index))), make([]float64, count)
		for i := range column {
			share := rng.Float64()
			if i%2 == 0 || i%4 == 1 && rng.IntN(2) == 0 {
				share = math.Round(share)
			}
			column[i] = box[node.Index].at(share)
		}
		points[node.Index] = column
	}
	return points
}

func (r Range) at(share float64) float64 {
	if r.IsBinary {
		share = math.Round(share)
	}
	return r.clamp((1-share)*r.Low + share*r.High)
}

func (r Range) clamp(x float64) float64 { return min(max(x, r.Low), r.High) }

// margins sets how far each point is from breaking a rule. A broken one is negative or NaN.
type margins func(points [][]float64, out []float64)

func (s *shape) broken(t tree.Tree, among Kinds, isThorough bool) (broken Kinds) {
	const few, many = 128, 8192
	count := few
	if isThorough {
		count = many
	}
	points := Points(s.box, t, count)
	test := func(kind Kinds, measure margins) {
		if among&^broken&kind != 0 && !s.holds(measure, points, count, isThorough) {
			broken |= kind
		}
	}
	test(Positive, within(t, Range{Low: math.SmallestNonzeroFloat64, High: math.Inf(1)}))
	test(Bounds, within(t, Range{Low: s.bounds.Low, High: math.Inf(1)}))
	test(Bounds, within(t, Range{Low: math.Inf(-1), High: s.bounds.High}))
	for _, j := range s.rising {
		test(Rising, s.slope(t, j, 1))
	}
	for _, j := range s.falling {
		test(Falling, s.slope(t, j, -1))
	}
	return broken
}

func within(t tree.Tree, r Range) margins {
	return func(points [][]float64, out []float64) {
		rpn.Values(t, points, out)
		for i, value := range out {
			out[i] = min(value-r.Low, r.High-value)
		}
	}
}

// slope measures the rise over a short step in variable j. The ends of its range show a jump or a pole that the step misses.
func (s *shape) slope(t tree.Tree, j int, sign float64) margins {
	const step, rounding = 1e-5, 1e-13
	r := s.box[j]
	return func(points [][]float64, out []float64) {
		if points[j] == nil {
			clear(out)
			return
		}
		moved := slices.Clone(points)
		moved[j] = make([]float64, len(out))
		valuesAt := func(shift float64) []float64 {
			for i := range out {
				moved[j][i] = r.clamp(points[j][i] + shift*(r.High-r.Low))
			}
			values := make([]float64, len(out))
			rpn.Values(t, moved, values)
			return values
		}
		lowest, highest := valuesAt(-1), valuesAt(1)
		below, above := lowest, highest
		if !r.IsBinary {
			below, above = valuesAt(-step), valuesAt(step)
		}
		for i := range out {
			slack := rounding * (math.Abs(above[i]) + math.Abs(below[i]))
			out[i] = sign*(above[i]-below[i]) + slack
			if far := min(sign*(highest[i]-above[i]), sign*(below[i]-lowest[i])) + slack; !(far >= 0) {
				out[i] = far
			}
		}
	}
}

// holds looks for a point with no margin. If thorough, it then searches downhill from the narrowest.
func (s *shape) holds(measure margins, points [][]float64, count int, isThorough bool) bool {
	const starts, tries, rounds, shrink = 32, 16, 24, 0.7
	isBroken := func(margin float64) bool { return !(margin >= 0) }
	out := make([]float64, count)
	if measure(points, out); slices.ContainsFunc(out, isBroken) || !isThorough {
		return !slices.ContainsFunc(out, isBroken)
	}
	order := make([]int, count)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(out[a], out[b]) })
	// A corner is drawn many times, and is worth only one start.
	order = slices.CompactFunc(order, func(a, b int) bool { return out[a] == out[b] })
	order, out = order[:min(len(order), starts)], out[:min(len(order), starts)*tries]

	rng := rand.New(rand.NewPCG(7, 7))
	for round, reach := 0, 0.3; round < rounds; round, reach = round+1, reach*shrink {
		near := make([][]float64, len(points))
		for j, column := range points {
			for i := 0; i < len(out) && column != nil; i++ {
				x, r := column[order[i/tries]], s.box[j]
				if i%tries > 0 && !r.IsBinary && rng.IntN(2) == 0 {
					x = r.clamp(x + reach*rng.NormFloat64()*(r.High-r.Low))
				}
				near[j] = append(near[j], x)
			}
		}
		if measure(near, out); slices.ContainsFunc(out, isBroken) {
			return false
		}
		for start := range order {
			own := out[start*tries:][:tries]
			order[start] = start*tries + slices.Index(own, slices.Min(own))
		}
		points = near
	}
	return true
}
