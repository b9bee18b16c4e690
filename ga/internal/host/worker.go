package host

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// variation is the operators of one kind of genome, with their scratch memory.
// Each takes a whole batch, which lets reals use vector code.
type variation interface {
	initialise(newborn []genetic.Individual)
	cross(families []genetic.Family)
	mutate(children []genetic.Individual)
}

// worker is the memory in which one goroutine makes and scores a batch.
type worker struct {
	*Backend
	variation
	scorer  genetic.Scorer
	spare   genetic.Genome // for the twin of an odd last child
	scratch []int32

	families           []genetic.Family
	mutants, improvers []genetic.Individual

	deme    *deme
	slots   []int
	genomes []genetic.Genome
	scores  []genetic.Score
}

func (w *worker) prepare(h *Backend) {
	w.families, w.mutants, w.improvers = w.families[:0], w.mutants[:0], w.improvers[:0]
	w.slots, w.genomes = w.slots[:0], w.genomes[:0]
	if w.Backend != nil {
		return
	}
	w.Backend, w.spare = h, genetic.Allocate(h.plan.Stride)
	if h.evaluate == nil {
		w.scorer = h.problem.NewScorer()
	}
	switch {
	case h.problem.Kind == genetic.Bits:
		w.variation = bitOperators{h.plan}
	case h.problem.Kind == genetic.Permutation:
		w.scratch = make([]int32, h.plan.Length)
		w.variation = newPermutationOperators(h.problem, h.plan, w.scratch)
	case h.problem.Math == run.Double:
		w.variation = newRealOperators[float64](h.problem, h.plan)
	default:
		w.variation = newRealOperators[float32](h.problem, h.plan)
	}
}

// claim adds a slot to those that will be scored.
func (w *worker) claim(d *deme, slot int) genetic.Genome {
	genome := d.Genome(slot)
	w.deme, w.slots, w.genomes = d, append(w.slots, slot), append(w.genomes, genome)
	return genome
}

// initialise makes individuals at some positions: those of the first population, or the children that restart one.
func (w *worker) initialise(ctx context.Context, d *deme, seed uint64, generation int64, first, last int) error {
	for position := first; position < last; position++ {
		slot := position
		if generation != genetic.Unborn {
			slot = d.Slot(d.Side(generation), int(d.Parents)+position)
		}
		genome, rng := w.claim(d, slot), genetic.NewRNG(seed, generation, position)
		w.mutants = append(w.mutants, genetic.Individual{Genome: genome, RNG: rng.Fork(genetic.MutateFork)})
		if d.ImprovesFirst {
			w.improvers = append(w.improvers, genetic.Individual{Genome: genome, RNG: rng.Fork(genetic.ImproveFork)})
		}
		if d.Crossover == genetic.Differential {
			*d.ControlsOf(genome) = genetic.Controls{Scale: genetic.FirstControl, Share: genetic.FirstControl}
		}
	}
	err := w.start(ctx)
	if generation == genetic.Unborn && first == 0 {
		copy(d.Genome(0), w.problem.Guess)
	}
	w.improve()
	return err
}

// breed makes the children of the pairs from first up to last, by selection, crossover, mutation and local search.
func (w *worker) breed(ctx context.Context, d *deme, seed uint64, generation int64, first, last int) error {
	chooser := d.chooser(seed, generation)
	for pair := first; pair < last; pair++ {
		rng := genetic.NewRNG(seed, generation, pair)
		f := genetic.Family{RNG: rng.Fork(genetic.CrossFork)}
		for twin := range 2 {
			parent := chooser.choose(pair, twin, rng.Fork(genetic.SelectFork+twin))
			f.Parents[twin], f.Children[twin] = d.Genome(parent), w.spare
			if 2*pair+twin == int(d.Offspring) {
				break
			}
			child := w.claim(d, d.Slot(chooser.side, int(d.Parents)+2*pair+twin))
			f.Children[twin] = child
			if rng := rng.Fork(genetic.MutateFork + twin); rng.Happens(d.MutationChance) {
				w.mutants = append(w.mutants, genetic.Individual{Genome: child, RNG: rng.Fork(1)})
			}
			if d.ImprovesChildren {
				w.improvers = append(w.improvers, genetic.Individual{Genome: child, RNG: rng.Fork(genetic.ImproveFork + twin)})
			}
		}
		if f.RNG.Happens(d.CrossoverChance) {
			w.families = append(w.families, f)
		} else {
			clone(f)
		}
	}
	err := w.vary(ctx)
	w.improve()
	return err
}

func (w *worker) improve() {
	for _, s := range w.improvers {
		w.problem.Improve(s.Genome, w.scratch, s.RNG)
	}
}

// score leaves the worst score to genomes that a failure kept from being made or scored.
func (w *worker) score(ctx context.Context, failure error) error {
	w.scores = slices.Grow(w.scores[:0], len(w.slots))[:len(w.slots)]
	if w.evaluate == nil && failure == nil {
		w.scorer(w.genomes, w.scores)
	} else if fill(w.scores, genetic.Worst()); failure == nil {
		failure = w.evaluate(ctx, w.genomes, w.scores)
	}
	for i, slot := range w.slots {
		w.deme.Scores[slot] = w.scores[i].OrWorst()
	}
	return failure
}

// eachMutation calls change for each gene that mutates, when the rate is for each gene.
func eachMutation(plan *genetic.Plan, rng genetic.RNG, change func(gene int, rng genetic.RNG)) {
	for first := 0; first < int(plan.Length); first += genetic.SegmentGenes {
		rng, end := rng.Fork(first>>genetic.SegmentBits), min(first+genetic.SegmentGenes, int(plan.Length))
		for gene := first + rng.Gap(&plan.Gaps); gene < end; gene += 1 + rng.Gap(&plan.Gaps) {
			change(gene, rng)
			rng = rng.Skip(genetic.DrawsPerMutation)
		}
	}
}
