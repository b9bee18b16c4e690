package guided

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/form"
)

// task is one island's work. It starts from a copy of its outlook's home population,
// and files in it what it finds.
type task struct {
	outlook  *Search // as it stood when the task was begun
	index    int     // among those begun together
	scouts   int     // how many of those are scouts; they come first
	do       func(ctx context.Context, w *worker, t *task) error
	features []int // that it needs, besides those of the home population
	due      int   // the generation that gathers it
	done     chan struct{}

	found    *population
	children int64
	refused  refusals
	counts   moveCounts
	err      error
}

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
	scouts    population
	rows      sample
	reduction reduction
}

const (
	scoutRows     = 32
	scoutChildren = 600
	homeWork      = 130_000 // children times rows: little, so that gains are shared soon

	promotionGain = 0.93 // a scout's form must beat all simpler ones by this ratio

	// The best loss so far stands in for the level of noise.
	slightNoise = 1e-5
	clearNoise  = 3e-4
	heavyNoise  = 3e-3
	poorFit     = 0.03
	// Below this loss, only float64 can tell whether a form is exact.
	nearlyExact = 1e-7
)

// A taskKind is something that a task may do.
type taskKind struct {
	move
	applies func(s *Search, t *task) bool
	run     func(s *Search, ctx context.Context, w *worker, t *task) error
}

