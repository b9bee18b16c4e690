package known

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/dynamics"
)

const (
	// Draws are tried on about fewRows rows, and the best of them on searchRows.
	fewRows, searchRows = 100, 600
	mostPasses          = 4
	finalists           = 4
	// The residuals of a trajectory that leaves more of a state's variance are not noise.
	mostLeft = 0.5
	// Two fits within rivalNats are about as good: the odds are under 100 to 1. A minus sign costs signNats.
	rivalNats, signNats = 4.6, 1
)

func (s *stage) rounds() int {
	if s.isRough {
		return 40
	}
	return 200
}

// solve returns the stage of the final fit, and the best distinct fits there.
func (p *Problem) solve(ctx context.Context) (*stage, []*trial) {
	scales := p.newScales()
	s := p.newStage(searchRows, scales, true)
	var found []*trial
	if p.Groups() > 1 {
		found = s.searchGroups(ctx)
	} else {
		found = s.search(ctx, mostPasses, s.looksRight)
	}
	final := p.newStage(shooting.FinalRows, scales, false)
	found = slices.DeleteFunc(slices.Clone(found), func(c *trial) bool { return c.nats > found[0].nats+2*rivalNats })
	if found = final.carry(ctx, s, found); found != nil && final.rowsCovered() < len(p.Times) {
		if smooth := final.smoothedBy(ctx, found[0]); smooth != nil {
			longer := smooth.newStage(shooting.FinalRows, scales, false)
			if carried := longer.carry(ctx, final, found); carried != nil {
				return longer, carried
			}
		}
	}
	return final, found
}

// rowsCovered counts the rows of the series that the stage has, or has averaged.
func (s *stage) rowsCovered() (rows int) {
	for _, t := range s.tracks {
		rows += s.table.Origin(t.End-1) + 1 - s.table.Origin(t.First)
	}
	return rows
}

// smoothedBy returns the problem with a trial's trajectory as its estimate of the states, or nil if that leaves the rows.
// Noise in the first estimates may have passed for motion, which keeps rows from being averaged.
func (s *stage) smoothedBy(ctx context.Context, c *trial) *Problem {
	whole := s.newStage(len(s.Times), s.scales, true)
	if c = whole.shoot(ctx, c.numbers, whole.carried(s, c)); math.IsInf(c.nats, 1) || whole.leaves(c) > mostLeft {
		return nil
	}
	smooth := *s.Problem
	smooth.Series = s.Map(func(values []float64) []float64 { return values })
	for k, state := range s.States {
		smooth.Variables[state.Variable].Values = c.paths[k]
	}
	return &smooth
}

// search tries the given values, and then passes of drawn ones until the best fit will do.
func (s *stage) search(ctx context.Context, passes int, willDo func(*trial) bool) (found []*trial) {
	few, given := s.newStage(fewRows, s.scales, true), s.givenNumbers()
	if s.HoldsConstants && !slices.ContainsFunc(s.unseen(), func(k int) bool { return s.starts[k] == nil }) {
		passes = 1
	}
	random := rand.New(rand.NewPCG(1, 1))
	var own *trial // that the user's values lead to
	if slices.ContainsFunc(given[0], isFinite) || len(s.Constants) == 0 {
		if found = s.carry(ctx, few, few.race(ctx, random, [][][]float64{given}, 0.25)); found != nil {
			if own = found[0]; willDo(own) && (s.HoldsConstants || passes == 1) {
				return found[:1]
			}
		}
	}
	blank := cloned(given)
	for g := 0; g < len(blank) && !s.HoldsConstants; g++ {
		blank[g] = slices.Repeat([]float64{math.NaN()}, len(s.Constants))
	}
	matched := s.match(ctx)
	for pass := 0; pass < passes && ctx.Err() == nil; pass++ {
		// The first rows alone may say too little, so every other pass has more.
		on, seeds := []*stage{few, s}[pass%2], append(slices.Clone(matched), blank, blank, blank)
		found = s.ranked(append(found, s.carry(ctx, on, on.race(ctx, random, seeds, 1))...))
		if found != nil && willDo(found[0]) && (pass > 0 || s.unseen() == nil || s.HoldsConstants) {
			break
		}
	}
	if own != nil && own.nats < found[0].nats+rivalNats {
		return []*trial{own}
	}
	return found
}

