package guided

import (
	"context"
	"math"

	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

const (
	prunableExcess = 70 // a child may be this much too large, as pruning may yet save it
	pruneRounds    = 4

	manyRows = 256
)

// island evolves one population on one sample. Its memory serves one after another.
type island struct {
	breeder
	probes       rpn.Table
	surroundings interval.Box
	proved       tree.Tree // the memory of the last form that was proven finite
	probed       [probeCount]float32
	sample       *sample
	population   *population
	library      library
	scanShare    uint8
	children     int64 // forms offered so far

	homeWins int // cells of the home archive taken so far

	enforced   rules.Kinds
	refused    refusals
	isRescaled bool
	unscaled   form.Sum
	hole       int // of a template, that is being varied
	mate       form.Packed

	selector   selector
	root       form.Sum // a place for the form whose sites are listed
	parameters form.Parameters
	scans      batch.Scans
	insertions []insertion

	queue, fitting []candidate
	fitter         tune.Fitter
	pruner         tune.Pruner
}

// candidate is a form that waits to be fitted.
type candidate struct {
	sum       form.Sum
	round     int     // how often it has been pruned
	tolerance float64 // of that pruning
	scan      int     // 1 + the scan whose whole step it took, or 0
	moves     moveSet // that made it, and have not yet been credited with a win
	isDense   bool    // it is far too large, and is there only to be pruned
}

// use sets the columns of the island's samples.
func (is *island) use(c *columns) {
	is.columns, is.Signs, is.compiler.Logs, is.fitter.Compiler.Logs = c, c.signs, c.logs, c.logs
}

// settle moves the island to a sample and a population.
func (is *island) settle(s *sample, p *population) {
	is.sample, is.population, is.enforced = s, p, rules.All
	is.table.Load(s.rows)
	is.compiler.Slots = s.rows.Slots()
	is.fitter.Compiler.Slots = is.compiler.Slots
	is.queue = is.queue[:0]
	is.Release(form.Mark{})
}

// evolve makes and files children, in batches that share their parents. If it is
// hasty, it ends soon after its first exact fit.
func (is *island) evolve(ctx context.Context, children, batchSize int, hasty bool) error {
	for children > 0 && len(is.population.Members) > 0 {
		wasExact, count := is.population.bestLoss() <= is.sample.exact, min(children, batchSize)
		if err := is.breed(ctx, count); err != nil {
			return err
		}
		if children -= count; hasty && !wasExact && is.population.bestLoss() <= is.sample.exact {
			const childrenToShorten = 200
			children = min(children, childrenToShorten)
		}
	}
	return nil
}

func (is *island) breed(ctx context.Context, count int) error {
	is.Release(form.Mark{})
	is.selector.begin(is.population, is.sample.len() > manyRows)
	if !is.off.has(lendStep.move) {
		for range int(lendStep.chance * float64(count)) {
			is.lend()
		}
	}
	is.evaluatePending(&is.library)
	is.Release(form.Mark{})

	is.scans.Reset()
	is.insertions = is.insertions[:0]
	for range count {
		if !is.sample.isHome && !is.isConfined && is.takes(step{pairStep.move, pairStep.chance / float64(len(is.pool))}) {
			is.planPair()
		} else if parent := is.selector.choose(&is.dice); parent.Loss > is.sample.exact && is.takes(insertStep) {
			is.planInsertion(is.Unpack(parent.Form), parent.Loss)
		} else {
			is.offerMutant(parent)
		}
	}

	if err := is.sample.device.Scan(ctx, &is.scans, &is.library.Library); err != nil {
		return err
	}
	for i := range is.insertions {
		if part := int(is.scans.Results[i].Part); part >= 0 && part < len(is.library.entries) {
			moves := is.counts.try(is.insertions[i].move)
			if part >= is.library.permanent {
				moves |= is.counts.try(lendStep.move)
			}
			is.offerChild(candidate{sum: is.insert(i, 1), scan: i + 1, moves: moves})
		}
	}
	return is.drain(ctx)
}

func (is *island) offerMutant(parent *member) {
	is.root = is.Unpack(parent.Form)
	mate := is.mateOf(is.selector.choose(&is.dice))
	moves := is.mutate(is.varied(&is.root), mate)
	if is.takes(mutateTwiceStep) {
		is.Simplify(&is.root)
		if is.root.First != nil {
			moves |= is.counts.try(mutateTwiceStep.move) | is.mutate(is.varied(&is.root), mate)
		}
	}
	is.offerChild(candidate{sum: is.root, moves: moves})
}

// lend puts a part of a good form in the library.
func (is *island) lend() {
	borrow := func() *form.Term { return is.borrowPart(is.Unpack(is.mateOf(is.selector.choose(&is.dice)))) }
	part := borrow()
	switch draw := is.uniform(); {
	case draw < 0.4:
		part = is.TermOf(is.randomWrap(part))
	case draw < 0.58:
		part.Times(is.randomPower(false))
	case draw < 0.7:
		part.Times(is.Group(borrow()))
	}
	is.shelve(&is.library, part)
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

// offer queues a form to be fitted and filed, as a try of some moves.
func (is *island) offer(s form.Sum, by ...move) {
	c := candidate{sum: s}
	for _, m := range by {
		c.moves |= is.counts.try(m)
	}
	is.children++
	is.enqueue(c)
}

func (is *island) enqueue(c candidate) {
	is.root = c.sum
	is.Simplify(&is.root)
	if c.round == 0 && is.sample.isHome && is.problem.Rules.Kinds&(rules.Units|rules.Required) != 0 {
		is.mend(&is.root)
		if is.Simplify(&is.root); is.isHopeless(is.root) {
			return
		}
	}
	if c.sum = is.root; c.round == 0 && c.sum.IsFramed() {
		is.fillHoles(c.sum)
		for k := range is.problem.Template.Holes {
			tune.FreeOuter(*c.sum.Hole(k))
		}
	}
	is.queue = append(is.queue, c)
}

// drain fits and files the queue, and then whatever that leads to: pruned versions
// of the promising forms, and second tries of the insertions that overshot.
func (is *island) drain(ctx context.Context) error {
	p, s := is.population, is.sample
	for len(is.queue) > 0 {
		is.fitter.Reset()
		is.fitter.Effort = batch.Effort{Steps: 8, Tries: 4, Tolerance: 0.7 / float64(s.count), Floor: 0.3 * s.exact * s.squares}
		is.fitting = is.fitting[:0]
		for _, c := range is.queue {
			if !c.sum.IsFramed() {
				tune.FreeOuter(c.sum)
			}
			m := is.problem.Measure(c.sum)
			// A fitted power may yet be rounded to one that needs no ^.
			allowed := m.Needs&^is.ops&^tree.NewOpSet(tree.Pow, tree.Div) == 0
			if allowed && (c.isDense || m.Size <= p.MaxSize+prunableExcess) && m.Nesting <= maxNesting && is.fitter.Add(c.sum, is.fitBar(m)*s.squares) {
				is.fitting = append(is.fitting, c)
			}
		}
		is.queue = is.queue[:0]
		if err := s.device.Fit(ctx, &is.fitter.Fits); err != nil {
			return err
		}
		for i, c := range is.fitting {
			is.follow(i, c)
		}
	}
	return nil
}

// fitBar is the loss that a child must seem able to reach for its fit to go on. On
// many rows the front is nearly flat and a fit is dear, so both bars are tighter.
func (is *island) fitBar(m form.Measures) float64 {
	if is.sample.len() > manyRows {
		return 1.05 * is.population.front(m.Size)
	}
	return 2 * is.population.front(m.Size)
}

// pruneBar is the loss that a child must have reached to be worth pruning.
func (is *island) pruneBar(m form.Measures) float64 {
	if is.sample.len() > manyRows {
		return is.population.front(m.Size * 7 / 10)
	}
	return 1.5 * is.population.front(m.Size/2)
}

// follow files fit i, and queues what comes of it.
func (is *island) follow(i int, c candidate) {
	p, s := is.population, is.sample
	loss := max(is.fitter.Apply(i)/s.squares, s.exact)
	if c.scan > 0 && is.insertions[c.scan-1].parentLoss > 0 && !(loss < is.insertions[c.scan-1].parentLoss) && !is.off.has(shortStepMove) {
		is.enqueue(candidate{sum: is.insert(c.scan-1, cautiousStep), moves: is.counts.try(shortStepMove)})
	}
	if math.IsInf(loss, 1) {
		return
	}
	m := is.problem.Measure(c.sum)
	if is.file(c.sum, m, loss) {
		is.counts.credit(c.moves)
		c.moves = 0
	} else if loss < p.bestLoss() && is.isCramped() {
		is.fileBare(c.sum)
	}

	if c.round == pruneRounds || c.round == 0 && loss > is.pruneBar(m) || is.off.has(pruneMove) {
		return
	}
	if c.round == 0 {
		c.tolerance = is.logUniform(0.02, 0.5) * 64 / float64(max(s.count, 32))
	}
	is.pruner.Begin(&is.fitter, i, s.exact*s.squares, s.ridge)
	if is.pruner.Prune(c.sum, tune.Pruning{Ops: is.ops, Tolerance: c.tolerance, Exact: loss <= 1e4*s.exact}) {
		is.enqueue(candidate{sum: c.sum, round: c.round + 1, tolerance: c.tolerance, isDense: c.isDense, moves: c.moves | is.counts.try(pruneMove)})
	}
}

// file reports whether a fitted form has taken a cell.
func (is *island) file(s form.Sum, m form.Measures, loss float64) bool {
	p := is.population
	if m.Needs&^is.ops != 0 || !is.obeys(s, &m, loss) || !p.wants(p.cellOf(m), m.Size, loss) {
		return false
	}
	at, standing := p.cellOf(m), is.standing(s, m, loss)
	if !p.wants(at, m.Size, standing) {
		return false
	}
	if is.sample.isHome {
		is.homeWins++
	}
	member := p.claim(at, m.Size, standing)
	member.Form = form.Pack(member.Form, s)
	return true
}
