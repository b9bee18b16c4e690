package guided

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
)

// Step begins a task on each island, and merges those that are due in a fixed order.
func (s *Search) Step(ctx context.Context) error {
	s.joinAblation(ctx)
	s.agenda.add(s.freeze().plan())
	due, err := s.agenda.collect(ctx, s.Standing.Generations)
	if err != nil {
		s.agenda.forget(s.Standing.Generations)
		return err
	}
	s.gather(due)
	s.judge(len(due))
	return nil
}

// Pause stops the tasks that run on between steps, and leaves the threads and the device free. It changes no result.
func (s *Search) Pause() { s.agenda.pause() }

// freeze returns a copy of the search that later generations leave as it is.
func (s *Search) freeze() *Search {
	outlook := *s
	outlook.state = state{Standing: s.Standing, Proven: slices.Clone(s.Proven), Idle: s.Idle, Settled: s.Settled}
	outlook.Home.become(&s.Home)
	outlook.promising = sync.OnceValue(outlook.screen)
	return &outlook
}

// plan returns a generation's tasks. The first generations are small, since many laws take only a few.
func (s *Search) plan() []*task {
	tasks := make([]*task, min(s.islands, max(2, s.islands/8)<<min(s.Standing.Generations, 8)))
	// The scouts go first, and the longest of them, so that the threads finish together.
	scouts := len(tasks) - int(s.homeShare()*float64(len(tasks))+0.5)
	if len(tasks) < 4 && s.Standing.Generations%4 == 0 {
		scouts = max(scouts, 1)
	}
	if s.toolbox.off.has(scoutMove) && s.Standing.Generations > 0 {
		scouts = 0
	} else if s.toolbox.off.has(homeMove) {
		scouts = len(tasks)
	}
	for i := range tasks {
		const generationsPerDelay = 3 // Delays grow slowly, since early gains come fast and are worth waiting for.
		delay := min(s.delayOf(i, scouts, len(tasks)), s.Settled/generationsPerDelay)
		tasks[i] = &task{outlook: s, index: i, scouts: scouts, do: s.explore, due: s.Standing.Generations + delay, done: make(chan struct{})}
	}
	return tasks
}

// delayOf returns how many generations later than its own task i is gathered. That gives the threads work while
// the last tasks of a generation end. A scout takes several times as long as a task at home.
func (s *Search) delayOf(i, scouts, tasks int) int {
	const leastTasks = 4 // With fewer, some generations would gather nothing.
	switch lives := s.lifeOf(float64(i)/float64(max(scouts, 1))) / s.lifeOf(1); {
	case tasks < leastTasks:
		return 0
	case i >= scouts && 2*(tasks-i) > tasks-scouts:
		return 0 // If all at home were late, they would fit real data measurably worse.
	case i >= scouts:
		return 1
	case 2*scouts > tasks:
		return min(lives-1, 1)
	default:
		return 2 + lives/2
	}
}

// perform gives a task a worker, its own random stream and a copy of the home population.
func (s *Search) perform(ctx context.Context, t *task) error {
	w := s.workers.Get()
	defer s.workers.Put(w)
	if w.problem == nil {
		w.isRescaled, w.compiler.Macros, w.fitter.Compiler.Macros = s.problem.IsRescaled(), s.problem.Macros, s.problem.Macros
		w.probes.Load(s.probes)
		w.surroundings = s.surroundings
	}
	w.problem, w.toolbox, w.isPure, w.counts = s.problem, s.toolbox, false, moveCounts{}
	s.problem.Prepare(&w.Arena)
	w.Release(form.Mark{})
	w.stream, w.children, w.refused = run.NewStream(s.seed, s.Standing.Generations, t.index), 0, refusals{}
	defer func() { t.children, t.refused, t.counts = w.children, w.refused, w.counts }()

	if w.view = &s.view; s.isWide() {
		if err := s.narrow(w, t); err != nil {
			return err
		}
		defer w.view.home.device.Release()
	}
	w.use(&w.view.columns)
	if t.found == nil {
		t.found = s.populations.Get()
	}
	t.found.become(&s.Home)
	return t.do(ctx, w, t)
}

// performNow runs some tasks between two generations, and gathers them. Their forms may use some features
// besides those of the home population.
func (s *Search) performNow(ctx context.Context, count int, features []int, do func(context.Context, *worker, *task) error) error {
	outlook, tasks := s.freeze(), make([]*task, count)
	err := s.backend.Pool.Each(ctx, count, func(i int) error {
		tasks[i] = &task{outlook: outlook, index: i, features: features, do: do}
		return outlook.perform(ctx, tasks[i])
	})
	if err == nil {
		s.gather(tasks)
	}
	return err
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

func (s *Search) gather(tasks []*task) {
	for _, t := range tasks {
		s.Home.addVisits(t.found, &t.outlook.Home)
	}
	for _, t := range tasks {
		s.Home.merge(t.found, &t.outlook.Home)
		s.Refused.merge(&t.refused)
		s.Standing.Evaluations += t.children
		if s.ablation != nil {
			s.ablation.add(&t.counts)
		}
		s.populations.Put(t.found)
	}
	const mostMembers = 500 // which are few enough to be copied for every task
	s.Home.thin(mostMembers)
}

// judge updates the counts. An exact fit ends the run once no shorter form has
// turned up for a while, and for longer if it is long.
func (s *Search) judge(tasks int) {
	s.Standing.Generations++
	s.Standing.Stagnant++
	s.Settled++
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
	if s.problem.KnownError > 0 {
		floor = s.problem.FloorLoss()
	}
	var arena form.Arena
	for i := range s.Home.Members {
		m := &s.Home.Members[i]
		arena.Release(form.Mark{})
		measures := s.problem.Measure(arena.Unpack(m.Form))
		measures.Extra = max(int(m.Cell.Complexity)-measures.Complexity(), 0)
		if length := s.problem.Length(measures, max(m.Loss, s.solvedLoss, floor), s.home.count); length < least {
			best, least = m, length
		}
	}
	return best, least
}
