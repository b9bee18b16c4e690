package guided

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// candidate is a form that waits to be fitted.
type candidate struct {
	sum       form.Sum
	round     int     // how often it has been pruned
	tolerance float64 // of that pruning
	expected  float64 // its loss as the pruner predicts it, or 0
	scan      int     // 1 + the index of the insertion that made it with a full step, or 0
	moves     moveSet // that made it, and have not yet been credited with a win
	fit       int     // its index in the fitter
	isDense   bool    // it is far too large, and is there only to be pruned
}

func (is *island) offerChild(c candidate) {
	if is.takes(freeCoefsStep) {
		is.Simplify(&c.sum)
		is.freeCoefs(c.sum, 0)
		c.moves |= is.counts.try(freeCoefsStep.move)
	}
	if is.motifs != nil && !is.isPure {
		c.moves |= is.counts.try(motifStep.move)
	}
	is.children++
	is.enqueue(c)
}

// offer queues a form to be fitted, as a try of some moves.
func (is *island) offer(s form.Sum, by ...move) {
	c := candidate{sum: s}
	for _, m := range by {
		c.moves |= is.counts.try(m)
	}
	is.children++
	is.enqueue(c)
}

// enqueue simplifies a candidate, brings it nearer to the rules, and queues it.
func (is *island) enqueue(c candidate) {
	is.root = c.sum
	is.Simplify(&is.root)
	if c.round == 0 && is.sample.isArchival && is.problem.Rules.Kinds&(rules.Units|rules.Required) != 0 {
		is.repair(&is.root)
		is.Simplify(&is.root)
		if is.breaksUnits(is.root) {
			return
		}
	}
	c.sum = is.root
	if c.round == 0 && c.sum.IsFramed() {
		is.fillHoles(c.sum)
		for k := range is.problem.Template.Holes {
			tune.FreeOuter(*c.sum.Hole(k))
		}
	}
	is.queue = append(is.queue, c)
}

// fitQueue fits the queued forms, and then whatever that leads to: pruned copies of the promising ones, and second
// tries of the insertions that overshot.
func (is *island) fitQueue(ctx context.Context) error { return is.fitRounds(ctx, math.MaxInt) }

// fitRounds is fitQueue with at most so many requests to the device.
func (is *island) fitRounds(ctx context.Context, rounds int) error {
	for ; rounds > 0 && len(is.queue) > 0; rounds-- {
		if err := is.fitOnce(ctx); err != nil {
			return err
		}
		for _, c := range is.fitting {
			is.afterFit(c.fit, c)
		}
	}
	return nil
}

// fitOnce empties the queue, and fits the forms that deserve it, which it lists in is.fitting. A fit is
// Levenberg-Marquardt with variable projection, which solves the outer coefficients directly at each step.
func (is *island) fitOnce(ctx context.Context) error {
	p, s := is.population, is.sample
	is.fitter.Reset()
	is.fitter.Effort = batch.Effort{
		Steps: fitSteps, Tries: fitTries, Tolerance: fitTolerance / float64(s.count), Floor: fitFloor * s.exact * s.squares,
	}
	is.fitting = is.fitting[:0]
	for _, c := range is.queue {
		if !c.sum.IsFramed() {
			tune.FreeOuter(c.sum)
		}
		m := is.problem.Measure(c.sum)
		if c.fit = is.fitter.Len(); is.deservesFit(&c, m) && is.fitter.Add(c.sum, s.policy().fitBar*p.front(m.Size)*s.squares) {
			is.fitting = append(is.fitting, c)
			if c.round == 0 && !s.isArchival {
				is.addRestarts(c.fit)
			}
		}
	}
	is.queue = is.queue[:0]
	if err := s.device.Fit(ctx, &is.fitter.Fits); err != nil {
		return err
	}
	for i, c := range is.fitting {
		is.fitting[i].fit = is.fitter.Best(c.fit)
	}
	return nil
}

