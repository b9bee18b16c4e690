package known

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/tree"
)

// stage is a problem on some of its rows, with the weights by which trajectories are judged there.
type stage struct {
	*Problem
	scales        *scales
	table         *shooting.Table
	rates, starts []tree.Tree // without derived variables
	tracks        []track     // for each run
	unknowns      []unknown
	isRough       bool // as in dynamics.System

	noise   []shooting.Noise
	weights [][]float64 // by state and row
	counts  []float64   // of each state's measurements, less any that the fit uses up
}

// track is a run as it is integrated. It may begin before its first row.
type track struct {
	dynamics.Run
	dynamics.System
	points      []int // 0, 1, 2 and so on
	isFromStart bool  // The given starts apply.
	unknowns    []int // that move it
}

// trial is some constants and starts, with their trajectory.
type trial struct {
	numbers [][]float64 // by group
	starts  [][]float64 // by run; a given one is not read
	paths   [][]float64 // by state and row
	nats    float64

	isSettled bool
	// joined is set if the paths come from multiple shooting.
	joined *shooting.Solution
}

func (p *Problem) newStage(rows int, sc *scales, isRough bool) *stage {
	s := &stage{Problem: p, scales: sc, table: shooting.NewTable(p.Series, rows, 1), isRough: isRough}
	s.rates, s.starts = s.table.Unfold(p.Rates), slices.Clone(p.Starts)
	for k, start := range s.starts {
		if start != nil {
			s.starts[k] = s.table.Unfold([]tree.Tree{start})[0]
		}
	}
	for _, r := range s.table.Runs {
		s.tracks = append(s.tracks, s.newTrack(r))
	}
	s.listUnknowns()
	s.weigh(nil, make([]shooting.Noise, len(p.States)))
	return s
}

func (s *stage) newTrack(r dynamics.Run) track {
	t := track{Run: r, isFromStart: s.hasGivenStarts()}
	lead := 0.0 // from the given starts to the first row, over which the inputs are held
	if t.isFromStart {
		lead = s.table.Times[r.First] - s.StartTime
	}
	along := func(values []float64, rate float64) []float64 {
		if values == nil {
			return nil
		} else if lead == 0 {
			return values[r.First:r.End]
		}
		return append([]float64{values[r.First] - rate*lead}, values[r.First:r.End]...)
	}
	t.Times, t.IsRough = along(s.table.Times, 1), s.isRough
	for j, v := range s.table.Variables {
		if j == s.Time {
			t.Columns, t.Slopes = append(t.Columns, along(v.Values, 1)), append(t.Slopes, nil)
		} else {
			t.Columns, t.Slopes = append(t.Columns, along(v.Values, 0)), append(t.Slopes, along(v.Slopes, 0))
		}
	}
	for _, state := range s.States {
		t.States = append(t.States, state.Variable)
	}
	for i := range t.Times {
		t.points = append(t.points, i)
	}
	return t
}

// weigh sets the weights that a noise gives the rows along some paths, which may be nil if it does not grow.
func (s *stage) weigh(paths [][]float64, noise []shooting.Noise) {
	path := s.table.PathThrough(paths)
	s.noise, s.weights, s.counts = noise, s.table.Precisions(&path, noise), make([]float64, len(noise))
	for k, weights := range s.weights {
		s.counts[k] = float64(floats.Count(func(w float64) bool { return w > 0 }, weights))
	}
}

// startOf returns the states from which run i is integrated.
func (s *stage) startOf(i int, numbers, starts []float64) []float64 {
	t := &s.tracks[i]
	if !t.isFromStart {
		return starts
	}
	point := make([]float64, len(t.Columns))
	for j, column := range t.Columns {
		point[j] = column[0]
	}
	for k, j := range t.States {
		point[j] = starts[k]
	}
	starts = slices.Clone(starts)
	for k, given := range s.starts {
		if given != nil {
			starts[k] = given.WithParameters(numbers).Eval(point)
		}
	}
	return starts
}

