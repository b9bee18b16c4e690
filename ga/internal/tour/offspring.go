package tour

import (
	"math"
	"slices"
)

// offspring is the mother with some edges changed. It sees her as the segments
// between those edges, so its work grows with the changes and the subtours that
// they cut off, not with the whole tour.
type offspring struct {
	*Map
	mother    []int32
	positions []int32 // by city, in mother
	father    []link

	links     []link
	changed   []int32 // the cities whose links may not be the mother's
	gain      int64   // how much shorter than the mother it is
	inherited int     // how many more edges of the father it has than she does

	cuts     []int32   // the positions at which segments end, in order; the first one wraps round
	subtours []subtour // by segment
	roots    []int32   // one segment of each subtour
	loop     []int32   // the cities of the subtour that is being joined
	isInLoop []bool
}

// subtour is a node of a union-find forest of segments. Only a root's cities are kept up.
type subtour struct{ parent, cities int32 }

func newOffspring(cities int) offspring {
	return offspring{
		positions: make([]int32, cities),
		father:    make([]link, cities),
		links:     make([]link, cities),
		changed:   make([]int32, 0, 4*cities),
		cuts:      make([]int32, 0, cities),
		subtours:  make([]subtour, 0, cities),
		roots:     make([]int32, 0, cities),
		loop:      make([]int32, 0, cities),
		isInLoop:  make([]bool, cities),
	}
}

func (o *offspring) reset(m *Map, mother, father []int32) {
	o.Map, o.mother, o.changed = m, mother, o.changed[:0]
	setLinks(o.links, mother)
	setLinks(o.father, father)
	for position, city := range mother {
		o.positions[city] = int32(position)
	}
}

// trade starts again from the mother, and takes the father's edges of some cycles
// in place of hers. That may leave several subtours.
func (o *offspring) trade(cycles []cycle) {
	o.revert()
	for _, c := range cycles {
		o.tradeCycle(c)
	}
	o.findSubtours(cycles)
}

func (o *offspring) revert() {
	last := int32(o.Cities - 1)
	for _, city := range o.changed {
		before, after := o.positions[city]-1, o.positions[city]+1
		if before < 0 {
			before = last
		} else if after > last {
			after = 0
		}
		o.links[city] = link{o.mother[before], o.mother[after]}
	}
	o.changed, o.cuts, o.gain, o.inherited = o.changed[:0], o.cuts[:0], 0, 0
}

func (o *offspring) tradeCycle(c cycle) {
	for i := 0; i < len(c); i += 2 {
		before, a, b, after := c[len(c)-1], c[i], c[i+1], c[0]
		if i > 0 {
			before = c[i-1]
		}
		if i+2 < len(c) {
			after = c[i+2]
		}
		o.relink(a, b, before)
		o.relink(b, a, after)
		o.gain += o.distance(a, b) - o.distance(b, after)
		cut, beyond := min(o.positions[a], o.positions[b]), max(o.positions[a], o.positions[b])
		if beyond > cut+1 {
			cut = beyond
		}
		o.cuts = append(o.cuts, cut)
	}
	o.inherited += len(c) / 2
}

func (o *offspring) relink(city, from, to int32) {
	o.links[city] = link{o.links[city].other(from), to}
	o.changed = append(o.changed, city)
}

func (o *offspring) findSubtours(cycles []cycle) {
	slices.Sort(o.cuts)
	o.subtours, o.roots = o.subtours[:0], o.roots[:0]
	previous := o.cuts[len(o.cuts)-1] - int32(o.Cities)
	for segment, cut := range o.cuts {
		o.subtours = append(o.subtours, subtour{int32(segment), cut - previous})
		previous = cut
	}
	for _, c := range cycles {
		o.unite(c[len(c)-1], c[0])
		for i := 2; i < len(c); i += 2 {
			o.unite(c[i-1], c[i])
		}
	}
	for segment, s := range o.subtours {
		if s.parent == int32(segment) {
			o.roots = append(o.roots, s.parent)
		}
	}
}

