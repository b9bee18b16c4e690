package tour

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/internal/run"
)

// DirectedAssembler is Assembler for a directed map, where each city has one edge of each parent to choose from.
type DirectedAssembler struct {
	Renews bool

	// These give the city that follows each, or that comes before it.
	mother, father, fatherBefore []int32
	next, before, best           []int32

	isTried  []bool
	subtour  []int32 // by city: the index of its subtour in sizes
	sizes    []int32 // the largest int32 once a subtour has joined another
	included []int32 // the cities of the subtour that is being joined
}

// Cross tries offspring that are mother with one AB-cycle of father's edges, and writes the best to child.
// If none is shorter, it copies, kicks or renews mother. The result does not depend on earlier calls.
func (a *DirectedAssembler) Cross(d *Directed, child, mother, father []int32, seed uint64) {
	m, n := &d.m, d.m.Cities
	if len(a.next) != n {
		for _, cities := range []*[]int32{&a.mother, &a.father, &a.fatherBefore, &a.next, &a.before, &a.best, &a.subtour} {
			*cities = make([]int32, n)
		}
		a.isTried = make([]bool, n)
	}
	for i := range n {
		after := (i + 1) % n
		a.mother[mother[i]], a.father[father[i]], a.fatherBefore[father[after]] = mother[after], father[after], father[i]
	}
	copy(a.best, a.mother)
	clear(a.isTried)
	stream := run.NewStream(seed, 0, 0)
	random, bestMerit, trials := rand.New(&stream), 0.0, 0
	for _, start := range random.Perm(n) {
		if a.isTried[start] || a.mother[start] == a.father[start] {
			continue
		}
		gain, taken := a.trade(m, int32(start))
		gain -= a.joinSubtours(m)
		// Ranking by gain alone makes a population alike too soon. So do copies of the father, which are common
		// here, since directed tours differ by few cycles.
		if merit := float64(gain) / float64(taken); merit > bestMerit && !slices.Equal(a.next, a.father) {
			bestMerit = merit
			copy(a.best, a.next)
		}
		if trials++; trials == baseTrials+trialsPerCycle {
			break
		}
	}
	for i, city := 0, mother[0]; i < n; i, city = i+1, a.best[city] {
		child[i] = city
	}
	if !a.Renews || bestMerit > 0 {
		return
	}
	if slices.Compare(mother, father) > 0 && m.Length(mother) == m.Length(father) {
		random.Shuffle(n, func(i, j int) { child[i], child[j] = child[j], child[i] })
		d.Improve(child, a.subtour)
	} else {
		a.kick(d, child, random)
	}
}

// kick makes a few steps of iterated local search, which brings in edges that no parent has.
func (a *DirectedAssembler) kick(d *Directed, tour []int32, random *rand.Rand) {
	const steps, exchanges = 4, 3
	trial := a.next
	for range steps {
		copy(trial, tour)
		for range exchanges {
			cuts := [...]int{random.IntN(len(tour)), random.IntN(len(tour)), random.IntN(len(tour) + 1)}
			slices.Sort(cuts[:])
			slices.Reverse(trial[cuts[0]:cuts[1]])
			slices.Reverse(trial[cuts[1]:cuts[2]])
			slices.Reverse(trial[cuts[0]:cuts[2]])
		}
		if d.Improve(trial, a.subtour); d.m.Length(trial) < d.m.Length(tour) {
			copy(tour, trial)
		}
	}
}

// trade starts again from the mother, and takes the father's edges along the AB-cycle through a city.
func (a *DirectedAssembler) trade(m *Map, start int32) (gain int64, taken int) {
	copy(a.next, a.mother)
	for city := start; !a.isTried[city]; city = a.fatherBefore[a.mother[city]] {
		a.next[city], a.isTried[city] = a.father[city], true
		gain, taken = gain+m.distance(city, a.mother[city])-m.distance(city, a.father[city]), taken+1
	}
	return gain, taken
}

// joinSubtours makes one tour of the offspring, by patching the smallest subtour into another each time.
func (a *DirectedAssembler) joinSubtours(m *Map) (cost int64) {
	a.findSubtours()
	for range len(a.sizes) - 1 {
		smallest := int32(slices.Index(a.sizes, slices.Min(a.sizes)))
		a.included = a.included[:0]
		for city := int32(slices.Index(a.subtour, smallest)); len(a.included) < int(a.sizes[smallest]); city = a.next[city] {
			a.included = append(a.included, city)
		}
		j := a.cheapestJoin(m)
		a.next[j.a], a.before[j.c], a.next[j.d], a.before[j.b] = j.c, j.a, j.b, j.d
		for _, city := range a.included {
			a.subtour[city] = a.subtour[j.c]
		}
		a.sizes[a.subtour[j.c]] += a.sizes[smallest]
		a.sizes[smallest], cost = math.MaxInt32, cost+j.cost
	}
	return cost
}

func (a *DirectedAssembler) findSubtours() {
	a.sizes = a.sizes[:0]
	for city, next := range a.next {
		a.subtour[city], a.before[next] = noCity, int32(city)
	}
	for start := range a.next {
		size := int32(0)
		for city := int32(start); a.subtour[city] == noCity; city = a.next[city] {
			a.subtour[city], size = int32(len(a.sizes)), size+1
		}
		if size > 0 {
			a.sizes = append(a.sizes, size)
		}
	}
}

// cheapestJoin finds edges from a to b among the included cities, and from d to c outside, that are to cross over.
func (a *DirectedAssembler) cheapestJoin(m *Map) join {
	best := join{cost: math.MaxInt64}
	weigh := func(from, to int32) {
		if b, d := a.next[from], a.before[to]; a.subtour[to] != a.subtour[from] {
			if cost := m.distance(from, to) + m.distance(d, b) - m.distance(from, b) - m.distance(d, to); cost < best.cost {
				best = join{from, b, to, d, cost}
			}
		}
	}
	for _, from := range a.included {
		for _, to := range m.neighbours(from) {
			weigh(from, to)
		}
	}
	if best.cost == math.MaxInt64 { // The subtour is a cluster that holds all its own neighbours.
		for _, from := range a.included {
			for to := range int32(m.Cities) {
				weigh(from, to)
			}
		}
	}
	return best
}
