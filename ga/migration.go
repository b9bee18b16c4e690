package ga

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/ga/internal/host"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// emigrant is an individual on its way between machines. Its score is only a claim, which decides whether
// the receiver scores it again.
type emigrant struct {
	Genes      []byte
	Score      genetic.Score
	Objectives []float64 // if there are several
}

func (e emigrant) claimedScore() genetic.Score {
	if !genetic.IsFinite(e.Objectives) {
		return genetic.Worst()
	}
	return e.Score.OrWorst()
}

func (j *job) emigrantOf(m genetic.Migrant) emigrant {
	e := emigrant{m.Genome[:j.problem.GeneBytes()], m.Score, nil}
	if count := len(j.problem.Maximized); count > 0 {
		e.Objectives = genetic.ObjectivesOf(m.Genome, count)
	}
	return e
}

func (j *job) pack(migrants []genetic.Migrant, limit int) ([]byte, error) {
	var all []emigrant
	for _, m := range migrants {
		all = append(all, j.emigrantOf(m))
	}
	return run.Pack(all, limit)
}

// unpack returns the valid emigrants of some parcels, the best claimed score first.
func (j *job) unpack(parcels [][]byte) (arrivals []emigrant, malformed int) {
	arrivals, malformed = run.Unpack(parcels, func(e emigrant) bool {
		return j.problem.Holds(e.Genes) && len(e.Objectives) == len(j.problem.Maximized)
	})
	for i, e := range arrivals {
		arrivals[i].Score = e.claimedScore()
	}
	slices.SortStableFunc(arrivals, func(a, b emigrant) int { return genetic.Compare(a.Score, b.Score) })
	return arrivals, malformed
}

// rescore scores some migrants on the host.
func (j *job) rescore(ctx context.Context, migrants []genetic.Migrant) error {
	if j.evaluate == nil {
		j.evaluate = host.NewEvaluator(j.problem, run.NewPool(run.Threads(j.Threads)))
	}
	genomes, scores := make([]genetic.Genome, len(migrants)), make([]genetic.Score, len(migrants))
	for i, m := range migrants {
		genomes[i], scores[i] = m.Genome, genetic.Worst()
	}
	err := j.evaluate(ctx, genomes, scores)
	for i, score := range scores {
		migrants[i].Score = j.emigrantOf(genetic.Migrant{Genome: genomes[i], Score: score}).claimedScore()
	}
	return err
}

// migrants returns how many individuals go between islands or machines at a time.
func (j *job) migrants() int {
	const usual = 2
	return *cmp.Or(j.Migrants, new(min(usual, j.Population/2)))
}

// Emigrants packs the best so far and a few parents. With several objectives it takes all the parents to show a front.
func (s *search) Emigrants(limit int, all bool) ([]byte, error) {
	deme, record := s.bestIsland(0)
	if record.Improved == genetic.Unborn {
		return nil, nil
	}
	count := s.migrants()
	if all || s.problem.Maximized != nil {
		count = min(s.Population, limit/int(s.problem.GeneBytes()+16))
	}
	port, err := s.plan.Port(s.backend, deme, record.Generation)
	if err != nil {
		return nil, err
	}
	migrants, err := port.Fetch(port.Fittest(count))
	if err != nil {
		return nil, err
	}
	best, err := s.backend.Read(deme, 0, s.plan.Stride)
	if err != nil {
		return nil, err
	}
	migrants = append(s.modelledFront(deme), migrants...)
	return s.pack(slices.Insert(migrants, 0, genetic.Migrant{Genome: best, Score: record.Best}), limit)
}

// Accept puts a few arrivals in the places of an island's worst parents, whose step sizes they inherit.
// A sampling strategy has no parents, and takes none.
func (s *search) Accept(ctx context.Context, parcels [][]byte) (malformed int, err error) {
	const usualInterval = 10
	arrivals, malformed := s.unpack(parcels)
	arrivals = slices.DeleteFunc(arrivals, func(e emigrant) bool { return e.Score == genetic.Worst() })
	generation, _ := s.counts(0)
	isDue := s.immigrations == 0 || generation >= s.immigratedAt+cmp.Or(s.MigrationInterval, usualInterval)
	if !isDue && !s.problem.IsCostly() || len(arrivals) == 0 || s.samples() || slices.ContainsFunc(s.records, isUnborn) {
		return malformed, nil
	}
	deme := s.immigrations % s.Islands
	s.immigrations, s.immigratedAt = s.immigrations+1, generation
	port, err := s.plan.Port(s.backend, deme, s.records[deme].Generation)
	if err != nil {
		return malformed, err
	}
	arrivals = s.choose(arrivals, port, deme)
	slots := port.Weakest(len(arrivals))
	migrants, err := port.Fetch(slots)
	if err != nil || migrants == nil {
		return malformed, err
	}
	for i, e := range arrivals {
		copy(migrants[i].Genome, e.Genes)
	}
	if err := s.rescore(ctx, migrants); err != nil {
		return malformed, s.supervise(ctx, err)
	}
	for i, m := range migrants {
		if s.problem.Maximized != nil && m.Score.Violation == 0 {
			m.Score.Objective = 0 // It has the best grade until the next generation is ranked.
		}
		if m.Score.Beats(port.Scores[slots[i]]) {
			err = cmp.Or(err, port.Place(slots[i], m))
		}
	}
	return malformed, err
}

// choose picks the arrivals to take in. It skips any whose score the island already has, since copies would crowd it.
func (s *search) choose(arrivals []emigrant, port *genetic.Port, deme int) (chosen []emigrant) {
	count := s.migrants()
	if s.problem.IsCostly() {
		count = min(count, 1)
	}
	if s.problem.Maximized != nil {
		stream := run.NewStream(s.firstSeed, s.immigrations, -1)
		rand.New(&stream).Shuffle(len(arrivals), func(a, b int) { arrivals[a], arrivals[b] = arrivals[b], arrivals[a] })
		return arrivals[:min(count, len(arrivals))]
	}
	known := slices.Clip(port.Scores)
	for _, e := range arrivals {
		isWorthScoring := !s.problem.IsCostly() || e.Score.Beats(s.records[deme].Best)
		if len(chosen) < count && isWorthScoring && !slices.Contains(known, e.Score) {
			chosen, known = append(chosen, e), append(known, e.Score)
		}
	}
	return chosen
}
