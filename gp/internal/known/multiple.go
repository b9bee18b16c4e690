package known

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/tree"
)

// This file is multiple shooting, by package shooting. It knows neither bounds nor given starts.

func (s *stage) system(move dynamics.Move) shooting.System {
	system := shooting.System{Rates: s.Rates, Moves: slices.Repeat([]dynamics.Move{move}, len(s.Constants))}
	for _, c := range s.Constants {
		system.IsShared = append(system.IsShared, c.isShared())
	}
	return system
}

// relax fits a path that disturbances keep near the rows. The unseen states begin where the rows drive them.
func (s *stage) relax(ctx context.Context, numbers, starts [][]float64, move dynamics.Move) *shooting.Solution {
	unseen, paths := s.unseen(), make([][]float64, len(s.States))
	for i := 0; i < len(s.tracks) && unseen != nil; i++ {
		own := numbers[s.tracks[i].Group]
		for j, path := range s.integrate(ctx, i, own, starts[i], unseen) {
			if !isFinite(path[len(path)-1]) {
				return nil
			}
			paths[unseen[j]] = append(paths[unseen[j]], path...)
		}
	}
	from := shooting.Estimate{Numbers: numbers, Path: s.table.PathThrough(paths), Noise: s.table.FirstNoise(false)}
	return s.fit(ctx, s.system(move), from, shooting.Effort{})
}

// fit returns nil if the system has no value.
func (s *stage) fit(ctx context.Context, system shooting.System, from shooting.Estimate, e shooting.Effort) *shooting.Solution {
	e.Cutoff, e.HoldsNumbers = math.Inf(1), s.HoldsConstants
	if solution := s.table.Fit(ctx, system, from, e); solution.Nats < math.Inf(1) {
		return &solution
	}
	return nil
}

// join lets the disturbances die away. It returns nil unless the path then follows the rows.
func (s *stage) join(ctx context.Context, from shooting.Estimate) *trial {
	effort := shooting.Effort{IsUnbroken: true, IsFinal: !s.isRough}
	system, held := s.system(dynamics.Linear), []int(nil)
	for {
		solution := s.fit(ctx, system, from, effort)
		if solution == nil || !s.table.Follows(solution) {
			return nil
		}
		c := s.trialOf(solution)
		beyond := -1
		for j := range s.Constants {
			if slices.Contains(held, j) {
				for _, axis := range solution.Axes {
					for _, changes := range axis {
						changes[j] = 0
					}
				}
			} else if c.numbers[0][j] != solution.Numbers[0][j] && s.Constants[j].isShared() {
				beyond = j
			}
		}
		if beyond < 0 {
			if !slices.EqualFunc(c.numbers, solution.Numbers, slices.Equal) {
				return nil
			}
			c.joined, c.isSettled = solution, true
			return c
		}
		system.Rates, held = withValue(system.Rates, beyond, c.numbers[0][beyond]), append(held, beyond)
		from.Numbers = c.numbers
	}
}

// withValue makes a parameter of some trees a plain number.
func withValue(trees []tree.Tree, parameter int, value float64) []tree.Tree {
	trees = slices.Clone(trees)
	for k := range trees {
		trees[k] = slices.Clone(trees[k])
		for i, node := range trees[k] {
			if int(node.Param) == parameter+1 {
				trees[k][i] = tree.Constant(value).Root()
			}
		}
	}
	return trees
}

// trialOf brings the numbers of a solution within their bounds.
func (s *stage) trialOf(solution *shooting.Solution) *trial {
	c := &trial{numbers: cloned(solution.Numbers), paths: solution.Path.AtRows()}
	for _, own := range c.numbers {
		for j, constant := range s.Constants {
			own[j] = min(max(own[j], constant.Low), constant.High)
		}
	}
	for _, t := range s.tracks {
		var starts []float64
		for _, path := range c.paths {
			starts = append(starts, path[t.First])
		}
		c.starts = append(c.starts, starts)
	}
	c.nats = s.natsOf(c.paths)
	return c
}

// tighten returns the unbroken trajectory that a relaxed one leads to, or nil. It is that of single shooting, unless
// that cannot follow the rows.
func (s *stage) tighten(ctx context.Context, relaxed *shooting.Solution) *trial {
	if relaxed == nil {
		return nil
	}
	joined := s.join(ctx, relaxed.Estimate)
	if joined == nil {
		return nil
	}
	const farWorse = 4 // times the variance that is left
	shot := s.descend(ctx, s.shoot(ctx, joined.numbers, joined.starts), s.rounds())
	if shot.nats < math.Inf(1) && len(s.unknowns) <= mostUnknowns {
		// A start that is given may be wrong, which is no reason to drop it.
		follows := shot.nats < joined.nats+1 || shot.isSettled && s.leaves(shot) < farWorse*s.leaves(joined)
		if growth := s.growth(ctx, joined); growth < mildGrowth || follows && growth < mostGrowth {
			return shot
		}
	}
	return joined
}

// Single shooting may lose its way above mildGrowth. Above mostGrowth its normal equations have too few digits.
const mildGrowth, mostGrowth = 300, 1e4

// growth returns how many times a tiny relative change of the starts grows, which is vast in chaos.
func (s *stage) growth(ctx context.Context, c *trial) (growth float64) {
	const nudge, leastShare = 1e-7, 1e-4
	free := *s
	free.tracks = slices.Clone(s.tracks)
	for i := range free.tracks {
		t := &free.tracks[i]
		t.isFromStart, t.IsRough = false, false
		moved := slices.Clone(c.starts[i])
		for k := range moved {
			moved[k] += nudge * max(math.Abs(moved[k]), leastShare*s.scales.states[k]) / float64(k+1)
		}
		paths := free.integrate(ctx, i, c.numbers[t.Group], c.starts[i], nil)
		for k, path := range free.integrate(ctx, i, c.numbers[t.Group], moved, nil) {
			for row, x := range path {
				if !isFinite(x - paths[k][row]) {
					return math.Inf(1)
				} else if s.counts[k] > 0 {
					growth = max(growth, math.Abs(x-paths[k][row])/(nudge*s.scales.states[k]))
				}
			}
		}
	}
	return growth
}
