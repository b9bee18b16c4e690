package report

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/run"
)

// runTrace is the history of one run.
type runTrace struct {
	seed                     uint64
	generations, best, means []float64
}

func runTraces(trace []run.Generation, maximize bool) (all []*runTrace) {
	for _, g := range trace {
		at := slices.IndexFunc(all, func(c *runTrace) bool { return c.seed == g.Seed })
		if at < 0 {
			at, all = len(all), append(all, &runTrace{seed: g.Seed})
		}
		all[at].add(g.Generation, g.Best, g.Mean, maximize)
	}
	return all
}

// add keeps the best so far, which a population without elites can lose.
func (c *runTrace) add(generation int, best, mean float64, maximize bool) {
	if len(c.best) > 0 {
		if last := c.best[len(c.best)-1]; math.IsNaN(best) || maximize && last > best || !maximize && last < best {
			best = last
		}
	}
	c.generations = append(c.generations, float64(generation))
	c.best, c.means = append(c.best, best), append(c.means, mean)
}

// convergence returns nil if there is no trace to show. A trace skips generations, so trials give the
// end of each run. The mean is shown only for a lone trial, since a mean over formulas is ruled by the worst.
func convergence(trace []run.Generation, measure string, maximize bool, trials []Trial) *plot {
	all, chosen := runTraces(trace, maximize), -1
	var xs, ys []float64
	for i, c := range all {
		for _, t := range trials {
			if t.Seed == c.seed && t.Feasible {
				c.add(t.Generations, t.Fitness, math.NaN(), maximize)
			}
			if t.Seed == c.seed && t.IsBest && len(trials) > 1 {
				chosen = i
			}
		}
		xs, ys = append(xs, c.generations...), append(ys, c.best...)
	}
	if low, high := extent(xs); low == high || !slices.ContainsFunc(ys, isFinite) {
		return nil
	}
	if len(trials) == 1 {
		ys = append(ys, all[0].means...)
	}
	p := newPlot(linearAxis("generation", xs).counting(), wideAxis(measure, 100, ys))
	keys := []key{{mainInk, "best so far"}}
	if len(trials) == 1 {
		keys = append(keys, key{faintInk, "mean of the population"})
		p.line(all[0].generations, all[0].means, faintInk, 1.25)
	}
	for _, c := range all {
		p.line(c.generations, c.best, mainInk, max(1, 2/float64(len(all))))
	}
	if chosen >= 0 {
		keys = append(keys, key{accentInk, "the best run"})
		p.line(all[chosen].generations, all[chosen].best, accentInk, 2)
	}
	p.legend(keys...)
	return p
}
