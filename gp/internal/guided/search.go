// Package guided is the default engine. Formulas are sums of products whose
// numbers are fitted for every child, and many children come from a scan of a
// library for the part that best explains the parent's residual. Short-lived
// islands on a few rows feed one lasting population on many. docs/search.md
// describes the method.
package guided

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
)

const (
	homeRows    = 2048
	preciseRows = 256
	// exactLoss is the loss of a formula that is exact in float64.
	exactLoss = 1e-22
)

// Settings are the user's choices. Zero suits the device.
type Settings struct {
	Population int // the children that an island breeds at a time
	Islands    int // in each generation
	Seed       uint64
}

// Search is a run of the guided engine.
type Search struct {
	problem   *problem.Problem
	backend   *backend.Backend
	seed      uint64
	batchSize int

	columns       columns
	toolbox       *toolbox
	home, precise sample
	solvedLoss    float64
	probes        batch.Rows

	state
	tasks   []task
	workers run.Spares[worker]
}

// state is all that one generation hands to the next.
type state struct {
	Standing run.Status
	Home     population
	Proven   []int   // the variables of the best form
	Record   float64 // the description length at the last improvement
	Epochs   int     // tasks so far
	Idle     int     // tasks since the last improvement
}

// New loads samples of the problem onto the device. Close frees them.
func New(p *problem.Problem, b *backend.Backend, settings Settings) (*Search, error) {
	islands, batchSize := int(xIslands), 32
	if b.OnCard() {
		islands, batchSize = 64, 256
	}
	s := &Search{
		problem: p, backend: b, seed: settings.Seed, batchSize: cmp.Or(settings.Population, batchSize),
		columns: describeColumns(p), toolbox: newToolbox(p.Ops),
		tasks: make([]task, cmp.Or(settings.Islands, islands)),
	}
	s.Home.reset(p.MaxSize)
	s.Record = math.Inf(1)
	s.Standing.Solved = p.Target.Deviation == 0

	d := dice{run.NewStream(s.seed, -1, 0)}
	s.home.isHome, s.precise.isHome = true, true
	s.home.draw(p, &s.columns, &d, homeRows)
	s.precise.draw(p, &s.columns, &d, preciseRows)
	if err := s.precise.load(rpn.NewEvaluator(run.Double, b.Pool), true); err != nil {
		return nil, err
	}
	s.probes = drawProbes(p, &s.columns)
	s.solvedLoss = max(s.precise.exact, p.RoundingLoss())
	return s, s.home.load(b, s.isDouble())
}

// Close frees the search's rows.
func (s *Search) Close() { s.home.device.Release() }

// Patience returns how many generations without an improvement end a run with no limits.
func (s *Search) Patience() int { return 20 }

// Status returns the counts so far.
func (s *Search) Status() run.Status { return s.Standing }

func (s *Search) isDouble() bool { return s.backend.Math == run.Double }
func (s *Search) isExact() bool  { return s.Home.bestLoss() <= s.solvedLoss }

// Step runs one task on each island, and merges what they find in a fixed order.
// The first generations are small, since many laws take only a few tasks.
func (s *Search) Step(ctx context.Context) error {
	tasks := s.tasks[:min(len(s.tasks), max(2, len(s.tasks)/8)<<min(s.Standing.Generations, 8))]
	homeShare := s.homeShare()
	err := s.backend.Pool.Each(ctx, len(tasks), func(i int) error {
		w, t, epoch := s.workers.Get(), &tasks[i], s.Epochs+i
		defer s.workers.Put(w)
		if w.problem == nil {
			w.problem, w.toolbox = s.problem, s.toolbox
			w.probes.Load(s.probes)
		}
		w.use(&s.columns)
		w.Release(form.Mark{})
		w.stream, w.children = run.NewStream(s.seed, s.Standing.Generations, i), 0
		defer func() { t.children = w.children }()

		t.found.become(&s.Home)
		if w.chance(homeShare * xHome) {
			return s.stayHome(ctx, w, t)
		}
		return s.scout(ctx, w, t, epoch)
	})
	if err != nil {
		return err
	}
	s.gather(tasks)
	s.judge(len(tasks))
	return nil
}

