package guided

import (
	"context"
	"math"

	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/form"
)

// A scoutKind is a way for a scout to start.
type scoutKind struct {
	move
	chance func(s *Search) float64 // nil is always
	// reduce, if set, makes the worker's reduction, and reports whether it could.
	reduce  func(s *Search, w *worker, t *task) bool
	reseeds bool          // the scout starts from forms of the archive's front, besides its own
	starts  []form.Packed // more forms to start from, for which the rows have been weighed already
}

// scout is a random restart. It evolves a short-lived island on a few fresh rows, with its own weights, variables
// and size limit, and promotes its best forms to the archive. Most exact laws are found this way.
func (s *Search) scout(ctx context.Context, w *worker, t *task) error {
	children := s.scoutBudget((float64(t.index) + w.uniform()) / float64(t.scouts))
	s.choosePool(w, t)
	maxSize := w.logUniform(scoutSizes) * max(1, float64(s.problem.MaxSize)/usualMaxSize)
	w.rows.fill(s.problem, &w.view.columns, drawRows(s.problem, &w.random, s.someGroup(&w.random), s.scoutRows(&w.random)))
	for _, kind := range scoutKinds {
		if s.drawsKind(kind, w) && (kind.reduce == nil || kind.reduce(s, w, t)) {
			return w.counted(kind.move, func() error { return s.runScout(ctx, w, t, kind, children, maxSize) })
		}
	}
	return nil
}

func (s *Search) drawsKind(kind scoutKind, w *worker) bool {
	if kind.chance == nil {
		return !w.off.has(kind.move) || s.status.Generations == 0
	}
	chance := kind.chance(s)
	return chance > 0 && w.takes(step{kind.move, chance})
}

func (s *Search) reduceChance() float64 {
	switch {
	case s.status.Generations == 0:
		return 0
	case s.archive.bestLoss() < clearNoise && !s.IsExact():
		return closeReduceChance
	}
	return usualReduceChance
}

func (s *Search) reseedChance() float64 {
	switch {
	case s.status.Generations == 0:
		return 0
	case s.problem.Template != nil || s.problem.Guesses != nil && s.status.Generations <= guessGenerations:
		return steeredReseedChance
	}
	return usualReseedChance
}

// shortenChance is the chance of reseeding a scout with an exact form, so that it may find a shorter one.
func (s *Search) shortenChance() float64 {
	if s.status.Generations == 0 || !s.IsExact() {
		return 0
	}
	return exactReseedChance
}

func (s *Search) runScout(ctx context.Context, w *worker, t *task, kind scoutKind, children int, maxSize float64) error {
	isReduced := kind.reduce != nil
	if isReduced {
		w.enterReduction()
		maxSize *= reducedSizeShare
	} else if kind.reseeds && s.IsExact() {
		maxSize = float64(s.problem.MaxSize)
	}
	mayReweigh := w.rows.rows.Weights == nil || s.problem.WeighsOnlyOutliers() && !isReduced
	if quantile := pick(&w.random, kneeQuantiles...); quantile > 0 && mayReweigh && kind.starts == nil {
		w.rows.weighRelatively(quantile)
	}
	if err := s.startScout(w, int(maxSize)+s.problem.TemplateSize()); err != nil {
		return err
	}
	defer w.rows.device.Release()
	if !isReduced {
		w.enforced = rules.OfWriting
		if s.problem.Rules.Kinds&rules.OfShape != 0 && w.chance(shapeRulesChance) {
			w.enforced |= rules.OfShape
		}
	}

	evolve := s.scoutHoles
	if s.problem.Template != nil {
		w.seedHoles()
	} else {
		evolve = s.evolveScout
		w.fillLibrary(&w.library, w.rows.len(), librarySize)
		w.seed()
	}
	for _, m := range s.archive.Members {
		if kind.reseeds && s.archive.onFront(&m) && (m.Loss <= s.solvedLoss || w.chance(keptFormChance)) {
			w.offer(w.Unpack(m.Form))
		}
	}
	for _, start := range kind.starts {
		w.offer(w.Unpack(start))
	}
	if err := w.fitQueue(ctx); err != nil {
		return err
	}
	if err := evolve(ctx, w, children); err != nil {
		return err
	}
	return s.promote(ctx, w, t, isReduced)
}

// startScout loads the worker's rows, which the caller must release, and gives it an empty population with no rules.
func (s *Search) startScout(w *worker, maxSize int) error {
	if err := w.rows.load(s.backend, s.isDouble()); err != nil {
		return err
	}
	w.scouts.reset(min(maxSize, s.problem.MaxSize))
	w.moveTo(&w.rows, &w.scouts)
	w.enforced, w.scanShare = 0, uint8(math.MaxUint8*w.rows.libraryShare())
	return nil
}

func (s *Search) evolveScout(ctx context.Context, w *worker, children int) error {
	return w.evolve(ctx, children, s.scoutBatch, s.archive.bestLoss() > nearlyExact)
}

// someGroup returns the rows of one group, or nil if there are no groups.
func (s *Search) someGroup(r *random) [][]int {
	if s.groups == nil {
		return nil
	}
	return [][]int{pick(r, s.groups...)}
}

func (s *Search) scoutRows(r *random) int {
	switch loss := s.archive.bestLoss(); {
	case s.status.Generations == 0:
		return scoutRows
	case s.isAtNoise():
		return scoutRows * pick(r, flatFrontRows...)
	case loss <= slightNoise:
		return scoutRows
	case loss <= heavyNoise:
		return scoutRows * pick(r, clearNoiseRows...)
	}
	return scoutRows * pick(r, heavyNoiseRows...)
}

// promote refits the best forms of a scout on the archive's rows.
func (s *Search) promote(ctx context.Context, w *worker, t *task, isReduced bool) error {
	w.use(&w.view.columns)
	w.moveTo(&w.view.archival, t.found)
	for _, m := range w.scouts.Members {
		if w.deservesPromotion(&m, s.isAtNoise()) {
			found := w.Unpack(m.Form)
			if isReduced {
				found = w.restore(&w.reduction, found)
			}
			w.offer(found)
		}
	}
	return s.fitAndConfirm(ctx, w, t)
}

// deservesPromotion is true of the steps of a scout's front. Under noise, a few rows cannot rank the forms near the
// knee of the front, so those are promoted too.
func (w *worker) deservesPromotion(m *member, isNoisy bool) bool {
	complexity := int(m.Cell.Complexity)
	if isNoisy && m.Loss <= w.scouts.front(complexity)*(1+kneeRows/float64(w.rows.len())) {
		complexity -= kneeWidth
	} else if !w.scouts.onFront(m) {
		return false
	}
	return m.Loss < w.scouts.front(complexity-1)*promotionGain
}