// integrate returns each state on the rows of run i. It takes the states that are not listed from the series, and nil
// lists all.
func (s *stage) integrate(ctx context.Context, i int, numbers, starts []float64, only []int) [][]float64 {
	t := &s.tracks[i]
	system := dynamics.System{Times: t.Times, Columns: slices.Clone(t.Columns), Slopes: t.Slopes, IsRough: t.IsRough}
	for k, start := range s.startOf(i, numbers, starts) {
		if only == nil || slices.Contains(only, k) {
			system.Rates = append(system.Rates, s.rates[k].WithParameters(numbers))
			system.States, system.Columns[t.States[k]] = append(system.States, t.States[k]), []float64{start}
		}
	}
	paths := system.Integrate(ctx, t.points)
	for k, path := range paths {
		paths[k] = path[len(path)-(t.End-t.First):]
	}
	return paths
}

// shoot integrates every run. The nats are +Inf if some state has no value.
func (s *stage) shoot(ctx context.Context, numbers, starts [][]float64) *trial {
	c := &trial{numbers: numbers, starts: starts, paths: make([][]float64, len(s.States)), nats: math.Inf(1)}
	for i, t := range s.tracks {
		for k, path := range s.integrate(ctx, i, numbers[t.Group], starts[i], nil) {
			if c.paths[k] = append(c.paths[k], path...); !isFinite(path[len(path)-1]) {
				return c
			}
		}
	}
	c.nats = s.natsOf(c.paths)
	return c
}

// variances returns that of each state's measurements around some paths, for a weight of 1.
func (s *stage) variances(paths [][]float64) []float64 {
	variances := make([]float64, len(paths))
	for k, state := range s.table.States {
		for row, weight := range s.weights[k] {
			if weight > 0 {
				miss := state.Measured[row] - paths[k][row]
				variances[k] += weight * miss * miss / s.counts[k]
			}
		}
	}
	return variances
}

// floored is variances, but for the errors that may be those of the integration.
func (s *stage) floored(paths [][]float64) []float64 {
	variances, resolution := s.variances(paths), shooting.Resolution
	if s.isRough {
		resolution *= 100
	}
	for k := range variances {
		variances[k] += math.Pow(resolution*s.table.Spread(k), 2)
	}
	return variances
}

// natsOf is minus the log likelihood, with each state's errors of the size that suits it.
func (s *stage) natsOf(paths [][]float64) (nats float64) {
	for k, variance := range s.floored(paths) {
		if s.counts[k] > 0 {
			nats += s.counts[k] / 2 * math.Log(variance)
		}
	}
	if math.IsNaN(nats) {
		return math.Inf(1)
	}
	return nats
}

// leaves returns the greatest share of a state's variance that a trial leaves unexplained.
func (s *stage) leaves(c *trial) (share float64) {
	for k, state := range s.table.States {
		squares := 0.0
		for row, y := range state.Measured {
			if !math.IsNaN(y) {
				squares += math.Pow((y-c.paths[k][row])/s.table.Spread(k), 2) / float64(s.table.Measurements(k))
			}
		}
		share = max(share, squares)
	}
	return share
}

// looksRight reports whether a trial leaves nothing but noise: its residuals are tiny, or do not run in streaks.
func (s *stage) looksRight(c *trial) bool {
	const tiny, deviations = 1e-7, 2
	share := s.leaves(c)
	for k, state := range s.table.States {
		var last, products, squares float64
		for row, y := range state.Measured {
			if miss := y - c.paths[k][row]; !math.IsNaN(y) {
				last, products, squares = miss, products+miss*last, squares+miss*miss
			}
		}
		if share > tiny && products*math.Sqrt(s.counts[k]) > deviations*squares {
			return false
		}
	}
	return share < mostLeft
}

// firstStarts returns the series' own estimates of the starts, with some values for the states that it lacks.
func (s *stage) firstStarts(unseen []float64) (starts [][]float64) {
	for _, t := range s.tracks {
		own := slices.Clone(unseen)
		for k, state := range s.table.States {
			if state.Measured != nil && !math.IsNaN(state.Measured[t.First]) {
				own[k] = state.Measured[t.First]
			} else if s.isSeen(k) {
				own[k] = s.table.Variables[state.Variable].Values[t.First]
			}
		}
		starts = append(starts, own)
	}
	return starts
}

// carried returns the starts of a trial of another stage, and estimates for any runs that that lacks.
func (s *stage) carried(from *stage, c *trial) [][]float64 {
	starts := s.firstStarts(c.starts[0])
	for i, t := range from.tracks {
		isSame := func(own track) bool { return s.table.Origin(own.First) == from.table.Origin(t.First) }
		if at := slices.IndexFunc(s.tracks, isSame); at >= 0 {
			starts[at] = c.starts[i]
		}
	}
	return starts
}
