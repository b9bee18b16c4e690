package dynamics

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/gpreg/gpreg/tree"
)

// System is differential equations along a table, whose columns are the variables of the trees.
type System struct {
	Rates  []tree.Tree
	States []int // the column of each

	Times   []float64
	Columns [][]float64 // those that are not states are inputs, and run straight from row to row
	Slopes  [][]float64 // if set, those inputs that have some run along cubics
	IsHeld  []bool      // if set, marks the inputs that keep their value until the next row

	// IsRough asks for about five digits, and gives up sooner on a wild system. It suits trying many constants.
	IsRough bool
	// IsResolved means that a fit has followed the rows in a few steps for each. A path that takes far more has mostly
	// left them.
	IsResolved bool
}

// Integrate returns each state on the rows of a trajectory, from its values on the first. They are NaN once the system
// has no value, or cannot be followed accurately in a bounded number of steps.
//
// The method is Bader and Deuflhard's extrapolation of the linearly implicit midpoint rule, which suits stiff systems too.
func (s *System) Integrate(ctx context.Context, rows []int) [][]float64 {
	in, paths := newIntegrator(s), make([][]float64, len(s.States))
	for k, column := range s.States {
		in.state[k], paths[k] = s.Columns[column][rows[0]], slices.Repeat([]float64{math.NaN()}, len(rows))
	}
	for i, row := range rows {
		if i > 0 && !in.cross(ctx, rows[i-1], row) {
			break
		}
		for k, x := range in.state {
			paths[k][i] = x
		}
	}
	return paths
}

// stages are the rows of the extrapolation table. The sooner a step converges, the longer the next one is.
var stages = [...]struct {
	substeps int
	growth   float64
}{{2, 0}, {6, 8}, {10, 3}, {14, 1.5}, {22, 1.1}, {34, 0.7}}

type integrator struct {
	*System
	inputs []int // the other columns that the rates read

	from, to   int     // the rows being crossed
	span, done float64 // the time between them, and how much of it has been crossed
	step       float64
	credit     int // how many more steps may be tried

	state, sizes []float64 // sizes has the greatest magnitude of each state so far
	point        []float64 // a value for each column
	stack        []float64 // for rateAt

	// These describe the rates at the start of a step: their values, their derivatives by the states and by the time,
	// and how much the rounding of their arguments moves them.
	rates, jacobian, drift, rounding []float64

	factors               []float64
	pivots                []int
	change, stride, slope []float64
	// table has estimates of rising order: of each state's change over a step, and then of its smoothing, which tends to 0.
	table [len(stages)][]float64
}

func newIntegrator(s *System) *integrator {
	n := len(s.States)
	in := &integrator{System: s, point: make([]float64, len(s.Columns)), pivots: make([]int, n)}
	in.stack = make([]float64, len(slices.Concat(s.Rates...)))
	in.jacobian, in.factors = make([]float64, n*n), make([]float64, n*n)
	for _, v := range []*[]float64{&in.state, &in.sizes, &in.rates, &in.drift, &in.rounding, &in.change, &in.stride, &in.slope} {
		*v = make([]float64, n)
	}
	for k := range in.table {
		in.table[k] = make([]float64, 2*n)
	}
	for j := range s.Columns {
		if !slices.Contains(s.States, j) && slices.ContainsFunc(s.Rates, func(t tree.Tree) bool { return t.Uses(j) > 0 }) {
			in.inputs = append(in.inputs, j)
		}
	}
	return in
}

// cross takes the state from one row to another, and reports whether it got there.
func (in *integrator) cross(ctx context.Context, from, to int) bool {
	const resolution = 1e-15
	mostSteps, stepsPerRow, firstShare := 100_000, 5000, 1e-12
	if in.IsRough {
		mostSteps, stepsPerRow, firstShare = 400, 20, 1e-4
	} else if in.IsResolved {
		mostSteps, stepsPerRow = 2000, 10
	}
	in.from, in.to, in.span, in.done = from, to, in.Times[to]-in.Times[from], 0
	if in.step == 0 {
		// An implicit step that is far too long damps even a growing state, so the first is very short.
		in.step, in.credit = firstShare*in.span, mostSteps
	}
	for in.credit = min(in.credit+stepsPerRow, mostSteps); in.done < in.span; in.credit-- {
		shortest, left := resolution*max(in.done, resolution*in.span), in.span-in.done
		h := min(max(in.step, shortest), left)
		if in.credit == 0 || ctx.Err() != nil || !in.linearise(h) {
			return false
		}
		stage, ok := in.extrapolate(h, h <= shortest)
		if !ok {
			if in.step = h / 4; h <= shortest {
				return false
			}
			continue
		}
		floats.Add(in.state, in.table[stage][:len(in.state)])
		if growth := stages[stage].growth; h < left || growth < 1 || h*growth > in.step {
			in.step = h * growth
		}
		if in.done += h; h == left {
			break
		}
	}
	return in.span >= 0
}

// ends returns an input at the beginning and the end of the time being crossed.
func (in *integrator) ends(column int) (first, last float64) {
	values := in.Columns[column]
	if in.IsHeld != nil && in.IsHeld[column] {
		return values[in.from], values[in.from]
	}
	return values[in.from], values[in.to]
}

