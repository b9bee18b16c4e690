package tour

// gpukernels/cuda/tour.cuh is this file's twin, and must make the same moves in the same order.

const (
	maxSegment = 3    // the most cities that Or-opt moves
	awake      = 1    // the low bit of a city's state; its position is in the others
	detourOdds = 4    // one step in this many of a rebuilt tour passes over the nearest city
	maxLooks   = 1000 // how many cities a step weighs when it has no neighbour left
)

// Improve shortens a tour by 2-opt moves, and by Or-opt moves, which put up to three
// cities in a row somewhere else, either way round. It looks again only at the cities
// that a move touches, so a second call may gain a little more.
// scratch has room for every city, and may hold anything.
func (m *Map) Improve(tour, scratch []int32) {
	if m.Cities < 4 {
		return
	}
	s := localSearch{Map: m, tour: tour, state: scratch}
	for position, city := range tour {
		s.state[city] = int32(position)<<1 | awake
	}
	if s.isScrambled() {
		s.rebuild()
	}
	s.descend()
}

type localSearch struct {
	*Map
	tour, state []int32
}

// isLong reports whether an edge from a city goes far beyond its neighbours, as one between clusters does.
func (s *localSearch) isLong(city int32, length int64) bool {
	return length > 2*int64(s.nearDistances[int(city+1)*s.Near-1])
}

// isScrambled reports whether most edges are long. Moves would take quadratic time to mend that.
func (s *localSearch) isScrambled() bool {
	long := 0
	for _, city := range s.tour {
		if s.isLong(city, s.distance(city, s.next(city, 1))) {
			long++
		}
	}
	return 2*long > s.Cities
}

// rebuild goes from each city to a near one that is not yet visited. The old order
// stands in for random draws, so that different tours stay different.
func (s *localSearch) rebuild() {
	for i := 1; i < s.Cities; i++ {
		swapInwards(s.tour, s.state, i, s.nearUnvisited(i), 1)
	}
}

// nearUnvisited returns the position, i or later, of a city near to the one before i.
func (s *localSearch) nearUnvisited(i int) int {
	from, detours, chosen := s.tour[i-1], s.tour[i]%detourOdds == 0, -1
	for _, c := range s.neighbours(from) {
		if position := s.position(c); position >= i {
			if !detours || chosen >= 0 {
				return position
			}
			chosen = position
		}
	}
	if chosen >= 0 {
		return chosen
	}
	chosen, least := i, s.distance(from, s.tour[i])
	for position := i + 1; position < min(i+maxLooks, s.Cities); position++ {
		if d := s.distance(from, s.tour[position]); d < least {
			chosen, least = position, d
		}
	}
	return chosen
}

// descend makes moves until no city is awake. The flags are the usual don't-look bits, inverted.
func (s *localSearch) descend() {
	for moved := true; moved; {
		moved = false
		for city := range int32(s.Cities) {
			if s.state[city]&awake == 0 {
				continue
			}
			for s.replaceEdge(city, 1) || s.replaceEdge(city, -1) || s.moveSegment(city, 1) || s.moveSegment(city, -1) {
				moved = true
			}
			s.state[city] &^= awake
		}
	}
}

// anyNearer offers try the neighbours that are nearer to a than limit, and by how much, until it takes one.
func (s *localSearch) anyNearer(a int32, limit int64, try func(c int32, gain int64) bool) bool {
	for i := int(a) * s.Near; i < int(a+1)*s.Near; i++ {
		gain := limit - int64(s.nearDistances[i])
		if gain <= 0 {
			break
		}
		if try(s.Neighbours[i], gain) {
			return true
		}
	}
	return false
}

// replaceEdge tries to replace the edge that leaves a in a direction, 1 or -1, with a shorter one.
func (s *localSearch) replaceEdge(a int32, direction int) bool {
	b := s.next(a, direction)
	length := s.distance(a, b)
	joinTo := func(c int32, gain int64) bool {
		d := s.next(c, direction)
		if gain+s.distance(c, d) <= s.distance(b, d) {
			return false
		}
		s.exchange(a, b, c, d)
		return true
	}
	if s.anyNearer(a, length, joinTo) {
		return true
	}
	if s.isLong(a, length) {
		for c := range int32(s.Cities) {
			if gain := length - s.distance(a, c); gain > 0 && c != a && joinTo(c, gain) {
				return true
			}
		}
	}
	return false
}

