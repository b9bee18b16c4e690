// Package guided is the default engine. Formulas are sums of products whose
// numbers are fitted for every child, and many children come from a scan of a
// library for the part that best explains the parent's residual. Short-lived
// islands on a few rows feed one lasting population on many. docs/search.md
// describes the method.
package guided

import (
	"cmp"
	"errors"
	"iter"
	"math"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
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
	// RowSeed draws the home rows. Searches that share it can compare their losses.
	RowSeed uint64
}

// Search is a run of the guided engine.
type Search struct {
	problem       *problem.Problem
	backend       *backend.Backend
	seed, rowSeed uint64

	// How many children an island breeds from one choice of parents.
	scoutBatch, homeBatch int
	islands               int

	view         // which the tasks share, unless the table is wide
	toolbox      *toolbox
	ablation     *Ablation // or nil
	solvedLoss   float64
	surroundings interval.Box
	groups       [][]int      // the rows of each, if there are groups
	promising    func() []int // set when the search is frozen; see screen

	homePicks, precisePicks [][]int // rows, by group

	state
	agenda      *agenda
	workers     *run.Spares[worker]
	populations *run.Spares[population]
}

// state is all that one generation hands to the next.
type state struct {
	Standing run.Status
	Home     population
	Proven   []int   // the variables of the best form
	Record   float64 // the description length at the last improvement
	Idle     int     // tasks since the last improvement
	Refused  refusals
	Settled  int // generations since the rows were loaded

	// Begun is set only in a snapshot. It has the states from which unfinished tasks were begun.
	Begun []state
}

// New loads samples of the problem onto the device. Close frees them.
func New(p *problem.Problem, b *backend.Backend, settings Settings) (*Search, error) {
	islands, scoutBatch, homeBatch := 16, 32, 32
	if b.OnCard() {
		islands, scoutBatch, homeBatch = 64, 128, 256
	}
	s := &Search{
		problem: p, backend: b, seed: settings.Seed, rowSeed: settings.RowSeed,
		scoutBatch: cmp.Or(settings.Population, scoutBatch), homeBatch: cmp.Or(settings.Population, homeBatch),
		toolbox: newToolbox(p.Ops, 0),
		islands: cmp.Or(settings.Islands, islands),
		agenda:  &agenda{pool: b.Pool}, workers: &run.Spares[worker]{}, populations: &run.Spares[population]{},
	}
	s.Home.reset(p.MaxSize)
	s.Record = math.Inf(1)
	s.Standing.Solved = p.Target.Deviation == 0

	if s.columns = describeColumns(p); s.isWide() {
		s.columns.hold(nil)
	}
	if s.probes, s.surroundings = drawProbes(p, &s.columns), scaledSurroundings(p); p.Groups != nil {
		s.groups = grouped.Split(p.Groups)
	}
	s.drawSharedRows()
	return s, s.loadSharedRows()
}

func (s *Search) loadSharedRows() error {
	err := s.loadRows(&s.view)
	s.solvedLoss = max(s.precise.exact, s.problem.RoundingLoss())
	return err
}

// Close frees the search's rows.
func (s *Search) Close() {
	s.Pause()
	s.home.device.Release()
}

// Patience returns how many generations without an improvement end a run with no limits.
func (s *Search) Patience() int { return 20 }

// Status returns the counts so far.
func (s *Search) Status() run.Status { return s.Standing }

func (s *Search) isDouble() bool { return s.backend.Math == run.Double }

// IsExact reports whether some form fits as well as arithmetic and the data's rounding allow.
func (s *Search) IsExact() bool { return s.Home.bestLoss() <= s.solvedLoss }

// Losses returns those of the home population.
func (s *Search) Losses() iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for i := 0; i < len(s.Home.Members) && yield(s.Home.Members[i].Loss); i++ {
		}
	}
}

// Finalists returns the front by complexity, as far as the first exact forms. The
// final choice is harder on ornate functions than the search is, so the forms
// without them have a front too, where that comes close.
func (s *Search) Finalists() []archive.Finalist {
	const (
		spare     = 4  // an exact form of this much more complexity may polish better
		closeNats = 20 // behind the front
	)
	var plain population
	plain.reset(s.Home.MaxSize)
	for _, m := range s.Home.Members {
		if m.Cell.Kinds&form.Ornate == 0 {
			plain.claim(m.Cell, m.Size, m.Loss)
		}
	}
	var finalists []archive.Finalist
	for i := range s.Home.Members {
		m := &s.Home.Members[i]
		complexity := int(m.Cell.Complexity)
		isClose := math.Log(m.Loss/s.Home.front(complexity))*float64(s.home.count)/2 < closeNats
		isStep := s.Home.isStep(m) || isClose && m.Cell.Kinds&form.Ornate == 0 && plain.isStep(m)
		if (isStep || m.Loss <= s.solvedLoss) && s.Home.front(max(complexity-1-spare, 0)) > s.solvedLoss {
			finalists = append(finalists, archive.Finalist{Form: m.Form, Loss: m.Loss})
		}
	}
	if finalists == nil {
		return s.Nearest()
	}
	return finalists
}

// Snapshot returns the state between two generations.
func (s *Search) Snapshot() ([]byte, error) {
	saved := s.state
	saved.Begun = s.agenda.outlooks()
	return run.Encode(saved)
}

// Restore continues from a snapshot of a search with the same problem and settings.
func (s *Search) Restore(snapshot []byte) error {
	var restored state
	if err := run.Decode(snapshot, &restored); err != nil {
		return err
	}
	if restored.Home.MaxSize != s.Home.MaxSize {
		return errors.New("the snapshot is of a search with another size limit")
	}
	s.agenda.forget(0)
	for _, s.state = range restored.Begun {
		for _, t := range s.freeze().plan() {
			if t.due >= restored.Standing.Generations {
				s.agenda.tasks = append(s.agenda.tasks, t)
			}
		}
	}
	s.state, s.Begun = restored, nil
	s.Home.index()
	return nil
}
