package guided

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
)

// sample is some rows on the host and on a device.
type sample struct {
	rows       batch.Rows   // of the first group, if there are groups
	others     []batch.Rows // of the other groups
	count      int          // rows in all groups
	values     []float64    // the memory of the columns of rows
	device     batch.Sample
	isArchival bool    // it scores the archive, whose forms must also behave between the rows
	squares    float64 // of the weighted target about its mean: a loss is an error's share of this
	exact      float64 // the least loss that the device's arithmetic can tell
	ridge      float64 // the relative error of its J'J
}

func (s *sample) len() int { return s.rows.Len() }

func (s *sample) policy() *policy {
	if s.len() > manyRows {
		return &manyRowsPolicy
	}
	return &fewRowsPolicy
}

// libraryShare is the part of a full library that can be afforded on the sample.
func (s *sample) libraryShare() float64 { return min(1, math.Sqrt(libraryRows/float64(s.len()))) }

// drawRows returns distinct rows in random order, from each of some groups or else from all.
func drawRows(p *problem.Problem, r *random, groups [][]int, wanted int) [][]int {
	if groups == nil {
		return [][]int{problem.Draw(p.Rows(), wanted, r.below)}
	}
	return grouped.Draw(groups, wanted, r.below)
}

// fill gives the sample some rows of each group, and keeps its memory.
func (s *sample) fill(p *problem.Problem, c *columns, picks [][]int) {
	s.take(p, c, picks[0])
	for _, rows := range picks[1:] {
		var other sample
		other.take(p, c, rows)
		s.others, s.count = append(s.others, other.rows), s.count+len(rows)
	}
}

func (s *sample) take(p *problem.Problem, c *columns, picks []int) {
	s.values = slices.Grow(s.values[:0], (len(c.held)+len(c.logged)+1)*len(picks))
	next := func() []float64 {
		s.values = s.values[:len(s.values)+len(picks)]
		return slices.Clip(s.values[len(s.values)-len(picks):])
	}
	count := len(p.Features) + len(c.logged)
	variables := slices.Grow(s.rows.Variables[:0], count)[:count]
	clear(variables)
	for _, j := range c.held {
		variables[j] = next()
		p.Gather(variables[j], j, picks)
	}
	c.rescale(p, variables, next)
	target := next()
	for i, row := range picks {
		target[i] = p.Target.Scale.Apply(p.Target.Values[row])
	}
	s.rows = batch.Rows{Variables: variables, Target: target, Weights: loss.Gather(p.Weights, picks)}
	s.others, s.count = nil, len(picks)
}

// weighRelatively makes errors count relatively where the target's size is above
// the given quantile. Otherwise a few large targets hide the shape of a law that
// spans decades.
func (s *sample) weighRelatively(quantile float64) {
	knee := sizesOf(s.rows.Target).quantile(quantile)
	if knee == 0 {
		return
	}
	weights := make([]float64, s.len())
	for i, y := range s.rows.Target {
		// Divided by a small knee, the weighted target stays near 1 and within float32.
		root := knee / (math.Abs(y) + knee) / max(knee, 1e-15)
		weights[i] = root * root * loss.WeightAt(s.rows.Weights, i)
	}
	s.rows.Weights = weights
}

// load puts the rows on a device.
func (s *sample) load(evaluator batch.Evaluator, double bool) (err error) {
	groups := append([]batch.Rows{s.rows}, s.others...)
	eachRow := func(visit func(y, weight float64)) {
		for _, rows := range groups {
			for i, y := range rows.Target {
				visit(y, loss.WeightAt(rows.Weights, i))
			}
		}
	}
	var sums batch.TargetSums
	eachRow(func(y, w float64) { sums.Add(batch.TargetSums{Weight: w, Sum: w * y, Squares: w * y * y}) })
	s.squares = math.SmallestNonzeroFloat32
	eachRow(func(y, w float64) { s.squares += w * math.Pow(y-sums.Sum/sums.Weight, 2) })
	s.exact, s.ridge = max(singleExact, singleRounding*sums.Squares/s.squares), singleRidge
	if double {
		s.exact, s.ridge = max(exactLoss, doubleRounding*sums.Squares/s.squares), doubleRidge
	}
	s.device, err = grouped.Load(evaluator, groups)
	return err
}

// drawOwnRows fills a worker's own sample with so many rows.
func (s *Search) drawOwnRows(w *worker, count int) {
	w.rows.fill(s.problem, &w.view.columns, drawRows(s.problem, &w.random, s.someGroup(&w.random), count))
}
