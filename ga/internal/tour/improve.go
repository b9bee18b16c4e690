package tour

// gpukernels/cuda/tour.cuh is this file's twin, and must make the same moves in the same order.

const (
	maxSegment = 3 // the most cities that Or-opt moves
	awake      = 1 // the low bit of a city's state; its position is in the others
)

// Improve shortens a tour until no 2-opt move helps, nor moving up to three cities
// in a row, either way round, next to a neighbour of the first or the last.
// scratch has room for every city, and may hold anything.
func (m *Map) Improve(tour, scratch []int32) {
	if m.Cities < 4 {
		return
	}
	s := localSearch{Map: m, tour: tour, state: scratch}
	for position, city := range tour {
		s.state[city] = int32(position) << 1
	}
	s.descend()
	// A move can open another at cities that it does not wake, so only an idle descent proves the end.
	s.thorough = true
	for s.descend() {
	}
}

type localSearch struct {
	*Map
	tour, state []int32
	thorough    bool // whether to try the moves that seldom pay
}

// descend wakes every city, makes moves until all sleep, and reports whether it made any.
func (s *localSearch) descend() (improved bool) {
	for city := range s.state {
		s.state[city] |= awake
	}
	for moved := true; moved; improved = improved || moved {
		moved = false
		for city := range int32(s.Cities) {
			if s.state[city]&awake == 0 {
				continue
			}
			for s.twoOpt(city, 1) || s.twoOpt(city, -1) || s.orOpt(city, 1) || s.orOpt(city, -1) {
				moved = true
			}
			s.state[city] &^= awake
		}
	}
	return improved
}

// twoOpt tries to replace the edge that leaves a in a direction, 1 or -1, with a shorter one.
func (s *localSearch) twoOpt(a int32, direction int) bool {
	b := s.next(a, direction)
	removed := s.distance(a, b)
	for _, c := range s.neighbours(a) {
		gain := removed - s.distance(a, c)
		if gain <= 0 {
			return false
		}
		if s.tryExchange(a, b, c, direction, gain) {
			return true
		}
	}
	if !s.thorough {
		return false
	}
	// The edge outreaches a's neighbours, as those between clusters do.
	for c := range int32(s.Cities) {
		if gain := removed - s.distance(a, c); gain > 0 && c != a && s.tryExchange(a, b, c, direction, gain) {
			return true
		}
	}
	return false
}

// tryExchange completes, if that pays, a move that has gained by replacing a-b with a-c.
func (s *localSearch) tryExchange(a, b, c int32, direction int, gain int64) bool {
	d := s.next(c, direction)
	if gain+s.distance(c, d)-s.distance(b, d) <= 0 {
		return false
	}
	s.exchange(a, b, c, d)
	return true
}

// segment is a run of cities from first to last, and those on either side of it.
type segment struct {
	before, first, last, after int32
	length, direction          int
}

// orOpt tries to move each segment that runs from first in a direction.
func (s *localSearch) orOpt(first int32, direction int) bool {
	g := segment{before: s.next(first, -direction), first: first, after: first, direction: direction}
	for g.length = 1; g.length <= min(maxSegment, s.Cities-3); g.length++ {
		g.last, g.after = g.after, s.next(g.after, direction)
		if (g.length > 1 || direction > 0) && s.tryInsertions(&g) {
			return true
		}
	}
	return false
}

// tryInsertions tries to move a segment so that its first city is beside a neighbour.
func (s *localSearch) tryInsertions(g *segment) bool {
	saved := s.distance(g.before, g.first) + s.distance(g.last, g.after) - s.distance(g.before, g.after)
	for _, c := range s.neighbours(g.first) {
		gain := saved - s.distance(g.first, c)
		if gain <= 0 && !s.thorough {
			return false
		}
		if s.holds(g, c) {
			continue
		}
		if d := s.next(c, g.direction); c != g.before && gain+s.distance(c, d) > s.distance(g.last, d) {
			s.insertReversed(g, c, d)
			s.exchange(c, g.last, g.first, d)
			return true
		}
		if d := s.next(c, -g.direction); c != g.after && gain+s.distance(c, d) > s.distance(g.last, d) {
			s.insertReversed(g, d, c)
			return true
		}
	}
	return false
}

func (s *localSearch) holds(g *segment, city int32) bool {
	return s.wrap((s.position(city)-s.position(g.first))*g.direction) < g.length
}

// insertReversed moves a segment, last city first, between c and d, which follows c in its direction.
func (s *localSearch) insertReversed(g *segment, c, d int32) {
	s.exchange(g.before, g.first, c, d)
	s.exchange(g.before, c, g.after, g.last)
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
	tour, state := s.tour, s.state
	for range count / 2 {
		a, b := tour[i], tour[j]
		tour[i], tour[j] = b, a
		state[a], state[b] = int32(j)<<1|state[a]&awake, int32(i)<<1|state[b]&awake
		i, j = s.wrap(i+1), s.wrap(j-1)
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
