package guided

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/spectrum"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// Descent cannot find a wave of many cycles, so these tasks look for one in the periodogram of a parent's residual.
// Prewhitening adds plain waves one after another. A survey tries other grafts and phases on the best parent. A hunt
// tries one graft on any good parent, and goes through many phases only if the residual has the shape of a wave.

const (
	// One task in so many has a survey and a prewhitening, or a hunt. A blind hunt goes on whatever the residual's shape.
	tasksPerSurvey, tasksPerHunt, tasksPerBlindHunt = 16, 2, 8

	prewhiteningGap         = 4          // generations; each of the first few has a prewhitening, and later one in so many
	surveyRows, huntRows    = 4096, 1024 // the most that each uses
	surveyParts, huntParts  = 16, 24     // that each draws for a phase, besides the variables
	mostWaves, surveyRounds = 8, 3       // that prewhitening adds, and that a survey does
	waveScoutRows           = 64

	flatFrontEffort      = 2   // multiplies a hunt's parts once breeding has stopped gaining
	shortestParentChance = 0.6 // Otherwise a hunt takes a simpler form of the front.
	stalledRatio         = 4   // A parent with this many times the least loss leaves something that breeding can find.
)

func (s *Search) mayHoldWave() bool {
	ops := s.problem.Ops
	return (ops.Has(tree.Sin) || ops.Has(tree.Cos)) && len(s.archive.Members) > 0 && s.mayAddParts()
}

func (s *Search) prewhitens(t *task) bool {
	return isEarlyOrEvery(s.status.Generations, prewhiteningGap) && t.index%tasksPerSurvey == 0 && s.mayHoldWave()
}

// surveysWaves is true at doubling gaps, since most waves show on the first parents.
func (s *Search) surveysWaves(t *task) bool {
	return s.isAtDoubling() && t.index%tasksPerSurvey == 0 && s.mayHoldWave()
}

// huntsWaves is false for one variable, whose few phases a survey covers, and for classes, whose residuals always have
// the shape of a wave.
func (s *Search) huntsWaves(t *task) bool {
	isWorthwhile := len(s.columns.varying) > 1 && s.problem.Objective.IsRoughlyQuadratic()
	return t.index%tasksPerHunt == 1 && isWorthwhile && s.mayHoldWave()
}

// prewhiten adds the strongest wave to a parent, fits the sum, and looks again. It keeps to its own sum, since tones
// that lie close together are at first fitted better by one that is modulated.
func (s *Search) prewhiten(ctx context.Context, w *worker, t *task) error {
	parent, _ := s.firstParent(t)
	s.beginWaves(w, t)
	sum := w.Unpack(parent.Form)
	for range mostWaves {
		r := w.residualOf(sum, surveyRows)
		g := w.withSignal(r, graft{level: sumLevel, envelope: w.Fixed(1), effort: spectrum.Effort{IsLinear: true}})
		found := w.detect(ctx, r, []*graft{g})
		if found == nil || found[0].children == nil {
			break
		}
		sum = w.Unpack(found[0].children[0])
		w.Simplify(&sum)
		tune.FreeOuter(sum)
		if err := w.fitAlone(ctx, w.sample, sum); err != nil {
			return err
		} else if w.problem.Measure(sum).Size > w.problem.MaxSize {
			break
		}
	}
	return s.fitAndConfirm(ctx, w, t)
}

// surveyWaves goes on for as long as it improves the best form, as it does for a carrier and then its modulation.
func (s *Search) surveyWaves(ctx context.Context, w *worker, t *task) error {
	var found []detection
	parent, length := s.firstParent(t)
	for round := range surveyRounds {
		r, grafts, err := s.graftsOn(ctx, w, t, parent, surveyRows)
		if err != nil {
			return err
		}
		if g, isWavy := mostWavy(grafts); isWavy {
			g.effort.Parts = surveyParts
		} else if round == 0 {
			grafts[0].effort.Parts = surveyParts
		}
		latest := w.detect(ctx, r, append(grafts, w.magnitudeGraft(r), w.monomialGraft(r)))
		if err := s.fitAndConfirm(ctx, w, t); err != nil {
			return err
		}
		before := length
		parent, length = s.shortestIn(t.found)
		found = append(found, latest...)
		if clearest(latest) == nil || length > before-leastImprovement || parent.Loss <= nearlyExact {
			break
		}
	}
	return s.scoutWave(ctx, w, t, found)
}

