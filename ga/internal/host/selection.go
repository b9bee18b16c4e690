package host

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
)

type chooser struct {
	*deme
	side, offset int
}

func (d *deme) chooser(seed uint64, generation int64) chooser {
	rng := genetic.NewRNG(seed, generation, genetic.PairingIndex)
	return chooser{d, d.Side(generation), rng.Below(int(d.Parents+1) / 2)}
}

// choose returns the slot of a pair's first or second parent.
func (c *chooser) choose(pair, twin int, rng genetic.RNG) int {
	parents := int(c.Parents)
	switch c.Selection {
	case genetic.Pairs:
		// The two halves meet, and their children are dealt out in turn, like a riffled pack.
		half := (parents + 1) / 2
		return c.Slot(c.side, (twin*half+(pair+twin*c.offset)%half)%parents)
	case genetic.Roulette:
		if total := c.wheel[parents-1]; total > 0 {
			mark, _ := bits.Mul64(rng.Next64(), total)
			position, _ := slices.BinarySearch(c.wheel, mark+1)
			return c.Slot(c.side, position)
		}
	}
	holder := c.Slot(c.side, rng.Below(parents))
	for range c.TournamentSize - 1 {
		challenger := c.Slot(c.side, rng.Below(parents))
		if c.Scores[challenger].Beats(c.Scores[holder]) != (c.UpsetChance > 0 && rng.Happens(c.UpsetChance)) {
			holder = challenger
		}
	}
	return holder
}

// buildWheel sums the parents' weights, which are whole numbers so that the order of
// a parallel sum changes nothing. The worst has 1, and the best 2^32 more.
func (d *deme) buildWheel(r *genetic.Record) {
	side, isFeasible := d.Side(r.Generation), r.Best.Violation == 0
	// Half of what is minimised, since the difference of two halves cannot overflow.
	merit := func(position int) float64 {
		switch score := d.Scores[d.Slot(side, position)]; {
		case !isFeasible:
			return score.Violation / 2
		case score.Violation == 0:
			return score.Objective / 2
		}
		return math.Inf(1)
	}
	d.wheel = slices.Grow(d.wheel[:0], int(d.Parents))[:d.Parents]
	best, worst := math.Inf(1), math.Inf(-1)
	for position := range d.wheel {
		if m := merit(position); !math.IsInf(m, 1) {
			best, worst = min(best, m), max(worst, m)
		}
	}
	total := uint64(0)
	for position := range d.wheel {
		if m := merit(position); m < worst {
			total += 1 + uint64((worst-m)/(worst-best)*(1<<32))
		} else if m == worst {
			total++
		}
		d.wheel[position] = total
	}
}
