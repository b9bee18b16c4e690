package host

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
)

// Repair moves a child of distant parents further still, so a front on an equality advances slowly, above all at
// its ends. Some children are therefore made near one parent, from its neighbours on the front, as in MOEA/D-DE.

// lineUp sorts the feasible parents by each objective in turn, if children are to be made from neighbours.
func (h *Backend) lineUp(d *deme, generation int64) {
	d.line = d.line[:0]
	isUsual := d.Crossover == genetic.SBX || d.Crossover == genetic.Differential
	if d.Objectives < 2 || h.problem.Mend == nil || h.problem.IsCostly() || !isUsual {
		return
	}
	d.gather(d.Side(generation), int(d.Parents))
	objective := func(slot int) float64 {
		return genetic.ObjectivesOf(d.Genome(slot), int(d.Objectives))[generation%int64(d.Objectives)]
	}
	d.line = append(d.line, d.feasible...)
	slices.SortStableFunc(d.line, func(a, b int) int { return cmp.Compare(objective(a), objective(b)) })
}

// remakeFromNeighbours replaces every other child of a batch that begins with the first'th.
func (w *worker) remakeFromNeighbours(d *deme, seed uint64, generation int64, first int) {
	const (
		reach, endOdds     = 6, 3
		geneOdds, decades  = 2, 4
		leastScale, spread = 0.2, 0.6
	)
	p := w.problem
	for i := 1; i < len(w.genomes) && len(d.line) > reach && p.Integers < p.Length; i += 2 {
		child, rng := w.genomes[i], genetic.NewRNG(seed, generation, first+i).Fork(genetic.ImproveFork)
		place := rng.Below(len(d.line))
		if rng.Below(endOdds) == 0 {
			place = 0
		}
		copy(child, d.Genome(d.line[place]))
		move := func(gene int, step float64) {
			p.SetGene(child, gene, min(max(p.Gene(child, gene)+step, p.Low[gene]), p.High[gene]))
		}
		if rng.Below(geneOdds) == 0 { // Differences alone would never leave the span of the neighbours.
			gene := p.Integers + rng.Below(p.Length-p.Integers)
			move(gene, (2*rng.Uniform()-1)*(p.High[gene]-p.Low[gene])*math.Pow10(-rng.Below(decades)))
			continue
		}
		near := d.line[min(max(place-reach/2, 0), len(d.line)-reach):][:reach]
		at, scale := rng.Below(reach), leastScale+float64(spread*rng.Uniform())
		from, to := d.Genome(near[at]), d.Genome(near[(at+1+rng.Below(reach-1))%reach])
		for gene := p.Integers; gene < p.Length; gene++ {
			move(gene, float64(scale*(p.Gene(to, gene)-p.Gene(from, gene))))
		}
	}
}
