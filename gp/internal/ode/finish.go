package ode

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// rivalOdds are the longest odds against a rival.
const rivalOdds = 100

// Result is the best system, with its rivals.
type Result struct {
	Choice
	*shooting.Outcome
	Rivals []Choice // the likeliest first
	// NextStart has the value of each state from which one more run would best tell the rivals apart, if there are any.
	NextStart []float64
}

// Choice is a system with its posterior probability.
type Choice struct {
	Rates  []Rate
	Weight float64
}

// Result fits the finalists with care, and chooses among them. It returns nil if no system has been fitted. Once ctx
// has ended, it takes them as they are.
func (s *Search) Result(ctx context.Context) *Result {
	all := s.Archive
	if len(all) == 0 {
		all = kept(s.unfinished)
	}
	if len(all) == 0 {
		return nil
	}
	w := s.newWorker(ctx, -1)
	finalists := s.finalists(ctx, ranked(append(slices.Clip(all), s.lead(ctx, all[0]))))
	table, best := w.conclude(finalists[0])
	numbers, exact, outcome := w.round(table, best)
	r := &Result{Choice: Choice{Rates: w.write(best, numbers, exact)}, Outcome: outcome}
	w.addRivals(r, finalists)
	return r
}

// refit fits a candidate's system again. It returns nil if that fails or is cut short.
func (w *worker) refit(table *shooting.Table, c *Candidate, from shooting.Estimate, effort shooting.Effort) *Candidate {
	effort.Cutoff = math.Inf(1)
	if found := w.solve(table, layOut(w.unpack(c.Rates)), c.IsShared, from, effort); w.ctx.Err() == nil {
		return found
	}
	return nil
}

// finalists ranks the shortest and the simplest of some candidates on equal terms. All get the best one's noise to start
// from. If the best follows the rows without disturbances, all are judged so.
func (s *Search) finalists(ctx context.Context, all []*Candidate) []*Candidate {
	const shortest, most = 10, 16
	best, effort := all[0], shooting.Effort{}
	if !best.IsUnbroken() {
		found := s.newWorker(ctx, -1).refit(s.table, best, best.Estimate, shooting.Effort{IsUnbroken: true})
		if found != nil && s.table.Follows(&found.Solution) {
			best, effort.IsUnbroken = found, true
		}
	}
	simplest := math.Inf(1)
	var finalists []*Candidate
	for i, c := range all {
		isNear := c.Length-c.DriftNats < all[0].Length+2*math.Log(rivalOdds)+best.DriftNats
		if i == 0 || isNear && len(finalists) < most && (i < shortest || c.price() < simplest-1) {
			finalists, simplest = append(finalists, c), min(simplest, c.price())
		}
	}
	finalists[0] = best
	s.Pool.All(len(finalists), func(i int) {
		c := finalists[i]
		from := shooting.Estimate{Numbers: c.Numbers, Path: c.Path, Noise: slices.Clone(c.Noise)}
		for k, n := range best.Noise {
			if !n.WeighsLike(c.Noise[k]) {
				from.Noise[k] = all[0].Noise[k]
			}
		}
		if effort.IsUnbroken && i > 0 {
			c = s.newWorker(ctx, i).refit(s.table, c, from, effort)
		} else if !slices.EqualFunc(c.Noise, best.Noise, shooting.Noise.WeighsLike) {
			c = shorter(c, s.newWorker(ctx, i).refit(s.table, c, from, effort))
		}
		if finalists[i] = nil; c != nil {
			finalists[i] = new(*c)
			finalists[i].Length -= c.DriftNats
		}
	})
	return ranked(slices.DeleteFunc(finalists, func(c *Candidate) bool { return c == nil }))
}

