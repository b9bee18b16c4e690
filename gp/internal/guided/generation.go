package guided

import (
	"context"
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
)

// Step runs one task on each island, and merges what they find in a fixed order.
// The first generations are small, since many laws take only a few tasks.
func (s *Search) Step(ctx context.Context) error {
	tasks := s.tasks[:min(len(s.tasks), max(2, len(s.tasks)/8)<<min(s.Standing.Generations, 8))]
	// The scouts go first, and the longest of them, so that the threads finish together.
	scouts := len(tasks) - int(s.homeShare()*float64(len(tasks))+0.5)
	if len(tasks) < 4 && s.Standing.Generations%4 == 0 {
		scouts = max(scouts, 1)
	}
	err := s.eachTask(ctx, tasks, func(w *worker, i int) error {
		if i == 0 && s.Standing.Generations == 0 && (s.problem.Guesses != nil || s.unitsChance() > 0) {
			if err := s.plant(ctx, w, &tasks[i]); err != nil {
				return err
			}
		}
		if i < 2 && s.unitsChance() > 0 && !s.IsExact() {
			if err := s.fitKin(ctx, w, &tasks[i], i+1); err != nil {
				return err
			}
		}
		if i >= scouts {
			return s.stayHome(ctx, w, &tasks[i])
		}
		return s.scout(ctx, w, &tasks[i], s.lifeOf((float64(i)+w.uniform())/float64(scouts)))
	})
	if err != nil {
		return err
	}
	s.gather(tasks)
	s.judge(len(tasks))
	return nil
}

// eachTask gives every task a worker, its own random stream and a copy of the home population.
func (s *Search) eachTask(ctx context.Context, tasks []task, do func(w *worker, i int) error) error {
	return s.backend.Pool.Each(ctx, len(tasks), func(i int) error {
		w, t := s.workers.Get(), &tasks[i]
		defer s.workers.Put(w)
		if w.problem == nil {
			w.toolbox, w.isRescaled, w.compiler.Macros, w.fitter.Compiler.Macros = s.toolbox, s.problem.IsRescaled(), s.problem.Macros, s.problem.Macros
			w.probes.Load(s.probes)
		}
		w.problem, w.isPure = s.problem, false
		s.problem.Prepare(&w.Arena)
		w.use(&s.columns)
		w.Release(form.Mark{})
		w.stream, w.children, w.refused = run.NewStream(s.seed, s.Standing.Generations, i), 0, refusals{}
		defer func() { t.children, t.refused = w.children, w.refused }()

		t.found.become(&s.Home)
		return do(w, i)
	})
}

// lifeOf returns how many children a scout breeds, by its place among the scouts
// from 0 to 1. Most lives are short.
func (s *Search) lifeOf(place float64) int {
	const leastBatches = 8
	life := max(scoutChildren, leastBatches*s.scoutBatch)
	switch {
	case s.Standing.Generations == 0 || place >= 0.5:
		return life
	case place >= 0.25 || s.Home.bestLoss() > poorFit:
		return 2 * life
	}
	return 4 * life
}

// isAtNoise reports whether the front has gone flat, as it does when only noise is
// left. On clean data, longer approximations keep gaining.
func (s *Search) isAtNoise() bool {
	return !s.IsExact() && s.Home.bestLoss() > max(nearlyExact, 0.8*s.Home.front(s.problem.MaxSize/2)) && s.Idle > 0
}

// homeShare returns the share of the tasks that evolve the home population.
func (s *Search) homeShare() float64 {
	const scoutsFirst = 2 // generations
	switch loss := s.Home.bestLoss(); {
	case s.Standing.Generations < scoutsFirst || loss <= max(nearlyExact, s.solvedLoss) || math.IsInf(loss, 1):
		return 0
	case s.problem.Rules.IsStrict() && loss > slightNoise:
		return 0.25 // Most of its children have the wrong units, and none of a scout's on dimensionless groups has.
	case loss <= clearNoise && s.isAtNoise():
		return 0.6
	case loss <= slightNoise:
		return 0
	case loss <= clearNoise:
		return 0.25
	case loss <= poorFit:
		return 0.82
	}
	return 0.88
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
		s.Refused.merge(&tasks[k].refused)
		s.Standing.Evaluations += tasks[k].children
	}
	const mostMembers = 500 // which are few enough to be copied for every task
	s.Home.thin(mostMembers)
}

// judge updates the counts. An exact fit ends the run once no shorter form has
// turned up for a while, and for longer if it is long.
func (s *Search) judge(tasks int) {
	s.Standing.Generations++
	s.Standing.Stagnant++
	s.Idle += tasks
	const longSize, longWait = 25.0, 100
	if best := s.review(); best != nil {
		s.Standing.Solved = s.IsExact() && s.Idle >= int(longWait*min(1, math.Pow(float64(best.Size)/longSize, 3)))-3
	}
}

// review notes any improvement, and returns the best member or nil.
func (s *Search) review() *member {
	best, least := s.shortest()
	if best == nil {
		return nil
	}
	s.Proven = variablesOf(s.Proven[:0], best.Form)
	if least < s.Record-1 {
		s.Record, s.Standing.Stagnant, s.Idle = least, 0, 0
	}
	return best
}

// shortest returns the home member with the shortest description, or nil, and its length.
func (s *Search) shortest() (best *member, least float64) {
	least = math.Inf(1)
	floor := 0.0
	if s.problem.Noise > 0 {
		floor = s.problem.FloorLoss()
	}
	for i := range s.Home.Members {
		m := &s.Home.Members[i]
		if length := float64(s.home.count)/2*math.Log(max(m.Loss, s.solvedLoss, floor)) + 2*float64(m.Cell.Complexity); length < least {
			best, least = m, length
		}
	}
	return best, least
}