// homeShare returns the share of the tasks that evolve the home population.
func (s *Search) homeShare() float64 {
	const scoutsFirst = 14
	switch loss := s.Home.bestLoss(); {
	case s.Epochs < scoutsFirst || loss <= max(slightNoise, s.solvedLoss) || math.IsInf(loss, 1):
		return 0
	case loss <= clearNoise:
		return 0.25
	}
	return 0.82
}

func (s *Search) gather(tasks []task) {
	// A copy has the home's members in the same places, and then its new ones.
	for i := range s.Home.Members {
		m := &s.Home.Members[i]
		before := m.Visits
		for k := range tasks {
			m.Visits += max(tasks[k].found.Members[i].Visits-before, 0)
		}
	}
	for k := range tasks {
		s.Home.merge(&tasks[k].found)
		s.Standing.Evaluations += tasks[k].children
	}
	s.Home.thin()
}

// judge updates the counts. An exact fit ends the run once no shorter form has
// turned up for a while, and for longer if it is long.
func (s *Search) judge(tasks int) {
	s.Standing.Generations++
	s.Standing.Stagnant++
	s.Epochs += tasks
	s.Idle += tasks
	var best *member
	least := math.Inf(1)
	for i := range s.Home.Members {
		m := &s.Home.Members[i]
		if length := float64(s.home.len())/2*math.Log(max(m.Loss, s.solvedLoss)) + 2*float64(m.Cell.Complexity); length < least {
			best, least = m, length
		}
	}
	if best == nil {
		return
	}
	s.Proven = variablesOf(s.Proven[:0], best.Form)
	if least < s.Record-1 {
		s.Record, s.Standing.Stagnant, s.Idle = least, 0, 0
	}
	const longSize, longWait = 25.0, 100
	s.Standing.Solved = s.isExact() && s.Idle >= int(longWait*min(1, math.Pow(float64(best.Size)/longSize, 3)))-3
}

// Best returns the size and the loss of the most accurate formula so far.
func (s *Search) Best() (size int, loss float64) {
	for i := range s.Home.Members {
		if m := &s.Home.Members[i]; m.Loss == s.Home.bestLoss() && (size == 0 || m.Size < size) {
			size = m.Size
		}
	}
	return size, s.Home.bestLoss()
}

// Finalists returns the front by complexity, as far as the first exact forms.
func (s *Search) Finalists() []archive.Finalist {
	const spare = 4 // an exact form of this much more complexity may polish better
	var finalists []archive.Finalist
	for i := range s.Home.Members {
		m := &s.Home.Members[i]
		simpler := s.Home.front(max(int(m.Cell.Complexity)-1-spare, 0))
		if simpler > s.solvedLoss && (m.Loss <= s.solvedLoss || m.Loss < s.Home.front(int(m.Cell.Complexity)-1) && s.Home.onFront(m)) {
			finalists = append(finalists, archive.Finalist{Form: m.Form, Loss: m.Loss})
		}
	}
	return finalists
}

// Snapshot returns the state between two generations.
func (s *Search) Snapshot() ([]byte, error) {
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(s.state)
	return out.Bytes(), err
}

// Restore continues from a snapshot of a search with the same problem and settings.
func (s *Search) Restore(snapshot []byte) error {
	var restored state
	if err := gob.NewDecoder(bytes.NewReader(snapshot)).Decode(&restored); err != nil {
		return fmt.Errorf("the snapshot is damaged: %w", err)
	}
	if restored.Home.MaxSize != s.Home.MaxSize {
		return errors.New("the snapshot is of a search with another size limit")
	}
	s.state = restored
	s.Home.index()
	return nil
}