// conclude fits the best system to as many rows as it can, and to more digits.
func (w *worker) conclude(c *Candidate) (*shooting.Table, *Candidate) {
	table, final := w.table, shooting.Effort{IsFinal: true, IsUnbroken: c.IsUnbroken()}
	if len(w.table.Times) < len(w.Times) {
		long := shooting.NewTable(w.Series, shooting.FinalRows, 1)
		found := w.refit(long, c, long.Carry(w.table, c.Estimate), shooting.Effort{IsFinal: true})
		if found != nil && !found.IsUnbroken() && final.IsUnbroken {
			if unbroken := w.refit(long, found, found.Estimate, final); unbroken != nil && long.Follows(&unbroken.Solution) {
				found = unbroken
			}
		}
		if found != nil {
			return long, w.reweigh(long, found).widened()
		}
	}
	found := w.refit(table, c, c.Estimate, final)
	if found != nil && (!final.IsUnbroken || table.Follows(&found.Solution) || found.Nats < c.Nats+1) {
		c = found
	}
	return table, w.reweigh(table, c).widened()
}

// reweigh infers the noise of a final fit anew, since more rows and shorter steps may show another.
func (w *worker) reweigh(table *shooting.Table, c *Candidate) *Candidate {
	const mostRounds = 3
	for round := 0; round < mostRounds && w.InfersNoise; round++ {
		from := c.Estimate
		if from.Noise = table.Infer(&c.Path, c.Noise); slices.EqualFunc(from.Noise, c.Noise, shooting.Noise.WeighsLike) {
			break
		}
		found := w.refit(table, c, from, shooting.Effort{IsFinal: true, IsUnbroken: c.IsUnbroken()})
		if found == nil || found.Nats > c.Nats {
			break
		}
		c = found
	}
	return c
}

func (c *Candidate) widened() *Candidate {
	wide := *c
	wide.Solution = c.Widened()
	return &wide
}

// round gives each number as few digits as its error allows, where that saves some. It returns the numbers, the
// magnitudes of those that are then exact, and the starts that go with them.
func (w *worker) round(table *shooting.Table, c *Candidate) (numbers [][]float64, exact []float64, outcome *shooting.Outcome) {
	const reach, mostChance = 2.5, 0.01
	p, n := newPosterior(&c.Solution), len(c.Numbers[0])
	outcome = table.Outcome(&c.Solution)
	errors := make([]float64, len(p.mean))
	for j := range errors {
		errors[j] = math.Sqrt(p.variance(constraint{a: j}))
	}
	values := map[int]float64{}
	for j, x := range slices.Clone(p.mean) {
		short, digits := form.Shortest(x, reach*errors[j])
		// So many numbers of that length lie within reach by chance.
		chance := 2 * reach * errors[j] / math.Pow(10, math.Floor(math.Log10(math.Abs(x)))+1-float64(digits))
		known := form.ExactBetween(math.Abs(x)-reach*errors[j], math.Abs(x)+reach*errors[j])
		if outcome.IsExact && len(known) == 1 && digits > 3 {
			short, chance = math.Copysign(known[0].Value, x), 0
		}
		if chance < mostChance && short != 0 && math.Abs(short) != 1 { // A number that may be 1 has been priced as such.
			p.impose(constraint{a: j, value: short})
			values[j] = short
		}
	}
	if len(values) == 0 {
		return c.Numbers, nil, outcome
	}
	for j, value := range values {
		if p.mean[j] = value; outcome.IsExact && (len(c.Numbers) == 1 || c.IsShared[j%n]) {
			exact = append(exact, math.Abs(value))
		}
	}
	numbers = slices.Collect(slices.Chunk(p.mean, n))
	from := c.Estimate
	from.Numbers = numbers
	held := table.Fit(w.ctx, layOut(w.unpack(c.Rates)).compile(w.Definitions), from,
		shooting.Effort{Cutoff: math.Inf(1), IsFinal: true, IsUnbroken: c.IsUnbroken(), HoldsNumbers: true})
	if held.Nats > c.Nats+reach*reach*float64(len(values)) && !outcome.IsExact || math.IsInf(held.Nats, 1) || w.ctx.Err() != nil {
		return c.Numbers, nil, outcome
	}
	held.StartErrors, held.StartAxes, held.Noise = c.StartErrors, c.StartAxes, c.Noise
	return numbers, exact, table.Outcome(&held)
}

