package host

import (
	"math"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

// trial is a child of differential evolution, with the parents that it comes from.
type trial struct {
	child, parent, leader, from, to genetic.Genome
	rng                             genetic.RNG
}

// differentialOperators is what differential evolution needs of realOperators, whatever their type of float.
type differentialOperators interface {
	makeTrial(trial)
	areAlike(a, b genetic.Genome) bool
}

// makeTrials gives each parent from first up to last a child: current-to-pbest/1 with binomial crossover,
// where a tournament picks the leader.
func (w *worker) makeTrials(d *deme, seed uint64, generation int64, first, last int) {
	chooser, parents := d.chooser(seed, generation), int(d.Parents)
	at := func(position int) genetic.Genome { return d.Genome(d.Slot(chooser.side, position)) }
	for position := first; position < last; position++ {
		rng := genetic.NewRNG(seed, generation, position)
		child := w.claim(d, d.Slot(chooser.side, parents+position))
		t := trial{child: child, parent: at(position), rng: rng.Fork(genetic.CrossFork)}
		t.leader = d.Genome(chooser.choose(position, 0, rng.Fork(genetic.SelectFork)))
		rng = rng.Fork(genetic.MutateFork)
		from := rng.Below(parents)
		t.from, t.to = at(from), at((from+1+rng.Below(parents-1))%parents)

		sample := func() genetic.Controls { return *d.ControlsOf(at(rng.Below(parents))) }
		*d.ControlsOf(child) = drawControls(&rng, sample)
		w.variation.(differentialOperators).makeTrial(t)
	}
}

// drawControls draws a child's F and CR near those of some parents, which have survived. Short steps succeed more
// often and gain less, so F starts from the Lehmer mean, which leans to long ones.
func drawControls(rng *genetic.RNG, sample func() genetic.Controls) genetic.Controls {
	var sum, squares, share float32
	for range genetic.ControlSamples {
		m := sample()
		sum, squares, share = sum+m.Scale, squares+float32(m.Scale*m.Scale), m.Share
	}
	scale := squares/sum + genetic.ScaleDrift + float32(genetic.ScaleSpread*triangular(rng))
	share += float32(genetic.ShareSpread * triangular(rng))
	if rng.Below(genetic.FreshOdds) == 0 {
		scale, share = vec.Fraction[float32](rng.Next()), vec.Fraction[float32](rng.Next())
	}
	return genetic.Controls{Scale: min(max(scale, genetic.LeastScale), 1), Share: min(max(share, 0), 1)}
}

func triangular(rng *genetic.RNG) float32 {
	return vec.Fraction[float32](rng.Next()) - vec.Fraction[float32](rng.Next())
}

func (o *realOperators[T]) makeTrial(t trial) {
	controls := o.ControlsOf(t.child)
	scale, chance := T(controls.Scale), genetic.Chance(controls.Share*(1<<31))
	forced, retreat := t.rng.Below(int(o.Length)), T(0.5)
	if t.rng.Below(genetic.EdgeOdds) == 0 {
		retreat = 0
	}
	child, leader, from, to := o.genes(t.child), o.genes(t.leader), o.genes(t.from), o.genes(t.to)
	for i, x := range o.genes(t.parent) {
		child[i] = x
		if genetic.Chance(t.rng.At(i)>>1) >= chance && i != forced {
			continue
		}
		moved := x + scale*((leader[i]-x)+(to[i]-from[i]))
		if moved < o.low[i] {
			moved = o.low[i] + retreat*(x-o.low[i])
		} else if moved > o.high[i] {
			moved = o.high[i] + retreat*(x-o.high[i])
		}
		if i < int(o.Integers) { // Rounding at random lets a short step move it.
			moved = min(T(math.Floor(float64(moved+vec.Fraction[T](t.rng.At(int(o.Length)+i))))), o.high[i])
		}
		child[i] = moved
	}
}

func (o *realOperators[T]) areAlike(a, b genetic.Genome) bool {
	others := o.genes(b)
	for i, x := range o.genes(a) {
		if !(T(math.Abs(float64(x-others[i]))) <= T(o.Resolution)*(o.high[i]-o.low[i])) {
			return false
		}
	}
	return true
}

// isDueToRestart reports whether differential evolution has converged, in its scores or in its genes.
func (h *Backend) isDueToRestart(d *deme, generation int64) bool {
	if d.Resolution == 0 || generation%genetic.RestartInterval != genetic.RestartInterval-1 {
		return false
	}
	w := h.workers.Get()
	defer h.workers.Put(w)
	w.prepare(h)
	isNear := func(a, b float64) bool {
		return a == b || math.Abs(a-b) <= float64(d.Resolution)*min(math.Abs(a), math.Abs(b))
	}
	side, inScores, inGenes := d.Side(generation), true, true
	for position, first := 1, d.Slot(side, 0); position < min(genetic.ConvergenceSamples, int(d.Parents)); position++ {
		slot := d.Slot(side, position)
		a, b := d.Scores[first], d.Scores[slot]
		inScores = inScores && isNear(a.Violation, b.Violation) && (a.Violation > 0 || isNear(a.Objective, b.Objective))
		inGenes = inGenes && w.variation.(differentialOperators).areAlike(d.Genome(first), d.Genome(slot))
	}
	return inScores || inGenes
}

// selectOneToOne lets each child replace its own parent, unless that is better. After a restart, every child does.
func (d *deme) selectOneToOne(side int, hasRestarted bool) {
	old, next, parents := d.Order(side), d.Order(1-side), int(d.Parents)
	for i := range parents {
		winner, loser := old[parents+i], old[i]
		if !hasRestarted && d.Scores[loser].Beats(d.Scores[winner]) {
			winner, loser = loser, winner
		}
		next[i], next[parents+i] = winner, loser
	}
}