// firstParent returns the member with the shortest description, and that length. In about every other generation it
// leaves out those with a wave, since wrong waves that fit well would hide the right one.
func (s *Search) firstParent(t *task) (*member, float64) {
	isWave := func(n form.Node) bool { return n.Op == tree.Sin || n.Op == tree.Cos }
	plain := slices.DeleteFunc(slices.Clone(t.found.Members), func(m member) bool { return slices.ContainsFunc(m.Form, isWave) })
	if generation := s.status.Generations; (generation+generation/prewhiteningGap)%2 == 0 || len(plain) == 0 {
		return s.shortestIn(t.found)
	}
	return s.shortestIn(&population{Members: plain})
}

func (s *Search) huntWaves(ctx context.Context, w *worker, t *task) error {
	parent, _ := s.shortestIn(t.found)
	if !w.chance(shortestParentChance) {
		parent = t.found.simplerStep(parent, &w.random)
	}
	r, grafts, err := s.graftsOn(ctx, w, t, parent, manyRows)
	if err != nil {
		return err
	}
	g, isWavy := mostWavy(grafts)
	if isWavy = isWavy && parent.Loss < stalledRatio*s.archive.bestLoss(); !isWavy && t.index%tasksPerBlindHunt != 1 {
		return nil
	}
	r = w.residualOf(r.parent, huntRows)
	if g = w.withSignal(r, *g); isWavy {
		if g.effort = (spectrum.Effort{Parts: huntParts, IsDeep: true}); s.isAtNoise() {
			g.effort.Parts *= flatFrontEffort
		}
	} else if other := pick(&w.random, nil, w.magnitudeGraft, w.monomialGraft, w.monomialGraft); other != nil {
		g = other(r)
	}
	found := w.detect(ctx, r, []*graft{g})
	if err := s.fitAndConfirm(ctx, w, t); err != nil {
		return err
	}
	return s.scoutWave(ctx, w, t, found)
}

// simplerStep draws a step of the front that is no more complex than a member.
func (p *population) simplerStep(than *member, r *random) *member {
	steps := []*member{than}
	for i := range p.Members {
		if m := &p.Members[i]; p.isStep(m) && m.Cell.Complexity < than.Cell.Complexity {
			steps = append(steps, m)
		}
	}
	return pick(r, steps...)
}

// beginWaves moves a worker to the archive, and chooses its pool.
func (s *Search) beginWaves(w *worker, t *task) {
	w.moveTo(&w.view.archival, t.found)
	s.chooseWavePool(w)
}

// graftsOn returns a parent's residual on the archive's first rows, and some grafts, the plainest first.
func (s *Search) graftsOn(ctx context.Context, w *worker, t *task, m *member, rows int) (*residual, []*graft, error) {
	s.beginWaves(w, t)
	parent := w.Unpack(m.Form)
	if err := s.refitForEnvelope(ctx, w, parent); err != nil {
		return nil, nil, err
	}
	r := w.residualOf(parent, rows)
	return r, w.chooseGrafts(r), nil
}

// scoutWave runs a scout whose motif is the clearest of some waves. A wrong parent may show the right wave, and the rest
// of the law is then as easy to find as if the wave were a variable.
func (s *Search) scoutWave(ctx context.Context, w *worker, t *task, all []detection) error {
	found := clearest(all)
	if found == nil || t.found.bestLoss() <= nearlyExact || w.off.has(waveScoutMove) {
		return ctx.Err()
	}
	s.choosePool(w, t)
	w.motifs = []form.Packed{found.wave}
	s.drawOwnRows(w, waveScoutRows)
	w.rows.weighByEnvelope(w.valuesOf(w.Unpack(found.envelope), w.rows.rows.Variables))
	return w.counted(waveScoutMove, func() error {
		return s.runScout(ctx, w, t, scoutKind{starts: found.children}, s.scoutBudget(w.uniform()), scoutSizes.high)
	})
}
