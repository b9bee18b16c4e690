package tour

import "github.com/gpreg/gpreg/internal/run"

// link holds the two cities that a city is joined to, in no order.
type link [2]int32

const noCity = -1

func (l link) has(city int32) bool { return l[0] == city || l[1] == city }

func (l link) other(city int32) int32 { return l[0] ^ l[1] ^ city }

// without drops the cities of shared, and leaves any that remains first.
func (l link) without(shared link) link {
	if shared.has(l[1]) {
		l[1] = noCity
	}
	if shared.has(l[0]) {
		return link{l[1], noCity}
	}
	return l
}

func setLinks(links []link, tour []int32) {
	previous, city := tour[len(tour)-2], tour[len(tour)-1]
	for _, next := range tour {
		links[city] = link{previous, next}
		previous, city = city, next
	}
}

// cycle is an AB-cycle: a closed walk that takes an edge of the mother, then one of
// the father, and so on. Trading the first kind for the second leaves two at every city.
type cycle []int32

// cycleFinder splits the edges that only one parent has into cycles, by a random walk.
type cycleFinder struct {
	stream run.Stream
	unused [][2]link  // by city, the edges of each parent that are yet to be walked
	starts []int32    // the cities that may still have some
	path   []int32    // the walk so far, which leaves even steps by an edge of the mother
	stepOf [][2]int32 // by city, its last even and odd step; stale unless path agrees
	found  []int32    // the memory of the cycles
}

func newCycleFinder(cities int) cycleFinder {
	return cycleFinder{
		unused: make([][2]link, cities),
		starts: make([]int32, 0, cities),
		path:   make([]int32, 0, 2*cities+1),
		stepOf: make([][2]int32, cities),
		found:  make([]int32, 0, 2*cities),
	}
}

func (f *cycleFinder) reset(mother, father []link, seed uint64) {
	f.stream = run.NewStream(seed, 0, 0)
	f.starts, f.path, f.found = f.starts[:0], f.path[:0], f.found[:0]
	for city, ours := range mother {
		// With one city in common, equal sums mean both are.
		if theirs := father[city]; ours[0]+ours[1] != theirs[0]+theirs[1] || !ours.has(theirs[0]) {
			f.unused[city] = [2]link{ours.without(theirs), theirs.without(ours)}
			f.starts = append(f.starts, int32(city))
		}
	}
}

// next returns a cycle that shares no edge with earlier ones, or nil if none is left.
func (f *cycleFinder) next() cycle {
	if len(f.path) <= 1 && !f.restart() {
		return nil
	}
	for {
		step := len(f.path)
		city := f.walk(f.path[step-1], (step-1)&1)
		f.path = append(f.path, city)
		earlier := int(f.stepOf[city][step&1])
		if earlier < step && earlier&1 == step&1 && f.path[earlier] == city {
			start, odd := len(f.found), step&1
			f.found = append(f.found, f.path[earlier+odd:step+odd]...)
			f.path = f.path[:earlier+1]
			return f.found[start:]
		}
		f.stepOf[city][step&1] = int32(step)
	}
}

// restart begins a path at a random city that has edges left, if there is one.
func (f *cycleFinder) restart() bool {
	for len(f.starts) > 0 {
		i, last := f.below(len(f.starts)), len(f.starts)-1
		if city := f.starts[i]; f.unused[city][0][0] != noCity {
			f.path, f.stepOf[city][0] = append(f.path[:0], city), 0
			return true
		}
		f.starts[i], f.starts = f.starts[last], f.starts[:last]
	}
	return false
}

// below returns a random number from 0 to n-1.
func (f *cycleFinder) below(n int) int { return int(f.stream.Uint64() >> 32 * uint64(n) >> 32) }

// walk uses up a random edge of one parent at a city, and returns its far end.
func (f *cycleFinder) walk(from int32, parent int) int32 {
	edges := &f.unused[from][parent]
	to := edges[0]
	if edges[1] != noCity {
		to = edges[f.stream.Uint64()&1]
	}
	back := &f.unused[to][parent]
	*edges, *back = link{edges.other(to), noCity}, link{back.other(from), noCity}
	return to
}
