// Package guided is the default engine. Formulas are sums of products whose numbers are fitted for every child, and
// many children come from a scan of a library for the part that best explains the parent's residual. Short-lived
// islands on a few rows, called scouts, feed one lasting MAP-Elites archive on many. docs/search.md describes this.
//
// Start at moves.go, which lists the moves and tasks; tuning.go has the numbers. Search.Step runs a generation of
// tasks (task.go), a task evolves an island, and island.breed makes a batch of children.
package guided

import (
	"cmp"
	"iter"
	"math"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
)

// Settings are the user's choices. Zero suits the device.
type Settings struct {
	Population int // the children that an island breeds at a time
	Islands    int // in each generation
	Seed       uint64
	// RowSeed draws the archive's rows. Searches that share it can compare their losses.
	RowSeed uint64
}

// Search is a run of the guided engine.
type Search struct {
	problem       *problem.Problem
	backend       *backend.Backend
	seed, rowSeed uint64

	breadth

	view       // shared by the tasks, unless the table is wide
	repertoire *repertoire
	ablation   *Ablation // or nil
	solvedLoss float64
	domains    domains
	groups     [][]int      // the rows of each, if there are groups
	promising  func() []int // set when the search is frozen; see screen

	archivePicks, precisePicks [][]int // rows, by group

	status        run.Status
	archive       population
	bestVariables []int   // of the form with the shortest description
	bestLength    float64 // its description length, at the last improvement
	idleTasks     int     // since the last improvement
	sinceLoad     int     // generations since the rows were loaded
	refused       refusals
	validation    validation

	scheduler   *scheduler
	workers     *run.Spares[worker]
	populations *run.Spares[population]
}

// New loads samples of the problem onto the device. Close frees them.
func New(p *problem.Problem, b *backend.Backend, settings Settings) (*Search, error) {
	s := &Search{
		problem: p, backend: b, seed: settings.Seed, rowSeed: settings.RowSeed,
		breadth: cpuBreadth, repertoire: newRepertoire(p, 0),
		scheduler: &scheduler{pool: b.Pool}, workers: &run.Spares[worker]{}, populations: &run.Spares[population]{},
	}
	if b.OnCard() {
		s.breadth = cardBreadth
	}
	s.islands = cmp.Or(settings.Islands, s.islands)
	s.scoutBatch, s.archiveBatch = cmp.Or(settings.Population, s.scoutBatch), cmp.Or(settings.Population, s.archiveBatch)
	s.archive.reset(p.MaxSize)
	s.bestLength = math.Inf(1)
	s.status.Solved = p.Target.Deviation == 0

	s.columns = describeColumns(p)
	if s.isWide() {
		s.columns.hold(nil)
	}
	s.probes, s.domains = drawProbes(p, &s.columns), domainsOf(p)
	if p.Groups != nil {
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
	s.archival.device.Release()
}

// Patience returns how many generations without an improvement end a run with no limits.
func (s *Search) Patience() int { return patience }

// Status returns the counts so far.
func (s *Search) Status() run.Status { return s.status }

func (s *Search) isDouble() bool { return s.backend.Math == run.Double }

// IsExact reports whether some form fits as well as arithmetic and the data's rounding allow.
func (s *Search) IsExact() bool { return s.archive.bestLoss() <= s.solvedLoss }

// Losses returns the losses of the archive's members.
func (s *Search) Losses() iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for i := 0; i < len(s.archive.Members) && yield(s.archive.Members[i].Loss); i++ {
		}
	}
}

// Finalists returns the front by complexity, as far as the first exact forms. The
// final choice charges more than the search for functions such as sin and tanh, so the
// forms without them have a front too, where that comes close.
func (s *Search) Finalists() []archive.Finalist {
	var plain population
	plain.reset(s.archive.MaxSize)
	for _, m := range s.archive.Members {
		if m.Cell.Kinds&form.Surcharged == 0 {
			plain.claim(m.Cell, m.Size, m.Loss)
		}
	}
	var finalists []archive.Finalist
	for i := range s.archive.Members {
		m := &s.archive.Members[i]
		complexity := int(m.Cell.Complexity)
		isClose := math.Log(m.Loss/s.archive.front(complexity))*float64(s.archival.count)/2 < closeNats
		isStep := s.archive.isStep(m) || isClose && m.Cell.Kinds&form.Surcharged == 0 && plain.isStep(m)
		if (isStep || m.Loss <= s.solvedLoss) && s.archive.front(complexity-1-spareComplexity) > s.solvedLoss {
			finalists = append(finalists, archive.Finalist{Form: m.Form, Loss: m.Loss})
		}
	}
	if finalists == nil {
		return s.Nearest()
	}
	return finalists
}
