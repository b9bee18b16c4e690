package host

import (
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
)

// replace takes the order through the plan's stages, so that the next parents come first.
func (d *deme) replace(r *genetic.Record) {
	side := d.Side(r.Generation)
	for i, stage := range d.Stages[:d.StageCount] {
		from, count, keep, to := int(stage.From), int(stage.Count), int(stage.Keep), int(stage.To)
		old, next := d.Order(side), d.Order(1-side)
		rng := genetic.NewRNG(r.Seed, r.Generation, genetic.StageIndex-i)
		switch stage.Groups {
		case 0:
			d.holdTournaments(old[from:][:count], keep, int(stage.TournamentSize), rng)
		case 1:
			d.rank(side, from, count)
		default:
			d.rankInGroups(old[from:][:count], int(stage.Groups), rng)
		}
		copy(next, old[:to])
		copy(next[to:], d.ranked[:keep])
		copy(next[to+keep:], old[to:from])
		copy(next[from+keep:], d.ranked[keep:])
		copy(next[from+count:], old[from+count:])
		side = 1 - side
	}
}

// rank leaves in d.ranked the slots of count positions, best first. The later wins a tie.
func (d *deme) rank(side, from, count int) {
	d.ranked = d.ranked[:0]
	for position := from; position < from+count; position++ {
		d.ranked = append(d.ranked, int32(position))
	}
	slices.SortFunc(d.ranked, func(a, b int32) int {
		switch x, y := d.Scores[d.Slot(side, int(a))], d.Scores[d.Slot(side, int(b))]; {
		case x == y:
			return int(b - a)
		case x.Beats(y):
			return -1
		}
		return 1
	})
	for i, position := range d.ranked {
		d.ranked[i] = int32(d.Slot(side, int(position)))
	}
}

// rankInGroups is DISPAR. The slots are laid out in rows, each row is rotated at
// random, and each column is a group, which thus has its share of parents and of
// children. d.ranked gets the best of every group, then the second best, and so on.
func (d *deme) rankInGroups(slots []int32, groups int, rng genetic.RNG) {
	d.ranked = slices.Grow(d.ranked[:0], len(slots))[:len(slots)]
	for row := 0; row < len(slots); row += groups {
		turn := rng.Below(groups)
		copy(d.ranked[row:], slots[row+turn:row+groups])
		copy(d.ranked[row+groups-turn:], slots[row:row+turn])
	}
	for next := groups; next < len(slots); next++ {
		slot, place := d.ranked[next], next
		for score := d.Scores[slot]; place >= groups && !d.Scores[d.ranked[place-groups]].Beats(score); place -= groups {
			d.ranked[place] = d.ranked[place-groups]
		}
		d.ranked[place] = slot
	}
}

// holdTournaments leaves keep winners at the front of d.ranked. None wins twice.
func (d *deme) holdTournaments(slots []int32, keep, size int, rng genetic.RNG) {
	d.ranked = append(d.ranked[:0], slots...)
	for won := range keep {
		left := d.ranked[won:]
		holder := rng.Below(len(left))
		for range size - 1 {
			if challenger := rng.Below(len(left)); d.Scores[left[challenger]].Beats(d.Scores[left[holder]]) {
				holder = challenger
			}
		}
		left[0], left[holder] = left[holder], left[0]
	}
}
