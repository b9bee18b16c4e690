// Package host breeds demes on the CPU. gpukernels/cuda is its twin: the two make
// the same draws in the same order, so change them together.
package host

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// Backend is a genetic.Backend in the host's memory.
type Backend struct {
	problem  *genetic.Problem
	plan     *genetic.Plan
	pool     *run.Pool
	evaluate genetic.Evaluator

	demes   []*deme
	workers run.Spares[worker]
	// These are how many first individuals, and how many pairs of children, one goroutine makes at a time.
	firstBatch, pairBatch int
}

// deme adds the scratch memory of selection and replacement.
type deme struct {
	*genetic.Deme
	wheel  []uint64
	ranked []int32
	grader
}

// New makes room for demes. If evaluate is set, it scores them in place of the problem's scorer.
func New(problem *genetic.Problem, plan *genetic.Plan, demes int, pool *run.Pool, evaluate genetic.Evaluator) *Backend {
	h := &Backend{problem: problem, plan: plan, pool: pool, evaluate: evaluate}
	for range demes {
		h.demes = append(h.demes, &deme{Deme: plan.Deme(genetic.Allocate(plan.Bytes))})
	}
	h.firstBatch = h.batch(int(plan.Parents), plan.ImprovesFirst)
	h.pairBatch = max(h.batch(int(plan.Offspring), plan.ImprovesChildren || plan.Crossover == genetic.EdgeAssembly)/2, 1)
	return h
}

// batch returns how many of count genomes are worth a goroutine's waking, or a trip to the card.
func (h *Backend) batch(count int, improves bool) int {
	const (
		nanoseconds = 60_000
		remoteBytes = 4 << 20
	)
	cost := 30 + int(h.plan.Stride)/2
	if improves {
		cost += h.problem.ImproveCost
	}
	if h.problem.TakesBatches() {
		return count + 1
	}
	if h.evaluate == nil {
		return max(nanoseconds/(cost+h.problem.ScoreCost), 1)
	}
	share := (count*len(h.demes) + h.pool.Workers() - 1) / h.pool.Workers()
	return max(min(max(share, nanoseconds/cost), remoteBytes/int(h.plan.Stride), 1000*nanoseconds/cost), 1)
}

func (h *Backend) Advance(ctx context.Context, records []genetic.Record, generation int64) error {
	return h.plan.InStages(ctx, h, records, generation, func(end int64) error {
		return h.eachDeme(ctx, func(i int) error { return h.advance(ctx, h.demes[i], &records[i], end) })
	})
}

// eachDeme visits every deme even after ctx has ended, since a deme that is unborn still needs a best genome.
func (h *Backend) eachDeme(ctx context.Context, do func(i int) error) error {
	return h.pool.Each(context.WithoutCancel(ctx), len(h.demes), func(i int) error {
		if err := do(i); !errors.Is(err, ctx.Err()) {
			return err
		}
		return nil
	})
}

// forFirstBatch lets a first batch finish, since it is short, unless it runs a user's code.
func (h *Backend) forFirstBatch(ctx context.Context) context.Context {
	if h.problem.Evaluate != nil {
		return ctx
	}
	return context.WithoutCancel(ctx)
}

// advance is the loop of generations: record the best, breed and score children, and choose the survivors.
func (h *Backend) advance(ctx context.Context, d *deme, r *genetic.Record, generation int64) error {
	if r.Generation == genetic.Unborn {
		if err := h.populate(ctx, d, r); err != nil {
			d.recordBest(r, 0, d.Slots())
			return err
		}
		r.Generation = 0
		if d.Objectives > 1 {
			d.grade(r, int(d.Parents))
		}
	}
	for {
		side := d.Side(r.Generation)
		// Only tournaments can drop the best child, and they leave it behind the parents.
		if d.Objectives > 1 {
			d.recordFront(r)
		} else if d.Swaps {
			d.keepElite(side, d.recordBest(r, side, int(d.Parents)))
		} else {
			d.recordBest(r, side, d.Slots())
		}
		if r.Halted <= r.Generation || r.Generation >= generation {
			return nil
		}
		restarts := d.Crossover == genetic.Differential && h.isDueToRestart(d, r.Generation) || d.hasStaleTours(r)
		if err := h.breed(ctx, d, r, restarts); err != nil {
			d.recordBest(r, side, d.Slots())
			return err
		}
		switch {
		case d.Objectives > 1:
			d.grade(r, d.Slots())
			d.replace(r)
		case d.Crossover == genetic.Differential:
			d.selectOneToOne(side, restarts)
		case d.Selection == genetic.Metropolis:
			d.acceptMoves(r)
		default:
			d.replace(r)
		}
		r.Generation++
	}
}