// evaluate computes the rates some time into a step, with the state changed by in.change.
func (in *integrator) evaluate(ahead float64, rates []float64) {
	share := (in.done + ahead) / in.span
	for _, j := range in.inputs {
		first, last := in.ends(j)
		if in.point[j] = first + share*(last-first); in.Slopes != nil && in.Slopes[j] != nil {
			in.point[j] = cubic(first, last, in.span*in.Slopes[j][in.from], in.span*in.Slopes[j][in.to], share)
		}
	}
	for k, j := range in.States {
		in.point[j] = in.state[k] + in.change[k]
	}
	for k, rate := range in.Rates {
		rates[k] = rateAt(rate, in.point, in.stack)
	}
}

// linearise prepares a step of length h by finite differences, and reports whether the rates have values.
func (in *integrator) linearise(h float64) bool {
	n := len(in.state)
	clear(in.change)
	clear(in.drift)
	clear(in.rounding)
	in.evaluate(0, in.rates)
	differentiate := func(column int, speed float64, use func(k int, derivative float64)) {
		x := in.point[column]
		delta := max(1e-6*h*math.Abs(speed), 1e-10*math.Abs(x), 1e-100)
		for k, rate := range in.Rates {
			// The gentler side reaches across no jump. The derivatives serve only stability, so 0 will do if neither has a value.
			derivative := math.Inf(1)
			for _, in.point[column] = range [...]float64{x - delta, x + delta} {
				side := (rateAt(rate, in.point, in.stack) - in.rates[k]) / (in.point[column] - x)
				if math.Abs(side) < math.Abs(derivative) {
					derivative = side
				}
			}
			if math.IsInf(derivative, 0) {
				derivative = 0
			}
			use(k, derivative)
			in.rounding[k] += 1e-15 * math.Abs(derivative*x)
		}
		in.point[column] = x
	}
	for i, column := range in.States {
		in.sizes[i] = max(in.sizes[i], math.Abs(in.state[i]))
		differentiate(column, in.rates[i], func(k int, derivative float64) { in.jacobian[k*n+i] = derivative })
	}
	for _, column := range in.inputs {
		first, last := in.ends(column)
		speed := (last - first) / in.span
		differentiate(column, speed, func(k int, derivative float64) { in.drift[k] += derivative * speed })
	}
	return !floats.HasNaN(in.rates) && !floats.HasNaN(in.state)
}

// extrapolate fills the table by Aitken and Neville's scheme, and returns the first stage that is accurate.
func (in *integrator) extrapolate(h float64, isShortest bool) (stage int, ok bool) {
	for stage = range stages {
		if !in.midpoint(h, stages[stage].substeps) {
			break
		}
		last := in.table[stage]
		copy(last[copy(last, in.change):], in.slope)
		for k, estimate := range last {
			for order := range stage {
				ratio := float64(stages[stage].substeps) / float64(stages[stage-1-order].substeps)
				estimate, in.table[order][k] = estimate+(estimate-in.table[order][k])/(ratio*ratio-1), estimate
			}
			last[k] = estimate
		}
		if stage > 0 && in.isAccurate(h, stage, isShortest) {
			return stage, true
		}
	}
	return 0, false
}

func (in *integrator) isAccurate(h float64, stage int, isShortest bool) bool {
	const atJump = 1e-8
	n, tolerance, negligible := len(in.state), 1e-11, 1e-12
	if in.IsRough {
		tolerance, negligible = 1e-5, 1e-4
	}
	for k, x := range in.state {
		change, smoothing := in.table[stage][k], in.table[stage][n+k]
		allowed := tolerance*max(math.Abs(x), math.Abs(x+change), negligible*in.sizes[k]) +
			h*in.rounding[k]/(1+h*math.Abs(in.jacobian[k*n+k]))
		// No step places a jump in a rate more finely than the time is rounded, and a state that has only been 0 has no scale.
		if isShortest && in.sizes[k] == 0 {
			allowed = math.MaxFloat64
		} else if isShortest {
			allowed += atJump * in.sizes[k]
		}
		// Across a jump in a rate the stages may agree by chance, but then the smoothing does not vanish.
		miss := max(math.Abs(change-in.table[stage-1][k]), math.Abs(smoothing)/10)
		if !(miss <= allowed) || math.IsInf(x+change, 0) {
			return false
		}
	}
	return true
}

// midpoint takes a step in some substeps, and reports whether it has a value. It leaves the change in in.change, and
// the part of that which is Bader's smoothing in in.slope.
func (in *integrator) midpoint(step float64, substeps int) bool {
	var lapack gonum.Implementation
	n, h := len(in.state), step/float64(substeps)
	floats.ScaleTo(in.factors, -h, in.jacobian)
	for k := range n {
		in.factors[k*n+k]++
		in.stride[k] = h * (in.rates[k] + h*in.drift[k])
	}
	if !lapack.Dgetf2(n, n, in.factors, n, in.pivots) {
		return false
	}
	solveFactored(in.factors, in.pivots, in.stride)
	copy(in.change, in.stride)
	for i := 1; i <= substeps; i++ {
		in.evaluate(step*(float64(i)/float64(substeps)), in.slope)
		for k, rate := range in.slope {
			in.slope[k] = h*rate - in.stride[k]
		}
		solveFactored(in.factors, in.pivots, in.slope)
		for k, bend := range in.slope {
			if i == substeps {
				in.change[k] += bend
			} else {
				in.stride[k] += 2 * bend
				in.change[k] += in.stride[k]
			}
		}
	}
	return !floats.HasNaN(in.change)
}
