package known

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpreg/gpreg/gp/internal/shooting"
)

// conclude fits the best trial under the noise that its residuals show. It also returns the constants of any
// others that are about as good.
func (s *stage) conclude(ctx context.Context, found []*trial) (best *trial, rivals [][][]float64) {
	const mostRounds = 3
	best = found[0]
	for round := 0; round < mostRounds && s.InfersNoise && s.leaves(best) < mostLeft; round++ {
		path := s.table.PathThrough(best.paths)
		noise := s.table.Infer(&path, s.noise)
		// Growing weights follow the fitted values, so they need a second round to settle.
		grows := slices.ContainsFunc(noise, func(n shooting.Noise) bool { return n.Power > 0 })
		if slices.EqualFunc(noise, s.noise, shooting.Noise.WeighsLike) && (round > 1 || !grows) {
			break
		}
		s.weigh(best.paths, noise)
		best = s.reweighed(ctx, best)
	}
	all := []*trial{best}
	for _, other := range found[1:] {
		if all = append(all, s.reweighed(ctx, other)); all[len(all)-1].price() < best.price()-rivalNats {
			best = all[len(all)-1]
		}
	}
	for _, other := range all {
		if other != best && other.nats < best.nats+rivalNats && minuses(other) <= minuses(best) {
			rivals = append(rivals, s.plainest(other))
		}
	}
	if best.joined == nil {
		best = s.tidied(ctx, best)
	}
	return best, rivals
}

// reweighed fits a trial again, after a change of the weights.
func (s *stage) reweighed(ctx context.Context, c *trial) *trial {
	c = new(*c)
	if c.nats = s.natsOf(c.paths); c.joined == nil {
		c.isSettled = false
		return s.descend(ctx, c, s.rounds())
	}
	from := c.joined.Estimate
	from.Noise = slices.Clone(s.noise)
	for k, variance := range s.floored(c.paths) {
		from.Noise[k].Variance = variance
	}
	if again := s.join(ctx, from); again != nil {
		return again
	}
	return c
}

// tidied gives the constants their plainest signs, and a start of 0 to the states whose starts do not matter.
func (s *stage) tidied(ctx context.Context, c *trial) *trial {
	const rounding = 1e-3 // nats
	try := func(numbers, starts [][]float64) {
		if next := s.shoot(ctx, numbers, starts); next.nats < c.nats+rounding {
			next.isSettled, c = c.isSettled, next
		}
	}
	try(s.plainest(c), c.starts)
	for _, k := range s.unseen() {
		starts := cloned(c.starts)
		for _, own := range starts {
			own[k] = 0
		}
		if !s.isFelt(k) {
			try(c.numbers, starts)
		}
	}
	return c
}

// isFelt reports whether any measured state depends on state k.
func (s *stage) isFelt(k int) bool {
	moved := []int{k}
	for i := 0; i < len(moved); i++ {
		variable := s.States[moved[i]].Variable
		for other, rate := range s.rates {
			if rate.Uses(variable)+s.starts[other].Uses(variable) > 0 && !slices.Contains(moved, other) {
				moved = append(moved, other)
			}
		}
	}
	return slices.ContainsFunc(moved, s.isSeen)
}

// covariance is that of the unknowns, in unit steps.
type covariance struct {
	axes [][]float64 // whose outer products add up to it
	// open has the directions that the rows do not determine, as long as an axis could be at most.
	open [][]float64
}

