package known

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/internal/dynamics"
)

// searchGroups searches the first few groups together. It then fits each group alone with the shared constants held,
// since their own may lie far apart, and last all of them together.
func (s *stage) searchGroups(ctx context.Context) (found []*trial) {
	const together, mostShare = 3, 0.05
	first := s.part(0, min(s.Groups(), together)).newStage(searchRows, s.scales, true)
	leaders := first.search(ctx, mostPasses, first.looksRight)
	if leaders == nil || s.Groups() <= together && first.looksRight(leaders[0]) {
		return s.carry(ctx, first, leaders)
	}
	leader := leaders[0]
	numbers, starts := s.givenNumbers(), s.carried(first, leader)
	s.each(ctx, s.Groups(), func(g int) {
		p := s.part(g, g+1)
		if !s.HoldsConstants {
			numbers[g] = slices.Clone(leader.numbers[g%together])
		}
		own := p.holdShared(s.Problem, numbers[g])
		scales := *s.scales
		scales.constants = nil
		for _, j := range own {
			scales.constants = append(scales.constants, s.scales.constants[j])
		}
		alone := p.newStage(searchRows, &scales, true)
		best := alone.search(ctx, 1, func(c *trial) bool { return alone.looksRight(c) || alone.leaves(c) < mostShare })
		if best == nil {
			return
		}
		for i, j := range own {
			numbers[g][j] = best[0].numbers[0][i]
		}
		at := slices.IndexFunc(s.Runs, func(r dynamics.Run) bool { return r.Group == g })
		for i, t := range alone.tracks {
			isSame := func(u track) bool { return s.table.Origin(u.First) == s.Runs[at].First+alone.table.Origin(t.First) }
			if run := slices.IndexFunc(s.tracks, isSame); run >= 0 {
				starts[run] = best[0].starts[i]
			}
		}
	})
	if ctx.Err() != nil {
		return nil
	}
	if s.Groups() <= together {
		found = s.carry(ctx, first, leaders)
	}
	return s.ranked(append(found, s.refine(ctx, numbers, starts, first.leaves(leader))))
}

// part returns the problem of the groups from first to before end.
func (p *Problem) part(first, end int) *Problem {
	runs := slices.DeleteFunc(slices.Clone(p.Runs), func(r dynamics.Run) bool { return r.Group < first || r.Group >= end })
	from, to, part := runs[0].First, runs[len(runs)-1].End, *p
	part.Series = p.Map(func(values []float64) []float64 { return values[from:to] })
	for i, r := range runs {
		runs[i] = dynamics.Run{First: r.First - from, End: r.End - from, Group: r.Group - first}
	}
	part.Runs, part.Constants = runs, slices.Clone(p.Constants)
	for j, c := range p.Constants {
		if !c.isShared() {
			part.Constants[j].Values = c.Values[first:end]
		}
	}
	return &part
}

// holdShared leaves the problem of one group only its own constants, starting from some numbers, and lists those.
func (p *Problem) holdShared(whole *Problem, numbers []float64) (own []int) {
	p.Constants, p.Rates, p.Starts = nil, slices.Clone(p.Rates), slices.Clone(p.Starts)
	for j, c := range whole.Constants {
		if !c.isShared() {
			own, p.Constants = append(own, j), append(p.Constants, Constant{[]float64{numbers[j]}, c.Low, c.High})
		}
	}
	for k := range p.States {
		p.Rates[k] = multistart.Freeing(p.Rates[k].WithParameters(numbers), own)
		if p.Starts[k] != nil {
			p.Starts[k] = multistart.Freeing(p.Starts[k].WithParameters(numbers), own)
		}
	}
	return own
}
