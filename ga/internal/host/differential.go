package host

import (
	"math"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

// trial is a child of differential evolution, with the parents that it comes from.
type trial struct {
	child, parent, leader, from, to genetic.Genome
	dice                            genetic.Dice
}

// differer is the operators of reals, whatever their type.
type differer interface {
	differ(trial)
	areAlike(a, b genetic.Genome) bool
}

// makeTrials gives each parent from first up to last a child: current-to-pbest/1 with binomial crossover,
// where a tournament picks the leader.
func (w *worker) makeTrials(d *deme, seed uint64, generation int64, first, last int) {
	chooser, parents := d.chooser(seed, generation), int(d.Parents)
	at := func(position int) genetic.Genome { return d.Genome(d.Slot(chooser.side, position)) }
	for position := first; position < last; position++ {
		dice := genetic.NewDice(seed, generation, position)
		t := trial{child: w.claim(d, d.Slot(chooser.side, parents+position)), parent: at(position), dice: dice.Fork(genetic.CrossFork)}
		t.leader = d.Genome(chooser.choose(position, 0, dice.Fork(genetic.SelectFork)))
		dice = dice.Fork(genetic.MutateFork)
		from := dice.Below(parents)
		t.from, t.to = at(from), at((from+1+dice.Below(parents-1))%parents)

		*d.TraitsOf(t.child) = drawTraits(&dice, func() genetic.Traits { return *d.TraitsOf(at(dice.Below(parents))) })
		w.variation.(differer).differ(t)
	}
}

// drawTraits follows those of mentors, which have succeeded. Short steps succeed more often and gain less,
// so the scale is Lehmer's mean, which leans to long ones, and a little more.
func drawTraits(dice *genetic.Dice, mentor func() genetic.Traits) genetic.Traits {
	var sum, squares, share float32
	for range genetic.Mentors {
		m := mentor()
		sum, squares, share = sum+m.Scale, squares+float32(m.Scale*m.Scale), m.Share
	}
	scale := squares/sum + genetic.ScaleDrift + float32(genetic.ScaleSpread*triangular(dice))
	share += float32(genetic.ShareSpread * triangular(dice))
	if dice.Below(genetic.FreshOdds) == 0 {
		scale, share = vec.Fraction[float32](dice.Next()), vec.Fraction[float32](dice.Next())
	}
	return genetic.Traits{Scale: min(max(scale, genetic.LeastScale), 1), Share: min(max(share, 0), 1)}
}

func triangular(dice *genetic.Dice) float32 {
	return vec.Fraction[float32](dice.Next()) - vec.Fraction[float32](dice.Next())
}

func (o *realOperators[T]) differ(t trial) {
	traits := o.TraitsOf(t.child)
	scale, chance := T(traits.Scale), genetic.Chance(traits.Share*(1<<31))
	forced, retreat := t.dice.Below(int(o.Length)), T(0.5)
	if t.dice.Below(genetic.EdgeOdds) == 0 {
		retreat = 0
	}
	child, leader, from, to := o.genes(t.child), o.genes(t.leader), o.genes(t.from), o.genes(t.to)
	for i, x := range o.genes(t.parent) {
		if child[i] = x; genetic.Chance(t.dice.At(i)>>1) >= chance && i != forced {
			continue
		}
		moved := x + scale*((leader[i]-x)+(to[i]-from[i]))
		if moved < o.low[i] {
			moved = o.low[i] + retreat*(x-o.low[i])
		} else if moved > o.high[i] {
			moved = o.high[i] + retreat*(x-o.high[i])
		}
		if i < int(o.Integers) { // Rounding at random lets a short step move it.
			moved = min(T(math.Floor(float64(moved+vec.Fraction[T](t.dice.At(int(o.Length)+i))))), o.high[i])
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
func (h *Habitat) isDueToRestart(d *deme, generation int64) bool {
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
	for position, first := 1, d.Slot(side, 0); position < min(genetic.Witnesses, int(d.Parents)); position++ {
		slot := d.Slot(side, position)
		a, b := d.Scores[first], d.Scores[slot]
		inScores = inScores && isNear(a.Violation, b.Violation) && (a.Violation > 0 || isNear(a.Objective, b.Objective))
		inGenes = inGenes && w.variation.(differer).areAlike(d.Genome(first), d.Genome(slot))
	}
	return inScores || inGenes
}

// holdDuels lets each child replace its own parent, unless that is better. After a restart, every child does.
func (d *deme) holdDuels(side int, hasRestarted bool) {
	old, next, parents := d.Order(side), d.Order(1-side), int(d.Parents)
	for i := range parents {
		winner, loser := old[parents+i], old[i]
		if !hasRestarted && d.Scores[loser].Beats(d.Scores[winner]) {
			winner, loser = loser, winner
		}
		next[i], next[parents+i] = winner, loser
	}
}
