package rules

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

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

// Allowed returns the values that a formula may take. An end may be infinite.
func (s *Set) Allowed() Range {
	allowed := Range{Low: math.Inf(-1), High: math.Inf(1)}
	if s.Kinds&Bounds != 0 {
		allowed = s.bounds
	}
	if s.Kinds&Positive != 0 {
		allowed.Low = max(allowed.Low, math.SmallestNonzeroFloat64)
	}
	return allowed
}

// Span returns the least and the greatest value of t that a thorough check meets. They are NaN if it has none somewhere.
func (s *Set) Span(t tree.Tree) Range {
	t = s.Definitions.Expand(t)
	points := Points(s.box, t, manyPoints)
	least := func(t tree.Tree) float64 {
		return s.narrowest(func(points [][]float64, out []float64) { rpn.Values(t, points, out) }, points, manyPoints, math.Inf(-1))
	}
	return Range{Low: least(t), High: -least(tree.Call(tree.Neg, t))}
}

const fewPoints, manyPoints = 128, 8192

// margins sets how far each point is from breaking a rule. A broken one is negative or NaN.
type margins func(points [][]float64, out []float64)

func (s *shape) broken(t tree.Tree, among Kinds, isThorough bool) (broken Kinds) {
	count := fewPoints
	if isThorough {
		count = manyPoints
	}
	points := Points(s.box, t, count)
	test := func(kind Kinds, measure margins) {
		if among&^broken&kind != 0 && !(s.narrowest(measure, points, count, 0) >= 0) {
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
		if points[j] == nil { // It is level, wherever it has a value.
			rpn.Values(t, points, out)
			floats.Scale(0, out)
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

// narrowest returns the least margin, or the first that it finds below a bar. From many points, it then searches downhill.
func (s *shape) narrowest(measure margins, points [][]float64, count int, bar float64) float64 {
	const starts, tries, rounds, shrink = 32, 16, 24, 0.7
	out := make([]float64, count)
	if measure(points, out); !(slices.Min(out) >= bar) || count < manyPoints {
		return slices.Min(out)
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
		if measure(near, out); !(slices.Min(out) >= bar) {
			break
		}
		for start := range order {
			own := out[start*tries:][:tries]
			order[start] = start*tries + slices.Index(own, slices.Min(own))
		}
		points = near
	}
	return slices.Min(out)
}
