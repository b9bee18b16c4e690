package tour

import "slices"

const (
	// A child takes one cycle, and one more for each citiesPerCycle. That makes a
	// long tour converge in as many generations as a short one, and about as well.
	citiesPerCycle = 1000
	maxCycles      = 16

	baseTrials, trialsPerCycle = 20, 15

	// Joining a subtour costs time for each of its cities, and seldom gains. So an
	// offspring that has not gained by then is dropped if all are larger than this.
	cheapSubtour = 50
)

// Assembler crosses tours by Nagata and Kobayashi's edge assembly, EAX. Its zero
// value is ready. It keeps its memory between calls, so give each goroutine one.
type Assembler struct {
	// Renews lets a new tour, random and improved, replace one of two parents that are
	// as long as each other and have nothing to trade. A population that has converged
	// then keeps finding edges to try.
	Renews bool

	finder    cycleFinder
	offspring offspring
	ranked    []candidate // the best first
	chosen    []cycle
}

type candidate struct {
	cycle cycle
	merit float64
}

// Cross tries offspring that are mother with a few edges of father, and writes the
// best to child. If none is shorter, it copies or renews mother. The result does not
// depend on earlier calls.
func (a *Assembler) Cross(m *Map, child, mother, father []int32, seed uint64) {
	if m.Cities < 4 {
		copy(child, mother)
		return
	}
	o := &a.offspring
	if len(o.links) != m.Cities {
		a.finder, a.offspring = newCycleFinder(m.Cities), newOffspring(m.Cities)
		a.ranked, a.chosen = make([]candidate, 0, maxCycles+1), make([]cycle, 0, maxCycles)
	}
	o.reset(m, mother, father)
	a.finder.reset(o.links, o.father, seed)
	a.rankCycles(min(1+m.Cities/citiesPerCycle, maxCycles))
	if len(a.ranked) > 0 {
		a.combineRanked()
		o.appendLoop(child[:0], mother[0])
		return
	}
	copy(child, mother)
	// The order of the two spares one when each is crossed with the other.
	if a.Renews && slices.Compare(mother, father) > 0 && m.Length(mother) == m.Length(father) {
		a.renew(m, child)
	}
}

func (a *Assembler) renew(m *Map, tour []int32) {
	for i := range tour {
		other := a.finder.below(i + 1)
		tour[i], tour[other] = tour[other], tour[i]
	}
	m.Improve(tour, a.offspring.positions)
}

// rankCycles tries cycles one at a time, and keeps those that gain the most for each
// edge taken from the father. Ranking by gain alone makes a population alike too soon.
func (a *Assembler) rankCycles(count int) {
	a.ranked = a.ranked[:0]
	for range baseTrials + trialsPerCycle*count {
		c := a.finder.next()
		if c == nil {
			return
		}
		gain := a.try(c)
		if gain <= 0 {
			continue
		}
		merit, place := float64(gain)/max(float64(a.offspring.inherited), 0.5), len(a.ranked)
		for place > 0 && a.ranked[place-1].merit < merit {
			place--
		}
		a.ranked = slices.Insert(a.ranked, place, candidate{c, merit})
		a.ranked = a.ranked[:min(len(a.ranked), count)]
	}
}

// combineRanked leaves the offspring with each ranked cycle that adds to the gain of those before it.
func (a *Assembler) combineRanked() {
	a.chosen = a.chosen[:0]
	best, tookLast := int64(0), false
	for _, next := range a.ranked {
		wider := append(a.chosen, next.cycle)
		gain := a.try(wider...)
		if tookLast = gain > best; tookLast {
			a.chosen, best = wider, gain
		}
	}
	if !tookLast {
		a.try(a.chosen...)
	}
}

// try returns the gain of the offspring that some cycles give. Only one that gains is sure to be a tour.
func (a *Assembler) try(cycles ...cycle) int64 {
	o := &a.offspring
	o.trade(cycles)
	for len(o.roots) > 1 && (o.gain > 0 || o.subtours[o.roots[o.smallest()]].cities <= cheapSubtour) {
		o.joinSmallest()
	}
	return o.gain
}