// race draws what some seeds leave open, and descends from the draws by successive halving.
func (s *stage) race(ctx context.Context, random *rand.Rand, seeds [][][]float64, effort float64) []*trial {
	const usualWork, usualDraws, usualRelaxed, mostJoined = 60 * 6 * 3, 240, 12, 3
	work := float64(len(s.table.Times) * (len(s.Constants) + len(s.States)) * len(s.States))
	draws := int(effort * usualDraws * min(max(usualWork/work, 0.1), 2))
	var all []*trial
	for i := 0; i < max(draws, len(seeds)); i++ {
		seed := seeds[i%len(seeds)]
		if i < len(seeds) || slices.ContainsFunc(seed[0], math.IsNaN) || s.unseen() != nil {
			numbers, starts := s.draw(random, seed)
			all = append(all, &trial{numbers: numbers, starts: starts})
		}
	}
	relaxed := make([]*shooting.Solution, min(len(all), int(effort*usualRelaxed)))
	s.each(ctx, len(relaxed), func(i int) { relaxed[i] = s.relax(ctx, all[i].numbers, all[i].starts, dynamics.Ratio) })
	relaxed = slices.DeleteFunc(relaxed, func(r *shooting.Solution) bool { return r == nil })
	slices.SortStableFunc(relaxed, func(a, b *shooting.Solution) int { return cmp.Compare(a.Nats, b.Nats) })
	relaxed = slices.CompactFunc(relaxed, func(a, b *shooting.Solution) bool { return s.isNear(a.Numbers, b.Numbers) })
	joined := make([]*trial, min(len(relaxed), mostJoined))
	s.each(ctx, len(joined), func(i int) { joined[i] = s.tighten(ctx, relaxed[i]) })
	for _, r := range relaxed {
		all = append(all, s.trialOf(r))
	}

	s.each(ctx, len(all), func(i int) { all[i] = s.shoot(ctx, all[i].numbers, all[i].starts) })
	count := max(draws/6, 2*finalists)
	for _, rounds := range []int{4, 10, s.rounds()} {
		all = s.distinct(sorted(all), max(count, finalists))
		s.each(ctx, len(all), func(i int) { all[i] = s.descend(ctx, all[i], rounds) })
		count /= 3
	}
	if ctx.Err() != nil {
		return nil
	}
	return s.ranked(append(all, joined...))
}

func (s *stage) each(ctx context.Context, n int, do func(i int)) {
	_ = s.Pool.Each(ctx, n, func(i int) error { // The callers look at ctx.
		do(i)
		return nil
	})
}

// carry fits some trials of another stage to this one's rows.
func (s *stage) carry(ctx context.Context, from *stage, all []*trial) []*trial {
	if from == s {
		return all
	}
	carried := make([]*trial, len(all))
	s.each(ctx, len(all), func(i int) {
		c, starts := all[i], s.carried(from, all[i])
		if c.joined != nil {
			carried[i] = s.tighten(ctx, s.relax(ctx, c.numbers, starts, dynamics.Linear))
		}
		if carried[i] == nil {
			carried[i] = s.refine(ctx, c.numbers, starts, from.leaves(c))
		}
	})
	return s.ranked(carried)
}

// refine descends by single shooting, and tries multiple shooting in chaos, or if that leaves much more than some
// share of the variance.
func (s *stage) refine(ctx context.Context, numbers, starts [][]float64, share float64) *trial {
	const farWorse = 2
	c := s.descend(ctx, s.shoot(ctx, numbers, starts), s.rounds())
	isChaotic := !s.isRough && c.isSettled && s.growth(ctx, c) > mostGrowth
	if isChaotic || !c.isSettled || s.leaves(c) > farWorse*share && !s.looksRight(c) {
		other := s.tighten(ctx, s.relax(ctx, numbers, starts, dynamics.Linear))
		if other != nil && (other.nats < c.nats || isChaotic && other.nats < c.nats+rivalNats) {
			return other
		}
	}
	return c
}

// sorted leaves out the trials that are nil or have no value.
func sorted(all []*trial) []*trial {
	all = slices.DeleteFunc(all, func(c *trial) bool { return c == nil || math.IsInf(c.nats, 1) })
	slices.SortStableFunc(all, func(a, b *trial) int { return cmp.Compare(a.nats, b.nats) })
	return all
}

// ranked returns the best few trials that differ, or nil. Of mirror images, the one with fewer minus signs is first.
func (s *stage) ranked(all []*trial) []*trial {
	all = sorted(all)
	slices.SortStableFunc(all, func(a, b *trial) int { return cmp.Compare(a.price(), b.price()) })
	return s.distinct(all, finalists)
}

// distinct returns up to so many of the first trials that differ.
func (s *stage) distinct(all []*trial, most int) (first []*trial) {
	const sameNats = 0.5
	for _, c := range all {
		isSame := func(other *trial) bool {
			// Other starts may lead to another minimum, though the constants are alike.
			isPlaced := s.unseen() == nil || math.Abs(c.nats-other.nats) < sameNats
			return isPlaced && s.isNear(c.numbers, other.numbers)
		}
		if len(first) < most && !slices.ContainsFunc(first, isSame) {
			first = append(first, c)
		}
	}
	return first
}

func (c *trial) price() float64 { return c.nats + signNats*minuses(c) }

func minuses(c *trial) (count float64) {
	for _, x := range c.numbers[0] {
		if x < 0 {
			count++
		}
	}
	return count
}

func (s *stage) isNear(a, b [][]float64) bool {
	const share = 0.03
	for g := range a {
		for j, x := range a[g] {
			if math.Abs(x-b[g][j]) > share*(math.Abs(x)+share*s.scales.constants[j]) {
				return false
			}
		}
	}
	return true
}
