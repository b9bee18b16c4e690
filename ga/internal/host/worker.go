package host

import (
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// variation is the operators of one kind of genome, with their scratch memory.
// Each takes a whole batch, which lets reals use vector code.
type variation interface {
	initialise(newborn []subject)
	cross(families []family)
	mutate(children []subject)
}

// subject is a genome, with the dice for what is to be done to it.
type subject struct {
	genome genetic.Genome
	dice   genetic.Dice
}

type family struct {
	parents, children [2]genetic.Genome
	dice              genetic.Dice
}

// worker is the memory in which one goroutine makes and scores a batch.
type worker struct {
	*Habitat
	variation
	scorer  genetic.Scorer
	spare   genetic.Genome // for the twin of an odd last child
	scratch []int32

	families           []family
	mutants, improvers []subject

	deme    *deme
	slots   []int
	genomes []genetic.Genome
	scores  []genetic.Score
}

func (w *worker) prepare(h *Habitat) {
	w.families, w.mutants, w.improvers, w.slots, w.genomes = w.families[:0], w.mutants[:0], w.improvers[:0], w.slots[:0], w.genomes[:0]
	if w.Habitat != nil {
		return
	}
	w.Habitat, w.scorer, w.spare = h, h.problem.NewScorer(), genetic.Allocate(h.plan.Stride)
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

func (w *worker) initialise(d *deme, seed uint64, first, last int) {
	for slot := first; slot < last; slot++ {
		genome, dice := w.claim(d, slot), genetic.NewDice(seed, genetic.Unborn, slot)
		w.mutants = append(w.mutants, subject{genome, dice.Fork(genetic.MutateFork)})
		if d.ImprovesFirst {
			w.improvers = append(w.improvers, subject{genome, dice.Fork(genetic.ImproveFork)})
		}
	}
	w.variation.initialise(w.mutants)
	w.improve()
}

// breed makes the children of the pairs from first up to last.
func (w *worker) breed(d *deme, seed uint64, generation int64, first, last int) {
	chooser := d.chooser(seed, generation)
	for pair := first; pair < last; pair++ {
		dice := genetic.NewDice(seed, generation, pair)
		f := family{dice: dice.Fork(genetic.CrossFork)}
		for twin := range 2 {
			f.parents[twin], f.children[twin] = d.Genome(chooser.choose(pair, twin, dice.Fork(genetic.SelectFork+twin))), w.spare
			if 2*pair+twin == int(d.Offspring) {
				break
			}
			child := w.claim(d, d.Slot(chooser.side, int(d.Parents)+2*pair+twin))
			f.children[twin] = child
			if dice := dice.Fork(genetic.MutateFork + twin); dice.Happens(d.MutationChance) {
				w.mutants = append(w.mutants, subject{child, dice.Fork(1)})
			}
			if d.ImprovesChildren {
				w.improvers = append(w.improvers, subject{child, dice.Fork(genetic.ImproveFork + twin)})
			}
		}
		if f.dice.Happens(d.CrossoverChance) {
			w.families = append(w.families, f)
		} else {
			copy(f.children[0], f.parents[0])
			copy(f.children[1], f.parents[1])
		}
	}
	w.cross(w.families)
	w.mutate(w.mutants)
	w.improve()
}

func (w *worker) improve() {
	for _, s := range w.improvers {
		w.problem.Improve(s.genome, w.scratch, s.dice)
	}
}

func (w *worker) score() (err error) {
	w.scores = slices.Grow(w.scores[:0], len(w.slots))[:len(w.slots)]
	if w.remote == nil {
		w.scorer(w.genomes, w.scores)
	} else if err = w.remote(w.genomes, w.scores); err != nil {
		for i := range w.scores {
			w.scores[i] = genetic.Worst()
		}
	}
	for i, slot := range w.slots {
		w.deme.Scores[slot] = w.scores[i].Settled()
	}
	return err
}

// eachMutation calls change for each gene that a rate for each gene picks.
func eachMutation(plan *genetic.Plan, dice genetic.Dice, change func(gene int, dice genetic.Dice)) {
	for first := 0; first < int(plan.Length); first += genetic.SegmentGenes {
		dice, end := dice.Fork(first>>genetic.SegmentBits), min(first+genetic.SegmentGenes, int(plan.Length))
		for gene := first + dice.Gap(&plan.Gaps); gene < end; gene += 1 + dice.Gap(&plan.Gaps) {
			change(gene, dice)
			dice = dice.Skip(genetic.DrawsPerMutation)
		}
	}
}
