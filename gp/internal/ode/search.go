// Package ode searches for a system of differential equations, and judges each by how its trajectory fits the rows.
//
// A task is a local search. It replaces one rate at a time, by sparse regression on a random dictionary of terms
// (scan.go), by mutation, or by a formula from the search on estimated rates. A device screens those systems around the
// parent's path. The best few are fitted in full, and Wald's test then drops, fixes and ties their numbers (edits.go).
// The criterion prices the system as a whole (price.go).
package ode

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Problem is a series, and what its equations may be made of.
type Problem struct {
	*dynamics.Series
	Ops         tree.OpSet
	MaxSize     int // of each rate
	Definitions tree.Definitions
	// Rules has those of each state's rate, or is nil. They know only so many of the first variables.
	Rules       []*rules.Set
	Features    int
	Guesses     [][]tree.Tree // for each state, or nil
	InfersNoise bool

	Seed    uint64
	Shooter dynamics.Shooter
	Pool    *run.Pool
}

// Candidate is a system that has been fitted. Its rates hold the numbers of the first group.
type Candidate struct {
	Rates    []form.Packed
	IsShared []bool // whether the groups share each number
	shooting.Solution
	Length float64
	Key    uint64
}

func (c *Candidate) price() float64 { return c.Length - c.Nats }

// state is what a snapshot holds.
type state struct {
	Archive []*Candidate // the shortest first
	// Lead is the archive's first or an earlier one, fitted with steps as short as its noise needs.
	Lead                  *Candidate
	LeadKey               uint64 // of the last first that was so fitted
	Climbers              []climber
	Fitted                map[uint64]bool // every system that has been fitted, by its key
	Generations, Stagnant int
	Evaluations           int64
}

// Search is a population of systems.
type Search struct {
	Problem
	state
	table     *shooting.Table
	first     shooting.Estimate // along the smoothed rows
	criterion criterion.Criterion

	sought     []int // the equations, less those that only say that a hidden state is a rate
	plain      []int // the variables that vary, but for the time
	ranges     []extent
	origin     float64 // that the search takes from the time
	proposals  [][]tree.Tree
	alone      []*Search    // as from separate
	unfinished []*Candidate // of a step that was cut short
}

type extent struct{ low, high float64 }

func (e extent) width() float64 { return e.high - e.low }
func (e extent) size() float64  { return max(e.high, -e.low) }

// widened adds a quarter of the width at each end, but changes no sign. A sliver beyond 0 is taken for noise.
func (e extent) widened() extent {
	const sliver = 0.02
	wide := extent{e.low - e.width()/4, e.high + e.width()/4}
	if e.low >= -sliver*e.width() {
		wide.low = max(wide.low, e.low/2, 0)
	} else if e.high <= sliver*e.width() {
		wide.high = min(wide.high, e.high/2, 0)
	}
	return wide
}

// searchRows is about how many rows the search looks at. The finalists are fitted to more.
const searchRows = 600

// New returns a search with an empty archive.
func New(p Problem) *Search {
	origin := 0.0
	if low, high := slices.Min(p.Times), slices.Max(p.Times); p.Time >= 0 && max(low, -high) > high-low {
		origin, _ = form.Shortest(low-(high-low)/4, (high-low)/4)
		shifted := *p.Series
		shifted.Variables = slices.Clone(p.Variables)
		shifted.Variables[p.Time].Values = slices.Clone(p.Variables[p.Time].Values)
		floats.AddConst(-origin, shifted.Variables[p.Time].Values)
		p.Series = &shifted
	}
	s := newSearch(p)
	s.origin, s.alone = origin, s.separate()
	return s
}

func newSearch(p Problem) *Search {
	const windows = 3
	s := &Search{Problem: p, proposals: make([][]tree.Tree, len(p.States))}
	s.table = shooting.NewTable(p.Series, searchRows, windows)
	s.Fitted, s.criterion = map[uint64]bool{}, criterion.Criterion{Columns: max(len(p.Variables), 2), Groups: p.Groups()}
	s.first = shooting.Estimate{Path: s.table.FirstPath(), Noise: s.table.FirstNoise(p.InfersNoise)}
	s.first.Numbers = make([][]float64, p.Groups())
	for j, v := range p.Variables {
		s.ranges = append(s.ranges, extent{slices.Min(v.Values), slices.Max(v.Values)})
		if s.ranges[j].width() > 0 && j != p.Time && j < p.Usable {
			s.plain = append(s.plain, j)
		}
	}
	for k, state := range p.States {
		if state.Rate == 0 {
			s.sought = append(s.sought, k)
		}
	}
	return s
}

// Propose gives the next step some rates to try for each state.
func (s *Search) Propose(rates [][]tree.Tree) {
	for k := range s.proposals {
		if s.proposals[k] = nil; s.Guesses != nil {
			rates[k] = append(rates[k], s.Guesses[k]...)
		}
		for _, rate := range rates[k] {
			s.proposals[k] = append(s.proposals[k], s.withOrigin(rate, 1))
		}
		if s.alone != nil && s.alone[k] != nil {
			s.alone[k].proposals[s.alone[k].sought[0]] = s.proposals[k]
		}
	}
}

// Status counts a search as solved once an exact system has stood for a while against shorter ones.
func (s *Search) Status() run.Status {
	isSolved := s.Lead != nil && s.Stagnant >= solvedAfter && s.table.IsExact(&s.Lead.Solution)
	return run.Status{Generations: s.Generations, Evaluations: s.Evaluations, Stagnant: s.Stagnant, Solved: isSolved}
}

