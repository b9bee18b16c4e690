package ga

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

func (s *search) progress(now run.Progress) Progress {
	best, evaluations := genetic.Worst(), int64(0)
	for _, r := range s.records {
		if evaluations += r.Evaluations; r.Best.Beats(best) {
			best = r.Best
		}
	}
	if s.problem.IsCostly() {
		evaluations = s.problem.Log.Spent()
	}
	return s.progressOf(now, evaluations, best)
}

func (j *job) progressOf(now run.Progress, evaluations int64, best genetic.Score) Progress {
	p := Progress{Generations: now.Generations, Evaluations: evaluations, Elapsed: now.Elapsed, Share: now.Share, Left: now.Left}
	if p.Fitness, p.Violation = signed(j.problem, best.Objective), best.Violation; j.problem.Maximized != nil || best == genetic.Worst() {
		p.Fitness = math.NaN()
	}
	return p
}

// census describes the parents of each run that has moved on.
func (s *search) census() (all []Generation, err error) {
	if slices.ContainsFunc(s.records, isUnborn) {
		return nil, nil
	}
	before := s.counted
	for i := range s.stops {
		g := Generation{Seed: s.firstSeed + uint64(i)}
		if g.Generation, g.Evaluations = s.counts(i); g.Generation <= before {
			continue
		}
		run.Describe(&g, func(yield func(float64) bool) {
			for deme := i * s.Islands; deme < (i+1)*s.Islands && err == nil; deme++ {
				err = s.eachObjective(deme, yield)
			}
		}, signed(s.problem, 1))
		all, s.counted = append(all, g), max(s.counted, g.Generation)
	}
	return all, err
}

// eachObjective reads only the scores and the order, which are little beside the genomes.
func (s *search) eachObjective(index int, visit func(float64) bool) error {
	tail, err := s.backend.Read(index, s.plan.ScoresAt, s.plan.Bytes)
	if err != nil {
		return err
	}
	deme, side := s.plan.Ranking(tail), s.plan.Side(s.records[index].Generation)
	if s.plan.Objectives > 0 { // whose scores are only ranks
		deme.Memory, err = s.backend.Read(index, 0, s.plan.Bytes)
	}
	for position := 0; position < s.Population && err == nil; position++ {
		if slot := deme.Slot(side, position); deme.Scores[slot].Violation != 0 {
			continue
		} else if s.plan.Objectives > 0 {
			visit(genetic.ObjectivesOf(deme.Genome(slot), int(s.plan.Objectives))[0])
		} else {
			visit(deme.Scores[slot].Objective)
		}
	}
	return err
}

// reportInterim gives OnInterim the result of earlier waves, and of this one as if it had been interrupted.
func (s *search) reportInterim(result Result) error {
	result.Runs = slices.Clone(result.Runs)
	for i := range s.stops {
		soFar, err := s.outcome(i, run.Interrupt)
		if err != nil {
			return err
		}
		result.Runs = append(result.Runs, soFar)
	}
	s.complete(&result)
	s.OnInterim(&result)
	return nil
}

// outcome returns a run's, given why the loop ended.
func (s *search) outcome(i int, stopped run.Stop) (Run, error) {
	finished := Run{Seed: s.firstSeed + uint64(i), Stopped: cmp.Or(s.stops[i], stopped)}
	finished.Generations, finished.Evaluations = s.counts(i)
	leader, _ := s.bestIsland(i)
	var err error
	if finished.Best, err = s.bestOf(leader); err != nil {
		return Run{}, err
	}
	if s.problem.Maximized != nil {
		if finished.Front, err = s.frontOf(leader); finished.Front != nil {
			finished.Best = finished.Front[0]
		}
		return finished, err
	}
	if s.scoreOf(finished.Best).Meets(s.goal) {
		finished.Stopped = run.Solved
	}
	return finished, nil
}

// finish is outcome, and lists the run's members too.
func (s *search) finish(i int, stopped run.Stop) (Run, error) {
	finished, err := s.outcome(i, stopped)
	for island := 0; island < s.Islands && s.OnMember != nil && err == nil; island++ {
		err = s.listMembers(i*s.Islands+island, Member{Seed: finished.Seed, Island: island})
	}
	return finished, err
}

// overflowed reports whether float32 gave some run no finite score, which leaves it nothing to select by.
func (s *search) overflowed() bool {
	for i := range s.stops {
		if _, leader := s.bestIsland(i); leader.Best == genetic.Worst() {
			return s.problem.Math != run.Double && s.problem.Evaluate == nil
		}
	}
	return false
}

func (s *search) listMembers(index int, member Member) error {
	memory, err := s.backend.Read(index, 0, s.plan.Bytes)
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