// addRivals takes the finalists that are nearly as short as the first, and do not merely add to it or to each other.
func (w *worker) addRivals(r *Result, finalists []*Candidate) {
	const most = 3
	systems, lengths := []system{w.unpack(finalists[0].Rates)}, []float64{finalists[0].Length}
	listed := finalists[:1:1]
	for _, c := range finalists[1:] {
		s := w.unpack(c.Rates)
		if len(r.Rivals) < most && c.Length < lengths[0]+math.Log(rivalOdds) && !slices.ContainsFunc(systems, s.contains) &&
			!slices.ContainsFunc(listed, func(other *Candidate) bool { return w.isRewriting(c, other) }) {
			systems, lengths, listed = append(systems, s), append(lengths, c.Length), append(listed, c)
			r.Rivals = append(r.Rivals, Choice{Rates: w.write(c, c.Numbers, nil)})
		}
	}
	weights := criterion.Weights(lengths)
	for i := range r.Rivals {
		r.Rivals[i].Weight = weights[i+1]
	}
	if r.Weight = weights[0]; r.Rivals != nil {
		r.NextStart = w.tellingStart(systems, weights)
	}
}

// isRewriting reports whether two candidates are one system in two forms, as a*x/(b + x) and a/(b/x + 1) are. They
// then fit equally well, and have the same rates off the path too.
func (w *worker) isRewriting(a, b *Candidate) bool {
	const points, sameNats, share = 50, 0.2, 0.003
	if math.Abs(a.Nats-b.Nats) > sameNats {
		return false
	}
	first, second := w.treesOf(w.unpack(a.Rates)), w.treesOf(w.unpack(b.Rates))
	point := make([]float64, len(w.Variables))
	for k := range first {
		gaps, sizes := 0.0, 0.0
		for range points {
			for j, r := range w.ranges {
				point[j] = r.widened().low + r.widened().width()*w.random.Float64()
			}
			if x, y := first[k].Eval(point), second[k].Eval(point); !math.IsNaN(x) || !math.IsNaN(y) {
				gaps, sizes = gaps+math.Abs(x-y), sizes+math.Abs(x)
			}
		}
		if !(gaps <= share*sizes) {
			return false
		}
	}
	return true
}

func (w *worker) treesOf(s system) []tree.Tree {
	return w.table.Unfold(layOut(s).compile(w.Definitions).Rates)
}

// contains reports whether s has every term of another system, whatever their coefficients.
func (s system) contains(other system) bool {
	for k, rate := range other {
		for _, t := range termsOf(rate) {
			isAlike := func(own *form.Term) bool { return termSkeleton(own, false) == termSkeleton(t, false) }
			if !slices.ContainsFunc(termsOf(s[k]), isAlike) {
				return false
			}
		}
	}
	return true
}

// tellingStart returns the states, within their ranges or a little beyond, at which the rates of some systems differ most.
func (w *worker) tellingStart(systems []system, weights []float64) (start []float64) {
	const tries = 200
	point, most := make([]float64, len(w.Variables)), -1.0
	for j, v := range w.table.Variables {
		point[j] = v.Values[0]
	}
	var rates [][]tree.Tree
	for _, s := range systems {
		rates = append(rates, w.treesOf(s))
	}
	for range tries {
		var states []float64
		for _, state := range w.States {
			r := w.ranges[state.Variable].widened()
			point[state.Variable], _ = form.Shortest(r.low+r.width()*w.random.Float64(), r.width()/50)
			states = append(states, point[state.Variable])
		}
		spread := 0.0
		for k, state := range w.States {
			for i, rival := range rates[1:] {
				gap := math.Abs(rival[k].Eval(point) - rates[0][k].Eval(point))
				spread += weights[i+1] * gap / cmp.Or(w.ranges[state.Variable].width(), 1)
			}
		}
		if spread > most {
			start, most = states, spread
		}
	}
	return start
}