// segment is a run of cities from first to last, and those on either side of it.
type segment struct {
	before, first, last, after int32
	length, direction          int
	saving                     int64 // from taking it out
}

// grow adds a city to a segment, unless it is as long as can be moved.
func (s *localSearch) grow(g *segment) bool {
	if g.length == min(maxSegment, s.Cities-3) {
		return false
	}
	g.length, g.last, g.after = g.length+1, g.after, s.next(g.after, g.direction)
	g.saving = s.distance(g.first, g.before) + s.distance(g.last, g.after) - s.distance(g.before, g.after)
	return true
}

// moveSegment tries to find a better place for a segment that runs from first.
func (s *localSearch) moveSegment(first int32, direction int) bool {
	g := segment{before: s.next(first, -direction), first: first, after: first, direction: direction}
	placeBeside := func(c int32, gain int64) bool {
		for side := 1; side >= -1 && !s.holds(&g, c); side -= 2 {
			if d := s.next(c, side); !s.holds(&g, d) && gain+s.distance(c, d) > s.distance(g.last, d) {
				s.insert(&g, c, d)
				return true
			}
		}
		return false
	}
	for s.grow(&g) {
		if s.anyNearer(first, g.saving, placeBeside) {
			return true
		}
	}
	return false
}

func (s *localSearch) holds(g *segment, city int32) bool {
	return s.wrap((s.position(city)-s.position(g.first))*g.direction) < g.length
}

// insert moves a segment into the edge c-d, with its first city beside c.
func (s *localSearch) insert(g *segment, c, d int32) {
	keepsDirection := s.next(c, g.direction) == d
	if !keepsDirection {
		c, d = d, c
	}
	s.exchange(g.before, g.first, c, d)
	s.exchange(g.before, c, g.after, g.last)
	if keepsDirection {
		s.exchange(c, g.last, g.first, d)
	}
}

// exchange replaces a-b and c-d, which point the same way, with a-c and b-d, and wakes all four.
func (s *localSearch) exchange(a, b, c, d int32) {
	if s.next(a, 1) == b {
		s.reverse(s.position(b), s.position(c))
	} else {
		s.reverse(s.position(c), s.position(b))
	}
	s.state[a] |= awake
	s.state[b] |= awake
	s.state[c] |= awake
	s.state[d] |= awake
}

// reverse turns round the cities from position i up to j, or all the others if they are fewer.
func (s *localSearch) reverse(i, j int) {
	count := s.wrap(j-i) + 1
	if 2*count > s.Cities {
		i, j, count = s.wrap(j+1), s.wrap(i-1), s.Cities-count
	}
	s.swapEnds(i, j, count/2)
}

// swapEnds exchanges some pairs of cities, from positions i and j inwards.
func (s *localSearch) swapEnds(i, j, swaps int) {
	for swaps > 0 {
		run := min(swaps, s.Cities-i, j+1) // until either end wraps
		swapInwards(s.tour, s.state, i, j, run)
		i, j, swaps = s.wrap(i+run), s.wrap(j-run), swaps-run
	}
}

func swapInwards(tour, state []int32, i, j, count int) {
	for end := i + count; i < end; i, j = i+1, j-1 {
		a, b := tour[i], tour[j]
		tour[i], tour[j] = b, a
		state[a], state[b] = int32(j)<<1|state[a]&awake, int32(i)<<1|state[b]&awake
	}
}

func (s *localSearch) position(city int32) int { return int(s.state[city] >> 1) }

func (s *localSearch) next(city int32, direction int) int32 {
	return s.tour[s.wrap(s.position(city)+direction)]
}

// wrap brings a position that is less than one lap out back into the tour.
func (s *localSearch) wrap(position int) int {
	if position < 0 {
		return position + len(s.tour)
	}
	if position >= len(s.tour) {
		return position - len(s.tour)
	}
	return position
}
