package dynamics

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/tree"
)

// System is differential equations along a table, whose columns are the variables of the trees.
type System struct {
	Rates  []tree.Tree
	States []int // the column of each

	Times   []float64
	Columns [][]float64 // those that are not states are inputs, and run straight from row to row
}

// Integrate returns each state on the rows of a trajectory, from its values on the first. They are NaN once the system
// has no value.
func (s *System) Integrate(ctx context.Context, rows []int) [][]float64 {
	const mostSteps, tolerance = 1024, 1e-8
	in := integrator{System: s, point: make([]float64, len(s.Columns))}
	for k := range in.slopes {
		in.slopes[k] = make([]float64, len(s.States))
	}
	state, sizes, paths := make([]float64, len(s.States)), make([]float64, len(s.States)), make([][]float64, len(s.States))
	for k, column := range s.States {
		state[k], paths[k] = s.Columns[column][rows[0]], slices.Repeat([]float64{math.NaN()}, len(rows))
	}
	for i, steps := 0, 1; ctx.Err() == nil; i++ {
		for k, x := range state {
			paths[k][i], sizes[k] = x, max(sizes[k], math.Abs(x))
		}
		if i+1 == len(rows) {
			break
		}
		// Step doubling controls the error: the step is halved until the result no longer changes.
		coarse, isClose := in.cross(state, rows[i], rows[i+1], steps), false
		for !isClose && steps < mostSteps {
			fine := in.cross(state, rows[i], rows[i+1], 2*steps)
			isClose = true
			for k, x := range fine {
				isClose = isClose && math.Abs(x-coarse[k]) <= 15*tolerance*max(sizes[k], math.Abs(x))
			}
			coarse, steps = fine, 2*steps
		}
		state, steps = coarse, max(steps/4, 1)
		if floats.HasNaN(state) {
			break
		}
	}
	return paths
}

type integrator struct {
	*System
	point  []float64
	slopes [4][]float64
}

// cross takes a state from one row to another, by the classical Runge-Kutta method.
func (in *integrator) cross(start []float64, from, to, steps int) []float64 {
	state, h := slices.Clone(start), (in.Times[to]-in.Times[from])/float64(steps)
	for step := range steps {
		for stage, ahead := range [...]float64{0, 0.5, 0.5, 1} {
			share := (float64(step) + ahead) / float64(steps)
			for j, column := range in.Columns {
				in.point[j] = column[from] + share*(column[to]-column[from])
			}
			for k, column := range in.States {
				in.point[column] = state[k]
				if stage > 0 {
					in.point[column] += ahead * h * in.slopes[stage-1][k]
				}
			}
			for k, rate := range in.Rates {
				in.slopes[stage][k] = rate.Eval(in.point)
			}
		}
		for k := range state {
			state[k] += h * (in.slopes[0][k] + 2*in.slopes[1][k] + 2*in.slopes[2][k] + in.slopes[3][k]) / 6
		}
	}
	return state
}
