package tour

// gpukernels/cuda/tour.cuh is this file's twin, and must make the same moves in the same order.

const (
	maxSegment = 3 // the most cities that Or-opt moves
	awake      = 1 // the low bit of a city's state; its position is in the others
)

// Improve shortens a tour until no 2-opt move helps, nor any Or-opt move, which
// puts up to three cities in a row somewhere else, either way round.
// scratch has room for every city, and may hold anything.
func (m *Map) Improve(tour, scratch []int32) {
	if m.Cities < 4 {
		return
	}
	s := localSearch{Map: m, tour: tour, state: scratch}
	for position, city := range tour {
		s.state[city] = int32(position) << 1
	}
	// A move can open another at cities that it does not wake, so only an idle descent proves the end.
	for s.descend() || !s.thorough {
		s.thorough = true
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
			for s.replaceEdge(city, 1) || s.replaceEdge(city, -1) || s.moveSegment(city, 1) || s.moveSegment(city, -1) {
				moved = true
			}
			s.state[city] &^= awake
		}
	}
	return improved
}

// anyNearer offers try the cities that are nearer to a than limit, and by how much,
// until it takes one. Every move that helps can start with such a gain.
func (s *localSearch) anyNearer(a int32, limit int64, try func(c int32, gain int64) bool) bool {
	for i := int(a) * s.Near; i < int(a+1)*s.Near; i++ {
		gain := limit - int64(s.nearDistances[i])
		if gain <= 0 {
			return false
		}
		if try(s.Neighbours[i], gain) {
			return true
		}
	}
	if !s.thorough {
		return false
	}
	// The limit outreaches a's neighbours, as an edge between clusters does.
	for c := range int32(s.Cities) {
		if gain := limit - s.distance(a, c); gain > 0 && c != a && try(c, gain) {
			return true
		}
	}
	return false
}

// replaceEdge tries to replace the edge that leaves a in a direction, 1 or -1, with a shorter one.
func (s *localSearch) replaceEdge(a int32, direction int) bool {
	b := s.next(a, direction)
	return s.anyNearer(a, s.distance(a, b), func(c int32, gain int64) bool {
		if d := s.next(c, direction); gain+s.distance(c, d) > s.distance(b, d) {
			s.exchange(a, b, c, d)
			return true
		}
		return s.thorough && (s.fillEdge(a, b, c, 1, gain) || s.fillEdge(a, b, c, -1, gain))
	})
}

// segment is a run of cities from first to last, and those on either side of it.
type segment struct {
	before, first, last, after int32
	length, direction          int
	saving                     int64 // from taking it out
}

func (s *localSearch) emptySegment(first int32, direction int) segment {
	return segment{before: s.next(first, -direction), first: first, after: first, direction: direction}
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

// fillEdge tries to put between a and b a segment that runs from first, given the gain of a-first over a-b.
func (s *localSearch) fillEdge(a, b, first int32, direction int, gain int64) bool {
	for g := s.emptySegment(first, direction); s.grow(&g) && g.last != a && g.last != b; {
		if gain+g.saving > s.distance(b, g.last) {
			s.insert(&g, a, b)
			return true
		}
	}
	return false
}

// moveSegment tries to find a better place for a segment that runs from first.
func (s *localSearch) moveSegment(first int32, direction int) bool {
	g := s.emptySegment(first, direction)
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
	for swaps := count / 2; swaps > 0; {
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
