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
	s.scheduler.add(s.freeze().plan())
	due, err := s.scheduler.collect(ctx, s.status.Generations)
	if err != nil {
		s.scheduler.forget(s.status.Generations)
		return err
	}
	s.gather(due)
	s.updateStatus(len(due))
	return nil
}

// Pause stops the tasks that run on between steps, and leaves the threads and the device free. It changes no result.
func (s *Search) Pause() { s.scheduler.pause() }

// freeze returns a copy of the search that later generations leave as it is.
func (s *Search) freeze() *Search {
	frozen := *s
	frozen.bestVariables, frozen.archive, frozen.refused = slices.Clone(s.bestVariables), population{}, refusals{}
	frozen.archive.become(&s.archive)
	frozen.promising = sync.OnceValue(frozen.screen)
	return &frozen
}

// plan returns a generation's tasks. Their number doubles in each of the first generations.
func (s *Search) plan() []*task {
	generation := s.status.Generations
	tasks := make([]*task, min(s.islands, max(2, int(s.firstShare*float64(s.islands)))<<min(generation, mostDoublings)))
	// The scouts go first, and the longest of them, so that the threads finish together.
	scouts := len(tasks) - int(s.archiveShare()*float64(len(tasks))+0.5)
	switch off := s.repertoire.off; {
	case off.has(scoutMove) && generation > 0:
		scouts = 0
	case off.has(archiveMove):
		scouts = len(tasks)
	case len(tasks) < fewTasks && generation%fewTasks == 0:
		scouts = max(scouts, 1)
	}
	begin := func(i int, kinds []taskKind, delay int) *task {
		due := generation + delay
		if len(tasks) < fewTasks {
			due = generation // Some generations would otherwise merge nothing.
		}
		return &task{frozen: s, index: i, scouts: scouts, do: s.explore, kinds: kinds, due: due, done: make(chan struct{})}
	}
	var long []*task
	for i := range tasks {
		tasks[i] = begin(i, taskKinds, min(s.delayOf(i, scouts, len(tasks)), s.sinceLoad/s.generationsPerDelay))
		for k, kind := range longKinds {
			if kind.applies(s, &task{frozen: s, index: i, scouts: scouts, found: &s.archive}) {
				long = append(long, begin(i, longKinds[k:k+1], min(longDelay, s.sinceLoad)))
			}
		}
	}
	return append(long, tasks...)
}

// delayOf returns how many generations late task i is merged. That gives the threads work while the last tasks of
// a generation end. A scout takes several times as long as a task on the archive.
func (s *Search) delayOf(i, scouts, tasks int) int {
	switch length := s.scoutBudget(float64(i)/float64(max(scouts, 1))) / s.scoutBudget(1); {
	case i >= scouts && 2*(tasks-i) > tasks-scouts:
		return 0 // If every task on the archive were late, real data would be fitted measurably worse.
	case i >= scouts:
		return 1
	case 2*scouts > tasks:
		return min(length-1, 1)
	default:
		return 2 + length/2
	}
}

// perform gives a task a worker, its own random stream and a copy of the archive.
func (s *Search) perform(ctx context.Context, t *task) error {
	w := s.workers.Get()
	defer s.workers.Put(w)
	if w.problem == nil {
		w.isRescaled = s.problem.IsRescaled()
		w.compiler.Macros, w.fitter.Compiler.Macros = s.problem.Macros, s.problem.Macros
		w.probes.Load(s.probes)
		w.domains, w.threads = s.domains, s.backend.Pool
	}
	w.problem, w.repertoire, w.breadth, w.isPure = s.problem, s.repertoire, &s.breadth, false
	s.problem.Prepare(&w.Arena)
	w.Release(form.Mark{})
	w.stream, w.tally = run.NewStream(s.seed, s.status.Generations, t.index), tally{}
	defer func() { t.tally = w.tally }()

	w.view = &s.view
	if s.isWide() {
		if err := s.narrow(w, t); err != nil {
			return err
		}
		defer w.view.archival.device.Release()
	}
	w.use(&w.view.columns)
	if t.found == nil {
		t.found = s.populations.Get()
	}
	t.found.borrow(&s.archive)
	return t.do(ctx, w, t)
}

