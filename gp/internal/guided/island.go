package guided

import (
	"context"

	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// island evolves one population on one sample. Its memory is reused from task to task.
type island struct {
	breeder
	probes rpn.Table
	domains
	proved     tree.Tree // the memory of the last form that was proven finite
	sample     *sample
	population *population
	library    library
	breadth    *breadth
	threads    *run.Pool // whose idle ones may help with a long search
	scanShare  uint8

	enforced   rules.Kinds
	isRescaled bool
	unscaled   form.Sum
	hole       int // of a template, that is being varied
	mate       form.Packed

	selector   selector
	root       form.Sum // a place for the form whose sites are listed
	parameters form.Parameters
	scans      batch.Scans
	insertions []insertion      // one for each task of the scans
	planned    []batch.ScanTask // for the parent in hand
	scanned    []form.Site      // the sites of those

	queue, fitting []candidate
	kept           []form.Packed // the queue, while the arena is cleared
	fitter         tune.Fitter
	pruner         tune.Pruner
}

// tally is what a task counts.
type tally struct {
	children    int64 // forms offered
	archiveWins int   // cells of the archive taken
	refused     refusals
	validation  validation
	counts      moveCounts
}

// use sets the columns of the island's samples.
func (is *island) use(c *columns) {
	is.columns, is.Signs, is.compiler.Logs, is.fitter.Compiler.Logs = c, c.signs, c.logs, c.logs
}

// moveTo moves the island to a sample and a population.
func (is *island) moveTo(s *sample, p *population) {
	is.sample, is.population, is.enforced = s, p, rules.All
	is.table.Load(s.rows)
	is.compiler.Slots = s.rows.Slots()
	is.fitter.Compiler.Slots = is.compiler.Slots
	is.queue = is.queue[:0]
	is.Release(form.Mark{})
}

// evolve breeds children in batches that share their parents. With endsIfExact, it ends soon after a first exact fit.
func (is *island) evolve(ctx context.Context, children, batchSize int, endsIfExact bool) error {
	for children > 0 && len(is.population.Members) > 0 {
		wasExact, count := is.population.bestLoss() <= is.sample.exact, min(children, batchSize)
		if err := is.breed(ctx, count); err != nil {
			return err
		}
		children -= count
		if endsIfExact && !wasExact && is.population.bestLoss() <= is.sample.exact {
			children = min(children, childrenToShorten)
		}
	}
	return is.fitQueue(ctx)
}

// breed makes a batch of children, fits them, and admits the good ones to the population. Pruned copies may be left
// in the queue, to be fitted along with the next batch.
func (is *island) breed(ctx context.Context, count int) error {
	is.clearArena()
	mark := is.Mark()
	is.selector.begin(is.population, is.sample.policy())
	if !is.off.has(lendStep.move) {
		for range int(lendStep.chance * float64(count)) {
			is.lend()
		}
	}
	is.evaluatePending(&is.library)
	is.Release(mark)

	is.scans.Reset()
	is.insertions = is.insertions[:0]
	pairing := step{pairStep.move, pairStep.chance / float64(len(is.pool))}
	for range count {
		if !is.sample.isArchival && !is.isConfined && is.takes(pairing) {
			is.planPair()
		} else if parent := is.selector.choose(&is.random); parent.Loss > is.sample.exact && is.takes(insertStep) {
			is.planInsertions(is.Unpack(parent.Form), parent.Loss)
		} else {
			is.offerMutant(parent)
		}
	}

	if err := is.sample.device.Scan(ctx, &is.scans, &is.library.Library); err != nil {
		return err
	}
	is.offerInsertions()
	return is.fitRounds(ctx, is.breadth.fitRounds)
}

func (is *island) offerMutant(parent *member) {
	is.root = is.Unpack(parent.Form)
	mate := is.mateOf(is.selector.choose(&is.random))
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
	borrow := func() *form.Term { return is.borrowPart(is.Unpack(is.mateOf(is.selector.choose(&is.random)))) }
	part := borrow()
	switch wheel := is.spin(); {
	case wheel.within(lendWrapShare):
		part = is.TermOf(is.randomWrap(part))
	case wheel.within(lendPowerShare):
		part.Times(is.randomPower(false))
	case wheel.within(lendProductShare):
		part.Times(is.Group(borrow()))
	}
	is.queuePart(&is.library, part)
}
