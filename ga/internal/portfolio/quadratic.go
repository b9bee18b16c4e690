package portfolio

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// mostActive limits the constraints that one step heeds, since the cost grows as their cube.
const mostActive = 200

// quadratic is the subproblem of SQP: the step d that minimises a quadratic model, such that normal·d + value <= 0 for
// each row, and low <= d <= high. It is solved in the dual by Lawson and Hanson's active set method, which needs only
// products with the inverse Hessian. gonum has no solver for quadratic programs.
type quadratic struct {
	inverse   *curvature
	gradient  []float64
	normals   [][]float64
	low, high []float64
	flops     float64

	values []float64
	active []activeRow
}

// activeRow is a constraint that the step touches. After the rows come a lower and an upper bound for each variable.
type activeRow struct {
	index      int
	normal     []float64
	image      []float64 // the normal times the inverse Hessian
	products   []float64 // of the image with the normals of the earlier rows, and its own
	factor     []float64 // its row of the Cholesky factor of those products
	excess     float64   // at the step that heeds no constraint
	multiplier float64
}

// solve returns the step, and whether it meets the constraints, which may contradict each other.
func (q *quadratic) solve(values []float64) (step []float64, isConsistent bool) {
	q.values, q.active = values, nil
	free := q.times(q.gradient)
	floats.Scale(-1, free)
	step = slices.Clone(free)
	lengths := make([]float64, len(q.normals))
	for i, normal := range q.normals {
		lengths[i] = floats.Norm(normal, 2)
	}
	for range 3*min(len(free), mostActive) + 10 {
		worst := q.mostViolated(step, lengths)
		if worst < 0 || len(q.active) == mostActive {
			break
		}
		q.activate(worst, free)
		q.settle()
		copy(step, free)
		for _, row := range q.active {
			floats.AddScaled(step, -row.multiplier, row.image)
		}
		// A long free step cancels to a short one, so a round of iterative refinement restores its digits.
		for k, change := range q.divide(func(row *activeRow) float64 { return q.excess(row.index, step) }) {
			floats.AddScaled(step, -change, q.active[k].image)
		}
		q.flops += float64((len(q.normals) + 3*len(q.active)) * (len(step) + 20))
	}
	slack := 1e-6 * floats.Norm(step, 2)
	return step, !slices.ContainsFunc(q.active, func(row activeRow) bool {
		return !(q.excess(row.index, step) <= slack*floats.Norm(row.normal, 2))
	})
}

func (q *quadratic) times(v []float64) []float64 {
	q.flops += q.inverse.flops(len(v))
	return q.inverse.times(v)
}

func (q *quadratic) excess(index int, step []float64) float64 {
	switch bound := index - len(q.normals); {
	case bound < 0:
		return floats.Dot(q.normals[index], step) + q.values[index]
	case bound%2 == 0:
		return q.low[bound/2] - step[bound/2]
	default:
		return step[bound/2] - q.high[bound/2]
	}
}

// mostViolated returns the inactive constraint that the step lies furthest beyond, or -1.
func (q *quadratic) mostViolated(step, lengths []float64) int {
	worst, furthest := -1, 1e-12*floats.Norm(step, 2)
	for index := range len(q.normals) + 2*len(q.low) {
		distance := q.excess(index, step)
		if index < len(lengths) {
			distance /= lengths[index]
		}
		isNamed := func(row activeRow) bool { return row.index == index }
		if distance > furthest && distance < math.Inf(1) && !slices.ContainsFunc(q.active, isNamed) {
			worst, furthest = index, distance
		}
	}
	return worst
}

func (q *quadratic) activate(index int, free []float64) {
	row := activeRow{index: index, excess: q.excess(index, free)}
	if bound := index - len(q.normals); bound < 0 {
		row.normal = q.normals[index]
	} else {
		row.normal = make([]float64, len(free))
		row.normal[bound/2] = float64(2*(bound%2) - 1)
	}
	row.image = q.times(row.normal)
	q.active = append(q.active, row)
	last := &q.active[len(q.active)-1]
	for _, other := range q.active {
		last.products = append(last.products, floats.Dot(row.image, other.normal))
	}
	q.factorise(len(q.active) - 1)
}

// factorise renews the Cholesky factor from a row on. A small ridge lets rows depend on each other.
func (q *quadratic) factorise(first int) {
	const ridge = 1e-12
	for k := first; k < len(q.active); k++ {
		row := &q.active[k]
		row.factor = append(row.factor[:0], row.products...)
		for j, other := range q.active[:k] {
			row.factor[j] = (row.factor[j] - floats.Dot(row.factor[:j], other.factor[:j])) / other.factor[j]
		}
		own := row.products[k]
		row.factor[k] = math.Sqrt(max(own-floats.Dot(row.factor[:k], row.factor[:k]), 0) + ridge*own)
		q.flops += float64(k * (k + 20))
	}
}

// divide returns the multipliers that would remove some excess from each active row.
func (q *quadratic) divide(excess func(*activeRow) float64) []float64 {
	x := make([]float64, len(q.active))
	for k := range q.active {
		row := &q.active[k]
		x[k] = (excess(row) - floats.Dot(row.factor[:k], x[:k])) / row.factor[k]
	}
	for k, row := range slices.Backward(q.active) {
		x[k] /= row.factor[k]
		floats.AddScaled(x[:k], -x[k], row.factor[:k])
	}
	return x
}

// settle moves the multipliers to those at which every active row holds, and drops each row whose own reaches 0.
func (q *quadratic) settle() {
	for {
		wanted := q.divide(func(row *activeRow) float64 { return row.excess })
		leaving, share := -1, 1.0
		for k, row := range q.active {
			if reach := row.multiplier / (row.multiplier - wanted[k]); wanted[k] < 0 && reach < share {
				leaving, share = k, reach
			}
		}
		for k := range q.active {
			q.active[k].multiplier += share * (wanted[k] - q.active[k].multiplier)
		}
		if leaving < 0 {
			return
		}
		q.active = slices.Delete(q.active, leaving, leaving+1)
		for k := leaving; k < len(q.active); k++ {
			q.active[k].products = slices.Delete(q.active[k].products, leaving, leaving+1)
		}
		q.factorise(leaving)
	}
}

// multipliers returns the Lagrange multiplier of each row, and the product of the Hessian and the step.
func (q *quadratic) multipliers() (multipliers, force []float64) {
	multipliers, force = make([]float64, len(q.normals)), slices.Clone(q.gradient)
	for _, row := range q.active {
		floats.AddScaled(force, row.multiplier, row.normal)
		if row.index < len(multipliers) {
			multipliers[row.index] = row.multiplier
		}
	}
	floats.Scale(-1, force)
	return multipliers, force
}
