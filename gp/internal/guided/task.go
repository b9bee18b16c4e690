package guided

import (
	"context"
	"math"

	"github.com/gpreg/gpreg/internal/form"
)

// task is one island's work. It starts from a copy of the archive, and admits to that what it finds.
type task struct {
	frozen   *Search // as it stood when the task was begun
	index    int     // among the tasks that were begun together
	scouts   int     // how many of those tasks are scouts; they come first
	do       work
	kinds    []taskKind // that explore may run
	features []int      // that it needs, besides those of the archive
	due      int        // the generation that merges it
	done     chan struct{}

	found *population
	tally
	err error
}

type work func(ctx context.Context, w *worker, t *task) error

func (t *task) isDone() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// worker is the memory in which one goroutine does tasks.
type worker struct {
	island
	view      *view // the search's, or own
	own       view
	scouts    population // of the scout that is running
	rows      sample     // of that scout
	reduction reduction
	grids     []library // of a pursuit of places
}

// A taskKind is something that a task may do.
type taskKind struct {
	move
	applies func(s *Search, t *task) bool
	run     func(s *Search, ctx context.Context, w *worker, t *task) error
}

// explore does a task of a generation.
func (s *Search) explore(ctx context.Context, w *worker, t *task) error {
	for _, kind := range t.kinds {
		// Without the first scouts, the archive would stay empty.
		isOff := w.off.has(kind.move) && (kind.move != scoutMove || s.status.Generations > 0)
		if !isOff && kind.applies(s, t) {
			if err := w.counted(kind.move, func() error { return kind.run(s, ctx, w, t) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// counted runs some work as one try of a move, which wins if the work takes a cell of the archive.
func (w *worker) counted(m move, work func() error) error {
	tried, before := w.counts.try(m), w.archiveWins
	err := work()
	if w.archiveWins > before {
		w.counts.credit(tried)
	}
	return err
}

func (s *Search) isScout(t *task) bool     { return t.index < t.scouts }
func (s *Search) isOnArchive(t *task) bool { return t.index >= t.scouts && !s.isStepwise(t) }

// fitAndConfirm fits the queue, and then refits in float64 the forms that have just come out nearly exact, or as
// near as the rounding of their angles allows.
func (s *Search) fitAndConfirm(ctx context.Context, w *worker, t *task) error {
	if err := w.fitQueue(ctx); err != nil {
		return err
	}
	if s.isDouble() {
		return nil
	}
	var doubtful []form.Packed
	for i, m := range t.found.Members {
		simpler := t.found.front(int(m.Cell.Complexity) - 1)
		if simpler <= s.solvedLoss || !s.archive.isImprovedBy(i, &m) || m.Loss > confirmedLag*max(simpler, s.archival.exact) {
			continue
		}
		if m.Loss <= nearlyExact || m.Loss < promotionGain*simpler && m.Loss <= w.angleRounding(w.Unpack(m.Form)) {
			doubtful = append(doubtful, m.Form)
		}
	}
	if doubtful == nil {
		return nil
	}
	w.moveTo(&w.view.precise, t.found)
	for _, packed := range doubtful {
		w.offer(w.Unpack(packed))
	}
	return w.fitQueue(ctx)
}

// evolveArchive evolves the archive itself. On noisy data, most gains come from this.
func (s *Search) evolveArchive(ctx context.Context, w *worker, t *task) error {
	w.moveTo(&w.view.archival, t.found)
	s.choosePool(w, t)
	if s.problem.Template != nil {
		w.turnTo(w.openHoles()[0])
	} else if s.problem.Rules.IsStrict() {
		w.groupMotifs()
	}
	w.fillLibrary(&w.library, s.archival.len(), int(librarySize*s.archival.libraryShare()))
	w.scanShare = math.MaxUint8
	children := max(2*s.archiveBatch, archiveWork/max(s.archival.count, leastChargedRows))
	if err := w.evolve(ctx, children, s.archiveBatch, true); err != nil {
		return err
	}
	return s.fitAndConfirm(ctx, w, t)
}
