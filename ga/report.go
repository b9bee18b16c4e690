package ga

import (
	"cmp"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

func (s *search) progress(now run.Progress) Progress {
	p := Progress{Generations: now.Generations, Elapsed: now.Elapsed, Share: now.Share}
	best := genetic.Worst()
	for _, r := range s.records {
		if p.Evaluations += r.Evaluations; r.Best.Beats(best) {
			best = r.Best
		}
	}
	p.Fitness, p.Violation = signed(s.problem, best.Objective), best.Violation
	return p
}

// finish returns a run's outcome, given why the loop ended.
func (s *search) finish(i int, stopped run.Stop) (Run, error) {
	finished := Run{Seed: s.firstSeed + uint64(i), Stopped: cmp.Or(s.stops[i], stopped)}
	finished.Generations, finished.Evaluations = s.counts(i)
	champion, _ := s.champion(i)
	var err error
	if finished.Best, err = s.bestOf(champion); err != nil {
		return Run{}, err
	}
	if s.scoreOf(finished.Best).Meets(s.goal) {
		finished.Stopped = run.Solved
	}
	for island := 0; island < s.Islands && s.OnMember != nil && err == nil; island++ {
		err = s.listMembers(i*s.Islands+island, Member{Seed: finished.Seed, Island: island})
	}
	return finished, err
}

// overflowed reports whether float32 gave some run no finite score, which leaves it nothing to select by.
func (s *search) overflowed() bool {
	for i := range s.stops {
		if _, champion := s.champion(i); champion.Best == genetic.Worst() {
			return s.problem.Math != run.Double
		}
	}
	return false
}

func (s *search) listMembers(index int, member Member) error {
	memory, err := s.habitat.Read(index, s.plan.Bytes)
	if err != nil {
		return err
	}
	deme, record := s.plan.Deme(memory), s.records[index]
	type entry struct {
		slot  int
		score genetic.Score // in float64, as it will be listed: float32 can rank near ties otherwise
	}
	var entries []entry
	for position := range s.Population {
		slot := deme.Slot(s.plan.Side(max(record.Generation, 0)), position)
		// A first population that was cut short has empty places.
		if record.Generation != genetic.Unborn || deme.Scores[slot] != genetic.Worst() {
			entries = append(entries, entry{slot, s.scoreOf(s.problem.Solution(deme.Genome(slot)))})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return genetic.Compare(a.score, b.score) })
	for _, e := range entries {
		member.Solution = s.problem.Solution(deme.Genome(e.slot))
		if err := s.OnMember(member); err != nil {
			return err
		}
	}
	return nil
}
