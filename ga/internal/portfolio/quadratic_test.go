package portfolio

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func normals(random *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	return v
}

// A step that meets the Karush-Kuhn-Tucker conditions is the optimum, since the program is convex.
func TestQuadraticStepMeetsTheConditionsOfAnOptimum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		n := 1 + random.IntN(8)
		q := quadratic{
			inverse: &curvature{Scale: 1}, gradient: normals(random, n),
			low: slices.Repeat([]float64{-1}, n), high: slices.Repeat([]float64{1}, n),
		}
		for range 3 {
			step, change := normals(random, n), normals(random, n)
			floats.AddScaled(change, 3, step)
			q.inverse.learn(step, change)
		}
		// Every row holds at one point, and some come as the two sides of an equality.
		inside, values := normals(random, n), []float64{}
		floats.Scale(0.9/floats.Norm(inside, math.Inf(1)), inside)
		for row := range random.IntN(12) {
			normal := normals(random, n)
			value := -floats.Dot(normal, inside)
			if row%4 == 3 {
				q.normals, values = append(q.normals, floats.ScaleTo(make([]float64, n), -1, normal)), append(values, -value)
			} else {
				value -= random.Float64()
			}
			q.normals, values = append(q.normals, normal), append(values, value)
		}
		step, isConsistent := q.solve(values)
		_, force := q.multipliers()
		if !isConsistent || !floats.EqualApprox(q.inverse.times(force), step, 1e-6) {
			t.Fatalf("the step %v is not stationary, or is called inconsistent (%t)", step, !isConsistent)
		}
		for index := range len(values) + 2*n {
			if excess := q.excess(index, step); excess > 1e-9 {
				t.Fatalf("the step passes row %d by %g", index, excess)
			}
		}
		for _, row := range q.active {
			if row.multiplier < 0 || math.Abs(q.excess(row.index, step)) > 1e-9 {
				t.Fatalf("a row with the multiplier %g is %g from the step", row.multiplier, q.excess(row.index, step))
			}
		}
	}
}

func TestQuadraticTellsOfRowsThatContradict(t *testing.T) {
	q := quadratic{inverse: &curvature{Scale: 1}, gradient: []float64{1, 1}, normals: [][]float64{{1, 2}, {-1, -2}}}
	if step, isConsistent := q.solve([]float64{1, 1}); isConsistent {
		t.Errorf("%v is said to meet both", step)
	}
}