// performNow runs some tasks between two generations, and gathers them. Their forms may use some features
// besides those of the archive.
func (s *Search) performNow(ctx context.Context, count int, features []int, do work) error {
	frozen, tasks := s.freeze(), make([]*task, count)
	err := s.backend.Pool.Each(ctx, count, func(i int) error {
		tasks[i] = &task{frozen: frozen, index: i, features: features, do: do}
		return frozen.perform(ctx, tasks[i])
	})
	if err == nil {
		s.gather(tasks)
	}
	return err
}

// scoutBudget returns how many children a scout breeds, by its place among the scouts from 0 to 1. As in a schedule
// of restarts, half of the runs are short, a quarter twice as long, and a quarter four times.
func (s *Search) scoutBudget(place float64) int {
	budget := max(s.scoutChildren, leastScoutBatches*s.scoutBatch)
	switch {
	case s.status.Generations == 0 || place >= 0.5:
		return budget
	case place >= 0.25 || s.archive.bestLoss() > poorFit:
		return 2 * budget
	}
	return 4 * budget
}

// isAtNoise reports whether the front has gone flat, as it does when only noise is
// left. On clean data, longer approximations keep gaining.
func (s *Search) isAtNoise() bool {
	isFlat := s.archive.bestLoss() > max(nearlyExact, flatFront*s.archive.front(s.problem.MaxSize/2))
	return isFlat && !s.IsExact() && s.idleTasks > 0
}

// archiveShare returns the share of the tasks that evolve the archive.
func (s *Search) archiveShare() float64 {
	switch loss := s.archive.bestLoss(); {
	case s.status.Generations < scoutsFirst || loss <= max(nearlyExact, s.solvedLoss) || math.IsInf(loss, 1):
		return 0
	case s.problem.Rules.IsStrict() && loss > slightNoise:
		return cleanArchiveShare // Most of the archive's children break the units, which those of a units scout cannot.
	case loss <= clearNoise && s.isAtNoise():
		return flatArchiveShare
	case loss <= slightNoise:
		return 0
	case loss <= clearNoise:
		return cleanArchiveShare
	case loss <= poorFit:
		return noisyArchiveShare
	}
	return poorArchiveShare
}

// gather merges what some tasks found into the archive.
func (s *Search) gather(tasks []*task) {
	for _, t := range tasks {
		s.archive.addVisits(t.found, &t.frozen.archive)
	}
	for _, t := range tasks {
		s.archive.merge(t.found, &t.frozen.archive)
		s.refused.merge(&t.refused)
		s.validation.add(t.validation)
		s.status.Evaluations += t.children
		if s.ablation != nil {
			s.ablation.add(&t.counts)
		}
		s.populations.Put(t.found)
	}
	s.archive.thin(mostMembers)
}

// updateStatus ends a generation. An exact fit ends the run once no shorter form has
// turned up for a while, and for longer if it is long.
func (s *Search) updateStatus(tasks int) {
	s.status.Generations++
	s.status.Stagnant++
	s.sinceLoad++
	s.idleTasks += tasks
	if best := s.noteBest(); best != nil {
		wait := int(longWait*min(1, math.Pow(float64(best.Size)/longSize, 3))) - waitDiscount
		s.status.Solved = s.IsExact() && s.idleTasks >= wait
	}
}

// noteBest records any improvement, and returns the best member or nil.
func (s *Search) noteBest() *member {
	best, least := s.shortest()
	if best == nil {
		return nil
	}
	s.bestVariables = variablesOf(s.bestVariables[:0], best.Form)
	if least < s.bestLength-leastImprovement {
		s.bestLength, s.status.Stagnant, s.idleTasks = least, 0, 0
	}
	return best
}

// shortest returns the archive's member with the shortest description, or nil, and its length.
func (s *Search) shortest() (best *member, least float64) { return s.shortestIn(&s.archive) }

// shortestIn is shortest for a task's copy of the archive.
func (s *Search) shortestIn(p *population) (best *member, least float64) {
	least = math.Inf(1)
	floor := 0.0
	if s.problem.KnownError > 0 {
		floor = s.problem.FloorLoss()
	}
	var arena form.Arena
	for i := range p.Members {
		m := &p.Members[i]
		arena.Release(form.Mark{})
		measures := s.problem.Measure(arena.Unpack(m.Form))
		measures.Extra = max(int(m.Cell.Complexity)-measures.Complexity(), 0)
		if length := s.problem.Length(measures, max(m.Loss, s.solvedLoss, floor), s.archival.count); length < least {
			best, least = m, length
		}
	}
	return best, least
}
