package picture

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/internal/run"
)

// runTrace is the history of one run.
type runTrace struct {
	seed                     uint64
	evaluations, best, means []float64
}

func runTraces(trace []run.Generation, maximize bool) (all []*runTrace) {
	for _, g := range trace {
		at := slices.IndexFunc(all, func(c *runTrace) bool { return c.seed == g.Seed })
		if at < 0 {
			at, all = len(all), append(all, &runTrace{seed: g.Seed})
		}
		all[at].add(g.Evaluations, g.Best, g.Mean, maximize)
	}
	return all
}

// add keeps the best so far, which a population without elites can lose.
func (c *runTrace) add(evaluations int64, best, mean float64, maximize bool) {
	if len(c.best) > 0 {
		if last := c.best[len(c.best)-1]; math.IsNaN(best) || maximize && last > best || !maximize && last < best {
			best = last
		}
	}
	c.evaluations = append(c.evaluations, float64(evaluations))
	c.best, c.means = append(c.best, best), append(c.means, mean)
}

// Convergence plots the best value so far. A trace skips generations, so trials give the end of each run. If there is
// one trial, the population's mean is shown too. A fit gives no trials, since its worst formulas swamp the mean.
func Convergence(trace []run.Generation, goal Objective, trials []Trial) *plot.Plot {
	all := runTraces(trace, goal.Maximize)
	var xs, ys []float64
	var lines, chosen []plot.Layer
	for _, t := range trials {
		if t.IsBest && !slices.ContainsFunc(all, func(c *runTrace) bool { return c.seed == t.Seed }) {
			all = append(all, &runTrace{seed: t.Seed}) // Only its end is known.
		}
	}
	for _, c := range all {
		line := plot.Layer{Kind: plot.Line, Label: "best so far", Size: max(1, 2/float64(len(all)))}
		at := slices.IndexFunc(trials, func(t Trial) bool { return t.Seed == c.seed })
		if at >= 0 && trials[at].Feasible {
			c.add(trials[at].Evaluations, trials[at].Fitness, math.NaN(), goal.Maximize)
		}
		line.X, line.Y, xs, ys = c.evaluations, c.best, append(xs, c.evaluations...), append(ys, c.best...)
		if low, high := plot.Extent(line.X); low == high {
			line.Kind, line.Size = plot.Dots, 0
		}
		if at >= 0 && trials[at].IsBest && len(trials) > 1 {
			line.Ink, line.Label, line.Size = plot.Orange, "the best run", 2.5
			chosen = append(chosen, line)
		} else {
			lines = append(lines, line)
		}
	}
	p := &plot.Plot{Name: "convergence", Title: "Convergence", X: plot.Linear("evaluations", xs).Counting()}
	p.Caption = "The best value so far, against the number of solutions that were tried: " + goal.better() + "."
	if len(trials) == 1 && slices.ContainsFunc(all[0].means, plot.IsFinite) {
		ys = append(ys, all[0].means...)
		mean := plot.Layer{Kind: plot.Line, Ink: plot.Grey, Size: 1.25, Label: "mean of the population"}
		mean.X, mean.Y = all[0].evaluations, all[0].means
		p.Add(mean)
	}
	if p.Y = plot.Wide(goal.Name, ys); len(all) > 0 && all[0].settlesEarly(p.Y) {
		p.X = plot.Wide(p.X.Title, xs).Counting()
	}
	return p.Add(lines...).Add(chosen...)
}

// pointsTried is the convergence of a surrogate search, which has no population, and so few points that each can be shown.
func pointsTried(points []ga.Point, goal Objective, isNoisy bool) *plot.Plot {
	feasible := plot.Layer{Label: "point tried"}
	infeasible := plot.Layer{Kind: plot.Rings, Ink: plot.Grey, Label: "breaks a constraint"}
	steps, best := plot.Layer{Kind: plot.Line, Ink: plot.Orange, Label: "best so far"}, math.NaN()
	for i, point := range points {
		x, y := float64(i+1), point.Fitness
		switch {
		case !plot.IsFinite(y):
		case !point.IsFeasible:
			infeasible.Append(x, y)
		default:
			if feasible.Append(x, y); math.IsNaN(best) || y != best && y > best == goal.Maximize {
				steps.Append(x, best)
				best = y
				steps.Append(x, best)
			}
		}
	}
	steps.Append(float64(len(points)), best)
	p := &plot.Plot{
		Name: "convergence", Title: "Convergence",
		X:       plot.Linear("points tried", []float64{1, float64(len(points))}).Counting(),
		Y:       plot.Wide(goal.Name, slices.Concat(feasible.Y, infeasible.Y)),
		Caption: "The value at each point, in the order in which they were tried: " + goal.better() + ".",
	}
	if !isNoisy { // With noise, the best value so far is only the luckiest.
		p.Add(steps)
	}
	return p.Add(infeasible, feasible)
}

// settlesEarly reports whether a linear axis of evaluations would squeeze nearly all the gain against its start.
func (c *runTrace) settlesEarly(y plot.Axis) bool {
	const early, most = 0.05, 0.9
	first, last := slices.IndexFunc(c.best, plot.IsFinite), len(c.best)-1
	if first < 0 {
		return false
	}
	at, _ := slices.BinarySearch(c.evaluations, early*c.evaluations[last])
	gain := func(i int) float64 { return math.Abs(y.Share(c.best[i]) - y.Share(c.best[first])) }
	return gain(last) > 0 && gain(at) >= most*gain(last)
}