// Leader returns the rates of the best system so far, or nil.
func (s *Search) Leader() (rates []tree.Tree) {
	if len(s.Archive) > 0 {
		for _, rate := range s.newWorker(context.Background(), -1).write(s.Archive[0], s.Archive[0].Numbers[:1], nil) {
			rates = append(rates, s.Definitions.Expand(rate.Written))
		}
	}
	return rates
}

// Errors returns about how far each system of the archive misses the next measurement of state k, the best first.
func (s *Search) Errors(k int) (rmse []float64) {
	spread := stat.PopStdDev(s.table.Variables[s.States[k].Variable].Values, nil)
	for _, c := range s.Archive {
		rmse = append(rmse, spread*math.Sqrt(c.Share))
	}
	return rmse
}

// Duration estimates how long Result would take on one thread.
func (s *Search) Duration() time.Duration {
	const perEntry = 900 * time.Nanosecond // for a node, a state and a number or a state, over all rounds of a fit
	if len(s.Archive) == 0 {
		return 0
	}
	best := s.Archive[0]
	nodes := 20 * len(best.Path.Times)
	if best.IsCoarse || len(s.table.Times) < len(s.Times) {
		nodes += 6 * shooting.FinalRows
	}
	return perEntry * time.Duration(nodes*len(s.States)*(len(s.States)+len(best.Numbers[0]))) / 3
}

// Snapshot returns the state of the search.
func (s *Search) Snapshot() ([]byte, error) { return run.Encode(s.state) }

// Restore puts a snapshot back.
func (s *Search) Restore(snapshot []byte) error { return run.Decode(snapshot, &s.state) }

func (s *Search) newWorker(ctx context.Context, task int) *worker {
	stream := run.NewStream(s.Seed, s.Generations, task)
	w := &worker{Search: s, ctx: ctx, random: rand.New(&stream), tried: map[uint64]bool{}}
	w.Arena = &form.Arena{Definitions: s.Definitions, Fine: true, Signs: make([]form.Sign, len(s.ranges))}
	for j, r := range s.ranges {
		w.Signs[j] = form.SignOf(r.low)
	}
	w.evidence = criterion.Evidence{Share: criterion.LawShare, Rows: len(s.table.Times) * len(s.sought)}
	return w
}

// Step runs a generation of tasks.
func (s *Search) Step(ctx context.Context) error {
	workers, climbs := make([]*worker, tasks), make([]climber, climbers)
	copy(climbs, s.Climbers)
	err := s.Pool.Each(ctx, tasks, func(task int) error {
		w := s.newWorker(ctx, task)
		switch workers[task] = w; {
		case task < climbers:
			climbs[task] = w.climb(climbs[task], task == 0)
		case len(s.Archive) == 0:
			if w.restart(false); task == climbers && s.Generations == 0 && s.hasPreciseSlopes() {
				w.matchSlopes()
			}
		default:
			parent := s.Archive[int(float64(len(s.Archive))*math.Pow(w.random.Float64(), rankPower))]
			w.improve(parent, s.sought[(task+s.Generations)%len(s.sought)])
		}
		return cmp.Or(w.err, ctx.Err())
	})
	if err != nil {
		for _, w := range workers {
			if w != nil {
				s.unfinished = append(s.unfinished, w.found...)
			}
		}
		return err
	}
	next := s.state
	next.Climbers, next.Generations, next.Stagnant = climbs, s.Generations+1, s.Stagnant+1
	for _, w := range workers {
		next.Archive, next.Evaluations = slices.Concat(next.Archive, w.found), next.Evaluations+w.evaluations
	}
	if next.Archive = kept(next.Archive); next.length() < s.length()-1 {
		next.Stagnant = 0
	}
	if next.Stagnant == 1 && len(next.Archive) > 0 {
		if next.Lead, next.LeadKey = s.lead(ctx, next.Archive[0]), next.Archive[0].Key; ctx.Err() != nil {
			return ctx.Err()
		}
	}
	const mostRemembered = 1 << 17
	if s.state = next; len(s.Fitted) > mostRemembered {
		clear(s.Fitted)
	}
	for _, w := range workers {
		maps.Copy(s.Fitted, w.tried)
	}
	return nil
}

// lead returns the shortest system that is known with steps as short as its noise needs. With longer ones, the best
// may have gained terms that only make up for the errors of integration.
func (s *Search) lead(ctx context.Context, best *Candidate) *Candidate {
	if !best.IsCoarse || best.Key == s.LeadKey {
		return shorter(best, s.Lead)
	}
	w := s.newWorker(ctx, -1)
	w.isFine, w.evidence = true, best.Evidence
	if fine := w.refit(s.table, best, best.Estimate, shooting.Effort{}); fine != nil {
		best = shorter(best, w.refine(fine))
	}
	return shorter(best, s.Lead)
}

func (s *state) length() float64 {
	if len(s.Archive) == 0 {
		return math.Inf(1)
	}
	return s.Archive[0].Length
}

// ranked returns some candidates with the shortest first, and each system once.
func ranked(all []*Candidate) []*Candidate {
	all, isKept := slices.Clone(all), map[uint64]bool{}
	slices.SortStableFunc(all, func(a, b *Candidate) int { return cmp.Compare(a.Length, b.Length) })
	return slices.DeleteFunc(all, func(c *Candidate) bool {
		defer func() { isKept[c.Key] = true }()
		return isKept[c.Key]
	})
}

// kept returns the candidates that an archive keeps: the shortest, and any that is simpler than all that are shorter.
func kept(all []*Candidate) (archive []*Candidate) {
	const shortest = 48
	simplest := math.Inf(1)
	for _, c := range ranked(all) {
		if len(archive) < shortest || c.price() < simplest-1 {
			archive, simplest = append(archive, c), min(simplest, c.price())
		}
	}
	return archive
}