// explore does a task of a generation.
func (s *Search) explore(ctx context.Context, w *worker, t *task) error {
	for _, kind := range taskKinds {
		// Without the first scouts, the home archive would stay empty.
		isOff := w.off.has(kind.move) && (kind.move != scoutMove || s.Standing.Generations > 0)
		if !isOff && kind.applies(s, t) {
			if err := w.counted(kind.move, func() error { return kind.run(s, ctx, w, t) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// counted runs some work as one try of a move, which wins if the work takes a cell of the home archive.
func (w *worker) counted(m move, work func() error) error {
	tried, before := w.counts.try(m), w.homeWins
	err := work()
	if w.homeWins > before {
		w.counts.credit(tried)
	}
	return err
}

func (s *Search) isScout(t *task) bool { return t.index < t.scouts }
func (s *Search) isHome(t *task) bool  { return t.index >= t.scouts }

// A scoutKind is a way for a scout to start.
type scoutKind struct {
	move
	chance func(s *Search) float64 // nil is always
	// reduce, if set, makes the worker's reduction, and reports whether it could.
	reduce  func(s *Search, w *worker, t *task) bool
	reseeds bool // the scout starts from forms of the home front, besides its own
}

// drawScoutKind returns nil only under an ablation.
func (s *Search) drawScoutKind(w *worker, t *task) *scoutKind {
	for i := range scoutKinds {
		kind := &scoutKinds[i]
		if kind.chance == nil {
			if !w.off.has(kind.move) || s.Standing.Generations == 0 {
				return kind
			}
		} else if chance := kind.chance(s); chance > 0 && w.takes(step{kind.move, chance}) && (kind.reduce == nil || kind.reduce(s, w, t)) {
			return kind
		}
	}
	return nil
}

// scout evolves a short-lived island on a few fresh rows, with its own weights,
// variables and size limit, and promotes its best forms. Exact laws are found so.
func (s *Search) scout(ctx context.Context, w *worker, t *task) error {
	children := s.lifeOf((float64(t.index) + w.uniform()) / float64(t.scouts))
	s.choosePool(w, t)
	maxSize := w.logUniform(20, 50) * max(1, float64(s.problem.MaxSize)/80)
	w.rows.fill(s.problem, &w.view.columns, drawRows(s.problem, &w.dice, s.someGroup(&w.dice), s.scoutRows(&w.dice)))
	kind := s.drawScoutKind(w, t)
	if kind == nil {
		return nil
	}
	return w.counted(kind.move, func() error { return s.runScout(ctx, w, t, kind, children, maxSize) })
}

func (s *Search) runScout(ctx context.Context, w *worker, t *task, kind *scoutKind, children int, maxSize float64) error {
	reduced, reseed := kind.reduce != nil, kind.reseeds
	if reduced {
		w.enterReduction()
		maxSize *= 0.7
	} else if reseed && s.IsExact() {
		maxSize = float64(s.problem.MaxSize)
	}
	if quantile := pick(&w.dice, 0, 0.5, 0.1); quantile > 0 && (w.rows.rows.Weights == nil || s.problem.WeighsOnlyOutliers() && !reduced) {
		w.rows.weighRelatively(quantile)
	}
	if err := w.rows.load(s.backend, s.isDouble()); err != nil {
		return err
	}
	defer w.rows.device.Release()

	w.scouts.reset(min(int(maxSize)+s.problem.TemplateSize(), s.problem.MaxSize))
	w.settle(&w.rows, &w.scouts)
	// A path to a good form may lead through some of a wrong shape, so not every scout looks at that.
	if w.enforced = rules.OfWriting; reduced {
		w.enforced = 0
	} else if s.problem.Rules.Kinds&rules.OfShape != 0 && w.chance(0.7) {
		w.enforced |= rules.OfShape
	}
	w.scanShare = uint8(255 * min(1, math.Sqrt(40/float64(w.rows.len()))))
	if s.problem.Template != nil {
		w.seedHoles()
	} else {
		w.stock(&w.library, w.rows.len(), 1024)
		w.seed()
	}
	for i := range s.Home.Members {
		if m := &s.Home.Members[i]; reseed && s.Home.onFront(m) && (m.Loss <= s.solvedLoss || w.chance(0.5)) {
			w.offer(w.Unpack(m.Form))
		}
	}
	err := w.drain(ctx)
	if s.problem.Template != nil {
		err = cmp.Or(err, s.scoutHoles(ctx, w, children))
	} else {
		err = cmp.Or(err, w.evolve(ctx, children, s.scoutBatch, s.Home.bestLoss() > nearlyExact))
	}
	if err != nil {
		return err
	}
	return s.promote(ctx, w, t, reduced)
}

// reseedChance is that of a scout's starting from the home front. One hole is easier to fill once the others are.
func (s *Search) reseedChance() float64 {
	if s.Standing.Generations == 0 {
		return 0
	}
	if s.problem.Template != nil || s.problem.Guesses != nil && s.Standing.Generations <= 2 {
		return 0.5
	}
	return 0.15
}

// reduceChance is higher once a close fit shows that the good forms hold the law's parts.
func (s *Search) reduceChance() float64 {
	if s.Standing.Generations == 0 {
		return 0
	}
	if loss := s.Home.bestLoss(); loss < clearNoise && !s.IsExact() {
		return 0.8
	}
	return 0.45
}

// shortenChance is that of reseeding a scout with an exact form, so that it may find a shorter one.
func (s *Search) shortenChance() float64 {
	if s.Standing.Generations == 0 || !s.IsExact() {
		return 0
	}
	return 0.4
}

func (s *Search) reduceByGoodForm(w *worker, t *task) bool {
	if len(t.found.Members) == 0 || s.problem.Template != nil {
		return false
	}
	w.selector.begin(t.found, false)
	return w.reduce(&w.reduction, &w.rows.rows)
}

// enterReduction turns the worker's rows and pool into those of its reduction.
func (w *worker) enterReduction() {
	r := &w.reduction
	all := make([]int, w.rows.len())
	for i := range all {
		all[i] = i
	}
	w.rows.take(r.problem, &r.columns, all)
	w.rows.rows.Weights = r.weights
	w.use(&r.columns)
	w.pool, w.motifs = append(w.pool[:0], r.columns.varying...), nil
}

// someGroup returns the rows of one group, or nil if there are no groups.
func (s *Search) someGroup(d *dice) [][]int {
	if s.groups == nil {
		return nil
	}
	return [][]int{pick(d, s.groups...)}
}

// scoutRows are few, which makes children cheap, unless noise needs more of them.
func (s *Search) scoutRows(d *dice) int {
	switch loss := s.Home.bestLoss(); {
	case s.Standing.Generations == 0:
		return scoutRows
	case s.isAtNoise():
		return scoutRows * pick(d, 2, 4, 8, 8)
	case loss <= slightNoise:
		return scoutRows
	case loss <= heavyNoise:
		return scoutRows * pick(d, 1, 2, 2, 4)
	}
	return scoutRows * pick(d, 1, 2, 4, 8)
}

// promote refits the steps of a scout's front on the home rows.
func (s *Search) promote(ctx context.Context, w *worker, t *task, reduced bool) error {
	w.use(&w.view.columns)
	w.settle(&w.view.home, t.found)
	for i := range w.scouts.Members {
		m := &w.scouts.Members[i]
		if w.deservesPromotion(m, s.isAtNoise()) {
			found := w.Unpack(m.Form)
			if reduced {
				found = w.restore(&w.reduction, found)
			}
			w.offer(found)
		}
	}
	if err := w.drain(ctx); err != nil {
		return err
	}
	return s.confirm(ctx, w, t)
}

// deservesPromotion is true of the steps of a scout's front. Under noise, a few
// rows cannot rank the forms near the knee of the front, so those go too.
func (w *worker) deservesPromotion(m *member, noisy bool) bool {
	const kneeWidth = 6
	complexity := int(m.Cell.Complexity)
	if noisy && m.Loss <= w.scouts.front(complexity)*(1+6/float64(w.rows.len())) {
		complexity -= kneeWidth
	} else if !w.scouts.onFront(m) {
		return false
	}
	return m.Loss < w.scouts.front(max(complexity-1, 0))*promotionGain
}

// confirm refits in float64 the forms that have just come out nearly exact.
func (s *Search) confirm(ctx context.Context, w *worker, t *task) error {
	if s.isDouble() || t.found.bestLoss() > nearlyExact {
		return nil
	}
	w.settle(&w.view.precise, t.found)
	for i := range t.found.Members {
		m := t.found.Members[i]
		isNew := i >= len(s.Home.Members) || m.Loss < s.Home.Members[i].Loss
		simpler := t.found.front(int(m.Cell.Complexity) - 1)
		if isNew && m.Loss <= nearlyExact && simpler > s.solvedLoss && m.Loss <= 100*max(simpler, s.home.exact) {
			w.offer(w.Unpack(m.Form))
		}
	}
	return w.drain(ctx)
}

// evolveHome evolves the home population itself. On noisy data most gains come so.
func (s *Search) evolveHome(ctx context.Context, w *worker, t *task) error {
	w.settle(&w.view.home, t.found)
	if s.choosePool(w, t); s.problem.Template != nil {
		w.turnTo(w.openHoles()[0])
	} else if s.problem.Rules.IsStrict() {
		w.groupMotifs()
	}
	w.stock(&w.library, s.home.len(), int(1024*min(1, math.Sqrt(40/float64(s.home.len())))))
	w.scanShare = 255
	children := max(2*s.homeBatch, homeWork/max(s.home.count, 300))
	if err := w.evolve(ctx, children, s.homeBatch, true); err != nil {
		return err
	}
	return s.confirm(ctx, w, t)
}

// choosePool picks the variables for an island's new parts. In a wide table it
// favours those that the best forms use; any other can still come in through the library.
func (s *Search) choosePool(w *worker, t *task) {
	w.pool, w.motifs = w.pool[:0], nil
	if len(t.found.Members) > 0 && s.problem.Template == nil && w.takes(motifStep) {
		w.selector.begin(t.found, false)
		w.chooseMotifs(1 + w.below(3))
	}
	const narrow = 4
	if len(w.view.columns.varying) <= narrow || len(s.Proven) == 0 || w.chance(0.3) {
		w.pool = append(w.pool, w.view.columns.varying...)
		return
	}
	w.pool = append(w.pool, s.Proven...)
	for range 1 + w.below(3) {
		if index := pick(&w.dice, w.view.columns.varying...); !slices.Contains(w.pool, index) {
			w.pool = append(w.pool, index)
		}
	}
}

// variablesOf lists the variables of a form.
func variablesOf(dst []int, p form.Packed) []int {
	for _, node := range p {
		if node.IsVariable() && !slices.Contains(dst, int(node.Var)) {
			dst = append(dst, int(node.Var))
		}
	}
	return dst
}