// populate makes the first parents. If ctx has ended, all demes together still make about a batch.
func (h *Backend) populate(ctx context.Context, d *deme, r *genetic.Record) error {
	for slot := range d.Scores {
		d.Scores[slot] = genetic.Worst()
		if !d.Swaps {
			d.Order(0)[slot] = int32(slot)
		}
	}
	count := int(d.Parents)
	if ctx.Err() != nil {
		count = min(count, max(h.firstBatch/len(h.demes), 1))
	}
	patient := h.forFirstBatch(ctx)
	err := h.inBatches(patient, r, count, h.firstBatch, func(w *worker, first, last int) error {
		if err := ctx.Err(); err != nil && first > 0 {
			return err
		}
		return w.initialise(patient, d, r.Seed, genetic.Unborn, first, last)
	})
	if err == nil && count < int(d.Parents) {
		return ctx.Err()
	}
	return err
}

func (h *Backend) breed(ctx context.Context, d *deme, r *genetic.Record, restarts bool) error {
	if d.Selection == genetic.Roulette {
		d.buildWheel(r)
	}
	h.lineUp(d, r.Generation)
	children := int(d.Offspring)
	return h.inBatches(ctx, r, (children+1)/2, h.pairBatch, func(w *worker, first, last int) error {
		defer w.remakeFromNeighbours(d, r.Seed, r.Generation, 2*first)
		switch {
		case restarts:
			return w.initialise(ctx, d, r.Seed, r.Generation, 2*first, min(2*last, children))
		case d.Crossover == genetic.Differential:
			w.makeTrials(d, r.Seed, r.Generation, 2*first, min(2*last, children))
			return nil
		case d.Selection == genetic.Metropolis:
			w.makeNeighbours(d, r.Seed, r.Generation, 2*first, min(2*last, children))
			return nil
		}
		return w.breed(ctx, d, r.Seed, r.Generation, first, last)
	})
}

// batchMaker makes the genomes of the pieces of work from first up to last.
type batchMaker func(w *worker, first, last int) error

// inBatches shares out count pieces of work, and scores the genomes that each batch makes.
func (h *Backend) inBatches(ctx context.Context, r *genetic.Record, count, batch int, create batchMaker) error {
	var scored atomic.Int64
	batches := (count + batch - 1) / batch
	err := h.pool.Each(ctx, batches, func(i int) error {
		w := h.workers.Get()
		defer h.workers.Put(w)
		w.prepare(h)
		err := w.score(ctx, create(w, i*count/batches, (i+1)*count/batches))
		if err == nil {
			scored.Add(int64(len(w.slots)))
		}
		return err
	})
	r.Evaluations += scored.Load()
	return err
}

// recordBest records the best of the first count positions if it is the best so far,
// and returns its slot. The first wins a tie.
func (d *deme) recordBest(r *genetic.Record, side, count int) int {
	leader := d.Slot(side, 0)
	score := d.Scores[leader]
	for position := 1; position < count; position++ {
		if slot := d.Slot(side, position); d.Scores[slot].Beats(score) {
			leader, score = slot, d.Scores[slot]
		}
	}
	if score.Beats(r.Best) || r.Improved == genetic.Unborn {
		copy(d.Best(), d.Genome(leader))
		r.Best, r.Improved = score, max(r.Generation, 0)
	}
	if r.Best.Meets(r.Goal) {
		r.Halted = min(r.Halted, max(r.Generation, 0))
	}
	return leader
}

// keepElite copies the best parent into the place that generational replacement leaves for an elite, if it does.
func (d *deme) keepElite(side, leader int) {
	if d.Offspring < d.Parents {
		d.receive(d.Slot(side, d.Slots()-1), d, leader)
	}
}

func (d *deme) receive(slot int, from *deme, fromSlot int) {
	copy(d.Genome(slot), from.Genome(fromSlot))
	d.Scores[slot] = from.Scores[fromSlot]
}

func (h *Backend) Migrate(records []genetic.Record) error {
	for i, d := range h.demes {
		d.rank(d.Side(records[i].Generation), 0, int(d.Parents))
	}
	islands := int(h.plan.Islands)
	for i, from := range h.demes {
		if records[i].Halted != genetic.Never {
			continue
		}
		to := h.demes[i-i%islands+(i+1)%islands]
		for k, slot := range from.ranked[:h.plan.Migrants] {
			to.receive(int(to.ranked[len(to.ranked)-1-k]), from, int(slot))
		}
	}
	return nil
}

func (h *Backend) Read(deme int, from, to int64) ([]byte, error) {
	return h.demes[deme].Memory[from:to], nil
}

func (h *Backend) Write(deme int, from int64, memory []byte) error {
	copy(h.demes[deme].Memory[from:], memory)
	return nil
}

func (h *Backend) Close() error { return nil }

// ScratchBytes returns what a deme needs besides its layout, at most.
func ScratchBytes(plan *genetic.Plan) int64 {
	const bookkeeping = 500
	return 8*int64(plan.Parents) + 4*int64(plan.Slots()) + bookkeeping
}
