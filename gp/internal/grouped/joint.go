package grouped

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
)

// Joint is a formula whose constants are each shared by all groups, or not. Only the shared ones tie the
// groups together, so a step solves one small system for each group, and one for the shared constants.
type Joint struct {
	problem.Fitted        // has no own operator; a shared constant has one value in every group
	IsShared       []bool // by constant
	Bounds         [][2]float64

	Features [][]float64
	Groups   []int
	Measure  loss.Measure

	grams []*mat.SymDense // of each group: J'J, and then a row of J'r and r'r
}

func (j *Joint) Predict() []float64 { return j.Values(j.Features, j.Groups, len(j.Groups)) }

// Tune minimises the loss, and reports whether the rounds were enough. It leaves the old constants' memory alone.
func (j *Joint) Tune(rounds int, tolerance float64) (converged bool) {
	return j.Measure.MinimiseByIRLS(rounds, tolerance, loss.Model{
		Parameters:    func() []float64 { return slices.Concat(j.PerGroup...) },
		SetParameters: func(values []float64) { j.PerGroup = slices.Collect(slices.Chunk(values, len(j.PerGroup[0]))) },
		Predict:       j.Predict,
		Solve:         j.improve,
	})
}

// improve takes the least damped Levenberg-Marquardt step that lowers the weighted error.
func (j *Joint) improve(target, weights []float64) []float64 {
	squares, start := loss.Measure{Target: target, Weights: weights}, j.PerGroup
	predictions := j.linearise(target, weights)
	for damping, before := 1e-12, squares.Mean(predictions); damping < 1e4; damping = max(30*damping, 1e-5) {
		j.PerGroup, _ = j.solve(start, damping)
		if next := j.Predict(); squares.Mean(next) < before {
			return next
		}
	}
	j.PerGroup = start
	return predictions
}

// linearise sets the Gram matrices by central differences, and returns the predictions.
func (j *Joint) linearise(target, weights []float64) []float64 {
	const nudge = 1e-6
	predictions, columns := j.Predict(), make([][]float64, len(j.PerGroup))
	for k, values := range j.PerGroup {
		step := nudge * max(slices.Max(values), -slices.Min(values))
		if step == 0 {
			step = nudge
		}
		at := func(shift float64) []float64 {
			j.PerGroup[k] = loss.Shifted(values, shift)
			return j.Predict()
		}
		columns[k] = at(step)
		floats.Sub(columns[k], at(-step))
		floats.Scale(1/(2*step), columns[k])
		j.PerGroup[k] = values
	}
	columns = append(columns, floats.SubTo(make([]float64, len(target)), target, predictions))

	j.grams = make([]*mat.SymDense, len(j.PerGroup[0]))
	for g := range j.grams {
		j.grams[g] = mat.NewSymDense(len(columns), nil)
	}
	row := mat.NewVecDense(len(columns), nil)
	for i, g := range j.Groups {
		for k, column := range columns {
			if row.SetVec(k, column[i]); math.IsNaN(column[i]) {
				row.SetVec(k, 0) // at the edge of a function's domain
			}
		}
		j.grams[g].SymRankOne(j.grams[g], loss.WeightAt(weights, i), row)
	}
	j.hold()
	return predictions
}

// hold takes the effect from each constant that presses against a bound, so that the others go on without it.
func (j *Joint) hold() {
	last := len(j.PerGroup)
	for k, bounds := range j.Bounds {
		together := 0.0
		for _, gram := range j.grams {
			together += gram.At(k, last)
		}
		for g, gram := range j.grams {
			value, pull := j.PerGroup[k][g], gram.At(k, last)
			if j.IsShared[k] {
				pull = together
			}
			for a := 0; a <= last && (value == bounds[0] && pull < 0 || value == bounds[1] && pull > 0); a++ {
				gram.SetSym(k, a, 0)
			}
		}
	}
}