// covarianceOf inverts the normal equations as far as their digits allow.
func covarianceOf(gram *mat.SymDense) (c covariance) {
	const least = 1e-11
	n := gram.SymmetricDim()
	scales, scaled := make([]float64, n), mat.NewSymDense(n, nil)
	for i := range n {
		if scales[i] = 1 / math.Sqrt(gram.At(i, i)); !isFinite(scales[i]) {
			scales[i] = 1
		}
		for j := range i + 1 {
			scaled.SetSym(j, i, gram.At(j, i)*scales[i]*scales[j])
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(scaled, true) {
		return covariance{open: [][]float64{scales}}
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for i, value := range eigen.Values(nil) {
		axis := mat.Col(nil, i, &vectors)
		floats.Mul(axis, scales)
		if floats.Scale(1/math.Sqrt(max(value, least)), axis); value > least {
			c.axes = append(c.axes, axis)
		} else {
			c.open = append(c.open, axis)
		}
	}
	return c
}

// stdErr is that of a quantity, given its change along a direction. It is NaN if the rows do not determine it.
func (c *covariance) stdErr(change func(direction []float64) float64) float64 {
	length := func(directions [][]float64) (total float64) {
		for _, direction := range directions {
			total = math.Hypot(total, change(direction))
		}
		return total
	}
	if known := length(c.axes); length(c.open) <= known {
		return known
	}
	return math.NaN()
}

// assess returns a trial of single shooting as a solution, and the covariance of its unknowns. It first takes from each
// state's count the measurements that the fit uses up, since their residuals understate the noise.
func (s *stage) assess(ctx context.Context, c *trial) (*trial, *shooting.Solution, covariance) {
	solution := &shooting.Solution{StartErrors: make([]float64, len(s.tracks)*len(s.States))}
	var known covariance
	if len(s.unknowns) > 0 && len(s.unknowns) <= mostUnknowns {
		steps := make([]float64, len(s.unknowns))
		slopes := s.differentiate(ctx, c, steps, true)
		known = s.covariance(c, slopes)
		measured, before := 0, c
		for k, count := range slices.Clone(s.counts) {
			if count > 0 {
				s.counts[k], measured = max(count-s.leverage(before, slopes, known, k), 0.5), measured+1
				known = s.covariance(c, slopes)
			}
		}
		if measured > 1 { // The states' weights have changed.
			c = s.reweighed(ctx, c)
		}
		known = s.covariance(c, slopes)
		solution.StartAxes = make([][]float64, len(known.axes))
		for i, t := range s.tracks {
			for k := range s.States {
				along := func(direction []float64) (change float64) {
					for own, at := range t.unknowns {
						if u := &s.unknowns[at]; slopes[i][own] != nil {
							change += slopes[i][own][k][0] * direction[at]
						} else if u.isStart && u.index == k {
							change += u.stretch(c) * direction[at]
						}
					}
					return change
				}
				solution.StartErrors[i*len(s.States)+k] = known.stdErr(along)
				for j, axis := range known.axes {
					solution.StartAxes[j] = append(solution.StartAxes[j], along(axis))
				}
			}
		}
	}
	for _, axis := range known.axes {
		solution.Axes = append(solution.Axes, s.changesOf(c, axis))
	}
	solution.Numbers, solution.Path, solution.Noise = c.numbers, s.table.PathThrough(c.paths), slices.Clone(s.noise)
	for k, variance := range s.variances(c.paths) {
		solution.Noise[k].Variance = variance
	}
	solution.Rows, solution.Drifts = len(s.table.Times), s.table.Drifts(&solution.Path, solution.Noise)
	return c, solution, known
}

func (s *stage) covariance(c *trial, slopes jacobian) covariance {
	gram, _ := s.normal(c, slopes, everyState)
	for at, u := range s.unknowns {
		if value := u.valueIn(c); value == u.low || value == u.high {
			hold(gram, at)
		}
	}
	return covarianceOf(gram)
}

// leverage returns how many of the unknowns state k's measurements settle.
func (s *stage) leverage(c *trial, slopes jacobian, known covariance, k int) (total float64) {
	gram, _ := s.normal(c, slopes, func(state int) bool { return state == k })
	for _, axis := range known.axes {
		v := mat.NewVecDense(len(axis), axis)
		total += mat.Inner(v, gram, v)
	}
	return total
}

// changesOf returns those of each group's constants along a direction.
func (s *stage) changesOf(c *trial, direction []float64) (changes [][]float64) {
	for range c.numbers {
		changes = append(changes, make([]float64, len(s.Constants)))
	}
	for at, u := range s.unknowns {
		if !u.isStart {
			u.set(changes, nil, direction[at]*u.stretch(c))
		}
	}
	return changes
}

func (s *stage) result(ctx context.Context, c *trial) *Result {
	r := &Result{Measurements: int(floats.Sum(s.counts)), Unknowns: len(s.unknowns), Rows: s.rowsCovered()}
	r.Follows = s.leaves(c) <= mostLeft
	for k, variance := range s.variances(c.paths) {
		for _, weight := range s.weights[k] {
			if weight > 0 {
				r.Nats += math.Log(variance/weight) / 2
			}
		}
	}
	solution, known := c.joined, covariance{}
	if solution == nil {
		c, solution, known = s.assess(ctx, c)
	}
	wide := solution.Widened()
	r.Outcome, r.Numbers, r.Axes, r.Paths = s.table.Outcome(&wide), c.numbers, wide.Axes, s.onEveryRow(c)
	r.IsSettled, r.IgnoresStarts, r.StdErrs = c.isSettled, c.joined != nil && s.hasGivenStarts(), cloned(c.numbers)
	for g, own := range r.StdErrs {
		for j, constant := range s.Constants {
			own[j] = 0
			for _, axis := range r.Axes {
				own[j] = math.Hypot(own[j], axis[g][j])
			}
			if x := c.numbers[g][j]; x == constant.Low || x == constant.High || own[j] == 0 {
				own[j] = math.NaN()
			}
		}
	}
	for at, u := range s.unknowns {
		if !u.isStart && math.IsNaN(known.stdErr(func(direction []float64) float64 { return direction[at] })) {
			u.set(r.StdErrs, nil, math.NaN())
		}
	}
	for k := range s.States {
		state := &r.States[k]
		if c.joined == nil {
			state.Freedom = max(s.counts[k], 1)
		}
		// Multiple shooting gives a hidden start a prior as wide as the state, which an error near that comes from.
		size := floats.Norm(c.paths[k], 2) / math.Sqrt(float64(len(c.paths[k])))
		isOpen := func(stdErr float64) bool { return math.IsNaN(stdErr) || c.joined != nil && stdErr > size/2 }
		if s.starts[k] == nil && !s.isFelt(k) {
			r.Idle = append(r.Idle, k)
		} else if (s.starts[k] == nil || c.joined != nil) && slices.ContainsFunc(state.StartErrors, isOpen) {
			r.Open = append(r.Open, k)
		}
	}
	return r
}

// onEveryRow spreads the paths of a condensed table over the series, from the last row that it has.
func (s *stage) onEveryRow(c *trial) [][]float64 {
	paths, at := make([][]float64, len(c.paths)), 0
	for row := range s.Times {
		if at+1 < len(s.table.Times) && s.table.Origin(at+1) == row {
			at++
		}
		for k, path := range c.paths {
			paths[k] = append(paths[k], path[at])
		}
	}
	return paths
}
