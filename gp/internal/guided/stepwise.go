package guided

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// Where no law is in sight, these tasks look for a sum of plain terms by stepwise regression. A walk goes from a form
// to the best of its children, in turns forward and backward. Each turn goes a little too far, which gets it out of a
// local optimum; that is Glover's strategic oscillation. A walk adds little or nothing to the tangle that it starts with.

const (
	walkChildren, restartChildren = 350, 2500 // that a walk from the archive breeds, and one from a constant
	stepsPerDictionary            = 16
	dictionarySize                = 2 * librarySize
	mostOvershoot                 = 3 // steps that a turn takes for no gain
	mostLagNats                   = 4 // a walk that ends a forward turn further behind its best goes back there
	slightTangle                  = 2 // that a walk may take on, at its price
	leastStepNats                 = 0.1
	walkPruneRounds, hopefulNats  = 2, 10 // a child this near to the best one is pruned, and so may beat it
	admittedLag                   = 8     // a child is offered to the archive if it lags the front by no more complexity

	// One task in so many walks from the archive, and one from a constant. That is more often while plain sums lead.
	tasksPerWalk, leadingTasksPerWalk       = 4, 2
	tasksPerRestart, leadingTasksPerRestart = 64, 8
	lawGenerations                          = 6 // in which most exact laws are found

	// A walk from the archive starts at the shortest member, after these prices in shares of the loss.
	startTanglePrice, startVisitPrice, startJitter = 0.1, 0.01, 0.02
)

var walkTolerances = span{0.5, 3} // of pruning, in prices of a node

// A stop is a fitted form on a walk.
type stop struct {
	form         form.Packed // nil if there is none
	loss, length float64     // the length is that of the penalised loss
	size         int
}

type fittedChild struct {
	candidate
	measures             form.Measures
	loss, priced, length float64 // the length is that of the priced loss
}

type walk struct {
	*island
	here, best stop
	next       stop // the best child so far
	tangle     int  // the most that a child may have
	isBackward bool
	fitted     []fittedChild
}

// mayWalk is true while no form is close enough to be a law. A walk knows nothing of groups or rules.
func (s *Search) mayWalk() bool {
	p := s.problem
	isAllowed := p.CanScale() && p.Groups == nil && p.Rules.Kinds == 0 && !s.repertoire.off.has(stepwiseMove)
	return isAllowed && len(s.archive.Members) > 0 && p.Share(s.archive.bestLoss()) >= criterion.LawShare
}

// isPlainLeading reports whether the front still gains from size, and ends in a sum that is about plain.
func (s *Search) isPlainLeading() bool {
	last := slices.MinFunc(s.archive.Members, func(a, b member) int { return cmp.Compare(a.Loss, b.Loss) })
	var arena form.Arena
	return last.Size > criterion.LawSize && !s.isAtNoise() && form.Tangle(arena.Unpack(last.Form)) <= slightTangle
}

func (s *Search) isStepwise(t *task) bool {
	return t.index >= t.scouts && t.index%leadingTasksPerWalk == 0 && s.mayWalk() &&
		(t.index%tasksPerWalk == 0 || s.isPlainLeading())
}

// serial numbers the tasks of all generations.
func (s *Search) serial(t *task) int { return s.status.Generations*s.islands + t.index }

func (s *Search) restartsStepwise(t *task) bool {
	serial := s.serial(t)
	if s.status.Generations < scoutsFirst || serial%leadingTasksPerRestart != 0 || !s.mayWalk() {
		return false
	}
	// A restart is long, and would hold up the search for an exact law, which a target of few digits cannot show.
	isTime := s.status.Generations >= lawGenerations || s.problem.RoundingLoss() == 0
	return isTime && (serial%tasksPerRestart == 0 || s.isPlainLeading())
}

// walkFromArchive improves a short and plain member that few walks have started from.
func (s *Search) walkFromArchive(ctx context.Context, w *worker, t *task) error {
	w.moveTo(&w.view.archival, t.found)
	var start *member
	least, tanglePrice := math.Inf(1), startTanglePrice*w.uniform()
	for i := range t.found.Members {
		m := &t.found.Members[i]
		w.Release(form.Mark{})
		sum := w.Unpack(m.Form)
		price := tanglePrice*float64(form.Tangle(sum)) + startVisitPrice*math.Sqrt(float64(m.Visits)) + startJitter*w.uniform()
		if length := w.lengthOf(s.problem.Measure(sum), m.Loss*math.Exp(price)); start == nil || length < least {
			start, least = m, length
		}
	}
	start.Visits++
	return s.walkAndConfirm(ctx, w, t, w.Unpack(start.Form), walkChildren)
}

// walkFromConstant is a restart. The archive soon holds only one family of long forms, and this brings it others.
func (s *Search) walkFromConstant(ctx context.Context, w *worker, t *task) error {
	w.moveTo(&w.view.archival, t.found)
	return s.walkAndConfirm(ctx, w, t, form.SumOf(w.Free(1)), restartChildren)
}

func (s *Search) walkAndConfirm(ctx context.Context, w *worker, t *task, start form.Sum, children int) error {
	if err := s.walk(ctx, w, t, start, children); err != nil {
		return err
	}
	return s.fitAndConfirm(ctx, w, t)
}

func (is *island) lengthOf(m form.Measures, loss float64) float64 {
	return is.problem.Length(m, loss, is.sample.count)
}