// solve returns the constants after a damped step, with their variances for errors of unit weight.
// Sweeping a group's own constants out of its Gram matrix leaves its part of the shared ones' system.
func (j *Joint) solve(start [][]float64, damping float64) (values, variances [][]float64) {
	last := len(start)
	swept, pooled := make([]*mat.Dense, len(j.grams)), mat.NewDense(last+1, last+1, nil)
	for g, gram := range j.grams {
		swept[g] = mat.DenseCopyOf(gram)
		for k := range last {
			swept[g].Set(k, k, gram.At(k, k)*(1+damping))
		}
		j.sweep(swept[g], false)
		pooled.Add(pooled, swept[g])
	}
	j.sweep(pooled, true)

	for k := range last {
		values, variances = append(values, slices.Clone(start[k])), append(variances, make([]float64, len(swept)))
		for g, own := range swept {
			step, variance := pooled.At(k, last), -pooled.At(k, k)
			if !j.IsShared[k] {
				step, variance = own.At(k, last), -own.At(k, k)
			}
			for a, isShared := range j.IsShared {
				if !isShared || j.IsShared[k] {
					continue
				}
				step -= own.At(k, a) * pooled.At(a, last)
				for b := range last {
					if j.IsShared[b] {
						variance -= own.At(k, a) * pooled.At(a, b) * own.At(k, b)
					}
				}
			}
			if values[k][g], variances[k][g] = values[k][g]+step, variance; j.Bounds != nil {
				values[k][g] = min(max(values[k][g], j.Bounds[k][0]), j.Bounds[k][1])
			}
		}
	}
	return values, variances
}

// sweep applies Beaton's sweep operator for the shared constants, or for the others. Their block becomes
// minus its inverse, and the rest of their rows become the solutions. A constant with no effect gets zeros.
func (j *Joint) sweep(m *mat.Dense, shared bool) {
	for k, isShared := range j.IsShared {
		if isShared != shared {
			continue
		}
		row, reciprocal := slices.Clone(m.RawRowView(k)), 0.0
		if row[k] > 0 {
			reciprocal = 1 / row[k]
		}
		for a := range row {
			floats.AddScaled(m.RawRowView(a), -row[a]*reciprocal, row)
		}
		for a, x := range row {
			m.Set(a, k, x*reciprocal)
			m.Set(k, a, x*reciprocal)
		}
		m.Set(k, k, -reciprocal)
	}
}

// Free counts the numbers that are fitted.
func (j *Joint) Free() (count int) {
	for k, values := range j.PerGroup {
		if count++; !j.IsShared[k] {
			count += len(values) - 1
		}
	}
	return count
}

// stdErrs returns the standard error of each constant in each group, or NaN. Errors count as no less than noise.
func (j *Joint) stdErrs(noise float64) [][]float64 {
	target, weights := j.Measure.Surrogate(j.Predict())
	j.linearise(target, weights)
	squares, total, last := 0.0, float64(len(target)), len(j.PerGroup)
	for _, gram := range j.grams {
		squares += gram.At(last, last)
	}
	if weights != nil {
		total = floats.Sum(weights)
	}
	unit := max(squares, noise*noise*total) / float64(len(target)-j.Free())
	if j.Measure.HasKnownVariance() {
		unit = 1
	}
	_, variances := j.solve(j.PerGroup, 1e-13)
	for _, byGroup := range variances {
		for g, variance := range byGroup {
			if byGroup[g] = math.Sqrt(unit * variance); !(variance > 0 && byGroup[g] < math.Inf(1)) {
				byGroup[g] = math.NaN()
			}
		}
	}
	return variances
}

// Share makes constants shared, one at a time, for as long as separate values gain less than
// natsEach for each group. It returns the standard errors.
func (j *Joint) Share(natsEach, noise float64, tune func()) [][]float64 {
	for {
		stdErrs := j.stdErrs(noise)
		best, mean, least := -1, 0.0, natsEach*float64(len(j.grams)-1)
		for k, values := range j.PerGroup {
			precisions := make([]float64, len(values))
			for g, stdErr := range stdErrs[k] {
				if stdErr > 0 {
					precisions[g] = 1 / (stdErr * stdErr)
				}
			}
			centre, nats := floats.Dot(precisions, values)/floats.Sum(precisions), 0.0
			for g, value := range values {
				nats += precisions[g] * (value - centre) * (value - centre) / 2
			}
			if !j.IsShared[k] && nats <= least {
				best, mean, least = k, centre, nats
			}
		}
		if best < 0 {
			return stdErrs
		}
		// Where the constants trade against each other, the linear model may have misjudged the cost.
		target, weights := j.Measure.Surrogate(j.Predict())
		misfit := func() float64 {
			squares := loss.Measure{Target: target, Weights: weights}.Mean(j.Predict())
			return float64(len(target)) / 2 * math.Log(max(squares, noise*noise))
		}
		before, kept := misfit(), slices.Clone(j.PerGroup)
		j.IsShared[best], j.PerGroup[best] = true, slices.Repeat([]float64{mean}, len(j.grams))
		if tune(); !(misfit()-before <= 2*natsEach*float64(len(j.grams)-1)) {
			j.IsShared[best], j.PerGroup = false, kept
			return stdErrs
		}
	}
}