// deservesFit reports whether a form could take a cell, as it is or once it is pruned.
func (is *island) deservesFit(c *candidate, m form.Measures) bool {
	p, s := is.population, is.sample
	// A fitted power may yet be rounded to one that needs no ^.
	isAllowed := m.Needs&^is.ops&^tree.NewOpSet(tree.Pow, tree.Div) == 0 && m.Nesting <= maxNesting
	switch {
	case !isAllowed || c.isDense:
		return isAllowed
	case m.Size > p.MaxSize+prunableExcess:
		return false
	case s.isArchival || c.expected <= trustedLoss*s.exact:
		return true
	case m.Size > p.MaxSize:
		return c.expected < p.bestLoss()
	}
	// Half of a scout's pruned forms are only their parents over again.
	return p.wants(p.cellOf(m), m.Size, c.expected*(1+is.fitter.Tolerance))
}

// clearArena releases every node but those of the queued forms.
func (is *island) clearArena() {
	is.kept = slices.Grow(is.kept[:0], len(is.queue))[:len(is.queue)]
	for i, c := range is.queue {
		is.kept[i] = form.Pack(is.kept[i][:0], c.sum)
	}
	is.Release(form.Mark{})
	for i, packed := range is.kept {
		is.queue[i].sum = is.Unpack(packed)
	}
}

// afterFit offers fit i to the population, and queues what comes of it.
func (is *island) afterFit(i int, c candidate) {
	p, s := is.population, is.sample
	loss := max(is.fitter.Apply(i)/s.squares, s.exact)
	if c.scan > 0 && !is.off.has(shortStepMove) {
		if parentLoss := is.insertions[c.scan-1].parentLoss; parentLoss > 0 && !(loss < parentLoss) {
			is.enqueue(candidate{sum: is.insert(c.scan-1, shortStep), moves: is.counts.try(shortStepMove)})
		}
	}
	if math.IsInf(loss, 1) {
		return
	}
	m := is.problem.Measure(c.sum)
	if is.admit(c.sum, m, loss) {
		is.counts.credit(c.moves)
		c.moves = 0
	} else if loss < p.bestLoss() && is.isSizeTight() {
		is.admitBare(c.sum)
	}

	bar := s.policy().pruneBar * p.front(m.Size*s.policy().prunedTenths/10)
	if c.round == pruneRounds || c.round == 0 && loss > bar || is.off.has(pruneMove) {
		return
	}
	if c.round == 0 {
		c.tolerance = is.logUniform(pruneTolerances) * toleranceRows / float64(max(s.count, scoutRows))
	}
	is.pruner.Begin(&is.fitter, i, s.exact*s.squares, s.ridge)
	if is.pruner.Prune(c.sum, tune.Pruning{Ops: is.ops, Tolerance: c.tolerance, Exact: loss <= trustedLoss*s.exact}) {
		c.round, c.scan, c.moves = c.round+1, 0, c.moves|is.counts.try(pruneMove)
		c.expected = is.pruner.Error() / s.squares
		is.enqueue(c)
	}
}

// admit gives a fitted form its cell of the population if it deserves that, and reports whether it did.
func (is *island) admit(s form.Sum, m form.Measures, loss float64) bool {
	p := is.population
	if m.Needs&^is.ops != 0 || !is.obeys(s, &m, loss) || !p.wants(p.cellOf(m), m.Size, loss) {
		return false
	}
	m.Extra += is.cycleNodes(s)
	at, loss := p.cellOf(m), is.penalisedLoss(s, m, loss)
	if !p.wants(at, m.Size, loss) {
		return false
	}
	if is.sample.isArchival {
		is.archiveWins++
	}
	member := p.claim(at, m.Size, loss)
	member.Form = form.Pack(member.Form, s)
	return true
}

// fitAlone fits a form in place, with no pruning and no admission.
func (is *island) fitAlone(ctx context.Context, on *sample, s form.Sum) error {
	is.fitter.Reset()
	is.fitter.Effort = batch.Effort{Steps: fitSteps, Tries: fitTries, Tolerance: fitTolerance / float64(on.count)}
	if !is.fitter.Add(s, math.Inf(1)) {
		return nil
	}
	err := on.device.Fit(ctx, &is.fitter.Fits)
	if err == nil {
		is.fitter.Apply(0)
	}
	return err
}