func (s *Search) walk(ctx context.Context, w *worker, t *task, start form.Sum, children int) error {
	none := stop{length: math.Inf(1)}
	k := &walk{island: &w.island, here: none, best: none, tangle: max(form.Tangle(start), w.below(slightTangle+1))}
	k.offer(start)
	if err := k.chooseNext(ctx); err != nil || k.next.form == nil {
		return err
	}
	k.here = k.next
	// A larger batch suits a card, but a step gains less and less from more children.
	perStep, overshoot := int(2*math.Sqrt(float64(s.archiveBatch))), w.below(mostOvershoot+1)
	for step := range children / perStep {
		if w.Release(form.Mark{}); step%stepsPerDictionary == 0 {
			s.choosePool(w, t)
			w.motifs = nil
			w.stock(&w.library, w.sample.len(), int(dictionarySize*w.sample.libraryShare()), w.listPlainParts)
		}
		if k.isBackward {
			k.offerRemovals(perStep)
		} else if err := k.offerAdditions(ctx, perStep); err != nil {
			return err
		}
		if err := k.chooseNext(ctx); err != nil {
			return err
		}
		if k.isSpent() {
			overshoot--
		}
		if overshoot < 0 {
			k.isBackward, overshoot = !k.isBackward, w.below(mostOvershoot+1)
			if k.isBackward && k.here.length > k.best.length+mostLagNats {
				k.here, k.isBackward = k.best, w.coin()
			}
		} else if k.next.form != nil {
			k.here = k.next
		}
	}
	return nil
}

// isSpent reports whether the next step of a turn would be one too many.
func (k *walk) isSpent() bool {
	if k.next.form != nil && k.here.size > k.problem.MaxSize {
		return !k.isBackward
	}
	return !(k.next.length < k.here.length-leastStepNats)
}

// chooseNext fits the plain forms of the queue, and pruned copies of the best of them, and keeps the best of all.
func (k *walk) chooseNext(ctx context.Context) error {
	k.next = stop{length: math.Inf(1)}
	for len(k.queue) > 0 {
		k.queue = slices.DeleteFunc(k.queue, func(c candidate) bool { return form.Tangle(c.sum) > k.tangle })
		for i := range k.queue {
			k.pivotOnVariables(&k.queue[i].sum)
		}
		if err := k.fitOnce(ctx); err != nil {
			return err
		}
		k.fitted = k.fitted[:0]
		for _, c := range k.fitting {
			loss, m := max(k.fitter.Apply(c.fit)/k.sample.squares, k.sample.exact), k.problem.Measure(c.sum)
			if loss < math.Inf(1) && k.problem.SpareRows(m) >= 1 {
				priced := k.pricedLoss(c.sum, m, loss)
				k.fitted = append(k.fitted, fittedChild{c, m, loss, priced, k.lengthOf(m, priced)})
			}
		}
		// The checks of a child cost as much as its fit, and after the best few none needs them.
		slices.SortStableFunc(k.fitted, func(a, b fittedChild) int { return cmp.Compare(a.length, b.length) })
		for i := range k.fitted {
			k.consider(&k.fitted[i])
		}
	}
	return nil
}

// consider offers a child to the archive, makes it the next stop if it is the best so far, and queues a pruned copy if it
// comes near.
func (k *walk) consider(c *fittedChild) {
	s, m := k.sample, c.measures
	if c.priced <= k.population.front(m.Complexity()-admittedLag) && k.admit(c.sum, m, c.loss) {
		k.counts.credit(c.moves)
	}
	isBest := c.length < k.next.length
	if isBest && k.isAhead(c) && m.Needs&^k.ops == 0 && !m.Needs.Has(tree.Step) {
		if length := k.lengthOf(m, c.priced*k.distrust(c.sum, m, c.loss)); length < k.next.length {
			k.next = stop{form.Pack(nil, c.sum), c.loss, length, m.Size}
			if length < k.best.length && m.Size <= k.problem.MaxSize {
				k.best = k.next
			}
		}
	}
	if c.round < walkPruneRounds && (isBest || c.loss < k.here.loss && c.length < k.next.length+hopefulNats) {
		tolerance := k.logUniform(walkTolerances) * 2 * criterion.NodeNats / float64(s.count)
		k.pruner.Begin(&k.fitter, c.fit, s.exact*s.squares, s.ridge)
		if k.pruner.Prune(c.sum, tune.Pruning{Ops: k.ops, Tolerance: tolerance}) {
			k.enqueue(candidate{sum: c.sum, round: c.round + 1, moves: c.moves})
		}
	}
}

// isAhead reports whether a child lies in the direction of the turn.
func (k *walk) isAhead(c *fittedChild) bool {
	if k.isBackward {
		return c.measures.Size < k.here.size
	}
	return c.length < k.here.length-leastStepNats || c.measures.Size > k.here.size && c.loss < k.here.loss
}

// pivotOnVariables writes each (a*x + 1) as a*(x + b), which has two nodes fewer.
func (b *breeder) pivotOnVariables(s *form.Sum) {
	b.sites.Collect(s)
	for _, site := range slices.Backward(b.sites.Factors) {
		var pivot *form.Term
		for t := site.Factor.Arg.First; t != nil && (pivot == nil || pivot.Free); t = t.Next {
			if !t.IsConstant() {
				pivot = t
			}
		}
		if pivot != nil && pivot.Free && !site.Factor.Free {
			form.MovePivot(site, pivot)
		}
	}
	b.Simplify(s)
}