// unite makes a's subtour part of b's.
func (o *offspring) unite(a, b int32) {
	if from, to := o.rootOf(a), o.rootOf(b); from != to {
		o.subtours[from].parent = to
		o.subtours[to].cities += o.subtours[from].cities
	}
}

func (o *offspring) rootOf(city int32) int32 {
	segment, _ := slices.BinarySearch(o.cuts, o.positions[city])
	if segment == len(o.cuts) {
		segment = 0
	}
	root := int32(segment)
	for o.subtours[root].parent != root {
		grandparent := o.subtours[o.subtours[root].parent].parent
		o.subtours[root].parent, root = grandparent, grandparent
	}
	return root
}

// join replaces a-b, in one subtour, and c-d, in another, with a-c and b-d.
type join struct {
	a, b, c, d int32
	cost       int64
}

// smallest returns the place in roots of the subtour with the fewest cities.
func (o *offspring) smallest() (smallest int) {
	for i, root := range o.roots {
		if o.subtours[root].cities < o.subtours[o.roots[smallest]].cities {
			smallest = i
		}
	}
	return smallest
}

func (o *offspring) joinSmallest() {
	smallest := o.smallest()
	j := o.cheapestJoin(o.roots[smallest])
	o.roots = slices.Delete(o.roots, smallest, smallest+1)
	o.unite(j.a, j.c)
	o.relink(j.a, j.b, j.c)
	o.relink(j.b, j.a, j.d)
	o.relink(j.c, j.d, j.a)
	o.relink(j.d, j.c, j.b)
	o.gain -= j.cost
	o.inherited += o.inFather(j.a, j.c) + o.inFather(j.b, j.d) - o.inFather(j.a, j.b) - o.inFather(j.c, j.d)
}

func (o *offspring) inFather(a, b int32) int {
	if o.father[a].has(b) {
		return 1
	}
	return 0
}

func (o *offspring) cheapestJoin(root int32) join {
	o.loop = o.appendLoop(o.loop[:0], o.mother[o.cuts[root]])
	for _, city := range o.loop {
		o.isInLoop[city] = true
	}
	best := join{cost: math.MaxInt64}
	for _, a := range o.loop {
		for k, c := range o.neighbours(a) {
			if !o.isInLoop[c] {
				o.weighJoins(&best, a, c, int64(o.nearDistances[int(a)*o.Near+k]))
			}
		}
	}
	if best.cost == math.MaxInt64 { // The subtour is a cluster that holds all its own neighbours.
		a := o.endOfLongestEdge()
		for c, isInLoop := range o.isInLoop {
			if !isInLoop {
				o.weighJoins(&best, a, int32(c), o.distance(a, int32(c)))
			}
		}
	}
	for _, city := range o.loop {
		o.isInLoop[city] = false
	}
	return best
}

// weighJoins lowers best to the cheapest of the four joins that add a-c, whose length is given.
// It counts on b-d being no shorter, since otherwise the join is found from b.
func (o *offspring) weighJoins(best *join, a, c int32, added int64) {
	fromC := [2]int64{o.distance(c, o.links[c][0]), o.distance(c, o.links[c][1])}
	for _, b := range o.links[a] {
		half := added - o.distance(a, b)
		for k, d := range o.links[c] {
			if rest := half - fromC[k]; rest+added < best.cost {
				if cost := rest + o.distance(b, d); cost < best.cost {
					*best = join{a, b, c, d, cost}
				}
			}
		}
	}
}

func (o *offspring) endOfLongestEdge() (end int32) {
	longest, previous := int64(math.MinInt64), o.loop[len(o.loop)-1]
	for _, city := range o.loop {
		if length := o.distance(previous, city); length > longest {
			longest, end = length, city
		}
		previous = city
	}
	return end
}

// appendLoop appends the cities of the subtour, or tour, that start is on.
func (o *offspring) appendLoop(cities []int32, start int32) []int32 {
	for previous, city := o.links[start][0], start; ; {
		cities = append(cities, city)
		if previous, city = city, o.links[city].other(previous); city == start {
			return cities
		}
	}
}
